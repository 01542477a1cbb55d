import { memoryStore, messagesOnly, Runner } from 'turnloop';
import { customToolCall, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, failureOf, reload, serve } from '../support/serve.ts';
import { reasoning, spyTool, typesOf, untilAborted } from '../support/tools.ts';

describe('a handoff', () => {
  test('passes typed input, and the next agent works with its own instructions, tools and output', async () => {
    const { agent, sent, outputs } = await serve([
      toolCall('transfer_to_Billing_Desk', { order: 'x' }),
      toolCall('transfer_to_Billing_Desk', { order: 17 }),
      '{"ok":true}',
    ]);
    const seen = [];
    const billing = agent('Billing Desk')
      .instructions('Bill.')
      .tool(spyTool('refund'))
      .outputSchema(z.object({ ok: z.boolean() }))
      .build();
    const result = await Runner.run(
      agent()
        .handoff(billing, { input: z.object({ order: z.number() }), onHandoff: (input) => seen.push(input) })
        .build(),
      'go',
    );
    expect([result.lastAgent, result.finalOutput, seen]).toEqual([billing, { ok: true }, [{ order: 17 }]]);
    expect(sent()).toMatchObject({ instructions: 'Bill.', tools: [{ name: 'refund' }] });
    expect(outputs()[0]).toMatch(/^Invalid arguments/);
  });

  test('waits for a gated call in the same response, and the first of two wins', async () => {
    const { agent, outputs, server } = await serve([
      [toolCall('transfer_to_b'), toolCall('pay'), toolCall('transfer_to_c')],
      'done',
    ]);
    const build = () =>
      agent()
        .tool(spyTool('pay', { needsApproval: true }))
        .handoff(agent('b').build())
        .handoff(agent('c').build())
        .build();
    const paused = await Runner.run(build(), 'go');
    expect([paused.lastAgent.name, server.requests.length]).toEqual(['agent', 1]);
    const done = await Runner.resume(build(), reload(paused), { decisions: [approve(paused.interruptions[0])] });
    expect([done.lastAgent.name, outputs()]).toEqual([
      'b',
      ['Transferred to "b".', 'pay done', 'Ignored: the conversation is going to "b".'],
    ]);
  });

  test('can lead back, and a pause after it resumes from the first agent', async () => {
    const { agent } = await serve([toolCall('transfer_to_b'), toolCall('pay'), toolCall('transfer_to_a'), 'done']);
    const b = agent('b')
      .tool(spyTool('pay', { needsApproval: true }))
      .handoff(() => a)
      .build();
    const a = agent('a').handoff(b).build();
    const paused = await Runner.run(a, 'go');
    expect(paused.interruptions[0].agent).toBe('b');
    expect((await Runner.resume(a, reload(paused), { decisions: [approve(paused.interruptions[0])] })).lastAgent).toBe(
      a,
    );
  });

  const shell = { type: 'shell_call', action: { commands: ['ls'] } };
  const search = { type: 'web_search_call', action: { type: 'search', query: 'q' } };
  test.each([
    ['messagesOnly', messagesOnly, ['user', 'message']],
    [
      'one that drops only calls',
      (items) => items.filter((item) => !item.type?.endsWith('_call')),
      ['user', 'reasoning', 'message'],
    ],
    [
      'one that drops only outputs',
      (items) => items.filter((item) => !item.type?.endsWith('_output')),
      ['user', 'reasoning', 'web_search_call', 'reasoning', 'message'],
    ],
    ['one that keeps the last three', (items) => items.slice(-3), ['function_call', 'function_call_output']],
    ['one that edits in place', (items) => ((items[0].content = 'edited'), items.slice(0, 1)), ['user']],
  ])('with the filter %s leaves no half pair and no stray reasoning', async (_name, filter, types) => {
    const script = [
      [reasoning(), search, reasoning(), toolCall('t'), customToolCall('raw', 'x'), shell],
      [reasoning(), 'Passing you on.', toolCall('transfer_to_b')],
      'done',
    ];
    const { agent, sent } = await serve(script);
    const first = agent()
      .tool(spyTool('t'))
      .customTool({ name: 'raw', execute() {} })
      .shell({ shell: { run: () => [] }, needsApproval: false });
    const { newItems } = await Runner.run(first.handoff(agent('b').build(), { filter }).build(), 'go');
    expect(typesOf(sent().input).filter((type) => type !== 'message' || types.includes('message'))).toEqual(types);
    expect(newItems).toHaveLength(14);
  });

  test('to two different agents of one name is refused', async () => {
    const { agent } = await serve([]);
    const built = agent('a')
      .handoff(agent('b').handoff(agent('a').build()).build())
      .build();
    await expect(Runner.run(built, 'go')).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringContaining('named "a"'),
    });
  });
});

