// Finished work, an abort and a budget are not lost on the way.
import { Agent, memoryStore, Runner } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { approve, failureOf, reload } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { ask, bank, expiring, hasEntry, inEveryStore, intercepted, TRANSFER } from './support.ts';

inEveryStore((bank, open) => {
  test.each(['request', 'acknowledgement'])(
    'error.state keeps every result, whichever append loses its %s',
    async (lost) => {
      const shared = open();
      for (let failing = 0, hasFailed = true; hasFailed; failing++) {
        const tools = [0, 5, 15].map((ms) =>
          spyTool(`book${ms}`, { execute: () => new Promise((resolve) => setTimeout(resolve, ms, `ticket ${ms}`)) }),
        );
        const model = scriptedModel(({ input }) =>
          input.length > 1 ? 'Booked.' : tools.map(({ name }) => toolCall(name)),
        );
        const builder = Agent.builder('travel').model(model);
        const agent = builder.tool(...tools).build();
        let appends = 0;
        const store = intercepted(shared, async (_, append) => {
          if (appends++ !== failing) return append();
          if (lost === 'acknowledgement') await append();
          throw new Error('timeout');
        });
        const runner = new Runner({ store });
        const first = await runner.run(agent, 'Book it.', { toolConcurrency: 2 }).catch((error) => error);
        hasFailed = first instanceof Error;
        const result = await runner.resume(agent, reload(first));
        expect(result.toolCalls.map(({ output }) => output)).toEqual(['ticket 0', 'ticket 5', 'ticket 15']);
        expect([result.status, ...tools.map(({ runs }) => runs.length)]).toEqual(['completed', 1, 1, 1]);
      }
    },
  );

  test('a queued message gets its run, although the append that ended the run before it was lost', async () => {
    let isFirst = true;
    const store = intercepted(open(), async (batch, append) => {
      if (!isFirst || !hasEntry(batch, 'answered')) return append();
      isFirst = false;
      await runs.send('chat', 'Hello again', { agent, mode: 'queue' });
      throw new Error('timeout');
    });
    const { agent, runner, runs, shown } = bank({}, { store });
    await runs.send('chat', 'Hello', { agent });
    const worker = runner.work([agent], { pollMs: 5, onError() {} });
    onTestFinished(() => worker.stop());
    await expect.poll(shown, { timeout: 20_000 }).toContain('Hello again');
  });

  test('a session goes on after a prune that stalled, and that deleted only when its lease was gone', async () => {
    const shared = open();
    const { say } = bank({}, { store: shared });
    const { store, expire } = expiring(shared);
    const lateDelete = async (...args) => (await expire(), await say('Hello again'), shared.delete(...args));
    await say('Hello');
    const pruner = new Runner({ store: { ...store, delete: lateDelete } });
    await pruner.runs.prune({ before: Date.now() + 1000 }).catch((error) => expect(error.code).toBe('lease_lost'));
    expect((await say('Hello once more')).status).toBe('completed');
    expect(JSON.stringify(await pruner.runs.history('chat'))).toContain('Hello again');
  });

  describe('a result that came after the lease was lost', () => {
    /** `meanwhile` is what another process does while the transfer is at the bank. */
    function overtaken(meanwhile) {
      const shared = open();
      const { store, expire } = expiring(shared);
      const other = bank({}, { store: shared });
      const execute = async () => (await expire(), await meanwhile(other), 'reference T-8');
      return { ...other, slow: bank({ execute }, { store }) };
    }
    const resume = ({ runner, agent }) => runner.resume(agent, 'first');

    test('answers the question that the other process asked', async () => {
      const { slow, runs, keys } = overtaken(resume);
      const error = await failureOf(slow.say(ask(), { runId: 'first' }));
      expect([error.code, (await runs.pending()).length]).toEqual(['lease_lost', 1]);
      const result = await slow.runner.resume(slow.agent, reload(error));
      expect(result).toMatchObject({ status: 'completed', toolCalls: [{ output: 'reference T-8' }] });
      expect([keys, await runs.pending()]).toEqual([[], []]);
    });

    test('makes an approval to run it again needless', async () => {
      const { slow } = overtaken(async (it) =>
        it.runs.decide(
          'first',
          (await resume(it)).interruptions.map((question) => approve(question)),
        ),
      );
      const error = await failureOf(slow.say(ask(), { runId: 'first' }));
      expect((await slow.runner.resume(slow.agent, error.state)).status).toBe('completed');
      expect(slow.transfer.runs).toHaveLength(1);
    });

    test("reaches the session's model after the session has gone on", async () => {
      const { slow, runs, say, shown } = overtaken((it) => it.say('Hello'));
      const error = await failureOf(slow.say(ask(), { runId: 'first' }));
      expect((await failureOf(slow.runner.resume(slow.agent, error.state))).code).toBe('session_moved_on');
      expect(await runs.pending()).toEqual([]);
      await say('Hello again');
      expect(shown()).toContain('reference T-8');
    });

    test('is saved by a worker, and the run goes on', async () => {
      const { slow, runs } = overtaken(resume);
      await runs.create('bank', ask(), { runId: 'first' });
      const worker = slow.runner.work([slow.agent], { pollMs: 5, onError() {} });
      await expect.poll(async () => (await runs.get('first')).status, { timeout: 20_000 }).toBe('completed');
      await worker.stop();
      expect(slow.shown()).toContain('reference T-8');
    });
  });
});

