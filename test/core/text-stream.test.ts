import { memoryStore, Runner } from 'turnloop';
import { expect, test } from 'vitest';
import { collect, serve } from '../support/serve.ts';

test.each(['Sure, cancelled.', 'I will send a lamp. No, a desk.'])(
  'after an interrupt that comes while a cut stream waits for its retry, the new answer follows whole: %s',
  async (second) => {
    const script = [{ output: 'I will send a lamp.', fault: 'cut' }, second];
    const { agent } = await serve(script, { modelOptions: { retryDelayMs: 8000 } });
    const [built, runner] = [agent().build(), new Runner({ store: memoryStore() })];
    runner.on('model_retry', () => runner.runs.send('chat', 'Stop!', { agent: built, mode: 'interrupt' }));
    const text = (await collect(runner.runStreamed(built, 'Send a lamp.', { session: 'chat' }).textStream)).join('');
    expect([text.slice(0, 6), text.slice(-second.length)]).toEqual(['I will', second]);
    expect(text.length).toBeGreaterThan(second.length);
  },
);

test.each([
  ['One. ', 'One. Two.'],
  ['Other', 'Other'],
])('what the deltas %j leave out of a response is given only if it goes on from them', async (delta, expected) => {
  const output = ['One. ', 'Two.'].map((text) => ({
    type: 'message',
    role: 'assistant',
    content: [{ type: 'output_text', text }],
  }));
  const events = [
    { type: 'response.output_text.delta', delta },
    { type: 'response.completed', response: { id: 'resp_1', output } },
  ];
  const { agent } = await serve([{ raw: { sse: events.map((it) => `data: ${JSON.stringify(it)}\n\n`).join('') } }]);
  expect((await collect(Runner.runStreamed(agent().build(), 'Count.').textStream)).join('')).toBe(expected);
});
