import type { Entry, Interruption, RunStarted } from '../journal/entries.ts';
import { startOf } from '../journal/state.ts';
import { hasCode } from '../util/errors.ts';
import { toJson } from '../util/json.ts';
import { checkOptions, is } from '../util/options.ts';
import { NEVER_KEPT } from './recent-sessions.ts';
import { type EncryptionOptions, type KeyOwner, Keys } from './sealing.ts';
import {
  type Batch,
  isRunStore,
  isServiceStore,
  type Lease,
  type LeaseStatus,
  type Post,
  type RunStore,
  SEALED,
  sessionOfKey,
  type StoredSummary,
} from './store.ts';

type Sealed<T> = T & { sealed?: string };

const OPENED_AT_ONCE = 16;

const withoutContent = ({
  id,
  kind,
  agent,
  toolName,
  namespace,
  callId,
  idempotencyKey,
  expiresAt,
}: Interruption): Interruption => toJson({ id, kind, agent, toolName, namespace, callId, idempotencyKey, expiresAt });

async function sealEntry(keys: Keys, runId: string, entry: Entry, position: number): Promise<Entry> {
  const sealed = await keys.seal(JSON.stringify(entry), ['entry', runId, position]);
  // The first entry says whose key it needs.
  const { version, session, metadata } = entry as Partial<RunStarted>;
  const owner = position === 0 && { version, runId, session, metadata };
  return toJson({ type: entry.type, at: entry.at, ...owner, sealed }) as unknown as Entry;
}

const ownerOfPost = (key: string, { runId, metadata }: Post): KeyOwner => ({
  runId,
  session: sessionOfKey(key),
  metadata,
});

/**
 * Seals all content in a store with AES-GCM: input, arguments, results, previews, snapshots and the inbox. Ids, names,
 * statuses, times and `metadata` stay readable, so runs can be listed and deleted without their keys.
 *
 * @example
 * const store = encrypted(sqliteStore('runs.db'), { keyFor: ({ metadata }) => keys.get(metadata?.tenant) });
 */
