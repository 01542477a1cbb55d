// What has been posted for a run and is not in its journal yet: messages, signals and decisions.
import type { Decision, Item, Post, RunStore, RunSummary } from 'turnloop/core';
import { leaseKeyOf } from 'turnloop/internal';
import { contentOf } from './timeline/content.ts';
import { field } from './timeline/question.ts';
import type { Step } from './timeline/step.ts';

/** Read them before the journal: a post that moves into it meanwhile is then seen in one of the two. */
export async function postsFor(store: RunStore, { runId, session }: RunSummary): Promise<Post[]> {
  const posts = await store.readInbox?.(leaseKeyOf({ runId, session }), []);
  return (posts ?? []).filter((post) => (post.runId ?? runId) === runId);
}

export const decisionsIn = (posts: readonly Post[]): Decision[] =>
  posts.flatMap(({ kind, body }) => (kind === 'decision' ? (JSON.parse(body) as Decision) : []));

export const messageOfPost = ({ body }: Post): { items: Item[]; mode: string } =>
  JSON.parse(body) as { items: Item[]; mode: string };

export type Unread = Pick<Step, 'at' | 'title' | 'fields'>;

/** The messages and signals among the posts. */
export const unreadIn = (posts: readonly Post[]): Unread[] =>
  posts.flatMap((post) => {
    const { kind, at, subject, runId, body } = post;
    if (kind === 'decision') return [];
    if (kind === 'signal') return { at, title: `Unread signal "${subject}"`, fields: field('', body) };
    const { items, mode } = messageOfPost(post);
    const title = runId === undefined ? `Unread message (${mode})` : 'Unread input';
    return { at, title, fields: items.flatMap((item) => contentOf(item).fields) };
  });
