import { Agent, memoryStore, Runner, toolNamespace, waitFor } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentFor, approveAll, told } from './support.ts';

const gated = (name = 'pay', options = {}) => spyTool(name, { needsApproval: true, ...options });
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

test('approvals are asked together with the real arguments, and a rejection is an exception', async () => {
  const pay = gated();
  const code =
    'return Promise.all([1, 2, 3].map((n) => tools.pay({ cents: n * 100 }).catch((error) => error.message)))';
  const agent = agentFor(code, [pay]);
  const paused = await Runner.run(agent, 'go');
  const asked = paused.interruptions.map((it) => [it.toolName, it.arguments.cents]);
  expect(asked).toEqual([
    ['pay', 100],
    ['pay', 200],
    ['pay', 300],
  ]);
  const [first, second, third] = paused.interruptions;
  const decisions = [
    approve(first, { arguments: { cents: 50 } }),
    { id: second.id, decision: 'reject', reason: 'Too much.' },
    { id: third.id, decision: 'respond', output: { paid: 'by hand' } },
  ];
  const done = await Runner.resume(agent, reload(paused), { decisions });
  const [returned, ...notes] = done.finalOutput.split('\n\n');
  expect(JSON.parse(returned)).toEqual(['pay done', expect.stringContaining('Too much.'), { paid: 'by hand' }]);
  expect(notes).toEqual([
    'An approver changed the arguments of these calls:\n- pay({"cents":100}) ran with {"cents":50}',
  ]);
  expect(pay.runs).toEqual([{ cents: 50 }]);
});

test('no catch or finally sees a pause, and neither calls nor logs are repeated', async () => {
  const [pay, note] = [gated(), spyTool('note')];
  const code = `console.log('start'); await tools.note({ at: 'start' });
    try { await tools.pay(); await tools.pay(); } catch { await tools.note({ at: 'catch' }) } finally { await tools.note({ at: 'end' }) }
    return 1`;
  const agent = agentFor(code, [pay, note]);
  let result = await Runner.run(agent, 'go');
  for (let pause = 0; pause < 2; pause++) {
    expect(note.runs).toEqual([{ at: 'start' }]);
    result = await Runner.resume(agent, reload(result), approveAll(result));
  }
  expect([result.finalOutput, note.runs.length, pay.runs.length]).toEqual(['1\n\nLogs:\nstart', 2, 2]);
});

test('the clock, random numbers and order of results are the same after a pause', async () => {
  const [pay, wait] = [gated(), spyTool('wait', { execute: ({ ms }) => after(ms).then(() => ms) })];
  const code = `const seen = { start: Date.now(), random: [Math.random(), Math.random()], order: [] };
    await Promise.all([200, 0].map(async (ms) => seen.order.push(await tools.wait({ ms }), +new Date())));
    await tools.pay(seen);
    return seen`;
  const agent = agentFor(code, [pay, wait]);
  const before = Date.now();
  const paused = await Runner.run(agent, 'go');
  const seen = paused.interruptions[0].arguments;
  const done = await Runner.resume(agent, reload(paused), approveAll(paused));
  expect(JSON.parse(done.finalOutput)).toEqual(seen);
  expect([seen.order[0], seen.order[2]]).toEqual([0, 200]);
  expect(seen.start).toBeGreaterThanOrEqual(before);
  expect(seen.order[3]).toBeGreaterThan(seen.start);
  expect(new Set([...seen.random, Number(await told('return Math.random()'))]).size).toBe(3);
});

test('work that is done again after a pause does not count against timeoutMs', async () => {
  const [code, pay] = ['for (let i = 0; i < 2e7; i++); return tools.pay()', gated()];
  const paused = await Runner.run(agentFor(code, [pay], { timeoutMs: 50_000 }), 'go');
  const done = await Runner.resume(agentFor(code, [pay], { timeoutMs: 150 }), reload(paused), approveAll(paused));
  expect(done.finalOutput).toBe('pay done');
});

test('code that fails leaves no approval open', async () => {
  const pay = gated();
  const result = await Runner.run(agentFor('tools.pay(); await tools.note(); null.x', [pay, spyTool('note')]), 'go');
  expect([result.status, result.interruptions, pay.runs]).toEqual(['completed', [], []]);
  expect(result.finalOutput).toMatch(/not undone:\n- note\({}\): completed$/);
});

