// Code may catch an error and try again, so what has acted must never look like a plain failure to it.
import { ToolError, workflow } from 'turnloop';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { agentFor } from '../code/support.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { callerOf, delay, flowOf, stored } from './support.ts';

const RETRIERS = {
  code: (tool) => agentFor(`for (let i = 0; i < 3; i++) try { return await tools.${tool.name}({}) } catch {}`, [tool]),
  'a workflow': (tool) => flowOf((flow) => flow.call('first', tool, {}).catch(() => flow.call('second', tool, {}))),
};

describe.each(Object.entries(RETRIERS))('a retry in %s', (_, retrying) => {
  test('does not repeat a call whose output guardrail failed without a verdict', async () => {
    let checks = 0;
    const flaky = { name: 'flaky', check: () => (checks++ === 0 ? Promise.reject(new Error('down')) : undefined) };
    const [runner, pay] = [stored(), spyTool('pay', { outputGuardrails: [flaky] })];
    const agent = retrying(pay);
    await failureOf(runner.run(agent, 'go', { runId: 'run' }));
    const { interruptions } = await runner.resume(agent, 'run');
    expect([interruptions.map(({ kind }) => kind), pay.runs.length]).toEqual([['unknown_outcome'], 1]);
  });

  test('does not repeat a call whose result cannot be saved, and a person gives that result', async () => {
    const [runner, pay] = [stored(), spyTool('pay', { execute: () => new Response('ok') })];
    const agent = retrying(pay);
    const { runId, interruptions } = await runner.run(agent, 'go');
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', reason: expect.stringContaining('a Response') }]);
    const decisions = [{ id: interruptions[0].id, decision: 'respond', output: 'paid' }];
    expect((await runner.resume(agent, runId, { decisions })).finalOutput).toBe('paid');
    expect(pay.runs).toHaveLength(1);
  });

  test.each(['unsafe', 'idempotent'])(
    'does not repeat a workflow that timed out after an %s step, and approving goes on inside it',
    async (sideEffects) => {
      const [runner, booked] = [stored(), []];
      let looks = 0;
      async function run(flow) {
        await flow.step('flight', () => booked.push('flight'), { sideEffects });
        return flow.step('look', () => (++looks === 1 ? delay(900) : 'seen'), { sideEffects: 'none' });
      }
      const agent = retrying(workflow({ name: 'trip', run }).asTool({ timeoutMs: 300 }));
      const { runId, interruptions } = await runner.run(agent, 'go');
      expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'trip' }]);
      const decisions = [{ id: interruptions[0].id, decision: 'approve' }];
      expect([(await runner.resume(agent, runId, { decisions })).finalOutput, booked]).toEqual(['seen', ['flight']]);
    },
  );
});

test.each([
  ['the output', async (flow, pay) => (await flow.step('pay', pay), new Map())],
  ['an idempotent step', (flow, pay) => flow.step('pay', () => (pay(), new Map()), { sideEffects: 'idempotent' })],
])('no catch sees that %s of an inner workflow is not JSON', async (_, run) => {
  let paid = 0;
  const inner = workflow({ name: 'inner', run: (flow) => run(flow, () => paid++) });
  const outer = flowOf((flow) => flow.run('first', inner, {}).catch(() => flow.run('second', inner, {})));
  expect([(await failureOf(stored().run(outer, {}))).message, paid]).toEqual([expect.stringContaining('not JSON'), 1]);
});

test.each([
  ['fails', () => Promise.reject(new ToolError('Full.')), undefined],
  ['times out', () => delay(900), 300],
])('a model hears of the steps that ran at any depth, when its workflow %s', async (_, hotel, timeoutMs) => {
  async function run(flow) {
    await flow.step('flight', () => 1);
    await flow.step('hotel', hotel, { sideEffects: 'none' });
  }
  const outer = flowOf((flow) => flow.run('trip', workflow({ name: 'inner', run }), {}));
  const { finalOutput } = await stored().run(callerOf(outer.asTool({ timeoutMs })), 'go');
  expect(finalOutput).toContain('flight (completed)');
});

test("a model whose code fails hears what an approver's edit made of its call", async () => {
  const pay = spyTool('pay', { parameters: z.object({ cents: z.number() }), needsApproval: true });
  const [runner, agent] = [stored(), agentFor('await tools.pay({ cents: 1900 }); null.x', [pay])];
  const { runId, interruptions } = await runner.run(agent, 'go');
  const decisions = [{ id: interruptions[0].id, decision: 'approve', arguments: { cents: 500 } }];
  expect((await runner.resume(agent, runId, { decisions })).finalOutput).toContain('pay({"cents":500}): completed');
});

test.each([0, 50])('a step that nothing awaits and that fails after %i ms fails every try at the run', async (ms) => {
  const flow = flowOf((flow) => {
    const main = flow.step('main', () => 1);
    void flow.step('audit', async () => Promise.reject((ms && (await delay(ms)), new ToolError('No audit.'))));
    return main;
  });
  const runner = stored();
  await failureOf(runner.run(flow, {}, { runId: 'run' }));
  expect(await failureOf(runner.resume(flow, 'run'))).toMatchObject({ message: 'No audit.', subject: 'audit' });
});

test('an input that a resume would read differently is refused before any step', async () => {
  const id = z
    .string()
    .default(() => crypto.randomUUID())
    .transform((it) => `order-${it}`);
  const flow = flowOf((flow, input) => flow.step('pay', () => input.id), { input: z.object({ id }) });
  expect((await failureOf(stored().run(flow, {}))).message).toMatch(/differently each time.*in a step/);
  expect((await stored().run(flow, { id: '17' })).finalOutput).toBe('order-17');
});
