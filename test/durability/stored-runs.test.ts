import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, serve } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';

const PAY = { parameters: z.object({ cents: z.number() }), needsApproval: true };

async function pausedOnPay(options = {}, script = [toolCall('pay', { cents: 9 }), 'done']) {
  const served = await serve(script);
  const store = memoryStore();
  const runner = new Runner({ store });
  const pay = spyTool('pay', { ...PAY, ...options });
  const built = served.agent().tool(pay).build();
  const paused = await runner.run(built, 'go', { metadata: { user: 'u1' } });
  const decisions = paused.interruptions.map((it) => approve(it));
  return { ...served, store, runner, pay, built, paused, runId: paused.runId, decisions };
}

test('a process without agent code lists and decides, and the journal says who and when', async () => {
  const { store, runner, pay, built, runId } = await pausedOnPay();
  const { runs } = new Runner({ store });
  const [pending] = await runs.pending();
  expect(pending).toMatchObject({ runId, toolName: 'pay', arguments: { cents: 9 } });
  expect(await runner.resumeReady([built])).toEqual([]);

  const before = Date.now();
  expect(await runs.decide(runId, [approve(pending, { by: 'finance' })])).toMatchObject({
    status: 'ready',
    interruptions: [],
    metadata: { user: 'u1' },
  });
  await expect(runs.decide(runId, [{ id: pending.id, decision: 'reject' }])).rejects.toMatchObject({
    code: 'already_decided',
    message: expect.stringContaining('finance'),
  });
  const decided = (await runs.state(runId)).entries.find((entry) => entry.type === 'decided');
  expect([decided.decision.by, decided.at >= before, pay.runs]).toEqual(['finance', true, []]);

  expect(await runner.resumeReady([built])).toMatchObject([{ runId, result: { finalOutput: 'done' } }]);
  expect(await runs.list({ status: 'completed' })).toMatchObject([{ runId }]);
  await runs.delete(runId);
  await expect(runs.get(runId)).rejects.toMatchObject({ code: 'run_not_found' });
});

test('a stored edit that does not fit is asked about again', async () => {
  const { runner, pay, built, runId, decisions } = await pausedOnPay();
  await runner.runs.decide(runId, [{ ...decisions[0], arguments: { cents: 'all' } }]);
  const { interruptions } = await runner.resume(built, runId);
  expect([interruptions, pay.runs]).toMatchObject([
    [{ arguments: { cents: 9 }, reason: expect.stringContaining('cents') }],
    [],
  ]);
});

test('starting a run id again gives that run, and another input is refused', async () => {
  const { agent, server } = await serve(['once']);
  const runner = new Runner({ store: memoryStore() });
  const run = (input) => runner.run(agent().build(), input, { runId: 'order-17' });
  expect([(await run('go')).finalOutput, (await run('go')).finalOutput, server.requests.length]).toEqual([
    'once',
    'once',
    1,
  ]);
  await expect(run('other')).rejects.toMatchObject({ code: 'run_exists' });
});

test('a state saved without a store can move into one', async () => {
  const { agent } = await serve([toolCall('pay', { cents: 9 }), 'done']);
  const pay = spyTool('pay', PAY);
  const built = agent().tool(pay).build();
  const { state, interruptions } = await Runner.run(built, 'go');
  const store = memoryStore();
  for (const _ of [1, 2])
    expect(
      (await new Runner({ store }).resume(built, state, { decisions: [approve(interruptions[0])] })).finalOutput,
    ).toBe('done');
  expect(pay.runs).toHaveLength(1);
});

test('a cancelled run stays cancelled, and leaves the inbox', async () => {
  const { runner, pay, built, paused, decisions } = await pausedOnPay();
  await runner.runs.cancel(paused.runId, { by: 'ops' });
  await expect(runner.resume(built, paused.state, { decisions })).rejects.toMatchObject({ code: 'cancelled' });
  await expect(runner.runs.decide(paused.runId, decisions)).rejects.toMatchObject({ code: 'cancelled' });
  expect([await runner.runs.pending(), pay.runs]).toEqual([[], []]);
});

describe('an unknown outcome', () => {
  test.each([
    ['approve', 2, 'paid'],
    ['reject', 1, expect.stringContaining('may still have taken effect')],
  ])('is never left to a callback; %s runs the tool %i times in all', async (decision, runs, told) => {
    const { agent, outputs } = await serve([toolCall('pay'), 'done']);
    const controller = new AbortController();
    const pay = spyTool('pay', { execute: () => (pay.runs.length > 1 ? 'paid' : (controller.abort(), never())) });
    const built = agent().tool(pay).build();
    const runner = new Runner({ store: memoryStore(), onApproval: () => ({ decision: 'approve', always: true }) });
    const { state } = await failureOf(runner.run(built, 'go', { signal: controller.signal }));
    const { interruptions } = await runner.resume(built, state.runId);
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
    await runner.resume(built, state.runId, { decisions: [{ id: interruptions[0].id, decision }] });
    expect([pay.runs.length, outputs()]).toEqual([runs, [told]]);
  });
});