describe('a loop of instant turns lets timers run', () => {
  const endless = (execute) =>
    Agent.builder('busy')
      .model(scriptedModel(() => toolCall('spin')))
      .tool(spyTool('spin', { execute }))
      .build();

  test.each([
    ['without a store', () => undefined],
    ['with one', memoryStore],
  ])('so it hears its abort, %s', async (_, makeStore) => {
    const controller = new AbortController();
    const agent = endless(() => void setTimeout(() => controller.abort()));
    const running = new Runner({ store: makeStore() }).run(agent, 'Go.', { maxTurns: 3000, signal: controller.signal });
    expect((await failureOf(running)).code).toBe('aborted');
  });
});

test('summaries stop at the budget, and go on from where they were when it is raised', async () => {
  const parts: string[] = [];
  const model = scriptedModel(({ input, tools }) => {
    const text = JSON.stringify(input);
    if (text.length > 20_000) return { status: 400, error: { code: 'context_length_exceeded' } };
    if (tools.length === 0) parts.push(text);
    const output = tools.length === 0 ? `Summary ${parts.length}.` : parts.length > 0 ? 'Done.' : toolCall('export');
    return { output, usage: { inputTokens: 100, outputTokens: 0 } };
  });
  const rows = Array.from({ length: 20_000 }, (_, row) => row).join(' ');
  const builder = Agent.builder('analyst').model(model);
  const agent = builder.tool(spyTool('export', { execute: () => rows })).build();

  const paused = await Runner.run(agent, 'Export it.', { budget: { tokens: 300 } });
  expect([paused.interruptions[0].kind, paused.usage.totalTokens]).toEqual(['budget', 300]);
  const decisions = [approve(paused.interruptions[0], { arguments: { tokens: 10_000 } })];
  expect((await Runner.resume(agent, reload(paused), { decisions })).status).toBe('completed');
  expect(parts.length).toBeGreaterThan(4);
  expect(new Set(parts).size).toBe(parts.length);
});

test('the executionUsage of each run_end sums to the usage of the run', async () => {
  const usage = (inputTokens) => ({ inputTokens, outputTokens: 1 });
  const model = scriptedModel([
    { output: toolCall('sign'), usage: usage(100) },
    { output: toolCall('look'), usage: usage(20) },
    { status: 401 },
    { output: 'Signed.', usage: usage(3) },
  ]);
  const tools = [spyTool('sign', { needsApproval: true }), spyTool('look')];
  const builder = Agent.builder('notary').model(model);
  const agent = builder.tool(...tools).build();
  const runner = new Runner({ store: memoryStore() });
  const ends = [];
  runner.on('run_end', (end) => ends.push([end.status, end.executionUsage.inputTokens, end.usage.inputTokens]));

  const { runId, interruptions } = await runner.run(agent, 'Sign it.');
  await failureOf(runner.resume(agent, runId, { decisions: [approve(interruptions[0])] }));
  await runner.resume(agent, runId);
  await runner.resume(agent, runId);
  expect(ends).toEqual([
    ['interrupted', 100, 100],
    ['failed', 20, 120],
    ['completed', 3, 123],
    ['completed', 0, 123],
  ]);
});

test('a session goes on when the run of a decided outcome is pruned, and the run that was told is deleted', async () => {
  const { runs, say, cutOff, shown } = bank();
  await cutOff();
  await runs.cancel('first');
  // This run stays, with an outcome of its own, and still has the first one's as undecided.
  await cutOff({ runId: 'second' }, { ...TRANSFER, cents: 5 });
  await runs.cancel('second');
  const { id } = (await runs.pending()).find(({ runId }) => runId === 'first');
  await runs.decide('first', [{ id, decision: 'reject' }]);
  await say('Hello.', { runId: 'third' });
  expect(await runs.prune({ before: Date.now() + 1 })).toEqual({ deleted: 1 });
  await runs.delete('third');
  expect((await say('Hello again.')).status).toBe('completed');
  expect(shown()).toContain('It may still have taken effect.');
});
