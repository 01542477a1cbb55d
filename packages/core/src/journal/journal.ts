import { TurnloopError } from '../errors.ts';
import type { Item } from '../items.ts';
import { copyOf } from '../json.ts';
import type { HeldLease } from '../stores/lease.ts';
import type { RunSummary } from '../stores/store.ts';
import type { Entry, EntryBody } from './entries.ts';
import { eventsOf, type JournalEvent } from './events.ts';
import { apply } from './fold.ts';
import { RunState } from './state.ts';
import { pendingOf, type RunView } from './view.ts';

export function summaryOf(view: RunView): RunSummary {
  const { runId, agent, session, metadata, at } = view.start;
  const { status, updatedAt } = view;
  return {
    runId,
    agent,
    status,
    session,
    metadata,
    createdAt: at,
    updatedAt,
    interruptions: pendingOf(view),
  };
}

/** A run's one writer. `record` changes the view at once; `commit` saves all that was recorded, as one batch. */
export class Journal {
  readonly view: RunView;
  readonly lease: HeldLease | undefined;
  /** Gets each entry's events once the entry is saved. */
  listener: ((event: JournalEvent) => void) | undefined;
  readonly #entries: Entry[];
  #saved: number;
  #unpublished: JournalEvent[] = [];
  #writing: Promise<void> | undefined;
  #closed = false;

  /** The first `saved` entries are in the store already. Without a lease, the journal lives in memory alone. */
  constructor(entries: Entry[], view: RunView, saved: number, lease?: HeldLease) {
    this.#entries = entries;
    this.view = view;
    this.#saved = saved;
    this.lease = lease;
  }

  get length(): number {
    return this.#entries.length;
  }

  get isNew(): boolean {
    return this.#saved === 0;
  }

  record(body: EntryBody, thread?: string): void {
    if (this.#closed) throw new TurnloopError('aborted', 'The run has ended.');
    const entry = body as Entry;
    entry.at = Date.now();
    if (thread !== undefined) entry.thread = thread;
    apply(this.view, entry);
    this.#entries.push(entry);
    if (this.listener) for (const event of eventsOf(this.view, entry)) this.#unpublished.push(copyOf(event));
  }

  /** Swaps the input of a run or nested agent that is not saved yet, so that what a guardrail removed is never stored. */
  redactInput(thread: string | undefined, input: Item[]): void {
    const start = this.#entries.slice(this.#saved).find((entry) => 'input' in entry && entry.thread === thread);
    if (start && 'input' in start) start.input = input;
  }

  /** After one commit fails, every later one does. */
  commit(): Promise<void> | undefined {
    const { lease } = this;
    if (lease) return (this.#writing = this.#writing?.then(() => this.#write(lease)) ?? this.#write(lease));
    this.#saved = this.#entries.length;
    if (this.listener) for (const event of this.#unpublished.splice(0)) this.listener(event);
    return undefined;
  }

  async #write(lease: HeldLease): Promise<void> {
    const entries = this.#entries.slice(this.#saved);
    if (entries.length === 0) return;
    const events = this.#unpublished.splice(0);
    await lease.append({ position: this.#saved, entries, summary: summaryOf(this.view) });
    this.#saved += entries.length;
    for (const event of events) this.listener?.(event);
  }

  /** Includes results that the store failed to take. A call whose start was not saved never ran, so it is left out. */
  state(): RunState {
    const entries = this.#entries;
    return new RunState(entries.filter((entry, index) => index < this.#saved || entry.type !== 'call_started'));
  }

  close(): Promise<void> | undefined {
    this.#closed = true;
    return this.lease?.release();
  }
}
