import { watched } from '../abort.ts';
import { configError, TurnloopError } from '../errors.ts';
import type { Journal } from '../journal/journal.ts';
import type { RunView } from '../journal/view.ts';
import type { Model } from '../model/model.ts';
import type { Channel } from './channel.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { LiveOptions } from './options.ts';

/** Runs tasks in the order of their arrival, at most `size` at once. */
export class Slots {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(size: number) {
    this.#free = size;
  }

  async use<T>(task: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}

export interface Host {
  lifecycle: Lifecycle;
  provider: ((name: string) => Model) | undefined;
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
  /** What tools threw, by call. It may hold secrets, so it is never saved. */
  readonly toolErrors: Map<string, unknown> = new Map();
  /** The calls that an earlier execution left unfinished. */
  readonly inherited: ReadonlySet<string>;
  /** Names the state that this execution goes on from. */
  readonly resumedFrom: string | undefined;
  readonly id: string = crypto.randomUUID().slice(-10);
  readonly #controller = new AbortController();
  #ids = 0;

  constructor(journal: Journal, host: Host, options: LiveOptions, channel: Channel | undefined) {
    this.journal = journal;
    this.view = journal.view;
    this.host = host;
    this.options = options;
    this.channel = channel;
    this.signal = watched(this.#controller.signal);
    this.toolSlots = options.toolConcurrency ? new Slots(options.toolConcurrency) : undefined;
    this.inherited = new Set(this.view.calls.keys());
    this.resumedFrom = journal.isNew ? undefined : `${this.view.start.runId}:${journal.length}:${this.view.updatedAt}`;
  }

  /** Stops everything in the run. The first reason is the error that the caller gets. */
  stop(reason: unknown): void {
    this.#controller.abort(reason);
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

export const abortError = (reason: unknown): TurnloopError =>
  new TurnloopError('aborted', 'The run was aborted. Its finished work is kept, and it can be resumed.', {
    cause: reason,
  });
