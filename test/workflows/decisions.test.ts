import { ToolError } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { approve } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, crashedIn, delay, flowOf, range, stored } from './support.ts';

describe('approvals', () => {
  test('those of calls and of agents are asked together, and each is answered alone', async () => {
    const pay = spyTool('pay', { needsApproval: true });
    const { agent } = agentOf([toolCall('pay', { n: 3 }), 'Paid.'], pay);
    const claim = flowOf((flow) =>
      Promise.all([
        flow.call('one', pay, { n: 1 }),
        flow.call('two', pay, { n: 2 }).catch((error) => error instanceof ToolError && error.message),
        flow.run('three', agent, 'Go.'),
      ]),
    );
    const runner = stored();
    const { runId, interruptions } = await runner.run(claim, {});
    expect(interruptions.map((it) => it.arguments)).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
    const [one, two, three] = interruptions;
    const partly = await runner.resume(claim, runId, { decisions: [approve(one, { arguments: { n: 10 } })] });
    expect(partly.interruptions).toEqual([two, three]);
    await runner.runs.decide(runId, [{ id: two.id, decision: 'reject', reason: 'Too much.' }, approve(three)]);
    const { finalOutput } = await runner.resume(claim, runId);
    expect(finalOutput).toEqual(['pay done', expect.stringContaining('Too much.'), 'Paid.']);
    expect(pay.runs).toEqual([{ n: 10 }, { n: 3 }]);
  });

  test('a call runs with what was approved, whatever the code passes after the resume', async () => {
    let cents = 0;
    const pay = spyTool('pay', { needsApproval: true });
    const [runner, claim] = [stored(), flowOf((flow) => flow.call('pay', pay, { cents: ++cents }))];
    const { runId, interruptions } = await runner.run(claim, {});
    await runner.resume(claim, runId, { decisions: interruptions.map((it) => approve(it)) });
    expect(pay.runs).toEqual([{ cents: 1 }]);
  });

  test('“always” covers later calls to that tool only', async () => {
    const [pay, wipe] = ['pay', 'wipe'].map((name) => spyTool(name, { needsApproval: true }));
    const claim = flowOf(async (flow) => {
      for (const n of range(3)) await flow.call(`pay ${n}`, pay, { n });
      await flow.call('wipe', wipe);
    });
    const runner = stored();
    const { runId, interruptions } = await runner.run(claim, {});
    const next = await runner.resume(claim, runId, { decisions: [approve(interruptions[0], { always: true })] });
    expect([pay.runs.length, next.interruptions.map((it) => it.toolName)]).toEqual([3, ['wipe']]);
  });

  test('a decision takes effect while another step is still at work', async () => {
    const paid = Promise.withResolvers();
    const pay = spyTool('pay', { needsApproval: true, execute: () => paid.resolve() });
    const claim = flowOf((flow) => Promise.all([flow.call('pay', pay), flow.step('slow', () => paid.promise)]));
    const runner = stored();
    const running = runner.run(claim, {}, { runId: 'run' });
    await expect.poll(() => runner.runs.pending()).toHaveLength(1);
    await runner.runs.decide('run', [approve((await runner.runs.pending())[0])]);
    expect((await running).status).toBe('completed');
  });
});

