// How a run's journal is created, or found again, and who may write to it.
import { configError, TurnloopError } from '../errors.ts';
import { HeldLease, inStore } from '../stores/lease.ts';
import type { RunStore } from '../stores/store.ts';
import { type Entry, type EntryOf, FORMAT_VERSION, type RunStarted } from './entries.ts';
import { begin, fold } from './fold.ts';
import { Journal } from './journal.ts';
import type { RunState } from './state.ts';
import type { RunView } from './view.ts';

export interface Storage {
  store: RunStore | undefined;
  leaseMs: number;
}

export function needStore({ store }: Storage, what: string): RunStore {
  if (store) return store;
  throw configError(`${what} needs a store: new Runner({ store: sqliteStore('runs.db') }), or memoryStore().`);
}

export const startOf = (entries: readonly Entry[]): EntryOf<'run_started'> => entries[0] as EntryOf<'run_started'>;

export async function readRun(store: RunStore, runId: string): Promise<Entry[]> {
  const entries = await inStore(() => store.read(runId));
  if (entries.length > 0) return entries;
  throw new TurnloopError(
    'run_not_found',
    `The store has no run "${runId}". Check the id, and that this is the store it ran on.`,
  );
}

/** Folds a run on top of the earlier runs of its session. */
async function foldWithSession(store: RunStore, entries: readonly Entry[]): Promise<RunView> {
  const chain = new Map([[startOf(entries).runId, entries]]);
  for (const journal of chain.values()) {
    const { after } = startOf(journal);
    if (after !== undefined && !chain.has(after)) chain.set(after, await readRun(store, after));
  }
  return [...chain.values()].reduceRight<RunView | undefined>(
    (previous, journal) => fold(journal, previous),
    undefined,
  )!;
}

async function holding<T>(lease: HeldLease, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    await lease.release();
    throw error;
  }
}

/** The view of a session's latest run. If that run never ended, it ends here, so that it cannot come back later. */
async function closeLatest(lease: HeldLease, session: string, nextRunId: string): Promise<RunView | undefined> {
  const { store } = lease;
  const [latest] = await inStore(() => store.list({ session, limit: 1 }));
  if (!latest) return undefined;
  if (latest.status === 'interrupted' || latest.status === 'ready') {
    const message = `Session "${session}" is waiting on run "${latest.runId}". Resume or cancel that run first.`;
    throw new TurnloopError('session_paused', message);
  }
  const entries = await readRun(store, latest.runId);
  const journal = new Journal(entries, await foldWithSession(store, entries), entries.length, lease);
  if (latest.status === 'running' || latest.status === 'failed')
    journal.record({ type: 'run_cancelled', supersededBy: nextRunId });
  await journal.commit();
  return journal.view;
}

/** A run that has ended is only read, so it needs no lease. */
function hasEnded(entries: readonly Entry[]): boolean {
  const last = entries.at(-1);
  return last?.type === 'run_cancelled' || (last?.type === 'answered' && last.thread === undefined);
}

export type Start = Omit<RunStarted, 'type' | 'version' | 'after'>;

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
  const { runId, session } = start;
  const first: EntryOf<'run_started'> = { type: 'run_started', version: FORMAT_VERSION, ...start, at: Date.now() };
  if (!storage.store && session === undefined) return new Journal([first], begin(first), 0);

  const store = needStore(storage, 'A session');
  const ended = await earlierStart(store, start);
  if (ended && hasEnded(ended)) return new Journal(ended, await foldWithSession(store, ended), ended.length);
  const lease = await HeldLease.take(store, runId, session, storage.leaseMs);
  return holding(lease, async () => {
    const entries = await earlierStart(store, start);
    if (entries) return new Journal(entries, await foldWithSession(store, entries), entries.length, lease);
    const previous = session === undefined ? undefined : await closeLatest(lease, session, runId);
    if (previous) first.after = previous.start.runId;
    return new Journal([first], begin(first, previous), 0, lease);
  });
}

/** Whether `longer` goes on from where `entries` end. */
function continues(longer: readonly Entry[], entries: readonly Entry[]): boolean {
  const last = entries.length - 1;
  return longer.length > entries.length && (last < 0 || JSON.stringify(longer[last]) === JSON.stringify(entries[last]));
}

/**
 * An existing run's journal. The store's copy wins over a saved state, which is what stops a second resume from
 * repeating the first. The state adds only what the store never got.
 */
export async function openExisting(
  storage: Storage,
  source: RunState | string,
  evenIfEnded: boolean = false,
): Promise<Journal> {
  const given = typeof source === 'string' ? [] : source.entries;
  if (!storage.store && given.length > 0 && startOf(given).session === undefined) {
    return new Journal([...given], fold(given), given.length);
  }

  const store = needStore(storage, given.length > 0 ? 'A run in a session' : 'Resuming a run by its id');
  const stored =
    typeof source === 'string' ? await readRun(store, source) : await inStore(() => store.read(source.runId));
  const { runId, session } = startOf(stored.length > 0 ? stored : given);
  if (hasEnded(stored) && !evenIfEnded) return new Journal(stored, await foldWithSession(store, stored), stored.length);

  const lease = await HeldLease.take(store, runId, session, storage.leaseMs);
  return holding(lease, async () => {
    const saved = stored.concat(await inStore(() => store.read(runId, stored.length)));
    if (saved.length === 0 && session !== undefined) {
      const [latest] = await inStore(() => store.list({ session, limit: 1 }));
      if (latest?.runId !== startOf(given).after) {
        throw new TurnloopError(
          'session_moved_on',
          `Session "${session}" has gone on without run "${runId}". Start a new run.`,
        );
      }
    }
    const entries = continues(given, saved) ? [...given] : saved;
    return new Journal(entries, await foldWithSession(store, entries), saved.length, lease);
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
