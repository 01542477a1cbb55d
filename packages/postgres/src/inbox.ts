import { randomUUID } from 'node:crypto';
import type { InboxChange, Post, PostStatus } from 'turnloop/core';
import type { Database } from './database.ts';
import { escaped, hashOf } from './encoding.ts';

/** The fields that the database reads, beside the whole post. */
const rowOf = (post: Post): object => ({
  id: escaped(post.id),
  kind: post.kind,
  run_id: escaped(post.runId),
  subject: hashOf(post.subject),
  wakes: post.wakes,
  at: post.at,
  post: JSON.stringify(post),
});

/** Empty lists are left out, so that the database skips their statements. */
export const encodeInboxChange = ({ known, taken, added, unattended }: InboxChange): string =>
  JSON.stringify({
    known: known?.map(escaped),
    taken: taken?.length ? taken.map(escaped) : undefined,
    added: added?.length ? added.map(rowOf) : undefined,
    unattended,
  });

export async function post(db: Database, key: string, posts: readonly Post[], limit: number): Promise<PostStatus> {
  const values = [escaped(key), randomUUID(), JSON.stringify(posts.map(rowOf)), limit];
  const [row] = await db.query<{ status: PostStatus }>('SELECT turnloop_post($1, $2, $3, $4) AS status', values);
  return row!.status;
}

export async function readInbox(db: Database, key: string, except: readonly string[]): Promise<Post[]> {
  const sql = 'SELECT post FROM turnloop_posts WHERE key = $1 AND id <> ALL ($2) ORDER BY seq';
  const rows = await db.query<{ post: string }>(sql, [escaped(key), except.map(escaped)]);
  return rows.map((row) => JSON.parse(row.post) as Post);
}
