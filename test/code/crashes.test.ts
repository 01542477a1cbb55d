// Code is crashed before and after every append. The model must be told the same, with each unsafe effect made once.
import { Agent, memoryStore, Runner } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { open as openPostgres, usePostgres } from '../postgres/setup.ts';
import { hasPostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentFor } from './support.ts';

const WORKS = `const token = Math.random() + ' ' + Date.now();
const first = await tools.read({ key: 'r', token });
console.log(first);
const paid = await Promise.all(['a', 'b'].map(async (key) => [await tools.pay({ key }), await tools.gated({ key: key + 2 })]));
const denied = await tools.denied({ key: 'd' }).catch(() => 'denied');
return [paid, denied, await tools.checked({ key: 'c', token }), await tools.inner({ input: 'go' })];`;
const FAILS = `await Promise.all([tools.pay({ key: 'a' }), tools.gated({ key: 'b' })]);\nnull.x;`;

function agentOf(code, effects) {
  const tool = (name, options) =>
    spyTool(name, { ...options, execute: ({ key }) => (options?.sideEffects ?? effects.push(key), `${name} ${key}`) });
  const tools = [
    tool('read', { sideEffects: 'none' }),
    tool('pay'),
    tool('gated', { needsApproval: true }),
    tool('denied', { needsApproval: true }),
    tool('checked', { reconcile: ({ key }) => (effects.includes(key) ? { output: `checked ${key}` } : undefined) }),
    agentFor('return tools.gated({ key: "i" })', [tool('gated', { needsApproval: true })]).asTool({ name: 'inner' }),
  ];
  const model = scriptedModel(({ input }) =>
    input.length === 1 ? toolCall('run_code', { code }) : JSON.stringify({ told: input.at(-1).output }),
  );
  const output = z.object({ told: z.string() });
  return Agent.builder('outer').model(model).outputSchema(output).tool(codeTool({ tools })).build();
}

async function play(code, store, { crash, isStreamed }) {
  const [runId, effects] = [crypto.randomUUID(), []];
  let appends = 0;
  async function append(lease, batch) {
    const position = appends++;
    if (position > crash?.at || (position === crash?.at && !crash.isSaved)) throw new Error('crash');
    const status = await store.append(lease, batch);
    if (position === crash?.at) throw new Error('crash');
    return status;
  }
  const decide = ({ id, kind, toolName, arguments: { key } }) => {
    if (kind === 'approval') return { id, decision: toolName === 'denied' ? 'reject' : 'approve' };
    return effects.includes(key)
      ? { id, decision: 'respond', output: `${toolName} ${key}` }
      : { id, decision: 'approve' };
  };
  let runner = new Runner({ store: { ...store, append } });
  let result;
  while (result?.status !== 'completed') {
    const agent = agentOf(code, effects);
    const decisions = result?.interruptions.map(decide);
    const [method, args] = result ? ['resume', [agent, runId, { decisions }]] : ['run', [agent, 'go', { runId }]];
    try {
      result = await (isStreamed ? runner[`${method}Streamed`](...args).result : runner[method](...args));
    } catch (error) {
      if (error.code !== 'store_failed') throw error;
      [runner, result] = [new Runner({ store }), undefined];
    }
  }
  return {
    appends,
    outcome: { told: result.finalOutput.told, effects: effects.toSorted((a, b) => a.localeCompare(b)) },
  };
}

function sqlite() {
  const store = sqliteStore(`${scratchDir()}/runs.db`);
  onTestFinished(() => store.close());
  return store;
}

const WORKED = {
  told: '[[["pay a","gated a2"],["pay b","gated b2"]],"denied","checked c","gated i"]\n\nLogs:\nread r',
  effects: ['a', 'a2', 'b', 'b2', 'c', 'i'],
};
const FAILED = { told: expect.stringMatching(/line 2.*pay.*completed.*gated.*completed$/s), effects: ['a', 'b'] };

async function crashEverywhere(code, expected, store, isStreamed = false) {
  const { appends, outcome } = await play(code, store, { isStreamed });
  expect(outcome).toEqual(expected);
  for (let at = 0; at < appends; at++) {
    for (const isSaved of [false, true]) {
      const crashed = await play(code, store, { crash: { at, isSaved }, isStreamed });
      expect(crashed.outcome, `append ${at}, saved: ${isSaved}`).toEqual(expected);
    }
  }
}

const SLOW = { timeout: 240_000 };

test('code that works, streamed, on SQLite', SLOW, () => crashEverywhere(WORKS, WORKED, sqlite(), true));
test('code that fails, in memory', SLOW, () => crashEverywhere(FAILS, FAILED, memoryStore()));

describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
  const server = usePostgres();
  test('code that works', SLOW, () => crashEverywhere(WORKS, WORKED, openPostgres(server.url)));
});
