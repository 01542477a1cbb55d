// How a run's journal is created, or found again, and who may write to it.
import { type Entry, type EntryOf, type RunStarted } from '../journal/entries.ts';
import { begin, fold } from '../journal/fold.ts';
import { type RunState, startOf, viewToResume } from '../journal/state.ts';
import { childOf, isEnded, questionOf, type RunView } from '../journal/view.ts';
import { configError, TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { Journal } from './journal.ts';
import { HeldLease, isBusy } from './lease.ts';
import type { RecentSessions } from './recent-sessions.ts';
import { baseOf, latestRun, loadBase, readSnapshot, supersede } from './sessions.ts';
import { inStore, readRun, runNotFound, type RunStore } from './store.ts';
import { checkUnsealed } from './summary.ts';

export interface Storage {
  store: RunStore | undefined;
  leaseMs: number;
  recent: RecentSessions;
}

export function needStore({ store }: Storage, what: string): RunStore {
  if (store) return store;
  throw configError(`${what} needs a store: new Runner({ store: sqliteStore('runs.db') }), or memoryStore().`);
}

/** Runs the work under the lease, and frees the lease if the work fails. */
async function holding<T>(lease: HeldLease, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    await lease.release();
    throw error;
  }
}

/** Runs the work under a run's or a session's lease. */
export async function withLease<T>(
  storage: Storage,
  runId: string,
  session: string | undefined,
  work: (lease: HeldLease) => Promise<T>,
): Promise<T> {
  const lease = await HeldLease.take(needStore(storage, 'runner.runs'), runId, session, storage.leaseMs);
  return work(lease).finally(() => lease.release());
}

/** A run that has ended is only read, so it needs no lease. */
const hasEnded = (entries: readonly Entry[]): boolean =>
  entries.findLastIndex((it) => it?.type === 'run_cancelled' || (it?.type === 'answered' && it.thread === undefined)) >=
  0;

/** `withBase` also loads what the run took over from its session, which only running it needs. */
async function journalOf(
  { store, recent }: Storage,
  entries: Entry[],
  saved: number,
  lease: HeldLease | undefined,
  withBase: boolean,
): Promise<Journal> {
  const [base] = await Promise.all([
    withBase ? baseOf(store!, entries) : undefined,
    saved > 0 && lease?.inbox?.refresh(),
  ]);
  const journal = new Journal(entries, fold(entries, base), saved, lease);
  if (withBase) journal.session = { base, runsSinceSnapshot: Infinity, recent };
  journal.takeDecisions();
  return journal;
}

export type Start = Omit<RunStarted, 'after'>;

/** The journal of this same start, if it was made before. */
export async function earlierStart(
  store: RunStore,
  { runId, session, inputDigest }: Start,
): Promise<Entry[] | undefined> {
  const entries = inputDigest === undefined ? [] : await inStore(() => store.read(runId));
  if (entries.length === 0) return undefined;
  if (startOf(entries).inputDigest === inputDigest && startOf(entries).session === session) return entries;
  throw new TurnloopError(
    'run_exists',
    `Run "${runId}" already exists with another input or session. Resume it, or choose a new runId.`,
  );
}

/** A new run's journal. If the caller chose an id that has already been started with this input, that run's. */
export async function openNew(storage: Storage, start: Start): Promise<Journal> {
  const { runId, session, queued } = start;
  const first: EntryOf<'run_started'> = { ...start, at: Date.now() };
  if (!storage.store && session === undefined) return new Journal([first], begin(first), 0);

  const store = needStore(storage, 'A session');
  let lease: HeldLease;
  try {
    lease = await HeldLease.take(store, runId, session, storage.leaseMs);
  } catch (error) {
    const entries = isBusy(error) ? await earlierStart(store, start) : undefined;
    if (entries && hasEnded(entries)) return journalOf(storage, entries, entries.length, undefined, true);
    throw error;
  }
  return holding(lease, async () => {
    const { recent } = storage;
    const snapshot = queued || recent.has(session) ? undefined : readSnapshot(store, session);
    const [entries, latest] = await Promise.all([
      earlierStart(store, start),
      session === undefined ? undefined : latestRun(store, session),
    ]);
    if (entries && hasEnded(entries)) await lease.release();
    if (entries) return journalOf(storage, entries, entries.length, lease.isReleased ? undefined : lease, true);
    checkUnsealed(latest);
    if (latest?.status === 'interrupted' || latest?.status === 'ready') {
      const message = `Session "${session}" is waiting on run "${latest.runId}". Resume or cancel that run first, or use runs.send.`;
      throw new TurnloopError('session_paused', message);
    }
    await supersede(lease, latest, runId);
    if (latest) first.after = latest.runId;
    if (queued) return new Journal([first], begin(first), 0, lease);
    const { base, runsSinceSnapshot } =
      (latest && recent.get(latest)) ??
      (await loadBase(store, first.after, snapshot ?? (latest && readSnapshot(store, session))));
    const journal = new Journal([first], begin(first, base), 0, lease);
    journal.session = { base, runsSinceSnapshot, recent };
    return journal;
  });
}

