import { Agent, filePart, imagePart, Runner, RunState } from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, collect, failureOf } from '../support/serve.ts';
import { spyTool, typesOf } from '../support/tools.ts';
import { MODES, runIn, serveAs, thought } from './setup.ts';

const THINKING = { providerOptions: { anthropic: { thinking: { type: 'enabled', budgetTokens: 1024 } } } };
const picture = imagePart({ data: 'AAAA', mediaType: 'image/png' });

describe.each(MODES)('a %s run on @ai-sdk/anthropic', (mode) => {
  test('gets its signed and its redacted thinking back after a save and a load', async () => {
    const first = [thought('It needs paying.'), { type: 'reasoning' }, 'Paying.', toolCall('pay', { cents: 5 })];
    const { agent, sent } = await serveAs('anthropic', [first, 'Paid.'], THINKING);
    const built = agent()
      .instructions('Be brief.')
      .tool(spyTool('pay', { needsApproval: true }))
      .build();
    const paused = await runIn(mode, built, 'Pay.');
    const done = await Runner.resume(built, RunState.fromString(String(paused.state)), {
      decisions: [approve(paused.interruptions[0])],
    });
    expect(typesOf(done.newItems)).toEqual([
      'reasoning',
      'reasoning',
      'message',
      'function_call',
      'function_call_output',
      'message',
    ]);
    expect(done.usage).toMatchObject({ inputTokens: 20, cachedInputTokens: 8, outputTokens: 10 });
    expect(sent()).toMatchObject({ system: [{ text: 'Be brief.' }], thinking: { type: 'enabled' } });
    expect(sent().messages[1].content).toMatchObject([
      { type: 'thinking', thinking: 'It needs paying.', signature: expect.any(String) },
      { type: 'redacted_thinking', data: 'sealed' },
      { type: 'text', text: 'Paying.' },
      { type: 'tool_use', name: 'pay', input: { cents: 5 } },
    ]);
  });

  test('gives structured output', async () => {
    const { agent, sent } = await serveAs('anthropic', ['{"city": "Oslo"}']);
    const { finalOutput } = await runIn(
      mode,
      agent()
        .outputSchema(z.object({ city: z.string() }))
        .build(),
      'Where?',
    );
    expect(finalOutput).toEqual({ city: 'Oslo' });
    expect(sent().output_config.format.schema.required).toEqual(['city']);
  });

  test.each([
    [
      { output: 'Half', incomplete: 'max_tokens' },
      { code: 'response_incomplete', reason: 'max_output_tokens', partialText: 'Half' },
    ],
    [
      { output: [], incomplete: 'refusal' },
      { code: 'response_incomplete', reason: 'content_filter' },
    ],
    [
      { status: 401, error: { code: 'authentication_error' } },
      { status: 401, providerCode: 'authentication_error', requestId: 'req_1' },
    ],
    [
      { status: 400, error: { message: 'prompt is too long' } },
      { code: 'provider_error', contextOverflow: true },
    ],
  ])('ends with a distinct error after one request (%#)', async (turn, expected) => {
    const { agent, server } = await serveAs('anthropic', [turn]);
    expect(await failureOf(runIn(mode, agent().build(), 'Go.'))).toMatchObject(expected);
    expect(server.requests).toHaveLength(1);
  });

  test.each([{ status: 529 }, { status: 429, headers: { 'retry-after': '0' } }, { output: 'Wrong', fault: 'stall' }])(
    'tries again after %j',
    async (turn) => {
      const { agent } = await serveAs('anthropic', [turn, 'Right', 'Right'], { timeoutMs: 1000, stallTimeoutMs: 1000 });
      expect((await runIn(mode, agent().build(), 'Go.')).finalOutput).toBe('Right');
    },
  );

  test('hangs up when it is aborted', async () => {
    const { agent, server } = await serveAs('anthropic', [{ output: 'Never', fault: 'stall' }]);
    const controller = new AbortController();
    const failure = failureOf(runIn(mode, agent().build(), 'Go.', { signal: controller.signal }));
    await vi.waitFor(() => expect(server.requests).toHaveLength(1), 30_000);
    controller.abort();
    expect(await failure).toMatchObject({ code: 'aborted' });
    await vi.waitFor(() => expect(server.hangUps()).toBe(1), 30_000);
  });
});

