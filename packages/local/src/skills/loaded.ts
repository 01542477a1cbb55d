import type { Item } from 'turnloop/core';
import { SKILL_LIMITS } from './limits.ts';

const HEADING = /^# Skill: (.+)\n/;

/** The first line of what `load_skill` gives. */
export const headingOf = (name: string): string => `# Skill: ${name}`;

/**
 * Which skills each run has loaded. The history is the record, and a tool cannot see it, so this notes what each
 * request shows. What is forgotten here costs the model one more `load_skill`.
 */
export class LoadedSkills {
  readonly #byRun = new Map<string, Set<string>>();

  has(runId: string, name: string): boolean {
    return this.#byRun.get(runId)?.has(name) ?? false;
  }

  add(runId: string, name: string): void {
    this.#byRun.set(runId, (this.#byRun.get(runId) ?? new Set<string>()).add(name));
    if (this.#byRun.size > SKILL_LIMITS.rememberedRuns) this.#byRun.delete(this.#byRun.keys().next().value!);
  }

  /** Adds the skills that were loaded in another process, or by an earlier run of the session. */
  addFromHistory(runId: string, history: readonly Item[]): void {
    const loads = new Set<unknown>();
    for (const { type, name, call_id: id, output } of history) {
      if (type === 'function_call' && name === 'load_skill') loads.add(id);
      const loaded = loads.has(id) && typeof output === 'string' ? HEADING.exec(output)?.[1] : undefined;
      if (loaded) this.add(runId, loaded);
    }
  }
}
