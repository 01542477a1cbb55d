import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { waitFor } from 'turnloop';
import { afterEach, expect, test, vi } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { spyTool, untilAborted } from '../support/tools.ts';
import { DAY, delay, flowOf, range, stored } from './support.ts';

afterEach(() => vi.useRealTimers());
const skip = (ms) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });

test('a sleep keeps its first deadline, and is woken when it is due', async () => {
  const [runner, claim] = [stored(), flowOf((flow) => flow.sleep('nap', DAY).then(() => 'awake'))];
  const { runId, waits } = await runner.run(claim, {});
  skip(DAY / 2);
  expect(await runner.resumeReady([claim])).toEqual([]);
  expect((await runner.resume(claim, runId)).waits).toEqual(waits);
  skip(DAY / 2);
  expect(await runner.resumeReady([claim])).toHaveLength(1);
  expect((await runner.resume(claim, runId)).finalOutput).toBe('awake');
});

test('signals are kept, come in order, serve one wait each, and are delivered once for an id', async () => {
  const claim = flowOf(async (flow) => [
    await flow.waitFor('vote'),
    ...(await Promise.all([flow.waitFor('vote'), flow.waitFor('vote')])),
    await flow.waitFor('vote'),
  ]);
  const runner = stored();
  const { runId } = await runner.runs.create(claim, {});
  for (const value of [0, 0, null, '']) await runner.runs.signal(runId, 'vote', value, { id: `id ${value}` });
  expect((await runner.resume(claim, runId)).waits).toEqual([{ key: 'vote' }]);
  await runner.runs.signal(runId, 'vote', false);
  expect((await runner.resume(claim, runId)).finalOutput).toEqual([0, null, '', false]);
});

test.each([
  [DAY / 2, 'reply'],
  [DAY * 2, undefined],
])('a signal sent after %d ms against a timeout of a day gives %s', async (after, value) => {
  const [runner, claim] = [stored(), flowOf((flow) => flow.waitFor('reply', { timeoutMs: DAY }))];
  const { runId } = await runner.run(claim, {});
  skip(after);
  await runner.runs.signal(runId, 'reply', 'reply');
  skip(DAY * 3);
  expect(await runner.resume(claim, runId)).toMatchObject({ status: 'completed', finalOutput: value });
});

test.each([
  ['first', DAY / 2, 'reply'],
  ['last', DAY * 2, 'late'],
])('when a signal that came %s races a sleep, a late resume still finds the true winner', async (_, after, winner) => {
  for (const order of [(it) => it, (it) => it.toReversed()]) {
    const claim = flowOf((flow) => {
      const racers = [() => flow.sleep('deadline', DAY).then(() => 'late'), () => flow.waitFor('reply')];
      return Promise.race(order(racers).map((begin) => begin()));
    });
    const runner = stored();
    const { runId } = await runner.run(claim, {});
    skip(after);
    await runner.runs.signal(runId, 'reply', 'reply');
    skip(DAY * 3);
    expect(await runner.resume(claim, runId)).toMatchObject({ finalOutput: winner, waits: [] });
  }
});

test('a tool that waits does so inside flow.call too', async () => {
  const ship = spyTool('ship', { execute: () => waitFor('parcel') });
  const [runner, claim] = [stored(), flowOf((flow) => flow.call('ship', ship))];
  const { runId } = await runner.run(claim, {});
  await runner.runs.signal(runId, 'parcel', { delivered: true });
  expect([(await runner.resume(claim, runId)).finalOutput, ship.runs.length]).toEqual([{ delivered: true }, 1]);
});

test('a run pauses only when every branch has gone as far as it can, and no catch or finally sees that', async () => {
  const seen = [];
  const claim = flowOf(async (flow) => {
    const branch = async () => {
      for (const n of range(3)) seen.push(await flow.step(`step ${n}`, () => delay(5).then(() => n)));
    };
    try {
      await Promise.all([flow.waitFor('go'), branch()]);
    } catch {
      seen.push('catch');
    } finally {
      seen.push('finally');
    }
  });
  expect((await stored().run(claim, {})).status).toBe('interrupted');
  await delay(20);
  expect(seen).toEqual([0, 1, 2]);
});

test('a signal and a short sleep end while another step is still at work', async () => {
  const [runner, woken] = [stored(), Promise.withResolvers()];
  const claim = flowOf(async (flow) => {
    const slow = flow.step('slow', () => runner.runs.signal(flow.runId, 'go').then(() => woken.promise));
    await Promise.all([flow.waitFor('go'), flow.sleep('nap', 10)]);
    woken.resolve('done');
    return slow;
  });
  expect((await runner.run(claim, {})).finalOutput).toBe('done');
});

