import { Agent, memoryStore, messagesOnly, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { never, reasoning, spyTool, typesOf } from '../support/tools.ts';

const session = 's';

test('a session carries the conversation, and each run stores only its own part', async () => {
  const { agent, sent } = await serve([[reasoning(), toolCall('t')], 'first answer', 'second', 'other']);
  const built = agent().tool(spyTool('t')).build();
  const store = memoryStore();
  const first = await new Runner({ store }).run(built, 'one', { session });
  const second = await new Runner({ store }).run(built, 'two', { session });
  expect(sent().input).toEqual([...first.history, { role: 'user', content: 'two' }]);
  expect([typesOf(second.newItems), second.usage.requests, second.history.length]).toEqual([['message'], 1, 7]);
  expect(String(second.state)).not.toContain('first answer');
  await new Runner({ store }).run(built, 'three', { session: 'other' });
  expect(sent().input).toHaveLength(1);
});

test('two runs at once cannot interleave', async () => {
  const { agent, server } = await serve([{ output: 'a', delayMs: 50 }]);
  const runner = new Runner({ store: memoryStore() });
  const outcomes = await Promise.allSettled(
    ['one', 'two'].map((input) => runner.run(agent().build(), input, { session })),
  );
  expect([outcomes.map((it) => it.value?.status ?? it.reason.code), server.requests.length]).toEqual([
    ['completed', 'run_busy'],
    1,
  ]);
});

test('a paused run holds its session until it is resumed or cancelled', async () => {
  const { agent, outputs, sent } = await serve(['hi', toolCall('pay'), 'paid', toolCall('pay'), 'fine']);
  const built = agent()
    .tool(spyTool('pay', { needsApproval: true }))
    .build();
  const runner = new Runner({ store: memoryStore() });
  await runner.run(built, 'hello', { session });
  const paused = await runner.run(built, 'pay', { session });
  await expect(runner.run(built, 'more', { session })).rejects.toMatchObject({
    code: 'session_paused',
    message: expect.stringContaining(paused.runId),
  });
  await runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
  expect(typesOf(sent().input)).toEqual(['user', 'message', 'user', 'function_call', 'function_call_output']);

  await runner.runs.cancel((await runner.run(built, 'pay again', { session })).runId);
  await runner.run(built, 'never mind', { session });
  expect(outputs()).toEqual(['pay done', 'This call was not run.']);
});

test('the run after an aborted one sees what happened, and the aborted one cannot come back', async () => {
  const { agent, outputs } = await serve([[toolCall('quick'), toolCall('stuck')], 'ok']);
  const controller = new AbortController();
  const stuck = spyTool('stuck', { execute: () => (setTimeout(() => controller.abort(), 20), never()) });
  const built = agent().tool(spyTool('quick'), stuck).build();
  const runner = new Runner({ store: memoryStore() });
  const { state } = await failureOf(runner.run(built, 'go', { session, signal: controller.signal }));
  await runner.run(built, 'well?', { session });
  expect(outputs()).toEqual(['quick done', 'This call was interrupted. It may or may not have taken effect.']);
  await expect(runner.resume(built, state)).rejects.toMatchObject({ code: 'session_moved_on' });
});

test("a handoff's filter holds for later runs", async () => {
  const { agent, sent } = await serve([toolCall('t'), 'one', toolCall('transfer_to_b'), 'two', 'three']);
  const built = agent().tool(spyTool('t')).handoff(agent('b').build(), { filter: messagesOnly }).build();
  const runner = new Runner({ store: memoryStore() });
  for (const input of ['1', '2', '3']) await runner.run(built, input, { session });
  expect(typesOf(sent().input)).toEqual(['user', 'message', 'user', 'message', 'user']);
});

test('a session is deleted whole, or from its end', async () => {
  const { agent, sent } = await serve(() => 'ok');
  const runner = new Runner({ store: memoryStore() });
  const run = (input) => runner.run(agent().build(), input, { session });
  const [first, second] = [await run('1'), await run('2')];
  await expect(runner.runs.delete(first.runId)).rejects.toMatchObject({ code: 'session_moved_on' });
  await runner.runs.delete(second.runId);
  await run('3');
  expect(
    sent()
      .input.filter((item) => item.role === 'user')
      .map((item) => item.content),
  ).toEqual(['1', '3']);
  await runner.runs.deleteSession(session);
  expect(await runner.runs.list()).toEqual([]);
});

test("a session's history leaves out input that a parallel guardrail has yet to pass", async () => {
  const verdict = Promise.withResolvers();
  const checking = Promise.withResolvers();
  const runner = new Runner({ store: memoryStore() });
  const check = () => (checking.resolve(), verdict.promise);
  const agent = Agent.builder('a')
    .model(scriptedModel(['Hello.']))
    .inputGuardrail({ name: 'slow', parallel: true, check })
    .build();
  const running = runner.run(agent, 'Hi.', { session: 'chat' });
  await checking.promise;
  expect(await runner.runs.history('chat')).toEqual([]);
  verdict.resolve();
  await running;
  expect(await runner.runs.history('chat')).toHaveLength(2);
});
