import { Runner, RunState, ToolError, workflow } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { never, spyTool, untilAborted } from '../support/tools.ts';
import { agentOf, delay, flowOf, range, stored } from './support.ts';

/** Runs `body`, pauses, and resumes. Gives what it gave on each of the two passes. */
async function twice(body) {
  const passes = [];
  const claim = flowOf(async (flow) => {
    passes.push(await body(flow));
    await flow.waitFor('go');
  });
  const runner = stored();
  const { runId } = await runner.run(claim, {});
  await runner.runs.signal(runId, 'go');
  const { status, state } = await runner.resume(claim, runId);
  expect(status).toBe('completed');
  return { passes, state };
}

test('agents, a step, a signal and a tool make one run', async () => {
  const { agent, requests } = agentOf();
  const [send, refund] = [vi.fn(), spyTool('refund')];
  const claim = workflow({
    name: 'claim',
    input: z.object({ order: z.string() }),
    async run(flow, { order }) {
      const facts = await Promise.all(['carrier', 'stock'].map((it) => flow.run(it, agent, `${it}: ${order}`)));
      await flow.step('email', () => send(facts, flow.context));
      return (await flow.waitFor('reply')) ? flow.call('pay', refund, { order }) : 'No reply.';
    },
  });
  const runner = stored();
  const paused = await runner.run(claim, { order: '17' }, { context: 'acme' });
  expect(paused).toMatchObject({ status: 'interrupted', waits: [{ key: 'reply' }], interruptions: [] });
  await runner.runs.signal(paused.runId, 'reply', true);
  const done = await runner.resume(claim, paused.runId);
  expect(done).toMatchObject({ finalOutput: 'refund done', usage: { requests: 2 } });
  expect(send.mock.calls).toEqual([[['CARRIER: 17', 'STOCK: 17'], 'acme']]);
  expect([requests.length, refund.runs]).toEqual([2, [{ order: '17' }]]);
  expect((await runner.resume(claim, paused.runId)).finalOutput).toBe('refund done');
  expect(await runner.runs.list()).toHaveLength(1);
  await runner.runs.delete(paused.runId);
  expect(await runner.runs.list()).toEqual([]);
});

test('without a store, it goes on from the text of its state', async () => {
  const [first, pay] = [vi.fn(() => 1), spyTool('pay', { needsApproval: true })];
  const claim = flowOf(async (flow) => [await flow.step('first', first), await flow.call('pay', pay)]);
  const { state, interruptions } = await Runner.run(claim, {});
  const decisions = [{ id: interruptions[0].id, decision: 'approve' }];
  const done = await Runner.resume(claim, RunState.fromString(String(state)), { decisions });
  expect([done.finalOutput, first.mock.calls.length]).toEqual([[1, 'pay done'], 1]);
});

describe('input and output', () => {
  test.each([[undefined], [null], [''], ['text'], ['{"a":1}'], [0], [false], [[]], [[{ role: 'user' }]], [{ a: [1] }]])(
    '%j goes in and comes out as it is',
    async (value) => {
      const [runner, echo] = [stored(), flowOf((_flow, input) => input)];
      const { finalOutput, runId } = await runner.run(echo, value);
      expect([finalOutput, (await runner.resume(echo, runId)).finalOutput]).toEqual([value, value]);
    },
  );

  test('an input that does not fit is refused before anything is saved', async () => {
    const [runner, claim] = [stored(), flowOf(vi.fn(), { input: z.object({ order: z.string() }) })];
    for (const start of [() => runner.run(claim, { order: 1 }), () => runner.runs.create(claim, { order: 1 })])
      expect(await failureOf(start())).toMatchObject({
        code: 'invalid_input',
        message: expect.stringContaining('order'),
      });
    expect(await runner.runs.list()).toEqual([]);
  });

  test('a default that changes each time is the same after a pause', async () => {
    const seen = [];
    const input = z.object({ id: z.string().default(() => crypto.randomUUID()) });
    const claim = flowOf((flow, { id }) => (seen.push(id), flow.waitFor('go')), { input });
    const runner = stored();
    await runner.resume(claim, (await runner.run(claim, {})).runId);
    expect(seen[1]).toBe(seen[0]);
  });
});

