import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Agent, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test, vi } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, delay, flowOf, stored } from './support.ts';

const ok = () => 'ok';

test.each([
  ['a name used twice', (flow) => flow.step('a', ok).then(() => flow.sleep('a', 0)), /"a" is used twice.*own/],
  ['a name used twice at once', (flow) => Promise.all([flow.step('a', ok), flow.step('a', ok)]), /"a" is used twice/],
  ['a step inside a step', (flow) => flow.step('a', () => flow.step('b', ok)), /"b" is inside the step "a".*Move/],
  ['a wait inside a step', (flow) => flow.step('a', () => delay(1).then(() => flow.sleep('b', 9))), /"b" is inside/],
  ['retries on an unsafe step', (flow) => flow.step('a', ok, { retries: 1 }), /"a" is unsafe.*idempotent/],
  ['an unknown option', (flow) => flow.step('a', ok, { timeout: 1 }), /"a".*timeout/],
  ['no function', (flow) => flow.step('a'), /"a".*function/],
  ['no name', (flow) => flow.step(ok), /name/],
  ['no agent', (flow) => flow.run('a', {}, 'Go.'), /"a".*agent/],
  ['an object for an agent', (flow) => flow.run('a', agentOf().agent, { order: 1 }), /"a".*text/],
  ['no tool', (flow) => flow.call('a', ok), /"a" needs a tool/],
  ['arguments that are not JSON', (flow) => flow.call('a', spyTool('t'), { ids: new Set([1]) }), /"a".*JSON/],
  ['a sleep of no duration', (flow) => flow.sleep('a', Number.NaN), /"a".*milliseconds/],
  ['a timeout that is text', (flow) => flow.waitFor('a', { timeoutMs: '5' }), /timeoutMs/],
])('%s fails the run, whatever catches it', async (_, body, message) => {
  const claim = flowOf((flow) => body(flow).catch(() => 'caught'));
  const error = await failureOf(stored().run(claim, {}));
  expect([error.code, error.message]).toEqual(['invalid_config', expect.stringMatching(message)]);
});

test('a step inside a tool that the workflow calls is refused too', async () => {
  const claim = flowOf((flow) => flow.call('a', spyTool('t', { execute: () => flow.step('b', ok) })));
  expect((await failureOf(stored().run(claim, {}))).message).toMatch(/"b" is inside the step "a"/);
});

test.each([
  ['an agent’s tool', (nap) => agentOf([toolCall('t'), 'Done.'], spyTool('t', { execute: nap })).agent],
  ['another workflow’s step', (nap) => flowOf((inner) => inner.step('t', nap), { name: 'inner' })],
])('a step inside what flow.run runs is refused too: %s', async (_, around) => {
  const claim = flowOf((flow) =>
    flow.run(
      'a',
      around(() => flow.waitFor('b')),
      'Go.',
    ),
  );
  const error = await failureOf(stored().run(claim, {}, { signal: AbortSignal.timeout(3000) }));
  expect(error.message).toMatch(/"waitFor b #1" is inside the step/);
});

test('a handoff to a workflow is refused, with the remedy', () => {
  expect(() => Agent.builder('support').model('gpt-5.5').handoff(flowOf(ok)).build()).toThrow(/"claim".*asTool/);
});

test('a failed step that is awaited late fails its run, and not the process', async () => {
  const program = `
    import { Runner, ToolError, workflow } from 'turnloop';
    const claim = workflow({ name: 'claim', async run(flow) {
      const early = flow.step('early', () => Promise.reject(new ToolError('No.')));
      await flow.step('slow', () => new Promise((resolve) => setTimeout(resolve, 50)));
      await early;
    } });
    console.log(await Runner.run(claim, {}).catch((error) => error.message));`;
  const flags = ['--input-type=module', '--eval', program];
  expect((await promisify(execFile)(process.execPath, flags, { cwd: import.meta.dirname })).stdout).toBe('No.\n');
});

test('a value that is not JSON is not taken for a failed effect', async () => {
  const again = vi.fn();
  const claim = flowOf((flow) => flow.step('charge', () => ({ id: 1n })).catch(() => flow.step('other card', again)));
  const runner = stored();
  const error = await failureOf(runner.run(claim, {}, { runId: 'run' }));
  expect(error.message).toMatch(/"charge" gave a value that is not JSON/);
  await runner.resume(claim, 'run').catch(() => {});
  expect(again).not.toHaveBeenCalled();
});

const circular = {};
circular.self = circular;

test.each([[new Map([[1, 2]])], [1n], [ok], [Number.NaN], [circular], [{ a: [new Set()] }], [new Uint8Array(1)]])(
  'the value %o is refused, as a step’s, as the input and as the output',
  async (value) => {
    const step = flowOf((flow) => flow.step('a', () => value));
    expect((await failureOf(Runner.run(step, {}))).message).toMatch(/"a" gave a value that is not JSON.*Return/);
    const output = flowOf(() => value);
    expect((await failureOf(Runner.run(output, {}))).message).toMatch(/"claim" gave a value that is not JSON/);
    expect((await failureOf(Runner.run(flowOf(ok), value))).code).toBe('invalid_input');
  },
);

test('a step left running is named, and its result is still saved', async () => {
  const pay = vi.fn(() => delay(20));
  const [runner, careless] = [stored(), flowOf((flow) => void flow.step('pay', pay))];
  expect((await failureOf(runner.run(careless, {}, { runId: 'run' }))).message).toMatch(
    /"pay" was still running.*Await/,
  );
  const mended = flowOf((flow) => flow.step('pay', pay));
  expect((await runner.resume(mended, 'run')).status).toBe('completed');
  expect(pay).toHaveBeenCalledOnce();
});

test('a step asked for after the run has ended does not run', async () => {
  let kept;
  const late = vi.fn();
  await Runner.run(
    flowOf((flow) => void (kept = flow)),
    {},
  );
  void kept.step('late', late);
  await delay(10);
  expect(late).not.toHaveBeenCalled();
});

test('an error in the function fails the run without saving its text', async () => {
  const claim = flowOf(() => Promise.reject(new Error('hunter2')));
  const error = await failureOf(stored().run(claim, {}));
  expect([error.code, error.message]).toEqual(['callback_failed', 'Workflow "claim" failed: hunter2']);
  expect(String(error.state)).not.toContain('hunter2');
});
