// Code's calls in what is made from a journal: traces, the timeline and a replay.
import { memoryStore, Runner } from 'turnloop';
import { replay } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { newStore } from '../cli/support.ts';
import { traced } from '../otel/support.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentFor, approveAll } from './support.ts';

const CODE = 'await tools.read({ order: 17 }); return tools.pay({ cents: 8900 })';
const gated = () => spyTool('pay', { needsApproval: true });
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function approvedRun(runner, agent) {
  const paused = await runner.run(agent, 'go');
  return { paused, done: await runner.resume(agent, paused.runId, approveAll(paused)) };
}

test('each call has one span under that of the code, however often the code runs', async () => {
  const { runner, paths, everything } = await traced();
  await approvedRun(runner, agentFor(CODE, [spyTool('read'), gated()]));
  expect(paths().filter((path) => path.includes('run_code >'))).toEqual([
    'invoke_agent coder > execute_tool run_code > execute_tool pay',
    'invoke_agent coder > execute_tool run_code > execute_tool read',
  ]);
  expect(everything()).not.toContain('cents');
});

test('the timeline shows the code, and its calls and approvals under it', async () => {
  const { runner, cli } = newStore();
  const { done } = await approvedRun(runner, agentFor(CODE, [spyTool('read'), gated()]));
  const { steps } = JSON.parse((await cli('show', done.runId, '--json')).stdout);
  const under = (parent) => steps.filter((step) => step.parent === parent.id);
  const code = steps.find(({ title }) => title === 'run_code');
  expect(JSON.stringify(code.fields)).toContain(CODE);
  expect(under(code).map(({ title, state }) => `${title}: ${state}`)).toEqual([
    'read (call 1): completed',
    'pay (call 2): completed',
  ]);
  expect(under(under(code)[1]).map(({ kind }) => kind)).toEqual(['question', 'decision']);
});

test('a paused and a finished run replay, in the recorded order and without a tool', async () => {
  const [pay, wait] = [gated(), spyTool('wait', { execute: ({ ms }) => after(ms).then(() => ms) })];
  const agent = agentFor('return tools.pay({ ms: await Promise.race([300, 0].map((ms) => tools.wait({ ms }))) })', [
    pay,
    wait,
  ]);
  const { paused, done } = await approvedRun(new Runner({ store: memoryStore() }), agent);
  expect((await replay(agent, String(paused.state))).state.status).toBe('interrupted');
  expect((await replay(agent, String(done.state))).finalOutput).toBe('pay done');
  expect([pay.runs, wait.runs.length]).toEqual([[{ ms: 0 }], 2]);
});

test('a replay sees that a call from code no longer asks for approval', async () => {
  const { done } = await approvedRun(new Runner({ store: memoryStore() }), agentFor(CODE, [spyTool('read'), gated()]));
  const { message } = await failureOf(replay(agentFor(CODE, [spyTool('read'), spyTool('pay')]), done.state));
  expect(message).toMatch(/run_code\) > step "call 2".*- asks for approval/s);
});

test('a replay has the clock and random numbers of its recording', async () => {
  const code = 'await tools.pay({ id: Math.random(), at: Date.now() }); return [Math.random(), Date.now()]';
  const agent = agentFor(code, [gated()]);
  const { done } = await approvedRun(new Runner({ store: memoryStore() }), agent);
  await after(5);
  expect((await replay(agent, String(done.state))).finalOutput).toBe(done.finalOutput);
});
