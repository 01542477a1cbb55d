import * as fc from 'fast-check';
import { imagePart, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { collect, failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { chunk, chunks, completion, runIn, serveAs } from './setup.ts';

const user = (content) => ({ role: 'user', content });
const Word = z.object({ word: z.string() });
const said = (...pieces) => chunks([...pieces.map((content) => chunk({ content })), chunk({}, 'stop')]);

describe('requests', () => {
  const history = [
    { role: 'system', content: 'Pro plan.' },
    user('Hi.'),
    { role: 'developer', content: 'Hurry.' },
    { role: 'assistant', content: 'Over to billing.' },
  ];

  test.each([
    ['Qwen/Qwen3.6-27B', ['system', 'user', 'user', 'assistant', 'user']],
    ['mistral-large-latest', ['system', 'user', 'user', 'assistant', 'user']],
    ['gpt-4o', ['system', 'system', 'user', 'system', 'assistant']],
  ])('%s gets the roles %j', async (name, roles) => {
    const { agent, sent } = await serveAs('chat', ['Hello.'], { name });
    await Runner.run(agent().instructions('Be brief.').build(), history);
    expect(sent().messages.map(({ role }) => role)).toEqual(roles);
    expect(JSON.stringify(sent().messages)).toMatch(/Be brief.*Pro plan.*Hurry/);
  });

  test('DeepSeek gets JSON mode with the schema in words, and a note for an image', async () => {
    const { agent, sent } = await serveAs('chat', ['{"word":"ok"}'], { name: 'deepseek-chat' });
    const input = [user([imagePart({ url: 'https://example.com/a.png' })])];
    expect((await Runner.run(agent().outputSchema(Word).build(), input)).finalOutput).toEqual({ word: 'ok' });
    expect(sent()).toMatchObject({
      response_format: { type: 'json_object' },
      messages: [
        { content: expect.stringMatching(/JSON.*"word"/s) },
        { content: expect.stringContaining('cannot be shown') },
      ],
    });
  });

  test('Ollama, which calls no tool under a schema, gets the schema in words', async () => {
    const { agent, sent } = await serveAs('chat', ['{"word":"ok"}'], { dialect: 'ollama' });
    await Runner.run(agent().tool(spyTool('a')).outputSchema(Word).build(), 'Go.');
    expect([sent().response_format, sent().messages[0].content]).toEqual([
      undefined,
      expect.stringContaining('"word"'),
    ]);
  });

  test('a server that refuses a schema beside tools is sent one only once', async () => {
    const check = (body) =>
      body.response_format ? 'json mode cannot be combined with tool/function calling' : undefined;
    const { agent, server } = await serveAs('chat', [toolCall('a'), '{"word":"ok"}'], {}, { check, mayRefuse: true });
    const { finalOutput } = await Runner.run(agent().tool(spyTool('a')).outputSchema(Word).build(), 'Go.');
    expect([finalOutput, server.refusals.length]).toEqual([{ word: 'ok' }, 1]);
  });

  test('tools on a model that always reasons fail before any request, with the remedy', async () => {
    const { agent } = await serveAs('chat', [], { name: 'gpt-6-astra' });
    const error = await failureOf(Runner.run(agent().tool(spyTool('a')).build(), 'Go.'));
    expect(error).toMatchObject({
      code: 'unsupported_feature',
      message: expect.stringMatching(/openaiResponses\('gpt-6-astra'\)\.$/),
    });
  });

  test.each([
    [String.raw`^\d{2}\.[\w\-]+?$`, String.raw`^[0-9]{2}[\x2e][A-Za-z0-9_\x2d]+$`],
    ['^(?:a|b)$', '^(?:a|b)$'],
    ...['a', '^a|b$', '^.$', '^[^a]$', '^[ -~]$', '^a{3000}$', '^a+b$', String.raw`^\s$`].map((it) => [it, undefined]),
  ])('llama.cpp gets the pattern %s as %s', async (pattern, expected) => {
    const { agent, sent } = await serveAs('chat', ['Hi.'], { dialect: 'llama.cpp' });
    const parameters = { type: 'object', properties: { v: { type: 'string', pattern } }, required: ['v'] };
    await Runner.run(agent().tool(spyTool('a', { parameters })).build(), 'Go.');
    const { v } = sent().tools[0].function.parameters.properties;
    expect([v.pattern, v.description]).toEqual([expected, expected ? undefined : `(pattern: ${pattern})`]);
  });
});

describe('replies', () => {
  async function argumentsFrom(pieces) {
    const deltas = pieces.map((text, at) => ({
      index: 0,
      ...(at === 0 && { id: 'x' }),
      function: { name: at ? undefined : 'a', arguments: text },
    }));
    const { agent } = await serveAs('chat', [chunks(deltas.map((it) => chunk({ tool_calls: [it] }))), 'Done.']);
    const tool = spyTool('a');
    await runIn('streamed', agent().tool(tool).build(), 'Go.');
    return tool.runs;
  }
  const long = JSON.stringify({ a: { a: 'x}"y'.repeat(5) } });

  test.each([
    ['cumulative deltas', ['{"city"', '{"city":"Os', '{"city":"Oslo"}'], { city: 'Oslo' }],
    ['many cumulative deltas', Array.from(long, (_, at) => long.slice(0, at + 1)), JSON.parse(long)],
    ['some pieces and then the whole', ['{"ci', 'ty":', '{"city":"Oslo"}'], { city: 'Oslo' }],
    ['a nested object that starts like its parent', ['{"a":', '{"a":1}', '}'], { a: { a: 1 } }],
  ])('arguments are rebuilt from %s', async (_, pieces, expected) => {
    expect(await argumentsFrom(pieces)).toEqual([expected]);
  });

  test('a list in place of the arguments is not taken for none', async () => {
    expect(await argumentsFrom([['Oslo']])).toEqual([]);
  });

  test.each([
    [['It', 'It costs', 'It costs 55', 'It costs 55.'], 'It costs 55.'],
    [['你好', '你好，订单', '你好，订单已经', '你好，订单已经退款。'], '你好，订单已经退款。'],
    [Array.from('订单已经退款请查收', (_, at) => '订单已经退款请查收'.slice(0, at + 1)), '订单已经退款请查收'],
    [['{"a"', '{"a":1', '{"a":12', '{"a":12}'], '{"a":12}'],
    [['[1', '[1,2', '[1,2]'], '[1,2]'],
    [['Hi', 'Hi there', 'Hi there', 'Hi there you', 'Hi there you.'], 'Hi there you.'],
    [['Hi', 'Hi', 'Hi there', 'Hi there you'], 'Hi there you'],
    [['1', '12', '123'], '112123'],
    [['1', '12', '123', '1234', '12345', '123456', '1234567'], '1121231234123451234561234567'],
    [['ha', 'haha', 'hahaha'], 'hahahahahaha'],
    [['ha ', 'ha ha ', 'ha ha ha'], 'ha ha ha ha ha ha'],
    [['哈', '哈哈', '哈哈哈'], '哈哈哈哈哈哈'],
    [['a', 'an', 'and'], 'aanand'],
    [['-', '--', '-->', ' go'], '-----> go'],
    [['no', 'no', 'no', '!'], 'nonono!'],
    [['ha', 'ha', 'ha ha'], 'hahaha ha'],
    [['<', 'b>Hi'], '<b>Hi'],
    [['<thi'], '<thi'],
    [['Write <think>a</think> first.'], 'Write <think>a</think> first.'],
    [['<think>\n\n</think>\n\nHi.'], 'Hi.'],
  ])('the deltas %j say %j', async (pieces, text) => {
    const { agent } = await serveAs('chat', [said(...pieces)]);
    const stream = Runner.runStreamed(agent().build(), 'Go.');
    expect([(await collect(stream.textStream)).join(''), (await stream.result).finalOutput]).toEqual([text, text]);
  });

  test('reasoning in tags is parted from the answer wherever the text is split', async () => {
    let turn;
    const { agent } = await serveAs('chat', () => turn);
    const text = '\n<think>Is 4 < 5? </thin ice</think>\n\nYes, <think> so.';
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(text.length)), async (cuts) => {
      const ends = [0, ...cuts.toSorted((a, b) => a - b)];
      turn = said(...ends.map((start, at) => text.slice(start, ends[at + 1])));
      const stream = Runner.runStreamed(agent().build(), 'Go.');
      expect((await collect(stream.textStream)).join('')).toBe('Yes, <think> so.');
      expect((await stream.result).newItems[0].summary[0].text).toBe('Is 4 < 5? </thin ice');
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });

  test('reasoning goes back in its tags, and the answer is read after a closing tag alone', async () => {
    const tool_calls = [{ id: 'x', function: { name: 'a', arguments: '{}' } }];
    const script = [
      completion({ content: '<think>Look.</think>', tool_calls }),
      completion({ content: 'Hm.\n</think>\n\n{"word":"ok"}' }),
    ];
    const { agent, sent } = await serveAs('chat', script);
    expect((await Runner.run(agent().tool(spyTool('a')).outputSchema(Word).build(), 'Go.')).finalOutput).toEqual({
      word: 'ok',
    });
    expect(sent().messages[1].content).toBe('<think>Look.</think>\n\n');
  });

  test.each([
    ['```json\n{"word":"draft"}\n```\n</think>\n\n{"word":"ok"}', '{"word":"ok"}'],
    ['Close it so:\n```\n</think>\n```', 'Close it so:\n```\n</think>\n```'],
  ])('a closing tag alone ends reasoning that has a fence, unless it is in one: %j', async (content, answer) => {
    const { agent } = await serveAs('chat', [completion({ content })]);
    expect((await Runner.run(agent().build(), 'Go.')).finalOutput).toBe(answer);
  });

  test("Gemini's malformed call is asked for again, with a note", async () => {
    const { agent, sent } = await serveAs('chat', [
      completion({}, 'function_call_filter: MALFORMED_FUNCTION_CALL'),
      'Hi.',
    ]);
    expect((await Runner.run(agent().build(), 'Go.')).finalOutput).toBe('Hi.');
    expect(sent().messages.at(-1).content).toMatch(/no tool ran.*malformed/);
  });

  test("a gateway's error shows the reason that it wraps", async () => {
    const error = { message: 'Provider returned error', code: 400, metadata: { raw: 'temperature must be at most 1' } };
    const { agent } = await serveAs('chat', [{ status: 400, raw: { body: { error } } }]);
    expect((await failureOf(Runner.run(agent().build(), 'Go.'))).message).toContain('temperature must be at most 1');
  });
});
