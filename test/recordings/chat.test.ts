import { readdirSync } from 'node:fs';
import { Runner } from 'turnloop';
import { describe, expect, test } from 'vitest';
import { seeded, serveAs } from '../models/setup.ts';
import { collect, failureOf } from '../support/serve.ts';
import { hasShared, readShared, sharedDir } from '../support/shared.ts';
import { spyTool } from '../support/tools.ts';

const like = (pattern) => expect.stringMatching(pattern);
const inSanFrancisco = [['weather', { location: 'San Francisco' }]];
/** What the server says when a recording ends on a call. It costs no tokens. */
const END = 'The recording is over.';

/**
 * What each recording must come to. `answers` has one entry for each run, which goes on from the history of the one
 * before. `usage` is input, output, cached and reasoning tokens, over all the runs.
 */
const EXPECTED = {
  'azure-stream': { answers: ['Capital of Denmark.'], usage: [15, 78, 0, 64] },
  'cerebras-tools': {
    answers: [like(/^The capital of France is Paris\./), END],
    calls: [['final_result', { city: 'Paris', country: 'France' }]],
    usage: [668, 58, 0, 0],
  },
  'claude-index-one': { answers: [END], calls: [['read_file', { path: 'a.txt' }]], usage: [0, 0, 0, 0] },
  'deepseek-tools': {
    answers: [like(/^🎉 .*Lucky you! 🎲$/s)],
    calls: [
      ['load_capability', { id: 'DICE_ROLL' }],
      ['get_player_name', {}],
      ['roll_dice', {}],
    ],
    usage: [2414, 256, 1408, 111],
  },
  // Its totals exceed the sum of their parts by 62 and 28 tokens of thinking.
  'gemini-empty-id': {
    answers: ['The current time is Noon.'],
    calls: [['get_current_time', {}]],
    usage: [101, 108, 0, 90],
  },
  'groq-error-stream': {
    answers: ['The tool returned the expected result for the valid call.'],
    calls: [['get_something_by_name', { name: 'example' }]],
    usage: [643, 107, 0, 61],
  },
  'groq-error-text-stream': {
    answers: [END],
    calls: [['final_result', { response: 'no' }]],
    usage: [343, 180, 0, 153],
  },
  'groq-tool-failed': {
    answers: [like(/^The first call failed.*name: test"\.$/s)],
    calls: [['get_something_by_name', { name: 'test' }]],
    usage: [637, 148, 256, 81],
  },
  'groq-tools-stream': { answers: [END], calls: [['weather', {}]], usage: [210, 15, 0, 0] },
  'groq-tools': {
    answers: ['The weather in Paris is sunny with a temperature of 22C.'],
    calls: [['get_weather', { city: 'Paris' }]],
    usage: [1491, 44, 0, 0],
  },
  'mistral-no-index': { answers: [END], calls: inSanFrancisco, usage: [124, 22, 0, 0] },
  'mistral-thinking': {
    answers: [like(/^To cross the street safely.*a safe crossing\.$/s)],
    usage: [10, 232, 0, 0],
    thinks: /^Okay/,
  },
  'ollama-tools': {
    answers: ['Paris.', END],
    calls: [['final_result', { city: 'Paris', country: 'France' }]],
    usage: [340, 316, 0, 0],
    thinks: /^We need to answer/,
  },
  'openai-choice': {
    answers: [like(/^I will find the number/), END],
    calls: Array(3).fill(['get_number_for_word', { word: 'banana' }]),
    usage: [244, 52, 0, 0],
  },
  'openai-error-model': { error: { code: 'provider_error', status: 404, providerCode: 'model_not_found' } },
  'openai-error-strict': {
    error: { code: 'provider_error', status: 400, providerCode: 'invalid_function_parameters' },
  },
  'openai-parallel': {
    answers: [like(/Santiago: Rainy\n- Karachi: Sunny$/)],
    calls: [
      ['get_weather_for_city', { city_name: 'Santiago' }],
      ['get_weather_for_city', { city_name: 'Karachi' }],
    ],
    usage: [232, 70, 0, 0],
  },
  'openai-refusal': {
    error: { code: 'response_refused', refusal: "I'm very sorry, but I can't assist with that request." },
    answers: [like(/feel free to ask!$/)],
    usage: [52, 31, 0, 0],
  },
  'openai-structured': {
    answers: [{ city: 'Mexico City', country: 'Mexico' }],
    calls: [['get_user_country', {}]],
    usage: [163, 27, 0, 0],
  },
  'openai-tools-stream': {
    answers: ['The capital of the UK is London.'],
    calls: [['get_capital', { country: 'UK' }]],
    usage: [131, 24, 0, 0],
  },
  'openrouter-429': { error: { code: 'provider_error', status: 429, providerCode: '429', retryable: true } },
  'openrouter-error-stream': {
    error: { code: 'response_failed', providerCode: '400', message: like(/Token limit reached/) },
  },
  'openrouter-gemini-tools': {
    answers: [END],
    calls: [
      ['insert_level_with_spaces', expect.objectContaining({ spaces: expect.any(Array) })],
      ['final_result', expect.objectContaining({ level_type: 'ground' })],
    ],
    usage: [806, 124, 0, 0],
  },
  'openrouter-no-args': { answers: [END], calls: [['find_education_content', {}]], usage: [568, 48, 0, 0] },
  'openrouter-reasoning': { answers: ['2 + 2 = 4'], usage: [43, 36, 0, 13], thinks: /^This is a simple arithmetic/ },
  'qwen-stream': { answers: [END], calls: inSanFrancisco, usage: [295, 22, 0, 0] },
  'snowflake-stream': { answers: ['4'], usage: [22, 5, 0, 0] },
  'snowflake-tools': {
    answers: [like(/25°C\.$/)],
    calls: [['get_weather', { city: 'Mexico City' }]],
    usage: [1210, 76, 0, 0],
  },
  'xai-stream': { answers: [END], calls: inSanFrancisco, usage: [307, 253, 306, 227], thinks: /^First,/ },
  'zai-thinking-stream': { answers: ['4'], usage: [13, 564, 0, 561], thinks: /^\n1/ },
};

const load = (name) => readShared(`wire/recordings/chat/${name}.json`).exchanges;

async function setUp(name, serverOptions) {
  const exchanges = load(name);
  const { calls = [], answers = [] } = EXPECTED[name];
  const end = { output: END, usage: { inputTokens: 0, outputTokens: 0 } };
  const script = [...exchanges.map(({ status, body, sse }) => ({ status, raw: { body, sse } })), end, end];
  const served = await serveAs('chat', script, { name: exchanges[0].request?.model }, serverOptions);
  const ran = [];
  const tools = [...new Set(calls.map(([tool]) => tool))].map((tool) =>
    spyTool(tool, { execute: (args) => ran.push([tool, args]) }),
  );
  const builder = served.agent().tool(...tools);
  const schema = typeof answers[0]?.city === 'string' && exchanges[0].request.response_format.json_schema.schema;
  return { ...served, exchanges, ran, built: (schema ? builder.outputSchema(schema) : builder).build() };
}

async function run(agent, input, isStreamed) {
  if (!isStreamed) return Runner.run(agent, input);
  const stream = Runner.runStreamed(agent, input);
  let heard = '';
  for (const { data } of await collect(stream)) {
    if (data?.type === 'response_started') heard = '';
    if (data?.type === 'output_text_delta') heard += data.delta;
  }
  const result = await stream.result;
  expect(heard).toBe(result.finalOutput);
  return result;
}

async function play(name, serverOptions) {
  const { answers = [], calls = [], usage, error, thinks } = EXPECTED[name];
  const { built, server, exchanges, ran } = await setUp(name, serverOptions);
  const isStreamed = exchanges[0].sse !== undefined;
  if (error) expect(await failureOf(run(built, 'Go.', isStreamed))).toMatchObject(error);
  const results = [];
  for (const answer of answers) {
    results.push(await run(built, [...(results.at(-1)?.history ?? []), { role: 'user', content: 'Go.' }], isStreamed));
    expect(results.at(-1).finalOutput).toEqual(answer);
  }
  expect(ran).toEqual(calls);
  expect(server.requests).toHaveLength(exchanges.length + Number(answers.includes(END)));
  const sum = (field) => results.reduce((total, result) => total + result.usage[field], 0);
  if (usage) expect(['inputTokens', 'outputTokens', 'cachedInputTokens', 'reasoningTokens'].map(sum)).toEqual(usage);
  if (thinks) expect(results[0].newItems[0]).toMatchObject({ type: 'reasoning', summary: [{ text: like(thinks) }] });
}

describe.skipIf(!hasShared)('recorded Chat Completions traffic', () => {
  const names = Object.keys(EXPECTED);

  test('every recording has an expectation', () => {
    expect(readdirSync(`${sharedDir}/wire/recordings/chat`).sort()).toEqual(names.map((name) => `${name}.json`).sort());
  });

  test.each(names)('%s plays through the runner', (name) => play(name));

  test.each(names)('%s gives the same when it is split at arbitrary bytes', async (name) => {
    for (const seed of [1, 2]) {
      const below = seeded(seed);
      await play(name, { chunkSize: () => 1 + below(below(2) ? 4 : 400) });
    }
  });

  /** The assistant messages of the request that follows a recording's first run. */
  async function replayed(name, serverOptions) {
    const { built, sent, exchanges } = await setUp(name, serverOptions);
    const { history } = await Runner.run(built, 'Go.');
    await Runner.run(built, [...history, { role: 'user', content: 'And then?' }]);
    const said = exchanges.map(({ body }) => body?.choices[0].message);
    return { said, back: sent().messages.filter(({ role }) => role === 'assistant') };
  }

  test.each([
    ['deepseek-tools', 'reasoning_content'],
    ['ollama-tools', 'reasoning'],
    ['gemini-empty-id', 'extra_content'],
  ])('%s gets its %s back on each message', async (name, field) => {
    const { said, back } = await replayed(name);
    expect(back.map((message) => message[field])).toEqual(said.map((message) => message[field]));
  });

  test('OpenRouter gets its streamed reasoning back as one signed block', async () => {
    const { back } = await replayed('openrouter-reasoning');
    const signature = /"signature":"([^"]+)"/.exec(load('openrouter-reasoning')[0].sse)[1];
    expect(back[0].reasoning_details).toEqual([
      { type: 'reasoning.text', text: back[0].reasoning, signature, format: 'anthropic-claude-v1', index: 0 },
    ]);
  });

  test('Mistral gets its thinking back as a part of the content, which is its own extension of the schema', async () => {
    const { back } = await replayed('mistral-thinking', { check: undefined });
    expect(back[0].content).toEqual([
      { type: 'thinking', thinking: [{ type: 'text', text: like(/^Okay/) }] },
      { type: 'text', text: like(/^To cross/) },
    ]);
  });

  test("a server's own call ids go back unchanged, however long", async () => {
    const { said, back } = await replayed('openrouter-gemini-tools');
    expect(back[0].tool_calls[0].id).toBe(said[0].tool_calls[0].id);
  });

  test('after tool_use_failed the model is told what was wrong, in that attempt alone', async () => {
    const { built, sent } = await setUp('groq-tool-failed');
    await Runner.run(built, 'Go.');
    expect(sent(1).messages.at(-1)).toEqual({
      role: 'user',
      content: like(/no tool ran.*Tool call validation failed/),
    });
    expect(JSON.stringify(sent(2))).not.toContain('validation failed');
  });
});
