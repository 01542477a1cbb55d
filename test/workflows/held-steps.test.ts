// A step that has not started must not start for code that has failed, or is about to fail again.
import { Agent, workflow } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { callerOf, delay, flowOf, stored } from './support.ts';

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
