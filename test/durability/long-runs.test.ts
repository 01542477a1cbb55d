import { Agent, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, collect, failureOf, reload, serve } from '../support/serve.ts';
import { reasoning, spyTool, typesOf } from '../support/tools.ts';

describe('a budget', () => {
  const prices = { 'gpt-5.5': { input: 100_000, cachedInput: 0, output: 200_000 } };
  const looping = async () => {
    const served = await serve(() => ({
      output: toolCall('t'),
      usage: { inputTokens: 10, cachedInputTokens: 5, outputTokens: 5 },
    }));
    return { ...served, built: served.agent().tool(spyTool('t')).build() };
  };

  test.each([[{ tokens: 30 }], [{ toolCalls: 2 }], [{ cost: 3, prices }]])(
    'of %j pauses before the third request',
    async (budget) => {
      const { built, server } = await looping();
      const paused = await Runner.run(built, 'go', { budget, onApproval: () => ({ decision: 'approve' }) });
      expect([paused.interruptions, server.requests.length]).toMatchObject([[{ kind: 'budget' }], 2]);
      const still = await Runner.resume(built, reload(paused));
      expect([still.interruptions, server.requests.length]).toEqual([paused.interruptions, 2]);
    },
  );

  test('is raised by an option, by arguments, or by a bare approval; a rejection ends the run', async () => {
    const { built } = await looping();
    let result = await Runner.run(built, 'go', { budget: { tokens: 15 } });
    const next = async (options) => (result = await Runner.resume(built, result.state, options)).usage.totalTokens;
    expect(await next({ budget: { tokens: 45 } })).toBe(45);
    expect(await next({ decisions: [approve(result.interruptions[0], { arguments: { tokens: 90 } })] })).toBe(90);
    expect(await next({ decisions: [approve(result.interruptions[0])] })).toBe(105);
    await expect(next({ decisions: [{ id: result.interruptions[0].id, decision: 'reject' }] })).rejects.toMatchObject({
      code: 'budget_exceeded',
    });
  });

  test('spans nested agents', async () => {
    const { agent } = await serve([toolCall('inner', { input: 'x' }), toolCall('t'), 'inner done', 'done']);
    const built = agent()
      .tool(agent('inner').tool(spyTool('t')).build().asTool())
      .build();
    const paused = await Runner.run(built, 'go', { budget: { tokens: 30 } });
    expect(paused.interruptions).toMatchObject([{ kind: 'budget', agent: 'inner' }]);
    expect((await Runner.resume(built, paused.state, { budget: { tokens: 99 } })).finalOutput).toBe('done');
  });

  test('of cost needs a price before anything is spent', async () => {
    const { built, server } = await looping();
    await expect(Runner.run(built, 'go', { budget: { cost: 1 } })).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringContaining('gpt-5.5'),
    });
    expect(server.requests).toEqual([]);
  });
});

