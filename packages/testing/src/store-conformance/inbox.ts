import assert from 'node:assert/strict';
import type { Post, RunStatus, StoredSummary } from 'turnloop/core';
import {
  approval,
  AWKWARD,
  type Checks,
  decision,
  dueFor,
  type FullStore,
  heldRun,
  idleRun,
  message,
  newId,
  newRun,
  signal,
} from './support.ts';

const STATUSES: RunStatus[] = ['running', 'ready', 'interrupted', 'failed', 'completed', 'cancelled'];
const RACES = 20;

/** Starts the two together, each of them first in turn. */
async function race<A, B>(round: number, a: () => Promise<A>, b: () => Promise<B>): Promise<[A, B]> {
  const early = round % 2 === 0 ? b() : undefined;
  return Promise.all([a(), early ?? b()]);
}

/** Posting, and what a post does to the run that it is for. */
export const INBOX_CHECKS: Checks<FullStore> = {
  async 'gives posts back as they were, oldest first, but for those left out'(store) {
    const { key, runId } = await heldRun(store, { session: newId() });
    const odd = { id: AWKWARD, subject: AWKWARD, metadata: { [AWKWARD]: AWKWARD }, body: JSON.stringify(AWKWARD) };
    const large = message({ id: 'z', at: 9, wakes: true, body: JSON.stringify('x'.repeat(100_000)) });
    const posts = [large, message(odd), signal(runId, AWKWARD), message({ id: 'a', at: 1 })];
    assert.deepEqual(await store.readInbox(key, []), []);
    assert.equal(await store.post(key, posts.slice(0, 3), 9), 'posted');
    assert.equal(await store.post(key, posts.slice(3), 9), 'posted');
    assert.deepEqual(await store.readInbox(key, []), posts);
    assert.deepEqual(await store.readInbox(key, ['z', AWKWARD, 'unknown']), posts.slice(2));
  },

  async 'takes an id once in each inbox, and all of the posts or none'(store) {
    const key = `session:${newId()}`;
    const post = message();
    const answers = await Promise.all([1, 2, 3, 4].map(() => store.post(key, [post], 9)));
    assert.deepEqual(answers.toSorted(), ['duplicate', 'duplicate', 'duplicate', 'posted']);
    const fresh = message();
    assert.equal(await store.post(key, [fresh, signal(newId(), 'k'), post], 0), 'duplicate');
    assert.equal(await store.post(key, [fresh, signal(newId(), 'k')], 9), 'refused');
    assert.equal(await store.post(key, [fresh, message()], 2), 'full');
    assert.deepEqual(await store.readInbox(key, []), [post]);
    assert.equal(await store.post(key, [fresh], 9), 'posted');
    assert.equal(await store.post(`session:${newId()}`, [post], 9), 'posted');
  },

  async 'refuses a post for a run that does not exist, and a signal for one that has ended'(store) {
    const unknown = newId();
    for (const post of [signal(unknown, 'k'), decision(unknown, 'i'), message({ runId: unknown })])
      assert.equal(await store.post(`run:${unknown}`, [post], 9), 'refused');
    for (const status of STATUSES) {
      const { key, runId } = await idleRun(store, { status });
      const expected = status === 'completed' || status === 'cancelled' ? 'refused' : 'posted';
      assert.equal(await store.post(key, [signal(runId, 'k')], 9), expected, status);
      assert.equal(await store.post(key, [decision(runId, 'i'), message({ runId })], 9), 'posted', status);
    }
  },

  async 'limits the waiting posts of each kind, but not decisions'(store) {
    const { key, runId, save } = await heldRun(store, { session: newId() });
    const answers = await Promise.all([1, 2, 3, 4].map(() => store.post(key, [message()], 2)));
    assert.deepEqual(answers.toSorted(), ['full', 'full', 'posted', 'posted']);
    assert.equal(await store.post(key, [signal(runId, 'a'), signal(runId, 'b')], 2), 'posted');
    assert.equal(await store.post(key, [signal(runId, 'c')], 2), 'full');
    assert.equal(
      await store.post(
        key,
        ['a', 'b', 'c'].map((id) => decision(runId, id)),
        2,
      ),
      'posted',
    );
    const [first] = await store.readInbox(key, []);
    await save({}, { inbox: { taken: [first!.id] } });
    assert.equal(await store.post(key, [message()], 2), 'posted');
  },

  async 'wakes a run only with a post that lets it go on'(store) {
    const cases: [string, (runId: string) => Post, RunStatus[]][] = [
      ['a decision', (runId) => decision(runId, 'i'), ['interrupted', 'failed']],
      ['the signal that it waits for', (runId) => signal(runId, AWKWARD), ['interrupted']],
      ['another signal', (runId) => signal(runId, 'other'), []],
      ['a message that wakes', () => message({ wakes: true }), ['interrupted']],
      ['a message to the run that wakes', (runId) => message({ runId, wakes: true }), ['interrupted']],
      ['a plain message', () => message({ subject: AWKWARD }), []],
    ];
    for (const [name, postFor, woken] of cases) {
      for (const status of STATUSES) {
        const agent = newId();
        const fields = { session: newId(), agent, status, waits: [{ until: 9e12 }, { key: AWKWARD }] };
        const { key, runId } = await idleRun(store, { ...fields, work: { length: 1, dueAt: 9e12, inFlight: true } });
        const before = await store.get(runId);
        await store.post(key, [postFor(runId)], 9);
        const ready = { ...before, status: 'ready', work: { length: 1, dueAt: 5, inFlight: true } };
        const isWoken = woken.includes(status);
        assert.deepEqual(await store.get(runId), isWoken ? ready : before, `${name}, when ${status}`);
        assert.deepEqual((await dueFor(store, agent)).runs, isWoken ? [runId] : [], `${name}, when ${status}`);
      }
    }
  },

  async "wakes only a session's latest run, until its next batch"(store) {
    const session = newId();
    const earlier = await idleRun(store, { session, status: 'interrupted' });
    const { key, runId, summary, save } = await heldRun(store, { session, status: 'interrupted' });
    await store.post(key, [message({ at: 3 }), message({ wakes: true, at: 6 }), message({ wakes: true, at: 7 })], 9);
    const woken = { ...summary, status: 'ready', work: { length: 1, dueAt: 6 } };
    assert.deepEqual(await store.list({ session, limit: 9 }), [woken, earlier.summary]);
    assert.deepEqual(await store.list({ session, status: 'ready', limit: 9 }), [woken]);
    await save();
    assert.deepEqual(await store.get(runId), summary);
    assert.deepEqual(await store.list({ session, status: 'ready', limit: 9 }), []);
  },

  async 'leaves a woken run to its driver'(store) {
    const agent = newId();
    const { key, runId } = await idleRun(store, {
      agent,
      status: 'interrupted',
      work: { length: 1, driver: 'temporal' },
    });
    await store.post(key, [decision(runId, 'i')], 9);
    assert.equal((await store.get(runId))?.status, 'ready');
    assert.deepEqual((await dueFor(store, agent)).runs, []);
  },

  async "marks a session's message unattended unless its latest run will read it"(store) {
    const cases: [Partial<StoredSummary> | undefined, boolean][] = [
      [undefined, true],
      [{ status: 'completed' }, true],
      [{ status: 'cancelled' }, true],
      [{ status: 'failed', work: { length: 1 } }, true],
      [{ status: 'failed', work: { length: 1, dueAt: 9e12 } }, false],
      [{ status: 'failed', work: { length: 1, dueAt: 9e12, driver: 'temporal' } }, false],
      [{ status: 'running' }, false],
      [{ status: 'ready' }, false],
      [{ status: 'interrupted' }, false],
    ];
    for (const [latest, isUnattended] of cases) {
      const [session, agent] = [newId(), newId()];
      if (latest) {
        await idleRun(store, { session, status: isUnattended ? 'interrupted' : 'completed' });
        await idleRun(store, { session, ...latest });
      }
      await store.post(`session:${session}`, [message({ subject: agent })], 9);
      assert.deepEqual((await dueFor(store, agent)).sessions, isUnattended ? [session] : [], JSON.stringify(latest));
    }
  },

  async 'orders a post with the batch that pauses its run'(store) {
    for (let round = 0; round < RACES; round++) {
      const { key, runId, save } = await heldRun(store);
      const pause = { status: 'interrupted' as const, interruptions: [approval('i')] };
      const [saved, posted] = await race(
        round,
        () => save(pause, { inbox: { known: [] }, release: true }),
        () => store.post(key, [decision(runId, 'i')], 9),
      );
      assert.equal(posted, 'posted');
      assert.equal((await store.get(runId))?.status, saved === 'lost' ? 'running' : 'ready');
    }
  },

  async 'orders a post with the batch that ends its run'(store) {
    for (let round = 0; round < RACES; round++) {
      const [session, agent] = [newId(), newId()];
      const { key, runId, lease, save } = await heldRun(store, { session });
      const [saved, posted] = await race(
        round,
        () => save({ status: 'completed' }, { inbox: { known: [], unattended: false } }),
        () => store.post(key, [round % 4 < 2 ? signal(runId, 'k') : message({ subject: agent })], 9),
      );
      await store.release(lease);
      const { sessions } = await dueFor(store, agent);
      assert.equal(posted === 'refused' || sessions.length > 0, saved === 'held');
    }
  },

  async "orders a post with the batch that creates its session's first run"(store) {
    for (let round = 0; round < RACES; round++) {
      const [session, agent] = [newId(), newId()];
      const { key, runId, lease, save } = await newRun(store, { session, status: 'interrupted' });
      const [saved] = await race(
        round,
        () => save({}, { inbox: { known: [] } }),
        () => store.post(key, [message({ subject: agent, wakes: true })], 9),
      );
      await store.release(lease);
      const found = [(await store.get(runId))?.status, (await dueFor(store, agent)).sessions];
      assert.deepEqual(found, saved === 'lost' ? [undefined, [session]] : ['ready', []]);
    }
  },

  async 'deletes one inbox, and forgets its ids'(store) {
    const agent = newId();
    const { key, save } = await heldRun(store, { session: newId(), status: 'completed' });
    const other = newId();
    const posts = [message({ subject: agent }), message({ subject: agent })];
    for (const inbox of [key, `session:${other}`]) await store.post(inbox, posts, 9);
    await save({}, { inbox: { taken: [posts[0]!.id] }, release: true });
    await store.deleteInbox(key);
    await store.deleteInbox(key);
    assert.deepEqual(await store.readInbox(key, []), []);
    assert.deepEqual(await store.readInbox(`session:${other}`, []), posts);
    assert.deepEqual((await dueFor(store, agent)).sessions, [other]);
    assert.equal(await store.post(key, posts, 9), 'posted');
  },
};
