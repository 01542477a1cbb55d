// The posts under one lease key, as the holder of that lease knows them.
import type { RunDriver, Entry } from '../journal/entries.ts';
import { sealedError } from '../journal/read.ts';
import { LIMITS } from '../util/limits.ts';
import type { Item } from '../wire/items.ts';
import { inStore, type Post, type PostStatus, type RunStore, SEALED, type ServiceStore } from './store.ts';

/** How often a run that is waiting on something slow looks for posts from other processes. */
const POLL_MS = 250;

export type MessageMode = 'steer' | 'queue' | 'interrupt';

/** The body of a message's post. */
export interface MessageBody {
  id: string;
  items: Item[];
  mode: MessageMode;
  /** It is a workflow's input, and so has a run to itself. */
  alone?: true | undefined;
  keepAgent?: true | undefined;
  driver?: RunDriver | undefined;
}

export const messagePostId = (id: string): string => `message:${id}`;
export const signalPostId = (runId: string, id: string): string => `signal:${JSON.stringify([runId, id])}`;
export const decisionPostId = (runId: string, id: string): string => `decision:${runId}:${id}`;

/** The posts that an entry uses up. They leave the inbox in the transaction that saves it. */
export function postsTakenBy(runId: string, entry: Entry): string[] {
  switch (entry.type) {
    case 'decided':
      return [decisionPostId(runId, entry.decision.id)];
    case 'message_received':
    case 'message_dropped':
      return [messagePostId(entry.id)];
    case 'input_accepted':
      return entry.posts ?? [];
    case 'call_finished':
      return entry.signal === undefined ? [] : [entry.signal];
    default:
      return [];
  }
}

/** Those in this process who want to hear of a post at once, with the key that it went to. */
const listeners = new WeakMap<RunStore, Map<string, Set<() => void>>>();
/** Stands for every key. */
export const ANY_KEY = '';

export function onPost(store: RunStore, key: string, listener: () => void): () => void {
  const byKey = listeners.get(store) ?? listeners.set(store, new Map()).get(store)!;
  const set = byKey.get(key) ?? byKey.set(key, new Set()).get(key)!;
  set.add(listener);
  return () => {
    if (set.delete(listener) && set.size === 0) byKey.delete(key);
  };
}

export function tellOfPost(store: RunStore, key: string): void {
  for (const it of new Set([key, ANY_KEY]))
    listeners
      .get(store)
      ?.get(it)
      ?.forEach((listener) => listener());
}

export async function postTo(store: ServiceStore, key: string, posts: readonly Post[]): Promise<PostStatus> {
  const status = await inStore(() => store.post(key, posts, LIMITS.inboxLength));
  if (status === 'posted') tellOfPost(store, key);
  return status;
}

export class Inbox {
  /** Grows whenever what is unread changes. */
  version = 0;
  readonly store: ServiceStore;
  readonly key: string;
  /** What the store still has, as far as we know. */
  readonly #posts = new Map<string, Post>();
  /** What has been used, saved or not. */
  readonly #used = new Set<string>();
  readonly #bodies = new WeakMap<Post, unknown>();
  #onNews: (() => void) | undefined;
  #watch: { timer: ReturnType<typeof setInterval>; stop: () => void } | undefined;
  #isClosed = false;

  constructor(store: ServiceStore, key: string) {
    this.store = store;
    this.key = key;
  }

  get known(): string[] {
    return [...this.#posts.keys()];
  }

  unread(kind: Post['kind'], runId: string | undefined): Post[] {
    if (this.#posts.size === 0) return [];
    return [...this.#posts.values()].filter((it) => it.kind === kind && it.runId === runId && !this.#used.has(it.id));
  }

  bodyOf<Body>(post: Post): Body {
    if (post.body.startsWith(SEALED)) throw sealedError();
    if (!this.#bodies.has(post)) this.#bodies.set(post, JSON.parse(post.body));
    return this.#bodies.get(post) as Body;
  }

  add(posts: readonly Post[]): void {
    const fresh = posts.filter(({ id }) => !this.#posts.has(id) && !this.#used.has(id));
    for (const post of fresh) this.#posts.set(post.id, post);
    this.version += fresh.length;
    if (fresh.length > 0) this.#onNews?.();
  }

  use(id: string): void {
    this.#used.add(id);
    this.version++;
  }

  /** The store has erased these. */
  forget(ids: readonly string[]): void {
    for (const id of ids) this.#posts.delete(id);
  }

  async refresh(): Promise<void> {
    this.add(await inStore(() => this.store.readInbox(this.key, this.known)));
  }

  /** `onNews` is told when posts have arrived. */
  listen(onNews: () => void): void {
    this.#onNews = onNews;
  }

  /** Every append finds new posts. This finds them between appends. */
  watch(): void {
    if (this.#watch || this.#isClosed) return;
    let isReading = false;
    const look = (): void => {
      if (isReading) return;
      isReading = true;
      // A store that fails is reported by the next append.
      void this.refresh()
        .catch(() => {})
        .finally(() => (isReading = false));
    };
    this.#watch = { timer: setInterval(look, POLL_MS), stop: onPost(this.store, this.key, look) };
  }

  close(): void {
    if (this.#watch) clearInterval(this.#watch.timer);
    this.#watch?.stop();
    this.#isClosed = true;
    this.#watch = this.#onNews = undefined;
  }
}
