// Middleware that was written for plain results, around calls that wait or that hold other calls.
import { Agent, functionTool, ToolError, waitFor } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentFor, approveAll } from '../code/support.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, callerOf, DAY, delay, flowOf, stored } from './support.ts';

function caching() {
  const cache = new Map();
  return async ({ tool, args }, next) => {
    const key = tool.name + JSON.stringify(args);
    if (!cache.has(key)) cache.set(key, await next());
    return cache.get(key);
  };
}

describe.each([
  ['maps results', () => async (_, next) => ({ result: await next() })],
  ['turns errors into text', () => (_, next) => next().catch((error) => error.message)],
  ['tries again', () => (_, next) => next().catch(() => next())],
  ['caches', caching],
])('middleware that %s', (_, make) => {
  const wrapped = () => stored({ middleware: [{ tool: make() }] });

  test('does not skip a sleep or a sign-off', async () => {
    const published = [];
    const flow = flowOf(async (flow) => {
      await Promise.race([flow.sleep('cool off', DAY), flow.waitFor('sign-off')]);
      await flow.step('publish', () => published.push('report'));
    });
    const { status, waits } = await wrapped().run(flow, {});
    expect([status, waits.length, published]).toEqual(['interrupted', 2, []]);
  });

  test('leaves the wait of a tool alone, and runs that tool once', async () => {
    const ship = spyTool('ship', { execute: () => waitFor('parcel') });
    expect((await wrapped().run(callerOf(ship), 'go')).waits).toEqual([{ key: 'parcel' }]);
    expect(ship.runs).toHaveLength(1);
  });

  test.each([
    ['code', (pay) => agentFor('return tools.pay({})', [pay])],
    ['a nested agent', (pay) => callerOf(callerOf(pay).asTool({ name: 'inner' }), { input: 'Pay.' })],
  ])('keeps an approval inside %s', async (_, build) => {
    const [runner, pay] = [wrapped(), spyTool('pay', { needsApproval: true })];
    const agent = build(pay);
    const paused = await runner.run(agent, 'go');
    expect([paused.interruptions.length, pay.runs.length]).toEqual([1, 0]);
    expect((await runner.resume(agent, paused.runId, approveAll(paused))).status).toBe('completed');
    expect(pay.runs).toHaveLength(1);
  });

  test("cannot get past a nested agent's guardrail", async () => {
    const agent = Agent.builder('a')
      .model(scriptedModel(() => 'bad'))
      .outputGuardrail({ name: 'never', check: () => ({ block: 'No.' }) })
      .build();
    const flow = flowOf((flow) => flow.run('ask', agent, 'go'));
    expect((await failureOf(wrapped().run(flow, {}))).code).toBe('guardrail_blocked');
  });
});

test('a cache by tool and arguments mixes up no steps, in one run or across two', async () => {
  const runner = stored({ middleware: [{ tool: caching() }] });
  const { agent } = agentOf();
  const flow = flowOf(async (flow, word) => [
    await flow.run('first', agent, 'carrier'),
    await flow.run('second', agent, 'stock'),
    await flow.step('echo', () => word),
  ]);
  for (const word of ['one', 'two'])
    expect((await runner.run(flow, word)).finalOutput).toEqual(['CARRIER', 'STOCK', word]);
});

test.each([
  ['Date', z.coerce.date(), '2026-01-01T00:00:00Z', (day) => day.setUTCFullYear(2030)],
  ['Set', z.array(z.string()).transform((list) => new Set(list)), ['a'], (set) => set.add('b')],
])('middleware cannot change an approved %s in place', async (_, schema, given, change) => {
  const seen = [];
  const parameters = z.object({ value: schema });
  const book = functionTool({ name: 'book', parameters, needsApproval: true, execute: (args) => seen.push(args) });
  const runner = stored({ middleware: [{ tool: ({ args }, next) => (change(args.value), next()) }] });
  const agent = callerOf(book, { value: given });
  const paused = await runner.run(agent, 'go');
  await runner.resume(agent, paused.runId, approveAll(paused));
  expect(seen).toEqual([parameters.parse({ value: given })]);
});

