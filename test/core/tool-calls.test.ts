import { setTimeout as sleep } from 'node:timers/promises';
import { customTool, filePart, imagePart, Runner, RunState, ToolError } from 'turnloop';
import { customToolCall, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, serve } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';

describe('one bad call does not end the run', () => {
  const parameters = z.object({ cents: z.number() });
  test.each([
    ['an unknown tool', toolCall('nope'), /^There is no tool "nope"\. The tools are: pay, ping\./],
    ['a wrong namespace', toolCall('bank.pay', { cents: 1 }), /Did you mean pay\?/],
    ['an inherited name', toolCall('constructor'), /^There is no tool/],
    ['broken JSON', toolCall('pay', '{"cents": 9'), /^Invalid arguments for "pay": they are not valid JSON/],
    ['a wrong type', toolCall('pay', { cents: 'all' }), /^Invalid arguments for "pay": cents: /],
    ['null', toolCall('pay', 'null'), /^Invalid arguments/],
    ['deep nesting', toolCall('pay', '['.repeat(5000) + ']'.repeat(5000)), /nested more than 100 levels/],
  ])('%s', async (_name, call, told) => {
    const { agent, outputs } = await serve([[call, toolCall('ping', '')], 'done']);
    const asked = [];
    const pay = spyTool('pay', { parameters, needsApproval: (args) => asked.push(args) < 0 });
    const ping = spyTool('ping', { parameters: z.object({}) });
    expect((await Runner.run(agent().tool(pay, ping).build(), 'go')).finalOutput).toBe('done');
    expect(outputs()).toEqual([expect.stringMatching(told), 'ping done']);
    expect([pay.runs, asked, ping.runs]).toEqual([[], [], [{}]]);
  });

  test('a repeated call runs once, and different calls that share an id both run', async () => {
    const same = { call_id: 'call_1' };
    const { agent, sent } = await serve([
      [
        toolCall('pay', { n: 1 }, same),
        toolCall('pay', { n: 1 }, same),
        toolCall('pay', { n: 2 }, same),
        toolCall('pay', { n: 2 }, same),
      ],
      toolCall('pay', { n: 1 }, same),
      'done',
    ]);
    const keys = new Set();
    const pay = spyTool('pay', { execute: (_, ctx) => keys.add(ctx.idempotencyKey).size });
    await Runner.run(agent().tool(pay).build(), 'go');
    expect([pay.runs, keys.size]).toEqual([[{ n: 1 }, { n: 2 }, { n: 1 }], 3]);
    expect(new Set(sent(1).input.map((item) => item.call_id)).size).toBe(3);
  });
});

describe('a result is valid on the wire, before and after saving', () => {
  const cycle = {};
  cycle.self = cycle;
  const png = new Uint8Array([1, 2, 3]);
  test.each([
    ['undefined', undefined, ''],
    ['null', null, 'null'],
    ['an empty array', [], '[]'],
    ['a Date', new Date(0), '"1970-01-01T00:00:00.000Z"'],
    ['a BigInt', { n: 10n ** 20n }, '{"n":"100000000000000000000"}'],
    ['a Map', new Map([['a', 1]]), '{"a":1}'],
    ['data that looks like a part', [{ type: 'input_image' }], '[{"type":"input_image"}]'],
    ['a cycle', cycle, expect.stringMatching(/^The tool "give" ran, but its result cannot be sent: .*circular/)],
    ['bare bytes', png, expect.stringContaining('imagePart()')],
    [
      'an image',
      imagePart({ data: png, mediaType: 'image/png' }),
      [{ type: 'input_image', image_url: 'data:image/png;base64,AQID', detail: 'auto' }],
    ],
    [
      'text and a file',
      ['See:', filePart({ data: png, mediaType: 'application/pdf', filename: 'a.pdf' })],
      [
        { type: 'input_text', text: 'See:' },
        { type: 'input_file', file_data: 'data:application/pdf;base64,AQID', filename: 'a.pdf' },
      ],
    ],
  ])('%s', async (_name, value, output) => {
    const { agent, outputs } = await serve([toolCall('give'), toolCall('gated'), 'done']);
    const built = agent()
      .tool(spyTool('give', { execute: () => value }), spyTool('gated', { needsApproval: true }))
      .build();
    const paused = await Runner.run(built, 'go');
    await Runner.resume(built, RunState.fromString(String(paused.state)), {
      decisions: paused.interruptions.map((it) => approve(it)),
    });
    expect([outputs(1)[0], outputs(2)[0]]).toEqual([output, output]);
  });
});

