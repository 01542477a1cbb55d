import { hash, randomUUID } from 'node:crypto';
import type { Batch, Entry, Lease, LeaseStatus, RunQuery, RunStore, RunSummary } from 'turnloop/core';
import { checkOptions, configError, is, isObject, packEntry, unpackEntry } from 'turnloop/internal';
import { Database, type PostgresPool } from './database.ts';

export interface PostgresOptions {
  /** How long an operation is repeated while the server is away, as in a restart or a failover. Default 30,000. */
  retryMs?: number;
  /** How long to wait for a connection or an answer before the connection counts as lost. Default 30,000. */
  timeoutMs?: number;
}

export interface PostgresStore extends RunStore {
  /** Closes the store's own connections. A pool that you passed in stays open. */
  close(): Promise<void>;
}

/** An "@" or "#" past the host means an unencoded password, parts of which would be taken for the host and shown. */
const URL_FORM = /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/;
/** A lease that cannot be released expires, so a caller is not kept waiting for it. */
const RELEASE_RETRY_MS = 1_000;

const sha256 = (text: string): string => hash('sha256', text);
/** Text columns hold no NUL and no lone surrogate. Ordinary ids stay as they are. */
const escaped = (id: string | undefined): string | undefined => id && JSON.stringify(id).slice(1, -1);
const leaseValues = ({ key, owner, ms }: Lease): unknown[] => [escaped(key), escaped(owner), `${ms} milliseconds`];

function checkSource(source: string | PostgresPool): string | PostgresPool {
  if (typeof source === 'string' && URL_FORM.test(source.trim())) return source.trim();
  if (isObject(source) && typeof source.query === 'function' && 'totalCount' in source) return source;
  throw configError(
    'postgresStore takes a pg.Pool, or a URL such as postgres://user:password@host:5432/database. Percent-encode any "/", "?", "#" or "@" in its parts.',
  );
}

async function append(db: Database, lease: Lease, { position, entries, summary }: Batch): Promise<LeaseStatus> {
  const packed = entries.map((entry) => packEntry(entry, sha256));
  const payloads = new Map(packed.flatMap((entry) => [...entry.payloads]));
  const [row] = await db.query<{ status: LeaseStatus }>(
    'SELECT turnloop_append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) AS status',
    [
      ...leaseValues(lease),
      randomUUID(),
      position,
      packed.map((entry) => entry.body),
      escaped(summary.runId),
      escaped(summary.session),
      summary.status,
      summary.interruptions.length > 0,
      JSON.stringify(summary),
      [...payloads.keys()],
      [...payloads.values()],
    ],
  );
  return row!.status;
}

/** One statement, so that entries and their payloads come from one snapshot. */
async function read(db: Database, runId: string, from: number): Promise<Entry[]> {
  const rows = await db.query<{ hash: string | null; body: string }>(
    `WITH run AS (SELECT seq FROM turnloop_runs WHERE id = $1)
     SELECT position, NULL AS hash, body FROM turnloop_entries WHERE run = (TABLE run) AND position >= $2
     UNION ALL
     SELECT NULL, hash, body FROM turnloop_payload_uses JOIN turnloop_payloads USING (hash)
       WHERE run = (TABLE run) AND last_position >= $2
     ORDER BY position`,
    [escaped(runId), from],
  );
  const payloads = new Map(rows.map((row) => [row.hash, row.body]));
  return rows.filter((row) => row.hash === null).map(({ body }) => unpackEntry(body, (key) => payloads.get(key)));
}

async function list(db: Database, { status, session, pending, before, limit }: RunQuery): Promise<RunSummary[]> {
  const filters = {
    'status = ?': status,
    'session = ?': escaped(session),
    'seq < (SELECT seq FROM turnloop_runs WHERE id = ?)': escaped(before),
  };
  const given = Object.entries(filters).filter(([, value]) => value !== undefined);
  const where = [
    pending ? 'pending' : 'true',
    ...given.map(([test], index) => test.replace('?', () => `$${index + 2}`)),
  ];
  const rows = await db.query<{ summary: string }>(
    `SELECT summary FROM turnloop_runs WHERE ${where.join(' AND ')} ORDER BY seq DESC LIMIT $1`,
    [limit, ...given.map(([, value]) => value)],
  );
  return rows.map(({ summary }) => JSON.parse(summary) as RunSummary);
}

/** Keeps runs in PostgreSQL, for any number of machines. It connects, and creates its tables, on first use. */
export function postgresStore(urlOrPool: string | PostgresPool, options: PostgresOptions = {}): PostgresStore {
  const rules = { retryMs: is.integer(0), timeoutMs: is.integer(1, 2 ** 31 - 1) };
  const { retryMs = 30_000, timeoutMs = 30_000 } = checkOptions('postgresStore', options, rules);
  const db = new Database(checkSource(urlOrPool), retryMs, timeoutMs);

  return {
    async acquire(lease) {
      // The owner matches when an earlier attempt took the lease and its answer went missing.
      const sql = `INSERT INTO turnloop_leases AS old VALUES ($1, $2, clock_timestamp() + $3)
        ON CONFLICT (key) DO UPDATE SET owner = $2, until = clock_timestamp() + $3
        WHERE old.until <= clock_timestamp() OR old.owner = $2 RETURNING 1`;
      return (await db.query(sql, leaseValues(lease))).length > 0;
    },
    async renew(lease, runId) {
      const sql = `UPDATE turnloop_leases SET until = clock_timestamp() + $3 WHERE key = $1 AND owner = $2
        RETURNING CASE WHEN (SELECT cancelled FROM turnloop_runs WHERE id = $4) THEN 'cancelled' ELSE 'held' END AS status`;
      const [row] = await db.query<{ status: LeaseStatus }>(sql, [...leaseValues(lease), escaped(runId)]);
      return row?.status ?? 'lost';
    },
    async release({ key, owner }) {
      const sql = 'DELETE FROM turnloop_leases WHERE key = $1 AND owner = $2';
      await db.query(sql, [escaped(key), escaped(owner)], RELEASE_RETRY_MS);
    },
    append: (lease, batch) => append(db, lease, batch),
    read: (runId, from = 0) => read(db, runId, from),
    list: (query) => list(db, query),
    async requestCancel(runId) {
      await db.query('UPDATE turnloop_runs SET cancelled = true WHERE id = $1', [escaped(runId)]);
    },
    async delete(runId) {
      await db.query('SELECT turnloop_delete($1)', [escaped(runId)]);
    },
    close: () => db.close(),
  };
}