/** Whether `longer` goes on from where `entries` end. The first entry's version may have been raised. */
function continues(longer: readonly Entry[], entries: readonly Entry[]): boolean {
  const last = entries.length - 1;
  const textOfLast = (list: readonly Entry[]): string => JSON.stringify({ ...list[last], version: undefined });
  return longer.length > entries.length && (last < 0 || textOfLast(longer) === textOfLast(entries));
}

/**
 * Records the results that a state has and the store's journal lacks, after the two have gone different ways: the
 * process that made the state lost its lease while its tools were running.
 */
export function recoverResults(journal: Journal, state: RunState): void {
  const { view } = journal;
  const attempts = new Map<string, number>();
  for (const entry of state.entries) {
    if (entry.type === 'call_started' || entry.type === 'call_withdrawn')
      attempts.set(entry.call, (attempts.get(entry.call) ?? 0) + (entry.type === 'call_started' ? 1 : -1));
    if (entry.type !== 'call_finished' && entry.type !== 'call_waiting') continue;
    const call = own(view.calls, entry.call);
    // A later attempt's outcome is another question.
    if (!call || call.attempts === 0 || call.attempts !== attempts.get(call.id) || childOf(view, call)) continue;
    const question = questionOf(call)?.interruption;
    const isOpen = call.state.phase === 'started' || question?.kind === 'unknown_outcome';
    // Only a tool's own result is news. Any other came from a decision that the store does not have.
    if (!isOpen || (entry.type === 'call_finished' && entry.status === 'responded')) continue;
    if (entry.type === 'call_finished' && entry.status === 'rejected') continue;
    if (!isEnded(view.status)) journal.record({ ...entry, at: Date.now() } as Entry);
    else if (entry.type === 'call_finished' && question && own(view.waits, question.id)) {
      const output = entry.items[0]!.output ?? entry.items[0]!.status ?? null;
      journal.record({ type: 'decided', decision: { id: question.id, decision: 'respond', output, by: 'the tool' } });
    }
  }
}

export interface OpenOptions {
  /** Takes the lease even of a run that has ended, to add to its journal. */
  evenIfEnded?: boolean | undefined;
  /** Leaves out the session's history, for an edit that needs none. */
  isEdit?: boolean;
  /** A state does not bring back a run that the store lacks. */
  mustExist?: boolean;
}

/**
 * An existing run's journal. The store's copy wins over a saved state, which is what stops a second resume from
 * repeating the first. The state adds only what the store never got.
 */
export async function openExisting(
  storage: Storage,
  source: RunState | string,
  { evenIfEnded, isEdit, mustExist }: OpenOptions = {},
): Promise<Journal> {
  const state = typeof source === 'string' ? undefined : source;
  if (!storage.store && state && startOf(state.entries).session === undefined)
    return new Journal([...state.entries], viewToResume(state), state.entries.length);

  const store = needStore(storage, state ? 'A run in a session' : 'Resuming a run by its id');
  const given = state?.entries ?? [];
  const stored =
    state && !mustExist
      ? await inStore(() => store.read(state.runId))
      : await readRun(store, state?.runId ?? (source as string));
  const { runId, session } = startOf(stored.length > 0 ? stored : given);
  const mayRecover = state && stored.some((entry) => entry.type === 'run_cancelled' && entry.undecided?.length);
  const readOnly = (): Promise<Journal> => journalOf(storage, stored, stored.length, undefined, !isEdit);
  if (hasEnded(stored) && !evenIfEnded && !mayRecover) return readOnly();

  const lease = await HeldLease.take(store, runId, session, storage.leaseMs);
  return holding(lease, async () => {
    // The run may have gone on, or been deleted, between that read and the lease.
    const since = await inStore(() => store.read(runId, Math.max(0, stored.length - 1)));
    const isSameRun = stored.length === 0 || since[0]?.at === stored.at(-1)!.at;
    if (!isSameRun) throw runNotFound(runId);
    const saved = stored.concat(since.slice(stored.length > 0 ? 1 : 0));
    if (
      saved.length === 0 &&
      session !== undefined &&
      (await latestRun(store, session))?.runId !== startOf(given).after
    )
      throw new TurnloopError(
        'session_moved_on',
        `Session "${session}" has gone on without run "${runId}". Start a new run.`,
      );
    const isAhead = continues(given, saved);
    const entries = isAhead ? saved.concat(given.slice(saved.length)) : saved;
    const journal = await journalOf(storage, entries, saved.length, lease, !isEdit);
    if (state && !isAhead) {
      const { length } = journal.view;
      recoverResults(journal, state);
      if (journal.view.length > length) await journal.commit();
    }
    return journal;
  });
}

export function cancelledError({ start, ending }: RunView): TurnloopError {
  const next = ending?.type === 'run_cancelled' ? ending.supersededBy : undefined;
  return next === undefined
    ? new TurnloopError('cancelled', `Run "${start.runId}" was cancelled, which is final. Start a new run.`)
    : new TurnloopError(
        'session_moved_on',
        `The session of run "${start.runId}" went on with run "${next}". Start a new run.`,
      );
}
