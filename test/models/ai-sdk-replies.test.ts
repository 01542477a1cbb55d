import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from '@ai-sdk/anthropic';
import { Agent, memoryStore, Runner } from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collect, failureOf } from '../support/serve.ts';
import { awsEvent, bedrockSays, claudeEvents, claudeSays, eitherWay, geminiSays, onProvider, sse } from './loopback.ts';
import { png } from './media.ts';
import { MODES, runIn } from './setup.ts';

const PAGE = { url: 'https://example.com/oslo', title: 'Oslo' };
const SEARCH = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'Oslo' } };
const FOUND = {
  type: 'web_search_tool_result',
  tool_use_id: 'srvtoolu_1',
  content: [{ type: 'web_search_result', ...PAGE, encrypted_content: 'sealed', page_age: null }],
};
const CITED = {
  type: 'text',
  text: 'It snows.',
  citations: [{ type: 'web_search_result_location', ...PAGE, cited_text: 'Snow', encrypted_index: 'i' }],
};
const SEARCHES = { providerTools: { web_search: anthropic.tools.webSearch_20250305({ maxUses: 2 }) } };
const blocksOf = ({ messages }) => messages.map(({ content }) => content.map(({ type }) => type).join(' '));
const deltasOf = (events, type) => events.flatMap(({ data }) => (data?.type === type ? data.delta : [])).join('');

describe.each(MODES)('in a %s run, Claude', (mode) => {
  test('searches, and gets its search back in the next run', async () => {
    const replies = [claudeSays(['Let me look.', SEARCH, FOUND, CITED]), claudeSays('Yes.')];
    const { agent, requests } = await onProvider('anthropic', replies.map(eitherWay), SEARCHES);
    const result = await runIn(mode, agent().build(), 'Weather?');
    expect(result).toMatchObject({
      finalOutput: 'It snows.',
      sources: [{ type: 'url', url: PAGE.url }],
      citations: [{ type: 'url', ...PAGE }],
      toolCalls: [{ name: 'web_search', hosted: true, status: 'completed', arguments: { query: 'Oslo' } }],
    });
    await runIn(mode, agent().build(), [...result.history, { role: 'user', content: 'Sure?' }]);
    expect(requests[0].tools).toMatchObject([{ type: 'web_search_20250305', max_uses: 2 }]);
    expect(requests[1].messages[1].content).toMatchObject([{ text: 'Let me look.' }, SEARCH, FOUND, CITED]);
  });

  test('gets the space between its cited passages back, in no blank block', async () => {
    const replies = [claudeSays([SEARCH, FOUND, CITED, ' ', CITED, '\n', '\n', 'Bye.', ' ']), claudeSays('Yes.')];
    const { agent, requests } = await onProvider('anthropic', replies.map(eitherWay), SEARCHES);
    const { history } = await runIn(mode, agent().build(), 'Weather?');
    await runIn(mode, agent().build(), [...history, { role: 'user', content: 'Sure?' }]);
    const texts = requests[1].messages[1].content.flatMap(({ text }) => text ?? []);
    expect(texts).toEqual(['It snows.', ' It snows.', '\n\nBye.']);
  });

  test('gets a paused turn back as it is, and goes on', async () => {
    const replies = [
      claudeSays(['Still looking.', SEARCH], 'pause_turn'),
      claudeSays([FOUND, CITED]),
      claudeSays('Yes.'),
    ];
    const { agent, requests } = await onProvider('anthropic', replies.map(eitherWay), SEARCHES);
    const { finalOutput, history, sources } = await runIn(mode, agent().build(), 'Weather?');
    await runIn(mode, agent().build(), [...history, { role: 'user', content: 'Sure?' }]);
    expect([finalOutput, sources.length]).toEqual(['It snows.', 1]);
    expect(blocksOf(requests[1])).toEqual(['text', 'text server_tool_use']);
    expect(blocksOf(requests[2])).toEqual(['text', 'text server_tool_use web_search_tool_result text', 'text']);
  });

  test('keeps its own summary out of the answer, and gets it back', async () => {
    const summary = { type: 'compaction', content: 'So far.' };
    const { agent, requests } = await onProvider(
      'anthropic',
      [claudeSays([summary, 'Hi.']), claudeSays('Yes.')].map(eitherWay),
    );
    const stream = mode === 'streamed' && Runner.runStreamed(agent().build(), 'Go.');
    const said = stream ? deltasOf(await collect(stream), 'output_text_delta') : 'Hi.';
    const { finalOutput, history } = await (stream ? stream.result : Runner.run(agent().build(), 'Go.'));
    await runIn(mode, agent().build(), [...history, { role: 'user', content: 'More.' }]);
    expect([finalOutput, said]).toEqual(['Hi.', 'Hi.']);
    expect(requests[1].messages[1].content).toMatchObject([summary, { text: 'Hi.' }]);
  });
});