test('middleware cannot change an approved URL in place', async () => {
  const post = spyTool('post', {
    parameters: z.object({ to: z.string().transform((it) => new URL(it)) }),
    needsApproval: true,
  });
  const runner = stored({ middleware: [{ tool: ({ args }, next) => ((args.to.pathname = '/other'), next()) }] });
  const agent = callerOf(post, { to: 'http://127.0.0.1/approved' });
  const paused = await runner.run(agent, 'go');
  await runner.resume(agent, paused.runId, approveAll(paused));
  expect(post.runs.map(({ to }) => to.pathname)).toEqual(['/approved']);
});

test("a wait survives middleware that backs off past the tool's timeout", async () => {
  const ship = spyTool('ship', { timeoutMs: 100, execute: () => waitFor('parcel') });
  const tool = (_, next) => next().catch(() => delay(300).then(next));
  expect((await stored({ middleware: [{ tool }] }).run(callerOf(ship), 'go')).waits).toEqual([{ key: 'parcel' }]);
});

test('a nested agent starts nothing after middleware has given up on it', async () => {
  const [pay, asked, late] = [spyTool('pay'), Promise.withResolvers(), Promise.withResolvers()];
  const inner = agentOf(() => (asked.resolve(), late.promise), pay).agent.asTool({ name: 'billing' });
  const giveUp = () => asked.promise.then(() => Promise.reject(new ToolError('Too slow.')));
  const middleware = [{ tool: ({ tool }, next) => (tool.name === 'pay' ? next() : Promise.race([next(), giveUp()])) }];
  const answer = async () => (late.resolve(toolCall('pay')), await delay(50), 'Sorry.');
  const { agent } = agentOf([toolCall('billing', { input: 'Pay.' }), answer], inner);
  const { finalOutput, toolCalls } = await stored({ middleware }).run(agent, 'go');
  expect([finalOutput, toolCalls[0].output, pay.runs]).toEqual(['Sorry.', 'Too slow.', []]);
});

test("middleware that refuses on a resume does not erase a nested agent's unknown outcome", async () => {
  const stop = new AbortController();
  const pay = spyTool('pay', { execute: () => (stop.abort(), new Promise(() => {})) });
  const [runner, agent] = [stored(), callerOf(callerOf(pay).asTool({ name: 'billing' }), { input: 'Pay.' })];
  await failureOf(runner.run(agent, 'go', { runId: 'run', signal: stop.signal }));
  const middleware = [{ tool: () => Promise.reject(new ToolError('Too many calls.')) }];
  for (const options of [{}, { middleware }])
    expect((await runner.resume(agent, 'run', options)).interruptions).toMatchObject([
      { kind: 'unknown_outcome', toolName: 'pay' },
    ]);
});

test.each(['agent', 'workflow'].flatMap((kind) => [0, 30].map((ms) => [kind, ms])))(
  'a second next() joins a nested %s that began %i ms before',
  async (kind, ms) => {
    const pay = spyTool('pay', { execute: () => delay(150).then(() => 'paid') });
    const inner = kind === 'agent' ? callerOf(pay) : flowOf((flow) => flow.call('pay', pay, {}));
    const hedge = ({ tool }, next) =>
      tool.name === 'pay' ? next() : Promise.any([next(), ms ? delay(ms).then(() => next()) : next()]);
    const outer = callerOf(inner.asTool({ name: 'inner' }), kind === 'agent' ? { input: 'Pay.' } : {});
    const { finalOutput } = await stored({ middleware: [{ tool: hedge }] }).run(outer, 'Go.');
    expect([finalOutput, pay.runs.length]).toEqual(['paid', 1]);
  },
);
