// 1,000 steps in a row. Each side keeps its defaults: turnloop saves a step's start as well as its result, so that it
// never runs twice. DBOS saves only the result, and runs an unfinished step again.
import assert from 'node:assert/strict';
import { countStatements, writesSoFar } from '../durable/storage.mjs';
import { cpuMs, finish, job, size, timed } from '../lib/child.mjs';

const STEPS = size(1000, 20);
const statements = countStatements();
let executions = 0;

async function increment(value) {
  executions++;
  return value + 1;
}

async function countTo(steps, step) {
  let value = 0;
  for (let i = 0; i < steps; i++) value = await step(`step-${i}`, () => increment(value));
  return value;
}

async function onTurnloop() {
  const { Runner, workflow } = await import('../../packages/turnloop/dist/index.js');
  const { storeOf } = await import('../lib/durable-turnloop.mjs');
  const { z } = await import('zod');
  const count = workflow({
    name: 'count',
    input: z.object({ steps: z.number() }),
    run: (flow, { steps }) => countTo(steps, (name, work) => flow.step(name, work)),
  });
  const runner = new Runner({ store: await storeOf(job) });
  return async (steps) => (await runner.run(count, { steps })).finalOutput;
}

async function onDbos() {
  const { DBOS } = await import('@dbos-inc/dbos-sdk');
  const { launch } = await import('../lib/dbos.mjs');
  const count = DBOS.registerWorkflow((steps) => countTo(steps, (name, work) => DBOS.runStep(work, { name })), {
    name: 'count',
  });
  await launch(job.databaseUrl);
  return count;
}

const count = await (job.contestant === 'dbos' ? onDbos() : onTurnloop());
await count(2);
executions = 0;
const { commits } = await writesSoFar(job.databaseUrl);
const [statementsBefore, cpuBefore] = [statements(), cpuMs()];
const wallMs = await timed(async () => assert.equal(await count(STEPS), STEPS));
assert.equal(executions, STEPS);
finish({
  wallMs,
  cpuMs: cpuMs() - cpuBefore,
  statements: statements() - statementsBefore,
  commits: (await writesSoFar(job.databaseUrl)).commits - commits,
});
