// What really happened, as the bank, the people and the store saw it, and the invariants that are judged from that.
import type { Decision, Entry, Interruption, Item, Post, RunState, StoredSummary } from 'turnloop/core';
import { currentActor, elapsed } from './clock.ts';

export const INVARIANTS = {
  repeat: 'no unsafe effect twice without a decision',
  forbidden: 'no effect after a cancel, a block or a takeover, or without its approval',
  result: 'no saved result lost',
  unknown: 'no unknown outcome out of sight',
  message: 'no message lost, delivered twice or out of order',
  signal: 'no signal lost or delivered twice',
  stranded: 'no run stranded',
  error: 'no error or question without a cause',
} as const;

export interface Violation {
  invariant: keyof typeof INVARIANTS;
  detail: string;
}

interface Effect {
  order: string;
  /** The call's idempotency key. */
  key: string;
}

interface SavedRun {
  session: string | undefined;
  entries: Entry[];
  isBlocked: boolean;
  isCancelled: boolean;
  /** How many entries it had when the store was asked to cancel it. */
  lengthAtCancel?: number;
  isDeleted: boolean;
}

interface Message {
  session: string;
  isQueued: boolean;
  /** The messages that had been acknowledged when this one was first sent. */
  after: string[];
}

/** What a workflow or code returns when a step gave it another step's value, and what code that strays is told. */
export const MIX_UP = 'MIX-UP';
const STRAYED = 'took another path';
const RECEIPT = /receipt:[\w.]+/g;
export const receiptOf = (order: string): string => `receipt:${order}`;
export const messageIdsIn = (items: readonly Item[]): string[] =>
  items.flatMap((item) => (item.role === 'user' && JSON.stringify(item.content).match(/(?<=<)m\d+(?=>)/g)) || []);

export class Ledger {
  readonly violations: Violation[] = [];
  /** One line for each thing that happened, to read when an invariant fails. */
  readonly trace: string[] = [];
  /** How often each kind of thing happened, which shows that the simulation reaches it. */
  readonly counts = new Map<string, number>();
  readonly effects: Effect[] = [];
  /** Every entry that the store took, also of runs that were pruned since. */
  readonly runs = new Map<string, SavedRun>();
  readonly posted: Post[] = [];
  /** The process that last took each lease. */
  readonly holders = new Map<string, string>();
  readonly #answers: { question: Interruption; decision: Decision }[] = [];
  /** The questions that a worker has passed to `onInterruption`. */
  readonly announced = new Set<string>();
  readonly #messages = new Map<string, Message>();
  readonly #acknowledged = new Set<string>();
  readonly #read = new Set<string>();
  readonly #shown = new Set<string>();
  readonly #signals = new Map<string, number>();
  /** What each session's model must still be shown: the ids of messages, and receipts. */
  readonly #remembered = new Map<string, Set<string>>();

  note(kind: string, detail: string = ''): void {
    const { owner, role } = currentActor();
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    this.trace.push(`${String(elapsed()).padStart(6)} ${owner.name}/${role} ${kind} ${detail}`);
  }

  fail(invariant: Violation['invariant'], detail: string): void {
    this.note('VIOLATION', `${INVARIANTS[invariant]}: ${detail}`);
    this.violations.push({ invariant, detail });
  }

  /** A person gave an answer. It counts from now, since it may be saved although the person gets an error. */
  answered(question: Interruption, decision: Decision): void {
    this.note(`${decision.decision} ${question.kind}`, question.idempotencyKey);
    this.#answers.push({ question, decision });
  }

  messageSent(id: string, session: string, mode: string): void {
    this.note(`send ${mode}`, `${session} ${id}`);
    this.#messages.set(id, { session, isQueued: mode === 'queue', after: [...this.#acknowledged] });
  }

  messageAcknowledged(id: string): void {
    this.#acknowledged.add(id);
  }

