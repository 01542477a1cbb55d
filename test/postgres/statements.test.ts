import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, sql } from '../support/postgres.ts';
import { holdRun, message, note } from '../support/stores.ts';
import { open, usePostgres } from './setup.ts';

describe.skipIf(!hasPostgres)("postgresStore's statements", () => {
  const server = usePostgres();

  async function watched(url = server.url) {
    const pool = new pg.Pool({ connectionString: url, max: 1 });
    onTestFinished(() => pool.end());
    const store = open(pool);
    await store.read('none');
    const query = pool.query.bind(pool);
    return { store, query, sent: vi.spyOn(pool, 'query') };
  }

  test('each operation is one', async () => {
    const { store, sent } = await watched();
    const { runId, key, save } = await holdRun(store, { session: 's', metadata: { a: 'b' }, waits: [{ key: 'k' }] });
    const inbox = { known: ['m'], taken: ['m'], added: [message('n')], unattended: true };
    const operations = [
      () => store.post(key, [message('m')], 9),
      () => save({ entries: [note('x'.repeat(20_000))], inbox, snapshot: '1', release: true }),
      () => store.get(runId),
      () => store.read(runId),
      () => store.due({ agents: ['a', 'b'], now: 1, limit: 9, except: [] }),
      () => store.readSnapshot('s'),
    ];
    sent.mockClear();
    for (const operation of operations) await operation();
    expect(sent).toHaveBeenCalledTimes(operations.length);
  });

  test('a large journal is read in pages, as it was at the first, unless it is deleted meanwhile', async () => {
    const { store, query, sent } = await watched();
    const other = open(server.url);
    const { runId, save } = await holdRun(other);
    const payloads = ['a', 'b', 'c', 'd', 'a'].map((letter) => note(letter.repeat(3_000_000)));
    const entries = [...payloads, ...Array.from({ length: 1_100 }, (_, n) => note(`${n}`.padEnd(16_000)))];
    await save({ entries });
    const afterFirst = (meanwhile) =>
      // oxlint-disable-next-line typescript/no-misused-promises -- pg also has a form with a callback.
      sent.mockImplementationOnce((config) => query(config).then((result) => meanwhile().then(() => result)));

    afterFirst(save);
    expect(JSON.stringify(await store.read(runId)) === JSON.stringify(entries)).toBe(true);
    const sizes = sent.mock.settledResults.map(({ value }) => JSON.stringify(value.rows).length);
    expect(Math.max(...sizes)).toBeLessThan(9_000_000);
    for (const from of [5, 0]) {
      afterFirst(() => other.delete(runId));
      expect(await store.read(runId, from)).toEqual([]);
      await save({ entries, position: 0 });
    }
  });

  test('what is taken or deleted is in no table', async () => {
    const url = await server.createDatabase();
    const store = open(url);
    const tables = async () => JSON.stringify(await sql(url, "SELECT schema_to_xml('public', false, false, '')"));
    const { runId, key, save } = await holdRun(store, { session: 's', metadata: { user: 'saved' } });
    const posts = ['taken', 'waiting'].map((word, id) => message(`${id}`, { body: word.repeat(9_000) }));
    await store.post(key, posts, 9);
    await save({ entries: [note('saved'.repeat(9_000))], snapshot: 'saved', inbox: { taken: ['0'] } });
    const wordsLeft = async () => new Set((await tables()).match(/taken|waiting|saved/g));
    expect(await wordsLeft()).toEqual(new Set(['waiting', 'saved']));
    await store.delete(runId);
    expect(await wordsLeft()).toEqual(new Set(['waiting']));
    await store.deleteInbox(key);
    expect(await wordsLeft()).toEqual(new Set());
  });

  test("a poll and a tenant's page do not read the runs that wait", async () => {
    const { store, query, sent } = await watched(await server.createDatabase());
    const waiting = { status: 'interrupted', interruptions: [{ id: 'i' }], work: { length: 1, dueAt: 9e12 } };
    const add = async (tenant, updatedAt) => {
      const metadata = { tenant, region: 'eu' };
      const { save } = await holdRun(store, { ...waiting, session: crypto.randomUUID(), metadata, updatedAt });
      await save({
        change: tenant === 'done' ? { status: 'completed', interruptions: [] } : {},
        inbox: { added: [message('m')] },
        release: true,
      });
    };
    for (let n = 0; n < 1_000; n++) await add(n % 200 === 0 ? 'small' : ['large', 'done'][n % 2], n);
    sent.mockClear();
    await store.due({ agents: ['a'], now: 1, limit: 9, except: [] });
    const small = { metadata: { region: 'eu', tenant: 'small' } };
    const large = { metadata: { tenant: 'large' } };
    for (const tenant of [small, large, { metadata: { tenant: 'done' } }])
      for (const filter of [{}, { status: 'interrupted' }, { status: 'failed' }, { pending: true }, { agent: 'b' }])
        await store.list({ ...tenant, ...filter, limit: 5 });

    const counted = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS rows FROM pg_class WHERE relname LIKE 'turnloop%'`;
    const rowsRead = async () => (await query(counted)).rows[0].rows;
    for (const statistics of ['SELECT', 'ANALYZE']) {
      await query(statistics);
      for (const [config] of sent.mock.calls) {
        await query('BEGIN');
        const before = await rowsRead();
        await query({ ...config });
        expect((await rowsRead()) - before, config.text).toBeLessThan(200);
        await query('COMMIT');
      }
    }
  });
});