describe('a step’s value', () => {
  test.each([
    [undefined, undefined],
    [null, null],
    ['', ''],
    ['17', '17'],
    ['\ud83d', '\ud83d'],
    [new Date(0), '1970-01-01T00:00:00.000Z'],
    [{ a: undefined, b: [undefined] }, { b: [null] }],
    [[{ type: 'input_text', text: 'a' }], [{ type: 'input_text', text: 'a' }]],
  ])('%j is JSON the first time too', async (value, json) => {
    const tool = spyTool('get', { execute: () => value });
    const { passes } = await twice(async (flow) => [await flow.step('a', () => value), await flow.call('b', tool)]);
    expect(passes).toStrictEqual(range(2).map(() => [json, json]));
  });

  test('is never cut, and is not changed by what the code does to it', async () => {
    const { passes } = await twice(async (flow) => {
      const list = await flow.step('list', () => ['x'.repeat(2_000_000)]);
      return [list.push('more'), list[0].length];
    });
    expect(passes).toEqual(range(2).map(() => [2, 2_000_000]));
  });

  test('may have any name', async () => {
    const names = ['__proto__', 'constructor', '0', 'é ✓'];
    const { passes } = await twice((flow) => Promise.all(names.map((name) => flow.step(name, () => name))));
    expect(passes).toEqual([names, names]);
  });
});

describe('results come in the order in which they first finished', () => {
  test('across steps, agents and tools', async () => {
    const { passes } = await twice(async (flow) => {
      const order = [];
      const gates = range(3).map(() => Promise.withResolvers());
      const { agent } = agentOf(() => gates[0].promise.then(() => 'agent'));
      const tool = spyTool('tool', { execute: () => gates[1].promise.then(() => 'tool') });
      const note = (gate) => (value) => (order.push(value), gates[gate]?.resolve());
      await Promise.all([
        flow.run('a', agent, 'Go.').then(note(2)),
        flow.call('b', tool).then(note(0)),
        flow.step('c', () => 'step').then(note(1)),
      ]);
      return order;
    });
    expect(passes).toEqual(range(2).map(() => ['step', 'tool', 'agent']));
  });

  test('so a race has the same winner', async () => {
    const { passes } = await twice(async (flow) => {
      const steps = [flow.step('slow', () => delay(30).then(() => 'slow')), flow.step('fast', () => 'fast')];
      return [await Promise.race(steps), await Promise.all(steps)];
    });
    expect(passes).toEqual(range(2).map(() => ['fast', ['slow', 'fast']]));
  });

  test('so a pool of workers shares out its jobs in the same way', async () => {
    const { passes } = await twice(async (flow) => {
      const [jobs, log] = [range(12), []];
      const work = async (worker) => {
        for (let job = jobs.shift(); job !== undefined; job = jobs.shift())
          log.push([worker, await flow.step(`${worker}:${job}`, () => delay((job * 7) % 5).then(() => job))]);
      };
      await Promise.all(range(3).map(work));
      return log;
    });
    expect(passes[1]).toEqual(passes[0]);
  });
});

describe('a failed step', () => {
  test('throws the same ToolError then and later, and saves only a ToolError’s text', async () => {
    const fail = vi.fn((error) => Promise.reject(error));
    const { passes, state } = await twice(async (flow) => [
      await flow.step('a', () => fail(new ToolError('No such order.'))).catch((error) => error),
      await flow.step('b', () => fail(new Error('password hunter2'))).catch((error) => error),
    ]);
    expect(passes.flat().every((error) => error instanceof ToolError)).toBe(true);
    const texts = ['No such order.', 'The step "b" failed with an internal error.'];
    expect(passes.map((pass) => pass.map((error) => error.message))).toEqual([texts, texts]);
    expect(fail).toHaveBeenCalledTimes(2);
    expect(String(state)).not.toContain('hunter2');
  });

  test('fails the run if nothing catches it, and the caller learns the cause', async () => {
    const cause = new Error('ECONNREFUSED');
    const claim = flowOf((flow) => flow.step('email', () => Promise.reject(cause)));
    const error = await failureOf(stored().run(claim, {}));
    expect(error).toMatchObject({ code: 'tool_error', subject: 'email' });
    expect(error.cause).toBe(cause);
  });

  test('lets the steps beside it finish and be saved', async () => {
    const pay = vi.fn(() => delay(20));
    const claim = flowOf((flow) => Promise.all([flow.step('pay', pay), flow.step('bad', () => Promise.reject())]));
    const runner = stored();
    await failureOf(runner.run(claim, {}, { runId: 'run' }));
    const mended = flowOf((flow) => flow.step('pay', pay));
    expect((await runner.resume(mended, 'run')).status).toBe('completed');
    expect(pay).toHaveBeenCalledOnce();
  });

  test('keeps the steps that are still in the queue from starting', async () => {
    const started = [];
    const pay = (n) => (started.push(n), n === 0 ? Promise.reject(new ToolError('No.')) : delay(50));
    const claim = flowOf((flow) => Promise.all(range(6).map((n) => flow.step(`pay ${n}`, () => pay(n)))));
    await failureOf(stored().run(claim, {}, { toolConcurrency: 1 }));
    // The second may take its turn before the function has seen the failure.
    expect(started).toBeOneOf([[0], [0, 1]]);
  });

  test('is retried under one idempotency key, after an error or a timeout', async () => {
    const keys = [];
    const attempts = [() => Promise.reject(new Error('busy')), never, () => 'sent'];
    const send = ({ idempotencyKey }) => attempts[keys.push(idempotencyKey) - 1]();
    const claim = flowOf((flow) => flow.step('send', send, { sideEffects: 'idempotent', retries: 2, timeoutMs: 20 }));
    expect((await stored().run(claim, {})).finalOutput).toBe('sent');
    expect([keys.length, new Set(keys).size]).toEqual([3, 1]);
  });
});

