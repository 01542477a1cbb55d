import type { RunDriver, Entry, Interruption } from '../journal/entries.ts';
import type { RunWait } from '../journal/events.ts';
import type { RunStatus } from '../journal/view.ts';
import { type ErrorCode, messageOf, TurnloopError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { type Rule, rule } from '../util/options.ts';
import type { Usage } from '../wire/usage.ts';

/** What a store keeps beside a journal, so that runs can be listed without being read. */
export interface RunSummary {
  runId: string;
  /** The agent that the run began with, which is the one to resume it with. */
  agent: string;
  /** A run whose process died stays `running` until it is resumed, and is `stalled`. */
  status: RunStatus;
  session?: string | undefined;
  metadata?: Record<string, string> | undefined;
  /** Milliseconds since the epoch. */
  createdAt: number;
  updatedAt: number;
  interruptions: Interruption[];
  /** The signals and times that it waits for. */
  waits?: RunWait[];
  /** The agent at work, after any handoff. */
  lastAgent?: string;
  usage?: Usage;
  /** In the money of the runner's `prices`. It is absent when a price is unknown. */
  cost?: number | undefined;
  /** Why a failed run failed. */
  error?: { code: ErrorCode; subject?: string | undefined } | undefined;
  /** It is `running`, but no process holds its lease. */
  stalled?: boolean;
}

/** A summary as a store has it. A store saves it whole, and reads only the fields that it is asked about. */
export interface StoredSummary extends RunSummary {
  /** Absent where version 0.1 wrote the summary. */
  work?: {
    /** How many entries the journal has. */
    length: number;
    /** From when a worker should take the run up, if its lease is free. */
    dueAt?: number | undefined;
    /** Present when something other than `runner.work` advances the run. */
    driver?: RunDriver | undefined;
    /** Some effect has started and has no outcome. */
    inFlight?: boolean | undefined;
    /** The ids of the messages that the run was made for, until it has read them. */
    unread?: string[] | undefined;
    /** The owner of the lease under which a session's run completed, by which a runner knows its own work again. */
    endedUnder?: string;
  };
}

export interface RunQuery {
  status?: RunStatus;
  session?: string;
  /** Only runs with interruptions that await a decision. */
  pending?: boolean;
  /** The agent that the run began with. */
  agent?: string;
  /** Only runs that have all of these labels. */
  metadata?: Record<string, string>;
  /** Milliseconds since the epoch. */
  updatedBefore?: number;
  /** The key of a signal that the run waits for. */
  waitingFor?: string;
  /** The `runId` that the page before ended with. */
  before?: string;
  limit?: number;
}

/** The right to write under `key`: `session:<id>` for the runs of a session, and `run:<id>` for any other run. */
export interface Lease {
  key: string;
  owner: string;
  ms: number;
}

/** `cancelled` means that the lease is held, and that someone has asked for the run to stop. */
export type LeaseStatus = 'held' | 'cancelled' | 'lost';

/** A message, a signal or a decision that waits in an inbox. There is one inbox for each lease key. */
export interface Post {
  /** Unique in its inbox. The id is remembered after the post is taken, so that a repeat is recognised. */
  id: string;
  kind: 'message' | 'signal' | 'decision';
  /** The run that it is for. A message to a session has none. */
  runId?: string | undefined;
  /** A signal's key, the interruption that a decision answers, or the agent that a message would start. */
  subject: string;
  /** A message that lets a paused run go on. */
  wakes?: boolean | undefined;
  /** The labels of its run, or of the run that a message would start. */
  metadata?: Record<string, string> | undefined;
  at: number;
  /** JSON text. A store does not read it. */
  body: string;
}

/** Begins a post's body or a snapshot that `encrypted` has sealed. JSON and digests begin otherwise. */
export const SEALED = '!';

/** `refused`: a post's run does not exist, or a signal's run is completed or cancelled. */
export type PostStatus = 'posted' | 'duplicate' | 'refused' | 'full';

/** What a batch does to the inbox of its lease's key, in the same transaction. */
export interface InboxChange {
  /** The batch is `lost`, and nothing is saved, if the inbox holds a post whose id is not among these. */
  known?: readonly string[] | undefined;
  /** Posts that the batch has dealt with. Their bodies are erased, and their ids stay. */
  taken?: readonly string[] | undefined;
  /** Posts to add, as they are and with no effect on the summary. */
  added?: readonly Post[] | undefined;
  /** If given, whether the messages left in the session's inbox now need a run to read them. */
  unattended?: boolean | undefined;
}

export interface Batch {
  /** How many entries the writer believes the run has. At 0, the run is created. */
  position: number;
  entries: readonly Entry[];
  summary: StoredSummary;
  // Only a store with all the optional methods of `RunStore` gets the fields below, or a batch with no entries.
  /** Replaces the run's first entry, to raise its format version or to redact its input. */
  start?: Entry | undefined;
  inbox?: InboxChange | undefined;
  /** Replaces the snapshot of the run's session. */
  snapshot?: string | undefined;
  /** Frees the lease too, if the answer is `held`. */
  release?: boolean | undefined;
}

export interface DueQuery {
  agents: readonly string[];
  now: number;
  /** The most runs, and the most sessions, to give. */
  limit: number;
  /** Lease keys to pass over. */
  except: readonly string[];
}

export interface DueWork {
  /** Runs with no `work.driver` whose `work.dueAt` has come, the longest due first. */
  runs: StoredSummary[];
  /** Sessions with unattended messages, the oldest of which is for one of the agents. */
  sessions: string[];
}

/**
 * Where journals live. `storeConformance` in `turnloop/testing` checks an implementation. The first eight methods
 * serve runs, sessions and approvals. The optional ones come together, and add workers, messages, signals, snapshots,
 * and the filters `agent`, `metadata`, `updatedBefore` and `waitingFor`.
 */
export interface RunStore {
  /** Takes the lease, if nobody has it or it has expired. */
  acquire(lease: Lease): Promise<boolean>;
  /** Extends the lease. An expired lease is still held for as long as nobody else has taken it. */
  renew(lease: Lease, runId: string): Promise<LeaseStatus>;
  /** Frees the lease, unless it is someone else's by now. */
  release(lease: Lease): Promise<void>;
  /**
   * Saves the batch durably, all or nothing, and extends the lease. Gives `lost`, and saves nothing, if the lease,
   * the position or the inbox is not as the writer believes.
   */
  append(lease: Lease, batch: Batch): Promise<LeaseStatus>;
  /** The entries from a position on. An unknown run has none. */
  read(runId: string, from?: number): Promise<Entry[]>;
  /** Newest first, in the order in which the store created them. Each summary is as `get` gives it. */
  list(query: RunQuery & { limit: number }): Promise<StoredSummary[]>;
  /** Marks an existing run, so that `renew` and `append` give `cancelled` from now on. */
  requestCancel(runId: string): Promise<void>;
  /**
   * Erases the run, the posts for it with their ids, and its session's snapshot. A store with the optional methods does
   * nothing if `lease` is given and is no longer held, since a new run may rest on this one by then.
   */
  delete(runId: string, lease?: Lease): Promise<void>;

  /**
   * The saved summary, with what has happened since: `ready` and due if a post woke it, without the interruptions
   * whose decisions are in the inbox, and with `stalled: true` if it is `running` and no live lease has the key of
   * the run or of its session.
   */
  get?(runId: string): Promise<StoredSummary | undefined>;
  /**
   * Adds all of the posts durably, or none, without the lease. It is ordered with the appends under the same key.
   * `duplicate`, if an id is known, comes before the other refusals. `full` means more than `limit` posts of one
   * kind, where decisions have no limit.
   *
   * A post wakes its run, or its session's latest run: a decision wakes one that is `interrupted` or `failed`, and a
   * signal that it waits for or a message with `wakes` wakes one that is `interrupted`. A message to a session is
   * unattended unless the latest run is `running`, `ready`, `interrupted`, or `failed` with a `work.dueAt`.
   */
  post?(key: string, posts: readonly Post[], limit: number): Promise<PostStatus>;
  /** The posts that have not been taken, oldest first, but for those with these ids. */
  readInbox?(key: string, except: readonly string[]): Promise<Post[]>;
  /** Erases every post under the key, and forgets their ids. */
  deleteInbox?(key: string): Promise<void>;
  /** What a worker can take up: only work whose lease is free or expired. Waiting runs must not slow it down. */
  due?(query: DueQuery): Promise<DueWork>;
  readSnapshot?(session: string): Promise<string | undefined>;
}

export type ServiceStore = Required<RunStore>;

const SERVICE_METHODS = ['get', 'post', 'readInbox', 'deleteInbox', 'due', 'readSnapshot'] as const;

export const isServiceStore = (store: RunStore): store is ServiceStore =>
  SERVICE_METHODS.every((method) => store[method] !== undefined);

export function needServiceStore(store: RunStore, what: string): ServiceStore {
  if (isServiceStore(store)) return store;
  const missing = SERVICE_METHODS.filter((method) => store[method] === undefined).join(', ');
  const message = `${what} needs a store with these methods: ${missing}. Add them, or use one of turnloop's own stores.`;
  throw new TurnloopError('unsupported_feature', message);
}

export const leaseKeyOf = ({ runId, session }: { runId?: string; session?: string | undefined }): string =>
  session === undefined ? `run:${runId}` : `session:${session}`;

/** Whether a run will read its session's messages, so that they need no run of their own. */
export const isUnfinished = ({ status, work }: StoredSummary): boolean =>
  status === 'failed' ? work?.dueAt !== undefined : status !== 'completed' && status !== 'cancelled';

/** Whether a post lets a run go on. */
export function wakes({ kind, subject, wakes: isUrgent }: Post, { status, waits }: RunSummary): boolean {
  if (kind === 'decision') return status === 'interrupted' || status === 'failed';
  return status === 'interrupted' && Boolean(kind === 'signal' ? waits?.some(({ key }) => key === subject) : isUrgent);
}

/** Gives any failure of a store one code. */
export async function inStore<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TurnloopError) throw error;
    throw new TurnloopError('store_failed', `The store failed: ${messageOf(error)}. Fix it, then resume the run.`, {
      cause: error,
    });
  }
}

export const runNotFound = (runId: string): TurnloopError =>
  new TurnloopError(
    'run_not_found',
    `The store has no run "${runId}". Check the id, and that this is the store it ran on.`,
  );

export async function readRun(store: RunStore, runId: string): Promise<Entry[]> {
  const entries = await inStore(() => store.read(runId));
  if (entries.length === 0) throw runNotFound(runId);
  return entries;
}

export const sessionOfKey = (key: string): string | undefined => /^session:(.*)$/s.exec(key)?.[1];

export const isRunStore: Rule = rule(
  'a store, such as memoryStore() or sqliteStore(path)',
  (it) => isObject(it) && typeof it.append === 'function',
);
