// A nested agent has acted and is then cut off. Whoever called it must not take that for a call that did nothing.
import { Agent, memoryStore, Runner, ToolError, waitFor } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, callerOf, delay, flowOf, stored } from './support.ts';

const builder = (name, script) => Agent.builder(name).model(scriptedModel(script, { maxRetries: 0 }));
const resultsIn = (input) => input.filter(({ type }) => type === 'function_call_output').map(({ output }) => output);
const clerkOf = (tool, then = 'Paid.') =>
  builder('clerk', ({ input }) => (resultsIn(input).length > 0 ? then : toolCall(tool.name, {}))).tool(tool);
const judgeRun = (turn) => Runner.run(builder('judge', () => turn).build(), 'Is it fine?');
const SLOW = { output: 'Late.', delayMs: 5_000 };
const TIMEOUT = { timeoutMs: 300 };
const TASK = { input: 'Pay.' };

describe.each([
  ['flow.run with a catch', (clerk) => flowOf((flow) => flow.run('clerk', clerk, 'Pay.').catch(() => 'Pay again.'))],
  ['asTool', (clerk) => callerOf(clerk.asTool(), TASK)],
  ['asTool with formatError', (clerk) => callerOf(clerk.asTool({ formatError: () => 'Pay again.' }), TASK)],
])('under %s', (_, around) => {
  test.each([
    ["a judge's refused request", () => judgeRun({ status: 400, error: { message: 'Flagged.' } }), 'provider_error'],
    ['a ToolError', () => Promise.reject(new ToolError('The scanner is down.')), 'tool_error'],
  ])('a guardrail that throws %s fails the run, and a resume goes on inside', async (_what, fail, code) => {
    const [runner, pay, checks] = [stored(), spyTool('pay'), [fail]];
    const agent = around(
      clerkOf(pay)
        .outputGuardrail({ name: 'scan', check: () => checks.shift()?.() })
        .build(),
    );
    expect((await failureOf(runner.run(agent, 'go', { runId: 'run' }))).code).toBe(code);
    expect([(await runner.resume(agent, 'run')).finalOutput, pay.runs.length]).toEqual(['Paid.', 1]);
  });
});

test('a timeout during reconcile does not hide what a crash left unknown', async () => {
  const [store, crash] = [memoryStore(), new AbortController()];
  const pay = spyTool('pay', { execute: () => (crash.abort(), never()), reconcile: never });
  const clerk = clerkOf(pay).build();
  await failureOf(
    new Runner({ store }).run(callerOf(clerk.asTool(), TASK), 'go', { runId: 'run', signal: crash.signal }),
  );
  const { interruptions } = await new Runner({ store }).resume(callerOf(clerk.asTool(TIMEOUT), TASK), 'run');
  expect(interruptions).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
});

const MCP_CALL = { type: 'mcp_call', server_label: 'bank', name: 'pay', arguments: '{}', output: 'paid' };
const handingOff = (options) =>
  builder('clerk', [toolCall('transfer_to_next')]).handoff(builder('next', [SLOW]).build(), options);

test.each([
  ['onHandoff', () => handingOff({ onHandoff() {} }), 'interrupted'],
  ['an idempotent onHandoff', () => handingOff({ onHandoff() {}, sideEffects: 'idempotent' }), 'interrupted'],
  ['a plain handoff', () => handingOff({}), 'completed'],
  [
    'a hosted MCP call',
    () =>
      builder('clerk', [[MCP_CALL, toolCall('look')]]).tool(spyTool('look', { sideEffects: 'none', execute: never })),
    'interrupted',
  ],
])('code catches a timeout after %s only if nothing may have acted', async (_, clerk, status) => {
  const tool = clerk().build().asTool(TIMEOUT);
  const claim = flowOf((flow) => flow.call('clerk', tool, TASK).catch(() => 'Pay again.'));
  expect((await stored().run(claim, {})).status).toBe(status);
});

describe.each([
  ['a timeout', TIMEOUT, SLOW],
  ["its model's failure", { formatError: () => 'It failed.' }, { status: 500 }],
  ['its turn limit', { maxTurns: 1, formatError: () => 'It failed.' }, 'Paid.'],
])('after %s', (_, options, then) => {
  const told = async (tool) =>
    (await stored().run(callerOf(clerkOf(tool, then).build().asTool(options), TASK), 'go')).finalOutput;

  test('the outer model hears what the agent had done', async () => {
    expect(await told(spyTool('pay'))).toContain('It had called: pay (completed).');
  });

  test('it is not warned of calls that only read', async () => {
    expect(await told(spyTool('look', { sideEffects: 'none' }))).not.toContain('It had called');
  });
});

