// Messages, signals and decisions that wait for a run. Each function runs inside a transaction.
import type { InboxChange, Post, PostStatus, StoredSummary } from 'turnloop/core';
import type { Database } from './database.ts';
import { SESSION_PREFIX } from './leases.ts';

interface Target {
  seq: number;
  length: number;
  summary: StoredSummary;
}

const idsIn = (db: Database, key: string): { seq: number; id: string }[] =>
  db
    .all<{ seq: number; id: string }>('SELECT seq, id FROM posts WHERE key = ?', key)
    .map(({ seq, id }) => ({ seq, id: JSON.parse(id) as string }));

export function holdsOnly(db: Database, key: string, ids: readonly string[]): boolean {
  const known = new Set(ids);
  return idsIn(db, key).every(({ id }) => known.has(id));
}

export function readInbox(db: Database, key: string, except: readonly string[]): Post[] {
  const known = new Set(except);
  return idsIn(db, key)
    .filter(({ id }) => !known.has(id))
    .sort((a, b) => a.seq - b.seq)
    .map(({ seq }) => JSON.parse(db.get<{ post: string }>('SELECT post FROM posts WHERE seq = ?', seq)!.post) as Post);
}

export function changeInbox(db: Database, key: string, { taken = [], added = [], unattended }: InboxChange): void {
  for (const id of taken) db.run('DELETE FROM posts WHERE key = ? AND id = ?', key, JSON.stringify(id));
  for (const post of added) {
    const ids = [key, JSON.stringify(post.id), post.runId ?? null];
    db.run('INSERT OR REPLACE INTO post_ids VALUES (?, ?, ?)', ...ids);
    db.run(
      `INSERT INTO posts (key, id, run_id, kind, subject, post) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET (run_id, kind, subject, post) = (excluded.run_id, excluded.kind, excluded.subject, excluded.post)`,
      ...ids,
      post.kind,
      JSON.stringify(post.subject),
      JSON.stringify(post),
    );
  }
  if (unattended === false) return void db.run('DELETE FROM unattended WHERE key = ?', key);
  if (unattended) db.run('INSERT OR IGNORE INTO unattended (key) VALUES (?)', key);
  if (unattended || taken.length + added.length > 0) {
    const oldest = 'SELECT subject FROM posts WHERE key = unattended.key AND run_id IS NULL ORDER BY seq LIMIT 1';
    db.run(`UPDATE unattended SET agent = (${oldest}) WHERE key = ?`, key);
  }
}

/** The post's run, or its session's latest. */
function targetOf(db: Database, key: string, { runId }: Post): Target | undefined {
  const where = runId === undefined ? 'session = ? ORDER BY seq DESC LIMIT 1' : 'id = ?';
  const row = db.get<{ seq: number; length: number; summary: string }>(
    `SELECT seq, length, summary FROM run_records WHERE ${where}`,
    runId ?? key.slice(SESSION_PREFIX.length),
  );
  return row && { ...row, summary: JSON.parse(row.summary) as StoredSummary };
}

const hasEnded = ({ status }: StoredSummary): boolean => status === 'completed' || status === 'cancelled';

const willReadMessages = (run: StoredSummary): boolean =>
  !hasEnded(run) && (run.status !== 'failed' || run.work?.dueAt !== undefined);

function wakes(post: Post, run: StoredSummary): boolean {
  if (run.status !== 'interrupted') return run.status === 'failed' && post.kind === 'decision';
  if (post.kind === 'signal') return (run.waits ?? []).some((wait) => wait.key === post.subject);
  return post.kind === 'decision' || post.wakes === true;
}

function wake(db: Database, { seq, length, summary }: Target, dueAt: number): void {
  const woken = JSON.stringify({ ...summary, status: 'ready', work: { length, ...summary.work, dueAt } });
  db.run("UPDATE run_records SET status = 'ready', due_at = ?, summary = ? WHERE seq = ?", dueAt, woken, seq);
}

function refusalOf(db: Database, key: string, posts: readonly Post[], limit: number): PostStatus | undefined {
  const isKnown = ({ id }: Post): boolean =>
    db.get('SELECT 1 FROM post_ids WHERE key = ? AND id = ?', key, JSON.stringify(id)) !== undefined;
  if (posts.some(isKnown)) return 'duplicate';
  for (const post of posts) {
    const run = targetOf(db, key, post)?.summary;
    if (run ? post.kind === 'signal' && hasEnded(run) : post.runId !== undefined) return 'refused';
  }
  for (const [kind, { length }] of Map.groupBy(posts, (post) => post.kind)) {
    if (kind === 'decision') continue;
    const { held } = db.get<{ held: number }>('SELECT count(*) held FROM posts WHERE key = ? AND kind = ?', key, kind)!;
    if (held + length > limit) return 'full';
  }
  return undefined;
}

export function post(db: Database, key: string, posts: readonly Post[], limit: number): PostStatus {
  const refusal = refusalOf(db, key, posts, limit);
  if (refusal) return refusal;
  let unattended: true | undefined;
  for (const added of posts) {
    const run = targetOf(db, key, added);
    if (added.runId === undefined && !(run && willReadMessages(run.summary))) unattended = true;
    if (run && wakes(added, run.summary)) wake(db, run, added.at);
  }
  changeInbox(db, key, { added: posts, unattended });
  return 'posted';
}

export function deletePostsFor(db: Database, key: string, runId: string): void {
  for (const table of ['posts', 'post_ids']) db.run(`DELETE FROM ${table} WHERE key = ? AND run_id = ?`, key, runId);
}

export function deleteInbox(db: Database, key: string): void {
  for (const table of ['posts', 'post_ids', 'unattended']) db.run(`DELETE FROM ${table} WHERE key = ?`, key);
}