describe('a nested agent', () => {
  const ask = (input = 'help') => toolCall('helper', { input });

  test('pauses the outer run for an approval, and each finishes in turn', async () => {
    const { agent, outputs, sent } = await serve([ask(), toolCall('refund'), 'refunded', 'all done']);
    const refund = spyTool('refund', { needsApproval: true });
    const build = () =>
      agent('A')
        .tool(agent('B').tool(refund).build().asTool({ name: 'helper', description: 'Helps.' }))
        .build();
    const paused = await Runner.run(build(), 'go');
    expect([paused.interruptions, sent().input]).toMatchObject([
      [{ agent: 'B', toolName: 'refund' }],
      [{ content: 'help' }],
    ]);

    const stream = Runner.resumeStreamed(build(), reload(paused), {
      decisions: [approve(paused.interruptions[0])],
    });
    const [events, text] = await Promise.all([collect(stream), collect(stream.textStream)]);
    expect(
      events.filter((event) => event.name).map((event) => [event.name, event.agent, Boolean(event.parentCallId)]),
    ).toEqual([
      ['tool_output', 'B', true],
      ['message_output_created', 'B', true],
      ['tool_output', 'A', false],
      ['message_output_created', 'A', false],
    ]);
    expect([text.join(''), outputs(), refund.runs.length, (await stream.result).usage.requests]).toEqual([
      'all done',
      ['refunded'],
      1,
      4,
    ]);
  });

  test('runs beside its twin, shares the context, and does not hold a tool slot', async () => {
    const { agent, outputs } = await serve(({ input }) => {
      if (input[0].content === 'go') return input.length === 1 ? [ask('x'), ask('y')] : 'done';
      return input.length === 1 ? toolCall('who') : JSON.stringify({ said: input[0].content + input.at(-1).output });
    });
    const helper = agent('helper')
      .tool(spyTool('who', { execute: (_, ctx) => ctx.context }))
      .outputSchema(z.object({ said: z.string() }))
      .build();
    await Runner.run(agent().tool(helper.asTool()).build(), 'go', { context: '!', toolConcurrency: 2 });
    expect(outputs()).toEqual(['{"said":"x!"}', '{"said":"y!"}']);
  });

  test('that fails is resumed where it stopped', async () => {
    const { agent } = await serve([ask(), toolCall('pay'), { status: 400 }, 'paid', 'done']);
    const pay = spyTool('pay');
    const built = agent().tool(agent('helper').tool(pay).build().asTool()).build();
    const runner = new Runner({ store: memoryStore() });
    const error = await failureOf(runner.run(built, 'go'));
    expect([error.status, (await runner.resume(built, error.state.runId)).finalOutput, pay.runs.length]).toEqual([
      400,
      'done',
      1,
    ]);
  });

  test('that times out takes its pending approvals with it', async () => {
    const { agent, outputs } = await serve(({ input }) =>
      input[0].content === 'help' ? [toolCall('gated'), toolCall('slow')] : input.length === 1 ? ask() : 'done',
    );
    const helper = agent('helper')
      .tool(
        spyTool('gated', { needsApproval: true }),
        spyTool('slow', { execute: (_, ctx) => untilAborted(ctx.signal) }),
      )
      .build();
    const result = await Runner.run(
      agent()
        .tool(helper.asTool({ timeoutMs: 300 }))
        .build(),
      'go',
    );
    expect([result.status, result.interruptions, outputs()]).toEqual([
      'completed',
      [],
      [expect.stringContaining('timed out')],
    ]);
  });
});
