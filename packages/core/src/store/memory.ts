import { copyOf, toJson } from '../util/json.ts';
import { type EntryInMemory, packInMemory, unpackFromMemory } from './payloads.ts';
import {
  isUnfinished,
  type Lease,
  leaseKeyOf,
  type LeaseStatus,
  type Post,
  type RunQuery,
  type RunStore,
  type RunSummary,
  sessionOfKey,
  type StoredSummary,
  wakes,
} from './store.ts';

interface StoredRun {
  entries: EntryInMemory[];
  summary: StoredSummary;
  cancelled: boolean;
}

interface Inbox {
  posts: Map<string, Post>;
  /** Every id that was ever posted, with the run that it was for. */
  ids: Map<string, string | undefined>;
}

function matches(run: RunSummary, query: RunQuery): boolean {
  const { status, session, agent, pending, metadata = {}, updatedBefore = Infinity, waitingFor } = query;
  return (
    (status ?? run.status) === run.status &&
    (session ?? run.session) === run.session &&
    (agent ?? run.agent) === run.agent &&
    !(pending && run.interruptions.length === 0) &&
    run.updatedAt < updatedBefore &&
    (waitingFor === undefined || Boolean(run.waits?.some(({ key }) => key === waitingFor))) &&
    Object.entries(metadata).every(([label, value]) => run.metadata?.[label] === value)
  );
}

