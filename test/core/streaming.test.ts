import { getEventListeners } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { collect, failureOf, serve } from '../support/serve.ts';
import { never, reasoning, spyTool, untilAborted } from '../support/tools.ts';

const namesOf = (events) =>
  events.flatMap((event) => event.name ?? (event.type === 'agent_updated_stream_event' ? `agent ${event.agent}` : []));

test('a streamed run and a plain run agree on requests, items, hooks, usage and the journal', async () => {
  async function play(streamed) {
    const { agent, server } = await serve([
      [reasoning(), toolCall('free')],
      [toolCall('gated'), toolCall('transfer_to_b')],
      'All done.',
    ]);
    const b = agent('b')
      .outputGuardrail({ name: 'g', check() {} })
      .build();
    const a = agent('a')
      .tool(spyTool('free', { sideEffects: 'none' }), spyTool('gated', { needsApproval: true }))
      .handoff(b)
      .build();
    const runner = new Runner({ store: memoryStore(), onApproval: () => ({ decision: 'approve' }) });
    const hooks = [];
    for (const name of [
      'run_start',
      'model_start',
      'model_end',
      'tool_start',
      'tool_end',
      'interruption',
      'decision',
      'guardrail',
      'handoff',
      'run_end',
    ]) {
      runner.on(name, (event) => hooks.push(`${name} ${event.agent} ${event.toolName ?? ''}`.trim()));
    }
    const stream = streamed && runner.runStreamed(a, 'go');
    const events = stream ? await collect(stream) : [];
    const { newItems, history, usage, finalOutput, runId } = await (stream ? stream.result : runner.run(a, 'go'));
    const journal = (await runner.runs.state(runId)).entries.map((entry) => entry.type);
    return [
      {
        hooks,
        newItems,
        history,
        usage,
        finalOutput,
        journal,
        requests: server.requests.map(({ body }) => ({ ...body, stream: 0 })),
      },
      events,
    ];
  }
  const [[plain], [streamed, events]] = [await play(false), await play(true)];
  expect(streamed).toEqual(plain);
  expect(plain.hooks.slice(-6)).toEqual([
    'tool_end a transfer_to_b',
    'handoff a',
    'model_start b',
    'guardrail b',
    'model_end b',
    'run_end b',
  ]);
  expect(namesOf(events)).toEqual([
    'reasoning_item_created',
    'tool_called',
    'tool_output',
    'tool_called',
    'handoff_requested',
    'tool_approval_requested',
    'tool_output',
    'handoff_occurred',
    'agent b',
    'message_output_created',
  ]);
});

test('tool_called arrives while the tool is still running', async () => {
  const { agent } = await serve([toolCall('slow'), 'done']);
  const { promise, resolve } = Promise.withResolvers();
  const stream = Runner.runStreamed(
    agent()
      .tool(spyTool('slow', { execute: () => promise }))
      .build(),
    'go',
  );
  for await (const event of stream) if (event.name === 'tool_called') resolve('released');
  expect((await stream.result).toolCalls[0].output).toBe('released');
});

test('a listener that fails does not fail the run', async ({ onTestFinished }) => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const runner = new Runner();
  runner.on('model_end', () => Promise.reject(new Error('oops')));
  expect(
    (
      await runner.run(
        Agent.builder('a')
          .model(scriptedModel(['ok']))
          .build(),
        'go',
      )
    ).finalOutput,
  ).toBe('ok');
  await expect.poll(() => logged.mock.calls.length).toBe(1);
});

describe('after a retry', () => {
  test('the text stream goes on where it was', async () => {
    const { agent } = await serve([
      { output: 'one two', fault: 'cut' },
      { output: 'one', fault: 'eof' },
      'one twofold three',
    ]);
    const stream = Runner.runStreamed(agent().build(), 'go');
    const [text, events] = await Promise.all([collect(stream.textStream), collect(stream)]);
    expect(text).toEqual(['one', ' two', 'fold', ' three']);
    expect(events.filter((event) => event.data?.type === 'response_discarded')).toHaveLength(2);
  });

  test.each(['other words', 'one'])(
    'the text stream fails when the text differs (%s), and the run goes on',
    async (second) => {
      const { agent } = await serve([{ output: 'one two', fault: 'cut' }, second]);
      const stream = Runner.runStreamed(agent().build(), 'go');
      await expect(collect(stream.textStream)).rejects.toMatchObject({ code: 'text_restarted' });
      expect((await stream.result).finalOutput).toBe(second);
    },
  );
});

