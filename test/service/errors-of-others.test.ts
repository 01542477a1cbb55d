// An error that is about another run, model or guardrail must not be taken for this one's.
import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, callerOf, stored } from '../workflows/support.ts';
import { scripted, serviceOn, until } from './support.ts';

test('a message that is with its guardrail when the answer is blocked stays unread', async () => {
  const checking = Promise.withResolvers();
  const runner = new Runner({
    store: memoryStore(),
    inputGuardrails: [
      { name: 'slow', checkText: (text) => (text === 'Stop.' ? (checking.resolve(), never()) : undefined) },
    ],
    outputGuardrails: [
      { name: 'promises', check: () => checking.promise.then(() => ({ block: 'It makes a promise.' })) },
    ],
  });
  const agent = Agent.builder('clerk')
    .model(scriptedModel(['I guarantee it.']))
    .build();
  runner.on('model_start', () => runner.runs.send('chat', 'Stop.', { agent, id: 'stop', mode: 'interrupt' }));

  const { code, state } = await failureOf(runner.run(agent, 'Send a lamp.', { session: 'chat' }));
  expect([code, state.entries.filter(({ type }) => type === 'message_dropped')]).toEqual(['guardrail_blocked', []]);
  expect(await runner.runs.inbox('chat')).toMatchObject([{ id: 'stop' }]);
});

const TOO_LONG = { status: 400, error: { code: 'context_length_exceeded', message: 'It exceeds the context window.' } };
const judgeOn = (script) => scripted(script, { build: (it) => it.compaction(false) }).agent;

test("a message that a guardrail's own model always refuses does not hold its session up", async () => {
  const judge = judgeOn(({ input }) => (input[0].content === 'Huge.' ? TOO_LONG : 'Fine.'));
  const guardrail = { name: 'judge', checkText: (text) => Runner.run(judge, text).then(() => {}) };
  const { agent } = scripted(() => 'Hello.', { build: (it) => it.inputGuardrail(guardrail) });
  const { runs, work, settles, history } = serviceOn();
  work(agent);
  await runs.send('chat', 'Huge.', { agent });
  await settles('chat', 'failed');
  await runs.send('chat', 'Hi.', { agent });
  await until(async () => expect(await history('chat')).toEqual(['user: Hi.', 'assistant: Hello.']));
});

test("a refusal by a guardrail's own model takes nothing out of the session", async () => {
  const judge = judgeOn([TOO_LONG, 'Fine.']);
  const { agent, asked } = scripted([toolCall('pay'), 'Paid.', 'Yes.'], {
    tools: [spyTool('pay')],
    build: (it) => it.outputGuardrail({ name: 'judge', check: (text) => Runner.run(judge, text).then(() => {}) }),
  });
  const { runner } = serviceOn();
  await failureOf(runner.run(agent, 'Pay.', { session: 'chat' }));
  await runner.run(agent, 'Did you?', { session: 'chat' });
  expect(asked()).toEqual(['user: Pay.', 'call: pay', 'result: pay done', 'user: Did you?']);
});

test('a callback that meets a cancelled run does not cancel its own', async () => {
  const { runner, runs } = serviceOn();
  const { agent } = scripted(() => toolCall('pay'), { tools: [spyTool('pay', { needsApproval: true })] });
  const { runId, interruptions } = await runner.run(agent, 'Pay.');
  await runs.cancel(runId);
  const onApproval = () => runs.decide(runId, [{ id: interruptions[0].id, decision: 'reject' }]);
  const { code } = await failureOf(runner.run(agent, 'Pay.', { runId: 'second', onApproval }));
  expect([code, (await runs.get('second')).status]).toEqual(['callback_failed', 'failed']);
});

describe("another run's error", () => {
  test('in model middleware does not take a message out of the session', async () => {
    const judges = [
      () =>
        Runner.run(
          judgeOn(() => TOO_LONG),
          'Is it fine?',
        ),
    ];
    const runner = stored({ middleware: [{ model: async (_, next) => (await judges.shift()?.(), next()) }] });
    const { agent, requests } = agentOf(['Fine.']);
    expect((await failureOf(runner.run(agent, 'Do not ship.', { session: 'chat' }))).code).toBe('callback_failed');
    await runner.run(agent, 'Got that?', { session: 'chat' });
    expect(requests.at(-1).input.map(({ content }) => content)).toEqual(['Do not ship.', 'Got that?']);
  });

  describe.each([
    ['cancelled', (runner, agent) => runner.resume(agent, 'other')],
    ['run_ended', (runner) => runner.runs.signal('other', 'key', 1)],
    ['run_not_found', (runner, agent) => runner.resume(agent, 'missing')],
  ])('with the code %s', (code, fail) => {
    test.each(['tool', 'model'])("in %s middleware is a callback's failure", async (wrapper) => {
      const [runner, inner] = [stored(), agentOf().agent];
      await runner.runs.create(inner, 'go', { runId: 'other' });
      await runner.runs.cancel('other');
      const middleware = [{ [wrapper]: () => fail(runner, inner) }];
      const error = await failureOf(
        runner.run(callerOf(inner.asTool(), { input: 'Pay.' }), 'go', { runId: 'run', middleware }),
      );
      const { status } = await runner.runs.get('run');
      expect([error.code, error.cause.code, status]).toEqual(['callback_failed', code, 'failed']);
    });
  });
});