describe('a step that started and left no outcome', () => {
  const paying = (pay, options) => flowOf((flow) => flow.step('pay', pay, options).catch((error) => error.message));

  test.each([
    [{ decision: 'approve' }, 'paid', 2],
    [{ decision: 'respond', output: { id: 7 } }, { id: 7 }, 1],
    [{ decision: 'respond', output: '7' }, '7', 1],
    [{ decision: 'reject' }, expect.stringContaining('may still have taken effect'), 1],
  ])('waits for a decision: %j', async (answer, output, attempts) => {
    const pay = vi.fn(() => 'paid');
    const runner = await crashedIn('pay', paying(pay));
    await runner.resume(paying(pay), 'run');
    const { interruptions } = await runner.resume(paying(pay), 'run');
    const { idempotencyKey } = pay.mock.calls[0][0];
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay', idempotencyKey }]);
    const done = await runner.resume(paying(pay), 'run', { decisions: [{ id: interruptions[0].id, ...answer }] });
    expect([done.finalOutput, pay.mock.calls.length]).toEqual([output, attempts]);
  });

  test.each(['none', 'idempotent'])('runs again under the same key with sideEffects %s', async (sideEffects) => {
    const keys = [];
    const claim = paying((ctx) => keys.push(ctx.idempotencyKey), { sideEffects });
    expect((await (await crashedIn('pay', claim)).resume(claim, 'run')).finalOutput).toBe(2);
    expect(keys[1]).toBe(keys[0]);
  });

  test('is settled by reconcile', async () => {
    const ledger = new Map();
    const pay = vi.fn((ctx) => void ledger.set(ctx.idempotencyKey, 'receipt'));
    const claim = paying(pay, { reconcile: (ctx) => ({ output: ledger.get(ctx.idempotencyKey) }) });
    expect((await (await crashedIn('pay', claim)).resume(claim, 'run')).finalOutput).toBe('receipt');
    expect(pay).toHaveBeenCalledOnce();
  });

  test.each([[() => {}], [() => Promise.reject(new Error('down'))]])(
    'is left to a person when reconcile finds nothing',
    async (reconcile) => {
      const pay = vi.fn();
      const runner = await crashedIn('pay', paying(pay, { reconcile }));
      runner.on('warning', () => {});
      expect((await runner.resume(paying(pay, { reconcile }), 'run')).interruptions).toHaveLength(1);
      expect(pay).toHaveBeenCalledOnce();
    },
  );

  test('an unsafe step’s timeout is one too, which no catch sees', async () => {
    const { interruptions } = await stored().run(paying(never, { timeoutMs: 5 }), {});
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
  });

  test('holds the same step back in the session’s next run', async () => {
    const pay = vi.fn(never);
    const [runner, claim] = [stored(), paying(pay, { timeoutMs: 5 })];
    await runner.runs.cancel((await runner.run(claim, {}, { session: 'chat' })).runId);
    const { interruptions } = await runner.run(claim, {}, { session: 'chat' });
    expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
    expect(pay).toHaveBeenCalledOnce();
  });

  test('an error in the function does not hide it', async () => {
    const claim = flowOf((flow) => Promise.all([flow.step('pay', never, { timeoutMs: 20 }), Promise.reject()]));
    expect((await stored().run(claim, {})).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
  });
});

describe('under fan-out', () => {
  const fanOut = (agent, options) =>
    flowOf((flow) => Promise.all(range(10).map((n) => flow.run(`job ${n}`, agent, `n${n}`))), options);

  test.each([
    [{ concurrency: 3 }, {}],
    [{}, { toolConcurrency: 3 }],
  ])('no more agents run at once than the cap: %j %j', async (ofWorkflow, ofRun) => {
    let [active, most] = [0, 0];
    const { agent } = agentOf(async () => {
      most = Math.max(most, ++active);
      await delay(20);
      return `${active--}`;
    });
    expect((await stored().run(fanOut(agent, ofWorkflow), {}, ofRun)).finalOutput).toHaveLength(10);
    expect(most).toBe(3);
  });

  test('a cap of one does not deadlock nested workflows and tools', async () => {
    const script = ({ input }) => (input.length === 1 ? toolCall('look_up') : 'Found.');
    const inner = fanOut(agentOf(script, spyTool('look_up')).agent, { name: 'inner' });
    const outer = flowOf((flow) => Promise.all([flow.run('a', inner, {}), flow.call('b', inner.asTool())]));
    expect((await stored().run(outer, {}, { toolConcurrency: 1 })).finalOutput.flat()).toHaveLength(20);
  });

  test('once the tokens are spent nothing new starts, and a larger budget finishes the rest', async () => {
    const { agent, requests } = agentOf();
    const [runner, claim] = [stored(), fanOut(agent, { concurrency: 2 })];
    const paused = await runner.run(claim, {}, { budget: { tokens: 45 } });
    expect(paused.interruptions).toMatchObject([{ kind: 'budget' }]);
    expect(requests.length).toBeOneOf([3, 4]);
    const done = await runner.resume(claim, paused.runId, { budget: { tokens: 1000 } });
    expect([done.finalOutput, requests.length]).toEqual([range(10).map((n) => `N${n}`), 10]);
  });

  test('no more tools run than the budget allows, and each approval grants it again', async () => {
    const pay = spyTool('pay');
    const claim = flowOf((flow) => Promise.all(range(8).map((n) => flow.call(`pay ${n}`, pay, { n }))));
    const runner = stored();
    let result = await runner.run(claim, {}, { budget: { toolCalls: 3 } });
    const counts = [pay.runs.length];
    while (result.status === 'interrupted' && counts.length < 5) {
      result = await runner.resume(claim, result.runId, { decisions: result.interruptions.map((it) => approve(it)) });
      counts.push(pay.runs.length);
    }
    expect(counts).toEqual([3, 6, 8]);
  });

  test('nor do the agents’ tools run past the budget', async () => {
    const pay = spyTool('pay');
    const { agent } = agentOf(({ input }) => (input.length === 1 ? toolCall('pay') : 'Paid.'), pay);
    const [runner, claim] = [stored(), fanOut(agent)];
    const { runId, interruptions } = await runner.run(claim, {}, { budget: { toolCalls: 3 } });
    expect([interruptions.map((it) => it.kind), pay.runs.length]).toEqual([['budget'], 3]);
    const { status } = await runner.resume(claim, runId, { budget: { toolCalls: 100 } });
    expect([status, pay.runs.length]).toEqual(['completed', 10]);
  });

  test('a spent budget also holds a plain step back', async () => {
    const [{ agent }, send] = [agentOf(), vi.fn()];
    const claim = flowOf((flow) => flow.run('a', agent, 'Go.').then(() => flow.step('send', send)));
    expect((await stored().run(claim, {}, { budget: { tokens: 1 } })).status).toBe('interrupted');
    expect(send).not.toHaveBeenCalled();
  });
});
