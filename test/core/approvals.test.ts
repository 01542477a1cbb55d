import { Runner, RunState } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool, typesOf } from '../support/tools.ts';

async function pausedOnPay(script = [toolCall('pay', { cents: 900 }), 'done'], options = {}) {
  const served = await serve(script);
  const pay = spyTool('pay', {
    parameters: z.object({ cents: z.number().max(1000) }),
    needsApproval: true,
    ...options,
  });
  const build = () => served.agent().tool(pay).build();
  const paused = await Runner.run(build(), 'go');
  const decide = (fields) =>
    Runner.resume(build(), reload(paused), { decisions: [approve(paused.interruptions[0], fields)] });
  return { ...served, pay, build, paused, decide };
}

test('some decisions now and the rest later repeat and forget nothing', async () => {
  const { agent, outputs, server } = await serve([[toolCall('free'), toolCall('first'), toolCall('second')], 'done']);
  const tools = [
    spyTool('free'),
    spyTool('first', { needsApproval: true }),
    spyTool('second', { needsApproval: async () => true }),
  ];
  const build = () =>
    agent()
      .tool(...tools)
      .build();

  const paused = await Runner.run(build(), 'go');
  expect(paused).toMatchObject({
    status: 'interrupted',
    finalOutput: undefined,
    interruptions: [{ toolName: 'first', agent: 'agent' }, { toolName: 'second' }],
  });
  const [first, second] = paused.interruptions;
  const partly = await Runner.resume(build(), reload(paused), { decisions: [approve(second)] });
  expect([partly.interruptions, tools.map((tool) => tool.runs.length), server.requests.length]).toEqual([
    [first],
    [1, 0, 1],
    1,
  ]);

  const done = await Runner.resume(build(), reload(partly), {
    decisions: [{ id: first.id, decision: 'reject', reason: 'Too much.' }],
  });
  expect(tools.map((tool) => tool.runs.length)).toEqual([1, 0, 1]);
  expect(outputs()).toEqual(['free done', 'This call was rejected and did not run. Reason: Too much.', 'second done']);
  expect(typesOf(done.history)).toEqual([
    'user',
    ...Array(3).fill('function_call'),
    ...Array(3).fill('function_call_output'),
    'message',
  ]);
  expect(done.usage).toMatchObject({ requests: 2, inputTokens: 20, outputTokens: 10 });
});

test('edited arguments run, both versions are kept, and the model is told', async () => {
  const { pay, decide, outputs } = await pausedOnPay();
  const done = await decide({ arguments: { cents: 5 }, by: 'finance' });
  expect(pay.runs).toEqual([{ cents: 5 }]);
  expect(outputs()).toEqual(['An approver changed the arguments. The call ran with: {"cents":5}\npay done']);
  expect(done.toolCalls).toMatchObject([{ arguments: { cents: 5 }, item: { arguments: '{"cents":900}' } }]);
  expect(done.state.entries).toContainEqual({
    type: 'decided',
    at: expect.any(Number),
    decision: expect.objectContaining({ by: 'finance' }),
  });
});

test('edited arguments pass the schema and the guardrails again', async () => {
  const inputGuardrails = [{ name: 'odd', check: ({ cents }) => (cents === 13 ? { reject: 'Unlucky.' } : undefined) }];
  const { pay, decide, outputs, paused } = await pausedOnPay(undefined, { inputGuardrails });
  const error = await failureOf(decide({ arguments: { cents: 5000 } }));
  expect(error).toMatchObject({ code: 'invalid_decision', message: expect.stringContaining('cents') });
  expect(String(error.state)).toBe(String(paused.state));
  await decide({ arguments: { cents: 13 } });
  expect([pay.runs, outputs()]).toEqual([[], ['Unlucky.']]);
});

test('the approver sees, and the tool gets, what a guardrail replaced', async () => {
  const { pay, decide, paused } = await pausedOnPay(undefined, {
    inputGuardrails: [{ name: 'halve', check: ({ cents }) => ({ replace: { cents: cents / 2 } }) }],
  });
  await decide();
  expect([paused.interruptions[0].arguments, pay.runs]).toEqual([{ cents: 450 }, [{ cents: 450 }]]);
});

test('respond supplies the result without running the tool', async () => {
  const { pay, decide, outputs } = await pausedOnPay();
  await decide({ decision: 'respond', output: { paid: 'by hand' } });
  expect([pay.runs, outputs()]).toEqual([[], ['{"paid":"by hand"}']]);
});

