import { Worker } from '@temporalio/worker';
import { Agent, functionTool } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { cashier } from '../postgres/setup.ts';
import { approve, failureOf, serve } from '../support/serve.ts';
import { hasServers, SOON, textIn, useFleet } from './setup.ts';

const careful = (execute, options) => cashier(execute, { needsApproval: true, ...options });
const stepper = (script) =>
  Agent.builder('stepper')
    .model(scriptedModel(script))
    .tool(functionTool({ name: 'step', parameters: z.object({}), needsApproval: true, execute: () => 'ok' }))
    .build();

describe.skipIf(!hasServers)('a run on Temporal', () => {
  const fleet = useFleet();

  test("pauses, is approved, and completes with the worker's context", async () => {
    const { client, work, workflow } = fleet({ recheckMs: 86_400_000 });
    const { agent: builder } = await serve([
      toolCall('pay'),
      ({ input }) => JSON.stringify({ receipt: input.at(-1).output }),
    ]);
    const execute = (_args, { context }) => `paid by ${context.user}`;
    const agent = builder('shop')
      .tool(functionTool({ name: 'pay', parameters: z.object({}), needsApproval: true, execute }))
      .outputSchema(z.object({ receipt: z.string() }))
      .build();
    await work([agent], { context: async (run) => ({ user: run.metadata.user }) });

    const { runId } = await client.start(agent, 'Pay.', { metadata: { user: 'u17' } });
    const paused = await client.wait(runId);
    expect(paused).toMatchObject({
      status: 'interrupted',
      finalOutput: undefined,
      interruptions: [{ toolName: 'pay' }],
    });
    const decisions = [approve(paused.interruptions[0])];
    await client.decide(runId, decisions);
    const done = { status: 'completed', finalOutput: { receipt: 'paid by u17' }, usage: { requests: 2 } };
    expect(await client.result(runId)).toMatchObject(done);
    expect(await workflow(runId).result()).toBe('completed');
    expect(await client.decide(runId, decisions)).toMatchObject({ status: 'completed' });
  });

  test('holds no worker while it is paused, and a later worker finishes its nested approval', async () => {
    const { client, work } = fleet();
    const pay = vi.fn(() => 'paid');
    const model = scriptedModel(({ input }) => input.at(-1).output ?? toolCall('cashier', { input: 'Pay.' }));
    const manager = Agent.builder('manager').model(model).tool(careful(pay).asTool()).build();
    const stop = await work([manager], { workerOptions: { maxConcurrentActivityTaskExecutions: 1 } });
    const runs = await Promise.all([1, 2, 3].map(() => client.start('manager', 'Go.')));
    const paused = await Promise.all(runs.map(({ runId }) => client.wait(runId)));
    expect(paused.map((run) => run.interruptions[0].agent)).toEqual(['cashier', 'cashier', 'cashier']);
    await stop();

    for (const run of paused) await client.decide(run.runId, [approve(run.interruptions[0])]);
    await work([manager]);
    for (const { runId } of runs) expect((await client.result(runId)).finalOutput).toBe('paid');
    expect(pay).toHaveBeenCalledTimes(3);
  });

  test('finds a decision or a cancellation made straight in the store, with no history for the wait', async () => {
    const { client, work, runner, workflow } = fleet({ recheckMs: 100 });
    await work([careful(() => 'paid')]);
    const [decided, cancelled] = await Promise.all(
      [1, 2].map(async () => client.wait((await client.start('cashier', 'Pay.')).runId)),
    );
    const describe = () => workflow(decided.runId).describe();
    const looks = async () => (await describe()).raw.pendingActivities[0]?.attempt ?? 0;
    await expect.poll(looks, SOON).toBeGreaterThan(1);
    const [{ historyLength }, before] = [await describe(), await looks()];
    await expect.poll(looks, SOON).toBeGreaterThan(before + 1);
    expect(await describe()).toMatchObject({ historyLength });

    await runner.runs.decide(decided.runId, [approve(decided.interruptions[0])]);
    await runner.runs.cancel(cancelled.runId);
    expect((await client.result(decided.runId)).finalOutput).toBe('paid');
    expect(await workflow(cancelled.runId).result()).toBe('cancelled');
  });

  test('goes on by itself when an approval expires', async () => {
    const { client, work } = fleet();
    const pay = vi.fn();
    await work([careful(pay, { approvalTtlMs: 1_000 })]);
    const { runId } = await client.start('cashier', 'Pay.');
    expect((await client.result(runId)).finalOutput).toContain('expired');
    expect(pay).not.toHaveBeenCalled();
  });

  test('keeps the conversation out of its history, which replays', async () => {
    const { client, work, workflow, workflowBundle } = fleet();
    const secret = 'confidential '.repeat(300_000);
    await work([careful(() => secret)]);
    const { runId } = await client.start('cashier', secret, { metadata: { note: 'confidential' } });
    await client.decide(runId, [approve((await client.wait(runId)).interruptions[0], { by: 'confidential' })]);
    expect((await client.result(runId)).finalOutput.length).toBe(secret.length);
    await workflow(runId).result();
    const history = await workflow(runId).fetchHistory();
    expect(textIn(history)).toContain(runId);
    expect(textIn(history)).not.toContain('confidential');
    expect((await workflow(runId).describe()).historySize).toBeLessThan(20_000);
    await Worker.runReplayHistory({ workflowBundle }, history);
  });

  test('continues as new when it is long', async () => {
    const { client, work, workflow } = fleet();
    await work([stepper([...Array.from({ length: 22 }, () => toolCall('step')), 'Done.'])]);
    const { runId } = await client.start('stepper', 'Go.');
    const first = await workflow(runId).describe();
    const result = client.result(runId);
    for (let run = await client.wait(runId); run.status !== 'completed'; run = await client.wait(runId))
      await client.decide(runId, [approve(run.interruptions[0])]);
    expect((await result).finalOutput).toBe('Done.');
    const last = await workflow(runId).describe();
    expect(last.runId).not.toBe(first.runId);
    expect(last.historyLength).toBeLessThan(250);
  });

  test('starts once under one id, and can have begun without Temporal', async () => {
    const { client, work, runner } = fleet();
    const pay = vi.fn(() => 'paid');
    const agent = careful(pay);
    const runId = crypto.randomUUID();
    await client.start(agent, 'Pay.', { runId });
    await client.start(agent, 'Pay.', { runId });
    expect(await failureOf(client.start(agent, 'Other.', { runId }))).toMatchObject({ code: 'run_exists' });
    await work([agent]);
    const local = await runner.run(agent, 'Pay.');
    expect((await failureOf(client.result(local.runId))).message).toContain('No workflow');
    for (const run of [await client.wait(runId), local]) {
      await client.decide(run.runId, [approve(run.interruptions[0])]);
      expect((await client.result(run.runId)).finalOutput).toBe('paid');
    }
    expect(pay).toHaveBeenCalledTimes(2);
  });

  test('can be started again while a worker has it', async () => {
    const { client, work } = fleet();
    const payment = Promise.withResolvers();
    const pay = vi.fn(() => payment.promise);
    await work([cashier(pay)]);
    const runId = crypto.randomUUID();
    await client.start('cashier', 'Pay.', { runId });
    await expect.poll(() => pay.mock.calls, SOON).toHaveLength(1);
    expect(await client.start('cashier', 'Pay.', { runId })).toMatchObject({ status: 'running' });
    payment.resolve('paid');
    expect((await client.wait(runId)).finalOutput).toBe('paid');
  });

  test("continues a session's conversation", async () => {
    const { client, work } = fleet();
    await work([stepper(({ input }) => `${input.length} items`)]);
    const session = crypto.randomUUID();
    for (const answer of ['1 items', '3 items', '5 items']) {
      const { runId } = await client.start('stepper', 'Hello.', { session });
      expect((await client.wait(runId)).finalOutput).toBe(answer);
    }
  });

  test('takes a decision that comes while another call still runs', async () => {
    const { client, work, runner } = fleet();
    const slow = Promise.withResolvers();
    const agent = Agent.builder('both')
      .model(scriptedModel([[toolCall('ask'), toolCall('slow')], 'Done.']))
      .tool(functionTool({ name: 'ask', parameters: z.object({}), needsApproval: true, execute: () => 'ok' }))
      .tool(functionTool({ name: 'slow', parameters: z.object({}), execute: () => slow.promise }))
      .build();
    await work([agent]);
    const { runId } = await client.start(agent, 'Go.');
    const pending = async () => (await runner.runs.get(runId)).interruptions;
    await expect.poll(pending, SOON).toHaveLength(1);
    const attempts = vi.spyOn(runner.runs, 'decide');
    const deciding = client.decide(runId, [approve((await pending())[0])]);
    await expect.poll(() => attempts.mock.calls.length, SOON).toBeGreaterThan(1);
    slow.resolve('ok');
    await deciding;
    expect((await client.result(runId)).finalOutput).toBe('Done.');
  });

  describe.each([
    ['the client', ({ client }, runId) => client.cancel(runId, { by: 'ops' })],
    ["Temporal's own cancellation", ({ workflow }, runId) => workflow(runId).cancel()],
  ])('is cancelled by %s', (_name, cancel) => {
    test.each(['paused', 'in a tool'])('while %s', async (when) => {
      const setup = fleet();
      const { client, work, runner, workflow } = setup;
      const started = Promise.withResolvers();
      const hang = (_args, ctx) => new Promise(() => started.resolve(ctx.signal));
      await work([cashier(hang, { needsApproval: when === 'paused' })]);
      const { runId } = await client.start('cashier', 'Pay.');
      const toolSignal = await (when === 'paused' ? client.wait(runId) : started.promise);
      await cancel(setup, runId);
      expect(await failureOf(client.result(runId))).toMatchObject({ code: 'cancelled' });
      expect(await runner.runs.get(runId)).toMatchObject({ status: 'cancelled', interruptions: [] });
      if (when !== 'paused') expect(toolSignal.aborted).toBe(true);
      await expect
        .poll(async () => (await workflow(runId).describe()).status.name, SOON)
        .toMatch(/COMPLETED|CANCELLED/);
    });
  });

  test('outlives a wait that is aborted', async () => {
    const { client, work } = fleet();
    const { runId } = await client.start('cashier', 'Pay.');
    for (const method of ['wait', 'result'])
      expect(await failureOf(client[method](runId, { signal: AbortSignal.timeout(100) }))).toMatchObject({
        code: 'aborted',
      });
    await work([cashier(() => 'paid')]);
    expect((await client.wait(runId)).finalOutput).toBe('paid');
  });
});
