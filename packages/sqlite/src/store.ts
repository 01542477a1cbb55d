import { hash } from 'node:crypto';
import type { Batch, Lease, LeaseStatus, RunStore, RunSummary } from 'turnloop/core';
import { checkOptions, is, packEntry, unpackEntry } from 'turnloop/internal';
import { Database } from './database.ts';

export interface SqliteOptions {
  /**
   * `'full'` (the default) has each batch on the disk before the run goes on. `'normal'` is faster and survives a
   * killed process, but a power cut can lose the last batches, and with them the record that a tool started.
   */
  synchronous?: 'full' | 'normal';
  /** How long to wait for another process's lock. Default 5,000. */
  busyTimeoutMs?: number;
}

export interface SqliteStore extends RunStore {
  close(): void;
}

interface RunRow {
  seq: number;
  length: number;
  cancelled: number;
}

const sha256 = (text: string): string => hash('sha256', text);

/** Keeps runs in one file, which any number of processes on this machine can share. */
export function sqliteStore(path: string, options: SqliteOptions = {}): SqliteStore {
  checkOptions('sqliteStore', { path }, { path: is.text }, ['path']);
  const rules = { synchronous: is.oneOf('full', 'normal'), busyTimeoutMs: is.integer(0) };
  const { synchronous = 'full', busyTimeoutMs = 5_000 } = checkOptions('sqliteStore', options, rules);
  const db = new Database(path, busyTimeoutMs, synchronous);

  const find = (runId: string): RunRow | undefined =>
    db.all<RunRow>('SELECT seq, length, cancelled FROM runs WHERE id = ?', runId)[0];
  const statusOf = (run: RunRow | undefined): LeaseStatus => (run?.cancelled ? 'cancelled' : 'held');
  const holds = ({ key, owner }: Lease): boolean =>
    db.all('SELECT 1 FROM leases WHERE key = ? AND owner = ?', key, owner).length > 0;

  function append(lease: Lease, { position, entries, summary }: Batch): LeaseStatus {
    const run = find(summary.runId);
    if ((run?.length ?? 0) !== position || !holds(lease)) return 'lost';
    const columns = [
      summary.status,
      Number(summary.interruptions.length > 0),
      position + entries.length,
      JSON.stringify(summary),
    ];
    if (run)
      db.run('UPDATE runs SET status = ?, pending = ?, length = ?, summary = ? WHERE seq = ?', ...columns, run.seq);
    else
      db.run(
        'INSERT INTO runs (status, pending, length, summary, id, session) VALUES (?, ?, ?, ?, ?, ?)',
        ...columns,
        summary.runId,
        summary.session ?? null,
      );
    const { seq } = run ?? find(summary.runId)!;
    for (const [offset, entry] of entries.entries()) {
      const { body, payloads } = packEntry(entry, sha256);
      db.run('INSERT INTO entries VALUES (?, ?, ?)', seq, position + offset, body);
      for (const [key, text] of payloads) {
        db.run('INSERT OR IGNORE INTO payloads VALUES (?, ?)', key, text);
        db.run('INSERT OR IGNORE INTO payload_uses VALUES (?, ?)', seq, key);
      }
    }
    return statusOf(run);
  }

  function remove(runId: string): void {
    const seq = find(runId)?.seq;
    if (seq === undefined) return;
    for (const { hash: key } of db.all<{ hash: string }>(
      'DELETE FROM payload_uses WHERE run = ? RETURNING hash',
      seq,
    )) {
      db.run(
        'DELETE FROM payloads WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM payload_uses WHERE hash = ?)',
        key,
        key,
      );
    }
    db.run('DELETE FROM entries WHERE run = ?', seq);
    db.run('DELETE FROM runs WHERE seq = ?', seq);
  }

  return {
    acquire: ({ key, owner, ms }) =>
      db.transaction('lease', () => {
        const now = Date.now();
        const sql =
          'INSERT INTO leases VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET owner = excluded.owner, until = excluded.until WHERE until <= ?';
        return db.run(sql, key, owner, now + ms, now) > 0;
      }),
    renew: ({ key, owner, ms }, runId) =>
      db.transaction('lease', () =>
        db.run('UPDATE leases SET until = ? WHERE key = ? AND owner = ?', Date.now() + ms, key, owner) > 0
          ? statusOf(find(runId))
          : 'lost',
      ),
    release: ({ key, owner }) =>
      db.transaction('lease', () => void db.run('DELETE FROM leases WHERE key = ? AND owner = ?', key, owner)),
    append: (lease, batch) => db.transaction('write', () => append(lease, batch)),
    read: (runId, from = 0) =>
      db.transaction('read', () => {
        const sql =
          'SELECT body FROM entries WHERE run = (SELECT seq FROM runs WHERE id = ?) AND position >= ? ORDER BY position';
        const payload = (key: string): string | undefined =>
          db.all<{ body: string }>('SELECT body FROM payloads WHERE hash = ?', key)[0]?.body;
        return db.all<{ body: string }>(sql, runId, from).map(({ body }) => unpackEntry(body, payload));
      }),
    list: ({ status, session, pending, before, limit }) =>
      db.transaction('read', () => {
        const filters = {
          'status = ?': status,
          'session = ?': session,
          'seq < (SELECT seq FROM runs WHERE id = ?)': before,
        };
        const given = Object.entries(filters).filter(([, value]) => value !== undefined) as [string, string][];
        const where = [pending ? 'pending = 1' : 'true', ...given.map(([condition]) => condition)].join(' AND ');
        const rows = db.all<{ summary: string }>(
          `SELECT summary FROM runs WHERE ${where} ORDER BY seq DESC LIMIT ?`,
          ...given.map(([, value]) => value),
          limit,
        );
        return rows.map(({ summary }) => JSON.parse(summary) as RunSummary);
      }),
    requestCancel: (runId) =>
      db.transaction('write', () => void db.run('UPDATE runs SET cancelled = 1 WHERE id = ?', runId)),
    delete: (runId) => db.transaction('write', () => remove(runId)),
    close: () => db.close(),
  };
}