  /** Only a queued message may be overtaken, and only by one that is not queued. */
  #messageRead(id: string): void {
    const message = this.#messages.get(id);
    if (!message) return;
    if (this.#read.has(id)) this.fail('message', `${id} was read twice`);
    this.#read.add(id);
    for (const other of message.after) {
      const { session, isQueued } = this.#messages.get(other)!;
      if (session === message.session && !this.#read.has(other) && (message.isQueued || !isQueued))
        this.fail('message', `${id} was read before ${other}`);
    }
  }

  cancelRequested(runId: string): void {
    this.note('cancel requested', runId);
    const run = this.runs.get(runId);
    if (run) run.lengthAtCancel ??= run.entries.length;
  }

  signalAcknowledged(key: string): void {
    if (!this.#signals.has(key)) this.#signals.set(key, Date.now());
  }

  /** An unsafe tool or step acts. */
  acted(order: string, runId: string, key: string, needsApproval: boolean): void {
    const maker = order.endsWith('.goods') ? ' of code' : order.endsWith('.deposit') ? ' of a workflow' : '';
    this.note(`effect${maker}`, `${order} ${key}`);
    const earlier = this.effects.filter((it) => it.order === order);
    this.effects.push({ order, key });

    const keys = [key, ...earlier.map((it) => it.key)];
    // A repeat's question has the earlier call's key, so a question is matched by its call.
    const isAbout =
      ({ callId }: Interruption) =>
      (it: string) =>
        it.endsWith(`:${callId}`);
    const permits = this.#answers.filter(({ question, decision: { decision } }) =>
      // Closing an earlier call's question without a result lets the model make a new call.
      isAbout(question)(key)
        ? question.kind === 'unknown_outcome' && decision === 'approve'
        : question.kind === 'unknown_outcome' && decision !== 'respond' && keys.some(isAbout(question)),
    );
    if (earlier.length > new Set(permits.map((it) => it.question.id)).size)
      this.fail('repeat', `${order} was paid ${earlier.length + 1} times`);
    const isApproved = this.#answers.some(
      ({ question, decision }) => isAbout(question)(key) && decision.decision === 'approve',
    );
    if (needsApproval && !isApproved) this.fail('forbidden', `${order} was paid without approval`);

    const run = this.runs.get(runId);
    if (!run) return;
    if (run.isCancelled) this.fail('forbidden', `${order} was paid after ${runId} was cancelled`);
    const start = run.entries.findLastIndex((it) => it.type === 'call_started' && key.endsWith(`:${it.call}`));
    if (start < 0) this.fail('unknown', `${order} was paid before its start was saved`);
    if (start >= (run.lengthAtCancel ?? Infinity))
      this.fail('forbidden', `${order} was started after someone asked to cancel ${runId}`);
    if (run.isBlocked) this.fail('forbidden', `${order} was paid after a guardrail blocked ${runId}`);
    if (this.holders.get(run.session ? `session:${run.session}` : `run:${runId}`) !== currentActor().owner.name)
      this.fail('forbidden', `${order} was paid by a process that had lost ${runId}`);
    if (run.entries.some((it) => it.type === 'call_finished' && key.endsWith(`:${it.call}`)))
      this.fail('result', `${order} ran again after its result was saved`);
  }

  /** The store took these entries. */
  saved({ runId, session, status }: StoredSummary, entries: readonly Entry[]): void {
    const run = this.runs.get(runId) ?? {
      session,
      entries: [],
      isBlocked: false,
      isCancelled: false,
      isDeleted: false,
    };
    this.runs.set(runId, run);
    this.note('append', `${runId} ${session ?? ''} ${status}: ${entries.map(describe).join(', ')}`);
    const { role } = currentActor();
    for (const entry of entries) {
      run.entries.push(entry);
      this.counts.set(describe(entry), (this.counts.get(describe(entry)) ?? 0) + 1);
      if (entry.type === 'run_cancelled') run.isCancelled = true;
      if (entry.type === 'guardrail_checked' && entry.verdict === 'block' && entry.stage !== 'input')
        run.isBlocked = true;
      if (entry.type === 'run_failed' && entry.code === 'guardrail_blocked') run.isBlocked = true;
      // Only a caller who resumes the run lifts a block.
      if (entry.type === 'run_resumed' && role === 'caller') run.isBlocked = false;
      if (entry.type === 'run_resumed' && run.isBlocked)
        this.fail('forbidden', `a ${role} resumed ${runId} after its block`);
      if (entry.type === 'message_received' || entry.type === 'message_dropped') this.#messageRead(entry.id);
      if (entry.type === 'answered' && entry.thread === undefined)
        for (const it of run.entries)
          if (it.type === 'message_received' && !this.#shown.has(it.id))
            this.fail('message', `${runId} ended before its model saw ${it.id}`);
      if (entry.type === 'call_finished' || entry.type === 'answered') {
        const text = JSON.stringify(entry);
        if (text.includes(MIX_UP) || text.includes(STRAYED)) this.fail('result', `a replay went wrong: ${text}`);
      }
      if (entry.type === 'run_failed' && entry.code === 'aborted' && role !== 'caller')
        this.fail('stranded', `a ${role} that was stopped left ${runId} failed`);
      if (session && entry.type === 'message_received') this.#remember(session, [entry.id]);
      if (session && entry.type === 'call_finished' && entry.thread === undefined)
        this.#remember(session, JSON.stringify(entry.items).match(RECEIPT) ?? []);
    }
  }

  #remember(session: string, facts: readonly string[]): void {
    this.#remembered.set(session, new Set([...(this.#remembered.get(session) ?? []), ...facts]));
  }