test('a signal that a nested agent was reading at its timeout serves the next wait', async () => {
  const checks = [never];
  const outputGuardrails = [{ name: 'slow', check: () => checks.shift()?.() }];
  const parcel = spyTool('parcel', { sideEffects: 'none', execute: () => waitFor('parcel'), outputGuardrails });
  const { agent } = agentOf(
    ({ input }) => (resultsIn(input).includes('Paid.') ? 'Done.' : toolCall('clerk', TASK)),
    clerkOf(parcel).build().asTool(TIMEOUT),
  );
  const runner = stored();
  const { runId } = await runner.run(agent, 'go');
  await runner.runs.signal(runId, 'parcel', 'delivered');
  expect((await runner.resume(agent, runId)).finalOutput).toBe('Done.');
});

describe.each([
  ['throws', () => Promise.reject(new Error('The scanner is down.')), 'callback_failed'],
  ['gives no verdict', () => true, 'invalid_config'],
])('a guardrail that %s', (_, check, code) => {
  const clerk = () => clerkOf(spyTool('pay')).outputGuardrail({ name: 'scan', check }).build();

  test('fails a workflow whatever its middleware makes of that', async () => {
    const middleware = [{ tool: (_, next) => next().catch(() => Promise.reject(new ToolError('Unavailable.'))) }];
    const claim = flowOf((flow) => flow.run('clerk', clerk(), 'Pay.').catch(() => 'Pay again.'));
    expect((await failureOf(stored({ middleware }).run(claim, {}))).code).toBe(code);
  });

  test('is not hidden by a timeout that strikes while the steps beside it finish', async () => {
    const read = (flow) => flow.step('read', never, { sideEffects: 'none' });
    const claim = flowOf((flow) => Promise.all([read(flow), flow.run('clerk', clerk(), 'Pay.')]));
    expect((await failureOf(stored().run(callerOf(claim.asTool(TIMEOUT)), 'go'))).code).toBe(code);
  });
});

test("one of an agent's parallel calls that fails lets the workflow's started steps finish", async () => {
  const [runner, pay] = [stored(), spyTool('pay', { execute: () => delay(400).then(() => 'paid') })];
  const helper = builder('helper', [{ status: 401 }, 'Fine.']).build();
  const { agent } = agentOf([[toolCall('helper', TASK), toolCall('look')], 'Done.'], helper.asTool(), spyTool('look'));
  const claim = flowOf((flow) => Promise.all([flow.call('pay', pay, {}), flow.run('agent', agent, 'go')]));
  await failureOf(runner.run(claim, {}, { runId: 'run' }));
  expect([(await runner.resume(claim, 'run')).finalOutput, pay.runs.length]).toEqual([['paid', 'Done.'], 1]);
});

test.each([
  ['its answer is rejected', {}, 'Paid.', { outputGuardrails: [{ name: 'no', check: () => ({ reject: 'No.' }) }] }],
  ['the error is cut', {}, { status: 500 }, { maxOutputLength: 5, formatError: () => 'It has failed.' }],
  [
    'its own call threw',
    { execute: () => Promise.reject(new Error('Reset.')) },
    { status: 500 },
    { formatError: String },
  ],
])('the outer model hears what an agent had called when %s', async (_, payOptions, then, options) => {
  const tool = clerkOf(spyTool('pay', payOptions), then).build().asTool(options);
  expect((await stored().run(callerOf(tool, TASK), 'go')).finalOutput).toContain('It had called: pay');
});

test("a guardrail's error is not hidden by a parallel call that failed first, and that code could catch", async () => {
  const check = () => delay(50).then(() => Promise.reject(new Error('The scanner is down.')));
  const pay = spyTool('pay', { outputGuardrails: [{ name: 'scan', check }] });
  const helper = clerkOf(spyTool('look')).build().asTool({ maxTurns: 1 });
  const { agent } = agentOf([[toolCall('clerk', TASK), toolCall('pay')]], helper, pay);
  const claim = flowOf((flow) => flow.run('agent', agent, 'go').catch(() => 'Pay again.'));
  expect((await failureOf(stored().run(claim, {}))).code).toBe('callback_failed');
});
