// Opt-in: these make real requests, with OPENAI_API_KEY, and OPENAI_BASE_URL and OPENAI_MODEL if they are set.
import { Agent, functionTool, openaiChat, openaiResponses, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, reload } from '../support/serve.ts';

const name = process.env.OPENAI_MODEL ?? 'gpt-5.5';

beforeAll(() => {
  if (!process.env.OPENAI_API_KEY) throw new Error('The live tests need a real provider. Set OPENAI_API_KEY.');
});

describe.each([
  ['Responses', () => openaiResponses(name)],
  ['Chat Completions', () => openaiChat(name)],
])('%s', { timeout: 300_000 }, (_api, model) => {
  test('searches, pauses for an approval, and resumes with a streamed answer', async () => {
    const paid = [];
    const parameters = z.object({ order: z.string(), cents: z.number().int(), note: z.string().optional() });
    const refund = functionTool({
      name: 'refund',
      description: 'Refund an order.',
      parameters,
      needsApproval: true,
      execute: (args) => (paid.push(args), 'Refunded.'),
    });
    const agent = Agent.builder('support')
      .model(model())
      .instructions('Search for the tool that you need, and call it without asking first.')
      .modelSettings({ store: false })
      .tool(
        toolNamespace({ name: 'billing', description: 'Refunds.', deferLoading: true, tools: [refund] }),
        toolSearchTool(),
      )
      .build();
    const paused = await Runner.run(agent, 'Refund 8900 cents for order "17".');
    expect(paused.interruptions).toMatchObject([{ namespace: 'billing', toolName: 'refund' }]);
    const stream = Runner.resumeStreamed(agent, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect((await collect(stream.textStream)).join('')).toContain((await stream.result).finalOutput);
    expect(paid).toMatchObject([{ order: '17', cents: 8900 }]);
  });

  test('gives structured output', async () => {
    const agent = Agent.builder('adder')
      .model(model())
      .outputSchema(z.object({ sum: z.number() }))
      .build();
    expect((await Runner.run(agent, 'What is 2 + 3?')).finalOutput).toEqual({ sum: 5 });
  });
});
