import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, sql } from '../support/postgres.ts';
import { note, open, usePostgres, writer } from './setup.ts';

describe.skipIf(!hasPostgres)('runs that append at the same moment', () => {
  const server = usePostgres();

  async function writers(count) {
    const url = await server.createDatabase();
    const pool = new pg.Pool({ connectionString: url });
    onTestFinished(() => pool.end());
    const send = (config) => pool.query(config);
    const query = vi.fn(send);
    const store = open({ totalCount: 0, query, on() {}, off() {}, end: () => pool.end() });
    const all = await Promise.all(Array.from({ length: count }, (_, at) => writer(store, `run-${at}`)));
    return { url, store, all, query, send };
  }

  test('share a statement, and each gets its own answer', async () => {
    const { store, all, query } = await writers(4);
    await all[2].append(0, note('first'));
    await store.requestCancel('run-2');
    query.mockClear();
    const positions = [0, 7, 1, 0];
    const appending = all.toReversed().map((it, at) => it.append(positions[3 - at], note(it.runId)));
    expect((await Promise.all(appending)).reverse()).toEqual(['held', 'lost', 'cancelled', 'held']);
    expect(query).toHaveBeenCalledOnce();
    expect([await store.read('run-1'), await store.read('run-3')]).toEqual([[], [note('run-3')]]);
  });

  test("do not share one's failure", async () => {
    const { url, store, all } = await writers(3);
    await sql(url, "ALTER TABLE turnloop_runs ADD CHECK (id <> 'run-1')");
    const results = await Promise.all(all.map((it) => it.append(0, note('a')).catch(({ code }) => code)));
    expect(results).toEqual(['held', 'store_failed', 'held']);
    expect(await store.read('run-0')).toEqual([note('a')]);
  });

  test('are saved once when their answer is lost', async () => {
    const { store, all, query, send } = await writers(3);
    query.mockImplementationOnce(async (config) => {
      await send(config);
      throw new Error('Connection terminated unexpectedly');
    });
    expect(await Promise.all(all.map((it) => it.append(0, note('a'))))).toEqual(['held', 'held', 'held']);
    for (const { runId } of all) expect(await store.read(runId)).toEqual([note('a')]);
  });
});
