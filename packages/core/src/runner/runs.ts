import type { AnyAgent } from '../agent/agent.ts';
import type { Decision, Interruption } from '../journal/entries.ts';
import { fold } from '../journal/fold.ts';
import { historySoFar } from '../journal/history.ts';
import { readEntry } from '../journal/read.ts';
import { RunState } from '../journal/state.ts';
import { follow, type FollowedEvent, type FollowOptions } from '../store/follow.ts';
import { Inbox, type MessageBody, type MessageMode } from '../store/inbox.ts';
import { needStore, type Storage } from '../store/open.ts';
import { baseOf, latestRun, loadBase, readSnapshot } from '../store/sessions.ts';
import {
  inStore,
  isUnfinished,
  leaseKeyOf,
  needServiceStore,
  readRun,
  type RunQuery,
  type RunStore,
  type RunSummary,
} from '../store/store.ts';
import { publicSummary, summaryOf } from '../store/summary.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, isId, type Rules } from '../util/options.ts';
import type { Item, RunInput } from '../wire/items.ts';
import type { NotWorkflow, TakesInput } from '../workflow/flow.ts';
import { cancel, deleteRun, deleteSession, prune, storedSummary } from './erasing.ts';
import { type StartOptions } from './options.ts';
import { decide, sendMessage, type SendOptions, sendSignal } from './posting.ts';
import { createRun } from './start.ts';

const SERVICE_FILTERS = ['agent', 'metadata', 'updatedBefore', 'waitingFor'] as const;

const QUERY_RULES: Rules<RunQuery> = {
  status: is.oneOf('running', 'interrupted', 'ready', 'completed', 'failed', 'cancelled'),
  session: isId,
  pending: is.boolean,
  agent: is.text,
  metadata: is.labels,
  updatedBefore: is.time,
  waitingFor: isId,
  before: isId,
  limit: is.integer(1, LIMITS.pageSize),
};

/** A query for `runs.list`. */
export type ListQuery = Omit<RunQuery, 'updatedBefore'> & { updatedBefore?: Date | number };

/** A message that no run has read yet. No guardrail has seen it. */
export interface UnreadMessage {
  id: string;
  mode: MessageMode;
  items: Item[];
  /** Milliseconds since the epoch. */
  at: number;
}

/** The runs in a store. Nothing here needs an agent's code, so any process can use it. */
export class Runs {
  readonly #storage: Storage;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  get #store(): RunStore {
    return needStore(this.#storage, 'runner.runs');
  }

  /** Newest first, 100 at a time by default. Pass the last `runId` as `before` for the next page. */
  async list(query: ListQuery = {}): Promise<RunSummary[]> {
    const { updatedBefore, limit = 100, ...rest } = checkOptions('runs.list', query, QUERY_RULES);
    const store = this.#store;
    const filter = SERVICE_FILTERS.find((name) => query[name] !== undefined);
    if (filter) needServiceStore(store, `The filter "${filter}"`);
    const page = await inStore(() =>
      store.list({ ...rest, ...(updatedBefore !== undefined && { updatedBefore: Number(updatedBefore) }), limit }),
    );
    // A page after a deleted run is empty, which must not pass for the end of the list.
    if (page.length === 0 && query.before !== undefined) await storedSummary(store, query.before);
    return page.map(publicSummary);
  }

  /** The interruptions that await a decision. `limit` and `before` count runs. */
  async pending(query: Omit<ListQuery, 'pending'> = {}): Promise<(Interruption & { runId: string })[]> {
    const runs = await this.list({ ...query, pending: true });
    return runs.flatMap(({ runId, interruptions }) =>
      interruptions.map((interruption) => ({ ...interruption, runId })),
    );
  }