describe('a store that fails', () => {
  test.each([
    ['call_started', 0],
    ['call_finished', 1],
  ])('to save %s has run the tool %i times, and the error state loses nothing', async (type, runs) => {
    const { agent, outputs } = await serve([toolCall('pay'), 'done']);
    const store = memoryStore();
    const append = (lease, batch) =>
      batch.entries.some((entry) => entry.type === type)
        ? Promise.reject(new Error('disk full'))
        : store.append(lease, batch);
    const pay = spyTool('pay');
    const built = agent().tool(pay).build();
    const error = await failureOf(new Runner({ store: { ...store, append } }).run(built, 'go'));
    expect([error.code, error.message, pay.runs.length]).toEqual([
      'store_failed',
      expect.stringContaining('disk full'),
      runs,
    ]);
    await new Runner({ store }).resume(built, error.state);
    expect([pay.runs.length, outputs()]).toEqual([1, ['pay done']]);
  });
});

describe('after a redeploy', () => {
  test.each([
    ['description', { description: 'Now it pays double.' }],
    ['schema', { parameters: z.object({ cents: z.number(), currency: z.string().default('EUR') }) }],
  ])('a changed %s is asked about again', async (part, change) => {
    const { agent, runner, runId, decisions } = await pausedOnPay();
    const pay = spyTool('pay', { ...PAY, ...change });
    const built = agent().tool(pay).build();
    const { interruptions } = await runner.resume(built, runId, { decisions: [{ ...decisions[0], always: true }] });
    expect([interruptions, pay.runs]).toMatchObject([
      [{ kind: 'approval', reason: expect.stringContaining(`tool's ${part} changed`) }],
      [],
    ]);
    expect((await runner.resume(built, runId, { decisions })).status).toBe('interrupted');
    await runner.resume(built, runId, { decisions: [approve(interruptions[0])] });
    expect(pay.runs).toHaveLength(1);
  });

  test('dropping needsApproval does not run a call that nobody approved', async () => {
    const { agent, runner, runId } = await pausedOnPay();
    const pay = spyTool('pay', { ...PAY, needsApproval: false });
    expect([(await runner.resume(agent().tool(pay).build(), runId)).status, pay.runs]).toEqual(['interrupted', []]);
  });

  test('a missing tool or agent fails and leaves the run as it was; former names let it go on', async () => {
    const { agent, runner, runId, decisions, paused, pay } = await pausedOnPay();
    await expect(runner.resume(agent().build(), runId, { decisions })).rejects.toMatchObject({
      code: 'tool_missing',
      message: expect.stringContaining("formerNames: ['pay']"),
    });
    await expect(runner.resume(agent('new').tool(pay).build(), runId, { decisions })).rejects.toMatchObject({
      code: 'agent_missing',
    });
    expect(String(await runner.runs.state(runId))).toBe(String(paused.state));

    const renamed = spyTool('send_money', {
      ...PAY,
      namespace: 'bank',
      description: 'The pay tool.',
      formerNames: ['pay'],
    });
    const done = await runner.resume(agent('new').formerNames('agent').tool(renamed).build(), runId, { decisions });
    expect([done.finalOutput, renamed.runs]).toEqual(['done', [{ cents: 9 }]]);
  });

  test('a call to a tool that is gone can still be rejected', async () => {
    const { agent, runner, runId, decisions } = await pausedOnPay();
    expect(
      (await runner.resume(agent().build(), runId, { decisions: [{ id: decisions[0].id, decision: 'reject' }] }))
        .finalOutput,
    ).toBe('done');
  });
});

test('an approval expires', async () => {
  const { runner, pay, built, runId, decisions, outputs, paused } = await pausedOnPay({ approvalTtlMs: 500 });
  await sleep(paused.interruptions[0].expiresAt - Date.now() + 10);
  await expect(runner.resume(built, runId, { decisions })).rejects.toMatchObject({ code: 'approval_expired' });
  await expect(runner.runs.decide(runId, decisions)).rejects.toMatchObject({ code: 'approval_expired' });
  expect(await runner.resumeReady([built])).toMatchObject([{ result: { status: 'completed' } }]);
  expect([pay.runs, outputs()]).toEqual([[], [expect.stringContaining('expired')]]);
});