test('cancelling aborts the running step, starts no other, and keeps its unknown outcome', async () => {
  const [runner, started, after] = [stored(), Promise.withResolvers(), vi.fn()];
  const claim = flowOf(async (flow) => {
    await flow.step('pay', ({ signal }) => (started.resolve(), untilAborted(signal))).catch(() => {});
    await flow.step('after', after);
  });
  const ending = failureOf(runner.run(claim, {}, { runId: 'run' }));
  await started.promise;
  await runner.runs.cancel('run');
  expect((await ending).code).toBe('cancelled');
  expect(await runner.runs.pending()).toMatchObject([{ kind: 'unknown_outcome', toolName: 'pay' }]);
  expect(after).not.toHaveBeenCalled();
});

test('an abort ends a function that hangs outside any step', async () => {
  const controller = new AbortController();
  const claim = flowOf(() => new Promise(() => setTimeout(() => controller.abort(), 5)));
  expect((await failureOf(stored().run(claim, {}, { signal: controller.signal }))).code).toBe('aborted');
});

test('a paused workflow holds no memory and no timer, even while its result is kept', async () => {
  const program = `
    import { memoryStore, Runner, workflow } from 'turnloop';
    let held;
    const claim = workflow({ name: 'claim', async run(flow) {
      const local = {};
      held = new WeakRef(local);
      await flow.step('a', () => Object.keys(local), { timeoutMs: ${DAY} });
      await Promise.all([flow.sleep('nap', ${DAY}), flow.waitFor('go'), flow.step('b', () => 1)]);
      return local;
    } });
    globalThis.runner = new Runner({ store: memoryStore() });
    globalThis.result = await runner.run(claim, {});
    await new Promise((resolve) => setTimeout(resolve, 10));
    gc();
    console.log(result.status, held.deref());`;
  const flags = ['--expose-gc', '--input-type=module', '--eval', program];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: import.meta.dirname });
  expect(stdout).toBe('interrupted undefined\n');
});

test('a wait that nothing awaits yet does not pause the run at a plain await', async () => {
  const email = vi.fn();
  const claim = flowOf(async (flow) => {
    const reply = flow.waitFor('reply');
    await delay(30);
    await flow.step('email', email);
    return reply;
  });
  const runner = stored();
  const { runId, waits } = await runner.run(claim, {});
  expect([waits, email.mock.calls.length]).toEqual([[{ key: 'reply' }], 1]);
  await runner.runs.signal(runId, 'reply', 'Yes.');
  expect([(await runner.resume(claim, runId)).finalOutput, email.mock.calls.length]).toEqual(['Yes.', 1]);
});

test.each([
  ['cancel', 'approve'],
  ['approve', 'cancel'],
])('of the signals %s and %s in one millisecond, the first wins a race', async (first, second) => {
  const runner = stored();
  const claim = flowOf((flow) => Promise.race([flow.waitFor('approve'), flow.waitFor('cancel')]));
  await runner.run(claim, {}, { runId: 'run' });
  skip(0);
  for (const key of [first, second]) await runner.runs.signal('run', key, key);
  expect((await runner.resume(claim, 'run')).finalOutput).toBe(first);
});

test('a signal that came before its wait stops a loop of quick steps at once', async () => {
  const runner = stored();
  const claim = flowOf(async (flow) => {
    await flow.waitFor('go');
    let [isCancelled, steps] = [false, 0];
    void flow.waitFor('cancel').then(() => (isCancelled = true));
    for (const at of range(100)) if (!isCancelled) await flow.step(`${at}`, () => ++steps);
    return steps;
  });
  await runner.run(claim, {}, { runId: 'run' });
  for (const key of ['cancel', 'go']) await runner.runs.signal('run', key, true);
  expect((await runner.resume(claim, 'run')).finalOutput).toBe(1);
});

test.each([0, 3, 8])('one signal ends only the older of two nested waits, behind %i saved steps', async (count) => {
  const [runner, woken] = [stored(), []];
  const slow = { name: 'slow', check: () => delay(50) };
  const ask = spyTool('ask', { execute: () => delay(300).then(() => waitFor('ok')), outputGuardrails: [slow] });
  const older = flowOf(async (flow) => {
    for (const at of range(count)) await flow.step(`${at}`, () => at);
    await flow.waitFor('ok');
    woken.push('older');
  });
  const newer = flowOf((flow) => flow.call('ask', ask, {}).then(() => woken.push('newer')));
  const claim = flowOf((flow) => Promise.all([flow.run('older', older, {}), flow.run('newer', newer, {})]));
  await runner.run(claim, {}, { runId: 'run' });
  await runner.runs.signal('run', 'ok', true);
  expect([(await runner.resume(claim, 'run')).waits, woken]).toEqual([[{ key: 'ok' }], ['older']]);
});
