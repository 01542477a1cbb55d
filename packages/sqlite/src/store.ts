import type { RunStore } from 'turnloop/core';
import { checkOptions, is } from 'turnloop/internal';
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

/** How long a run waits for the log to be cleared of the posts that it took. After that, it is done in the background. */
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
  const db = new Database(path, busyTimeoutMs, synchronous);

  async function erase(work: () => void): Promise<void> {
    await db.write('durable', work);
    await db.clearLog();
  }

  return {
    acquire: (lease) => db.write('lease', () => acquire(db, lease)),
    renew: (lease, runId) =>
      db.write('lease', () => {
        if (!extend(db, lease)) return 'lost';
        return db.get('SELECT 1 FROM run_records WHERE id = ? AND cancelled', runId) ? 'cancelled' : 'held';
      }),
    release: (lease) => db.write('lease', () => release(db, lease)),
    async append(lease, batch) {
      const packed = pack(batch);
      const status = await db.write('durable', () => append(db, lease, packed));
      // The batch is saved, so trouble with the log must not be reported as its failure.
      if (status !== 'lost' && batch.inbox?.taken?.length) await db.clearLog(CLEAR_TAKEN_MS).catch(() => {});
      return status;
    },
    read: (runId, from = 0) => db.read(() => read(db, runId, from)),
    list: (query) => db.read(() => list(db, query)),
    requestCancel: (runId) =>
      db.write('durable', () => void db.run('UPDATE run_records SET cancelled = 1 WHERE id = ?', runId)),
    delete: (runId) => erase(() => remove(db, runId)),
    get: (runId) => db.read(() => get(db, runId)),
    post: (key, posts, limit) => db.write('durable', () => post(db, key, posts, limit)),
    readInbox: (key, except) => db.read(() => readInbox(db, key, except)),
    deleteInbox: (key) => erase(() => deleteInbox(db, key)),
    due: (query) => db.read(() => due(db, query)),
    readSnapshot: (session) => db.read(() => readSnapshot(db, session)),
    close: () => db.close(),
  };
}
