import { type Decision, type Entry, type EntryBody, type EntryOf, FORMAT_VERSION } from '../journal/entries.ts';
import { eventsOf, type JournalEvent } from '../journal/events.ts';
import { apply } from '../journal/fold.ts';
import { toSnapshot } from '../journal/snapshot.ts';
import { RunState, startOf } from '../journal/state.ts';
import { isEnded, type RunView } from '../journal/view.ts';
import { TurnloopError } from '../util/errors.ts';
import { copyJson, mapStrings, own, textLength } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import type { Item } from '../wire/items.ts';
import { type Inbox, messagePostId, postsTakenBy } from './inbox.ts';
import type { HeldLease } from './lease.ts';
import { PAYLOAD_LENGTH } from './payloads.ts';
import { type LoadedBase, NEVER_KEPT, type RecentSessions } from './recent-sessions.ts';
import { type Batch, isUnfinished, type Post, type StoredSummary, wakes } from './store.ts';
import { storedSummaryOf } from './summary.ts';

/** In items and in entries. */
const LONG_HISTORY = 100;
const SHORT_JOURNAL = 25;
/** Reading this many short journals costs less than rewriting a long snapshot after each message. */
const MAX_RUNS_SINCE_SNAPSHOT = 2;

/** The entry with which a run pauses or ends, and the posts that were known when that was decided. */
interface LastEntry {
  entry: Entry;
  known: string[];
  keepLease: boolean;
}

/** A second `run_cancelled` has no `undecided`, and only adds who asked. */
const isEnding = (entry: Entry): boolean =>
  entry.type === 'run_cancelled'
    ? entry.undecided !== undefined
    : entry.type === 'run_failed' || (entry.type === 'answered' && entry.thread === undefined);

/** A run's one writer. `record` changes the view at once; `commit` saves all that was recorded. */
export class Journal {
  readonly view: RunView;
  readonly lease: HeldLease | undefined;
  readonly inbox: Inbox | undefined;
  /** What the run took over from its session. Without that, its view is no source for a snapshot. */
  session: (LoadedBase & { recent: RecentSessions }) | undefined;
  /** Gets each entry's events once the entry is saved. */
  listener: { push(event: JournalEvent): void } | undefined;
  /** Told of each decision that is recorded. */
  observer: { notify(name: 'decision', event: { decision: Decision }): void } | undefined;
  /** Posts to save together with the first entry. */
  added: Post[] | undefined;
  readonly #entries: Entry[];
  /** How many entries it was opened with, and how many the store has. */
  readonly #opened: number;
  #saved: number;
  #unpublished: JournalEvent[] = [];
  /** Posts that are of no use, and go with the next batch. */
  #discarded: string[] = [];
  /** One copy of each long string, however often a tool returns it. */
  #payloads: Map<string, string> | undefined;
  #writing: Promise<unknown> | undefined;
  #phase: 'open' | 'finishing' | 'closed' = 'open';

  /** The first `saved` entries are in the store already. Without a lease, the journal lives in memory alone. */
  constructor(entries: Entry[], view: RunView, saved: number, lease?: HeldLease) {
    this.#entries = entries;
    this.view = view;
    this.#opened = entries.length;
    this.#saved = saved;
    this.lease = lease;
    this.inbox = lease?.inbox;
    if (this.inbox) for (const entry of entries.slice(saved)) this.#usePosts(entry);
  }

  get runId(): string {
    return this.view.start.runId;
  }

  get isNew(): boolean {
    return this.#saved === 0;
  }

  get isSaved(): boolean {
    return this.#saved === this.#entries.length;
  }

  get isOpen(): boolean {
    return this.#phase === 'open' && !this.lease?.isReleased;
  }

  entryAt(position: number): Entry | undefined {
    return this.#entries[position];
  }

  record(body: EntryBody, thread?: string): void {
    if (this.#phase === 'closed') throw new TurnloopError('aborted', 'The run has ended.');
    const entry = body as Entry;
    entry.at ??= Date.now();
    if (thread !== undefined) entry.thread = thread;
    if (entry.type === 'call_finished' && textLength(entry.items) >= PAYLOAD_LENGTH)
      entry.items = mapStrings(entry.items, (text) => this.#shared(text));
    apply(this.view, entry);
    this.#entries.push(entry);
    if (this.inbox) this.#usePosts(entry);
    if (this.listener) for (const event of eventsOf(this.view, entry)) this.#unpublished.push(copyJson(event));
    if (entry.type === 'decided') this.observer?.notify('decision', { decision: entry.decision });
  }

  #usePosts(entry: Entry): void {
    for (const id of postsTakenBy(this.runId, entry)) this.inbox!.use(id);
  }

