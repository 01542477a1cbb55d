// What still runs once a workflow or code has failed, and what its caller is told.
import { Agent, ToolError, waitFor, workflow } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { told } from '../code/support.ts';
import { approve, failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { callerOf, delay, flowOf, range, stored } from './support.ts';

const fail = () => Promise.reject(new ToolError('No.'));

test('a call whose approval comes after the code has failed does not run', async () => {
  const pay = spyTool('pay', { onApproval: () => delay(300).then(() => ({ decision: 'approve' })) });
  await told('await Promise.all([tools.check({}), tools.pay({})])', [pay, spyTool('check', { execute: fail })]);
  expect(pay.runs).toEqual([]);
});

test('nor does one that is still in its guardrails', async () => {
  const pay = spyTool('pay', { inputGuardrails: [{ name: 'slow', check: () => delay(300) }] });
  const claim = flowOf((flow) => Promise.all([flow.step('check', fail), flow.call('pay', pay, {})]));
  expect([(await failureOf(stored().run(claim, {}))).code, pay.runs]).toEqual(['tool_error', []]);
});

const PAYERS = {
  'a call': (flow, pay) => flow.call('pay', pay, {}),
  "an agent's call": (flow, pay) => flow.run('pay', callerOf(pay), 'Pay.'),
  "a nested workflow's call": (flow, pay) =>
    flow.run(
      'pay',
      flowOf((inner) => inner.call('pay', pay, {})),
      {},
    ),
};

describe.each(Object.keys(PAYERS))('after a saved failure, %s does not run when', (payer) => {
  test.each([
    ['a person approves it', ({ interruptions }) => ({ decisions: interruptions.map((it) => approve(it)) })],
    ['a callback would approve it', () => ({ onApproval: () => ({ decision: 'approve' }) })],
  ])('%s', async (_, optionsFor) => {
    const [runner, pay] = [stored(), spyTool('pay', { needsApproval: true })];
    const claim = flowOf((flow) =>
      Promise.all([PAYERS[payer](flow, pay), flow.step('check', () => delay(200).then(fail))]),
    );
    const { state } = await failureOf(runner.run(claim, {}, { runId: 'run' }));
    const again = await failureOf(runner.resume(claim, 'run', optionsFor(state)));
    expect([state.interruptions.length, again.code, pay.runs]).toEqual([1, 'tool_error', []]);
  });
});

test('what fails a nested workflow for good cannot be caught around it', async () => {
  const pay = spyTool('pay');
  const inner = flowOf(async (flow) => {
    await flow.call('pay', pay, {});
    return flow.call('ask', callerOf(spyTool('look')).asTool({ maxTurns: 1 }), { input: 'Go.' });
  });
  const claim = flowOf((flow) => flow.run('first', inner, {}).catch(() => flow.run('second', inner, {})));
  expect([(await failureOf(stored().run(claim, {}))).code, pay.runs.length]).toEqual(['max_turns', 1]);
});

test('resuming a workflow whose failure is saved starts no step that was queued', async () => {
  const [runner, ran] = [stored(), []];
  const step = (at) => () => (ran.push(at), delay(20).then(() => at || fail()));
  const claim = flowOf((flow) => Promise.all(range(6).map((at) => flow.step(`${at}`, step(at)))));
  await failureOf(runner.run(claim, {}, { runId: 'run', toolConcurrency: 1 }));
  const before = [...ran];
  for (let round = 0; round < 3; round++) await failureOf(runner.resume(claim, 'run', { toolConcurrency: 1 }));
  expect(ran).toEqual(before);
});

test('nor does it when its input takes a while to check', async () => {
  const [runner, pay] = [stored({ toolConcurrency: 1 }), spyTool('pay')];
  const claim = flowOf(
    (flow) =>
      Promise.all([
        flow.step('check', () => delay(10).then(fail)),
        flow.step('other', () => delay(30)),
        flow.call('pay', pay, {}),
      ]),
    { input: z.string().refine(() => delay(20).then(() => true)) },
  );
  await failureOf(runner.run(claim, 'go', { runId: 'run' }));
  expect([(await failureOf(runner.resume(claim, 'run'))).code, pay.runs]).toEqual(['tool_error', []]);
});

test.each([1, 2])('nor does it when the failure is that of code nested %i deep, which is not saved', async (depth) => {
  const [runner, pay] = [stored({ toolConcurrency: 2 }), spyTool('pay')];
  let screen = flowOf(async (flow) => {
    await flow.step('check', () => delay(10));
    throw new Error('Fraud.');
  });
  for (const inner of depth > 1 ? [screen] : []) screen = flowOf((flow) => flow.run('inner', inner, {}));
  const claim = flowOf((flow) =>
    Promise.all([
      flow.run('screen', screen, {}),
      flow.step('load', () => delay(300)).then(() => flow.call('pay', pay, {})),
    ]),
  );
  const codes = [(await failureOf(runner.run(claim, {}, { runId: 'run' }))).code];
  for (let round = 0; round < 2; round++) codes.push((await failureOf(runner.resume(claim, 'run'))).code);
  expect([codes, pay.runs]).toEqual([Array(3).fill('callback_failed'), []]);
});

test('nested code that waits for a slot holds up no other step of a resume', async () => {
  const [runner, opened] = [stored(), Promise.withResolvers()];
  const gate = spyTool('gate', { needsApproval: true });
  const door = spyTool('door', { needsApproval: true, execute: () => opened.resolve() });
  const child = flowOf(async (flow) => {
    await flow.call('gate', gate, {});
    await flow.step('enter', () => opened.promise);
  });
  const claim = flowOf(
    (flow) => Promise.all([flow.run('a', child, {}), flow.run('b', child, {}), flow.call('door', door, {})]),
    { concurrency: 1 },
  );
  const { interruptions } = await runner.run(claim, {}, { runId: 'run' });
  const result = await runner.resume(claim, 'run', { decisions: interruptions.map((it) => approve(it)) });
  expect([interruptions.length, result.status]).toEqual([3, 'completed']);
});

const numeric = workflow({ name: 'numeric', input: z.number(), run: () => 1 });
const inexact = flowOf((flow) => flow.step('count', () => 1n));

test.each([
  ['input that does not fit', (flow) => flow.run('inner', numeric, 'text')],
  ['value that is not JSON', (flow) => flow.run('inner', inexact, {})],
  ['turn limit', (flow) => flow.call('inner', callerOf(spyTool('look')).asTool({ maxTurns: 1 }), { input: 'Go.' })],
])("one step's %s lets the step beside it finish", async (_, failing) => {
  let paid = 0;
  const pay = async ({ signal }) => (await delay(200), signal.throwIfAborted(), ++paid);
  const claim = flowOf((flow) =>
    Promise.all([flow.step('pay', pay), flow.step('first', () => delay(20)).then(() => failing(flow))]),
  );
  await failureOf(stored().run(claim, {}));
  expect(paid).toBe(1);
});

test('a model hears of a call that had run and was waiting when its workflow failed', async () => {
  const collect = spyTool('collect', { execute: () => waitFor('parcel') });
  const label = () => delay(30).then(fail);
  const claim = flowOf((flow) => Promise.all([flow.call('collect', collect, {}), flow.step('label', label)]));
  const { finalOutput } = await stored().run(callerOf(claim.asTool()), 'Go.');
  expect(finalOutput).toContain('collect (ran, and was waiting)');
});

test('code hears which steps a failed workflow had completed', async () => {
  const trip = flowOf(async (flow) => (await flow.step('flight', () => 1), flow.step('hotel', fail)));
  const code = 'try { await tools.claim({}) } catch (error) { return error.message }';
  expect(await told(code, [trip.asTool()])).toContain('flight (completed)');
});

test("an agent's input passes each guardrail once, though a later one failed before the resume", async () => {
  let isDown = true;
  const agent = Agent.builder('echo')
    .model(scriptedModel(({ input }) => input[0].content))
    .inputGuardrail({ name: 'quote', checkText: (text) => ({ replace: `<q>${text}</q>` }) })
    .inputGuardrail({ name: 'moderation', check: () => (isDown ? Promise.reject(new Error('Down.')) : undefined) })
    .build();
  const [runner, claim] = [stored(), flowOf((flow) => flow.run('ask', agent, 'Hi.'))];
  await failureOf(runner.run(claim, {}, { runId: 'run' }));
  isDown = false;
  expect((await runner.resume(claim, 'run')).finalOutput).toBe('<q>Hi.</q>');
});
