// Runs that can go on, at a moment when their workflow is closing, has closed or was never started.
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, functionTool, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { open } from '../postgres/setup.ts';
import { hasServers, useFleet } from './setup.ts';

const IN_TIME = { timeout: 20_000 };

/** With one attempt allowed, its first run fails for good, with the approval of a payment open. */
function failingOnce() {
  const payments = [];
  let checks = 0;
  async function check() {
    if (checks++ > 1) return;
    await sleep(200);
    throw new Error('Not now.');
  }
  const agent = Agent.builder(crypto.randomUUID())
    .model(scriptedModel(({ input }) => (input.length === 1 ? [toolCall('pay'), toolCall('look')] : 'Done.')))
    .tool(functionTool({ name: 'pay', needsApproval: true, execute: () => payments.push('paid') }))
    .tool(
      functionTool({ name: 'look', sideEffects: 'none', execute: () => 1, outputGuardrails: [{ name: 'g', check }] }),
    )
    .build();
  return { agent, payments };
}

const approveAll = ({ interruptions }) => interruptions.map(({ id }) => ({ id, decision: 'approve' }));

describe.skipIf(!hasServers)('a run on Temporal is not stranded', () => {
  const fleet = useFleet();
  const statusOf = (runner, runId) => expect.poll(async () => (await runner.runs.get(runId)).status, IN_TIME);

  test('by a resume that comes before its workflow has heard of the failure', async () => {
    const { client, runner, work, postgres } = fleet();
    const { agent } = failingOnce();
    const [failed, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
    const store = open(postgres.url);
    async function append(lease, batch) {
      const status = await store.append(lease, batch);
      if (batch.summary.status === 'failed' && !batch.summary.work.dueAt) await (failed.resolve(), resumed.promise);
      return status;
    }
    await work([agent], { maxAttempts: 1, runner: new Runner({ store: { ...store, append } }) });
    const { runId } = await client.start(agent, 'Pay.');
    await failed.promise;
    await client.resume(runId).finally(resumed.resolve);
    await statusOf(runner, runId).toBe('interrupted');
  });

  test('by a decision that goes straight to the store after it failed', async () => {
    const { client, runner, work, workflow } = fleet();
    const { agent, payments } = failingOnce();
    await work([agent], { maxAttempts: 1 });
    const { runId } = await client.start(agent, 'Pay.');
    await expect(workflow(runId).result()).rejects.toThrow('failed');
    expect((await runner.runs.decide(runId, approveAll(await runner.runs.get(runId)))).status).toBe('ready');
    await statusOf(runner, runId).toBe('completed');
    expect(payments).toEqual(['paid']);
  });

  test('when the only run before it is deleted', async () => {
    const { client, runner, work } = fleet();
    const session = crypto.randomUUID();
    const agent = Agent.builder(session)
      .model(scriptedModel(['Done.']))
      .build();
    const latest = async () => (await runner.runs.list({ session }))[0].runId;
    await client.send(session, 'One.', { agent });
    await client.send(session, 'Two.', { agent, mode: 'queue' });
    await runner.runs.delete(await latest());
    await work([agent]);
    await statusOf(runner, await latest()).toBe('completed');
  });
});
