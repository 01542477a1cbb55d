import { expect, test, vi } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, crashedIn, delay, flowOf, stored } from './support.ts';

/** A run of `body`, paused after it, with the signal that lets it go on. */
async function pausedAfter(body) {
  const runner = stored();
  const claim = flowOf((flow) => body(flow).then(() => flow.waitFor('go')));
  await runner.run(claim, {}, { runId: 'run' });
  await runner.runs.signal('run', 'go');
  return runner;
}

test('steps may be added, dropped and reordered', async () => {
  const ran = [];
  const inTurn = async (flow, ...names) => {
    const values = [];
    for (const name of names) values.push(await flow.step(name, () => ran.push(name)));
    return values;
  };
  const runner = await pausedAfter((flow) => inTurn(flow, 'a', 'b', 'c'));
  const next = flowOf((flow) => inTurn(flow, 'c', 'new', 'a'));
  expect((await runner.resume(next, 'run')).finalOutput).toEqual([3, 4, 1]);
  expect(ran).toEqual(['a', 'b', 'c', 'new']);
});

test.each([
  ['an agent', (flow) => flow.run('a', agentOf().agent, 'Go.')],
  ['a sleep', (flow) => flow.sleep('a', 0)],
  ['another tool', (flow) => flow.call('a', spyTool('other'))],
])('a call that has become %s is refused, and the old code can go on', async (_, changed) => {
  const old = (flow) => flow.call('a', spyTool('pay'));
  const runner = await pausedAfter(old);
  expect((await failureOf(runner.resume(flowOf(changed), 'run'))).message).toMatch(/"a" was saved as.*another name/);
  expect((await runner.resume(flowOf(old), 'run')).finalOutput).toBe('pay done');
});

test('a renamed workflow needs its former name', async () => {
  const runner = await pausedAfter((flow) => flow.step('a', () => 1));
  const renamed = (options) => flowOf((flow) => flow.step('a', () => 2), { name: 'refund', ...options });
  expect((await failureOf(runner.resume(renamed(), 'run'))).code).toBe('agent_missing');
  expect((await runner.resume(renamed({ formerNames: ['claim'] }), 'run')).finalOutput).toBe(1);
});

test('a dropped step that had started is an unknown outcome, and its successor waits for the decision', async () => {
  const pay = vi.fn(() => 'paid');
  const named = (name) => flowOf((flow) => flow.step(name, pay));
  const runner = await crashedIn('pay', named('pay'));
  const { interruptions } = await runner.resume(named('charge'), 'run');
  expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
  expect(pay).toHaveBeenCalledOnce();
  const decisions = [{ id: interruptions[0].id, decision: 'reject' }];
  expect((await runner.resume(named('charge'), 'run', { decisions })).finalOutput).toBe('paid');
});

test('a run does not complete past a dropped step that had started', async () => {
  const old = flowOf((flow) => flow.step('pay', () => 'paid'));
  const [runner, next] = [await crashedIn('pay', old), flowOf(() => 'nothing to do')];
  const { interruptions } = await runner.resume(next, 'run');
  const decisions = [{ id: interruptions[0].id, decision: 'respond', output: 'paid' }];
  expect((await runner.resume(next, 'run', { decisions })).finalOutput).toBe('nothing to do');
});

test('a step that was unsafe when it started is not repeated because it is now called safe', async () => {
  const pay = vi.fn();
  const marked = (sideEffects) => flowOf((flow) => flow.step('pay', pay, { sideEffects }));
  const runner = await crashedIn('pay', marked('unsafe'));
  expect((await runner.resume(marked('idempotent'), 'run')).interruptions).toHaveLength(1);
  expect(pay).toHaveBeenCalledOnce();
});

test.each([
  ['sleep that is due', (flow) => flow.sleep('dropped', 100)],
  ['signal that has come', (flow) => flow.waitFor('dropped')],
])('a dropped %s does not keep waking the run', async (_, dropped) => {
  const [runner, next] = [stored(), flowOf((flow) => flow.waitFor('go'))];
  await runner.run(flowOf(dropped), {}, { runId: 'run' });
  await runner.runs.signal('run', 'dropped');
  await delay(110);
  await runner.resumeReady([next]);
  expect(await runner.resumeReady([next])).toEqual([]);
  expect((await runner.runs.get('run')).waits).toEqual([{ key: 'go' }]);
});

test('nobody is asked to approve a dropped call', async () => {
  const runner = stored();
  const old = flowOf((flow) => flow.call('pay', spyTool('pay', { needsApproval: true })));
  await runner.run(old, {}, { runId: 'run' });
  const next = flowOf((flow) => flow.waitFor('go'));
  expect((await runner.resume(next, 'run')).interruptions).toEqual([]);
});
