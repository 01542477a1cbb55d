import { memoryStore, Runner, ToolError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';

const payTool = (options = {}) => spyTool('pay', { parameters: z.object({ cents: z.number().int() }), ...options });
const changing = (change) => ({ tool: ({ args }, next) => next.with(change(args)) });
const doubling = changing(({ cents }) => ({ cents: cents * 2 }));
const startsOf = ({ state }) => state.entries.filter((entry) => entry.type === 'call_started');

describe('model middleware', () => {
  const note = { role: 'developer', content: 'Be brief.' };

  test('sends a changed request, which the journal never holds', async () => {
    const { agent, sent } = await serve([toolCall('pay', { cents: 1 }), 'done']);
    const model = ({ request }, next) => next.with({ ...request, input: [...request.input, note] });
    const { state } = await Runner.run(agent().tool(payTool()).build(), 'go', { middleware: [{ model }] });
    for (const turn of [0, 1]) expect(sent(turn).input.filter((item) => item.role === 'developer')).toEqual([note]);
    expect(String(state)).not.toContain('Be brief.');
  });

  test('cannot edit the journal or the agent through its objects', async () => {
    const { agent, sent } = await serve(['One.', 'Two.']);
    const built = agent()
      .tool(payTool())
      .modelSettings({ metadata: { team: 'a' } })
      .build();
    let reply;
    const model = async ({ request }, next) => {
      request.input[0].content = 'edited';
      request.tools[0].description = 'edited';
      request.settings.metadata.team = 'edited';
      return (reply = await next());
    };
    const result = await Runner.run(built, 'go', { middleware: [{ model }] });
    reply.items[0].content[0].text = 'edited';
    await Runner.run(built, result.history);
    expect(String(result.state) + JSON.stringify(sent())).not.toContain('edited');
  });

  test('passes nothing on through the arguments of next()', async () => {
    const { agent, sent } = await serve(['done']);
    const model = ({ request }, next) => next({ ...request, instructions: 'Other.' });
    await Runner.run(agent().instructions('Mine.').build(), 'go', { middleware: [{ model }] });
    expect(sent().instructions).toBe('Mine.');
  });

  test('is told when it passes on part of a request', async () => {
    const { agent } = await serve([]);
    const middleware = [{ model: (_, next) => next.with({ instructions: 'Other.' }) }];
    await expect(Runner.run(agent().build(), 'go', { middleware })).rejects.toThrow(/whole request/);
  });

  test('keeps a changed request streaming', async () => {
    const { agent } = await serve(['Hello there.']);
    const middleware = [{ model: ({ request }, next) => next.with({ ...request, instructions: 'Other.' }) }];
    const parts = await Array.fromAsync(Runner.runStreamed(agent().build(), 'go', { middleware }).textStream);
    expect(parts.join('')).toBe('Hello there.');
  });
});

describe('tool middleware', () => {
  async function run(pay, middleware, options = {}) {
    const served = await serve([toolCall('pay', { cents: 100 }), 'done']);
    const built = served.agent().tool(pay).build();
    return { ...served, built, result: await Runner.run(built, 'go', { middleware, ...options }) };
  }

  test('changes arguments from the outside in, and the result shows what ran', async () => {
    const pay = payTool();
    const passive = { tool: (_, next) => next() };
    const { result, sent } = await run(pay, [doubling, passive, changing(({ cents }) => ({ cents: cents + 1 }))]);
    expect([pay.runs, result.toolCalls[0].arguments]).toEqual([[{ cents: 201 }], { cents: 201 }]);
    expect(sent().input[1].arguments).toBe('{"cents":100}');
  });

  test('changes nothing by editing its copies, or by giving next() arguments', async () => {
    const pay = payTool();
    const tool = ({ args, item }, next) => ((args.cents = 999), (item.arguments = '999'), next(args));
    const { result } = await run(pay, [{ tool }]);
    expect([pay.runs, result.history[1].arguments]).toEqual([[{ cents: 100 }], '{"cents":100}']);
  });

  test('cannot get arguments past the schema or a guardrail', async () => {
    const cap = { name: 'cap', check: ({ cents }) => (cents > 150 ? { reject: 'Too much.' } : undefined) };
    const pay = payTool({ inputGuardrails: [cap] });
    expect((await run(pay, [changing(() => ({ cents: 'all' }))])).outputs()[0]).toMatch(/Invalid arguments.*cents/s);
    expect((await run(pay, [doubling])).outputs()).toEqual(['Too much.']);
    expect(pay.runs).toEqual([]);
  });

  test("cannot swallow a guardrail's block", async () => {
    const cap = { name: 'cap', check: ({ cents }) => (cents > 150 ? { block: 'Too much.' } : undefined) };
    const tool = (_, next) => next.with({ cents: 200 }).catch(() => 'fine');
    expect((await failureOf(run(payTool({ inputGuardrails: [cap] }), [{ tool }]))).code).toBe('guardrail_blocked');
  });

  test('cannot change what a person approved', async () => {
    const pay = payTool({ needsApproval: true });
    const { outputs } = await run(pay, [doubling], { onApproval: () => ({ decision: 'approve' }) });
    expect([pay.runs, outputs()]).toEqual([[], [expect.stringMatching(/changed the arguments that were approved/)]]);
  });

  test.each([
    ['a fixed amount', changing(() => ({ cents: 200 }))],
    ['a multiple', doubling],
  ])('that changes arguments to %s which needs approval asks, and pays what was shown', async (_, middleware) => {
    const pay = payTool({ needsApproval: ({ cents }) => cents > 150 });
    const { result, built } = await run(pay, [middleware]);
    expect([pay.runs, result.interruptions]).toMatchObject([[], [{ kind: 'approval', arguments: { cents: 200 } }]]);
    const decisions = [approve(result.interruptions[0])];
    await Runner.resume(built, reload(result), { decisions, middleware: [middleware] });
    expect(pay.runs).toEqual([{ cents: 200 }]);
  });

  test.each(['unsafe', 'idempotent'])('saves its arguments before an %s tool acts', async (sideEffects) => {
    const { agent } = await serve([toolCall('pay', { cents: 100 }), 'done']);
    const stop = new AbortController();
    const execute = (_, ctx) =>
      stop.signal.aborted ? 'paid' : (setImmediate(() => stop.abort()), untilAborted(ctx.signal));
    const pay = payTool({ sideEffects, execute });
    const built = agent().tool(pay).build();
    const runner = new Runner({ store: memoryStore(), middleware: [doubling] });
    await failureOf(runner.run(built, 'go', { runId: 'r', signal: stop.signal }));
    const { interruptions } = await runner.resume(built, 'r');
    if (sideEffects === 'unsafe') {
      expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', arguments: { cents: 200 } }]);
      await runner.resume(built, 'r', { decisions: [approve(interruptions[0])] });
    }
    expect(pay.runs).toEqual([{ cents: 200 }, { cents: 200 }]);
  });

  test('that calls next() twice repeats an unsafe tool, and both starts are saved', async () => {
    const keys = [];
    const pay = payTool({ execute: (_, ctx) => keys.push(ctx.idempotencyKey) });
    const { result } = await run(pay, [{ tool: (_, next) => next().then(next) }]);
    expect([keys.length, new Set(keys).size, startsOf(result).length]).toEqual([2, 1, 2]);
  });

  test('that calls next() too late runs nothing', async () => {
    const pay = payTool();
    let late;
    const { outputs } = await run(pay, [{ tool: async (_, next) => ((late = next), 'cached') }]);
    await expect(late()).rejects.toThrow();
    expect([outputs(), pay.runs]).toEqual([['cached'], []]);
  });

  test('runs a tool without side effects once in a streamed run, with the changed arguments', async () => {
    const { agent } = await serve([toolCall('pay', { cents: 100 }), 'done']);
    const pay = payTool({ sideEffects: 'none' });
    await Runner.runStreamed(agent().tool(pay).build(), 'go', { middleware: [doubling] }).result;
    expect(pay.runs).toEqual([{ cents: 200 }]);
  });

  test('keeps the types that the schema gave', async () => {
    const { agent } = await serve([toolCall('book', { when: '2030-01-02T00:00:00Z', seats: 1 }), 'done']);
    const book = spyTool('book', { parameters: z.object({ when: z.date(), seats: z.number() }) });
    await Runner.run(agent().tool(book).build(), 'go', { middleware: [changing((args) => ({ ...args, seats: 2 }))] });
    expect(book.runs).toEqual([{ when: new Date('2030-01-02'), seats: 2 }]);
  });
});

test.each([
  ['other arguments is refused', { cents: 50 }, [5500], /^The tool ran.*refused/],
  ['the same arguments repeats the approved call', undefined, [5500, 5500], /pay done.*pay done/],
])('after its change was approved, a second next.with with %s', async (_, second, paid, told) => {
  const { agent, outputs } = await serve([toolCall('pay', { cents: 4500 }), 'done']);
  const pay = spyTool('pay', { needsApproval: ({ cents }) => cents > 5000 });
  async function tool({ args }, next) {
    const taxed = { cents: args.cents + 1000 };
    return [await next.with(taxed), await next.with(second ?? taxed)];
  }
  const [built, runner] = [agent().tool(pay).build(), new Runner({ middleware: [{ tool }] })];
  const paused = await runner.run(built, 'go');
  await runner.resume(built, paused.state, { decisions: [approve(paused.interruptions[0])] });
  expect(pay.runs.map(({ cents }) => cents)).toEqual(paid);
  expect(outputs()[0]).toMatch(told);
});

test.each([
  ['first', [{ cents: 'many' }, { cents: 50 }]],
  ['last', [{ cents: 50 }, { cents: 'many' }]],
])('of two next.with at once with the invalid one %s, the model hears that the other ran', async (_, both) => {
  const { agent, outputs } = await serve([toolCall('pay', { cents: 100 }), 'done']);
  const pay = payTool();
  const tool = (_call, next) => Promise.all(both.map((args) => next.with(args)));
  await Runner.run(agent().tool(pay).build(), 'go', { middleware: [{ tool }] });
  expect([pay.runs, outputs()]).toEqual([[{ cents: 50 }], [expect.stringMatching(/^The tool ran.*refused/)]]);
});

test("a guardrail's ToolError about changed arguments fails the run, as it does for the model's", async () => {
  const { agent } = await serve([toolCall('pay', { cents: 100 }), 'done']);
  const check = ({ cents }) => (cents > 100 ? Promise.reject(new ToolError('The scanner is down.')) : undefined);
  const pay = payTool({ inputGuardrails: [{ name: 'scan', check }] });
  const run = Runner.run(agent().tool(pay).build(), 'go', { middleware: [doubling] });
  await expect(run).rejects.toMatchObject({ code: 'tool_error' });
});
