import { memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const stored = (store = memoryStore()) => new Runner({ store });
const blocking = (fields) => ({
  name: 'no',
  check: (input) => (/secret/.test(input) ? { block: 'No.' } : undefined),
  ...fields,
});

describe('a summary', () => {
  const large = (output) => ({ output, usage: { inputTokens: 1000, outputTokens: 5 } });
  const compacting = (agent) =>
    agent().tool(spyTool('pay')).compaction({ threshold: 500, mode: 'summary', keepItems: 0 });

  test('comes after the request that it tells the outcome of', async () => {
    const { agent, sent } = await serve([large(toolCall('pay')), 'It was paid.', 'done']);
    await Runner.run(compacting(agent).build(), 'Pay.');
    expect(sent().input.map((item) => item.content)).toEqual(['Pay.', expect.stringMatching(/It was paid/)]);
  });

  test('that is cut short does not replace the history', async () => {
    const { agent } = await serve([large(toolCall('pay')), { output: 'It was', incomplete: 'max_output_tokens' }]);
    const { code, state } = await failureOf(Runner.run(compacting(agent).build(), 'Pay.'));
    expect([code, state.entries.some((entry) => entry.type === 'compacted')]).toEqual(['response_incomplete', false]);
  });

  test('counts against the budget before the next request', async () => {
    const { agent, server } = await serve([large(toolCall('pay')), large('It was paid.')]);
    const { interruptions } = await Runner.run(compacting(agent).build(), 'Pay.', { budget: { tokens: 1500 } });
    expect([interruptions.map((it) => it.kind), server.requests.length]).toEqual([['budget'], 2]);
  });

  test('is not written of input that a parallel guardrail blocks', async () => {
    const { agent, server } = await serve([large('Noted.'), 'They live in Oslo.', 'Oslo.']);
    const built = compacting(agent)
      .inputGuardrail(blocking({ parallel: true }))
      .build();
    const runner = stored();
    const say = (text) => runner.run(built, text, { session: 'chat' });
    await say('I live in Oslo.');
    expect((await failureOf(say('A secret.'))).code).toBe('guardrail_blocked');
    expect((await say('Where do I live?')).finalOutput).toBe('Oslo.');
    expect(JSON.stringify(server.requests)).not.toContain('secret');
  });
});