test('a search that never got its result is not sent again after a new message', async () => {
  const replies = [claudeSays(['Looking.', SEARCH], 'pause_turn'), claudeSays('Fine.')];
  const { agent, requests } = await onProvider('anthropic', replies, SEARCHES);
  const runner = new Runner({ store: memoryStore() });
  expect(await failureOf(runner.run(agent().build(), 'Go.', { session: 's', maxTurns: 1 }))).toMatchObject({
    code: 'max_turns',
  });
  await runner.run(agent().build(), 'Never mind.', { session: 's' });
  expect(blocksOf(requests[1])).toEqual(['text', 'text', 'text']);
});

test('a tool that the provider does not run is refused with the remedy', () => {
  const providerTools = { bash: anthropic.tools.bash_20250124({}) };
  expect(() => fromAiSdk(anthropic('claude-sonnet-4-6'), { providerTools })).toThrow(
    /providerTools.bash.*functionTool/,
  );
});

test.each(MODES)(
  "Gemini's sources and images are in the result of a %s run, and it gets its image back",
  async (mode) => {
    const inlineData = { mimeType: 'image/png', data: png().toString('base64') };
    const groundingMetadata = { groundingChunks: [{ web: { uri: PAGE.url, title: PAGE.title } }] };
    const replies = [
      geminiSays(['Here.', { inlineData, thoughtSignature: 's' }], { groundingMetadata }),
      geminiSays('Yes.'),
    ];
    const play = (reply) => (mode === 'plain' ? reply : (_, response) => void response.end(sse(reply.body)));
    const { agent, requests } = await onProvider('gemini', replies.map(play));
    const result = await runIn(mode, agent().build(), 'Draw.');
    await runIn(mode, agent().build(), [...result.history, { role: 'user', content: 'Bluer.' }]);
    expect(result).toMatchObject({ finalOutput: 'Here.', sources: [{ url: PAGE.url }], citations: [PAGE] });
    expect(Buffer.from(result.images[0].data)).toEqual(png());
    expect(requests[1].contents[1].parts).toEqual([{ text: 'Here.' }, { inlineData, thoughtSignature: 's' }]);
  },
);

test.each(MODES)("the provider's warning is given once in a %s run", async (mode) => {
  const replies = [claudeSays('Wait.', 'pause_turn'), claudeSays('Hi.')];
  const { agent } = await onProvider('anthropic', replies.map(eitherWay));
  const [runner, warnings] = [new Runner(), []];
  runner.on('warning', (it) => warnings.push(JSON.stringify(it)));
  const built = agent().modelSettings({ temperature: 2 }).build();
  await (mode === 'plain' ? runner.run(built, 'Go.') : collect(runner.runStreamed(built, 'Go.')));
  expect(warnings).toEqual([expect.stringMatching(/temperature \(unsupported\): 2 exceeds/)]);
});

test('reasoning whose opening tag the chat template wrote is not the answer', async () => {
  const { agent } = await onProvider('bedrock', [bedrockSays('Let me see.\n</think>\n\nFour.')], {
    name: 'qwen.qwen3-32b-v1:0',
  });
  expect((await Runner.run(agent().build(), 'Go.')).finalOutput).toBe('Four.');
});