describe('compaction', () => {
  const overflow = { status: 400, error: { code: 'context_length_exceeded' } };
  const isSummary = ({ instructions }) => instructions?.startsWith('Summarise');

  /** A model with a small context window, which calls a wordy tool so many times. */
  function smallModel(window, calls) {
    let made = 0;
    return (request) => {
      const length = JSON.stringify(request.input).length;
      if (length > window) return overflow;
      const output = isSummary(request)
        ? 'SUMMARY'
        : made++ < calls
          ? [reasoning(), toolCall('t'), toolCall('t')]
          : 'done';
      return { output, usage: { inputTokens: Math.ceil(length / 4), outputTokens: 5 } };
    };
  }

  test.each([0, 1, 2, 3, 4, 5, 6])(
    'at a threshold, keeping %i items, splits no pair and loses nothing',
    async (keepItems) => {
      const { agent, sent, server } = await serve(smallModel(99_999, 6));
      const built = agent()
        .tool(spyTool('t', { execute: () => 'x'.repeat(500) }))
        .compaction({ threshold: 1200, mode: 'summary', keepItems })
        .build();
      const stream = Runner.runStreamed(built, 'the task');
      const events = await collect(stream);
      const { newItems, usage, history } = await stream.result;
      expect(
        sent()
          .input.slice(0, 2)
          .map((item) => item.content),
      ).toEqual(['the task', expect.stringContaining('SUMMARY')]);
      expect([newItems.filter((item) => item.output).length, usage.requests, history.slice(0, -1)]).toEqual([
        12,
        server.requests.length,
        sent().input,
      ]);
      expect(events.some((event) => event.name === 'compaction_item_created')).toBe(true);
      expect(JSON.stringify(events.filter((event) => event.data))).not.toContain('SUMMARY');
    },
  );

  test.each([500, 20_000])(
    'follows a context-length error by default, with outputs of %i characters',
    async (length) => {
      const { agent } = await serve(smallModel(6000, 5));
      const tool = spyTool('t', { execute: () => 'x'.repeat(length) });
      expect([(await Runner.run(agent().tool(tool).build(), 'go')).finalOutput, tool.runs.length]).toEqual([
        'done',
        10,
      ]);
    },
  );

  test('gives up when the request itself is too long, or when it is turned off', async () => {
    const { agent, server } = await serve([overflow, toolCall('t'), overflow]);
    await expect(Runner.run(agent().build(), 'go')).rejects.toMatchObject({ contextOverflow: true });
    await expect(Runner.run(agent().tool(spyTool('t')).compaction(false).build(), 'go')).rejects.toMatchObject({
      contextOverflow: true,
    });
    expect(server.requests).toHaveLength(3);
  });

  test('on the server replaces what came before, even after the answer or an open call', async () => {
    const compaction = { type: 'compaction', encrypted_content: 'packed' };
    const { agent, sent } = await serve([[reasoning(), toolCall('t'), compaction], ['one', compaction], 'two']);
    const built = agent().tool(spyTool('t')).compaction({ threshold: 5000 }).build();
    const runner = new Runner({ store: memoryStore() });
    expect((await runner.run(built, 'go', { session: 's' })).finalOutput).toBe('one');
    await runner.run(built, 'more', { session: 's' });
    expect(sent(0).context_management).toEqual([{ type: 'compaction', compact_threshold: 5000 }]);
    expect([typesOf(sent(1).input), typesOf(sent(2).input)]).toEqual([
      ['compaction', 'function_call', 'function_call_output'],
      ['compaction', 'user'],
    ]);
  });
});

describe('a fallback model', () => {
  test("takes over after the retries, without the first model's private data", async () => {
    const first = await serve([[reasoning(), toolCall('t')], { status: 503 }, { status: 503 }, { status: 503 }]);
    const second = await serve(['rescued']);
    const result = await Runner.run(
      Agent.builder('a').model(first.model, second.model).tool(spyTool('t')).build(),
      'go',
    );
    expect([result.finalOutput, first.server.requests.length]).toEqual(['rescued', 4]);
    expect(second.sent().input.map((item) => [item.type, item.id])).toEqual([
      [undefined, undefined],
      ['function_call', undefined],
      ['function_call_output', undefined],
    ]);
  });

  test('is not tried for a request that is wrong in itself', async () => {
    const [first, second] = [await serve([{ status: 400 }]), await serve([])];
    const error = await failureOf(Runner.run(Agent.builder('a').model(first.model, second.model).build(), 'go'));
    expect([error.status, second.server.requests]).toEqual([400, []]);
  });
});

test('the journal grows in step with the run', async () => {
  const size = async (turns) => {
    const { agent } = await serve((_, index) => (index < turns ? toolCall('t') : 'done'), { check: undefined });
    const { state } = await Runner.run(agent().instructions('word '.repeat(999)).tool(spyTool('t')).build(), 'go', {
      maxTurns: 999,
    });
    return String(state).length;
  };
  const [none, ten, hundred] = [await size(0), await size(10), await size(100)];
  expect((hundred - none) / (ten - none)).toBeLessThan(10.5);
  expect((ten - none) / 10).toBeLessThan(700);
});
