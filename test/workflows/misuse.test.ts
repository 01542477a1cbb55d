import { Runner } from 'turnloop';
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
  expect((await failureOf(runner.run(careless, {}, { runId: 'run' }))).message).toMatch(/"pay" was still running.*Await/);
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
