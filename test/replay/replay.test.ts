import { Agent, functionTool, imagePart, memoryStore, messagesOnly, Runner, ToolError } from 'turnloop';
import { RunState, toolNamespace, toolSearchTool } from 'turnloop';
import { customToolCall, replay, scriptedModel, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, serve } from '../support/serve.ts';

const tool = (name, options = {}) => functionTool({ name, execute: () => `${name} done`, ...options });
const refund = (options = {}) => tool('refund', { parameters: z.object({ cents: z.number() }), ...options });
const support = (...tools) =>
  Agent.builder('support')
    .model('gpt-5.5')
    .tool(...tools);

/** The saved text of a run, however it ended. */
async function record(agent, script, { input = 'Hello', ...options } = {}) {
  const ended = await new Runner().run(agent, input, { model: scriptedModel(script), ...options }).catch((it) => it);
  return String(ended.state);
}

async function divergence(agent, saved, options) {
  const error = await failureOf(replay(agent, saved, options));
  expect(error.code).toBe('replay_diverged');
  return error.message;
}

describe('an unchanged agent replays', () => {
  test.each([
    ['gpt-5.5', 'auto'],
    ['gpt-5.5', 'client'],
    ['gpt-4.1', 'auto'],
  ])('a search and an edited approval on %s with %s search, with no request and no effect', async (name, execution) => {
    const script = [toolSearch('billing'), toolCall('billing.refund', { cents: 9000 }), 'Refunded.'];
    const { agent: builder, server } = await serve(script, { model: name });
    const execute = vi.fn(() => ({ ok: true }));
    const tools = [refund({ needsApproval: true, execute })];
    const billing = toolNamespace({ name: 'billing', description: 'Refunds.', deferLoading: true, tools });
    const agent = builder().tool(billing, toolSearchTool({ execution })).build();
    const runner = new Runner({ store: memoryStore() });
    const paused = await runner.run(agent, 'Refund.');
    const decisions = [approve(paused.interruptions[0], { arguments: { cents: 50 } })];
    const done = await runner.resume(agent, paused.runId, { decisions });

    expect((await replay(agent, paused.state)).state.status).toBe('interrupted');
    const replayed = await replay(agent, `\uFEFF${JSON.stringify(done.state, null, 2).replaceAll('\n', '\r\n')}`);
    expect(replayed.finalOutput).toBe('Refunded.');
    const outputs = (state) => state.entries.filter((it) => it.type === 'call_finished').map((it) => it.items);
    expect(outputs(replayed.state)).toEqual(outputs(done.state));
    expect(execute).toHaveBeenCalledOnce();
    expect(server.requests).toHaveLength(3);
  });

  test('rejections, supplied results and standing decisions', async () => {
    const answers = [
      { decision: 'reject', reason: 'No.' },
      { decision: 'respond', output: 'By hand.' },
      { decision: 'approve', always: true },
    ];
    const agent = support(refund({ needsApproval: true })).build();
    const script = [...[1, 2, 3, 4].map((cents) => toolCall('refund', { cents })), 'Done.'];
    const saved = await record(agent, script, { onApproval: () => answers.shift() });
    const { state } = await replay(agent, saved);
    const statuses = state.entries.filter((it) => it.type === 'call_finished').map((it) => it.status);
    expect(statuses).toEqual(['rejected', 'responded', undefined, undefined]);
  });

  test('without calling a tool’s own approval callback, which may notify a person', async () => {
    const onApproval = vi.fn(() => ({ decision: 'approve' }));
    const agent = support(refund({ needsApproval: true, onApproval })).build();
    await replay(agent, await record(agent, [toolCall('refund', { cents: 1 }), 'Done.']));
    expect(onApproval).toHaveBeenCalledOnce();
  });

  test('calls that threw, timed out, were cut short, were malformed or named no tool', async () => {
    const agent = support(
      tool('crash', { execute: () => Promise.reject(new Error('x')), formatError: (error) => `Oh: ${error.message}` }),
      tool('refuse', { execute: () => Promise.reject(new ToolError('Closed.')) }),
      tool('slow', { execute: () => new Promise(() => {}), timeoutMs: 20 }),
      tool('long', { execute: () => 'x'.repeat(500), maxOutputLength: 10 }),
      tool('look', { execute: () => ['See:', imagePart({ data: new Uint8Array([1]), mediaType: 'image/png' })] }),
      refund(),
    ).build();
    const calls = ['crash', 'refuse', 'slow', 'long', 'look', 'refund', 'unknown'].map((name) => toolCall(name));
    expect((await replay(agent, await record(agent, [calls, 'Sorry.']))).finalOutput).toBe('Sorry.');
  });

  test('custom, shell, patch, computer and hosted MCP calls', async () => {
    const acted = vi.fn();
    const result = { stdout: 'a', stderr: '', outcome: { type: 'exit', exit_code: 2 } };
    const agent = support()
      .customTool({ name: 'sql', execute: () => acted() ?? 'rows' })
      .shell({ shell: { run: () => acted() ?? [result] } })
      .applyPatch({ editor: { apply: () => acted() } })
      .computerUse({ computer: { act: () => acted(), screenshot: () => new Uint8Array([1]) } })
      .mcp({ label: 'wiki', url: 'http://127.0.0.1:1/mcp' })
      .build();
    const calls = [
      customToolCall('sql', 'select 1'),
      { type: 'shell_call', action: { commands: ['ls'] } },
      { type: 'apply_patch_call', operation: { type: 'delete_file', path: 'a' } },
      { type: 'computer_call', actions: [{ type: 'wait' }], pending_safety_checks: [{ id: 's' }] },
      { type: 'mcp_approval_request', server_label: 'wiki', name: 'read', arguments: '{}' },
    ];
    const saved = await record(agent, [calls, 'Done.'], { onApproval: () => ({ decision: 'approve' }) });
    expect(acted).toHaveBeenCalledTimes(4);
    expect((await replay(agent, saved)).finalOutput).toBe('Done.');
    expect(acted).toHaveBeenCalledTimes(4);
  });

  test('parallel nested agents and a filtered handoff', async () => {
    const onHandoff = vi.fn();
    const clerk = Agent.builder('clerk')
      .instructions('clerk')
      .tool(refund({ needsApproval: true }))
      .build();
    const closer = Agent.builder('closer').instructions('closer').build();
    const build = (filter) => support(clerk.asTool()).handoff(closer, { onHandoff, filter }).build();
    const script = ({ instructions, input }) => {
      if (instructions === 'closer') return 'Closed.';
      if (instructions === 'clerk')
        return input.length === 1
          ? toolCall('refund', { cents: Number(input[0].content) })
          : `Paid ${input[0].content}`;
      return input.length === 1
        ? ['1', '2'].map((input) => toolCall('clerk', { input }))
        : toolCall('transfer_to_closer');
    };
    const saved = await record(build(messagesOnly), script, { onApproval: () => ({ decision: 'approve' }) });
    expect((await replay(build(messagesOnly), saved)).finalOutput).toBe('Closed.');
    expect(onHandoff).toHaveBeenCalledOnce();
    expect(await divergence(build(undefined), saved)).toContain('turn 3, history');

    const careless = Agent.builder('clerk').instructions('clerk').tool(refund()).build();
    const changed = support(careless.asTool()).handoff(closer, { filter: messagesOnly }).build();
    expect(await divergence(changed, saved)).toContain('turn 1, call 1 (clerk) > turn 1, call 1 (refund)');
  });

  test.each([
    ['a threshold', { threshold: 100, mode: 'summary', keepItems: 2, model: 'gpt-5.5' }, []],
    ['an overflow', { keepItems: 2 }, [{ status: 400, error: { code: 'context_length_exceeded' } }]],
  ])('a summary after %s', async (_, compaction, overflow) => {
    const usage = { inputTokens: 500, outputTokens: 1 };
    const model = scriptedModel([toolCall('a'), { output: toolCall('a'), usage }, ...overflow, 'In short.', 'Done.']);
    const agent = support(tool('a')).compaction(compaction).build();
    const { state } = await new Runner({ provider: () => model }).run(agent, 'Go');
    const summaries = ({ entries }) => entries.filter((it) => it.type === 'compacted').map((it) => it.summary);
    expect(summaries(state)).toHaveLength(1);
    expect(summaries((await replay(agent, state)).state)).toEqual(summaries(state));
    expect(await divergence(support(tool('a')).compaction(false).build(), state)).toContain('summarises the history');
  });

  test('a run of a session, from its store or from the earlier runs', async () => {
    const store = memoryStore();
    const agent = support(refund({ deferLoading: true }), toolSearchTool()).build();
    const model = scriptedModel([[toolSearch('refund'), 'Ready.'], toolCall('refund', { cents: 1 }), 'Paid.']);
    const runner = new Runner({ store, model });
    const first = await runner.run(agent, 'Get ready.', { session: 's' });
    const second = await runner.run(agent, 'Pay.', { session: 's' });
    const before = await runner.runs.list();

    expect((await replay(agent, second.runId, { store })).finalOutput).toBe('Paid.');
    expect((await replay(agent, second.state, { earlier: [String(first.state)] })).finalOutput).toBe('Paid.');
    expect(await runner.runs.list()).toEqual(before);
    await expect(replay(agent, second.state)).rejects.toThrow(/continues run .* "earlier"/);
  });

  test('redactions, and tool results as values or as text', async () => {
    const sign = { name: 'sign', check: (text) => ({ replace: `${text}!` }) };
    const agent = support(
      tool('object', {
        execute: () => ({ a: [1] }),
        outputGuardrails: [{ name: 'o', check: (it) => void it.a.at(0) }],
      }),
      tool('text', { execute: () => '{"a":1}', outputGuardrails: [{ name: 't', check: (it) => void it.trim() }] }),
      tool('signed', { outputGuardrails: [sign] }),
      tool('hidden', { outputGuardrails: [{ name: 'h', check: () => ({ reject: 'Hidden.' }) }] }),
    ).inputGuardrail(sign);
    const calls = ['object', 'text', 'signed', 'hidden'].map((name) => toolCall(name));
    const saved = await record(agent.outputGuardrail(sign).build(), [calls, 'Done']);
    expect((await replay(agent.outputGuardrail(sign).build(), saved)).state.status).toBe('completed');
    expect(await divergence(agent.build(), saved)).toContain('answer, guardrail "sign"');
  });

  test('a run that was stopped in a call, failed, ran out of budget, and went on each time', async () => {
    const stopper = new AbortController();
    const agent = support(tool('pay', { execute: () => new Promise(() => stopper.abort()) })).build();
    const model = scriptedModel([toolCall('pay'), { status: 401 }, { output: 'Do', incomplete: 'length' }, 'Done.']);
    const runner = new Runner({ store: memoryStore(), model });
    const runId = 'bumpy';
    const next = async (decision) => {
      const decisions = (await runner.runs.pending()).map(({ id }) => ({ id, ...decision }));
      await runner.resume(agent, runId, { decisions }).catch(() => {});
    };
    const steps = [
      () => runner.run(agent, 'Pay', { runId, signal: stopper.signal, budget: { tokens: 10 } }).catch(() => {}),
      () => next(),
      () => next({ decision: 'respond', output: 'It went through.' }),
      () => next({ decision: 'approve', arguments: { tokens: 1000 } }),
      () => next(),
      () => next(),
    ];
    const seen = [];
    for (const step of steps) {
      await step();
      const state = await runner.runs.state(runId);
      seen.push([state.status, (await replay(agent, state)).finalOutput]);
    }
    const unfinished = ['failed', 'interrupted', 'interrupted', 'failed', 'failed'].map((it) => [it, undefined]);
    expect(seen).toEqual([...unfinished, ['completed', 'Done.']]);
  });

  test.each([false, true])('a blocked input (parallel: %s), which must stay blocked', async (parallel) => {
    const check = () => new Promise((resolve) => setTimeout(resolve, 5, { block: 'No.' }));
    const agent = support().inputGuardrail({ name: 'topic', parallel, check }).build();
    const saved = await record(agent, ['Hi.']);
    expect((await replay(agent, saved)).state.status).toBe('failed');
    expect(await divergence(support().build(), saved)).toContain('- "topic" blocks the run\n+ pass');
  });

  test('a streamed run whose tool started early, with its context', async () => {
    const inputGuardrails = [{ name: 'g', check: () => {} }];
    const agent = support(tool('look', { sideEffects: 'none', inputGuardrails }))
      .instructions(({ context }) => `Help ${String(context)}.`)
      .build();
    const model = scriptedModel([{ output: toolCall('look'), gapMs: 5 }, 'Seen.']);
    const { state } = await Runner.runStreamed(agent, 'Look', { model, context: 'A' }).result;
    expect((await replay(agent, state, { context: 'A' })).finalOutput).toBe('Seen.');
    expect(await divergence(agent, state, { context: 'B' })).toContain('- Help A.\n+ Help B.');
  });
});

