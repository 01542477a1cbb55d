import { callsOf, openCallsIn, type RunView } from '../journal/view.ts';
import type { Model } from '../model/model.ts';
import type { Journal } from '../store/journal.ts';
import type { Guardrail, InputGuardrail } from '../tools/guardrail.ts';
import { onAbort, untilAborted, WatchedController } from '../util/abort.ts';
import { configError, TurnloopError } from '../util/errors.ts';
import { Slots } from '../util/slots.ts';
import { nextTask } from '../util/time.ts';
import type { Prices } from '../wire/usage.ts';
import type { Channel } from './channel.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { LiveOptions } from './options.ts';

/** How far something got: to its end, or to a point where it must wait. */
export type Progress = 'done' | 'paused';

/** How long a run may keep timers from firing. Its abort signal and its lease's renewal are timers. */
const MAX_BUSY_MS = 20;
const COMMIT_DELAY_MS = 10;

const unfinishedCallIds = (view: RunView): string[] => openCallsIn(view, callsOf(view, view.root)).map(({ id }) => id);

/** What all the runs of one runner share. */
export interface Host {
  lifecycle: Lifecycle;
  provider: ((name: string) => Model) | undefined;
  prices: Prices | undefined;
  inputGuardrails: readonly InputGuardrail[];
  outputGuardrails: readonly Guardrail<unknown>[];
}

/** One `run` or `resume`: all that is live, and so not in the journal. */
export class Execution {
  readonly journal: Journal;
  readonly view: RunView;
  readonly host: Host;
  readonly options: LiveOptions;
  readonly channel: Channel | undefined;
  readonly signal: AbortSignal;
  readonly toolSlots: Slots | undefined;
  /** Approval callbacks take turns, so that prompts do not overlap and an `always` covers the calls behind it. */
  readonly approvalSlot: Slots = new Slots(1);
  /** Taking messages in, pausing and ending take turns, since each depends on what the inbox holds. */
  readonly inboxSlot: Slots = new Slots(1);
  /** What tools threw, by call. It may hold secrets, so it is never saved. */
  readonly toolErrors: Map<string, unknown> = new Map();
  /** What a workflow could not catch, and so no workflow around it may. */
  readonly fatalErrors: Set<unknown> = new Set();
  /** What a guardrail or another callback threw. It fails the run, whatever is around the agent that it belongs to. */
  readonly callbackErrors: Set<unknown> = new Set();
  /** The calls that ended with an error of the run's. A resume tries them before it starts the steps beside them. */
  readonly failedCalls: string[] = [];
  /** What happens once in an execution, such as the chance that callbacks and `reconcile` get at a question. */
  readonly considered: Set<string> = new Set();
  /** The unfinished steps that their code has not asked for again. It may have dropped them, so they take no signal. */
  readonly unrequested: Set<string> = new Set();
  /** The threads whose code is being given its saved results again, and so may yet ask for those. */
  readonly catchingUp: Set<string | undefined> = new Set();
  /** The call that has each signal. It stays in the inbox until that call's result has passed its guardrails. */
  readonly takenSignals: Map<string, string> = new Map();
  /** For a resume without a store: the ids of the calls that its state had left unfinished. */
  readonly inherited: readonly string[] | undefined;
  /** The run had failed when this execution took it up. */
  readonly followsFailure: boolean;
  readonly id: string = crypto.randomUUID().slice(-10);
  /** Counts what may have ended a wait: posts, messages and deadlines. */
  news = 0;
  /** Whether a tool has run since the last request. The first one after a request has kept nothing waiting. */
  hasRunTool = false;
  /** Set while a message that interrupts is with its guardrails. No call starts until their verdict. */
  interruptCheck: Promise<void> | undefined;
  /** Its worker is stopping, or it is to fail with `failure` once its started calls are saved. */
  isDraining = false;
  failure: { error: unknown } | undefined;
  /** What the outermost agent's own request failed with, as opposed to one for a guardrail or a summary. */
  requestError: unknown;
  /** Whether it may be drained or interrupted, so that its requests need a signal of their own. */
  mayHalt: boolean;
  /** Told when a call is left waiting while others are still at work. */
  onLeftWaiting: (() => void) | undefined;
  /** Awaited when the session's earlier outcomes have been looked up, and some are still unknown. */
  onEarlierOutcomes: (() => Promise<void>) | undefined;
  readonly #controller = new WatchedController();
  readonly #requests = new Set<AbortController>();
  #sleepers: (() => void)[] = [];
  #yieldedAt = performance.now();
  #yielding: Promise<void> | undefined;
  #commitTimer: ReturnType<typeof setTimeout> | undefined;
  #ids = 0;