describe('flow.run', () => {
  test('a transient failure fails the run, whatever catches it, and a resume goes on inside the agent', async () => {
    const lookUp = spyTool('look_up');
    const { agent } = agentOf([toolCall('look_up'), { status: 503 }, 'Found.'], lookUp);
    const [runner, claim] = [stored(), flowOf((flow) => flow.run('find', agent, 'Go.').catch(() => 'caught'))];
    expect((await failureOf(runner.run(claim, {}, { runId: 'run' }))).status).toBe(503);
    expect([(await runner.resume(claim, 'run')).finalOutput, lookUp.runs.length]).toEqual(['Found.', 1]);
  });

  test('a transient failure lets an unsafe step beside it finish', async () => {
    const started = Promise.withResolvers();
    const { agent } = agentOf([() => started.promise.then(() => ({ status: 503 })), 'Found.']);
    const pay = ({ signal }) => (
      started.resolve(),
      Promise.race([delay(100).then(() => 'paid'), untilAborted(signal)])
    );
    const claim = flowOf((flow) => Promise.all([flow.run('find', agent, 'Go.'), flow.step('pay', pay)]));
    const runner = stored();
    expect((await failureOf(runner.run(claim, {}, { runId: 'run' }))).status).toBe(503);
    expect((await runner.resume(claim, 'run')).finalOutput).toEqual(['Found.', 'paid']);
  });

  test('a lasting failure is a ToolError', async () => {
    const { agent, requests } = agentOf([{ output: 'Cut', incomplete: 'max_output_tokens' }]);
    const { passes } = await twice((flow) => flow.run('find', agent, 'Go.').catch((it) => it instanceof ToolError));
    expect([passes, requests.length]).toEqual([[true, true], 1]);
  });

  test('an input with a timestamp does not break a resume', async () => {
    const { agent, requests } = agentOf();
    const { passes } = await twice((flow) => flow.run('find', agent, `at ${performance.now()}`));
    expect([passes[1], requests.length]).toEqual([passes[0], 1]);
  });

  test('runs another workflow, whose step names are its own', async () => {
    const double = flowOf((flow, n) => flow.step('a', () => n * 2), { name: 'double', input: z.number() });
    const { passes } = await twice((flow) => Promise.all([flow.run('a', double, 1), flow.run('b', double, 2)]));
    expect(passes).toEqual(range(2).map(() => [2, 4]));
  });
});

describe('flow.call', () => {
  test('checks the arguments and applies the guardrails', async () => {
    const pay = spyTool('pay', {
      parameters: z.object({ cents: z.number() }),
      outputGuardrails: [{ name: 'hide', check: () => ({ replace: 'hidden' }) }],
    });
    const claim = flowOf(async (flow) => [
      await flow.call('bad', pay, { cents: 'many' }).catch((error) => error.message),
      await flow.call('good', pay, { cents: 5 }),
    ]);
    expect((await stored().run(claim, {})).finalOutput).toEqual([expect.stringContaining('cents'), 'hidden']);
    expect(pay.runs).toEqual([{ cents: 5 }]);
  });

  test.each([[false], [() => false]])('does not run a tool with isEnabled %s', async (isEnabled) => {
    const pay = spyTool('pay', { isEnabled });
    const claim = flowOf((flow) => flow.call('pay', pay));
    expect((await failureOf(stored().run(claim, {}))).message).toContain('"pay" is not available');
    expect(pay.runs).toEqual([]);
  });
});
