// A step that has not started must not start for code that has failed, or is about to fail again.
import { Agent, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { agentFor } from '../code/support.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, callerOf, DAY, delay, flowOf, range, stored } from './support.ts';

const approvals = async (runner) => (await runner.runs.pending()).map(({ id }) => ({ id, decision: 'approve' }));

/** Each takes a while to find out, by `isFraud()`, whether it fails the run. */
const CHECKS = {
  "a workflow that is an agent's tool"(isFraud) {
    async function run() {
      if (await isFraud()) throw new Error('Fraud.');
      return 'Fine.';
    }
    return (flow) => flow.run('check', callerOf(workflow({ name: 'fraud', run }).asTool()), 'go');
  },
  "an agent's input guardrail"(isFraud) {
    const check = async () => ((await isFraud()) ? { block: 'Fraud.' } : undefined);
    const builder = Agent.builder('checker').model(scriptedModel(() => 'Fine.'));
    return (flow) => flow.run('check', builder.inputGuardrail({ name: 'fraud', check }).build(), 'go');
  },
  "a tool's input guardrail"(isFraud) {
    const check = async () => ((await isFraud()) ? { block: 'Fraud.' } : undefined);
    return (flow) => flow.call('check', spyTool('score', { inputGuardrails: [{ name: 'fraud', check }] }), {});
  },
  "a workflow's schema"(isFraud) {
    const input = z.string().refine(async () => !(await isFraud()));
    return (flow) => flow.run('check', workflow({ name: 'fraud', input, run() {} }), 'go');
  },
};

describe.each(Object.entries(CHECKS))('when %s has failed the run', (_, checkOf) => {
  test('the step beside it waits on each resume, until that check passes', async () => {
    let isFraud = true;
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const check = checkOf(() => delay(20).then(() => isFraud));
    const claim = flowOf((flow) => Promise.all([flow.call('pay', pay, {}), check(flow)]));
    await failureOf(runner.run(claim, {}, { runId: 'run' }));
    await failureOf(runner.resume(claim, 'run', { decisions: await approvals(runner) }));
    await failureOf(runner.resume(claim, 'run'));
    expect(pay.runs).toEqual([]);
    isFraud = false;
    expect([(await runner.resume(claim, 'run')).status, pay.runs.length]).toEqual(['completed', 1]);
  });
});

const withdrawal = (flow) => flow.waitFor('withdrawn').then(() => Promise.reject(new Error('Withdrawn.')));

test.each([
  ['a signal', withdrawal],
  ["a nested workflow's signal", (flow) => flow.run('watch', workflow({ name: 'watch', run: withdrawal }), {})],
])('%s that has come by the time of an approval stops the call', async (_, watch) => {
  const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
  const claim = flowOf((flow) => Promise.race([watch(flow), flow.call('pay', pay, {})]));
  const { runId } = await runner.run(claim, {});
  await runner.runs.signal(runId, 'withdrawn', true);
  const { message } = await failureOf(runner.resume(claim, runId, { decisions: await approvals(runner) }));
  expect([message, pay.runs]).toEqual([expect.stringContaining('Withdrawn.'), []]);
});

test('a step that is still queued when the function returns does not start', async () => {
  const pay = spyTool('pay');
  const claim = flowOf((flow) =>
    Promise.race([flow.step('first', () => 1), flow.step('second', () => delay(50)), flow.call('pay', pay, {})]),
  );
  const { code } = await failureOf(stored().run(claim, {}, { toolConcurrency: 1 }));
  expect([code, pay.runs]).toEqual(['invalid_config', []]);
});

/** The ways to a payment that needs approval. */
const PAYERS = {
  'a call': (pay) => (flow) => flow.call('pay', pay, {}),
  'an agent': (pay) => (flow) => flow.run('payer', callerOf(pay), 'go'),
  'a nested workflow': (pay) => (flow) => flow.run('payer', flowOf(PAYERS['a call'](pay)), {}),
  'two nested workflows': (pay) => (flow) => flow.call('payer', flowOf(PAYERS['a nested workflow'](pay)).asTool(), {}),
};

describe.each(Object.entries(PAYERS))('a payment that is approved in %s', (_, payerOf) => {
  const payTool = () => spyTool('pay', { needsApproval: true });

  test('is not made when a nested workflow returns on a withdrawal, and the code then throws', async () => {
    const [runner, pay] = [stored(), payTool()];
    const watch = flowOf((flow) => flow.waitFor('withdrawn'));
    const withdrawn = (flow) => flow.run('watch', watch, {}).then(() => Promise.reject(new Error('Withdrawn.')));
    const claim = flowOf((flow) => Promise.race([payerOf(pay)(flow), withdrawn(flow)]));
    const { runId } = await runner.run(claim, {});
    await runner.runs.signal(runId, 'withdrawn', true);
    const { message } = await failureOf(runner.resume(claim, runId, { decisions: await approvals(runner) }));
    expect([message, pay.runs]).toEqual([expect.stringContaining('Withdrawn.'), []]);
  });

  test.each([
    ['Fraud.', 0],
    ['Fine.', 1],
  ])('waits until the code has read the answer "%s" of the step that had failed', async (output, payments) => {
    const [runner, pay] = [stored(), payTool()];
    const { agent } = agentOf([{ status: 401 }, { output, delayMs: 20 }]);
    async function check(flow) {
      if ((await flow.run('check', agent, 'go')) === 'Fraud.') throw new Error('Fraud.');
    }
    const claim = flowOf((flow) => Promise.all([payerOf(pay)(flow), check(flow)]));
    await failureOf(runner.run(claim, {}, { runId: 'run' }));
    await runner.resume(claim, 'run', { decisions: await approvals(runner) }).catch(() => {});
    expect([(await runner.runs.get('run')).status, pay.runs.length]).toEqual([
      payments ? 'completed' : 'failed',
      payments,
    ]);
  });

  test('leaves the run paused while its budget is spent', async () => {
    const [runner, pay] = [stored(), payTool()];
    const claim = flowOf((flow) =>
      Promise.all([payerOf(pay)(flow), flow.run('look', callerOf(spyTool('look')), 'go')]),
    );
    const { runId, interruptions } = await runner.run(claim, {}, { budget: { toolCalls: 1 } });
    const decisions = interruptions
      .filter(({ kind }) => kind === 'approval')
      .map(({ id }) => ({ id, decision: 'approve' }));
    const resumed = await runner.resume(claim, runId, { decisions, signal: AbortSignal.timeout(3_000) });
    expect([resumed.interruptions.map(({ kind }) => kind), pay.runs]).toEqual([['budget'], []]);
  });
});

test('the step that failed is not tried again after a withdrawal', async () => {
  const [runner, pay] = [stored(), spyTool('pay')];
  const { agent } = agentOf([{ status: 401 }, toolCall('pay', {}), 'Paid.'], pay);
  const claim = flowOf((flow) => Promise.race([flow.run('payer', agent, 'go'), withdrawal(flow)]));
  await failureOf(runner.run(claim, {}, { runId: 'run' }));
  await runner.runs.signal('run', 'withdrawn', true);
  const { message } = await failureOf(runner.resume(claim, 'run'));
  expect([message, pay.runs]).toEqual([expect.stringContaining('Withdrawn.'), []]);
});

test('a wait ends while the step that failed is being tried again', async () => {
  const [runner, woken] = [stored(), Promise.withResolvers()];
  const slow = spyTool('slow', { execute: () => runner.runs.signal('run', 'go on', 1).then(() => woken.promise) });
  const { agent } = agentOf([{ status: 401 }, toolCall('slow', {}), 'Done.'], slow);
  const claim = flowOf((flow) =>
    Promise.all([flow.run('agent', agent, 'go'), flow.waitFor('go on').then(woken.resolve)]),
  );
  await failureOf(runner.run(claim, {}, { runId: 'run' }));
  expect((await runner.resume(claim, 'run')).status).toBe('completed');
});

test('an approved agent that waits for a slot does not go on after the code has failed', async () => {
  const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
  const withdraw = () => runner.runs.signal('run', 'withdrawn', 1).then(() => delay(100));
  const first = callerOf(spyTool('slow', { needsApproval: true, execute: withdraw }));
  const run = (flow) =>
    Promise.all([flow.run('first', first, 'go'), flow.run('payer', callerOf(pay), 'go'), withdrawal(flow)]);
  const claim = flowOf(run, { concurrency: 1 });
  await runner.run(claim, {}, { runId: 'run' });
  await failureOf(runner.resume(claim, 'run', { decisions: await approvals(runner) }));
  expect(pay.runs).toEqual([]);
});

describe('nested workflows that are held', () => {
  const payers = (flow, pay, count) =>
    range(count).map((n) =>
      flow.run(
        `payer ${n}`,
        flowOf((inner) => inner.call(`pay ${n}`, pay, {})),
        {},
      ),
    );

  test("do not keep their middleware's lock", async () => {
    let turn = Promise.resolve();
    const inTurn = ({ tool }, next) => (tool.name === 'claim' ? (turn = turn.then(next, next)) : next());
    const [runner, pay] = [stored({ middleware: [{ tool: inTurn }] }), spyTool('pay', { needsApproval: true })];
    const claim = flowOf((flow) => Promise.all(payers(flow, pay, 2)));
    const { runId } = await runner.run(claim, {});
    const resumed = await runner.resume(claim, runId, {
      decisions: await approvals(runner),
      signal: AbortSignal.timeout(3_000),
    });
    expect([resumed.status, pay.runs.length]).toEqual(['completed', 2]);
  });

  test.each([
    ['is behind them in the queue for a slot', (flow, watch) => flow.run('watch', watch, {})],
    ['has a timeout', (flow, watch) => flow.call('watch', watch.asTool({ timeoutMs: DAY }), {})],
  ])('pay nothing after a withdrawal in one that %s', async (_, watching) => {
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const run = (flow) => Promise.all([...payers(flow, pay, 2), watching(flow, flowOf(withdrawal))]);
    const claim = flowOf(run, { concurrency: 2 });
    const { runId } = await runner.run(claim, {});
    await runner.runs.signal(runId, 'withdrawn', true);
    const { message } = await failureOf(runner.resume(claim, runId, { decisions: await approvals(runner) }));
    expect([message, pay.runs]).toEqual([expect.stringContaining('Withdrawn.'), []]);
  });
});

test("a nested workflow's late reply loses to the deadline around it", async () => {
  onTestFinished(() => vi.useRealTimers());
  const reply = flowOf((flow) => Promise.all([flow.sleep('soon', DAY / 2), flow.waitFor('reply')]));
  const seen = [];
  async function run(flow) {
    const both = [flow.run('ask', reply, {}), flow.sleep('deadline', DAY).then(() => 'deadline')];
    seen.push(await Promise.race(both));
    await Promise.all(both);
  }
  const [runner, claim] = [stored(), flowOf(run)];
  const { runId } = await runner.run(claim, {});
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * DAY });
  await runner.runs.signal(runId, 'reply', 'yes');
  await runner.resume(claim, runId);
  expect(seen).toEqual(['deadline']);
});

