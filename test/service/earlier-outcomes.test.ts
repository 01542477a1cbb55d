// What a crashed run left unknown, as the rest of its session and a worker meet it.
import { functionTool, memoryStore, workflow } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { replay, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { gate, mortalServiceOn, scripted, serviceOn, until } from './support.ts';

const payer = (options) =>
  scripted(({ input }) => (input.at(-1).content === 'Pay.' ? toolCall('pay') : 'Hello.'), {
    tools: [functionTool({ name: 'pay', ...options })],
  }).agent;

/** Leaves the run "first" dead in the function that `build` is given. */
async function crashedIn(build) {
  const [store, held] = [memoryStore(), gate()];
  let calls = 0;
  const agent = build(() => (++calls === 1 ? held.pass() : 'paid'));
  const doomed = mortalServiceOn(store);
  doomed.runner.run(agent, 'Pay.', { session: 'chat', runId: 'first' }).catch(() => {});
  await held.reached;
  doomed.crash();
  const service = serviceOn(store);
  await until(async () => expect((await service.runs.get('first')).stalled).toBe(true));
  return { ...service, store, agent, next: (input) => service.runner.run(agent, input, { session: 'chat' }) };
}

test("a workflow's step is held back by an earlier outcome until that is decided, and no longer", async () => {
  const { runs, next } = await crashedIn((pay) => workflow({ name: 'orders', run: (flow) => flow.step('pay', pay) }));
  const held = await next('Pay.');
  expect(held.interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
  expect(held.interruptions[0].reason).toContain('may be for something else');
  await runs.cancel(held.runId);
  await runs.decide('first', [{ id: (await runs.pending())[0].id, decision: 'reject' }]);
  expect((await next('Pay.')).finalOutput).toBe('paid');
});

test.each([
  ['step', (flow, options) => flow.step('pay', options.execute, { reconcile: options.reconcile })],
  ['call', (flow, options) => flow.call('pay', functionTool({ name: 'pay', ...options }), {})],
  ['agent', (flow, options) => flow.run('pay', payer(options), 'Pay.')],
])("a workflow's next run looks up what its %s left unknown", async (_, pay) => {
  const asked = [];
  const reconcile = (_args, ctx) => (asked.push(ctx.runId), { output: 'paid' });
  const { runs, next } = await crashedIn((execute) =>
    workflow({ name: 'orders', run: (flow) => pay(flow, { execute, reconcile }) }),
  );
  expect([(await next('Pay.')).status, asked, await runs.pending()]).toEqual(['completed', ['first'], []]);
});

test.each([
  [
    'is blocked',
    { reconcile: () => ({ output: 'x' }), outputGuardrails: [{ name: 'g', check: () => ({ block: 'No.' }) }] },
  ],
  ['cannot be sent', { reconcile: () => ({ output: { rows: [1].values() } }) }],
])('a result from reconcile that %s is withheld, and the session goes on', async (_, options) => {
  const { runs, next, history } = await crashedIn((execute) => payer({ execute, ...options }));
  expect([(await next('Hi.')).status, await runs.pending()]).toEqual(['completed', []]);
  expect((await history('chat')).join()).toMatch(/did take effect.*withheld/);
});

test('a run that stops too many workers still tells of its unknown outcome', async () => {
  const [store, told] = [memoryStore(), []];
  let held;
  const agent = payer({ execute: () => held.pass(), reconcile: () => held.pass() });
  const { runs, work, reaches } = serviceOn(store);
  const options = { maxAttempts: 2, onInterruption: ({ kind }) => told.push(kind) };
  const { runId } = await runs.create(agent, 'Pay.');
  for (let crashes = 0; crashes < 3; crashes++) {
    held = gate();
    const doomed = mortalServiceOn(store);
    doomed.work(agent, options);
    await held.reached;
    doomed.crash();
  }
  work(agent, options);
  expect([(await reaches(runId, 'failed')).error.code, told]).toEqual(['too_many_attempts', ['unknown_outcome']]);
});

test("a workflow's agent hears what reconcile found, in place of paying again", async () => {
  const pay = vi.fn();
  const { next } = await crashedIn((execute) => {
    const agent = payer({ execute: pay.mockImplementation(execute), reconcile: () => ({ output: 'paid' }) });
    return workflow({ name: 'orders', run: (flow, text) => flow.run('ask', agent, text) });
  });
  expect(String((await next('Pay.')).state)).toMatch(/This call was not run.*did take effect/);
  expect(pay).toHaveBeenCalledOnce();
});

describe('an agent in a workflow, after a payment for order A that did take effect,', () => {
  const pay = (order) => toolCall('pay', { order });
  const inCode = (orders) =>
    toolCall('run_code', { code: `for (const order of ${JSON.stringify(orders)}) await tools.pay({ order })` });
  const WAYS = {
    'in one response': (flow, agentFor, orders) => flow.run('all', agentFor(orders.map(pay)), 'Pay.'),
    'from code': (flow, agentFor, orders) => flow.run('all', agentFor(inCode(orders)), 'Pay.'),
    async 'as one of several'(flow, agentFor, orders) {
      for (const [at, order] of orders.entries()) await flow.run(`${at}`, agentFor(pay(order)), 'Pay.');
    },
  };

  async function paysAfterCrash(way, foundBy, later) {
    const paid = [];
    let orders = ['A'];
    const service = await crashedIn((execute) => {
      const tool = functionTool({
        name: 'pay',
        parameters: z.object({ order: z.string() }),
        execute: ({ order }) => (paid.push(order), execute()),
        reconcile: () => (foundBy === 'reconcile' ? { output: 'paid' } : undefined),
      });
      const tools = [tool, codeTool({ tools: [tool] })];
      const agentFor = (calls) => scripted(({ input }) => (input.length === 1 ? calls : 'Done.'), { tools }).agent;
      return workflow({ name: 'orders', run: (flow) => WAYS[way](flow, agentFor, orders) });
    });
    const { runs, next } = service;
    if (foundBy === 'a person') {
      await runs.cancel('first');
      await runs.decide('first', [{ id: (await runs.pending())[0].id, decision: 'respond', output: 'paid' }]);
    }
    orders = later;
    return { ...service, paid, result: await next('Pay.') };
  }

  test.each(Object.keys(WAYS).flatMap((way) => ['reconcile', 'a person'].map((by) => [way, by])))(
    'pays for B and not for A again, %s, when %s found that out',
    async (way, foundBy) => {
      const { paid, result } = await paysAfterCrash(way, foundBy, ['B', 'A']);
      expect([result.status, paid]).toEqual(['completed', ['A', 'B']]);
      expect(String(result.state)).toMatch(/This call was not run.*did take effect/);
    },
  );

  test('may pay for A again once it has been told, and replays', async () => {
    const { paid, result, agent, store } = await paysAfterCrash('as one of several', 'reconcile', ['A', 'A']);
    expect(paid).toEqual(['A', 'A']);
    expect((await replay(agent, result.runId, { store })).state.status).toBe('completed');
  });
});

test("a store that fails while an earlier outcome is announced is not taken for the callback's failure", async () => {
  const { store, runs, agent } = await crashedIn((execute) => payer({ execute }));
  await runs.cancel('first');
  const get = (runId) => (runId === 'first' ? Promise.reject(new Error('Down.')) : store.get(runId));
  const codes = [];
  serviceOn({ ...store, get }).work(agent, { onInterruption() {}, onError: ({ code }) => codes.push(code) });
  await runs.send('chat', 'Hi.', { agent });
  await until(() => expect(codes[0]).toBe('store_failed'));
});
