import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { Agent, memoryStore, Runner } from 'turnloop';
import { temporalClient, temporalWorker } from 'turnloop/temporal';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cashier } from '../postgres/setup.ts';
import { freePort } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
import { hasServers, textIn, useFleet } from './setup.ts';

const agentOn = (model, name = 'agent') => Agent.builder(name).model(model).build();
const once = (script) => scriptedModel(script, { maxRetries: 0 });

describe.skipIf(!hasServers)('failures on Temporal', () => {
  const fleet = useFleet();

  test("a provider's outage is retried, and the waiting client never sees it", async () => {
    const { client, work } = fleet();
    await work([agentOn(once([{ status: 503 }, { status: 429 }, 'Back.']))]);
    const { runId } = await client.start('agent', 'Hello.');
    expect((await client.wait(runId)).finalOutput).toBe('Back.');
  });

  test('an outage that lasts ends the run after maxAttempts', async () => {
    const { client, work } = fleet();
    const model = once(() => ({ status: 503 }));
    await work([agentOn(model)], { maxAttempts: 3 });
    const { runId } = await client.start('agent', 'Hello.');
    expect(await failureOf(client.wait(runId))).toMatchObject({ code: 'provider_error' });
    expect(model.requests).toHaveLength(3);
  });

  test('a lasting failure is not retried, its text stays out of Temporal, and only resume takes it further', async () => {
    const { client, work, workflow } = fleet();
    const model = once([{ status: 400, error: { message: 'confidential' } }, 'Mended.']);
    await work([agentOn(model)]);
    const runId = crypto.randomUUID();
    for (let start = 0; start < 2; start++) {
      await client.start('agent', 'Hello.', { runId });
      const error = await failureOf(client.result(runId));
      expect(error).toMatchObject({ code: 'provider_error', message: expect.stringContaining('confidential') });
      expect(error.state.status).toBe('failed');
    }
    expect(model.requests).toHaveLength(1);
    expect(textIn(await workflow(runId).fetchHistory())).not.toContain('confidential');
    await client.resume(runId);
    expect((await client.result(runId)).finalOutput).toBe('Mended.');
  });

  test("a guardrail's block stands when the worker fails to report it, until someone resumes", async () => {
    const { client, work } = fleet();
    const outputGuardrails = [{ name: 'leak', check: () => ({ block: 'A card number.' }) }];
    const loseFirstReport = ({ info }) => ({
      inbound: {
        execute: (input, next) =>
          next(input).catch((error) => Promise.reject(info.attempt === 1 ? new Error('Report lost.') : error)),
      },
    });
    await work([cashier(() => 'paid', { outputGuardrails })], {
      workerOptions: { interceptors: { activity: [loseFirstReport] } },
    });
    const { runId } = await client.start('cashier', 'Pay.');
    expect(await failureOf(client.result(runId))).toMatchObject({ code: 'guardrail_blocked' });
    await client.resume(runId);
    expect((await client.result(runId)).finalOutput).toContain('withheld');
  });

  test('an agent that the worker lacks is named, and a former name is found', async () => {
    const { client, work } = fleet();
    await work(
      [
        Agent.builder('new')
          .formerNames('old')
          .model(once(['Here.']))
          .build(),
      ],
      { maxAttempts: 1 },
    );
    const error = await failureOf(client.wait((await client.start('typo', 'Hello.')).runId));
    expect(error).toMatchObject({ code: 'agent_missing', message: expect.stringContaining('"typo", only: new') });
    expect((await client.wait((await client.start('old', 'Hello.')).runId)).finalOutput).toBe('Here.');
  });

  test('a context that throws is tried again, and its text stays out of Temporal', async () => {
    const { client, work, workflow } = fleet();
    const context = vi.fn().mockRejectedValue(new Error('confidential'));
    await work([agentOn(once([]))], { context, maxAttempts: 2 });
    const { runId } = await client.start('agent', 'Hello.');
    expect(await failureOf(client.wait(runId))).toMatchObject({ code: 'callback_failed' });
    expect(context).toHaveBeenCalledTimes(2);
    expect(textIn(await workflow(runId).fetchHistory())).not.toContain('confidential');
  });

  test('a tool may take longer than the heartbeat timeout', async () => {
    const { client, work } = fleet({ heartbeatTimeoutMs: 5_000 });
    await work([cashier(() => sleep(8_000, 'paid'))]);
    expect((await client.wait((await client.start('cashier', 'Pay.')).runId)).finalOutput).toBe('paid');
  });

  test('a worker that shuts down hands its run on, and the cut payment is not repeated', async () => {
    const { client, work } = fleet();
    const started = Promise.withResolvers();
    const pay = vi.fn(() => new Promise(() => started.resolve()));
    const stop = await work([cashier(pay)]);
    const { runId } = await client.start('cashier', 'Pay.');
    await started.promise;
    await stop();
    await work([cashier(pay)]);
    const [unknown] = (await client.wait(runId)).interruptions;
    expect(unknown.kind).toBe('unknown_outcome');
    await client.decide(runId, [{ id: unknown.id, decision: 'respond', output: 'paid after all' }]);
    expect((await client.result(runId)).finalOutput).toBe('paid after all');
    expect(pay).toHaveBeenCalledOnce();
  });

  test('a run that Temporal never heard of is kept, and resume starts it', async () => {
    const { client, work, runner } = fleet();
    const connection = Connection.lazy({ address: `127.0.0.1:${await freePort()}`, interceptors: [] });
    onTestFinished(() => connection.close());
    const runId = crypto.randomUUID();
    const cutOff = temporalClient({ runner, client: new Client({ connection }) });
    const error = await failureOf(cutOff.start('agent', 'Hello.', { runId }));
    expect(error).toMatchObject({ code: 'temporal_failed', message: expect.stringContaining(runId) });
    expect(await failureOf(cutOff.result(runId))).toMatchObject({ code: 'temporal_failed' });
    await work([agentOn(once(['Here.']))]);
    await client.resume(runId);
    expect((await client.result(runId)).finalOutput).toBe('Here.');
  });

  test('an unknown run is refused by every method', async () => {
    const { client } = fleet();
    for (const call of ['wait', 'result', 'cancel', 'resume'])
      expect(await failureOf(client[call]('none'))).toMatchObject({ code: 'run_not_found' });
    expect(await failureOf(client.decide('none', []))).toMatchObject({ code: 'run_not_found' });
  });
});

test('wrong options are refused before anything connects', async () => {
  const agent = agentOn(once([]));
  const good = { runner: new Runner({ store: memoryStore() }), agents: [agent], connection: {} };
  for (const [change, problem] of [
    [{ agents: [] }, 'one or more built agents'],
    [{ agents: [Agent.builder('unbuilt')] }, 'one or more built agents'],
    [{ agents: [agent, agent] }, 'two agents named "agent"'],
    [{ runner: new Runner() }, 'needs a store'],
    [{ connection: undefined }, 'needs the option "connection"'],
    [{ context: { user: 1 } }, 'must be a function'],
  ])
    expect((await failureOf(temporalWorker({ ...good, ...change }))).message).toContain(problem);
  expect(() => temporalClient({ runner: good.runner, client: '127.0.0.1:7233' })).toThrow('a Client from');
});
