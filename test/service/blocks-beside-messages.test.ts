import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { never } from '../support/tools.ts';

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