/** A store that lasts as long as the process. It keeps every run until that run is deleted. */
export function memoryStore(): RunStore {
  const runs = new Map<string, StoredRun>();
  const sessions = new Map<string, StoredRun[]>();
  const leases = new Map<string, { owner: string; until: number }>();
  const inboxes = new Map<string, Inbox>();
  const snapshots = new Map<string, string>();
  /** The runs that are ever due, and the keys of the sessions whose messages have no run. */
  const timed = new Set<StoredRun>();
  const unattended = new Set<string>();

  const holds = ({ key, owner }: Lease): boolean => leases.get(key)?.owner === owner;
  const isFree = (key: string): boolean => (leases.get(key)?.until ?? 0) <= Date.now();
  const extend = ({ key, owner, ms }: Lease): void => void leases.set(key, { owner, until: Date.now() + ms });
  const statusOf = (runId: string): LeaseStatus => (runs.get(runId)?.cancelled ? 'cancelled' : 'held');
  const postsIn = (key: string): Post[] => [...(inboxes.get(key)?.posts.values() ?? [])];

  function save(run: StoredRun, summary: StoredSummary): void {
    run.summary = summary;
    if (summary.work?.dueAt === undefined || summary.work.driver) timed.delete(run);
    else timed.add(run);
  }

  function add(key: string, posts: readonly Post[]): void {
    const inbox = inboxes.get(key) ?? { posts: new Map(), ids: new Map() };
    for (const post of posts) {
      inbox.posts.set(post.id, toJson(post));
      inbox.ids.set(post.id, post.runId);
    }
    inboxes.set(key, inbox);
  }

  function current({ summary }: StoredRun): StoredSummary {
    const key = leaseKeyOf(summary);
    const posts = postsIn(key).filter(({ kind, runId }) => kind === 'decision' && runId === summary.runId);
    const decided = new Set(posts.map((post) => post.subject));
    const interruptions = summary.interruptions.filter(({ id }) => !decided.has(id));
    return copyOf({
      ...summary,
      interruptions,
      ...(summary.status === 'running' && isFree(key) && isFree(`run:${summary.runId}`) && { stalled: true }),
    });
  }

  return {
    async acquire(lease) {
      if (!isFree(lease.key)) return false;
      extend(lease);
      return true;
    },
    async renew(lease, runId) {
      if (!holds(lease)) return 'lost';
      extend(lease);
      return statusOf(runId);
    },
    async release(lease) {
      if (holds(lease)) leases.delete(lease.key);
    },
    async append(lease, { position, entries, summary, start, inbox = {}, snapshot, release }) {
      const { runId, session } = summary;
      const run = runs.get(runId) ?? { entries: [], summary, cancelled: false };
      const known = inbox.known && inboxes.has(lease.key) ? new Set(inbox.known) : undefined;
      if (!holds(lease) || run.entries.length !== position) return 'lost';
      if (known && postsIn(lease.key).some(({ id }) => !known.has(id))) return 'lost';

      for (const packed of entries.map((entry) => packInMemory(entry))) run.entries.push(packed);
      if (start) run.entries[0] = packInMemory(start);
      save(run, JSON.parse(JSON.stringify(summary)) as StoredSummary);
      if (session !== undefined && !runs.has(runId) && !sessions.get(session)?.push(run)) sessions.set(session, [run]);
      runs.set(runId, run);
      if (session !== undefined && snapshot !== undefined) snapshots.set(session, snapshot);
      for (const id of inbox.taken ?? []) inboxes.get(lease.key)?.posts.delete(id);
      if (inbox.added) add(lease.key, inbox.added);
      if (inbox.unattended !== undefined) unattended[inbox.unattended ? 'add' : 'delete'](lease.key);
      if (release && !run.cancelled) leases.delete(lease.key);
      else extend(lease);
      return statusOf(runId);
    },
    async read(runId, from = 0) {
      return (runs.get(runId)?.entries ?? []).slice(from).map(unpackFromMemory);
    },
    async list(query) {
      const all = query.session === undefined ? [...runs.values()] : (sessions.get(query.session) ?? []);
      const end = query.before === undefined ? all.length : all.findIndex((it) => it.summary.runId === query.before);
      const page: StoredSummary[] = [];
      for (let at = end - 1; at >= 0 && page.length < query.limit; at--)
        if (matches(all[at]!.summary, query)) page.push(current(all[at]!));
      return page;
    },
    async requestCancel(runId) {
      const run = runs.get(runId);
      if (run) run.cancelled = true;
    },
    async delete(runId, lease) {
      const run = runs.get(runId);
      if (!run || (lease && !holds(lease))) return;
      runs.delete(runId);
      timed.delete(run);
      const { session } = run.summary;
      const key = leaseKeyOf(run.summary);
      const inbox = inboxes.get(key);
      for (const [id, target] of inbox?.ids ?? [])
        if (target === runId && inbox!.ids.delete(id)) inbox!.posts.delete(id);
      if (inbox?.ids.size === 0) inboxes.delete(key);
      if (session === undefined) return;
      snapshots.delete(session);
      const siblings = sessions.get(session)!;
      siblings.splice(siblings.lastIndexOf(run), 1);
      if (siblings.length === 0) sessions.delete(session);
    },

    get: async (runId) => (runs.has(runId) ? current(runs.get(runId)!) : undefined),
    async post(key, posts, limit) {
      const runOf = ({ runId }: Post): StoredRun | undefined =>
        runId === undefined ? sessions.get(sessionOfKey(key)!)?.at(-1) : runs.get(runId);
      const isRefused = (post: Post): boolean => {
        const status = runOf(post)?.summary.status;
        return status ? post.kind === 'signal' && (status === 'completed' || status === 'cancelled') : !!post.runId;
      };
      const isOver = ({ kind }: Post): boolean =>
        kind !== 'decision' && [...postsIn(key), ...posts].filter((it) => it.kind === kind).length > limit;
      if (posts.some(({ id }) => inboxes.get(key)?.ids.has(id))) return 'duplicate';
      if (posts.some(isRefused)) return 'refused';
      if (posts.some(isOver)) return 'full';
      add(key, posts);
      for (const post of posts) {
        const run = runOf(post);
        if (post.runId === undefined && !(run && isUnfinished(run.summary))) unattended.add(key);
        if (!run || !wakes(post, run.summary)) continue;
        const work = { length: run.entries.length, ...run.summary.work, dueAt: post.at };
        save(run, { ...run.summary, status: 'ready', work });
      }
      return 'posted';
    },
    async readInbox(key, except) {
      const known = new Set(except);
      return copyOf(postsIn(key).filter(({ id }) => !known.has(id)));
    },
    async deleteInbox(key) {
      inboxes.delete(key);
      unattended.delete(key);
    },
    async due({ agents, now, limit, except }) {
      const passed = new Set(except);
      const isOpen = (key: string, agent: string | undefined): boolean =>
        agents.includes(agent!) && isFree(key) && !passed.has(key);
      const dueAt = ({ summary }: StoredRun): number => summary.work!.dueAt!;
      const due = [...timed].filter((run) => dueAt(run) <= now && isOpen(leaseKeyOf(run.summary), run.summary.agent));
      const idle = [...unattended].filter((key) => isOpen(key, postsIn(key).find((it) => !it.runId)?.subject));
      return {
        runs: due
          .sort((a, b) => dueAt(a) - dueAt(b))
          .slice(0, limit)
          .map(current),
        sessions: idle.slice(0, limit).map((key) => sessionOfKey(key)!),
      };
    },
    readSnapshot: async (session) => snapshots.get(session),
  };
}
