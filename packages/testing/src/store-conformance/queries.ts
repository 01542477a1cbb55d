import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DueQuery, RunQuery, StoredSummary } from 'turnloop/core';
import {
  approval,
  AWKWARD,
  type Checks,
  decision,
  dueFor,
  type FullStore,
  heldRun,
  idleRun,
  idsOf,
  leaseOn,
  message,
  newId,
  signal,
} from './support.ts';

const dueAt = (time: number): Partial<StoredSummary> => ({ status: 'ready', work: { length: 1, dueAt: time } });

/** Summaries, the further filters of `list`, and finding work. */
export const QUERY_CHECKS: Checks<FullStore> = {
  async 'gives a summary whole, with fields that it does not know'(store) {
    const fields = { agent: AWKWARD, cost: 0.1, error: { code: 'store_failed' as const }, later: { field: [AWKWARD] } };
    const { runId, summary } = await idleRun(store, { ...fields, status: 'failed', work: { length: 1, dueAt: 1.5 } });
    assert.deepEqual(await store.get(runId), summary);
    assert.equal(await store.get(newId()), undefined);
  },

  async 'calls a running run stalled while its lease is free or expired'(store) {
    for (const fields of [{}, { session: newId() }]) {
      const agent = newId();
      const { runId, lease, summary } = await heldRun(store, { ...fields, agent });
      const expectSummary = async (expected: StoredSummary): Promise<void> =>
        assert.deepEqual([await store.get(runId), await store.list({ agent, limit: 9 })], [expected, [expected]]);
      await expectSummary(summary);
      await store.renew({ ...lease, ms: 20 }, runId);
      await sleep(80);
      await expectSummary({ ...summary, stalled: true });
      await store.release(lease);
      await expectSummary({ ...summary, stalled: true });
    }
  },

  async 'leaves out the interruptions whose decisions are in the inbox'(store) {
    const session = newId();
    const interruptions = [approval(AWKWARD), approval('open')];
    const other = await idleRun(store, { session, status: 'completed', interruptions });
    const { key, runId, save } = await heldRun(store, { session, interruptions });
    const decided = decision(runId, AWKWARD);
    await store.post(key, [decided, signal(runId, 'open')], 9);
    assert.deepEqual((await store.get(runId))?.interruptions, [approval('open')]);
    assert.deepEqual(await store.list({ session, limit: 9 }), [await store.get(runId), other.summary]);
    await save({}, { inbox: { taken: [decided.id] } });
    assert.deepEqual((await store.get(runId))?.interruptions, interruptions);
  },

  async 'lists by any two filters, in pages'(store) {
    const [tenant, agent, session, key] = [newId(), newId() + AWKWARD, newId(), newId() + AWKWARD];
    const runs: StoredSummary[] = [];
    for (let n = 0; n < 30; n++) {
      const { summary } = await idleRun(store, {
        agent: n % 2 ? agent : 'a',
        status: (['interrupted', 'completed', 'running'] as const)[n % 3]!,
        ...(n % 4 < 2 && { session }),
        metadata: { ...(n % 10 > 0 && { tenant }), [AWKWARD]: n % 5 < 3 ? key : '' },
        interruptions: n % 7 < 3 ? [approval('i')] : [],
        waits: n % 9 < 4 ? [{ key }, { key, until: 1 }] : [{ until: 1 }],
        updatedAt: (n * 7) % 10,
      });
      runs.unshift(summary);
    }
    type Filter = [RunQuery, (run: StoredSummary) => boolean];
    // Each of these matches no run of any other check.
    const own: Filter[] = [
      [{ metadata: { tenant } }, (run) => 'tenant' in run.metadata!],
      [{ metadata: { tenant, [AWKWARD]: key } }, (run) => 'tenant' in run.metadata! && run.metadata[AWKWARD] === key],
      [{ agent }, (run) => run.agent === agent],
      [{ waitingFor: key }, (run) => run.waits!.length === 2],
    ];
    const further: Filter[] = [
      [{ pending: false }, () => true],
      [{ agent }, (run) => run.agent === agent],
      [{ session }, (run) => run.session === session],
      [{ status: 'completed' }, (run) => run.status === 'completed'],
      [{ status: 'failed' }, () => false],
      [{ status: 'interrupted' }, (run) => run.status === 'interrupted'],
      [{ pending: true }, (run) => run.interruptions.length > 0],
      [{ updatedBefore: 4 }, (run) => run.updatedAt < 4],
    ];
    for (const [first, passesFirst] of own) {
      for (const [second, passesSecond] of further) {
        const query = { ...first, ...second };
        const expected = idsOf(runs.filter(passesFirst).filter(passesSecond));
        const page = idsOf(await store.list({ ...query, limit: 2 }));
        assert.deepEqual(page, expected.slice(0, 2), JSON.stringify(query));
        const rest = await store.list({ ...query, limit: 99, before: page.at(-1) });
        assert.deepEqual(idsOf(rest), expected.slice(2), JSON.stringify(query));
      }
    }
    assert.deepEqual(await store.list({ metadata: { tenant, absent: '' }, limit: 9 }), []);
    assert.deepEqual(await store.list({ metadata: { tenan: `t${tenant}` }, limit: 9 }), []);
    assert.deepEqual(await store.list({ agent, before: newId(), limit: 9 }), []);
    assert.equal((await store.list({ agent, metadata: {}, limit: 99 })).length, 15);
  },

  async "lists by a run's latest waits and time"(store) {
    const [agent, first, second] = [newId(), newId(), newId()];
    const { save } = await heldRun(store, { agent, waits: [{ key: first }] });
    const queries = [{ waitingFor: first }, { waitingFor: second }, { agent, updatedBefore: 5 }];
    const counts = (): Promise<number[]> =>
      Promise.all(queries.map(async (query) => (await store.list({ ...query, limit: 9 })).length));
    assert.deepEqual(await counts(), [1, 0, 1]);
    await save({ waits: [{ key: second }], updatedAt: 5 });
    assert.deepEqual(await counts(), [0, 1, 0]);
    await save({ waits: [], status: 'completed', updatedAt: 4 });
    assert.deepEqual(await counts(), [0, 0, 1]);
  },

  async "lists by a label with the run's latest state"(store) {
    const metadata = { tenant: newId() };
    const { key, runId, save } = await heldRun(store, { metadata });
    const statuses = ['running', 'interrupted', 'ready', 'failed', 'cancelled', 'completed'] as const;
    async function expectOnly(expected: string): Promise<void> {
      for (const status of statuses) {
        const found = idsOf(await store.list({ metadata, status, limit: 9 }));
        assert.deepEqual(found, status === expected ? [runId] : [], `${status}, when ${expected}`);
      }
    }
    for (const status of statuses) {
      await save({ status });
      await expectOnly(status);
    }
    await save({ status: 'interrupted', interruptions: [approval('i'), approval('j')] });
    await store.post(key, [decision(runId, 'i')], 9);
    await expectOnly('ready');
    assert.deepEqual(idsOf(await store.list({ metadata, pending: true, limit: 9 })), [runId]);
    await save();
    assert.deepEqual(await store.list({ metadata, pending: true, limit: 9 }), []);
  },

  async "finds its agents' runs that are due, the longest due first"(store) {
    const agents = [newId(), newId() + AWKWARD];
    const [agent, second] = agents as [string, string];
    const last = await idleRun(store, { agent, ...dueAt(100) });
    const first = await idleRun(store, { agent, session: newId(), ...dueAt(0), status: 'running' });
    const middle = await idleRun(store, { agent: second, ...dueAt(50), status: 'failed' });
    await idleRun(store, { agent, ...dueAt(101) });
    await idleRun(store, { agent: newId(), ...dueAt(1) });
    await idleRun(store, { agent, status: 'ready', work: { length: 1, dueAt: 1, driver: 'temporal' } });
    await idleRun(store, { agent, work: { length: 1 } });
    const find = async (query: Partial<DueQuery>): Promise<StoredSummary[]> =>
      (await store.due({ agents, now: 100, limit: 9, except: [], ...query })).runs;
    assert.deepEqual(await find({}), [{ ...first.summary, stalled: true }, middle.summary, last.summary]);
    assert.deepEqual(idsOf(await find({ limit: 2 })), [first.runId, middle.runId]);
    assert.deepEqual(idsOf(await find({ limit: 1, except: [first.key, middle.key] })), [last.runId]);
    assert.deepEqual(idsOf(await find({ agents: [second, second] })), [middle.runId]);
    assert.deepEqual(await find({ agents: [] }), []);
  },

  async 'gives no work whose lease is held, and none that a later batch withdrew'(store) {
    const [session, agent] = [newId(), newId()];
    const run = await heldRun(store, { agent, ...dueAt(1) });
    const lease = leaseOn(`session:${session}`);
    await store.acquire(lease);
    await store.post(lease.key, [message({ subject: agent })], 9);
    assert.deepEqual(await dueFor(store, agent), { runs: [], sessions: [] });
    for (const held of [run.lease, lease]) await store.renew({ ...held, ms: 20 }, run.runId);
    await sleep(80);
    assert.deepEqual(await dueFor(store, agent), { runs: [run.runId], sessions: [session] });
    await run.save({ work: { length: 2 } }, { release: true });
    assert.deepEqual((await dueFor(store, agent)).runs, []);
  },

  async 'finds a session by the agent of its oldest message'(store) {
    const [session, first, second] = [newId(), newId() + AWKWARD, newId()];
    const { key, runId, lease, save } = await idleRun(store, { session, status: 'completed' });
    const messages = [message({ subject: first }), message({ subject: second })];
    await store.post(key, [decision(runId, second), ...messages], 9);
    const found = (): Promise<string[][]> =>
      Promise.all([first, second].map(async (agent) => (await dueFor(store, agent)).sessions));
    assert.deepEqual(await found(), [[session], []]);
    for (const [index, expected] of [
      [[], [session]],
      [[], []],
    ].entries()) {
      await store.acquire(lease);
      await save({}, { inbox: { taken: [messages[index]!.id] }, release: true });
      assert.deepEqual(await found(), expected);
    }
  },

  async 'limits sessions apart from runs, and passes over the given keys'(store) {
    const agent = newId();
    const sessions = [newId(), newId(), `${newId()} é"\\`];
    for (const session of sessions) await store.post(`session:${session}`, [message({ subject: agent })], 9);
    await idleRun(store, { agent, ...dueAt(1) });
    const query = { agents: [agent], now: 9, limit: 2, except: [] };
    const work = await store.due(query);
    assert.deepEqual([work.runs.length, work.sessions.length], [1, 2]);
    for (const session of sessions) {
      const except = sessions.filter((other) => other !== session).map((other) => `session:${other}`);
      assert.deepEqual((await store.due({ ...query, limit: 1, except })).sessions, [session]);
    }
  },
};
