import { TurnloopError } from '../errors.ts';
import { type RunInput, toItems } from '../items.ts';
import { newDecisions } from '../journal/decisions.ts';
import type { Decision, Entry, Interruption } from '../journal/entries.ts';
import { fold } from '../journal/fold.ts';
import { follow, type FollowedEvent, type FollowOptions } from '../journal/follow.ts';
import { mendInput } from '../journal/history.ts';
import { type Journal, summaryOf } from '../journal/journal.ts';
import {
  cancelledError,
  earlierStart,
  needStore,
  openExisting,
  openNew,
  readRun,
  type Start,
  startOf,
  type Storage,
} from '../journal/open.ts';
import { RunState } from '../journal/state.ts';
import { digest, toJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { checkOptions, is, type Rules } from '../options.ts';
import { HeldLease, inStore } from '../stores/lease.ts';
import type { RunQuery, RunStore, RunSummary } from '../stores/store.ts';
import { checkOneHistory, finite, isId, START_RULES, type StartOptions } from './options.ts';
import { isBusy } from './ready.ts';

const POLL_MS = 50;
/** How long an edit waits for another edit, or for a run that is just pausing. */
const PATIENCE_MS = 2_000;

const QUERY_RULES: Rules<RunQuery> = {
  status: is.oneOf('running', 'interrupted', 'ready', 'completed', 'failed', 'cancelled'),
  session: isId,
  pending: is.boolean,
  agent: is.text,
  metadata: START_RULES.metadata,
  updatedBefore: is.number,
  waitingFor: isId,
  before: isId,
  limit: is.integer(1, LIMITS.pageSize),
};

/** The first entry of a run, from the caller's arguments. */
export function startFrom(agent: string, input: RunInput, options: StartOptions): Start {
  checkOneHistory(options);
  const { runId, session, previousResponseId, conversationId, maxTurns, budget, metadata } = options;
  const items = toItems(input);
  // With a history on the server, the input may rightly answer a call that is only there.
  const isOnServer = previousResponseId !== undefined || conversationId !== undefined;
  const mended = typeof input === 'string' || isOnServer ? items : mendInput(items);
  if (mended.length === 0 && !isOnServer && session === undefined)
    throw new TurnloopError('invalid_input', 'The input has nothing to send. Pass text, or at least one message.');
  return {
    runId: runId ?? `run_${crypto.randomUUID()}`,
    agent,
    input: mended,
    inputDigest: runId && digest(JSON.stringify(items)),
    session,
    previousResponseId,
    conversationId,
    maxTurns: finite(maxTurns),
    budget: budget && toJson(budget),
    metadata: metadata && { ...metadata },
  };
}

async function editing(journal: Journal, edit: () => void): Promise<RunSummary> {
  try {
    edit();
    await journal.commit();
    return summaryOf(journal.view);
  } finally {
    await journal.close();
  }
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
  async list(query: RunQuery = {}): Promise<RunSummary[]> {
    checkOptions('runs.list', query, QUERY_RULES);
    const store = this.#store;
    const page = await inStore(() => store.list({ ...query, limit: query.limit ?? 100 }));
    // A page after a deleted run is empty, which must not pass for the end of the list.
    if (page.length === 0 && query.before !== undefined) await readRun(store, query.before);
    return page;
  }

  /** The interruptions that await a decision. `limit` and `before` count runs. */
  async pending(query: Omit<RunQuery, 'pending'> = {}): Promise<(Interruption & { runId: string })[]> {
    const runs = await this.list({ ...query, pending: true });
    return runs.flatMap(({ runId, interruptions }) =>
      interruptions.map((interruption) => ({ ...interruption, runId })),
    );
  }

  async get(runId: string): Promise<RunSummary> {
    return summaryOf(fold(await this.#read(runId)));
  }

  /** The whole journal. Its `entries` are the audit log. */
  async state(runId: string): Promise<RunState> {
    return new RunState(await this.#read(runId));
  }

  /** A run's item events from a cursor on, as they are saved, from any process. It ends when the run pauses or ends. */
  follow(runId: string, options: FollowOptions = {}): AsyncGenerator<FollowedEvent, RunSummary> {
    return follow(this.#store, runId, options);
  }

  /** Saves a run as `ready` without starting it. `resume` then starts it, in any process. */
  async create(agent: string, input: RunInput, options: StartOptions = {}): Promise<RunSummary> {
    checkOptions('runs.create', { ...options, agent }, { ...START_RULES, agent: is.text }, ['agent']);
    const start: Start = { ...startFrom(agent, input, options), queued: true };
    const earlier = await earlierStart(this.#store, start);
    return earlier ? summaryOf(fold(earlier)) : editing(await openNew(this.#storage, start), () => {});
  }

  /** Records decisions. The run becomes `ready`, and goes on when it is next resumed. */
  async decide(runId: string, decisions: readonly Decision[]): Promise<RunSummary> {
    checkOptions('runs.decide', { runId, decisions }, { runId: isId, decisions: is.list }, ['runId', 'decisions']);
    const journal = await this.#openWithin(PATIENCE_MS, runId);
    return editing(journal, () => {
      if (journal.view.status === 'cancelled') throw cancelledError(journal.view);
      for (const decision of newDecisions(journal.view, decisions, Date.now()))
        journal.record({ type: 'decided', decision });
    });
  }

  /**
   * Ends a run for good, and gives it as it ended. A process that is working on it starts no further tool and stops
   * within about a second. If that process has died, this waits for its lease to expire.
   */
  async cancel(runId: string, options: { by?: string; reason?: string } = {}): Promise<RunSummary> {
    const { by, reason } = checkOptions('runs.cancel', options, { by: is.string, reason: is.string });
    const before = await this.get(runId);
    if (before.status === 'completed' || before.status === 'cancelled') return before;
    await inStore(() => this.#store.requestCancel(runId));
    try {
      // A process that had the run has ended it by then, but did not know who asked or why.
      const isSigned = (by ?? reason) !== undefined;
      const journal = await this.#openWithin(this.#storage.leaseMs + PATIENCE_MS, runId, isSigned);
      const { status } = journal.view;
      const isDone = status === 'completed' || (status === 'cancelled' && !isSigned);
      return await editing(journal, () => isDone || journal.record({ type: 'run_cancelled', by, reason }));
    } catch (error) {
      if (!isBusy(error)) throw error;
      // The request stays in the store, so whoever takes the run up next ends it.
      return this.get(runId);
    }
  }

  /** Later runs of a session rest on the earlier ones, so only its latest run can be deleted alone. */
  async delete(runId: string): Promise<void> {
    const store = this.#store;
    const { session } = startOf(await this.#read(runId));
    await this.#holding(runId, session, async () => {
      if (session !== undefined && (await this.list({ session, limit: 1 }))[0]?.runId !== runId) {
        throw new TurnloopError(
          'session_moved_on',
          `Later runs of session "${session}" rest on run "${runId}". Delete the whole session.`,
        );
      }
      await inStore(() => store.delete(runId));
    });
  }

  async deleteSession(session: string): Promise<void> {
    checkOptions('runs.deleteSession', { session }, { session: isId }, ['session']);
    const store = this.#store;
    await this.#holding(session, session, async () => {
      // Newest first, so that a session is still whole if this is interrupted.
      for (let page = await this.list({ session }); page.length > 0; page = await this.list({ session })) {
        for (const { runId } of page) await inStore(() => store.delete(runId));
      }
    });
  }

  #read(runId: string): Promise<Entry[]> {
    checkOptions('runner.runs', { runId }, { runId: is.string }, ['runId']);
    return readRun(this.#store, runId);
  }

  async #openWithin(ms: number, runId: string, evenIfEnded?: boolean): Promise<Journal> {
    for (const deadline = Date.now() + ms; ;) {
      try {
        return await openExisting(this.#storage, runId, evenIfEnded);
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    }
  }

  async #holding(runId: string, session: string | undefined, work: () => Promise<void>): Promise<void> {
    const lease = await HeldLease.take(this.#store, runId, session, this.#storage.leaseMs);
    await work().finally(() => lease.release());
  }
}
