// Finds runs by their summaries. Each function runs inside a transaction.
import type { DueQuery, DueWork, RunQuery, StoredSummary } from 'turnloop/core';
import type { Connection } from './connection.ts';
import { KEY_OF_RUN, SESSION_PREFIX } from './leases.ts';
import { hashOf, restingStates } from './tags.ts';
import { textOf } from './texts.ts';

interface SummaryRow {
  summary: string;
  key: string;
}

/** An index that gives the runs which pass one filter, in the order of their creation. */
interface Source {
  table: string;
  column: string;
  test: string;
}

const SUMMARY = `${textOf('r')} AS summary, ${KEY_OF_RUN} AS key`;
/** Up to this many runs that pass `updatedBefore` are sorted. With more, it is quicker to meet them on the way. */
const FEW_OLD_RUNS = 1_000;

const isFree = (key: string): string => `NOT EXISTS (SELECT 1 FROM leases l WHERE l.key = ${key} AND l.until > ?)`;

/** The saved summary, with what has happened since. */
function current(db: Connection, { summary, key }: SummaryRow): StoredSummary {
  const run = JSON.parse(summary) as StoredSummary;
  if (run.interruptions.length > 0) {
    const sql = "SELECT subject FROM posts WHERE key = ? AND run_id = ? AND kind = 'decision'";
    const decided = new Set(db.all<{ subject: string }>(sql, key, run.runId).map(({ subject }) => subject));
    run.interruptions = run.interruptions.filter(({ id }) => !decided.has(JSON.stringify(id)));
  }
  if (run.status === 'running' && db.get(`SELECT 1 WHERE ${isFree('?')}`, key, Date.now())) run.stalled = true;
  return run;
}

export function get(db: Connection, runId: string): StoredSummary | undefined {
  const row = db.get<SummaryRow>(`SELECT ${SUMMARY} FROM run_records r WHERE id = ?`, runId);
  return row && current(db, row);
}

function sourcesOf(query: RunQuery, bind: (value: string) => string): Source[] {
  const { status, session, agent, pending, metadata = {}, waitingFor } = query;
  const sources: Source[] = [];
  const add = (table: string, test: string, column = 'seq'): void => void sources.push({ table, column, test });
  const runs = (index: string): string => `run_records INDEXED BY ${index}`;
  if (session !== undefined) add(runs('runs_by_session'), `session = ${bind(session)}`);
  if (status !== undefined) add(runs('runs_by_status'), `status = ${bind(status)}`);
  if (agent !== undefined) add(runs('runs_by_agent'), `agent = ${bind(JSON.stringify(agent))}`);
  if (pending) add(runs('runs_pending'), 'pending = 1');
  if (waitingFor !== undefined) add('tags', `tag = ${bind(hashOf(waitingFor))}`, 'run');
  for (const label of Object.entries(metadata)) {
    const states = restingStates(query, pending);
    for (const state of states) add('tags', `tag = ${bind(hashOf(...label, state))}`, 'run');
    if (states.length === 0) add('labels', `label = ${bind(hashOf(...label))}`, 'run');
  }
  return sources.length > 0 ? sources : [{ table: 'run_records', column: 'seq', test: 'true' }];
}

function areFewOlder(db: Connection, time: number): boolean {
  return !db.get(`SELECT 1 FROM run_records WHERE idle_since < ? LIMIT 1 OFFSET ${FEW_OLD_RUNS}`, time);
}

/**
 * Walks down all the filters' indexes together. Each step skips to the oldest of their next runs, so that a page
 * costs no more than the rarest filter does, whichever that is.
 */
export function list(db: Connection, query: RunQuery & { limit: number }): StoredSummary[] {
  const { before, updatedBefore, limit } = query;
  const values: Record<string, string | number> = {};
  function bind(value: string | number): string {
    const name = `$v${Object.keys(values).length}`;
    values[name] = value;
    return name;
  }

  const sources = sourcesOf(query, bind);
  const end =
    before === undefined ? Number.MAX_SAFE_INTEGER : `(SELECT seq FROM run_records WHERE id = ${bind(before)})`;
  const tests = sources.map(
    ({ table, column, test }) => `EXISTS (SELECT 1 FROM ${table} WHERE ${test} AND ${column} = r.seq)`,
  );
  if (updatedBefore !== undefined)
    tests.push(`r.idle_since < ${bind(updatedBefore)} AND r.updated_at < ${bind(updatedBefore)}`);
  const where = `r.seq < ${end} AND ${tests.join(' AND ')}`;
  const next = sources.map(
    ({ table, column, test }) => `(SELECT max(${column}) FROM ${table} WHERE ${test} AND ${column} < walk.position)`,
  );
  const sql =
    updatedBefore !== undefined && areFewOlder(db, updatedBefore)
      ? `SELECT ${SUMMARY} FROM run_records r INDEXED BY runs_by_age WHERE ${where} ORDER BY r.seq DESC`
      : `WITH RECURSIVE walk (position) AS (
           SELECT ${end} UNION ALL SELECT min(position, ${next.join(', ')}) FROM walk WHERE position IS NOT NULL
         )
         SELECT ${SUMMARY} FROM walk CROSS JOIN run_records r ON r.seq = walk.position WHERE ${where}`;
  // SQLite plans a statement anew whenever a bare LIMIT is bound.
  return db.allNamed<SummaryRow>(`${sql} LIMIT +${bind(limit)}`, values).map((row) => current(db, row));
}

export function due(db: Connection, { agents, now, limit, except }: DueQuery): DueWork {
  const isOpen = (key: string): string => `${key} NOT IN (SELECT value FROM json_each(?)) AND ${isFree(key)}`;
  const open = [JSON.stringify(except), Date.now()];
  /** Asks each agent's part of an index, so that the work of other agents is never read. */
  const firstOf = <Row>(sql: string, ...values: number[]): Row[] =>
    [...new Set(agents)]
      .flatMap((agent) => db.all<Row & { rank: number }>(sql, JSON.stringify(agent), ...values, ...open, limit))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, limit);

  const runs = firstOf<SummaryRow>(
    `SELECT due_at AS rank, ${SUMMARY} FROM run_records r INDEXED BY runs_due
     WHERE agent = ? AND due_at <= ? AND has_driver = 0 AND ${isOpen(KEY_OF_RUN)} ORDER BY due_at LIMIT ?`,
    now,
  );
  const sessions = firstOf<{ key: string }>(
    `SELECT seq AS rank, key FROM unattended u WHERE agent = ? AND ${isOpen('u.key')} ORDER BY seq LIMIT ?`,
  );
  return {
    runs: runs.map((row) => current(db, row)),
    sessions: sessions.map(({ key }) => key.slice(SESSION_PREFIX.length)),
  };
}
