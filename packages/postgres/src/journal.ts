import { randomBytes } from 'node:crypto';
import type { Batch, Entry, Lease, LeaseStatus } from 'turnloop/core';
import { packEntry, unpackEntry } from 'turnloop/internal';
import type { Database } from './database.ts';
import { escaped, hashOf, labelsOf, leaseValues, restingStates, sha256 } from './encoding.ts';
import type { GroupedCalls } from './grouping.ts';
import { encodeInboxChange } from './inbox.ts';

/** About how much of a journal one statement reads. */
const PAGE_BYTES = 8_000_000;

const MAX_GROUPED_LENGTH = 50_000;

/** Gives UUIDs that share a random start and count up, so that the database can tell which of two came later. */
export function batchIds(): () => string {
  const start = randomBytes(10).toString('hex');
  let count = 0;
  return () => start + (++count).toString(16).padStart(12, '0');
}

/** Text that a column would change is saved as a JSON string. Quoting every snapshot would take longer. */
const encodeSnapshot = (text: string): string =>
  text.isWellFormed() && !text.includes('\0') && !text.startsWith('"') ? text : JSON.stringify(text);

export async function readSnapshot(db: Database, session: string): Promise<string | undefined> {
  const sql = 'SELECT body FROM turnloop_snapshots WHERE session = $1';
  const [row] = await db.query<{ body: string }>(sql, [escaped(session)]);
  return row?.body.startsWith('"') ? (JSON.parse(row.body) as string) : row?.body;
}

export async function append(
  appends: GroupedCalls<LeaseStatus>,
  lease: Lease,
  batch: Batch,
  batchId: string,
): Promise<LeaseStatus> {
  const { position, summary, inbox, snapshot, release = false } = batch;
  const entries = batch.entries.map((entry) => packEntry(entry, sha256));
  const start = batch.start && packEntry(batch.start, sha256);
  const payloads = new Map([...entries, ...(start ? [start] : [])].flatMap((entry) => [...entry.payloads]));
  const isPending = summary.interruptions.length > 0;
  const waitKeys = new Set(summary.waits?.flatMap(({ key }) => key ?? []));
  const tags = [
    ...[...waitKeys].map((key) => hashOf(key)),
    ...restingStates(summary, isPending).flatMap((state) => labelsOf(summary.metadata, state)),
  ];
  const bodies = entries.map((entry) => entry.body).join('\n');
  const isFirst = position === 0;
  const values = [
    ...leaseValues(lease),
    batchId,
    position,
    entries.length,
    bodies,
    escaped(summary.runId),
    escaped(summary.session),
    isFirst ? hashOf(summary.agent) : null,
    isFirst ? labelsOf(summary.metadata) : null,
    summary.status,
    isPending,
    summary.updatedAt,
    summary.work?.dueAt,
    summary.work?.driver !== undefined,
    tags,
    JSON.stringify(summary),
    [...payloads.keys()],
    [...payloads.values()].join('\n'),
    start?.body,
    inbox && encodeInboxChange(inbox),
    snapshot && encodeSnapshot(snapshot),
    release,
  ];
  // Payloads are shared between keys, and a large batch would keep small ones waiting.
  const isSmall = payloads.size === 0 && bodies.length + (snapshot?.length ?? 0) < MAX_GROUPED_LENGTH;
  return isSmall ? appends.withOthers(lease.key, values) : appends.alone(values);
}

interface PageRow {
  run_number: string | null;
  size: number;
  payload: string | null;
  content: string | null;
}

const readPage = (db: Database, runId: string, from: number, withPayloads: boolean): Promise<PageRow[]> =>
  db.query('SELECT * FROM turnloop_read($1, $2, $3, $4)', [escaped(runId), from, PAGE_BYTES, withPayloads]);

/** Decodes the payloads, and fetches those that came without their text, a page at a time. */
async function readPayloads(db: Database, rows: PageRow[]): Promise<Map<string, string>> {
  const decoded = new Map<string, string>();
  const pages: { hashes: string[]; size: number }[] = [];
  for (const { payload, size, content } of rows) {
    if (payload === null) continue;
    const page = pages.at(-1);
    if (content !== null) decoded.set(payload, JSON.parse(content) as string);
    else if (!page || page.size + size > PAGE_BYTES) pages.push({ hashes: [payload], size });
    else {
      page.hashes.push(payload);
      page.size += size;
    }
  }
  for (const { hashes } of pages) {
    const sql = 'SELECT hash, body FROM turnloop_payloads WHERE hash = ANY ($1)';
    for (const { hash, body } of await db.query<{ hash: string; body: string }>(sql, [hashes]))
      decoded.set(hash, JSON.parse(body) as string);
  }
  return decoded;
}

/** Gives the journal as it was at the first statement, which for most runs is the only one. */
export async function read(db: Database, runId: string, from: number): Promise<Entry[]> {
  let [run, ...rows] = await readPage(db, runId, from, true);
  if (!run) return [];
  const { run_number: number, size: length } = run;
  const decoded = await readPayloads(db, rows);
  // A payload goes only with the last run that uses it, so this run was deleted after the first statement.
  if (rows.some(({ payload }) => payload !== null && !decoded.has(payload))) return read(db, runId, from);
  const entries: Entry[] = [];
  for (;;) {
    const page = rows.filter(({ payload }) => payload === null).slice(0, length - from - entries.length);
    for (const { content } of page) entries.push(unpackEntry(content!, () => undefined, decoded));
    if (page.length === 0 || from + entries.length >= length) return entries;
    [run, ...rows] = await readPage(db, runId, from + entries.length, false);
    if (run?.run_number !== number) return read(db, runId, from);
  }
}
