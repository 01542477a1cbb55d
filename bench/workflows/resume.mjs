// The time to resume a workflow that has finished 1,000 steps, and one that has finished 10,000.
import assert from 'node:assert/strict';
import { z } from 'zod';
import { Runner, workflow } from '../../packages/turnloop/dist/index.js';
import { finish, job, size, timed } from '../lib/child.mjs';
import { storeOf } from '../lib/durable-turnloop.mjs';
import { median } from '../lib/measure.mjs';

const RESUMES = size(7, 2);
const STEPS = { shortMs: size(1000, 10), longMs: size(10_000, 100) };
let executions = 0;

const count = workflow({
  name: 'count',
  input: z.object({ steps: z.number() }),
  async run(flow, { steps }) {
    for (let i = 0; i < steps; i++) await flow.step(`step-${i}`, () => ++executions);
    for (let i = 0; i < RESUMES; i++) await flow.waitFor('go');
    return steps;
  },
});

const store = await storeOf(job);
const runs = Object.entries(STEPS).map(([runId, steps]) => ({ runId, steps, times: [] }));
for (const { runId, steps } of runs) await new Runner({ store }).run(count, { steps }, { runId });

for (let round = 1; round <= RESUMES; round++) {
  for (const { runId, times } of runs) {
    // A new runner has nothing of the run in memory.
    const runner = new Runner({ store });
    await runner.runs.signal(runId, 'go', round);
    const status = round < RESUMES ? 'interrupted' : 'completed';
    times.push(await timed(async () => assert.equal((await runner.resume(count, runId)).status, status)));
  }
}
assert.equal(executions, STEPS.shortMs + STEPS.longMs);
finish(Object.fromEntries(runs.map(({ runId, times }) => [runId, median(times)])));