export function encrypted<Store extends RunStore>(store: Store, options: EncryptionOptions): Store {
  checkOptions('encrypted', { store }, { store: isRunStore }, ['store']);
  checkOptions('encrypted', options, { keyFor: is.function }, ['keyFor']);
  const keysOf = (owner: Partial<KeyOwner>): Promise<Keys> => Keys.of(options, owner);
  const ifKeyless =
    <T>(fallback: T) =>
    (error: unknown): T => {
      if (hasCode(error, 'key_missing')) return fallback;
      throw error;
    };

  const sealPosts = (key: string, posts: readonly Post[]): Promise<Post[]> =>
    Promise.all(
      posts.map(async (post) => {
        const keys = await keysOf(ownerOfPost(key, post));
        return { ...post, body: SEALED + (await keys.seal(post.body, ['post', key, post.id])) };
      }),
    );

  async function openPost(key: string, post: Post): Promise<Post> {
    if (!post.body.startsWith(SEALED)) return post;
    const keys = await keysOf(ownerOfPost(key, post));
    return { ...post, body: await keys.open(post.body.slice(1), ['post', key, post.id]) };
  }

  /** Without its key, a run's interruptions are listed without their content. */
  async function openSummary({ sealed, ...summary }: Sealed<StoredSummary>): Promise<StoredSummary> {
    if (!sealed) return summary;
    // A key service that fails for one tenant must not keep the others' runs from being listed.
    const keys = await keysOf(summary).catch(() => undefined);
    const text = (await keys?.open(sealed, ['summary', summary.runId]).catch(ifKeyless('[]'))) ?? '[]';
    const whole = new Map((JSON.parse(text) as Interruption[]).map((it) => [it.id, it]));
    return { ...summary, interruptions: summary.interruptions.map((it) => whole.get(it.id) ?? it) };
  }

  async function append(lease: Lease, batch: Batch): Promise<LeaseStatus> {
    const { position, start, inbox, snapshot } = batch;
    const { runId, session, metadata, interruptions } = batch.summary;
    const summary: Sealed<StoredSummary> = {
      ...batch.summary,
      interruptions: interruptions.map(withoutContent),
      sealed: '',
      // No runner may go on from its memory, which would outlive the destruction of a key.
      work: batch.summary.work && { ...batch.summary.work, endedUnder: undefined },
    };
    const keys = await keysOf(summary);
    if (interruptions.length > 0) summary.sealed = await keys.seal(JSON.stringify(interruptions), ['summary', runId]);
    const entries = await Promise.all(batch.entries.map((entry, at) => sealEntry(keys, runId, entry, position + at)));
    const sealed: Batch = { ...batch, entries, summary };
    if (start) sealed.start = await sealEntry(keys, runId, start, 0);
    if (inbox?.added) sealed.inbox = { ...inbox, added: await sealPosts(lease.key, inbox.added) };
    if (snapshot)
      sealed.snapshot =
        SEALED +
        JSON.stringify({ runId, metadata, sealed: await keys.seal(JSON.stringify(snapshot), ['snapshot', session]) });
    return store.append(lease, sealed);
  }

  async function read(runId: string, from: number = 0): Promise<Entry[]> {
    const entries: Sealed<Entry>[] = await store.read(runId, from);
    if (!entries.some((entry) => entry.sealed)) return entries;
    const owner = from === 0 ? startOf(entries) : ((await store.get?.(runId)) ?? startOf(await store.read(runId)));
    const keys = await keysOf({ ...owner, runId });
    // A few at a time, since each is a trip to another thread and a journal may not fit in memory twice.
    const open = async ({ sealed }: Sealed<Entry>, at: number): Promise<void> => {
      if (sealed) entries[at] = JSON.parse(await keys.open(sealed, ['entry', runId, from + at])) as Entry;
    };
    for (let first = 0; first < entries.length; first += OPENED_AT_ONCE)
      await Promise.all(entries.slice(first, first + OPENED_AT_ONCE).map((entry, at) => open(entry, first + at)));
    return entries;
  }

  const overrides: Partial<RunStore> = {
    append,
    read,
    list: async (query) => Promise.all((await store.list(query)).map(openSummary)),
  };
  if (isServiceStore(store)) {
    Object.assign<Partial<RunStore>, Partial<RunStore>>(overrides, {
      get: async (runId) => store.get(runId).then((summary) => summary && openSummary(summary)),
      post: async (key, posts, limit) => store.post(key, await sealPosts(key, posts), limit),
      readInbox: async (key, except) =>
        Promise.all((await store.readInbox(key, except)).map((it) => openPost(key, it))),
      async due(query) {
        const due = await store.due(query);
        return { ...due, runs: await Promise.all(due.runs.map(openSummary)) };
      },
      async readSnapshot(session) {
        const text = await store.readSnapshot(session);
        if (!text?.startsWith(SEALED)) return text;
        const { sealed, ...owner } = JSON.parse(text.slice(1)) as KeyOwner & { sealed: string };
        const keys = await keysOf({ ...owner, session });
        return keys.open(sealed, ['snapshot', session]).then((it) => JSON.parse(it) as string, ifKeyless(undefined));
      },
    });
  }
  // The other methods stay the store's own, `close` among them. A class keeps them on its prototype.
  for (let level: object = store; level !== Object.prototype && level; level = Object.getPrototypeOf(level) as object) {
    for (const name of Object.getOwnPropertyNames(level)) {
      const value: unknown = store[name as keyof Store];
      if (!(name in overrides))
        Object.assign(overrides, { [name]: typeof value === 'function' ? value.bind(store) : value });
    }
  }
  return Object.assign(overrides as Store, { [NEVER_KEPT]: true });
}
