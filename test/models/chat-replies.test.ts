import * as fc from 'fast-check';
import { Runner, TurnloopError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { collect, failureOf } from '../support/serve.ts';
import { spyTool, typesOf } from '../support/tools.ts';
import { chunk, chunks, completion, MODES, runIn, seeded, serveAs, thought } from './setup.ts';

const part = (fields, name, args) => ({ ...fields, function: { name, arguments: args } });
const calls = (...parts) => chunk({ tool_calls: parts });
const callsIn = ({ newItems }) =>
  newItems.filter((item) => item.type === 'function_call').map((item) => [item.name, JSON.parse(item.arguments)]);
const [A1, A2, B2] = [
  ['a', { n: 1 }],
  ['a', { n: 2 }],
  ['b', { n: 2 }],
];

describe('calls are rebuilt and run', () => {
  test.each([
    [
      'without an index',
      [part({ id: 'x' }, 'a', '{"n"'), part({}, undefined, ':1}'), part({ id: 'y' }, 'b', '{"n":2}')],
      [A1, B2],
    ],
    ['without an id', [part({ index: 0 }, 'a', '{"n":1}'), part({ index: 1 }, 'a', '{"n":2}')], [A1, A2]],
    ['with neither', [part({}, 'a', '{"n":1}'), part({}, 'a', ''), part({}, undefined, '{"n":2}')], [A1, A2]],
    [
      'all at index 0',
      [part({ index: 0, id: 'x' }, 'a', '{"n":1}'), part({ index: 0, id: 'y' }, 'a', '{"n":2}')],
      [A1, A2],
    ],
    [
      'under one id',
      [part({ index: 0, id: 'x' }, 'a', '{"n":1}'), part({ index: 1, id: 'x' }, 'b', '{"n":2}')],
      [A1, B2],
    ],
    [
      'interleaved by id',
      [part({ id: 'x' }, 'a', '{"n"'), part({ id: 'y' }, 'b', '{"n":2}'), part({ id: 'x' }, '', ':1}')],
      [A1, B2],
    ],
    [
      'with a new id on each delta',
      [part({ index: 0, id: 'x' }, 'a', '{"n"'), part({ index: 0, id: 'y' }, null, ':1}')],
      [A1],
    ],
    ['with the name last', [part({ index: 0, id: 'x' }, null, '{"n":1}'), part({ index: 0 }, 'a')], [A1]],
    ['with the name in pieces', [part({ index: 0, id: 'x' }, 'lo'), part({ index: 0 }, 'ng', '{}')], [['long', {}]]],
    ['with the name again at the end', [part({ index: 0 }, 'a', '{"n":1}'), part({ index: 0 }, 'a', '')], [A1]],
    [
      'with {} before the arguments',
      [part({ index: 0, id: 'x' }, 'a', '{}'), part({ index: 0 }, null, '{"n":1}')],
      [A1],
    ],
    [
      'with {} after the arguments',
      [part({ index: 0, id: 'x' }, 'a', '{"n":1}'), part({ index: 0 }, null, '{}')],
      [A1],
    ],
    [
      'with the arguments sent again',
      [part({ index: 0, id: 'x' }, 'a', '{"n":1}'), part({ index: 0, id: 'x' }, 'a', '{"n":1}')],
      [A1],
    ],
    [
      'without an id, in pieces and then whole',
      ['{"n"', ': 1}', '{"n":1}'].map((it) => part({ index: 0 }, 'a', it)),
      [A1],
    ],
    [
      'without an id, cumulative and then once more',
      ['{"n"', '{"n":1}', '{"n":1}'].map((it) => part({ index: 0 }, 'a', it)),
      [A1],
    ],
    [
      'with the index as text',
      [part({ index: '0' }, 'a', '{"n"'), part({ index: '1' }, 'b', '{"n":2}'), part({ index: '0' }, '', ':1}')],
      [A1, B2],
    ],
    ['with the arguments as an object', [part({ index: 0, id: 'x' }, 'a', { n: 1 })], [A1]],
  ])('%s, though the finish reason is "stop"', async (_, parts, expected) => {
    const reply = chunks([...parts.map((it) => calls(it)), chunk({}, 'stop')]);
    const { agent } = await serveAs('chat', [reply, 'Done.']);
    const tools = ['a', 'b', 'long'].map((name) => spyTool(name, { sideEffects: 'none' }));
    const result = await runIn(
      'streamed',
      agent()
        .tool(...tools)
        .build(),
      'Go.',
    );
    expect(callsIn(result)).toEqual(expected);
    expect(tools.flatMap((tool) => tool.runs.map((args) => [tool.name, args]))).toEqual(expected);
  });

  test('when a whole reply gives them one index and empty ids', async () => {
    const tool_calls = [part({ index: 0, id: '' }, 'a', '{}'), part({ index: 0, id: '' }, 'a', '{"n":2}')];
    const { agent } = await serveAs('chat', [completion({ tool_calls }), 'Done.']);
    expect(callsIn(await Runner.run(agent().tool(spyTool('a')).build(), 'Go.'))).toEqual([['a', {}], A2]);
  });
});

describe.each(MODES)('a %s reply', (mode) => {
  test('goes back as one message, with its reasoning, text and calls', async () => {
    const { agent, sent } = await serveAs('chat', [
      [thought('Two things.'), 'On it.', toolCall('a'), toolCall('a', { n: 2 })],
      'Done.',
    ]);
    const result = await runIn(mode, agent().tool(spyTool('a')).build(), 'Go.');
    expect(typesOf(result.newItems).slice(0, 4)).toEqual(['reasoning', 'message', 'function_call', 'function_call']);
    expect(sent().messages).toMatchObject([
      { role: 'user' },
      { role: 'assistant', content: 'On it.', reasoning_content: 'Two things.', tool_calls: [{}, {}] },
      { role: 'tool' },
      { role: 'tool' },
    ]);
  });

  test('gets the signature of a call back on that call', async () => {
    const extra_content = { google: { thought_signature: 'signed' } };
    const tool_calls = [part({ id: 'x', extra_content }, 'a', '{}'), part({ id: 'y' }, 'a', '{"n":2}')];
    const reply = mode === 'plain' ? completion({ tool_calls }) : chunks([calls(...tool_calls)]);
    const { agent, sent } = await serveAs('chat', [reply, 'Done.'], { dialect: 'gemini' });
    await runIn(mode, agent().tool(spyTool('a')).build(), 'Go.');
    expect(sent().messages[1].tool_calls.map((call) => call.extra_content)).toEqual([extra_content, undefined]);
  });

  test.each([
    [
      { output: ['Half', toolCall('a')], incomplete: 'max_output_tokens' },
      { code: 'response_incomplete', partialText: 'Half' },
    ],
    [{ incomplete: 'content_filter' }, { code: 'response_incomplete', reason: 'content_filter' }],
    [{ output: thought('Hm.') }, { code: 'response_incomplete', reason: 'empty' }],
    [{ output: 'Half', failed: 'Broke.' }, { code: 'response_failed' }],
    [
      { type: 'message', role: 'assistant', content: [{ type: 'refusal', refusal: 'Not that.' }] },
      { refusal: 'Not that.' },
    ],
  ])('that is unusable is a distinct error after one request (%#)', async (turn, expected) => {
    const { agent, server } = await serveAs('chat', [turn]);
    const tool = spyTool('a');
    expect(await failureOf(runIn(mode, agent().tool(tool).build(), 'Go.'))).toMatchObject(expected);
    expect([server.requests.length, tool.runs]).toEqual([1, []]);
  });
});

test.each([
  ['is cut', { output: 'Wrong', fault: 'cut' }],
  ['ends early', { output: 'Wrong', fault: 'eof' }],
  ['stalls', { output: 'Wrong', fault: 'stall' }],
  ['is broken off by the server', chunks([chunk({ content: 'Wrong' }, 'insufficient_system_resource')])],
  ['carries an upstream 502', chunks([chunk({ content: 'Wrong' }), { error: { code: 502, message: 'Bad gateway' } }])],
  ['holds nothing', chunks([])],
])('a stream that %s is tried again', async (_, turn) => {
  const { agent } = await serveAs('chat', [turn, 'Right', 'Right'], { stallTimeoutMs: 500 });
  expect((await runIn('streamed', agent().build(), 'Go.')).finalOutput).toBe('Right');
});

test('a stream that goes on and on is refused at the limit', async () => {
  const { agent } = await serveAs('chat', [chunks(Array(51).fill(chunk({ content: 'x'.repeat(1_000_000) })), '')]);
  expect((await failureOf(Runner.run(agent().build(), 'Go.'))).message).toMatch(/limit of 50000000 characters/);
});

test('a stream with a finish reason needs no [DONE]', async () => {
  const { agent } = await serveAs('chat', [chunks([chunk({ content: 'Whole' }, 'stop')], '')]);
  expect((await runIn('streamed', agent().build(), 'Go.')).finalOutput).toBe('Whole');
});

test('a tool without side effects starts while the rest of the reply streams', async () => {
  const { agent } = await serveAs('chat', [
    { output: [toolCall('a', { n: 1 }), toolCall('a', { n: 2 })], fault: 'stall' },
  ]);
  const [tool, controller] = [spyTool('a', { sideEffects: 'none' }), new AbortController()];
  const events = failureOf(
    collect(Runner.runStreamed(agent().tool(tool).build(), 'Go.', { signal: controller.signal })),
  );
  await vi.waitFor(() => expect(tool.runs).toEqual([{ n: 1 }]), 30_000);
  controller.abort();
  expect(await events).toMatchObject({ code: 'aborted' });
});

describe('fuzzed streams', () => {
  const request = () => ({
    input: [{ role: 'user', content: 'Go.' }],
    tools: [],
    settings: {},
    signal: new AbortController().signal,
  });

  function split(text, below) {
    const pieces = [];
    for (let at = 0; at < text.length;) pieces.push(text.slice(at, (at += 1 + below(6))));
    return pieces;
  }

  function deltasFor([name, args], position, style, below) {
    const index = { counted: position, 'from one': position + 1, zero: 0, none: undefined }[style.index];
    const id = style.id === 'none' ? undefined : `call_${position}`;
    const later = { index, id: { none: undefined, first: undefined, blank: '', always: id }[style.id] };
    return [
      part({ index, id }, name, style.placeholder && id ? '{}' : ''),
      ...split(args, below).map((piece) => part(later, style.repeatsName ? name : undefined, piece)),
    ];
  }

  test('any mix of dialects, split anywhere, gives back the text and the calls', async () => {
    let turn;
    const below = seeded(7);
    const { model } = await serveAs('chat', () => turn, {}, { chunkSize: () => 1 + below(600) });
    const args = fc
      .jsonValue({ maxDepth: 2, stringUnit: 'binary' })
      .chain((value) =>
        fc
          .string({ unit: fc.constantFrom('{', '}', '"', '\\', ' ', 'é') })
          .map((text) => JSON.stringify({ value, text })),
      );
    const style = fc.record({
      index: fc.constantFrom('counted', 'from one', 'zero', 'none'),
      id: fc.constantFrom('none', 'first', 'blank', 'always'),
      placeholder: fc.boolean(),
      repeatsName: fc.boolean(),
      interleaves: fc.boolean(),
      ending: fc.constantFrom('stop', 'tool_calls', '', null),
    });
    const wanted = fc.array(fc.tuple(fc.constantFrom('a', 'b'), args), { maxLength: 4 });
    const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), wanted, style, async (text, list, it) => {
      const lanes = list.map((call, position) => deltasFor(call, position, it, below));
      const mayMix = it.interleaves && (it.id === 'always' || /counted|from one/.test(it.index));
      const deltas = mayMix ? lanes.map((lane) => lane.shift()) : lanes.splice(0).flat();
      for (let left; (left = lanes.filter((lane) => lane.length > 0)).length > 0;)
        deltas.push(left[below(left.length)].shift());
      turn = chunks([
        ...split(text, below).map((content) => chunk({ content })),
        ...deltas.map((one) => calls(one)),
        chunk({}, it.ending),
      ]);
      const { items } = await model.respond(request());
      expect(items.map((item) => (item.name ? [item.name, item.arguments] : item.content[0].text))).toEqual([
        ...(text ? [text] : []),
        ...list,
      ]);
    });
    await fc.assert(property, { seed: 18, numRuns: 300 });
  });

  test('chunks of any shape give items or a provider error, and never crash the reader', async () => {
    let turn;
    const { model } = await serveAs('chat', () => turn);
    const junk = fc.jsonValue({ maxDepth: 1 });
    const fields = (shape) => fc.oneof({ weight: 8, arbitrary: fc.record(shape, { requiredKeys: [] }) }, junk);
    const list = (element) => fc.oneof({ weight: 8, arbitrary: fc.array(element, { maxLength: 3 }) }, junk);
    const call = fields({
      index: junk,
      id: junk,
      extra_content: junk,
      function: fields({ name: junk, arguments: junk }),
    });
    const block = fields({ type: junk, text: junk, thinking: junk, signature: junk });
    const delta = fields({
      content: list(block),
      refusal: junk,
      reasoning: junk,
      reasoning_details: list(block),
      tool_calls: list(call),
    });
    const any = fields({
      id: junk,
      usage: fields({ prompt_tokens: junk, total_tokens: junk }),
      choices: list(fields({ delta, finish_reason: junk })),
    });
    let answered = 0;
    const property = fc.asyncProperty(fc.array(any, { minLength: 1, maxLength: 6 }), async (all) => {
      turn = chunks(all);
      const outcome = await model.respond(request()).catch((error) => error);
      if (outcome instanceof TurnloopError) {
        expect(outcome.message).toMatch(/not a JSON object|ended before/);
        return;
      }
      answered++;
      expect(outcome.usage.inputTokens + outcome.usage.outputTokens).not.toBeNaN();
      for (const item of outcome.items.filter((it) => it.type === 'function_call'))
        expect([item.call_id, item.name, item.arguments].map((it) => typeof it)).toEqual([
          'string',
          'string',
          'string',
        ]);
    });
    await fc.assert(property, { seed: 18, numRuns: 300 });
    expect(answered).toBeGreaterThan(100);
  });
});
