import pg from 'pg';
import { Runner } from 'turnloop';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, sql } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
import { holdRun, message } from '../support/stores.ts';
import { faultyProxy } from './proxy.ts';
import { cashier, note, open, usePostgres, writer } from './setup.ts';

describe.skipIf(!hasPostgres)('postgresStore in an outage', () => {
  const server = usePostgres();

  describe.each([
    ['a connection lost before the commit', 'request'],
    ['a lost acknowledgement', 'answer'],
    ['a connection that falls silent', 'silence'],
  ])('%s', (_name, kind) => {
    async function behindProxy(url = server.url) {
      const proxy = await faultyProxy(url);
      onTestFinished(() => expect(proxy.faults).toEqual([]));
      return { proxy, store: open(proxy.url, kind === 'silence' ? { timeoutMs: 3_000 } : {}) };
    }

    test('neither loses nor doubles a batch, whether it creates the run or extends it', async () => {
      const { proxy, store } = await behindProxy();
      const { runId, append } = await writer(store);
      const large = note('x'.repeat(20_000));
      proxy.inject(kind, 'SELECT turnloop_append');
      expect(await append(0, note('a'), large)).toBe('held');
      proxy.inject(kind, 'SELECT turnloop_append');
      expect(await append(2, note('b'))).toBe('held');
      expect(await store.read(runId)).toEqual([note('a'), large, note('b')]);
      // Only the store's own repeat counts as the same batch.
      expect(await append(2, note('b'))).toBe('lost');
    });

    test('does not lock a caller out of its own lease', async () => {
      const { proxy, store } = await behindProxy();
      const lease = { key: crypto.randomUUID(), owner: 'me', ms: 60_000 };
      proxy.inject(kind, 'INSERT INTO turnloop_leases AS old');
      expect(await store.acquire(lease)).toBe(true);
      expect(await store.acquire({ ...lease, owner: 'other' })).toBe(false);
    });

    test('neither loses a post nor calls it a duplicate, and still frees a lease', async () => {
      const { proxy, store } = await behindProxy();
      const { key, lease, save } = await holdRun(store, { session: crypto.randomUUID() });
      proxy.inject(kind, 'SELECT turnloop_post');
      expect(await store.post(key, [message('m')], 1)).toBe('posted');
      expect(await store.post(key, [message('m')], 1)).toBe('duplicate');
      proxy.inject(kind, 'SELECT turnloop_append');
      expect(await save({ inbox: { known: ['m'], taken: ['m'], added: [message('n')] }, release: true })).toBe('held');
      expect(await store.readInbox(key, [])).toEqual([message('n')]);
      expect(await store.acquire({ ...lease, owner: 'other' })).toBe(true);
    });

    test('does not break a migration', async () => {
      const { proxy, store } = await behindProxy(await server.createDatabase());
      proxy.inject(kind, 'pg_advisory_xact_lock');
      expect(await store.list({ limit: 1 })).toEqual([]);
    });

    test('around a payment leaves one payment and a whole journal', async () => {
      const { proxy, store } = await behindProxy();
      const pay = vi.fn(() => 'paid');
      proxy.inject(kind, 'call_started');
      proxy.inject(kind, 'call_finished');
      const runner = new Runner({ store });
      const result = await runner.run(cashier(pay), 'Pay.');
      expect([result.finalOutput, pay.mock.calls.length]).toEqual(['paid', 1]);
      expect(String(await runner.runs.state(result.runId))).toBe(String(result.state));
    });
  });

  test('an attempt that arrives after its repeat, and after later batches, changes nothing', async () => {
    const proxy = await faultyProxy(server.url);
    const store = open(proxy.url);
    const { runId, append } = await writer(store);
    const late = proxy.inject('delay', 'SELECT turnloop_append');
    await append(0, note('a'));
    await append(1, note('b'));
    await late.deliver();
    expect(await store.read(runId)).toEqual([note('a'), note('b')]);
  });

  test('a late attempt at a batch with no entries does not bring its summary back', async () => {
    const proxy = await faultyProxy(server.url);
    const store = open(proxy.url);
    const { runId, save } = await holdRun(store);
    await save();
    const late = proxy.inject('delay', 'SELECT turnloop_append');
    await save({ entries: [], change: { updatedAt: 3 } });
    await save({ entries: [], change: { updatedAt: 4 } });
    await late.deliver();
    expect(await store.get(runId)).toMatchObject({ updatedAt: 4 });
  });

  describe('when others act between a lost answer and the repeat', () => {
    /** A store whose next statement is carried out, after which `meanwhile` runs and the answer is lost. */
    function forgetful() {
      const pool = new pg.Pool({ connectionString: server.url });
      onTestFinished(() => pool.end());
      const query = pool.query.bind(pool);
      const loseAnswer = (meanwhile) =>
        // oxlint-disable-next-line typescript/no-misused-promises -- pg also has a form with a callback.
        vi.spyOn(pool, 'query').mockImplementationOnce(async (config) => {
          await query(config);
          await meanwhile();
          throw new Error('Connection terminated unexpectedly');
        });
      return { store: open(pool), other: open(server.url), loseAnswer };
    }

    test.each([0, 1])('a batch of %i entries that freed the lease is still held', async (count) => {
      const { store, other, loseAnswer } = forgetful();
      const { runId, save } = await holdRun(store);
      await save();
      loseAnswer(async () => {
        for (const updatedAt of [7, 8]) {
          const next = await holdRun(other, { runId, updatedAt });
          await next.save({ position: 1 + count, entries: [], release: true });
        }
        await other.requestCancel(runId);
      });
      expect(await save({ entries: [note('b')].slice(0, count), release: true })).toBe('held');
      expect(await store.get(runId)).toMatchObject({ updatedAt: 8 });
    });

    test('a batch whose lease was taken over is lost', async () => {
      const { store, other, loseAnswer } = forgetful();
      const { runId, lease, save } = await holdRun(store);
      loseAnswer(() => other.release(lease).then(() => holdRun(other, { runId })));
      expect(await save()).toBe('lost');
    });

    test('a batch is held although a post has come since, and a post is posted although it was taken', async () => {
      const { store, other, loseAnswer } = forgetful();
      const { key, save } = await holdRun(store, { session: crypto.randomUUID() });
      loseAnswer(() => other.post(key, [message('m')], 9));
      expect(await save({ inbox: { known: [] } })).toBe('held');
      loseAnswer(() => save({ inbox: { taken: ['m', 'n'] } }));
      expect(await store.post(key, [message('n')], 9)).toBe('posted');
      expect(await store.readInbox(key, [])).toEqual([]);
    });
  });

  test('a run goes on through a crash of the server', async () => {
    let restart = Promise.resolve();
    const pay = vi.fn(() => ((restart = server.restart(500)), 'paid'));
    const result = await new Runner({ store: open(server.url) }).run(cashier(pay), 'Pay.');
    await restart;
    expect([result.finalOutput, pay.mock.calls.length]).toEqual(['paid', 1]);
  });

  test('what was acknowledged survives a crash, even where synchronous_commit is off', async () => {
    const store = open(`${server.url}?options=-c%20synchronous_commit%3Doff`);
    const { runId, append } = await writer(store);
    await append(0, note('a'));
    await server.restart();
    expect(await store.read(runId)).toEqual([note('a')]);
  });

  test('past retryMs the run fails, and its state resumes without a second payment', async () => {
    const proxy = await faultyProxy(server.url);
    const runner = new Runner({ store: open(proxy.url, { retryMs: 0 }) });
    const pay = vi.fn(() => 'paid');
    proxy.inject('request', 'call_finished');
    const error = await failureOf(runner.run(cashier(pay), 'Pay.'));
    expect(error.code).toBe('store_failed');
    const result = await runner.resume(cashier(pay), error.state);
    expect([result.finalOutput, pay.mock.calls.length]).toEqual(['paid', 1]);
  });

  test("a broken idle connection of the caller's pool does not end the process", async () => {
    const pool = new pg.Pool({ connectionString: server.url, application_name: 'mine' });
    const store = open(pool);
    await store.list({ limit: 1 });
    await sql(server.url, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'mine'");
    await expect.poll(() => pool.totalCount, { timeout: 30_000 }).toBe(0);
    expect(await store.read('none')).toEqual([]);
    await store.close();
    expect((await pool.query('SELECT 1 AS open')).rows).toEqual([{ open: 1 }]);
    await pool.end();
  });
});
