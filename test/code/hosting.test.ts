// Code in a service: under a worker, Temporal, a budget, cancellation and a redeploy.
import { functionTool, memoryStore, Runner, workflow } from 'turnloop';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { hasServers, SOON, useFleet } from '../temporal/setup.ts';
import { agentFor, approveAll } from './support.ts';

const CODE = 'await tools.note(); return tools.pay({ cents: 8900 })';
const stored = () => new Runner({ store: memoryStore() });
const gated = () => spyTool('pay', { needsApproval: true });

test('a worker takes code through an approval', async () => {
  const [runner, note, pay] = [stored(), spyTool('note'), gated()];
  const agent = agentFor(CODE, [note, pay]);
  const { runId } = await runner.runs.create(agent, 'go');
  const onInterruption = (interruption) => runner.runs.decide(runId, [approve(interruption)]);
  const worker = runner.work([agent], { pollMs: 20, onInterruption });
  onTestFinished(() => worker.stop());
  await vi.waitFor(async () => expect((await runner.runs.state(runId)).status).toBe('completed'), SOON);
  expect([note.runs, pay.runs]).toEqual([[{}], [{ cents: 8900 }]]);
});

test('a worker that stops lets the running call finish, and the code goes on elsewhere', async () => {
  const [runner, begun, released] = [stored(), Promise.withResolvers(), Promise.withResolvers()];
  const [note, pay] = [spyTool('note', { execute: () => (begun.resolve(), released.promise) }), spyTool('pay')];
  const agent = agentFor(CODE, [note, pay]);
  const { runId } = await runner.runs.create(agent, 'go');
  const worker = runner.work([agent], { pollMs: 20 });
  await begun.promise;
  const stopping = worker.stop();
  released.resolve();
  await stopping;
  expect([(await runner.runs.list())[0].status, pay.runs]).toEqual(['ready', []]);
  expect((await runner.resume(agent, runId)).finalOutput).toBe('pay done');
  expect([note.runs.length, pay.runs.length]).toEqual([1, 1]);
});

test('code calls a workflow, which pauses and goes on', async () => {
  const [note, pay] = [spyTool('note'), gated()];
  const run = async (flow) => [await flow.call('note', note), await flow.call('pay', pay)];
  const agent = agentFor('return tools.claim({})', [workflow({ name: 'claim', input: z.object({}), run }).asTool()]);
  const paused = await Runner.run(agent, 'go');
  expect((await Runner.resume(agent, paused.state, approveAll(paused))).finalOutput).toBe('["note done","pay done"]');
  expect([note.runs.length, pay.runs.length]).toEqual([1, 1]);
});

test('cancelling a run ends its endless loop', async () => {
  const [runner, begun] = [stored(), Promise.withResolvers()];
  const begin = spyTool('begin', { execute: begun.resolve });
  const failure = failureOf(
    runner.run(agentFor('await tools.begin(); for (;;);', [begin], { timeoutMs: 1e9 }), 'go', { runId: 'run' }),
  );
  await begun.promise;
  await runner.runs.cancel('run');
  expect((await failure).code).toBe('cancelled');
});

test("the code's calls spend the run's budget, and go on when it is raised", async () => {
  const note = spyTool('note');
  const agent = agentFor('for (let n = 0; n < 5; n++) await tools.note({ n }); return "all"', [note]);
  const paused = await Runner.run(agent, 'go', { budget: { toolCalls: 3 } });
  // run_code is a call too.
  expect([paused.interruptions.map(({ kind }) => kind), note.runs.length]).toEqual([['budget'], 2]);
  const done = await Runner.resume(agent, paused.state, { budget: { toolCalls: 10 } });
  expect([done.finalOutput, note.runs.map(({ n }) => n)]).toEqual(['all', [0, 1, 2, 3, 4]]);
});

test('edited arguments that do not fit are refused, and the approval stays open', async () => {
  const [runner, parameters] = [stored(), z.object({ cents: z.number() })];
  const pay = functionTool({ name: 'pay', parameters, needsApproval: true, execute: ({ cents }) => `paid ${cents}` });
  const agent = agentFor(CODE, [spyTool('note'), pay]);
  const paused = await runner.run(agent, 'go');
  const decisions = [approve(paused.interruptions[0], { arguments: { cents: 'many' } })];
  expect((await failureOf(runner.resume(agent, paused.runId, { decisions }))).code).toBe('invalid_decision');
  expect((await runner.resume(agent, paused.runId, approveAll(paused))).finalOutput).toBe('paid 8900');
});

test('runner.check finds code that waits on a tool which has gone', async () => {
  const runner = stored();
  const { runId } = await runner.run(agentFor(CODE, [spyTool('note'), gated()]), 'go');
  expect(await runner.check([agentFor(CODE, [gated()])])).toEqual([]);
  expect(await runner.check([agentFor(CODE, [spyTool('note')])])).toMatchObject([{ runId, code: 'tool_missing' }]);
});

describe.skipIf(!hasServers)('on Temporal', () => {
  const fleet = useFleet();

  test('code pauses on one worker and goes on with another', async () => {
    const [{ client, work }, note, pay] = [fleet(), spyTool('note'), gated()];
    const agent = agentFor(CODE, [note, pay]);
    const stop = await work([agent]);
    const { runId } = await client.start(agent, 'go');
    const paused = await client.wait(runId);
    await stop();
    await work([agent]);
    await client.decide(runId, approveAll(paused).decisions);
    expect((await client.result(runId)).finalOutput).toBe('pay done');
    expect([note.runs.length, pay.runs.length]).toEqual([1, 1]);
  });
});
