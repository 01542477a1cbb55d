import { sqliteStore } from 'turnloop/sqlite';
import { postgresStore } from 'turnloop/postgres';
import pg from 'pg';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { usePostgres } from '../postgres/setup.ts';
import { hasPostgres, sql } from '../support/postgres.ts';
import { hasRelease, importRelease, RELEASE_TIMEOUT_MS, releaseDir } from '../support/release.ts';
import { failureOf, scratchDir } from '../support/serve.ts';
import { holdRun, note } from '../support/stores.ts';

const ODD = ['nul \0', 'lone \ud800', '\\u0000', '\\', '\\"', '"\\\\"', 'é😀\r\n\u0001\u0002', '', 'x'.repeat(9_000)];
const REFUSAL = { code: 'store_failed', message: expect.stringMatching(/newer turnloop.*Upgrade turnloop/) };
const asked = (expiresAt) => ({ id: `i${expiresAt}`, kind: 'approval', agent: 'a', arguments: ODD, expiresAt });
const idsOf = (runs) => runs.map((run) => run.runId);

function closing(store) {
  onTestFinished(() => store.close());
  return store;
}

/** `open` gives the first release's store on new storage, and functions that open it again, with either version. */
function upgrades(open) {
  test('the new filters find old runs, whatever their text', async () => {
    const { old, upgrade } = await open();
    const runs = [];
    const entries = [...ODD, 'y'.repeat(20_000)].map(note);
    for (const [index, text] of ODD.entries()) {
      const fields = { agent: text, metadata: { [text]: text, all: 'yes' }, updatedAt: index };
      runs.push(await holdRun(old, { ...fields, status: 'interrupted', interruptions: [asked(1)] }));
      await runs[index].save({ entries });
    }
    const store = await upgrade();
    for (const { runId, summary } of runs) {
      expect(await store.list({ agent: summary.agent, limit: 99 })).toEqual([summary]);
      for (const filter of [{}, { status: 'interrupted' }, { pending: true }])
        expect(await store.list({ ...filter, metadata: summary.metadata, limit: 99 })).toEqual([summary]);
      expect(await store.read(runId)).toEqual(entries);
    }
    expect(idsOf(await store.list({ updatedBefore: 2, limit: 99 }))).toEqual([runs[1].runId, runs[0].runId]);
  });

  test('old runs are due if they are ready, or when their first approval expires', async () => {
    const { old, upgrade } = await open();
    const summaries = {
      expiring: { status: 'interrupted', interruptions: [asked(), asked(900), asked(500)] },
      waiting: { status: 'interrupted', interruptions: [asked()] },
      ready: { status: 'ready' },
      running: { status: 'running', interruptions: [asked(1)] },
      failed: { status: 'failed', interruptions: [asked(1)] },
      completed: { status: 'completed' },
    };
    for (const [runId, fields] of Object.entries(summaries)) {
      const { save, lease } = await holdRun(old, { runId, ...fields });
      await save();
      await old.release(lease);
    }
    const store = await upgrade();
    const dueAt = async (now) => idsOf((await store.due({ agents: ['a'], now, limit: 9, except: [] })).runs);
    expect([await dueAt(499), await dueAt(500), await dueAt(9e15)]).toEqual([
      ['ready'],
      ['ready', 'expiring'],
      ['ready', 'expiring'],
    ]);
  });

  test('a process of the first release that is still connected can read, but not write', async () => {
    const { old, upgrade, reopenOld } = await open();
    const [started, unsaved] = [await holdRun(old), await holdRun(old)];
    const entries = [note('x'.repeat(20_000))];
    await started.save({ entries });
    const store = await upgrade();
    expect(await failureOf(started.save({ change: { status: 'ready' } }))).toMatchObject(REFUSAL);
    expect(await failureOf(unsaved.save())).toMatchObject(REFUSAL);
    expect(await failureOf(old.requestCancel(started.runId))).toMatchObject(REFUSAL);
    expect(await failureOf(old.delete(started.runId))).toMatchObject(REFUSAL);
    for (const reader of [old, store]) {
      expect(await reader.list({ limit: 9 })).toEqual([started.summary]);
      expect(await reader.read(started.runId)).toEqual(entries);
    }
    // Its tool may still be at work, so its lease stands.
    expect(await store.acquire({ ...started.lease, owner: 'new' })).toBe(false);
    expect(await store.renew(started.lease, started.runId)).toBe('held');
    expect(await failureOf(reopenOld())).toMatchObject({ code: 'newer_format' });
  });
}

async function opened(openOld, openNew, address) {
  async function use(open) {
    const store = closing(open(address));
    await store.read('none');
    return store;
  }
  return { address, old: await use(openOld), upgrade: () => use(openNew), reopenOld: () => use(openOld) };
}

describe.skipIf(!hasRelease)('a store that the first release wrote', () => {
  beforeAll(releaseDir, RELEASE_TIMEOUT_MS);

  describe('on SQLite', () => {
    upgrades(async () =>
      opened((await importRelease('turnloop/sqlite')).sqliteStore, sqliteStore, `${scratchDir()}/runs.db`),
    );
  });

  describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
    const server = usePostgres();
    const open = async () =>
      opened((await importRelease('turnloop/postgres')).postgresStore, postgresStore, await server.createDatabase());
    upgrades(open);

    test('an old append that began during the migration is refused too', async () => {
      const { address, old, upgrade } = await open();
      const { runId, save } = await holdRun(old);
      await save();
      const gate = new pg.Client(address);
      await gate.connect();
      await gate.query('BEGIN; LOCK turnloop_runs');
      const waiting = (count) =>
        expect
          .poll(() => sql(address, 'SELECT FROM pg_locks WHERE NOT granted'), { timeout: 30_000 })
          .toHaveLength(count);
      const upgrading = upgrade();
      await waiting(1);
      const failure = failureOf(save({ change: { status: 'ready' } }));
      await waiting(2);
      await gate.end();
      expect(await failure).toMatchObject(REFUSAL);
      expect(await (await upgrading).get(runId)).toMatchObject({ status: 'running' });
    });

    test("the application's role can use the new tables", async () => {
      const { address, upgrade } = await open();
      const grant = 'GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO "An app"';
      await sql(address, `CREATE ROLE "An app" LOGIN; ${grant}`);
      await upgrade();
      const store = closing(postgresStore(address.replace('postgres@', 'An%20app@')));
      const { save } = await holdRun(store, { session: 's', metadata: { a: 'b' }, waits: [{ key: 'k' }] });
      expect(await save({ snapshot: '1', inbox: { unattended: true } })).toBe('held');
    });
  });
});
