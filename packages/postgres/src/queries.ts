import type { DueQuery, DueWork, RunQuery, StoredSummary } from 'turnloop/core';
import type { Database } from './database.ts';
import { escaped, hashOf, labelsOf, restingStates, unescaped } from './encoding.ts';

interface SummaryRow {
  summary: string;
  changes: string | null;
}

interface Changes {
  /** The hashes of the interruptions whose decisions are in the inbox. */
  decided: string[] | null;
  isStalled: boolean;
  isWoken: boolean;
  dueAt: number;
  length: number;
}

/** One filter: as a test of the run `r`, and as a search of its index for the newest run before the walk's position. */
interface Filter {
  test: string;
  next: string;
  /** It needs a table besides that of the runs. */
  isJoined: boolean;
}

const SUMMARY = 'r.summary, turnloop_changes(r) AS changes';

/** The saved summary, with what has happened since. */
function current({ summary, changes }: SummaryRow): StoredSummary {
  const run = JSON.parse(summary) as StoredSummary;
  if (changes === null) return run;
  const { decided, isStalled, isWoken, dueAt, length } = JSON.parse(changes) as Changes;
  const hashes = new Set(decided?.map((uuid) => uuid.replaceAll('-', '')));
  return {
    ...run,
    interruptions: run.interruptions.filter(({ id }) => !hashes.has(hashOf(id))),
    ...(isStalled && { stalled: true }),
    ...(isWoken && { status: 'ready', work: { length, ...run.work, dueAt } }),
  };
}

export async function get(db: Database, runId: string): Promise<StoredSummary | undefined> {
  const [row] = await db.query<SummaryRow>(`SELECT ${SUMMARY} FROM turnloop_runs r WHERE id = $1`, [escaped(runId)]);
  return row && current(row);
}

/** Written as a range, the search can use only the index of its own column, whatever the planner's statistics say. */
const nextIn = (table: string, column: string, value: string, run: string): string =>
  `(SELECT ${run} FROM ${table} WHERE ${column} >= ${value} AND (${column}, ${run}) < (${value}, walk.position)
    ORDER BY ${column} DESC, ${run} DESC LIMIT 1)`;

const onColumn = (column: string, value: string): Filter => ({
  test: `r.${column} = ${value}`,
  next: nextIn('turnloop_runs', column, value, 'seq'),
  isJoined: false,
});

const onTable = (table: string, column: string, value: string): Filter => ({
  test: `(SELECT true FROM ${table} WHERE ${column} = ${value} AND run = r.seq)`,
  next: nextIn(table, column, value, 'run'),
  isJoined: true,
});

const PENDING: Filter = {
  test: 'r.pending',
  next: '(SELECT max(seq) FROM turnloop_runs WHERE pending AND seq < walk.position)',
  isJoined: false,
};

/**
 * With several filters, it walks down all their indexes together. Each step skips to the oldest of their next runs,
 * so that a page costs no more than the rarest filter does, whichever that is.
 */
export async function list(db: Database, query: RunQuery & { limit: number }): Promise<StoredSummary[]> {
  const { status, session, agent, pending, metadata, waitingFor, updatedBefore, before, limit } = query;
  const values: unknown[] = [limit];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const onTag = (tag: string): Filter => onTable('turnloop_tags', 'tag', bind(tag));
  const states = restingStates(query, pending);
  const filters =
    states.length > 0
      ? states.flatMap((state) => labelsOf(metadata, state).map(onTag))
      : labelsOf(metadata).map((label) => onTable('turnloop_labels', 'label', bind(label)));
  if (waitingFor !== undefined) filters.push(onTag(hashOf(waitingFor)));
  if (session !== undefined) filters.push(onColumn('session', bind(escaped(session))));
  if (status !== undefined) filters.push(onColumn('status', bind(status)));
  if (agent !== undefined) filters.push(onColumn('agent', bind(hashOf(agent))));
  if (pending) filters.push(PENDING);

  const end =
    before === undefined
      ? `${Number.MAX_SAFE_INTEGER}::bigint`
      : `(SELECT seq FROM turnloop_runs WHERE id = ${bind(escaped(before))})`;
  const tests = [`r.seq < ${end}`, ...filters.map(({ test }) => test)];
  if (updatedBefore !== undefined)
    tests.push(`r.idle_since < ${bind(updatedBefore)} AND r.updated_at < ${bind(updatedBefore)}`);
  const where = tests.join(' AND ');
  const sql =
    filters.length > 1 || filters[0]?.isJoined
      ? `WITH RECURSIVE walk (position) AS (
           SELECT ${end} UNION ALL
           SELECT least(${filters.map(({ next }) => `coalesce(${next}, 0)`).join(', ')}) FROM walk WHERE position > 0
         )
         SELECT page.* FROM walk, LATERAL (
           SELECT ${SUMMARY} FROM turnloop_runs r WHERE r.seq = walk.position AND ${where} LIMIT 1
         ) page LIMIT $1`
      : `SELECT ${SUMMARY} FROM turnloop_runs r WHERE ${where} ORDER BY seq DESC LIMIT $1`;
  return (await db.query<SummaryRow>(sql, values)).map(current);
}

export async function due(db: Database, { agents, now, limit, except }: DueQuery): Promise<DueWork> {
  const values = [[...new Set(agents)].map((agent) => hashOf(agent)), now, limit, except.map(escaped)];
  const sql = 'SELECT * FROM turnloop_due($1, $2, $3, $4)';
  const rows = await db.query<SummaryRow & { session_key: string | null }>(sql, values);
  return {
    runs: rows.filter((row) => row.session_key === null).map(current),
    sessions: rows.flatMap(({ session_key: key }) => (key === null ? [] : unescaped(key).slice('session:'.length))),
  };
}
