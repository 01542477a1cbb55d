// Code gets its results in the order in which they first finished, so that it takes the same way each time it runs.
import type { Call, CallState, RunView } from '../../journal/view.ts';
import type { StepResult } from '../../tools/tool.ts';

export function resultOfStep({ state, attempts }: Call): StepResult {
  const { status, output, at } = state as Extract<CallState, { phase: 'finished' }>;
  const text = output[0]!.output as string;
  const hasValue = status === 'completed' || status === 'responded';
  return {
    status,
    value: hasValue && text ? JSON.parse(text) : undefined,
    problem: hasValue ? undefined : text,
    started: attempts > 0,
    at,
  };
}

export class Results {
  /** The calls whose result the code is waiting for. */
  readonly awaited: Map<string, (result: StepResult) => void> = new Map();
  /** Those of them whose result is not saved yet. */
  readonly unsaved: Set<string> = new Set();
  readonly #view: RunView;
  readonly #finished: readonly string[];
  /** How far into `#finished` we are, and what we passed because the code had not asked for it. */
  #next = 0;
  readonly #passed: string[] = [];

  /** `finished` is the thread's own list, which grows. */
  constructor(view: RunView, finished: readonly string[]) {
    this.#view = view;
    this.#finished = finished;
  }

  /** Gives the code the earliest result that it is waiting for, once that is saved. */
  deliver(): boolean {
    const { awaited } = this;
    let at = this.#passed.findIndex((id) => awaited.has(id));
    while (at < 0 && awaited.size > 0 && this.#next < this.#finished.length) {
      const id = this.#finished[this.#next++]!;
      this.#passed.push(id);
      if (awaited.has(id)) at = this.#passed.length - 1;
    }
    const id = this.#passed[at];
    if (id === undefined || this.unsaved.has(id)) return false;
    this.#passed.splice(at, 1);
    awaited.get(id)!(resultOfStep(this.#view.calls[id]!));
    return awaited.delete(id);
  }
}
