// Several processes on one store, in random order and with faults. docs/simulation.md gives the method.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MUTATIONS } from './mutations.ts';
import { FAULTS, OPERATIONS, plotOf } from './plot.ts';
import { shrink } from './shrink.ts';
import { explain, simulate } from './simulate.ts';

function setting(name: string, byDefault: number, least: number): number {
  const value = Number(process.env[name] || byDefault);
  if (!Number.isSafeInteger(value) || value < least)
    throw new Error(`${name} must be a whole number of ${least} or more.`);
  return value;
}

const DEFAULT_RUNS = 80;
const [first, runs] = [setting('SIMULATION_SEED', 1, 0), setting('SIMULATION_RUNS', DEFAULT_RUNS, 1)];

/** A simulation that never got into these situations would prove little. */
const SITUATIONS = [
  ...OPERATIONS,
  ...FAULTS.filter((fault) => fault !== 'outage'),
  'send steer',
  'send queue',
  'send interrupt',
  'message_dropped',
  'pruned',
  'resume state',
  'run_released',
  'error lease_lost',
  'error provider_error',
  'guardrail block',
  'call_withdrawn',
  'outcome_settled',
  'approve unknown_outcome',
  'respond unknown_outcome',
  'reject unknown_outcome',
  'approve approval',
  'call_finished reconciled',
  'call_finished signalled',
  'call_finished timed_out',
  'base_saved',
  'effect of a workflow',
  'effect of code',
];

test(
  `seeds ${first} to ${first + runs - 1} keep every invariant`,
  { timeout: Math.min(300_000 + runs * 5_000, 2 ** 31 - 1) },
  async () => {
    const reached = new Set<string>();
    for (let seed = first; seed < first + runs; seed++) {
      const { violations, counts } = await simulate(plotOf(seed));
      if (violations.length > 0) expect.fail(await explain(plotOf(seed)));
      for (const situation of counts.keys()) reached.add(situation);
    }
    if (runs >= (first === 1 ? DEFAULT_RUNS : 500)) expect(SITUATIONS.filter((it) => !reached.has(it))).toEqual([]);
  },
);

test.each(['memory', 'sqlite'] as const)(
  'a plot gives the same story each time, in %s and with code',
  async (store) => {
    const plot = { ...plotOf(3), store, tools: ['run_code', 'claim'], faults: [...FAULTS] };
    const { trace, counts } = await simulate(plot);
    expect(counts.get('effect of code')).toBeGreaterThan(0);
    expect((await simulate(plot)).trace).toEqual(trace);
  },
);

test('shrinking keeps just the steps that a failure needs', async () => {
  const plot = plotOf(1);
  const needed = [plot.steps[4], plot.steps[5], plot.steps[31]];
  expect((await shrink(plot, async ({ steps }) => needed.every((it) => steps.includes(it)))).steps).toEqual(needed);
});

test.each(Object.entries(MUTATIONS))('the mutation %s still has one place in the source', (_, { file, from }) => {
  const source = readFileSync(new URL(`../../packages/core/src/${file}`, import.meta.url), 'utf8');
  expect(source.split(from)).toHaveLength(2);
});