test('reasoning between think tags is not the answer, however it is cut', async () => {
  const deltas = Array.from('\n<think>a < b</think>\n\nNo <think> here.', (delta) => ({
    type: 'text-delta',
    id: '0',
    delta,
  }));
  const finish = { type: 'finish', finishReason: 'stop', usage: {} };
  const doStream = async () => ({ stream: ReadableStream.from([...deltas, { type: 'text-end', id: '0' }, finish]) });
  const model = fromAiSdk({
    specificationVersion: 'v2',
    provider: 'groq.chat',
    modelId: 'qwen3',
    doStream,
    doGenerate() {},
  });
  const stream = Runner.runStreamed(Agent.builder('a').model(model).build(), 'Go.');
  const events = await collect(stream);
  expect(deltasOf(events, 'reasoning_delta')).toBe('a < b');
  expect([deltasOf(events, 'output_text_delta'), (await stream.result).finalOutput]).toEqual(
    Array(2).fill('No <think> here.'),
  );
});

test.each([
  ['anthropic.messages', 'anthropic'],
  ['amazon-bedrock', 'aws.bedrock'],
  ['bedrock.anthropic.messages', 'aws.bedrock'],
  ['google.generative-ai', 'gcp.gemini'],
  ['google.vertex.chat', 'gcp.vertex_ai'],
  ['googleVertex.anthropic.messages', 'gcp.vertex_ai'],
  ['azure.responses', 'azure.ai.openai'],
  ['xai.chat', 'x_ai'],
  ['acme.chat', 'acme.chat'],
])('the provider %s is named %s, and keeps its origin', (provider, name) => {
  const model = fromAiSdk({ specificationVersion: 'v4', provider, modelId: 'm', doGenerate() {}, doStream() {} });
  expect(model).toMatchObject({ provider: name, origin: `ai-sdk:${provider}:m` });
});

describe('a failure', () => {
  const refusal = (message, status = 400) => ({
    status,
    body: { type: 'error', error: { type: 'invalid_request_error', message } },
  });

  test.each([
    ['anthropic', refusal('Your credit balance is too low to access the Anthropic API.')],
    ['bedrock', { status: 400, body: { message: 'The provided model identifier is invalid.' } }],
    [
      'gemini',
      { status: 400, body: { error: { code: 400, message: 'API key not valid.', status: 'INVALID_ARGUMENT' } } },
    ],
  ])('of the account on %s goes to the next model at once', async (kind, reply) => {
    const { model, requests } = await onProvider(kind, [reply]);
    const { finalOutput } = await Runner.run(
      Agent.builder('a')
        .model(model, scriptedModel(['Spare.']))
        .build(),
      'Go.',
    );
    expect([finalOutput, requests.length]).toEqual(['Spare.', 1]);
  });

  test.each([
    [
      'anthropic',
      { status: 400, body: { error: { code: 400, message: 'the request exceeds the available context size' } } },
    ],
    ['anthropic', claudeSays('Half', 'model_context_window_exceeded')],
    ['bedrock', { status: 400, body: { message: 'Input is too long for requested model.' } }],
    ['bedrock', bedrockSays('Half', 'model_context_window_exceeded')],
  ])('for a full context is known on %s (%#)', async (kind, reply) => {
    const { agent } = await onProvider(kind, [reply]);
    const failure = await failureOf(Runner.run(agent().build(), 'Go.'));
    expect(failure).toMatchObject({ contextOverflow: true, message: expect.stringMatching(/context|too long/) });
  });

  test.each([
    ['gemini', geminiSays([], { finishReason: 'MALFORMED_FUNCTION_CALL' }), geminiSays('Right')],
    ['bedrock', bedrockSays('Wrong', 'malformed_tool_use'), bedrockSays('Right')],
  ])('to write a call is tried again on %s, and is paid for', async (kind, ...replies) => {
    const { agent } = await onProvider(kind, replies);
    const [runner, errors] = [new Runner(), []];
    runner.on('model_retry', ({ error }) => errors.push(error));
    expect((await runner.run(agent().build(), 'Go.')).finalOutput).toBe('Right');
    expect(errors).toMatchObject([{ usage: { inputTokens: 9, outputTokens: 5 } }]);
  });

  test.each(['throttlingException', 'modelStreamErrorException'])(
    "inside Bedrock's stream is tried again: %s",
    async (type) => {
      const says = (text) => awsEvent('contentBlockDelta', { contentBlockIndex: 0, delta: { text } });
      const play =
        (...frames) =>
        (_, response) =>
          void response.end(Buffer.concat(frames));
      const { agent } = await onProvider('bedrock', [
        play(says('Wrong'), awsEvent(type, { message: 'No.' })),
        play(says('Right'), awsEvent('messageStop', { stopReason: 'end_turn' })),
      ]);
      expect((await runIn('streamed', agent().build(), 'Go.')).finalOutput).toBe('Right');
    },
  );

  test("is tried again with an MCP server of the provider's only if it was not processed", async () => {
    const providerOptions = {
      anthropic: { mcpServers: [{ type: 'url', name: 'shop', url: 'https://example.com/mcp' }] },
    };
    const { agent, requests } = await onProvider('anthropic', [refusal('Busy.', 429), refusal('Oops.', 500)], {
      providerOptions,
    });
    expect((await failureOf(Runner.run(agent().build(), 'Go.'))).message).toMatch(/Oops.*may have run/);
    expect(requests).toHaveLength(2);
  });
});

