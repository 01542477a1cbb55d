import type { RunStore } from 'turnloop/core';
import { checkOptions, is } from 'turnloop/internal';
import type { Connection } from './connection.ts';
import { Database } from './database.ts';
import { deleteInbox, post, readInbox } from './inbox.ts';
import { append, pack, read, readSnapshot, remove } from './journal.ts';
import { acquire, extend, release } from './leases.ts';
import { due, get, list } from './queries.ts';

export interface SqliteOptions {
  /**
   * `'full'` (the default) has each batch on the disk before the run goes on. `'normal'` is faster and survives a
   * killed process, but a power cut can lose the last batches, and with them the record that a tool started.
   */
  synchronous?: 'full' | 'normal';
  /** How long to wait for another process's lock. Default 5,000. */
  busyTimeoutMs?: number;
}

export interface SqliteStore extends Required<RunStore> {
  close(): void;
}

/** How long a run waits for the log to be cleared of the input that it took in. After that, it is done in the background. */
const CLEAR_TAKEN_MS = 250;

/**
 * Keeps runs in one file, which any number of processes on this machine can share.
 *
 * @example
 * const runner = new Runner({ store: sqliteStore('runs.db') });
 */
export function sqliteStore(path: string, options: SqliteOptions = {}): SqliteStore {
  checkOptions('sqliteStore', { path }, { path: is.text }, ['path']);
  const rules = { synchronous: is.oneOf('full', 'normal'), busyTimeoutMs: is.integer(0) };
  const { synchronous = 'full', busyTimeoutMs = 5_000 } = checkOptions('sqliteStore', options, rules);
  const file = new Database(path, busyTimeoutMs, synchronous);

  async function erase(work: (db: Connection) => void): Promise<void> {
    await file.write('durable', work);
    await file.clearLog();
  }

  return {
    acquire: (lease) => file.write('lease', (db) => acquire(db, lease)),
    renew: (lease, runId) =>
      file.write('lease', (db) => {
        if (!extend(db, lease)) return 'lost';
        return db.get('SELECT 1 FROM run_records WHERE id = ? AND cancelled', runId) ? 'cancelled' : 'held';
      }),
    release: (lease) => file.write('lease', (db) => release(db, lease)),
    async append(lease, batch) {
      const packed = pack(batch);
      const status = await file.write('durable', (db) => append(db, lease, packed));
      // The batch is saved, so trouble with the log must not be reported as its failure.
      if (status !== 'lost' && (batch.start || batch.inbox?.taken?.length))
        await file.clearLog(CLEAR_TAKEN_MS).catch(() => {});
      return status;
    },
    read: (runId, from = 0) => file.read((db) => read(db, runId, from)),
    list: (query) => file.read((db) => list(db, query)),
    requestCancel: (runId) =>
      file.write('durable', (db) => void db.run('UPDATE run_records SET cancelled = 1 WHERE id = ?', runId)),
    delete: (runId, lease) =>
      erase((db) => {
        if (!lease || extend(db, lease)) remove(db, runId);
      }),
    get: (runId) => file.read((db) => get(db, runId)),
    post: (key, posts, limit) => file.write('durable', (db) => post(db, key, posts, limit)),
    readInbox: (key, except) => file.read((db) => readInbox(db, key, except)),
    deleteInbox: (key) => erase((db) => deleteInbox(db, key)),
    due: (query) => file.read((db) => due(db, query)),
    readSnapshot: (session) => file.read((db) => readSnapshot(db, session)),
    close: () => file.close(),
  };
}