test('a redeploy that replaces a wait two levels down runs the new step, and its signal goes elsewhere', async () => {
  const [runner, pay] = [stored(), spyTool('pay')];
  const around = (run) => (flow) => flow.run('nested', flowOf(run), {});
  const version = (inner) =>
    flowOf((flow) => Promise.all([around(around(inner))(flow), flow.run('other', flowOf(waiting), {})]));
  const waiting = (flow) => flow.waitFor('key');
  const { runId } = await runner.run(version(waiting), {});
  await runner.runs.signal(runId, 'key', 'value');
  const next = version((flow) => flow.call('pay', pay, {}));
  const { finalOutput } = await runner.resume(next, runId, { signal: AbortSignal.timeout(3_000) });
  expect(finalOutput).toEqual(['pay done', 'value']);
});

test('steps wait only for the nested step that failed, and not for the rest of its workflow', async () => {
  const [runner, paid] = [stored(), Promise.withResolvers()];
  const pay = spyTool('pay', { needsApproval: true, execute: () => paid.resolve('paid') });
  const { agent } = agentOf([{ status: 401 }, 'Fine.']);
  const inner = flowOf((flow) => flow.run('check', agent, 'go').then(() => flow.step('after', () => paid.promise)));
  const claim = flowOf((flow) => Promise.all([flow.call('pay', pay, {}), flow.run('inner', inner, {})]));
  await failureOf(runner.run(claim, {}, { runId: 'run' }));
  const options = { decisions: await approvals(runner), signal: AbortSignal.timeout(3_000) };
  expect((await runner.resume(claim, 'run', options)).status).toBe('completed');
});

test('code that returns on a resume still makes the call that it did not await', async () => {
  const [runner, ask, log] = [stored(), spyTool('ask', { needsApproval: true }), spyTool('log')];
  const agent = agentFor('const asking = tools.ask({}); tools.log({}); await asking; tools.log({}); return 1', [
    ask,
    log,
  ]);
  const { runId } = await runner.run(agent, 'go');
  await runner.resume(agent, runId, { decisions: await approvals(runner) });
  expect([ask.runs.length, log.runs.length]).toEqual([1, 2]);
});
