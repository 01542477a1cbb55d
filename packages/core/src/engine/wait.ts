// What ends a wait, and how calls go on side by side while some of them wait.
import {
  type Call,
  callsOf,
  childOf,
  deadlineOf,
  isFinished,
  isUnderCode,
  nextDeadline,
  openCallsIn,
  type SignalWait,
  standingDecision,
  type Thread,
  type Wait,
} from '../journal/view.ts';
import type { Post } from '../store/store.ts';
import { hasCode, TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { MAX_DELAY_MS } from '../util/time.ts';
import type { Execution } from './execution.ts';
import type { Scope } from './scope.ts';

/** `order` is its place in the inbox, which tells apart two that came in one millisecond. */
type Signal = Post & { order: number };
type Moment = Pick<Signal, 'at' | 'order'>;

const isBefore = (a: Moment, b: Moment): boolean => (a.at - b.at || a.order - b.order) < 0;

/** Its code has not asked for it again, and is not still on its way there. */
function mayBeDropped({ view, unrequested, catchingUp }: Execution, call: string): boolean {
  if (!unrequested.has(call)) return false;
  for (let id = view.calls[call]!.thread; id; id = view.calls[id]!.thread) if (catchingUp.has(id)) return false;
  return true;
}

/** Waits for one key are served in order, each by the oldest signal in its time. Gives the signals by call. */
function matchSignals(run: Execution): Map<string, Signal> {
  const { view, journal, takenSignals } = run;
  const unread = journal.inbox?.unread('signal', journal.runId).map((post, order) => ({ ...post, order })) ?? [];
  // A call that was abandoned with its signal gives that back.
  for (const [id, call] of takenSignals) if (!own(view.waits, call)) takenSignals.delete(id);
  const signals = Map.groupBy(
    unread.filter(({ id }) => !takenSignals.has(id)),
    ({ subject }) => subject,
  );
  const matches = new Map<string, Signal>();
  for (const signal of unread) if (takenSignals.has(signal.id)) matches.set(takenSignals.get(signal.id)!, signal);
  for (const wait of signals.size > 0 ? Object.values(view.waits) : []) {
    if (wait.kind !== 'signal' || matches.has(wait.call) || mayBeDropped(run, wait.call)) continue;
    const queue = signals.get(wait.key);
    if (queue?.[0] && queue[0].at <= (wait.until ?? Infinity)) matches.set(wait.call, queue.shift()!);
  }
  return matches;
}

/** Every waiting call asks for its signal after each change, so the matches are kept until the next one. */
const matched = new WeakMap<Execution, { stamp: string; matches: Map<string, Signal> }>();

export function signalFor(run: Execution, wait: SignalWait): Signal | undefined {
  const stamp = `${run.view.length} ${run.journal.inbox?.version} ${run.unrequested.size} ${run.catchingUp.size} ${run.news}`;
  if (matched.get(run)?.stamp !== stamp) matched.set(run, { stamp, matches: matchSignals(run) });
  return matched.get(run)!.matches.get(wait.call);
}

/** For code that has asked for all the waits that it still has. Signals that were kept for others may now end a wait. */
export function stopKeepingSignals(run: Execution, { id }: Thread): void {
  if (!run.catchingUp.has(id)) return;
  const before = matchSignals(run);
  run.catchingUp.delete(id);
  matched.delete(run);
  for (const [call, { id: signal }] of matchSignals(run)) {
    // Each is news once. News runs this code again, which would otherwise make the same news for ever.
    const match = `signal ${call} ${signal}`;
    if (before.has(call) || run.considered.has(match)) continue;
    run.considered.add(match);
    run.tellNews();
  }
}

/** When a call's signal or time came, if it has. */
function endOfWaitAt(run: Execution, { state }: Call): Moment | undefined {
  if (state.phase !== 'waiting' || state.wait.kind === 'question') return undefined;
  const { wait } = state;
  if (!isOver(run, wait)) return undefined;
  return (wait.kind === 'signal' && signalFor(run, wait)) || { at: wait.until!, order: Number.MAX_SAFE_INTEGER };
}

function isOver(run: Execution, wait: Wait): boolean {
  if ((deadlineOf(wait) ?? Infinity) <= Date.now()) return true;
  if (wait.kind === 'question') return Boolean(standingDecision(run.view, wait.interruption));
  return wait.kind === 'signal' && Boolean(signalFor(run, wait));
}

/** Whether trying these calls again could get any further. */
function mayGoOn(run: Execution, calls: readonly Call[], threads: readonly Thread[] = []): boolean {
  const { view } = run;
  if (run.isDraining) return false;
  if (view.isPreempted || own(view.decided, view.budgetQuestion)) return true;
  const open = openCallsIn(view, calls);
  const isBudgetOpen = view.budgetQuestion !== undefined;
  const isFree = ({ state, openRequest }: Thread): boolean =>
    state.phase === 'model' &&
    (openRequest?.question ? Boolean(own(view.decided, openRequest.question)) : !isBudgetOpen);
  return (
    open.some(({ state }) =>
      state.phase === 'waiting'
        ? isOver(run, state.wait)
        : state.phase === 'decided' || (state.phase === 'proposed' && !isBudgetOpen),
    ) || [...threads, ...open.flatMap((call) => childOf(view, call) ?? [])].some(isFree)
  );
}

export const mayRunGoOn = (run: Execution): boolean => mayGoOn(run, callsOf(run.view, run.view.root), [run.view.root]);

/** After any other error, a workflow's steps that have started finish first, or their outcomes would be unknown. */
export const stopsAtOnce = (error: unknown): boolean =>
  !(error instanceof TurnloopError) ||
  hasCode(error, 'guardrail_blocked', 'store_failed', 'lease_lost', 'cancelled', 'aborted');

interface Lane {
  calls: readonly Call[];
  work: () => Promise<unknown>;
  /** The run's `news` when the work last began, and when the lane was last looked at. */
  news: number;
}

/** Runs calls side by side. One that must wait is parked, and goes on as soon as its wait is over. */
export class Lanes {
  readonly #scope: Scope;
  readonly #parked = new Set<Lane>();
  #busy = 0;
  #isEndingWait = false;
  #failure: { error: unknown } | undefined;
  #checkedAt = Date.now();

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  get isBusy(): boolean {
    return this.#busy > 0;
  }

  /** One of the waits that end in order of time is being ended. */
  get isEndingWait(): boolean {
    return this.#isEndingWait;
  }

  get hasParked(): boolean {
    return this.#parked.size > 0;
  }

  /** The first failure stops the run, which cancels the other lanes. An agent under code throws it in `settle` instead. */
  #onFailure(error: unknown): void {
    const { run, thread } = this.#scope;
    if (stopsAtOnce(error) || !isUnderCode(run.view, thread)) run.stop(error);
    // No catch may get past a callback's error, so that one counts over another that came first.
    else if (!this.#failure || run.callbackErrors.has(error)) this.#failure = { error };
  }

  add(calls: readonly Call[], work: () => Promise<unknown>, onEnd?: () => void): void {
    const { run, signal } = this.#scope;
    const lane = { calls, work, news: run.news };
    this.#busy++;
    void work()
      .catch((error: unknown) => signal.aborted || this.#onFailure(error))
      .then(() => {
        this.#busy--;
        onEnd?.();
        if (!calls.every(isFinished)) this.#parked.add(lane);
        run.wake();
      });
  }

  /** Adds a lane whose calls are waiting already. `restart` takes it up if their wait is over. */
  park(calls: readonly Call[], work: () => Promise<unknown>): void {
    this.#parked.add({ calls, work, news: -1 });
    this.#scope.run.journal.inbox?.watch();
  }

  /**
   * Restarts the lanes whose wait has ended. Each is looked at once for each piece of news, so none can spin. Code
   * can tell which of two waits ended first, so for code `inOrderOfTime` ends them one at a time, the earliest first.
   */
  restart(inOrderOfTime: boolean = false): void {
    const { run, signal } = this.#scope;
    let earliest: { lane: Lane; at: Moment } | undefined;
    for (const lane of signal.aborted || this.#failure ? [] : this.#parked) {
      if (lane.news === run.news) continue;
      const at = inOrderOfTime && !run.isDraining ? endOfWaitAt(run, lane.calls[0]!) : undefined;
      if (at === undefined) {
        lane.news = run.news;
        if (mayGoOn(run, lane.calls) && this.#parked.delete(lane)) this.add(lane.calls, lane.work);
      } else if (!earliest || isBefore(at, earliest.at)) earliest = { lane, at };
    }
    if (!earliest || this.#isEndingWait) return;
    const { lane } = earliest;
    this.#isEndingWait = this.#parked.delete(lane);
    this.add(lane.calls, lane.work, () => (this.#isEndingWait = false));
  }

  /** Waits until a lane ends, or something happens that may end a wait. */
  async nextChange(): Promise<void> {
    const { run } = this.#scope;
    if (!this.hasParked) return run.nextWake();
    run.journal.inbox?.watch();
    run.onLeftWaiting?.();
    const deadline = nextDeadline(run.view, this.#checkedAt);
    const onDeadline = (): void => {
      this.#checkedAt = Date.now();
      run.tellNews();
    };
    const timer = deadline && setTimeout(onDeadline, Math.min(Math.max(deadline - Date.now(), 0), MAX_DELAY_MS));
    await run.nextWake();
    clearTimeout(timer);
  }

  /** Waits until every lane has finished or is parked. */
  async settle(): Promise<void> {
    for (this.restart(); this.isBusy; this.restart()) await this.nextChange();
    if (this.#failure) throw this.#failure.error;
    this.#scope.signal.throwIfAborted();
  }
}