test('a run replays wherever its journal was cut off', async () => {
  const pass = { name: 'pass', check: () => {} };
  const clerk = Agent.builder('clerk')
    .instructions('clerk')
    .inputGuardrail({ ...pass, parallel: true });
  const closer = Agent.builder('closer').instructions('closer').outputGuardrail(pass).build();
  const pay = refund({ needsApproval: true, inputGuardrails: [pass], outputGuardrails: [pass] });
  const agent = support(clerk.tool(pay).build().asTool(), pay).handoff(closer, { filter: messagesOnly }).build();
  const script = ({ instructions, input }) => {
    if (instructions === 'closer') return 'Closed.';
    if (instructions === 'clerk') return input.length === 1 ? toolCall('refund', { cents: 1 }) : 'Paid.';
    const clerks = ['a', 'b'].map((input) => toolCall('clerk', { input }));
    return [...clerks, toolCall('refund', { cents: 2 }), toolCall('transfer_to_closer')];
  };
  const { entries } = RunState.fromString(await record(agent, script, { onApproval: () => ({ decision: 'approve' }) }));
  expect(entries.length).toBeGreaterThan(40);
  for (let length = 1; length <= entries.length; length++) {
    const cut = new RunState(entries.slice(0, length));
    const hasAnswer = JSON.stringify(cut).includes('Closed.');
    expect((await replay(agent, cut)).finalOutput).toBe(hasAnswer ? 'Closed.' : undefined);
  }
});