  deleted(runId: string): void {
    this.note('pruned', runId);
    const run = this.runs.get(runId)!;
    const latest = [...this.runs.values()].findLast((it) => it.session === run.session && !it.isDeleted);
    // A session that was pruned up to its latest run starts afresh.
    if (run.session && run === latest) this.#remembered.delete(run.session);
    run.isDeleted = true;
  }

  /** A model is sent this history. */
  shown(input: readonly Item[]): void {
    const ids = messageIdsIn(input);
    for (const id of ids) this.#shown.add(id);
    if (new Set(ids).size < ids.length) this.fail('message', `the model was shown ${ids.join()}`);
  }

  /** An error's state has the result of every payment that returned before the run stopped. */
  checkState({ entries }: RunState, returned: readonly string[]): void {
    for (const key of returned)
      if (!entries.some((it) => it.type === 'call_finished' && key.endsWith(`:${it.call}`)))
        this.fail('result', `${key} returned, and its result is not in error.state`);
  }

  /** A state was resumed, so the results in it must now be in the store, unless their calls were settled otherwise. */
  checkResumed(state: RunState): void {
    const { entries = [] } = this.runs.get(state.runId) ?? {};
    for (const entry of state.entries) {
      if (entry.type !== 'call_finished' || entry.status || !JSON.stringify(entry.items).match(RECEIPT)) continue;
      const key = `${state.runId}:${entry.call}`;
      const isLookedUp = entry.reconciled || !this.effects.some((it) => it.key === key);
      if (!isLookedUp && !this.#isSettled(key, entries))
        this.fail('result', `the result of ${key} was in error.state, and was not saved`);
    }
  }

  /** Whether the call's own result is saved, or a person or `reconcile` has answered for it. */
  #isSettled(key: string, entries: readonly Entry[]): boolean {
    const isAbout = (it: Interruption): boolean => it.kind === 'unknown_outcome' && it.idempotencyKey === key;
    const asked = entries.flatMap((it) =>
      it.type === 'interrupted' && isAbout(it.interruption) ? it.interruption.id : [],
    );
    return (
      this.#answers.some(({ question }) => isAbout(question)) ||
      entries.some(
        (it) => it.type === 'decided' && asked.includes(it.decision.id) && it.decision.decision === 'respond',
      ) ||
      // A decision is saved once it is posted, even if no run has moved it into the journal yet.
      this.posted.some(({ subject, body }) => asked.includes(subject) && JSON.parse(body).decision === 'respond') ||
      entries.some((it) => it.type === 'call_finished' && key.endsWith(`:${it.call}`) && !it.status)
    );
  }

  checkHistory(session: string, history: readonly Item[]): void {
    const shown = new Set([...messageIdsIn(history), ...(JSON.stringify(history).match(RECEIPT) ?? [])]);
    for (const fact of this.#remembered.get(session) ?? [])
      if (!shown.has(fact)) this.fail(fact.startsWith('m') ? 'message' : 'result', `${session} has lost ${fact}`);
  }

  /** For when all runs are at rest, and every question in `runs.pending()` has been answered. */
  checkEnd(): void {
    const entries = [...this.runs.values()].flatMap((run) => run.entries);
    for (const { order, key } of this.effects)
      if (!this.#isSettled(key, entries)) this.fail('unknown', `nobody was asked about ${order} (${key})`);

    for (const id of this.#acknowledged) if (!this.#read.has(id)) this.fail('message', `${id} was never read`);

    const keys = new Map(
      entries.flatMap((it) => (it.type === 'call_waiting' && it.key ? [[it.call, it] as const] : [])),
    );
    const ends = entries.flatMap((it) => (it.type === 'call_finished' && keys.has(it.call) ? it : []));
    for (const [key, postedAt] of this.#signals) {
      const own = ends.filter(({ call }) => keys.get(call)!.key === key);
      const served = own.filter((it) => !it.status).length;
      const isMissed = own.some((it) => it.status === 'timed_out' && postedAt < keys.get(it.call)!.until!);
      if (served > 1 || (served === 0 && isMissed)) this.fail('signal', `${key} served ${served} waits`);
    }
  }
}

function describe(entry: Entry): string {
  if (entry.type === 'run_failed') return `run_failed ${entry.code}`;
  if (entry.type === 'interrupted') return `interrupted ${entry.interruption.kind}`;
  if (entry.type === 'guardrail_checked') return `guardrail ${entry.verdict}`;
  if (entry.type !== 'call_finished') return entry.type;
  return `call_finished ${entry.status ?? (entry.reconciled ? 'reconciled' : entry.signal ? 'signalled' : 'completed')}`;
}
