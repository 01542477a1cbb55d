// Writes, reads and deletes runs. Each function that takes the database runs inside a transaction.
import { hash } from 'node:crypto';
import type { Batch, Entry, Lease, LeaseStatus } from 'turnloop/core';
import { packEntry, unpackEntry } from 'turnloop/internal';
import type { Connection } from './connection.ts';
import { changeInbox, deletePostsFor, holdsOnly } from './inbox.ts';
import { extend, KEY_OF_RUN, release } from './leases.ts';
import { hashOf, tagsOf } from './tags.ts';
import { deleteWithTexts, saveText, textOf } from './texts.ts';

type PackedEntry = ReturnType<typeof packEntry>;

/** A batch with its text made ready, so that this work is done before the file is locked. */
export interface PackedBatch extends Omit<Batch, 'entries' | 'start'> {
  entries: PackedEntry[];
  start: PackedEntry | undefined;
  summaryText: string;
}

interface RunRow {
  seq: number;
  length: number;
  cancelled: number;
  text_id: number;
  status: string;
  pending: number;
  idle_since: number;
  due_at: number | null;
  has_driver: number;
  tags: string;
}

const sha256 = (text: string): string => hash('sha256', text);

export const pack = (batch: Batch): PackedBatch => ({
  ...batch,
  entries: batch.entries.map((entry) => packEntry(entry, sha256)),
  start: batch.start && packEntry(batch.start, sha256),
  summaryText: JSON.stringify(batch.summary),
});

