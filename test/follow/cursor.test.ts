import { Agent, functionTool, memoryStore, messagesOnly, Runner, RunState } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, collect, failureOf } from '../support/serve.ts';

const pay = functionTool({ name: 'pay', parameters: z.object({}), needsApproval: true, execute: () => 'paid' });
const agentOf = (...script) => Agent.builder('agent').model(scriptedModel(script)).tool(pay);
const namesOf = (events) => events.map((event) => event.name);

async function paused(...rest) {
  const store = memoryStore();
  const runner = new Runner({ store });
  const agent = agentOf(['One moment.', toolCall('pay')], ...rest).build();
  const { runId, interruptions } = await runner.run(agent, 'Pay.');
  const finish = () => runner.resume(agent, runId, { decisions: [approve(interruptions[0])] });
  const follow = (options) => runner.runs.follow(runId, { pollMs: 1, ...options });
  return { store, runner, agent, runId, finish, follow };
}

test('following ends at a pause, with the run as its return value', async () => {
  const { follow } = await paused();
  expect(namesOf(await collect(follow()))).toEqual([
    'message_output_created',
    'tool_called',
    'tool_approval_requested',
  ]);
  expect(await follow({ cursor: 3 }).next()).toMatchObject({ done: true, value: { status: 'interrupted' } });
});

test('every cursor gives exactly the events after it, even inside one response', async () => {
  const { follow, finish } = await paused('Done.');
  await finish();
  const all = await collect(follow());
  expect(all).toHaveLength(5);
  for (let cursor = 0; cursor <= 6; cursor++) expect(await collect(follow({ cursor }))).toEqual(all.slice(cursor));
});

test('a state has the events that following gave up to its moment, as copies', async () => {
  const { follow, finish } = await paused('Done.');
  const { state } = await finish();
  const saved = String(state);
  state.events[0].item.content = 'Changed.';
  expect(state.events.map((event, at) => ({ ...event, cursor: at + 1 }))).toEqual(await collect(follow()));
  expect(String(state)).toBe(saved);
});

test('a state that the first release cancelled has events', async () => {
  const { runner, runId } = await paused();
  const entries = [...(await runner.runs.state(runId)).entries, { type: 'run_cancelled', at: Date.now() }];
  const state = RunState.fromString(JSON.stringify({ format: 'turnloop.run', version: 1, entries }));
  expect(namesOf(state.events)).toEqual(['message_output_created', 'tool_called', 'tool_approval_requested']);
});

test('with wait, it goes on through a pause and a failure', async () => {
  const { follow, finish, runner, agent, runId } = await paused({ status: 400 }, 'Done.');
  const events = collect(follow({ cursor: 3, wait: true }));
  await failureOf(finish());
  expect(await follow({ cursor: 4 }).next()).toMatchObject({ value: { status: 'failed' } });
  await runner.resume(agent, runId);
  expect(namesOf(await events)).toEqual(['tool_output', 'message_output_created']);
});

test('a cancellation ends it, and so does its signal, which leaves the run alone', async () => {
  const { follow, runner, runId } = await paused();
  const controller = new AbortController();
  const events = follow({ cursor: 2, wait: true, pollMs: 3_600_000, signal: controller.signal });
  await events.next();
  const next = events.next();
  controller.abort();
  expect(await next).toMatchObject({ done: true, value: { status: 'interrupted' } });
  const waiting = follow({ cursor: 3, wait: true }).next();
  await runner.runs.cancel(runId);
  expect(await waiting).toMatchObject({ done: true, value: { status: 'cancelled' } });
});

test('a run that is deleted is reported, even when another takes its id', async () => {
  for (const isReused of [false, true]) {
    const { follow, runner, runId } = await paused();
    const events = follow({ cursor: 2, wait: true });
    await events.next();
    await runner.runs.delete(runId);
    if (isReused) await runner.run(agentOf(toolCall('a'), toolCall('b'), 'Other.').build(), 'Other.', { runId });
    expect(await failureOf(events.next())).toMatchObject({ code: 'run_not_found' });
  }
});

test("a session's run gives its own events only, and a filtered handoff is no obstacle", async () => {
  const runner = new Runner({ store: memoryStore() });
  const next = Agent.builder('next')
    .model(scriptedModel(['Second.']))
    .build();
  const agent = agentOf('First.', toolCall('transfer_to_next')).handoff(next, { filter: messagesOnly }).build();
  await runner.run(agent, 'One.', { session: 's' });
  const { runId } = await runner.run(agent, 'Two.', { session: 's' });
  expect((await collect(runner.runs.follow(runId))).map((event) => event.name ?? event.agent)).toEqual([
    'handoff_requested',
    'handoff_occurred',
    'next',
    'message_output_created',
  ]);
});

test('a reader that changes an event does not change later ones', async () => {
  const { follow } = await paused();
  const names = [];
  for await (const { item } of follow({ cursor: 1 })) {
    names.push(item.name);
    item.name = 'changed';
  }
  expect(names).toEqual(['pay', 'pay']);
});

test('the journal is read whole only once', async () => {
  const { follow, store, runner, runId } = await paused();
  const { length } = await store.read(runId);
  const read = vi.spyOn(store, 'read');
  const controller = new AbortController();
  const events = collect(follow({ wait: true, signal: controller.signal }));
  await expect.poll(() => read.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(20);
  controller.abort();
  await events;
  expect(read.mock.calls.filter(([, from = 0]) => from < length - 1)).toHaveLength(1);
  expect((await runner.runs.get(runId)).status).toBe('interrupted');
});

test('an unknown run and a bad cursor are refused', async () => {
  const { follow, runner } = await paused();
  expect(await failureOf(runner.runs.follow('other').next())).toMatchObject({ code: 'run_not_found' });
  for (const cursor of [-1, 1.5, '2', NaN])
    expect(await failureOf(follow({ cursor }).next())).toMatchObject({ code: 'invalid_config' });
});
