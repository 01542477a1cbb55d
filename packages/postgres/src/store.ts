import type { LeaseStatus, RunStore } from 'turnloop/core';
import { checkOptions, configError, is, isObject } from 'turnloop/internal';
import { Database, type PostgresPool } from './database.ts';
import { escaped, leaseValues } from './encoding.ts';
import { GroupedCalls } from './grouping.ts';
import { post, readInbox } from './inbox.ts';
import { append, batchIds, read, readSnapshot } from './journal.ts';
import { due, get, list } from './queries.ts';

export interface PostgresOptions {
  /** How long an operation is repeated while the server is away, as in a restart or a failover. Default 30,000. */
  retryMs?: number;
  /** How long to wait for a connection or an answer before the connection counts as lost. Default 30,000. */
  timeoutMs?: number;
}

export interface PostgresStore extends Required<RunStore> {
  /** Closes the store's own connections. A pool that you passed in stays open. */
  close(): Promise<void>;
}

/** An "@" or "#" past the host means an unencoded password, parts of which would be taken for the host and shown. */
const URL_FORM = /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/;
/** A lease that cannot be released expires, so a caller is not kept waiting for it. */
const RELEASE_RETRY_MS = 1_000;

function checkSource(source: string | PostgresPool): string | PostgresPool {
  if (typeof source === 'string' && URL_FORM.test(source.trim())) return source.trim();
  if (isObject(source) && typeof source.query === 'function' && 'totalCount' in source) return source;
  throw configError(
    'postgresStore takes a pg.Pool, or a URL such as postgres://user:password@host:5432/database. Percent-encode any "/", "?", "#" or "@" in its parts.',
  );
}

/**
 * Keeps runs in PostgreSQL, for any number of machines. It connects, and creates its tables, on first use.
 *
 * @example
 * const runner = new Runner({ store: postgresStore('postgres://app:secret@localhost:5432/agents') });
 */
export function postgresStore(urlOrPool: string | PostgresPool, options: PostgresOptions = {}): PostgresStore {
  const rules = { retryMs: is.integer(0), timeoutMs: is.integer(1, 2 ** 31 - 1) };
  const { retryMs = 30_000, timeoutMs = 30_000 } = checkOptions('postgresStore', options, rules);
  const db = new Database(checkSource(urlOrPool), retryMs, timeoutMs);
  const appends = new GroupedCalls<LeaseStatus>(db, 'turnloop_append_batch');
  const nextBatchId = batchIds();

  return {
    async acquire(lease) {
      // The owner matches when an earlier attempt took the lease and its answer went missing.
      const sql = `INSERT INTO turnloop_leases AS old (key, owner, expires_at) VALUES ($1, $2, clock_timestamp() + $3)
        ON CONFLICT (key) DO UPDATE SET owner = $2, expires_at = clock_timestamp() + $3
        WHERE old.expires_at <= clock_timestamp() OR old.owner = $2 RETURNING 1`;
      return (await db.query(sql, leaseValues(lease))).length > 0;
    },
    async renew(lease, runId) {
      const sql = `UPDATE turnloop_leases SET expires_at = clock_timestamp() + $3 WHERE key = $1 AND owner = $2
        RETURNING CASE WHEN (SELECT cancel_requested FROM turnloop_runs WHERE id = $4) THEN 'cancelled' ELSE 'held' END AS status`;
      const [row] = await db.query<{ status: LeaseStatus }>(sql, [...leaseValues(lease), escaped(runId)]);
      return row?.status ?? 'lost';
    },
    async release({ key, owner }) {
      const sql = 'DELETE FROM turnloop_leases WHERE key = $1 AND owner = $2';
      await db.query(sql, [escaped(key), escaped(owner)], RELEASE_RETRY_MS);
    },
    append: (lease, batch) => append(appends, lease, batch, nextBatchId()),
    read: (runId, from = 0) => read(db, runId, from),
    list: (query) => list(db, query),
    async requestCancel(runId) {
      await db.query('UPDATE turnloop_runs SET cancel_requested = true WHERE id = $1', [escaped(runId)]);
    },
    async delete(runId, lease) {
      await db.query('SELECT turnloop_delete_run($1, $2, $3)', [runId, lease?.key, lease?.owner].map(escaped));
    },
    get: (runId) => get(db, runId),
    post: (key, posts, limit) => post(db, key, posts, limit),
    readInbox: (key, except) => readInbox(db, key, except),
    async deleteInbox(key) {
      await db.query('SELECT turnloop_delete_inbox($1)', [escaped(key)]);
    },
    due: (query) => due(db, query),
    readSnapshot: (session) => readSnapshot(db, session),
    close: () => db.close(),
  };
}
