// Messages, signals and decisions that wait for a run. Each function runs inside a transaction.
import type { InboxChange, Post, PostStatus, StoredSummary } from 'turnloop/core';
import type { Connection } from './connection.ts';
import { SESSION_PREFIX } from './leases.ts';
import { deleteWithTexts, saveText, textOf } from './texts.ts';

interface Target {
  seq: number;
  length: number;
  text_id: number;
  summary: StoredSummary;
}

const idsIn = (db: Connection, key: string): { seq: number; id: string }[] =>
  db
    .all<{ seq: number; id: string }>('SELECT seq, id FROM posts WHERE key = ?', key)
    .map(({ seq, id }) => ({ seq, id: JSON.parse(id) as string }));

export function holdsOnly(db: Connection, key: string, ids: readonly string[]): boolean {
  const known = new Set(ids);
  return idsIn(db, key).every(({ id }) => known.has(id));
}

export function readInbox(db: Connection, key: string, except: readonly string[]): Post[] {
  const known = new Set(except);
  return idsIn(db, key)
    .filter(({ id }) => !known.has(id))
    .sort((a, b) => a.seq - b.seq)
    .map(
      ({ seq }) =>
        JSON.parse(
          db.get<{ post: string }>(`SELECT ${textOf('posts')} AS post FROM posts WHERE seq = ?`, seq)!.post,
        ) as Post,
    );
}

/** A post whose id is waiting already replaces that one, and keeps its place. */
function add(db: Connection, key: string, post: Post): void {
  const id = JSON.stringify(post.id);
  const runId = post.runId ?? null;
  const old = db.get<{ seq: number; text_id: number }>(
    'SELECT seq, text_id FROM posts WHERE key = ? AND id = ?',
    key,
    id,
  );
  const textId = saveText(db, JSON.stringify(post), old?.text_id);
  const sql = 'INSERT OR REPLACE INTO posts VALUES (?, ?, ?, ?, ?, ?, ?)';
  db.run(sql, old?.seq ?? null, key, id, post.kind, runId, JSON.stringify(post.subject), textId);
  db.run('INSERT OR REPLACE INTO post_ids VALUES (?, ?, ?)', key, id, runId);
}

export function changeInbox(db: Connection, key: string, { taken = [], added = [], unattended }: InboxChange): void {
  for (const id of taken) deleteWithTexts(db, 'DELETE FROM posts WHERE key = ? AND id = ?', key, JSON.stringify(id));
  for (const post of added) add(db, key, post);
  if (unattended === false) return void db.run('DELETE FROM unattended WHERE key = ?', key);
  if (unattended) db.run('INSERT OR IGNORE INTO unattended (key) VALUES (?)', key);
  if (unattended || taken.length + added.length > 0) {
    const oldest = 'SELECT subject FROM posts WHERE key = unattended.key AND run_id IS NULL ORDER BY seq LIMIT 1';
    db.run(`UPDATE unattended SET agent = (${oldest}) WHERE key = ?`, key);
  }
}

/** The post's run, or its session's latest. */
function targetOf(db: Connection, key: string, { runId }: Post): Target | undefined {
  const where = runId === undefined ? 'session = ? ORDER BY seq DESC LIMIT 1' : 'id = ?';
  const row = db.get<Omit<Target, 'summary'> & { summary: string }>(
    `SELECT seq, length, text_id, ${textOf('r')} AS summary FROM run_records r WHERE ${where}`,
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

function wake(db: Connection, { seq, length, text_id: old, summary }: Target, dueAt: number): void {
  const woken = JSON.stringify({ ...summary, status: 'ready', work: { length, ...summary.work, dueAt } });
  db.run(
    "UPDATE run_records SET status = 'ready', due_at = ?, text_id = ? WHERE seq = ?",
    dueAt,
    saveText(db, woken, old),
    seq,
  );
}

function refusalOf(db: Connection, key: string, posts: readonly Post[], limit: number): PostStatus | undefined {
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

export function post(db: Connection, key: string, posts: readonly Post[], limit: number): PostStatus {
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

export function deletePostsFor(db: Connection, key: string, runId: string): void {
  deleteWithTexts(db, 'DELETE FROM posts WHERE key = ? AND run_id = ?', key, runId);
  db.run('DELETE FROM post_ids WHERE key = ? AND run_id = ?', key, runId);
}

export function deleteInbox(db: Connection, key: string): void {
  deleteWithTexts(db, 'DELETE FROM posts WHERE key = ?', key);
  for (const table of ['post_ids', 'unattended']) db.run(`DELETE FROM ${table} WHERE key = ?`, key);
}
