// Opt-in: these make real requests. OPENAI_BASE_URL and OPENAI_MODEL choose any server and model, and OPENAI_API_KEY
// is needed where the server asks for one. `npm run test:live -- -t 'Chat Completions'` runs one API.
import { Agent, functionTool, openaiChat, openaiResponses, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, reload } from '../support/serve.ts';

const { OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_MODEL } = process.env;
const name = OPENAI_MODEL || 'gpt-5.5';
const options = { baseURL: OPENAI_BASE_URL || undefined };

beforeAll(() => {
  if (!OPENAI_API_KEY && !OPENAI_BASE_URL)
    throw new Error('The live tests need a real model. Set OPENAI_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL.');
});

function refundTool(paid) {
  return functionTool({
    name: 'refund',
    description: 'Refund an order.',
    parameters: z.object({ order: z.string(), cents: z.number().int(), note: z.string().optional() }),
    needsApproval: true,
    execute: (args) => (paid.push(args), 'Refunded.'),
  });
}

async function expectRefund(agent, paid, { namespace, signal }) {
  const paused = await Runner.run(agent, 'Refund 8900 cents for order "17".', { signal, maxTurns: 4 });
  expect(paused.interruptions, `The model said: ${String(paused.finalOutput)}`).toMatchObject([{ toolName: 'refund' }]);
  expect(paused.interruptions[0].namespace).toBe(namespace);
  expect(paid).toEqual([]);
  const stream = Runner.resumeStreamed(agent, reload(paused), {
    decisions: [approve(paused.interruptions[0])],
    signal,
  });
  const text = (await collect(stream.textStream)).join('');
  const { status, finalOutput } = await stream.result;
  expect(paid).toMatchObject([{ order: '17', cents: 8900 }]);
  expect(status, 'The model asked for another refund').toBe('completed');
  expect(text).toContain(finalOutput);
}

describe.each([
  ['Responses', () => openaiResponses(name, options)],
  ['Chat Completions', () => openaiChat(name, options)],
])('%s', { timeout: 300_000 }, (_api, model) => {
  test('streams an answer', async () => {
    const stream = Runner.runStreamed(Agent.builder('guide').model(model()).build(), 'Name the capital of France.');
    expect((await collect(stream.textStream)).join('')).toContain('Paris');
    expect((await stream.result).usage.outputTokens).toBeGreaterThan(0);
  });

  test('makes a forced call, pauses for an approval, and resumes', async ({ signal }) => {
    const paid = [];
    const agent = Agent.builder('support').model(model()).modelSettings({ toolChoice: 'refund' });
    await expectRefund(agent.tool(refundTool(paid)).build(), paid, { signal });
  });

  test('searches, pauses for an approval, and resumes with a streamed answer', async ({ signal }) => {
    const paid = [];
    const agent = Agent.builder('support')
      .model(model())
      .instructions('Search for the tool that you need, and call it without asking first.')
      .modelSettings({ store: false })
      .tool(
        toolNamespace({ name: 'billing', description: 'Refunds.', deferLoading: true, tools: [refundTool(paid)] }),
        toolSearchTool(),
      )
      .build();
    await expectRefund(agent, paid, { namespace: 'billing', signal });
  });

  test('gives structured output', async () => {
    const agent = Agent.builder('adder')
      .model(model())
      .outputSchema(z.object({ sum: z.number() }))
      .build();
    expect((await Runner.run(agent, 'What is 2 + 3?')).finalOutput).toEqual({ sum: 5 });
  });
});