describe('a divergence is shown as a diff', () => {
  const script = [toolCall('refund', { cents: 9000 }), '{"ok":true}'];
  const recorded = () => record(support(refund()).instructions('Be kind.\nBe brief.\nSign off.').build(), script);
  const today = (...tools) => support(...tools).instructions('Be kind.\nBe brief.\nSign off.');

  test('for instructions, unless they are ignored', async () => {
    const agent = today(refund()).instructions('Be kind.\nBe \x1b[31mthorough.\nSign off.').build();
    expect(await divergence(agent, await recorded())).toMatchInlineSnapshot(`
      "The replay diverged at turn 1, instructions.

      --- recorded
      +++ now
        Be kind.
      - Be brief.
      + Be \\u001b[31mthorough.
        Sign off.

      If this change is meant, record the run again, or pass ignore: ['instructions']."
    `);
    expect((await replay(agent, await recorded(), { ignore: ['instructions'] })).state.status).toBe('completed');
  });

  const block = { name: 'strict', check: () => ({ block: 'No.' }) };
  test.each([
    ['a new tool', today(refund(), tool('wire')), /turn 1, tools[^]*\n\+ wire\n/],
    ['a new approval', today(refund({ needsApproval: true })), /- runs with {"cents":9000}\n\+ asks for approval/],
    [
      'a stricter schema',
      today(refund({ parameters: z.object({ cents: z.number().max(10) }) })),
      /\+ does not run \(failed\)\n\nNow: Invalid arguments/,
    ],
    [
      'changed arguments',
      today(refund({ inputGuardrails: [{ name: 'cap', check: () => ({ replace: { cents: 5 } }) }] })),
      /\+ runs with {"cents":5}/,
    ],
    ['a blocked result', today(refund({ outputGuardrails: [block] })), /\(refund\), result[^]*"strict" blocked/],
    ['a blocked answer', today(refund()).outputGuardrail(block), /at answer[^]*"strict" blocked/],
    ['a new output schema', today(refund()).outputSchema(z.object({ id: z.string() })), /at answer/],
  ])('for %s', async (_, builder, expected) => {
    expect(await divergence(builder.build(), await recorded())).toMatch(expected);
  });

  test('for an approval that is no longer asked for', async () => {
    const saved = await record(support(refund({ needsApproval: true })).build(), script);
    expect(await divergence(support(refund()).build(), saved)).toContain('- asks for approval');
  });

  test('for a search that no longer finds its tool', async () => {
    const build = (description) =>
      support(refund({ description, deferLoading: true }), toolSearchTool({ execution: 'client' })).build();
    const saved = await record(build('Gives money back.'), [toolSearch('money'), 'Found.']);
    expect(await divergence(build('Reverses a charge.'), saved)).toMatch(/\(tool_search\), result[^]*- refund/);
  });

  test('around the change in a very long line', async () => {
    const build = (word) => support().instructions(`${'a '.repeat(5000)}${word}${' z'.repeat(5000)}`);
    const message = await divergence(build('NEW').build(), await record(build('OLD').build(), ['Hi.']));
    expect(message).toMatch(/- ….*OLD.*…\n\+ ….*NEW.*…/);
    expect(message.length).toBeLessThan(600);
  });
});

test('a damaged recording or a wrong option is refused as such', async () => {
  const agent = support().build();
  const saved = await record(agent, ['Hi.']);
  await expect(replay(agent, saved.slice(0, -9))).rejects.toMatchObject({ code: 'invalid_state' });
  await expect(replay(agent, saved, { ignore: ['answer'] })).rejects.toMatchObject({ code: 'invalid_config' });
  await expect(replay(saved, agent)).rejects.toMatchObject({ code: 'invalid_config' });
});
