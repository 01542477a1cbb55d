// Generated runs are played plain, streamed, and crashed before and after every append. All must agree.
import * as fc from 'fast-check';
import {
  Agent,
  functionTool,
  memoryStore,
  messagesOnly,
  openaiResponses,
  Runner,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { mockServer, toolCall, toolSearch } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { checkAgainstSchemas } from '../support/serve.ts';

const calls = (...tools) => fc.array(fc.constantFrom(...tools), { minLength: 1, maxLength: 3 });
const turn = (...tools) =>
  fc.record({
    calls: calls(...tools),
    reasons: fc.boolean(),
    fault: fc.constantFrom(undefined, undefined, 'cut', 'eof', 500),
  });
const LEAVES = ['read', 'retry', 'pay', 'gated', 'denied', 'broken', 'unknown', 'search', 'vault.open'];
const plans = fc.record({
  first: fc.array(turn(...LEAVES, 'inner'), { minLength: 1, maxLength: 2 }),
  inner: fc.array(turn(...LEAVES), { maxLength: 1 }),
  second: fc.option(fc.array(turn(...LEAVES), { maxLength: 1 }), { nil: undefined }),
  filtered: fc.boolean(),
  search: fc.constantFrom('server', 'client', 'emulated'),
});

/** The model is a function of the request alone, so a repeated request gets the same turn. Each turn says its label. */
function scriptOf(plan, faulted) {
  return ({ instructions: who, input }) => {
    const owner = who === 'inner' ? input[0].content : who;
    const index = input.filter(
      (item) => item.role === 'assistant' && item.content[0].text.startsWith(`${owner} `),
    ).length;
    const label = `${owner} ${index}`;
    const handsOff = who === 'first' && plan.second && index === plan.first.length - 1;
    const step = plan[who][index];
    if (!step) return `${label} answers`;
    const made = step.calls.map((name, position) => {
      const key = `${label}.${position}`;
      return name === 'search' ? toolSearch('vault') : toolCall(name, name === 'inner' ? { input: key } : { key });
    });
    const output = [
      ...(step.reasons ? [{ type: 'reasoning', encrypted_content: 'x' }] : []),
      `${label} works`,
      ...made,
      ...(handsOff ? [toolCall('transfer_to_second')] : []),
    ];
    if (!step.fault || faulted.has(label)) return output;
    faulted.add(label);
    return step.fault === 500 ? { status: 500 } : { output, fault: step.fault };
  };
}

function agentOf(plan, baseURL, effects) {
  const model = openaiResponses(plan.search === 'emulated' ? 'gpt-4.1' : 'gpt-5.5', {
    baseURL,
    apiKey: 'k',
    retryDelayMs: 0,
  });
  const tool = (name, options) =>
    functionTool({
      name,
      description: `The ${name} tool.`,
      parameters: z.object({ key: z.string() }),
      ...options,
      execute({ key }, { idempotencyKey }) {
        effects.push({ name, key, idempotencyKey, unsafe: !options?.sideEffects });
        if (name === 'broken') throw new Error('broken');
        return `${name} ${key}`;
      },
    });
  const base = (name) =>
    Agent.builder(name)
      .model(model)
      .instructions(name)
      .modelSettings({ store: false })
      .tool(
        tool('read', { sideEffects: 'none' }),
        tool('retry', { sideEffects: 'idempotent' }),
        tool('pay'),
        tool('broken', { sideEffects: 'none' }),
      )
      .tool(tool('gated', { needsApproval: true }), tool('denied', { needsApproval: true }))
      .tool(
        toolNamespace({
          name: 'vault',
          description: 'The vault.',
          deferLoading: true,
          tools: [tool('open', { needsApproval: true })],
        }),
      )
      .tool(toolSearchTool({ execution: plan.search === 'client' ? 'client' : 'auto' }));
  return base('first')
    .tool(base('inner').build().asTool())
    .handoff(base('second').build(), { filter: plan.filtered ? messagesOnly : undefined })
    .build();
}

/** A store whose process dies at one append: from then on nothing that it writes arrives. */
function dyingStore(store, crash, counter) {
  let isDead = false;
  return {
    ...store,
    async append(lease, batch) {
      const isNow = counter.appends++ === crash?.at;
      if (isDead || (isNow && crash.when === 'before')) throw ((isDead = true), new Error('crash'));
      const status = await store.append(lease, batch);
      if (isNow) throw ((isDead = true), new Error('crash'));
      return status;
    },
  };
}

function decide({ id, kind, toolName, arguments: args }, effects) {
  if (kind === 'approval') return { id, decision: toolName === 'denied' ? 'reject' : 'approve' };
  const happened = effects.some(({ key }) => key === args.key);
  return happened ? { id, decision: 'respond', output: `${toolName} ${args.key}` } : { id, decision: 'approve' };
}

async function play(plan, server, { streamed, crash }) {
  const [store, effects, counter] = [memoryStore(), [], { appends: 0 }];
  let runner = new Runner({ store: dyingStore(store, crash, counter) });
  let committed = [];
  let result;
  while (result?.status !== 'completed') {
    const agent = agentOf(plan, server.url, effects);
    const decisions = result?.interruptions.map((it) => decide(it, effects));
    const [method, args] = result
      ? ['resume', [agent, 'run', { decisions }]]
      : ['run', [agent, 'go', { runId: 'run' }]];
    try {
      result = await (streamed ? runner[`${method}Streamed`](...args).result : runner[method](...args));
    } catch (error) {
      if (error.code !== 'store_failed') throw error;
      [runner, result, committed] = [new Runner({ store }), undefined, await store.read('run')];
    }
  }

  const entries = await store.read('run');
  expect(entries.slice(0, committed.length)).toEqual(committed);
  const unsafe = effects.filter((effect) => effect.unsafe).map((effect) => effect.key);
  expect(unsafe).toEqual([...new Set(unsafe)]);
  const retried = effects.filter(({ name }) => name === 'retry');
  expect(new Set(retried.map((it) => it.idempotencyKey)).size).toBe(new Set(retried.map((it) => it.key)).size);
  const said = (item) => [
    item.type,
    item.name,
    item.arguments,
    item.output,
    item.content?.[0].text,
    item.tools?.length,
  ];
  const outcome = {
    output: result.finalOutput,
    agent: result.lastAgent.name,
    history: result.history.map(said),
    outputs: entries
      .flatMap((entry) => (entry.type === 'call_finished' ? JSON.stringify(said(entry.items[0])) : []))
      .sort(),
    effects: [...new Set(effects.map(({ name, key }) => [name, key].join(' ')))].sort(),
    usage: result.usage,
  };
  return { outcome, appends: counter.appends };
}

test('a run has one outcome, however it is played and wherever it crashes', { timeout: 300_000 }, async () => {
  let crashes = 0;
  const property = fc.asyncProperty(plans, async (plan) => {
    const faulted = new Set();
    await using server = await mockServer(scriptOf(plan, faulted), { check: checkAgainstSchemas });
    const fresh = (mode) => (faulted.clear(), play(plan, server, mode));
    const plain = await fresh({});
    expect((await fresh({ streamed: true })).outcome).toEqual(plain.outcome);
    for (let at = 0; at < plain.appends; at++) {
      for (const when of ['before', 'after']) {
        const crash = { at, when };
        expect((await fresh({ crash, streamed: ++crashes % 3 === 0 })).outcome, JSON.stringify(crash)).toEqual(
          plain.outcome,
        );
      }
    }
    expect(server.refusals).toEqual([]);
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 20),
    endOnFailure: true,
  });
  expect(crashes).toBeGreaterThan(300);
});
