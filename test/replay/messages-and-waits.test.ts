import { Agent, memoryStore, messagesOnly, Runner, sleepUntil, waitFor } from 'turnloop';
import { fork, replay, scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';
import { DAY, delay } from '../workflows/support.ts';

const support = (...tools) => Agent.builder('support').tool(...tools);
const texts = ({ input }) => input.map(({ content, type }) => content?.[0].text ?? content ?? type);

function setUp(script) {
  const [store, model] = [memoryStore(), scriptedModel(script)];
  const runner = new Runner({ store, model });
  const send = (text, mode) => runner.runs.send('chat', text, { agent: 'support', mode });
  /** What the model is sent first in a fork. */
  async function forked(agent, runId, turn) {
    const other = scriptedModel(['Forked.']);
    const { state } = await runner.resume(agent, await fork(runId, { turn, store }), { model: other });
    expect((await replay(agent, state, { store })).finalOutput).toBe('Forked.');
    return texts(other.requests[0]);
  }
  return { store, runner, send, forked };
}

test('waits replay without waiting, be they open, signalled or timed out', async () => {
  const tools = [
    spyTool('ship', { execute: () => waitFor('parcel') }),
    spyTool('ask', { execute: () => waitFor('reply', { timeoutMs: 0 }) }),
    spyTool('nap', { execute: () => sleepUntil(Date.now() + DAY) }),
  ];
  const agent = support(...tools).build();
  const { runner, store, forked } = setUp([[toolCall('ship'), toolCall('ask')], toolCall('nap')]);
  const { runId, state } = await runner.run(agent, 'Go.');
  expect((await replay(agent, state)).state.status).toBe('interrupted');
  await runner.runs.signal(runId, 'parcel', 'delivered');
  await runner.resume(agent, runId);
  expect(String((await replay(agent, runId, { store })).state)).toContain('delivered');
  expect(await forked(agent, runId, 2)).toHaveLength(5);
  expect(tools.map((tool) => tool.runs.length)).toEqual([1, 1, 1]);
});

test('a created run has its input', async () => {
  const [agent, { runner, store, forked }] = [support().build(), setUp(['Hi.'])];
  const { runId } = await runner.runs.create(agent, 'Hello');
  await expect(fork(runId, { turn: 1, store })).rejects.toThrow('no input yet');
  await runner.resume(agent, runId);
  expect((await replay(agent, runId, { store })).finalOutput).toBe('Hi.');
  expect(await forked(agent, runId, 1)).toEqual(['Hello']);
  const strict = support().inputGuardrail({ name: 'no', check: (text) => ({ block: text }) });
  expect((await failureOf(replay(strict.build(), runId, { store }))).code).toBe('replay_diverged');
});

describe('messages', () => {
  const blocking = (word) =>
    support(spyTool('look'))
      .inputGuardrail({ name: 'spam', check: (text) => (text === word ? { block: 'Spam.' } : undefined) })
      .build();

  async function steered() {
    const chat = setUp([
      () => chat.send('Two.').then(() => toolCall('look')),
      () => Promise.all([chat.send('Buy!'), chat.send('Three.')]).then(() => 'Almost.'),
      'Done.',
    ]);
    await chat.send('One.');
    const [{ runId }] = await chat.runner.resumeReady([blocking('Buy!')]);
    return { ...chat, runId };
  }

  test('join before the turn that they joined before', async () => {
    const { store, runId } = await steered();
    expect((await replay(blocking('Buy!'), runId, { store })).finalOutput).toBe('Done.');
    expect((await failureOf(replay(blocking('Two.'), runId, { store }))).message).toMatch(/turn 2, messages[^]*Two/);
  });

  test('are in a fork up to its turn', async () => {
    const { forked, runId } = await steered();
    expect(await forked(blocking('Buy!'), runId, 1)).toEqual(['One.']);
    expect((await forked(blocking('Buy!'), runId, 3)).slice(-3)).toEqual(['Two.', 'Almost.', 'Three.']);
  });

  test('that interrupt end approvals and waits as they did', async () => {
    const agent = support(spyTool('pay', { needsApproval: true }), spyTool('ship', { execute: () => waitFor('a') }));
    const { runner, store, send } = setUp([[toolCall('pay'), toolCall('ship')], 'Stopped.']);
    const { runId } = await runner.run(agent.build(), 'Go.', { session: 'chat' });
    await send('Stop.', 'interrupt');
    await runner.resume(agent.build(), runId);
    expect((await replay(agent.build(), runId, { store })).finalOutput).toBe('Stopped.');
  });

  test('that interrupt a request, or calls that have not started, leave no divergence', async () => {
    const slow = spyTool('slow', { execute: () => chat.send('No.', 'interrupt').then(() => delay(50)) });
    const agent = support(slow, spyTool('pay', { needsApproval: true }), spyTool('look')).build();
    const chat = setUp([
      () => chat.send('Wait.', 'interrupt').then(() => ({ output: 'Dropped.', delayMs: DAY })),
      [toolCall('slow'), toolCall('look'), toolCall('pay')],
      'Stopped.',
    ]);
    const { state } = await chat.runner.run(agent, 'Go.', { session: 'chat', toolConcurrency: 1 });
    expect((await replay(agent, state)).finalOutput).toBe('Stopped.');
  });
});

test('a result that ends the run does so again, and a tool that no longer does diverges', async () => {
  const ending = (endsRun) => support(spyTool('finish', { endsRun, execute: () => ({ total: 3 }) })).build();
  const { state, finalOutput } = await setUp([toolCall('finish')]).runner.run(ending(true), 'Go.');
  expect((await replay(ending(true), state)).finalOutput).toEqual(finalOutput);
  expect((await failureOf(replay(ending(false), state))).message).toContain('diverged at answer');
});

test.each([['{"total":3}'], [3], [null], [undefined], [new Date(0)]])(
  '%j ends the run in the same way',
  async (value) => {
    const agent = support(spyTool('finish', { endsRun: true, execute: () => value })).build();
    const { state, finalOutput } = await setUp([toolCall('finish')]).runner.run(agent, 'Go.');
    expect((await replay(agent, state)).finalOutput).toEqual(finalOutput);
  },
);

test('a repaired answer replays, also past a filter', async () => {
  const schema = z.object({ total: z.number() });
  const closer = Agent.builder('closer').outputSchema(schema, { repairs: 1 }).build();
  const agent = support().outputSchema(schema, { repairs: 1 }).handoff(closer, { filter: messagesOnly }).build();
  const { runner, store } = setUp(['Three.', toolCall('transfer_to_closer'), 'Four.', '{"total":4}']);
  const { runId } = await runner.run(agent, 'Go.');
  expect((await replay(agent, runId, { store })).finalOutput).toEqual({ total: 4 });
  const model = scriptedModel(['{"total":5}']);
  await runner.resume(agent, await fork(runId, { turn: 2, store }), { model });
  expect(texts(model.requests[0]).at(-1)).toContain('Four.');
});

test('a response that asked to be continued is continued', async () => {
  const model = scriptedModel(['Searching.', 'Found.']);
  const respond = async (request) => ({ ...(await model.respond(request)), continues: model.requests.length === 1 });
  const { state } = await Runner.run(support().build(), 'Go.', { model: { ...model, respond } });
  expect((await replay(support().build(), state)).finalOutput).toBe('Found.');
});

test('a pruned session replays and forks from what was kept', async () => {
  const [agent, { runner, store, forked }] = [support().build(), setUp(['One.', 'Two.', 'Three.'])];
  const say = (text) => runner.run(agent, text, { session: 'chat' });
  await say('1');
  await delay(5);
  const before = Date.now();
  const [second, third] = [await say('2'), await say('3')];
  expect(await runner.runs.prune({ before })).toEqual({ deleted: 1 });
  expect((await replay(agent, second.runId, { store })).finalOutput).toBe('Two.');
  expect((await replay(agent, third.runId, { store })).finalOutput).toBe('Three.');
  expect(await forked(agent, second.runId, 1)).toEqual(['1', 'One.', '2']);
  expect(await forked(agent, third.runId, 1)).toEqual(['1', 'One.', '2', 'Two.', '3']);
});

test('an earlier run’s unknown outcome is neither looked up nor settled by a replay or a fork', async () => {
  const [controller, reconcile] = [new AbortController(), vi.fn()];
  const execute = (_, { signal }) => (setTimeout(() => controller.abort()), untilAborted(signal));
  const agent = support(spyTool('pay', { execute, reconcile })).build();
  const { runner, store, forked } = setUp([toolCall('pay'), toolCall('pay'), 'Not again.']);
  await failureOf(runner.run(agent, 'Pay.', { session: 'chat', signal: controller.signal }));
  const { runId, interruptions } = await runner.run(agent, 'Pay!', { session: 'chat' });
  await runner.resume(agent, runId, { decisions: [{ id: interruptions[0].id, decision: 'reject' }] });
  reconcile.mockClear();
  expect((await replay(agent, runId, { store })).finalOutput).toBe('Not again.');
  await forked(agent, runId, 1);
  expect(reconcile).not.toHaveBeenCalled();
});
