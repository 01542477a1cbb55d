// What comes to a run that is about to end, or is open in it, must not end with it.
import { toolCall } from 'turnloop/testing';
import { expect, test, vi } from 'vitest';
import { never, spyTool } from '../support/tools.ts';
import { gate, onEveryStore, scripted, serviceOn, until } from './support.ts';

onEveryStore((database) => {
  test('an interrupt that follows a cancellation starts the next run', async () => {
    const { store, runs, work, settles } = serviceOn((await database()).open());
    const { agent, model, asked } = scripted([{ output: 'Slow.', delayMs: 60_000 }, 'Answered.']);
    const cancelling = vi.spyOn(store, 'requestCancel');
    work(agent);
    await runs.create(agent, 'First.', { session: 'chat', runId: 'first' });
    await until(() => expect(model.requests).toHaveLength(1));
    const cancelled = runs.cancel('first');
    await until(() => expect(cancelling).toHaveResolved());
    await runs.send('chat', 'Second.', { agent, mode: 'interrupt' });
    await cancelled;
    await settles('chat', 'cancelled', 'completed');
    expect(asked().at(-1)).toBe('user: Second.');
  });
});

test.each([
  ['turn limit', { maxTurns: 1 }],
  ['budget', { budget: { toolCalls: 1 } }],
])('a steer that the %s keeps from being answered starts the next run', async (_, limits) => {
  const { runs, work, settles } = serviceOn();
  const { reached, open, pass } = gate();
  const { agent, asked } = scripted([toolCall('look'), 'Answered.'], {
    tools: [spyTool('look', { execute: () => pass('ok') })],
  });
  work(agent, { onInterruption: ({ id }) => runs.decide('first', [{ id, decision: 'reject' }]) });
  await runs.create(agent, 'First.', { session: 'chat', runId: 'first', ...limits });
  await reached;
  await runs.send('chat', 'Second.', { agent });
  open();
  await settles('chat', 'cancelled', 'completed');
  expect(asked().at(-1)).toBe('user: Second.');
});

/** Starts a run, and cuts its worker off once these tools have all started. */
async function cutOff({ runs, work }, agent, tools) {
  const worker = work(agent);
  await runs.create(agent, 'Pay.', { runId: 'run' });
  await until(() => expect(tools.every((tool) => tool.runs.length > 0)).toBe(true));
  await worker.stop({ graceMs: 0 });
}

test("a nested agent's timeout leaves an unknown outcome open that a person was asked about", async () => {
  const tools = [spyTool('pay', { execute: never }), spyTool('look', { sideEffects: 'none', execute: never })];
  const inner = scripted([[toolCall('pay'), toolCall('look')]], { name: 'clerk', tools }).agent;
  const outerWith = (timeoutMs) =>
    scripted([toolCall('clerk', { input: 'Pay.' }), 'Sorry.'], { tools: [inner.asTool({ name: 'clerk', timeoutMs })] })
      .agent;
  const service = serviceOn();
  await cutOff(service, outerWith(undefined), tools);
  const { interruptions } = await service.runner.resume(outerWith(500), 'run');
  expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
});

test('onInterruption can cancel the run, and is told once', async () => {
  const tools = [spyTool('pay', { execute: never })];
  const [{ agent }, service] = [scripted([toolCall('pay')], { tools }), serviceOn()];
  await cutOff(service, agent, tools);
  const onInterruption = vi.fn(() => service.runs.cancel('run'));
  service.work(agent, { onInterruption });
  await until(() => expect(onInterruption).toHaveResolvedWith(expect.objectContaining({ status: 'cancelled' })));
  expect(onInterruption).toHaveBeenCalledOnce();
});