describe('reading', () => {
  /** A model that streams many words, and counts those it has been allowed to send. */
  function talker(words) {
    const model = { ...scriptedModel([]), sent: 0 };
    model.respond = async ({ stream }) => {
      for (; model.sent < words; model.sent++) {
        stream.push({ type: 'output_text_delta', delta: 'w' });
        await stream.ready();
      }
      return {
        items: [{ type: 'message', role: 'assistant', content: 'w'.repeat(words) }],
        usage: { inputTokens: 1, outputTokens: 1 },
      };
    };
    return [model, Agent.builder('a').model(model).build()];
  }

  test('a slow reader slows the model', async () => {
    const [model, agent] = talker(150_000);
    const reader = Runner.runStreamed(agent, 'go').textStream[Symbol.asyncIterator]();
    await reader.next();
    await sleep(50);
    expect(model.sent).toBeLessThan(600);
    expect(await collect(reader)).toHaveLength(149_999);
  });

  test('a stream that nobody has touched waits', async () => {
    const [model, agent] = talker(5000);
    const stream = Runner.runStreamed(agent, 'go');
    await expect.poll(() => model.sent).toBeGreaterThan(0);
    expect(model.sent).toBeLessThan(300);
    expect(await collect(stream.textStream)).toHaveLength(5000);
  });

  test('the result comes without a reader, and a late reader gets everything or an error', async () => {
    const short = Runner.runStreamed(talker(1000)[1], 'go');
    await short.result;
    expect(await collect(short.textStream)).toHaveLength(1000);
    await expect(collect(short)).rejects.toMatchObject({ code: 'stream_unreadable' });
    const long = Runner.runStreamed(talker(100_001)[1], 'go');
    await long.result;
    await expect(collect(long)).rejects.toMatchObject({ code: 'stream_unreadable' });
  });

  // The test runner fails the file on any unhandled rejection.
  test('a failure reaches a caller who only iterates, once', async () => {
    const { agent } = await serve([{ status: 400 }]);
    const reader = Runner.runStreamed(agent().build(), 'go')[Symbol.asyncIterator]();
    await expect(reader.next()).rejects.toMatchObject({ status: 400 });
    expect(await reader.next()).toEqual({ done: true, value: undefined });
  });
});

describe('an abort settles, and leaves the session usable', () => {
  test.each([
    'before the start',
    'during a stalled body',
    'during a backoff',
    'during a tool',
    'during a deaf tool',
    'during a nested agent',
    'during a guardrail',
    'during an approval callback',
  ])('%s', async (when) => {
    const controller = new AbortController();
    const abortThen = (next) => (_, ctx) => (setTimeout(() => controller.abort(), 20), next(ctx?.signal));
    const signals = [];
    const first =
      {
        'during a stalled body': abortThen(() => ({ output: 'half', fault: 'stall' })),
        'during a backoff': abortThen(() => ({ status: 429, headers: { 'retry-after': '59' } })),
        'during a nested agent': toolCall('inner', { input: 'x' }),
      }[when] ?? toolCall('t');
    const { agent, server } = await serve((request) =>
      request.input.at(-1).content === 'next'
        ? 'Usable.'
        : request.input[0].content === 'x'
          ? toolCall('t')
          : typeof first === 'function'
            ? first()
            : first,
    );
    const tool = spyTool('t', {
      execute: abortThen((signal) => (signals.push(signal), when.includes('deaf') ? never() : untilAborted(signal))),
      inputGuardrails: when.includes('guardrail') ? [{ name: 'g', check: abortThen(never) }] : [],
      needsApproval: when.includes('approval'),
      onApproval: abortThen(never),
    });
    const built = agent().tool(tool, agent('inner').tool(tool).build().asTool()).build();
    const runner = new Runner({ store: memoryStore() });
    if (when === 'before the start') controller.abort();

    const error = await failureOf(runner.runStreamed(built, 'go', { signal: controller.signal, session: 's' }).result);
    expect(error.code).toBe('aborted');
    expect(signals.map((signal) => signal.aborted)).toEqual(/tool|nested/.test(when) ? [true] : []);
    expect(server.requests).toHaveLength(when.includes('start') ? 0 : when.includes('nested') ? 2 : 1);
    expect((await runner.run(built, 'next', { session: 's' })).finalOutput).toBe('Usable.');
  });

  test('by leaving the loop', async () => {
    const { agent, server } = await serve([toolCall('t')]);
    let signal;
    const tool = spyTool('t', { execute: (_, ctx) => (ctx.progress(0), untilAborted((signal = ctx.signal))) });
    const stream = Runner.runStreamed(agent().tool(tool).build(), 'go');
    for await (const event of stream) if (event.type === 'tool_progress_event') break;
    expect([signal.aborted, (await failureOf(stream.result)).code, server.requests.length]).toEqual([
      true,
      'aborted',
      1,
    ]);
  });
});

test('1,000 runs leave no listener on their signal, and their results can be collected', async () => {
  setFlagsFromString('--expose-gc');
  const gc = runInNewContext('gc');
  const { signal } = new AbortController();
  const scripted = scriptedModel(({ input }) => (input.length === 1 ? toolCall('t') : 'done'));
  const agent = Agent.builder('a')
    .model(scripted)
    .tool(spyTool('t', { timeoutMs: 60_000 }))
    .build();
  const once = async (index) =>
    new WeakRef(
      (await (index % 2 ? Runner.run(agent, 'go', { signal }) : Runner.runStreamed(agent, 'go', { signal }).result))
        .usage,
    );
  const results = [];
  for (let index = 0; index < 1000; index++) results.push(await once(index));
  await setImmediate();
  gc();
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  expect(results.filter((result) => result.deref()).length).toBeLessThan(5);
});