test.each([
  ['other arguments', 'await tools.note({ isNew: "added" in tools }); await tools.pay()'],
  ['another tool', 'await (tools.added ?? tools.note)(); await tools.pay()'],
  ['no call', 'await tools.note(); if (!tools.added) await tools.pay()'],
])('code that asks for %s after a pause is stopped', async (_name, code) => {
  const [pay, note, added] = [gated(), spyTool('note'), spyTool('added')];
  const paused = await Runner.run(agentFor(code, [pay, note]), 'go');
  const done = await Runner.resume(agentFor(code, [pay, note, added]), reload(paused), approveAll(paused));
  expect(done.finalOutput).toMatch(/took another path.*already ran.*- note/s);
  expect([pay.runs.length, note.runs.length, added.runs.length]).toEqual([0, 1, 0]);
});

test('a tool that has gone still gives its saved result, but an open call needs its tool', async () => {
  const runner = new Runner({ store: memoryStore() });
  const code = 'return [await tools.note(), await tools.bank.pay()]';
  const bank = (tool) => toolNamespace({ name: 'bank', description: 'The bank.', tools: [tool] });
  const paused = await runner.run(agentFor(code, [spyTool('note'), bank(gated())]), 'go');
  const error = await failureOf(runner.resume(agentFor(code, []), paused.runId, approveAll(paused)));
  expect(error.code).toBe('tool_missing');
  const renamed = gated('send', { formerNames: ['pay'] });
  const again = await runner.resume(agentFor(code, [bank(renamed)]), paused.runId, approveAll(paused));
  expect([again.interruptions.map(({ reason }) => reason), renamed.runs]).toEqual([
    [expect.stringContaining('changed')],
    [],
  ]);
  const done = await runner.resume(agentFor(code, [bank(renamed)]), paused.runId, approveAll(again));
  expect(done.finalOutput).toBe('["note done","send done"]');
});

test('a tool that was disabled during the pause does not run', async () => {
  const pay = gated('pay', { isEnabled: ({ context }) => context });
  const agent = agentFor('return tools.pay()', [pay]);
  const paused = await Runner.run(agent, 'go', { context: true });
  const done = await Runner.resume(agent, reload(paused), { ...approveAll(paused), context: false });
  expect(done.finalOutput).toContain('not available now');
  expect(pay.runs).toEqual([]);
});

test('a call may wait for a signal', async () => {
  const runner = new Runner({ store: memoryStore() });
  const agent = agentFor('return (await tools.track()).city', [spyTool('track', { execute: () => waitFor('parcel') })]);
  const { runId, waits } = await runner.run(agent, 'go');
  expect(waits).toEqual([{ key: 'parcel' }]);
  await runner.runs.signal(runId, 'parcel', { city: 'Oslo' });
  expect((await runner.resume(agent, runId)).finalOutput).toBe('Oslo');
});

test('an unsafe call that times out goes to a person, so that a retry loop cannot repeat it', async () => {
  const pay = spyTool('pay', { timeoutMs: 20, execute: never });
  const paused = await Runner.run(agentFor('for (;;) try { return await tools.pay() } catch {}', [pay]), 'go');
  expect([paused.interruptions.map(({ kind }) => kind), pay.runs.length]).toEqual([['unknown_outcome'], 1]);
});

test.each([false, true])("a session's next run asks an inner tool's reconcile (deferred: %s)", async (deferLoading) => {
  const runner = new Runner({ store: memoryStore() });
  let found;
  const pay = spyTool('pay', { deferLoading, timeoutMs: 20, execute: never, reconcile: () => found });
  const model = scriptedModel([toolCall('run_code', { code: 'await tools.pay()' }), 'ok']);
  const agent = Agent.builder('a')
    .model(model)
    .tool(codeTool({ tools: [pay] }))
    .build();
  const { runId } = await runner.run(agent, 'go', { session: 's' });
  await runner.runs.cancel(runId);
  found = { output: 'receipt 7' };
  await runner.run(agent, 'again', { session: 's' });
  expect(JSON.stringify(model.requests.at(-1).input)).toContain('receipt 7');
});

test("the agent's output schema is not applied to what its code returns", async () => {
  const model = scriptedModel([toolCall('run_code', { code: 'return tools.pay()' }), '{"ok":true}']);
  const agent = Agent.builder('a')
    .model(model)
    .outputSchema(z.object({ ok: z.boolean() }))
    .tool(codeTool({ tools: [gated()] }))
    .build();
  const paused = await Runner.run(agent, 'go');
  const done = await Runner.resume(agent, reload(paused), approveAll(paused));
  expect([done.finalOutput, done.toolCalls[0].output]).toEqual([{ ok: true }, 'pay done']);
});