  constructor(journal: Journal, host: Host, options: LiveOptions, channel: Channel | undefined) {
    this.journal = journal;
    this.view = journal.view;
    this.host = host;
    this.options = options;
    this.channel = channel;
    this.signal = this.#controller.signal;
    this.toolSlots = options.toolConcurrency ? new Slots(options.toolConcurrency) : undefined;
    this.inherited = journal.lease || journal.isNew ? undefined : unfinishedCallIds(this.view);
    this.followsFailure = this.view.status === 'failed';
    this.mayHalt = Boolean(journal.inbox) && this.view.start.session !== undefined;
  }

  /** Stops everything in the run. The first reason is the error that the caller gets. */
  stop(reason: unknown): void {
    this.#controller.abort(reason);
    this.wake();
  }

  /** Lets what has started finish, and starts nothing new. */
  drain(failure?: { error: unknown }): void {
    this.failure ??= failure;
    this.isDraining = true;
    this.halt();
  }

  /** Nothing new may start, because of a message or of a worker's stop. What has started goes on. */
  get isHalted(): boolean {
    return this.isDraining || this.view.isPreempted;
  }

  /** Drops the requests in flight. Call it when `isHalted` has become true. */
  halt(): void {
    for (const request of this.#requests) request.abort(new Halted());
    this.tellNews();
  }

  /** Runs a request with a signal that also aborts when the run halts. */
  async droppable<T>(outer: AbortSignal, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const stopListening = onAbort(outer, () => controller.abort(outer.reason));
    this.#requests.add(controller);
    try {
      return await untilAborted(request(controller.signal), controller.signal);
    } finally {
      stopListening();
      this.#requests.delete(controller);
    }
  }

  tellNews(): void {
    this.news++;
    this.wake();
  }

  wake(): void {
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  nextWake(): Promise<void> {
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  /** Lets timers run if they have had no turn for a while. Fast tools and a fast store would never give them one, and then no signal, lease or reader could stop the run. */
  yieldIfBusy(): Promise<void> | undefined {
    const isWatched = this.options.signal ?? this.journal.lease ?? this.channel;
    if (!isWatched || performance.now() - this.#yieldedAt < MAX_BUSY_MS) return undefined;
    return (this.#yielding ??= nextTask().then(() => {
      this.#yieldedAt = performance.now();
      this.#yielding = undefined;
    }));
  }

  /** Saves what is recorded, unless a commit follows shortly and takes it along. */
  commitSoon(): void {
    const { journal } = this;
    if (!journal.lease) return void journal.commit();
    const commit = (): void => {
      if (journal.isOpen && !this.signal.aborted && !journal.isSaved)
        journal.commit()?.catch((error: unknown) => this.stop(error));
    };
    clearTimeout(this.#commitTimer);
    this.#commitTimer = setTimeout(commit, COMMIT_DELAY_MS);
  }

  /** Unique even between two continuations of one saved state, since idempotency keys are made from it. */
  newId(kind: 'c' | 'i'): string {
    return `${kind}_${this.id}_${++this.#ids}`;
  }

  resolveModel(model: string | Model): Model {
    if (typeof model !== 'string') return model;
    if (this.host.provider) return this.host.provider(model);
    throw configError(
      `turnloop/core has no provider for the model name "${model}". Import Runner from "turnloop", or pass a model.`,
    );
  }
}

/** Why a request was dropped when its run halted. */
export class Halted extends TurnloopError {
  constructor() {
    super('aborted', 'The request was dropped.');
  }
}

export const abortError = (reason: unknown): TurnloopError =>
  new TurnloopError('aborted', 'The run was aborted. Its finished work is kept, and it can be resumed.', {
    cause: reason,
  });