  /** A cancelled run with no session holds nothing up, so it has no interruptions here. `pending` lists what it left unknown. */
  async get(runId: string): Promise<RunSummary> {
    const run = await storedSummary(this.#store, runId);
    if (run.status === 'cancelled' && run.session === undefined) run.interruptions = [];
    if (run.usage) return publicSummary(run);
    // The first release kept less in a summary.
    return { ...summaryOf(fold(await readRun(this.#store, runId))), ...publicSummary(run) };
  }

  /** The whole journal. Its `entries` are the audit log. */
  async state(runId: string): Promise<RunState> {
    checkOptions('runner.runs', { runId }, { runId: is.string }, ['runId']);
    const entries = await readRun(this.#store, runId);
    if ('sealed' in entries[0]!) readEntry(entries[0]);
    return new RunState(entries);
  }

  /** A run's item events from a cursor on, as they are saved, from any process. It ends when the run pauses or ends. */
  follow(runId: string, options: FollowOptions = {}): AsyncGenerator<FollowedEvent, RunSummary> {
    return follow(this.#store, runId, options);
  }

  /** A session's conversation, as far as it has got. A call that waits or is running has no output yet. */
  async history(session: string): Promise<Item[]> {
    checkOptions('runs.history', { session }, { session: isId }, ['session']);
    const store = this.#store;
    const latest = await latestRun(store, session);
    if (latest && isUnfinished(latest)) {
      const entries = await readRun(store, latest.runId);
      const view = fold(entries, await baseOf(store, entries));
      return historySoFar(view, view.root);
    }
    return (await loadBase(store, latest?.runId, readSnapshot(store, session))).base?.history ?? [];
  }

  /** A session's unread messages, oldest first. */
  async inbox(session: string): Promise<UnreadMessage[]> {
    checkOptions('runs.inbox', { session }, { session: isId }, ['session']);
    const inbox = new Inbox(needServiceStore(this.#store, 'runs.inbox'), leaseKeyOf({ session }));
    await inbox.refresh();
    return inbox.unread('message', undefined).map((post) => {
      const { id, mode, items } = inbox.bodyOf<MessageBody>(post);
      return { id, mode, items, at: post.at };
    });
  }

  /** Saves a run as `ready` without starting it. A worker or `resume` then starts it, in any process. */
  create<Input>(
    workflow: AnyAgent & TakesInput<Input>,
    input: NoInfer<Input>,
    options?: StartOptions,
  ): Promise<RunSummary>;
  create(
    agent: (AnyAgent & NotWorkflow) | string,
    input: RunInput | object | number | boolean,
    options?: StartOptions,
  ): Promise<RunSummary>;
  async create(agent: AnyAgent | string, input: unknown, options: StartOptions = {}): Promise<RunSummary> {
    return publicSummary(await createRun(this.#storage, agent, input, options));
  }

  /**
   * Saves a message for a session, whatever its run is doing. In an idle session it makes a `ready` run.
   *
   * @example
   * await runner.runs.send('chat-17', 'Make that two.', { agent: 'support', id: 'message-4' });
   */
  send(session: string, input: RunInput, options: SendOptions): Promise<{ id: string }> {
    return sendMessage(this.#storage, session, input, options);
  }

  /** Gives a value to a call that waits for `key`, now or later. A signal with an `id` is delivered once. */
  signal(runId: string, key: string, value?: unknown, options: { id?: string } = {}): Promise<{ id: string }> {
    return sendSignal(this.#storage, runId, key, value, options);
  }

  /** Records decisions, also while the run is at work. The first wins. A paused run becomes `ready`. */
  decide(runId: string, decisions: readonly Decision[]): Promise<RunSummary> {
    return decide(this.#storage, runId, decisions);
  }

  /**
   * Ends a run for good, and gives it as it ended. A process that is working on it starts no further tool and stops
   * within about a second. If that process has died, this waits for its lease to expire.
   */
  async cancel(runId: string, options: { by?: string; reason?: string } = {}): Promise<RunSummary> {
    const { by, reason } = checkOptions('runs.cancel', options, { by: is.string, reason: is.string });
    return publicSummary(await cancel(this.#storage, runId, { by, reason }));
  }

  /** Later runs of a session rest on the earlier ones, so only its latest run can be deleted alone. */
  delete(runId: string): Promise<void> {
    return deleteRun(this.#storage, runId);
  }

  /** Erases a session's runs, its snapshot and its inbox. One that is at work is `run_busy`, unless `cancel` is set. */
  deleteSession(session: string, options: { cancel?: boolean } = {}): Promise<void> {
    return deleteSession(this.#storage, session, options);
  }

  /** Deletes the completed and cancelled runs last updated before a time, unless an outcome in them is undecided. */
  prune(options: { before: Date | number }): Promise<{ deleted: number }> {
    return prune(this.#storage, options);
  }
}