test.each([
  ['approve', 3],
  ['reject', 0],
])('%s with always covers waiting and later calls', async (decision, runs) => {
  const call = (cents) => toolCall('pay', { cents });
  const { pay, decide } = await pausedOnPay([[call(1), call(2)], call(3), 'done']);
  expect((await decide({ decision, always: true })).status).toBe('completed');
  expect(pay.runs).toHaveLength(runs);
});

test('always does not reach a namesake in another namespace', async () => {
  const { agent } = await serve([toolCall('a.pay'), toolCall('b.pay')]);
  const built = agent()
    .tool(...['a', 'b'].map((namespace) => spyTool('pay', { namespace, needsApproval: true })))
    .build();
  const paused = await Runner.run(built, 'go');
  const next = await Runner.resume(built, paused.state, {
    decisions: [approve(paused.interruptions[0], { always: true })],
  });
  expect(next.interruptions).toMatchObject([{ namespace: 'b', toolName: 'pay' }]);
});

test("the tool's callback goes first, then the run's, and nothing from both pauses", async () => {
  const { agent } = await serve([[1, 2, 3].map((n) => toolCall('pay', { n }))]);
  const approving = (n) => (interruption) => (interruption.arguments.n === n ? { decision: 'approve' } : undefined);
  const pay = spyTool('pay', { needsApproval: true, onApproval: approving(1) });
  const paused = await Runner.run(agent().tool(pay).build(), 'go', { onApproval: approving(2) });
  expect([pay.runs, paused.interruptions.map((it) => it.arguments)]).toEqual([[{ n: 1 }, { n: 2 }], [{ n: 3 }]]);
});

test('a predicate that throws does not let the tool run', async () => {
  const { agent } = await serve([toolCall('pay')]);
  const pay = spyTool('pay', { needsApproval: () => Promise.reject(new Error('policy is down')) });
  expect(await failureOf(Runner.run(agent().tool(pay).build(), 'go'))).toMatchObject({
    code: 'callback_failed',
    message: expect.stringContaining('policy is down'),
  });
  expect(pay.runs).toEqual([]);
});

test('even without a store, one process does not pay twice for one saved state', async () => {
  const { pay, decide } = await pausedOnPay();
  const outcomes = await Promise.allSettled([decide(), decide()]);
  expect(outcomes.map((it) => it.value?.status ?? it.reason.code)).toEqual(['completed', 'already_resumed']);
  expect(pay.runs).toHaveLength(1);
});

test.each([
  { id: 'other' },
  { decision: 'yes' },
  { decision: 'respond' },
  { always: 'yes' },
  { argument: {} },
  { decision: 'reject', arguments: {} },
])('the decision %j is refused', async (fields) => {
  const { pay, decide } = await pausedOnPay();
  await expect(decide(fields)).rejects.toMatchObject({ code: 'invalid_decision' });
  expect(pay.runs).toEqual([]);
});

test('the history of a paused run is valid input', async () => {
  const { build, paused, outputs } = await pausedOnPay();
  await Runner.run(build(), [...paused.history, { role: 'user', content: 'Never mind.' }]);
  expect(outputs()).toEqual(['This call was not run.']);
});

describe('saved state', () => {
  const edited = (edit) => (text) => {
    const saved = JSON.parse(text);
    edit(saved);
    return JSON.stringify(saved);
  };
  test.each([
    ['cut short', (text) => text.slice(0, -20), 'invalid_state'],
    ['empty', () => '', 'invalid_state'],
    ['other JSON', () => '{"a":1}', 'invalid_state'],
    ['without entries', edited((saved) => (saved.entries = [])), 'invalid_state'],
    [
      'without its response',
      edited((saved) => (saved.entries = saved.entries.filter((it) => it.type !== 'model_responded'))),
      'invalid_state',
    ],
    ['with an unknown entry', edited((saved) => saved.entries.push({ type: 'what', at: 0 })), 'newer_format'],
    ['from a newer version', edited((saved) => saved.version++), 'newer_format'],
  ])('that is %s is refused', async (_name, spoil, code) => {
    const { paused } = await pausedOnPay();
    expect(() => RunState.fromString(spoil(String(paused.state)))).toThrow(expect.objectContaining({ code }));
  });

  test('loads with a BOM, CRLF and indentation', async () => {
    const { paused } = await pausedOnPay();
    const text = `\ufeff${JSON.stringify(paused.state, null, 2).replaceAll('\n', '\r\n')}\r\n`;
    expect(String(RunState.fromString(text))).toBe(String(paused.state));
  });
});
