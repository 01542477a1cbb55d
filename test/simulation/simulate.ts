import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, encrypted, functionTool, memoryStore, Runner, type RunStore } from 'turnloop/core';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { actAs, Clock, currentActor } from './clock.ts';
import { INVARIANTS, Ledger } from './ledger.ts';
import type { Plot } from './plot.ts';
import { Random, seeded } from './random.ts';
import { shrink } from './shrink.ts';
import { Story } from './story.ts';
import { paceThreads } from './threads.ts';

function openStore(kind: Plot['store']): { store: RunStore } & Disposable {
  if (kind === 'memory') return { store: memoryStore(), [Symbol.dispose]() {} };
  if (kind === 'encrypted')
    return { store: encrypted(memoryStore(), { keyFor: () => new Uint8Array(32).fill(7) }), [Symbol.dispose]() {} };
  const folder = mkdtempSync(join(tmpdir(), 'turnloop-simulation-'));
  const store = sqliteStore(join(folder, 'runs.db'), { synchronous: 'normal' });
  return {
    store,
    [Symbol.dispose]() {
      store.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** The core loads its validator of JSON Schema on first use. Simulated time would race past that real wait. */
async function loadValidator(): Promise<void> {
  const tool = functionTool({ name: 'any', parameters: { type: 'object' }, execute: () => 'Done.' });
  const model = scriptedModel([toolCall('any'), 'Done.']);
  await Runner.run(Agent.builder('first').model(model).tool(tool).build(), 'Go.');
}
await loadValidator();

/** Plays a plot. It takes over the global timers, so only one can be played at a time. */
export async function simulate(plot: Plot): Promise<Ledger> {
  const [random, ledger] = [new Random(() => currentActor().draw()), new Ledger()];
  using opened = openStore(plot.store);
  await opened.store.list({ limit: 1 });
  using clock = new Clock();
  using _threads = paceThreads(clock);
  const story = new Story({ plot, store: opened.store, clock, random, ledger, faults: plot.faults });
  const playing = actAs({ draw: seeded(plot.seed) }, () => story.play());
  await clock.play(playing).catch((error: Error) => ledger.fail('error', `the story broke off: ${error.stack}`));
  return ledger;
}

/** Tells the shortest story that was found in which this plot breaks the same invariant. */
export async function explain(plot: Plot): Promise<string> {
  const firstBreach = async (it: Plot) => (await simulate(it)).violations[0]?.invariant;
  const invariant = await firstBreach(plot);
  if (!invariant) return `Seed ${plot.seed} keeps every invariant.`;
  const short = await shrink(plot, async (it) => (await firstBreach(it)) === invariant);
  const { trace, violations } = await simulate(short);
  return [
    `Seed ${plot.seed} breaks "${INVARIANTS[invariant]}": ${violations[0]!.detail}`,
    `Store: ${plot.store}. Steps: ${short.steps.map((step) => step.operation).join(', ')}.`,
    ...trace.slice(0, trace.findIndex((line) => line.includes('VIOLATION')) + 1),
  ].join('\n');
}
