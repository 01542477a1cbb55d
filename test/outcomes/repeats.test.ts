// What was decided before the lease is checked again under it, and the lease just before each effect.
import { Agent, memoryStore, Runner, workflow } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, reload } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { ask, bank, expiring, hasEntry, intercepted, obedientModel } from './support.ts';

describe('error.state keeps a start that it inherited, when its resume fails because', () => {
  const down = () => Promise.reject(new Error('down'));
  test.each([
    ['the store is down', { store: { ...memoryStore(), append: down } }],
    ['a decision is malformed', { options: { decisions: [{ id: 'x', decision: 'maybe' }] } }],
    ['the tool is missing', { other: Agent.builder('bank').model(obedientModel()).build() }],
  ])('%s', async (_, { store = memoryStore(), options, other }) => {
    const { agent, cutOff, keys } = bank();
    let { state } = await cutOff({ session: undefined });
    for (let times = 0; times < 2; times++)
      state = reload(await failureOf(new Runner({ store }).resume(other ?? agent, state, options)));
    const result = await new Runner({ store: memoryStore() }).resume(agent, state);
    expect(result.interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    expect(keys).toHaveLength(1);
  });
});

describe('a block stands', () => {
  const block = [{ name: 'sanctions', check: () => ({ block: 'Listed.' }) }];
  function screened(guardrails) {
    const [screen, ship] = [spyTool('screen', guardrails), spyTool('ship')];
    const model = scriptedModel(({ input }) => [toolCall('screen'), toolCall('ship'), 'Done.'][(input.length - 1) / 2]);
    return { agent: Agent.builder('dock').model(model).tool(screen, ship).build(), ship };
  }

  test.each(['inputGuardrails', 'outputGuardrails'])(
    'against a poller that listed the run before %s blocked it',
    async (stage) => {
      const { agent, ship } = screened({ [stage]: block });
      const store = memoryStore();
      const [quick, slow] = [new Runner({ store }), new Runner({ store })];
      await quick.runs.create(agent, 'Ship it.', { runId: 'r' });
      expect(await slow.resumeReady([agent], { context: () => quick.resumeReady([agent]) })).toEqual([]);
      expect(await quick.runs.get('r')).toMatchObject({ status: 'failed', error: { code: 'guardrail_blocked' } });
      expect(ship.runs).toEqual([]);
    },
  );

  test('against a worker, when the process died before it could save the failure', async () => {
    const { agent, ship } = screened({ outputGuardrails: block });
    const { state } = await failureOf(Runner.run(agent, 'Ship it.', { runId: 'r' }));
    const [store, lease] = [memoryStore(), { key: 'run:r', owner: 'dead', ms: 1 }];
    const entries = state.entries.filter(({ type }) => type !== 'run_failed');
    const summary = { runId: 'r', agent: 'dock', status: 'running', createdAt: 1, updatedAt: 1, interruptions: [] };
    await store.acquire(lease);
    await store.append(lease, {
      position: 0,
      entries,
      summary: { ...summary, work: { length: entries.length, dueAt: 1 } },
    });

    const runner = new Runner({ store });
    const worker = runner.work([agent], { pollMs: 5, onError() {} });
    await expect.poll(async () => (await runner.runs.get('r')).status, { timeout: 30_000 }).not.toBe('running');
    await worker.stop();
    expect(await runner.runs.get('r')).toMatchObject({ status: 'failed', error: { code: 'guardrail_blocked' } });
    expect(ship.runs).toEqual([]);
  });
});

describe.each(['cancelled', 'lease_lost'])(
  'no effect starts in a process that stalled, and is then told %s',
  (code) => {
    /** `stall` is a long pause, during which another process cancels the run or takes it over. */
    function stalling() {
      vi.useFakeTimers({ toFake: ['Date'] });
      onTestFinished(() => void vi.useRealTimers());
      const shared = memoryStore();
      async function stall() {
        vi.setSystemTime(Date.now() + 60_000);
        await (code === 'cancelled'
          ? shared.requestCancel('r')
          : shared.acquire({ key: 'run:r', owner: 'other', ms: 60_000 }));
      }
      const atStart = intercepted(shared, async (batch, append) => {
        const status = await append();
        if (hasEntry(batch, 'call_started')) await stall();
        return status;
      });
      return { shared, atStart, stall };
    }

    test.each(['unsafe', 'idempotent'])('while the start of an %s call was being acknowledged', async (sideEffects) => {
      const { say, keys } = bank({ sideEffects }, { store: stalling().atStart });
      expect((await failureOf(say(ask(), { session: undefined, runId: 'r' }))).code).toBe(code);
      expect(keys).toEqual([]);
    });

    test('in middleware, before next()', async () => {
      const { shared, stall } = stalling();
      const { say, keys } = bank(
        {},
        { store: shared, middleware: [{ tool: (_, next) => stall().then(() => next()) }] },
      );
      expect((await failureOf(say(ask(), { session: undefined, runId: 'r' }))).code).toBe(code);
      expect(keys).toEqual([]);
    });

    test('while a renewal was being answered', async () => {
      const { shared, stall } = stalling();
      const renew = vi.fn(shared.renew.bind(shared)).mockImplementationOnce(async (...args) => {
        const status = await shared.renew(...args);
        await stall();
        return status;
      });
      const middleware = [{ tool: (_, next) => (vi.setSystemTime(Date.now() + 100), next()) }];
      const { say, keys } = bank({}, { store: { ...shared, renew }, middleware });
      const error = await failureOf(say(ask(), { session: undefined, runId: 'r' }));
      expect([error.code, keys]).toEqual([code, []]);
    });

    test("in a workflow's step, beside another", async () => {
      const { shared, stall } = stalling();
      const publish = vi.fn();
      const release = workflow({
        name: 'release',
        run: (flow) => Promise.all([flow.step('compile', () => void stall()), flow.step('publish', publish)]),
      });
      expect((await failureOf(new Runner({ store: shared }).run(release, {}, { runId: 'r' }))).code).toBe(code);
      expect(publish).not.toHaveBeenCalled();
    });
  },
);

test("a process that lost its lease during a request starts none of the response's calls", async () => {
  const { store, expire } = expiring(memoryStore());
  const { say, keys } = bank({}, { store, middleware: [{ model: (_, next) => expire().then(() => next()) }] });
  expect((await failureOf(say(ask()))).code).toBe('lease_lost');
  expect(keys).toEqual([]);
});
