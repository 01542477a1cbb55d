// Generated workflows are played plain, and crashed before and after every append. All must agree.
import * as fc from 'fast-check';
import { functionTool, memoryStore, Runner, ToolError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { agentOf, flowOf } from './support.ts';

const LEAVES = ['pay', 'reconciled', 'retry', 'broken', 'gated', 'denied', 'agent', 'signal', 'sleep'];
const { group: plans } = fc.letrec((tie) => ({
  node: fc.oneof({ maxDepth: 2 }, fc.constantFrom(...LEAVES), fc.constantFrom(...LEAVES), tie('group')),
  group: fc.record({
    how: fc.constantFrom('in turn', 'at once', 'at once', 'nested', 'as a tool'),
    nodes: fc.array(tie('node'), { minLength: 2, maxLength: 3 }),
  }),
}));

function workflowOf(plan, effects, orders) {
  const act = (key) => (effects.push(key), key);
  const tool = (name, needsApproval) =>
    functionTool({ name, parameters: { type: 'object' }, needsApproval, execute: ({ key }) => act(key) });
  const { agent } = agentOf(
    ({ input }) => (input.length === 1 ? toolCall('gated', { key: input[0].content }) : input.at(-1).output),
    tool('gated', true),
  );
  const leaves = {
    pay: (flow, key) => flow.step(key, () => act(key)),
    reconciled: (flow, key) =>
      flow.step(key, () => act(key), { reconcile: () => (effects.includes(key) ? { output: key } : undefined) }),
    retry: (flow, key) => flow.step(key, () => key, { sideEffects: 'idempotent' }),
    broken: (flow, key) => flow.step(key, () => Promise.reject(new ToolError(key)), { sideEffects: 'none' }),
    gated: (flow, key) => flow.call(key, tool('gated', true), { key }),
    denied: (flow, key) => flow.call(key, tool('denied', true), { key }),
    agent: (flow, key) => flow.run(key, agent, key),
    signal: (flow, key) => flow.waitFor(key),
    sleep: (flow, key) => flow.sleep(key, 0),
  };
  async function take(flow, node, key, order) {
    if (typeof node === 'string') {
      const value = await leaves[node](flow, key).catch((error) => error.message);
      order.push(key);
      return value;
    }
    if (node.how === 'nested') return flow.run(key, of({ ...node, how: 'at once' }, key), {});
    if (node.how === 'as a tool') return flow.call(key, of({ ...node, how: 'in turn' }, key).asTool());
    const values = [];
    for (const [index, child] of node.nodes.entries()) {
      values.push(take(flow, child, `${key}.${index}`, order));
      if (node.how === 'in turn') await values.at(-1);
    }
    return Promise.all(values);
  }
  function of(node, key) {
    const run = (flow) => {
      const order = [];
      (orders[key] ??= []).push(order);
      return take(flow, node, `${key}/`, order);
    };
    return flowOf(run, { concurrency: 2 });
  }
  return of(plan, '');
}

/** A store whose process dies at one append: from then on nothing that it writes arrives. */
function dyingStore(store, crash, counter) {
  return {
    ...store,
    async append(lease, batch) {
      const position = counter.appends++;
      if (position > crash?.at || (position === crash?.at && crash.when === 'before')) throw new Error('crash');
      const status = await store.append(lease, batch);
      if (position === crash?.at) throw new Error('crash');
      return status;
    },
  };
}

function decide({ id, kind, toolName, arguments: args }, effects) {
  if (kind === 'approval') return { id, decision: toolName === 'denied' ? 'reject' : 'approve' };
  const key = args?.key ?? toolName;
  return effects.includes(key) ? { id, decision: 'respond', output: key } : { id, decision: 'approve' };
}

async function play(plan, crash) {
  const [store, effects, orders, counter] = [memoryStore(), [], {}, { appends: 0 }];
  const [claim, healthy] = [workflowOf(plan, effects, orders), new Runner({ store })];
  let runner = new Runner({ store: dyingStore(store, crash, counter) });
  let result;
  for (let round = 0; result?.status !== 'completed'; round++) {
    expect(round).toBeLessThan(40);
    for (const { key } of result?.waits ?? []) if (key) await healthy.runs.signal('run', key, key, { id: key });
    const decisions = result?.interruptions.map((it) => decide(it, effects));
    try {
      result = await (result ? runner.resume(claim, 'run', { decisions }) : runner.run(claim, {}, { runId: 'run' }));
    } catch (error) {
      if (error.code !== 'store_failed') throw error;
      [runner, result] = [healthy, undefined];
    }
  }
  // Whatever an earlier pass of a function saw, the last one saw first, and in that order.
  for (const passes of Object.values(orders))
    for (const pass of passes) expect(passes.at(-1).slice(0, pass.length)).toEqual(pass);
  expect(effects).toEqual([...new Set(effects)]);
  return { outcome: [result.finalOutput, new Set(effects), result.usage], appends: counter.appends };
}

test('wherever a workflow crashes, it has one result and makes each effect once', { timeout: 300_000 }, async () => {
  let crashes = 0;
  const property = fc.asyncProperty(plans, async (plan) => {
    const { outcome, appends } = await play(plan);
    for (let at = 0; at < appends; at++) {
      for (const when of ['before', 'after']) {
        expect((await play(plan, { at, when })).outcome, `${when} append ${at}`).toEqual(outcome);
        crashes++;
      }
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 10),
    endOnFailure: true,
  });
  expect(crashes).toBeGreaterThan(300);
});
