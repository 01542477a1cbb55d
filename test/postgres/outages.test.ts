import pg from 'pg';
import { Runner } from 'turnloop';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, sql } from '../support/postgres.ts';
import { failureOf } from '../support/serve.ts';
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
