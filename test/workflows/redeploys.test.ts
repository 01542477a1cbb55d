import { waitFor } from 'turnloop';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { approve, failureOf } from '../support/serve.ts';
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

test('runner.check names a run whose input no longer fits', async () => {
  const taking = (input) => flowOf((flow) => flow.waitFor('go'), { input });
  const runner = stored();
  await runner.run(taking(z.object({ order: z.string() })), { order: '17' }, { runId: 'run' });
  expect(await runner.check([taking(z.object({ id: z.string() }))])).toMatchObject([{ code: 'invalid_input' }]);
});

test('a mended input to an inner workflow lets the run go on', async () => {
  const inner = flowOf((_flow, n) => n, { name: 'inner', input: z.number() });
  const [runner, passing] = [stored(), (input) => flowOf((flow) => flow.run('a', inner, input))];
  expect((await failureOf(runner.run(passing('x'), {}, { runId: 'run' }))).message).toContain('does not fit');
  expect((await runner.resume(passing(1), 'run')).finalOutput).toBe(1);
});

// Until the function returns, a dropped step cannot be told from one that was moved further down.
describe('a dropped step that was only waiting', () => {
  const next = flowOf((flow) => flow.waitFor('go'));

  async function finish(runner) {
    await runner.runs.signal('run', 'go', 'done');
    expect(await runner.resume(next, 'run')).toMatchObject({ finalOutput: 'done', waits: [], interruptions: [] });
    expect(await runner.runs.pending()).toEqual([]);
  }

  test.each([
    ['a sleep that is due', (flow) => flow.sleep('dropped', 100)],
    ['a signal that has come', (flow) => flow.waitFor('dropped')],
  ])('stays open until the function returns, and does not keep waking the run: %s', async (_, dropped) => {
    const runner = stored();
    const { waits } = await runner.run(flowOf(dropped), {}, { runId: 'run' });
    await runner.runs.signal('run', 'dropped');
    await delay(110);
    await runner.resumeReady([next]);
    expect(await runner.resumeReady([next])).toEqual([]);
    expect((await runner.runs.get('run')).waits).toEqual([waits[0], { key: 'go' }]);
    await finish(runner);
  });

  test.each([false, true])('keeps its question until then, and never runs (approved: %s)', async (isApproved) => {
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const { interruptions } = await runner.run(
      flowOf((flow) => flow.call('pay', pay)),
      {},
      { runId: 'run' },
    );
    expect((await runner.resume(next, 'run')).interruptions).toEqual(interruptions);
    if (isApproved) await runner.runs.decide('run', [approve(interruptions[0])]);
    await finish(runner);
    expect(pay.runs).toEqual([]);
  });

  test('keeps its approval if it was only moved', async () => {
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const { interruptions } = await runner.run(
      flowOf((flow) => flow.call('pay', pay)),
      {},
      { runId: 'run' },
    );
    const moved = flowOf((flow) => flow.waitFor('go').then(() => flow.call('pay', pay)));
    await runner.resume(moved, 'run', { decisions: [approve(interruptions[0])] });
    expect(pay.runs).toEqual([]);
    await runner.runs.signal('run', 'go');
    expect([(await runner.resume(moved, 'run')).finalOutput, pay.runs.length]).toEqual(['pay done', 1]);
  });

  test('does not take the signal that the new code waits for', async () => {
    const [runner, ship] = [stored(), spyTool('ship', { execute: () => waitFor('go') })];
    await runner.run(
      flowOf((flow) => flow.call('ship', ship)),
      {},
      { runId: 'run' },
    );
    await finish(runner);
  });
});

test('a call that is held back keeps the arguments that it was given', async () => {
  const pay = spyTool('pay');
  const runner = await crashedIn(
    'mail',
    flowOf((flow) => flow.step('mail', () => 1)),
  );
  const redeployed = flowOf((flow) => {
    const args = {};
    const calls = ['a', 'b'].map((to) => flow.call(to, pay, Object.assign(args, { to })));
    return Promise.all([...calls, flow.step('mail', () => 1, { reconcile: () => ({ output: 1 }) })]);
  });
  await runner.resume(redeployed, 'run');
  expect(pay.runs).toEqual([{ to: 'a' }, { to: 'b' }]);
});