test.each([{ fault: 'cut' }, { fault: 'eof' }, { failed: 'Overloaded' }])(
  'a stream with %j is discarded and tried again',
  async (fault) => {
    const { agent } = await serveAs('anthropic', [{ output: 'Wrong', ...fault }, [thought('Hm so'), 'Right now']]);
    const events = (await collect(Runner.runStreamed(agent().build(), 'Go.'))).flatMap(({ data }) => data ?? []);
    const after = events.slice(events.findLastIndex(({ type }) => type === 'response_discarded') + 1);
    expect(after.flatMap(({ type, delta }) => (delta ? `${type} ${delta}` : []))).toEqual([
      'reasoning_delta Hm',
      'reasoning_delta  so',
      'output_text_delta Right',
      'output_text_delta  now',
    ]);
  },
);

test('Claude gets images and files inside the result of their tool', async () => {
  const { agent, sent } = await serveAs('anthropic', [toolCall('look'), 'Seen.']);
  const parts = ['A cat.', picture, filePart({ url: 'https://example.com/a.pdf' })];
  await Runner.run(
    agent()
      .tool(spyTool('look', { execute: () => parts }))
      .build(),
    'Go.',
  );
  expect(sent().messages[2].content[0].content).toMatchObject([
    { type: 'text', text: 'A cat.' },
    { type: 'image', source: { media_type: 'image/png', data: 'AAAA' } },
    { type: 'document', source: { url: 'https://example.com/a.pdf' } },
  ]);
});

test("another model's odd history becomes a valid request", async () => {
  const { agent, sent } = await serveAs('anthropic', ['Hi.']);
  const pair = (call_id, args) => [
    toolCall('a', args, { call_id }),
    { type: 'function_call_output', call_id, output: '' },
  ];
  const history = [
    { role: 'user', content: ' ' },
    thought('Unsigned.'),
    { role: 'assistant', content: '\n\n' },
    ...pair('call_0', '{'),
    ...pair('call_0', ''),
    ...pair('functions.a:2', '[]'),
    { role: 'developer', content: 'Be kind.' },
  ];
  await Runner.run(agent().build(), history);
  expect(sent().messages.at(-1).content.at(-1).text).toBe('[System message] Be kind.');
  expect(JSON.stringify(sent())).not.toContain('Unsigned');
});

test('settings reach the provider', async () => {
  const { agent, sent } = await serveAs('anthropic', ['Hi.', 'Hi.']);
  const builder = agent().tool(spyTool('a'), spyTool('b'));
  await Runner.run(
    builder
      .modelSettings({
        toolChoice: 'b',
        parallelToolCalls: false,
        maxOutputTokens: 9,
        temperature: 0,
        providerOptions: { seed: 1 },
      })
      .build(),
    'Go.',
  );
  expect(sent()).toMatchObject({
    max_tokens: 9,
    temperature: 0,
    tool_choice: { name: 'b', disable_parallel_tool_use: true },
  });
  await Runner.run(
    builder
      .modelSettings({
        toolChoice: { type: 'allowed_tools', mode: 'required', tools: [{ type: 'function', name: 'a' }] },
      })
      .build(),
    'Go.',
  );
  expect(sent()).toMatchObject({ tools: [{ name: 'a' }], tool_choice: { type: 'any' } });
});

