import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from 'turnloop/core';
import { type Checks, idsOf, leaseOn, newId, note, writer } from './support.ts';

/** What every store must do. */
export const RUN_CHECKS: Checks = {
  async 'reads back what was appended, in order and from any position'(store) {
    const { runId, append } = await writer(store);
    assert.deepEqual(await store.read(runId), []);
    const entries = Array.from({ length: 25 }, (_, index) => note(String(index)));
    assert.equal(await append(0, entries.slice(0, 12)), 'held');
    assert.equal(await append(12, entries.slice(12)), 'held');
    assert.deepEqual(await store.read(runId), entries);
    assert.deepEqual(await store.read(runId, 11), entries.slice(11));
    assert.deepEqual(await store.read(runId, 25), []);
  },

  async 'keeps any text, large payloads and the order of keys'(store) {
    const texts = [
      'nul \0',
      'lone \ud800',
      '\u0001mark',
      '\\u0000',
      'é😀\r\n',
      "'; --",
      '\0\ud800é'.repeat(20_000),
      `\u0001${'x'.repeat(20_000)}`,
    ];
    const interruptions = [
      { id: 'i', kind: 'approval' as const, agent: 'a\0', arguments: { z: texts.slice(0, 6), a: 1 } },
    ];
    const { runId, append, summary } = await writer(store, {
      session: newId(),
      agent: 'a\0',
      interruptions,
      metadata: { user: 'é\0' },
    });
    // With its session's lease held, the run is not stalled.
    await store.acquire(leaseOn(`session:${summary.session}`));
    const entries = [...texts, ...texts].map(note);
    await append(0, entries);
    assert.equal(JSON.stringify(await store.read(runId)), JSON.stringify(entries));
    assert.deepEqual(await store.list({ session: summary.session, limit: 9 }), [summary]);
  },

  async 'appends only at the expected position'(store) {
    const { runId, append } = await writer(store);
    assert.equal(await append(1, [note('gap')]), 'lost');
    await append(0, [note('a'), note('b')]);
    for (const position of [0, 1, 3]) assert.equal(await append(position, [note('x')]), 'lost');
    const outcomes = await Promise.all([1, 2, 3, 4].map((n) => append(2, [note(`racer ${n}`)])));
    assert.deepEqual(outcomes.toSorted(), ['held', 'lost', 'lost', 'lost']);
    assert.equal((await store.read(runId)).length, 3);
  },

  async 'saves all of a batch or none of it'(store) {
    const { runId, append } = await writer(store);
    await append(0, [note('a')]);
    const unwritable = { ...note('c'), at: 1n } as unknown as Entry;
    await assert.rejects(append(1, [note('b'), unwritable]));
    assert.deepEqual(await store.read(runId), [note('a')]);
    assert.equal(await append(1, [note('b')]), 'held');
  },

  async 'gives a lease to one of many, until it is released'(store) {
    const key = newId();
    const leases = Array.from({ length: 8 }, () => leaseOn(key));
    const won = await Promise.all(leases.map((lease) => store.acquire(lease)));
    assert.equal(won.filter(Boolean).length, 1);
    await store.release(leases[won.indexOf(false)]!);
    assert.equal(await store.acquire(leaseOn(key)), false);
    await store.release(leases[won.indexOf(true)]!);
    assert.equal(await store.acquire(leaseOn(key)), true);
  },

  async 'fences out a writer whose lease was taken over'(store) {
    const { runId, lease, append } = await writer(store, {}, 20);
    await append(0, [note('a')]);
    await sleep(80);
    const next = leaseOn(lease.key);
    assert.equal(await store.acquire(next), true);
    assert.equal(await store.renew(lease, runId), 'lost');
    assert.equal(await append(1, [note('stale')]), 'lost');
    await store.release(next);
    assert.equal(await append(1, [note('stale')]), 'lost');
    assert.equal(await append(1, [note('released')], {}, next), 'lost');
    assert.deepEqual(await store.read(runId), [note('a')]);
  },

  async 'renews a lease, even an expired one that nobody took'(store) {
    const { runId, lease, append } = await writer(store, {}, 20);
    await sleep(80);
    assert.equal(await append(0, [note('a')]), 'held');
    assert.equal(await store.renew({ ...lease, ms: 60_000 }, runId), 'held');
    await sleep(80);
    assert.equal(await store.acquire(leaseOn(lease.key)), false);
  },

  async 'tells the writer of a cancellation, and still takes its entries'(store) {
    const { runId, lease, append } = await writer(store);
    await store.requestCancel(runId);
    assert.equal(await append(0, [note('a')]), 'held');
    await store.requestCancel(runId);
    assert.equal(await store.renew(lease, runId), 'cancelled');
    assert.equal(await append(1, [note('b')]), 'cancelled');
    assert.equal((await store.read(runId)).length, 2);
  },

  async 'lists newest first, by session, status and pending, in pages'(store) {
    const session = newId();
    const runs = [];
    for (let index = 0; index < 5; index++) {
      runs.push(await writer(store, { session, createdAt: 10 - index }));
      await runs[index]!.append(0, [note('a')]);
    }
    const ids = runs.map((run) => run.runId).reverse();
    await runs[1]!.append(1, [note('b')], {
      status: 'interrupted',
      interruptions: [{ id: 'i', kind: 'approval', agent: 'a' }],
    });
    assert.deepEqual(idsOf(await store.list({ session, limit: 2 })), ids.slice(0, 2));
    assert.deepEqual(idsOf(await store.list({ session, limit: 9, before: ids[1] })), ids.slice(2));
    assert.deepEqual(idsOf(await store.list({ session, limit: 9, status: 'interrupted' })), [ids[3]]);
    assert.deepEqual(idsOf(await store.list({ session, limit: 9, pending: true })), [ids[3]]);
    await runs[1]!.append(2, [note('c')], { status: 'completed' });
    assert.deepEqual(await store.list({ session, limit: 9, pending: true }), []);
  },

  async 'deletes one run, and keeps a payload that another shares'(store) {
    const session = newId();
    const entries = [note('x'.repeat(100_000))];
    const [gone, kept] = [await writer(store, { session }), await writer(store, { session })];
    await gone.append(0, entries);
    await kept.append(0, entries);
    await store.requestCancel(gone.runId);
    await store.delete(gone.runId);
    await store.delete(gone.runId);
    assert.deepEqual(await store.read(gone.runId), []);
    assert.deepEqual(await store.read(kept.runId), entries);
    assert.deepEqual(idsOf(await store.list({ session, limit: 9 })), [kept.runId]);
    assert.equal(await gone.append(0, [note('anew')]), 'held');
  },
};