  #shared(text: string): string {
    if (text.length < PAYLOAD_LENGTH) return text;
    const payloads = (this.#payloads ??= new Map<string, string>());
    return payloads.get(text) ?? (payloads.set(text, text), text);
  }

  /**
   * Swaps the input of a run or nested agent, so that what a guardrail removed is not stored. A run that failed before
   * its guardrails were done has saved its input, and its next batch writes over that.
   */
  redactInput(thread: string | undefined, input: Item[]): void {
    const start = this.#entries.slice(this.#saved).find((entry) => 'input' in entry && entry.thread === thread);
    if (start && 'input' in start) start.input = input;
    else if (thread === undefined) this.#entries[0] = { ...startOf(this.#entries), input };
  }

  /** Moves the decisions that others have posted into the journal. */
  takeDecisions(): void {
    const { inbox } = this;
    if (!inbox || this.#phase !== 'open') return;
    for (const post of inbox.unread('decision', this.runId)) {
      if (own(this.view.waits, post.subject)) this.record({ type: 'decided', decision: inbox.bodyOf<Decision>(post) });
      else this.#discard(post);
    }
  }

  #discard({ id }: Post): void {
    this.inbox!.use(id);
    this.#discarded.push(id);
  }

  /** After one commit fails, every later one does. */
  commit(): Promise<unknown> | undefined {
    if (this.lease) return this.#inTurn(() => this.#write());
    this.#saved = this.#entries.length;
    if (this.listener) for (const event of this.#unpublished.splice(0)) this.listener.push(event);
    return undefined;
  }

  /** Saves the summary even if nothing was recorded, for when the store has the run down as due and it is not. */
  correctSummary(): Promise<unknown> | undefined {
    return this.inbox && this.#inTurn(() => this.#write(true));
  }

  #inTurn<T>(write: () => Promise<T>): Promise<T> {
    const writing = this.#writing?.then(write) ?? write();
    this.#writing = writing;
    return writing;
  }

