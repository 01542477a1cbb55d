import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from 'turnloop/core';
import {
  AWKWARD,
  type Checks,
  decision,
  dueFor,
  type FullStore,
  heldRun,
  idleRun,
  leaseOn,
  message,
  newId,
  newRun,
  note,
  signal,
} from './support.ts';

/** What a batch can do besides adding entries, and what a deletion takes with it. */
export const BATCH_CHECKS: Checks<FullStore> = {
  async 'extends the lease with each batch'(store) {
    const { key, lease, summary } = await newRun(store, {}, 20);
    await store.append({ ...lease, ms: 60_000 }, { position: 0, entries: [note('a')], summary });
    await sleep(80);
    assert.equal(await store.acquire(leaseOn(key)), false);
  },

  async 'saves the summary of a batch with no entries, at the expected position only'(store) {
    const { runId, save } = await heldRun(store);
    for (const updatedAt of [7, 8]) {
      assert.equal(await save({ updatedAt }, { entries: [] }), 'held');
      assert.equal((await store.get(runId))?.updatedAt, updatedAt);
    }
    for (const position of [0, 2]) assert.equal(await save({}, { entries: [], position }), 'lost');
    assert.deepEqual(await store.read(runId), [note('0')]);
    assert.equal(await save(), 'held');
  },

  async 'replaces the first entry'(store) {
    const { runId, save } = await heldRun(store);
    const start = note('x'.repeat(50_000));
    await save({}, { start });
    assert.deepEqual(await store.read(runId), [start, note('1')]);
    await save({}, { start: note('again'), entries: [] });
    assert.deepEqual(await store.read(runId), [note('again'), note('1')]);
  },

  async 'frees the lease with a batch, but only if the answer is held'(store) {
    const freed = await heldRun(store);
    assert.equal(await freed.save({}, { release: true, position: 9 }), 'lost');
    assert.equal(await store.acquire(leaseOn(freed.key)), false);
    assert.equal(await freed.save({}, { release: true }), 'held');
    assert.equal(await freed.save(), 'lost');
    assert.equal(await store.acquire(leaseOn(freed.key)), true);

    const cancelled = await heldRun(store);
    await store.requestCancel(cancelled.runId);
    assert.equal(await cancelled.save({}, { release: true }), 'cancelled');
    assert.equal(await store.acquire(leaseOn(cancelled.key)), false);
  },

  async 'deletes a run under a lease only while that lease is held'(store) {
    const { runId, key, lease } = await heldRun(store);
    await store.delete(runId, leaseOn(key));
    assert.deepEqual(await store.read(runId), [note('0')]);
    await store.delete(runId, lease);
    assert.deepEqual(await store.read(runId), []);
  },

  async "keeps a session's latest snapshot, of any text"(store) {
    const session = newId();
    const { save } = await heldRun(store, { session });
    assert.equal(await store.readSnapshot(session), undefined);
    for (const snapshot of ['{"a":"é"}', '"quoted"', AWKWARD, '', ' {} \n ', JSON.stringify([AWKWARD.repeat(9_000)])]) {
      await save({}, { snapshot });
      await save();
      assert.equal(await store.readSnapshot(session), snapshot);
    }
    assert.equal(await store.readSnapshot(newId()), undefined);
  },

  async 'refuses a batch whose writer does not know every post'(store) {
    const { runId, key, save } = await heldRun(store);
    assert.equal(await save({}, { inbox: { known: [] } }), 'held');
    const posts = [signal(runId, 'k'), { ...decision(runId, 'i'), id: AWKWARD }];
    const ids = posts.map(({ id }) => id);
    await store.post(key, posts, 9);
    assert.equal(await save({}, { inbox: { known: ids.slice(1) } }), 'lost');
    assert.equal(await save({}, { inbox: { known: ids.slice(0, 1), taken: ids } }), 'lost');
    assert.equal(await save({}, { inbox: {} }), 'held');
    assert.equal(await save({}, { inbox: { known: [...ids, 'another'], taken: ids } }), 'held');
    assert.equal(await save({}, { inbox: { known: [] } }), 'held');
  },

  async 'saves no part of a batch that is lost or fails'(store) {
    const [session, agent] = [newId(), newId()];
    const { runId, key, lease, summary, save } = await heldRun(store, { session });
    const waiting = message({ subject: agent });
    await store.post(key, [waiting], 9);
    const inbox = { taken: [waiting.id], added: [message({ subject: agent })], unattended: true };
    const batch = { start: note('new'), snapshot: '1', release: true, inbox };
    const ended = { status: 'completed' } as const;
    assert.equal(await save(ended, { ...batch, inbox: { ...inbox, known: [] } }), 'lost');
    assert.equal(await save(ended, { ...batch, position: 2 }), 'lost');
    assert.equal(await store.append(leaseOn(key), { ...batch, position: 1, entries: [], summary }), 'lost');
    await assert.rejects(save(ended, { ...batch, entries: [{ ...note('a'), at: 1n } as unknown as Entry] }));
    assert.deepEqual(await store.read(runId), [note('0')]);
    assert.deepEqual(await store.get(runId), summary);
    assert.deepEqual(await store.readInbox(key, []), [waiting]);
    assert.equal(await store.readSnapshot(session), undefined);
    await store.release(lease);
    assert.deepEqual((await dueFor(store, agent)).sessions, []);
  },

  async 'erases the posts that a batch took, and remembers their ids'(store) {
    const { key, save } = await heldRun(store, { session: newId() });
    const [taken, left] = [message({ id: AWKWARD }), message()];
    await store.post(key, [taken, left], 9);
    await save({}, { inbox: { taken: [taken.id, 'unknown'] } });
    assert.deepEqual(await store.readInbox(key, []), [left]);
    assert.equal(await store.post(key, [taken], 9), 'duplicate');
  },

  async "adds a batch's posts as they are, with no effect on the summary"(store) {
    const agent = newId();
    const run = await newRun(store, { session: newId(), agent, status: 'interrupted', waits: [{ key: 'k' }] });
    const added = [signal(run.runId, 'k'), message({ subject: agent, wakes: true })];
    assert.equal(await run.save({}, { inbox: { known: [], added }, release: true }), 'held');
    assert.deepEqual(await store.readInbox(run.key, []), added);
    assert.deepEqual(await store.get(run.runId), run.summary);
    assert.deepEqual(await dueFor(store, agent), { runs: [], sessions: [] });
    assert.equal(await store.post(run.key, [added[0]!], 9), 'duplicate');
  },

  async "lets a batch say whether the session's messages need a run"(store) {
    const [session, agent] = [newId(), newId()];
    const { key, lease, save } = await heldRun(store, { session });
    await store.post(key, [message({ subject: agent })], 9);
    for (const [unattended, expected] of [
      [true, [session]],
      [undefined, [session]],
      [false, []],
      [undefined, []],
    ] as const) {
      await save({ status: 'completed' }, { inbox: { unattended }, release: true });
      assert.deepEqual((await dueFor(store, agent)).sessions, expected);
      await store.acquire(lease);
    }
  },

  async "deletes a run with its posts, their ids, its place in every list and its session's snapshot"(store) {
    const [session, agent] = [newId(), newId()];
    const fields = { session, agent, metadata: { agent }, waits: [{ key: agent }], work: { length: 1, dueAt: 1 } };
    const other = await idleRun(store, { session });
    const { runId, key, save } = await heldRun(store, fields);
    const [taken, waiting] = [signal(runId, 'k'), decision(runId, 'i')];
    const kept = [message(), signal(other.runId, 'k')];
    await store.post(key, [taken, waiting, ...kept], 9);
    await save({}, { snapshot: '1', inbox: { taken: [taken.id] }, release: true });
    await store.delete(runId);
    assert.equal(await store.get(runId), undefined);
    assert.equal(await store.readSnapshot(session), undefined);
    assert.deepEqual(await store.readInbox(key, []), kept);
    assert.equal(await store.post(key, [message({ id: taken.id }), message({ id: waiting.id })], 9), 'posted');
    assert.deepEqual((await dueFor(store, agent)).runs, []);
    await idleRun(store, { runId });
    for (const query of [{ agent }, { metadata: { agent } }, { waitingFor: agent }])
      assert.deepEqual(await store.list({ ...query, limit: 9 }), []);
  },
};
