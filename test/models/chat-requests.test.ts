import { filePart, imagePart, openaiChat, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { MODES, runIn, serveAs, thought } from './setup.ts';

const user = (content) => ({ role: 'user', content });
const pair = (call_id) => [toolCall('a', {}, { call_id }), { type: 'function_call_output', call_id, output: 'ok' }];

test.each(MODES)('a %s request without tools has no tools, tool_choice or parallel_tool_calls', async (mode) => {
  const { agent, sent } = await serveAs('chat', ['Hi.']);
  const settings = { parallelToolCalls: true, toolChoice: 'auto', store: false };
  await runIn(mode, agent().instructions('Be "brief".').modelSettings(settings).build(), 'Hé');
  expect(sent()).toEqual({
    model: 'qwen3',
    messages: [{ role: 'system', content: 'Be "brief".' }, user('Hé')],
    ...(mode === 'streamed' && { stream: true, stream_options: { include_usage: true } }),
  });
});

test('settings, the output schema and provider options take their Chat form', async () => {
  const providerOptions = { seed: 1, user: 'model', top_p: undefined };
  const { agent, sent } = await serveAs('chat', [toolCall('a'), '{"n":1}'], { providerOptions });
  const settings = {
    temperature: 0,
    topP: 1,
    maxOutputTokens: 9,
    parallelToolCalls: false,
    toolChoice: 'a',
    reasoning: { effort: 'low' },
    providerOptions: { user: 'agent' },
  };
  const built = agent()
    .tool(spyTool('a'))
    .modelSettings(settings)
    .outputSchema(z.object({ n: z.number() }))
    .build();
  expect((await Runner.run(built, 'Go.')).finalOutput).toEqual({ n: 1 });
  expect(sent(0)).toMatchObject({
    temperature: 0,
    max_completion_tokens: 9,
    parallel_tool_calls: false,
    reasoning_effort: 'low',
    seed: 1,
    user: 'agent',
    tool_choice: { type: 'function', function: { name: 'a' } },
    response_format: { type: 'json_schema', json_schema: { strict: true, schema: { required: ['n'] } } },
  });
  expect([sent(0).top_p, sent(1).tool_choice]).toEqual([undefined, 'auto']);
});

test('instructions that change are sent anew, and earlier messages stay byte for byte', async () => {
  const { agent, server } = await serveAs('chat', [toolCall('a'), toolCall('a'), 'Done.']);
  const tool = spyTool('a');
  await Runner.run(
    agent()
      .instructions(() => `Calls: ${Math.min(tool.runs.length, 1)}`)
      .tool(tool)
      .build(),
    'Go.',
  );
  const [first, second, third] = server.requests;
  expect([first, second].map(({ body }) => body.messages[0].content)).toEqual(['Calls: 0', 'Calls: 1']);
  expect(third.text.startsWith(second.text.slice(0, -2))).toBe(true);
});

describe('tools with reasoning on newer OpenAI models', () => {
  test.each([
    ['gpt-5.5', undefined],
    ['gpt-5.6', 'none'],
  ])('%s is sent the effort %s', async (name, effort) => {
    const { agent, sent } = await serveAs('chat', ['Hi.'], { name });
    await Runner.run(agent().tool(spyTool('a')).build(), 'Go.');
    expect(sent().reasoning_effort).toBe(effort);
  });

  test('an effort that the API would refuse fails before any request', async () => {
    const { agent, server } = await serveAs('chat', [], { name: 'gpt-5.4' });
    const error = await failureOf(
      Runner.run(
        agent()
          .tool(spyTool('a'))
          .modelSettings({ reasoning: { effort: 'high' } })
          .build(),
        'Go.',
      ),
    );
    expect(error).toMatchObject({ code: 'unsupported_feature', message: expect.stringContaining('openaiResponses') });
    expect(server.requests).toEqual([]);
  });
});

test('images and files from tools follow all the results, in one message', async () => {
  const { agent, sent } = await serveAs('chat', [[toolCall('look'), toolCall('read')], 'Seen.']);
  const look = spyTool('look', {
    execute: () => ['A cat.', imagePart({ data: 'AAAA', mediaType: 'image/png', detail: 'original' })],
  });
  const files = [
    filePart({ data: 'BBBB', mediaType: 'application/pdf', filename: 'a.pdf' }),
    filePart({ data: Buffer.from('café'), mediaType: 'text/csv', filename: 'b.csv' }),
    filePart({ url: 'https://example.com/c.pdf' }),
    filePart({ data: 'not base64!', mediaType: 'text/plain', filename: 'd.txt' }),
  ];
  await Runner.run(
    agent()
      .tool(look, spyTool('read', { execute: () => files }))
      .build(),
    'Go.',
  );
  const [, , first, second, media] = sent().messages;
  expect([first.content, second.role, media.role]).toEqual([
    'A cat.\n[See attachment 1 in the next message.]',
    'tool',
    'user',
  ]);
  expect(media.content[0].text).toMatch(/Attachment 1, a result of the tool look/);
  expect(media.content.filter((_, index) => index % 2)).toEqual([
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA', detail: 'high' } },
    { type: 'file', file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,BBBB' } },
    { type: 'text', text: '[File b.csv]\ncafé' },
    { type: 'text', text: '[A file that cannot be shown to you: https://example.com/c.pdf]' },
    { type: 'text', text: '[A file that cannot be shown to you: d.txt]' },
  ]);
});

test('broken arguments and made-up names are replayed in a form that servers take', async () => {
  const bad = [
    toolCall('a', '{"n":'),
    toolCall('a', '[1]'),
    toolCall('no such tool!'),
    { type: 'function_call', name: '', arguments: '{}' },
  ];
  const { agent, sent } = await serveAs('chat', [bad, 'Sorry.']);
  await Runner.run(agent().tool(spyTool('a')).build(), 'Go.');
  const [, { tool_calls }, ...results] = sent().messages;
  expect(tool_calls.map((call) => JSON.parse(call.function.arguments))).toEqual([
    { invalid_arguments: '{"n":' },
    { invalid_arguments: '[1]' },
    {},
    {},
  ]);
  expect(results[0].content).toMatch(/not valid JSON/);
  expect(results[2].content).toMatch(/no tool "no such tool!"/);
});

test('nothing comes between a call and its result', async () => {
  const { agent, sent } = await serveAs('chat', ['Hi.']);
  const [[one, itsResult], [two, lastResult]] = [pair('one'), pair('two')];
  const said = { role: 'assistant', content: 'Also:' };
  await Runner.run(agent().build(), [
    { role: 'developer', content: 'Rules.' },
    user('Go.'),
    one,
    said,
    user('Wait.'),
    two,
    itsResult,
    lastResult,
  ]);
  expect(sent().messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user']);
});

describe("another model's calls", () => {
  const history = [user('Go.'), ...pair('x'.repeat(60)), ...pair('abcDEF123'), ...pair('abcDEF123'), user('More.')];
  const idsIn = ({ messages }) => messages.flatMap((message) => message.tool_call_id ?? []);
  async function sentTo(options) {
    const { agent, sent } = await serveAs('chat', ['Hi.'], options);
    await Runner.run(agent().modelSettings({ maxOutputTokens: 9 }).build(), history);
    return sent();
  }

  test('get short ids for OpenAI', async () => {
    expect(idsIn(await sentTo({ name: 'gpt-4o' })).map((id) => id.length)).toEqual([9, 9, 9]);
  });

  test('get distinct ids of nine characters for Mistral, where no user may follow a tool', async () => {
    const body = await sentTo({ name: 'mistral-large-latest' });
    expect([...new Set(idsIn(body))]).toEqual(Array(3).fill(expect.stringMatching(/^[a-zA-Z0-9]{9}$/)));
    expect(body.messages.slice(-3).map(({ role }) => role)).toEqual(['tool', 'assistant', 'user']);
    expect(body.max_tokens).toBe(9);
  });

  test('get empty reasoning for DeepSeek, and the stand-in signature for Gemini', async () => {
    expect((await sentTo({ name: 'deepseek-reasoner' })).messages[1].reasoning_content).toBe('');
    const [call] = (await sentTo({ dialect: 'gemini' })).messages[1].tool_calls;
    expect(call.extra_content.google.thought_signature).toBe('skip_thought_signature_validator');
  });
});

test("history passed as input brings one server's reasoning to no other", async () => {
  const first = await serveAs('chat', [[thought('Private.'), 'Hi.']]);
  const second = await serveAs('chat', ['Hello.']);
  const { history } = await Runner.run(first.agent().build(), 'Go.');
  await Runner.run(second.agent().build(), [...history, user('More.')]);
  expect(second.sent().messages[1]).toEqual({ role: 'assistant', content: 'Hi.' });
});

test('wrong options are refused by name', () => {
  const server = { baseURL: 'http://127.0.0.1:1/v1' };
  expect(() => openaiChat('', server)).toThrow(/"name" must be/);
  expect(() => openaiChat('m', { ...server, dialect: 'klingon' })).toThrow(/"dialect" must be one of/);
  expect(() => openaiChat('m', { baseUrl: server.baseURL })).toThrow(/unknown option "baseUrl"/);
});

describe('the mock server refuses', () => {
  const tool = (name, more) => ({ type: 'function', function: { name, ...more } });
  const call = (id, name = 'a') => ({ role: 'assistant', tool_calls: [{ id, ...tool(name, { arguments: '{}' }) }] });
  const result = (id, content = 'ok') => ({ role: 'tool', tool_call_id: id, content });
  const post = (server, fields) =>
    fetch(`${server.url}/chat/completions`, {
      method: 'POST',
      body: JSON.stringify({ model: 'gpt-4o', messages: [user('Go.')], ...fields }),
    });

  test.each([
    [/Unknown parameter: 'input'/, { input: [] }],
    [/1 to 128/, { tools: [] }],
    [/1 to 128/, { tools: Array.from({ length: 129 }, (_, n) => tool(`t${n}`)) }],
    [/'parallel_tool_calls' is only allowed/, { parallel_tool_calls: true }],
    [/'stream_options' is only allowed/, { stream_options: {} }],
    [/Invalid name/, { tools: [tool('a.b')] }],
    [/Invalid name/, { messages: [call('x', 'a.b'), result('x')] }],
    [/Duplicate tool name/, { tools: [tool('a'), tool('a')] }],
    [/Unsupported tool/, { tools: [{ type: 'web_search' }] }],
    [/additionalProperties/, { tools: [tool('a', { strict: true, parameters: { type: 'object' } })] }],
    [/not found in 'tools'/, { tools: [tool('a')], tool_choice: tool('b') }],
    [/reasoning_effort/, { model: 'gpt-5.6', tools: [tool('a')] }],
    [/not followed by/, { messages: [call('x'), user('Wait.'), result('x')] }],
    [/must answer a preceding/, { messages: [result('x')] }],
    [/parts of type text/, { messages: [call('x'), result('x', [{ type: 'image_url' }])] }],
    [/Invalid tool call id/, { messages: [call('x'.repeat(41)), result('x'.repeat(41))] }],
    [/Invalid tool call id/, { model: 'mistral-small', messages: [call('call_1'), result('call_1')] }],
  ])('%s', async (message, fields) => {
    const { server } = await serve(['Hi.'], { check: undefined, mayRefuse: true });
    expect((await post(server, fields)).status).toBe(400);
    expect(server.refusals).toEqual([expect.stringMatching(message)]);
  });

  test('a call that comes back without its reasoning', async () => {
    const { server } = await serve([[thought('Hm.'), toolCall('a', {}, { call_id: 'x' })]], {
      mayRefuse: true,
    });
    await post(server, {});
    await post(server, { messages: [call('x'), result('x')] });
    expect(server.refusals).toEqual([expect.stringMatching(/must be passed back/)]);
  });
});