  /**
   * Records and saves the entry with which a run pauses or ends, and frees the lease with it if nothing else is to be
   * done. Gives false, with that entry not recorded, if posts have come in meanwhile: they may change what is right.
   */
  async finish(body: EntryBody, keepLease: boolean = false): Promise<boolean> {
    if (!this.inbox) {
      this.record(body);
      await this.commit();
      return true;
    }
    const entry = Object.assign(body, { at: Date.now() });
    const known = this.inbox.known;
    let isRefused = false;
    this.#phase = 'finishing';
    try {
      isRefused = !(await this.#inTurn(() => this.#write(false, { entry, known, keepLease })));
    } finally {
      this.#phase = 'open';
      // If the store failed, the entry still belongs in the state that the error carries.
      if (!isRefused && this.#entries.at(-1) !== entry) this.record(entry);
    }
    if (this.isOpen) this.takeDecisions();
    return !isRefused;
  }

  /** Where the next batch ends. A response stays with its answer, since they are one decision. */
  #endOfBatch(): number {
    const entries = this.#entries;
    let end = this.#saved;
    if (entries.length - end < 2) return entries.length;
    for (let length = 0; end < entries.length; end++) {
      length += textLength(entries[end]);
      if (length > LIMITS.batchLength && end > this.#saved && entries[end]!.type !== 'answered') break;
    }
    return end;
  }

  async #write(isForced: boolean = false, last?: LastEntry): Promise<boolean> {
    const { inbox } = this;
    const lease = this.lease!;
    for (let refusals = 0; this.#saved < this.#entries.length || last || isForced;) {
      const end = this.#endOfBatch();
      const isWhole = end === this.#entries.length;
      const batch = this.#batchOf(end, isWhole ? last : undefined);
      const published = isWhole ? this.#unpublished.length : 0;
      // A run at work reads the inbox as it goes, but a flood of posts must not keep it from saving.
      if (batch.inbox && refusals > 0 && batch.summary.status === 'running') batch.inbox.known = undefined;
      if (!(await lease.append(batch))) {
        const known = new Set(batch.inbox?.known);
        if (batch.inbox?.known) await lease.bounded(inbox!.refresh());
        if (!batch.inbox?.known || inbox!.known.every((id) => known.has(id))) throw lease.lost();
        if (last && isWhole) return false;
        this.takeDecisions();
        refusals++;
        continue;
      }
      const events = this.#unpublished.splice(0, published);
      if (last && isWhole) this.record(last.entry);
      this.#saved += batch.entries.length;
      if (batch.start) this.view.start = this.#entries[0] = batch.start as EntryOf<'run_started'>;
      inbox?.forget(batch.inbox!.taken!);
      if (batch.inbox?.added) inbox!.add(batch.inbox.added);
      this.#keepSession(batch);
      for (const event of events) this.listener?.push(event);
      if (isWhole) break;
    }
    return true;
  }

  #batchOf(end: number, last: LastEntry | undefined): Batch {
    const { inbox, runId } = this;
    const position = this.#saved;
    const entries = this.#entries.slice(position, end);
    // These entries change nothing deeper than what is copied here.
    const view = last ? { ...this.view, root: { ...this.view.root }, waits: { ...this.view.waits } } : this.view;
    if (last) apply(view, entries[entries.push(last.entry) - 1]!);
    const summary = storedSummaryOf(view);
    if (end < this.#entries.length) {
      // Until the rest is saved, the run is at work, and its summary cannot be trusted.
      Object.assign(summary, {
        status: 'running',
        work: { ...summary.work, length: end, dueAt: view.updatedAt, inFlight: true },
      });
    }
    if (!inbox) return { position, entries, summary };

    const signals = inbox.unread('signal', runId);
    const messages = inbox.unread('message', undefined);
    if (!last && [...signals, ...(view.root.state.phase === 'script' ? [] : messages)].some((it) => wakes(it, summary)))
      Object.assign(summary, { status: 'ready', work: { ...summary.work, dueAt: view.updatedAt } });
    const leftOver = isEnded(summary.status) ? [...signals, ...inbox.unread('message', runId)].map(({ id }) => id) : [];
    const taken = [...entries.flatMap((entry) => postsTakenBy(runId, entry)), ...this.#discarded, ...leftOver];
    // An ending that the store once failed to take comes back in a plain commit.
    const isLast = Boolean(last) || entries.some(isEnding);
    // A posted decision makes a blocked run `ready` until it is saved here, and messages may have come meanwhile.
    const needsRun = (isLast || summary.status === 'failed') && needsNextRun(view, summary, messages);
    const isOwn = isLast || needsRun || isUnfinished(summary);
    const { start } = view;
    const batch: Batch = { position, entries, summary };
    batch.inbox = {
      known: last?.known ?? inbox.known,
      taken,
      added: position === 0 ? this.added : undefined,
      unattended:
        isOwn && (messages.length > 0 || taken.length > 0) && start.session !== undefined ? needsRun : undefined,
    };
    const first = startOf(this.#entries);
    if (first.version < FORMAT_VERSION || first !== start) batch.start = { ...first, version: FORMAT_VERSION };
    if (batch.start && position === 0) entries[0] = batch.start;
    if (last && isEnded(view.status) && start.session !== undefined && this.#isWorthSnapshot(view))
      batch.snapshot = toSnapshot(view);
    if (last && view.status === 'completed' && start.session !== undefined && this.session)
      summary.work!.endedUnder = this.lease!.lease.owner;
    if (last && !last.keepLease && !needsRun) batch.release = true;
    return batch;
  }

  #keepSession({ snapshot, summary }: Batch): void {
    if (!summary.work?.endedUnder || NEVER_KEPT in this.lease!.store) return;
    const { recent, base, runsSinceSnapshot } = this.session!;
    recent.keep(this.view, summary.work.endedUnder, base, snapshot === undefined ? runsSinceSnapshot + 1 : 0);
  }

  #isWorthSnapshot({ root, length }: RunView): boolean {
    const isCheaperToRead = root.history.length > LONG_HISTORY && length < SHORT_JOURNAL;
    if (!this.session || (isCheaperToRead && this.session.runsSinceSnapshot < MAX_RUNS_SINCE_SNAPSHOT)) return false;
    return textLength(root.history) < LIMITS.batchLength;
  }

  /** Includes what the store failed to take. A reader of the first format must not take newer entries for its own. */
  state(): RunState {
    const entries = this.#entries.slice();
    const start = startOf(entries);
    if (start.version < FORMAT_VERSION && entries.length > this.#opened)
      entries[0] = { ...start, version: FORMAT_VERSION };
    return new RunState(entries);
  }

  close(): Promise<void> | undefined {
    this.#phase = 'closed';
    return this.lease?.release();
  }
}

/**
 * A run that failed without taking any of its messages makes another only for a message that waits behind the first,
 * and only once for each, or every run would make one more.
 */
export function needsNextRun({ start }: RunView, summary: StoredSummary, messages: readonly Post[]): boolean {
  if (messages.length === 0 || isUnfinished(summary)) return false;
  if (summary.status !== 'failed') return true;
  const own = new Set(start.messages?.map(messagePostId));
  const left = messages.filter(({ id }) => own.has(id)).length;
  const isOneWaiting = messages.length > Math.min(left, 1);
  return left < own.size || (isOneWaiting && messages.at(-1)!.id !== start.newestPost);
}
