import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { Runner } from 'turnloop';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, postgresProgram, sql } from '../support/postgres.ts';
import { approve, failureOf } from '../support/serve.ts';
import { cashier, note, open, usePostgres, writer } from './setup.ts';

describe.skipIf(!hasPostgres)("postgresStore's schema", () => {
  const server = usePostgres();

  test('is created once when many processes start together', async () => {
    const url = await server.createDatabase();
    // The gate holds every process back until all are connected, and then lets them go at once.
    const gate = new pg.Client(url);
    await gate.connect();
    await gate.query('SELECT pg_advisory_lock(1)');
    const program = `
      import pg from 'pg';
      import { postgresStore } from 'turnloop/postgres';
      const pool = new pg.Pool({ connectionString: process.argv[1] });
      await pool.query('SELECT pg_advisory_xact_lock_shared(1)');
      const stores = Array.from({ length: 4 }, () => postgresStore(pool, { retryMs: 0 }));
      console.log(JSON.stringify(await Promise.all(stores.map((store) => store.list({ limit: 1 })))));
      await pool.end();`;
    const args = ['--input-type=module', '-e', program, url];
    const starts = Array.from({ length: 8 }, () =>
      promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname }),
    );
    await expect.poll(() => sql(url, 'SELECT FROM pg_locks WHERE NOT granted'), { timeout: 50_000 }).toHaveLength(8);
    await gate.end();
    for (const { stdout } of await Promise.all(starts)) expect(stdout).toBe('[[],[],[],[]]\n');
    expect(await sql(url, 'TABLE turnloop_migrations')).toEqual([{ version: 1 }, { version: 2 }]);
  });

  test('version 1 opens, and its paused run resumes', async () => {
    const url = await server.createDatabase();
    const dump = join(import.meta.dirname, '../fixtures/postgres-v1.sql');
    execFileSync(postgresProgram('psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', '-f', dump, url]);
    const runner = new Runner({ store: open(url) });
    const [pending] = await runner.runs.pending();
    expect(pending).toMatchObject({ runId: 'order-17', toolName: 'pay', arguments: { cents: 500 } });
    const pay = vi.fn(() => 'paid');
    const agent = cashier(pay, { needsApproval: true });
    const result = await runner.resume(agent, 'order-17', { decisions: [approve(pending)] });
    expect([result.finalOutput, pay.mock.calls.length]).toEqual(['paid', 1]);
    expect((await runner.run(agent, 'Pay again.')).status).toBe('interrupted');
  });

  test('a newer version is refused', async () => {
    const url = await server.createDatabase();
    await open(url).read('none');
    await sql(url, 'INSERT INTO turnloop_migrations VALUES (99)');
    expect(await failureOf(open(url).read('none'))).toMatchObject({ code: 'newer_format' });
  });

  test('lives on the search path, and once current needs no right to create', async () => {
    const url = await server.createDatabase();
    await sql(url, 'CREATE SCHEMA agents; CREATE ROLE app LOGIN; GRANT USAGE ON SCHEMA agents TO app');
    const asOwner = `${url}?options=-c%20search_path%3Dagents`;
    const store = open(asOwner.replace('postgres@', 'app@'));
    expect((await failureOf(store.read('none'))).message).toContain('Grant this role');
    await open(asOwner).read('none');
    await sql(url, 'GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA agents TO app');
    const { runId } = await new Runner({ store }).run(
      cashier(() => 'paid'),
      'Pay.',
    );
    expect(await sql(url, 'SELECT id FROM agents.turnloop_runs')).toEqual([{ id: runId }]);
  });

  test('every listing and read touches a page of rows, not the table', async () => {
    const url = await server.createDatabase();
    const pool = new pg.Pool({ connectionString: url });
    onTestFinished(() => pool.end());
    const store = open(pool);
    await store.read('none');
    await pool.query(`
      INSERT INTO turnloop_runs (id, session, status, pending, length, last_batch, summary)
        SELECT 'r' || n, 's' || n % 5000, CASE WHEN n % 500 = 0 THEN 'interrupted' ELSE 'completed' END, n % 500 = 0,
          1, gen_random_uuid(), '{}' FROM generate_series(1, 30000) n;
      INSERT INTO turnloop_entries SELECT seq, 0, '{}' FROM turnloop_runs;
      ANALYZE`);
    const sent = vi.spyOn(pool, 'query');
    const filters = [{}, { pending: true }, { status: 'interrupted' }, { status: 'failed' }, { session: 's7' }];
    for (const filter of filters)
      for (const before of [undefined, 'r15000']) await store.list({ ...filter, before, limit: 20 });
    await store.read('r7');

    const rowsRead = (node) =>
      Math.max(node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0), ...(node.Plans ?? []).map(rowsRead));
    expect(sent).toHaveBeenCalledTimes(11);
    for (const [{ text, values }] of sent.mock.calls) {
      const [row] = await sql(url, `EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
      expect(rowsRead(row['QUERY PLAN'][0].Plan), text).toBeLessThanOrEqual(60);
    }
  });

  test('a large payload is kept once, and goes with its last run, however writes and deletions race', async () => {
    const url = await server.createDatabase();
    const store = open(url, { retryMs: 0 });
    const entries = ['a', 'b', 'c'].map((letter) => note(letter.repeat(20_000)));
    const payloads = async () => (await sql(url, 'SELECT FROM turnloop_payloads')).length;
    async function churn(order) {
      for (let round = 0; round < 25; round++) {
        const { runId, append } = await writer(store);
        await append(0, ...order);
        await append(3, order[0]);
        expect(await store.read(runId, 3)).toEqual([order[0]]);
        await store.delete(runId);
      }
    }
    await Promise.all([entries, entries.toReversed(), entries, entries.toReversed()].map(churn));
    expect(await payloads()).toBe(0);
    for (const { append } of [await writer(store), await writer(store)]) await append(0, ...entries);
    expect(await payloads()).toBe(3);
  });

  test("leases go by the database's clock", async () => {
    const store = open(server.url);
    const { lease } = await writer(store);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await store.acquire({ ...lease, owner: 'a process whose clock is a day ahead' })).toBe(false);
  });

  test('any id is only an id', async () => {
    const store = open(server.url);
    const ids = ['a\0', 'a\\u0000', '\ud800', '\ufffd', "'); DROP TABLE turnloop_runs; --", '$1 é😀'];
    for (const id of ids) await (await writer(store, id)).append(0, note(id));
    for (const id of ids) expect(await store.read(id)).toEqual([note(id)]);
  });
});