describe.each([
  ['a function tool', (options) => spyTool('t', options), toolCall('t')],
  ['a custom tool', (options) => customTool({ name: 't', ...options }), customToolCall('t', 'raw')],
])('%s', (_name, make, call) => {
  async function play(options) {
    const { agent, outputs } = await serve([call, 'done']);
    const stream = Runner.runStreamed(agent().tool(make(options)).build(), 'go');
    const events = await collect(stream);
    return { told: outputs()[0], events, result: await stream.result };
  }
  const fail = (error) => () => Promise.reject(error);

  test('shows its error to the application, and not to the model or the journal', async () => {
    const error = new Error('password=hunter2');
    const { told, result } = await play({ execute: fail(error) });
    expect(told).toBe('The tool "t" failed with an internal error.');
    expect(result.toolCalls).toMatchObject([{ name: 't', status: 'failed', error }]);
    expect(String(result.state)).not.toContain('hunter2');
  });

  test('tells the model a ToolError, or what formatError says', async () => {
    expect((await play({ execute: fail(new ToolError('No such order.')) })).told).toBe('No such order.');
    expect((await play({ execute: fail('odd'), formatError: (error) => `It said ${error}.` })).told).toBe(
      'It said odd.',
    );
  });

  test('times out even when it ignores its signal', async () => {
    let signal;
    const { told } = await play({ timeoutMs: 20, execute: (_, ctx) => ((signal = ctx.signal), never()) });
    expect([told, signal.aborted]).toEqual([
      expect.stringMatching(/timed out after 20 ms\. It may still have taken effect/),
      true,
    ]);
    expect((await play({ timeoutMs: 20, sideEffects: 'none', execute: never })).told).toBe(
      'The tool "t" timed out after 20 ms.',
    );
  });

  test('has its output capped, between characters', async () => {
    expect((await play({ maxOutputLength: 3, execute: () => 'ab😀cd' })).told).toBe(
      'ab\n[truncated: 4 more characters]',
    );
  });

  test('reports progress', async () => {
    const { events } = await play({ execute: (_, ctx) => ctx.progress({ done: 1 }) });
    expect(events.filter((event) => event.type === 'tool_progress_event')).toMatchObject([
      { toolName: 't', data: { done: 1 } },
    ]);
  });

  test('has guardrails and approval', async () => {
    const execute = () => 'secret';
    expect(
      (await play({ execute, inputGuardrails: [{ name: 'g', check: () => ({ reject: 'Not that.' }) }] })).told,
    ).toBe('Not that.');
    expect((await play({ execute, outputGuardrails: [{ name: 'g', check: () => ({ replace: 'clean' }) }] })).told).toBe(
      'clean',
    );
    expect(
      (await play({ execute, needsApproval: true, onApproval: () => ({ decision: 'reject', reason: 'No.' }) })).told,
    ).toMatch(/rejected.*Reason: No\./);
  });
});

test.each([
  [undefined, 6],
  [2, 2],
  [1, 1],
])('with toolConcurrency %s, %i tools run at once, and results keep call order', async (toolConcurrency, most) => {
  const order = [0, 1, 2, 3, 4, 5];
  const { agent, outputs } = await serve([order.map((n) => toolCall('t', { n })), 'done']);
  let [active, peak] = [0, 0];
  const tool = spyTool('t', {
    async execute({ n }) {
      peak = Math.max(peak, ++active);
      await sleep(30 - n * 5);
      active--;
      return n;
    },
  });
  await Runner.run(agent().tool(tool).build(), 'go', { toolConcurrency });
  expect([peak, outputs(), tool.runs.map(({ n }) => n)]).toEqual([most, order.map(String), order]);
});