/** Saves the summary, and gives the run's number. An index is written only when what it holds has changed. */
function saveSummary(db: Connection, run: RunRow | undefined, batch: PackedBatch): number {
  const { runId, session, agent, metadata = {}, status, updatedAt, interruptions, work } = batch.summary;
  const tags = tagsOf(batch.summary);
  const plain = [batch.position + batch.entries.length, saveText(db, batch.summaryText, run?.text_id), updatedAt];
  const indexed = {
    status,
    pending: Number(interruptions.length > 0),
    idle_since: status === 'running' ? -Infinity : updatedAt,
    due_at: work?.dueAt ?? null,
    has_driver: Number(work?.driver !== undefined),
    tags: JSON.stringify(tags),
  };
  const values = [...plain, ...Object.values(indexed)];
  const columns = 'length, text_id, updated_at, status, pending, idle_since, due_at, has_driver, tags';
  let seq = run?.seq;
  if (seq === undefined) {
    const sql = `INSERT INTO run_records (${columns}, id, session, agent) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    seq = db.insert(sql, ...values, runId, session ?? null, JSON.stringify(agent));
    for (const label of Object.entries(metadata)) db.run('INSERT INTO labels VALUES (?, ?)', hashOf(...label), seq);
  } else if (Object.entries(indexed).every(([column, value]) => run![column as keyof RunRow] === value)) {
    db.run('UPDATE run_records SET (length, text_id, updated_at) = (?, ?, ?) WHERE seq = ?', ...plain, seq);
  } else {
    db.run(`UPDATE run_records SET (${columns}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE seq = ?`, ...values, seq);
  }
  if (indexed.tags !== (run?.tags ?? '[]')) {
    db.run('DELETE FROM tags WHERE run = ?', seq);
    for (const tag of tags) db.run('INSERT INTO tags VALUES (?, ?)', tag, seq);
  }
  return seq;
}

function saveEntry(db: Connection, run: number, position: number, { body, payloads }: PackedEntry): void {
  db.run('INSERT INTO entry_records VALUES (?, ?, ?)', run, position, saveText(db, body));
  for (const [key, text] of payloads) {
    if (!db.get('SELECT 1 FROM payload_records WHERE hash = ?', key))
      db.run('INSERT INTO payload_records VALUES (?, ?)', key, saveText(db, text));
    db.run('INSERT OR IGNORE INTO payload_uses VALUES (?, ?)', run, key);
  }
}

function saveSnapshot(db: Connection, session: string, snapshot: string): void {
  const old = db.get<{ text_id: number }>('SELECT text_id FROM snapshots WHERE session = ?', session)?.text_id;
  // Text that would not read back the same is saved as a JSON string. Quoting every snapshot would take longer.
  const isSafe =
    snapshot.isWellFormed() && !snapshot.includes('\0') && snapshot[0] !== '"' && snapshot.trimEnd() === snapshot;
  const id = saveText(db, isSafe ? snapshot : JSON.stringify(snapshot), old);
  if (id !== old) db.run('INSERT OR REPLACE INTO snapshots VALUES (?, ?)', session, id);
}

export function append(db: Connection, lease: Lease, batch: PackedBatch): LeaseStatus {
  const { position, entries, summary, start, inbox, snapshot } = batch;
  const run = db.get<RunRow>(
    'SELECT seq, length, cancelled, text_id, status, pending, idle_since, due_at, has_driver, tags FROM run_records WHERE id = ?',
    summary.runId,
  );
  if ((run?.length ?? 0) !== position) return 'lost';
  if (inbox?.known && !holdsOnly(db, lease.key, inbox.known)) return 'lost';
  if (!extend(db, lease)) return 'lost';

  const seq = saveSummary(db, run, batch);
  for (const [offset, entry] of entries.entries()) saveEntry(db, seq, position + offset, entry);
  if (start) {
    deleteWithTexts(db, 'DELETE FROM entry_records WHERE run = ? AND position = 0', seq);
    saveEntry(db, seq, 0, start);
  }
  if (inbox) changeInbox(db, lease.key, inbox);
  if (snapshot !== undefined && summary.session !== undefined) saveSnapshot(db, summary.session, snapshot);
  if (run?.cancelled) return 'cancelled';
  if (batch.release) release(db, lease);
  return 'held';
}

export function read(db: Connection, runId: string, from: number): Entry[] {
  const rows = db.iterate<{ body: string }>(
    `SELECT ${textOf('e')} AS body FROM entry_records e
     WHERE run = (SELECT seq FROM run_records WHERE id = ?) AND position >= ? ORDER BY position`,
    runId,
    from,
  );
  const payload = (key: string): string | undefined =>
    db.get<{ body: string }>(`SELECT ${textOf('p')} AS body FROM payload_records p WHERE hash = ?`, key)?.body;
  const decoded = new Map<string, string>();
  return Array.from(rows, ({ body }) => unpackEntry(body, payload, decoded));
}

export function readSnapshot(db: Connection, session: string): string | undefined {
  const body = db.get<{ body: string }>(
    `SELECT ${textOf('s')} AS body FROM snapshots s WHERE session = ?`,
    session,
  )?.body;
  return body?.startsWith('"') ? (JSON.parse(body) as string) : body?.trimEnd();
}

export function remove(db: Connection, runId: string): void {
  const run = db.get<{ seq: number; session: string | null; key: string }>(
    `SELECT seq, session, ${KEY_OF_RUN} AS key FROM run_records r WHERE id = ?`,
    runId,
  );
  if (!run) return;
  for (const use of db.all<{ hash: string }>('DELETE FROM payload_uses WHERE run = ? RETURNING hash', run.seq)) {
    const sql = 'DELETE FROM payload_records WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM payload_uses WHERE hash = ?)';
    deleteWithTexts(db, sql, use.hash, use.hash);
  }
  for (const table of ['labels', 'tags']) db.run(`DELETE FROM ${table} WHERE run = ?`, run.seq);
  deleteWithTexts(db, 'DELETE FROM entry_records WHERE run = ?', run.seq);
  deleteWithTexts(db, 'DELETE FROM run_records WHERE seq = ?', run.seq);
  deleteWithTexts(db, 'DELETE FROM snapshots WHERE session = ?', run.session);
  deletePostsFor(db, run.key, runId);
}