describe('a slow reply', () => {
  test.each([sse({ type: 'ping' }), ': keep-alive\n\n'])('is waited for while the stream sends %j', async (ping) => {
    const [start, ...rest] = claudeEvents(claudeSays('Hi.')).map(sse);
    async function reply(_, response) {
      response.write(start);
      for (let count = 0; count < 30; count++) response.write(await sleep(50, ping));
      response.end(rest.join(''));
    }
    const { agent } = await onProvider('anthropic', [reply], { stallTimeoutMs: 1000, maxRetries: 0 });
    expect((await runIn('streamed', agent().build(), 'Go.')).finalOutput).toBe('Hi.');
  });

  test("outlasts the limit of Node's fetch, which other requests keep", async () => {
    const key = Symbol.for('undici.globalDispatcher.1');
    await fetch('data:,');
    const original = globalThis[key];
    globalThis[key] = new original.constructor({ headersTimeout: 1 });
    onTestFinished(() => void (globalThis[key] = original));
    // The reply waits until another request, which began later, has been cut off.
    let other;
    const reply = async (_, { socket }) => {
      other = await failureOf(fetch(`http://127.0.0.1:${socket.localPort}`, { method: 'POST', body: '{}' }));
      return claudeSays('Hi.');
    };
    const { agent } = await onProvider('anthropic', [reply, () => {}], { maxRetries: 0 });
    expect((await Runner.run(agent().build(), 'Go.')).finalOutput).toBe('Hi.');
    expect(other.cause.code).toBe('UND_ERR_HEADERS_TIMEOUT');
  });
});

test.each([
  [FOUND, 'completed'],
  [{ ...FOUND, content: { type: 'web_search_tool_result_error', error_code: 'unavailable' } }, 'failed'],
])('a search whose result comes after a pause is one call', async (result, status) => {
  const replies = [claudeSays([SEARCH], 'pause_turn'), claudeSays([result, 'It snows.'])];
  const { agent } = await onProvider('anthropic', replies, {
    providerTools: { web_search: anthropic.tools.webSearch_20250305() },
  });
  expect((await Runner.run(agent().build(), 'Go.')).toolCalls).toMatchObject([{ callId: SEARCH.id, status }]);
});

test('what a model says before an inline image is a part of its answer', async () => {
  const image = { type: 'image_generation_call', status: 'completed', media_type: 'image/png', result: 'AAAA' };
  const agent = Agent.builder('a')
    .model(scriptedModel([['Step one. ', image, 'Step two.']]))
    .build();
  expect((await Runner.run(agent, 'Draw.')).finalOutput).toBe('Step one. Step two.');
});