describe.each(['v2', 'v3', 'v4'])('a model of specification %s', (specificationVersion) => {
  const isOld = specificationVersion === 'v2';
  const ending = (reason, output) => ({
    finishReason: isOld ? reason : { unified: reason === 'unknown' ? 'other' : reason },
    usage: isOld
      ? { inputTokens: 7, outputTokens: output, cachedInputTokens: 2 }
      : { inputTokens: { total: 7, cacheRead: 2 }, outputTokens: { total: output } },
  });
  const toParts = ({ type, text, ...rest }) =>
    text === undefined
      ? [{ type, ...rest }]
      : [
          { type: `${type}-start`, id: '0' },
          { type: `${type}-delta`, id: '0', delta: text },
          { type: `${type}-end`, id: '0' },
        ];

  function agentOn(replies) {
    const prompts = [];
    const doGenerate = async ({ prompt }) => replies[prompts.push(prompt) - 1];
    const doStream = async (call) => {
      const { content, ...end } = await doGenerate(call);
      return { stream: ReadableStream.from([...content.flatMap(toParts), { type: 'finish', ...end }]) };
    };
    const model = fromAiSdk(
      { specificationVersion, provider: 'acme', modelId: 'm', doGenerate, doStream },
      { retryDelayMs: 0 },
    );
    return {
      prompts,
      agent: Agent.builder('a')
        .model(model)
        .tool(spyTool('look', { execute: () => picture }))
        .build(),
    };
  }

  test.each(MODES)(
    'runs a %s tool loop, with the signature back on its call and the image in a message',
    async (mode) => {
      const providerMetadata = { acme: { thoughtSignature: 'signed' } };
      const call = { type: 'tool-call', toolCallId: 'x', toolName: 'look', input: '', providerMetadata };
      const { agent, prompts } = agentOn([
        { content: [call], ...ending('tool-calls', 3) },
        { content: [{ type: 'text', text: 'Seen.' }], ...ending('stop', 3) },
      ]);
      const { finalOutput, usage } = await runIn(mode, agent, 'Go.');
      expect([finalOutput, usage.inputTokens, usage.outputTokens, usage.cachedInputTokens]).toEqual([
        'Seen.',
        14,
        6,
        4,
      ]);
      const data = specificationVersion === 'v4' ? { type: 'data', data: 'AAAA' } : 'AAAA';
      expect(prompts[1].slice(1)).toMatchObject([
        { role: 'assistant', content: [{ toolCallId: 'x', input: {}, providerOptions: providerMetadata }] },
        { role: 'tool', content: [{ toolCallId: 'x', toolName: 'look', output: { type: 'text' } }] },
        { role: 'user', content: [{ type: 'text' }, { type: 'file', mediaType: 'image/png', data }] },
      ]);
    },
  );

  test.each(MODES)(
    "in a %s run gets its provider's own parts back in place, though they are not items",
    async (mode) => {
      const content = [
        { type: 'custom', kind: 'acme.marker' },
        { type: 'tool-call', toolCallId: 'x', toolName: 'look', input: '{}' },
      ];
      const { agent, prompts } = agentOn([
        { content, ...ending('tool-calls', 3) },
        { content: [{ type: 'text', text: 'Seen.' }], ...ending('stop', 3) },
      ]);
      expect(typesOf((await runIn(mode, agent, 'Go.')).newItems)).toEqual([
        'function_call',
        'function_call_output',
        'message',
      ]);
      expect(prompts[1][1].content).toMatchObject([{ kind: 'acme.marker' }, { toolCallId: 'x' }]);
    },
  );

  test('is refused at the limit when its stream goes on and on', async () => {
    const content = Array(51).fill({ type: 'text', text: 'x'.repeat(1_000_000) });
    const { agent } = agentOn([{ content, ...ending('stop', 3) }]);
    expect((await failureOf(runIn('streamed', agent, 'Go.'))).message).toMatch(/limit of 50000000 characters/);
  });

  test('does not take a stream that ends with no reason and no usage for an answer', async () => {
    const reply = (text, end) => ({ content: [{ type: 'text', text }], ...end });
    const { agent } = agentOn([reply('Wro', ending('unknown', undefined)), reply('Right', ending('unknown', 3))]);
    expect((await runIn('streamed', agent, 'Go.')).finalOutput).toBe('Right');
  });
});

test('what is not a language model is refused with the remedy', () => {
  const methods = { doGenerate() {}, doStream() {} };
  expect(() => fromAiSdk('anthropic/claude')).toThrow(/takes a language model/);
  expect(() => fromAiSdk({ specificationVersion: 'v1', ...methods })).toThrow(/v2 to v4.*has v1/);
  expect(() => fromAiSdk({ specificationVersion: 'v4', ...methods }, { retries: 1 })).toThrow(
    /unknown option "retries"/,
  );
});
