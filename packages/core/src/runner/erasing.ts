// Ending runs for good, and removing them.
import { fold, savedBaseOf } from '../journal/fold.ts';
import { startOf } from '../journal/state.ts';
import { isEnded, isLeftByFirstRelease } from '../journal/view.ts';
import { ANY_KEY, messagePostId, tellOfPost } from '../store/inbox.ts';
import { type HeldLease, isBusy, PATIENCE_MS, whenFree } from '../store/lease.ts';
import { needStore, openExisting, type Storage, withLease } from '../store/open.ts';
import {
  baseOf,
  cancellationOf,
  closeAndGoOn,
  latestRun,
  loadBase,
  openSibling,
  readSnapshot,
  startFromInbox,
} from '../store/sessions.ts';
import {
  type Batch,
  inStore,
  isServiceStore,
  leaseKeyOf,
  needServiceStore,
  readRun,
  runNotFound,
  type RunStore,
  type StoredSummary,
} from '../store/store.ts';
import { checkUnsealed, storedSummaryOf, summaryOf } from '../store/summary.ts';
import { hasCode, TurnloopError } from '../util/errors.ts';
import { checkOptions, is, isId } from '../util/options.ts';
import { listAll } from './core.ts';

type Signature = { by?: string | undefined; reason?: string | undefined };

/** A run's summary without its journal, where the store can give that. */
export async function storedSummary(store: RunStore, runId: string): Promise<StoredSummary> {
  checkOptions('runner.runs', { runId }, { runId: is.string }, ['runId']);
  const run = isServiceStore(store)
    ? await inStore(() => store.get(runId))
    : summaryOf(fold(await readRun(store, runId)));
  if (!run) throw runNotFound(runId);
  return run;
}

/** Cancels a run from its summary alone, when nothing is in flight, unknown or unread. Otherwise gives nothing. */
async function cancelAtRest(lease: HeldLease, runId: string, signature: Signature): Promise<StoredSummary | undefined> {
  const run = await storedSummary(lease.store, runId);
  const { work, status, interruptions } = run;
  if (
    !work ||
    work.inFlight ||
    run.status === 'running' ||
    isEnded(status) ||
    interruptions.some(({ kind }) => kind === 'unknown_outcome')
  )
    return undefined;
  const at = Date.now();
  const { stalled: _stalled, ...rest } = run;
  const summary: StoredSummary = {
    ...rest,
    status: 'cancelled',
    updatedAt: at,
    interruptions: [],
    waits: [],
    error: undefined,
    work: { length: work.length + 1, driver: work.driver },
  };
  const batch: Batch = {
    position: work.length,
    entries: [{ type: 'run_cancelled', ...signature, undecided: [], at }],
    summary,
    inbox: { known: [] },
  };
  return (await lease.append(batch)) ? summary : undefined;
}

export async function cancel(storage: Storage, runId: string, signature: Signature): Promise<StoredSummary> {
  const store = needStore(storage, 'runner.runs');
  const before = await storedSummary(store, runId);
  if (isEnded(before.status)) return before;
  checkUnsealed(before);
  await inStore(() => store.requestCancel(runId));
  // A process that had the run has ended it by then, but did not know who asked or why.
  const isSigned = (signature.by ?? signature.reason) !== undefined;
  async function end(): Promise<StoredSummary> {
    if (isServiceStore(store)) {
      const now = await storedSummary(store, runId);
      if (now.status === 'completed' || (now.status === 'cancelled' && !isSigned)) return now;
      const cancelled = await withLease(storage, runId, before.session, (lease) =>
        cancelAtRest(lease, runId, signature),
      );
      if (cancelled) return cancelled;
    }
    const journal = await openExisting(storage, runId, { evenIfEnded: isSigned, isEdit: true });
    try {
      const { status } = journal.view;
      if (status === 'cancelled' && isSigned) journal.record(cancellationOf(journal, signature));
      while (!isEnded(journal.view.status) && !(await journal.finish(cancellationOf(journal, signature))));
      if (!journal.isSaved) await journal.commit();
      return storedSummaryOf(journal.view);
    } finally {
      await closeAndGoOn(journal);
    }
  }
  return whenFree(storage.leaseMs + PATIENCE_MS, end).catch((error: unknown) => {
    if (!isBusy(error)) throw error;
    // The request stays in the store, so whoever takes the run up next ends it.
    return storedSummary(store, runId);
  });
}

/** Erases the unread messages that a run was made for, which would make it again. Gives whether any were unread. */
async function dropOwnMessages(lease: HeldLease, runId: string): Promise<boolean> {
  await lease.inbox?.refresh();
  if (!lease.inbox?.unread('message', undefined).length) return false;
  if ((await storedSummary(lease.store, runId)).usage?.requests === 0) {
    const journal = await openSibling(lease, runId);
    if (!isEnded(journal.view.status)) journal.record(cancellationOf(journal, {}));
    await journal.commit();
  }
  return true;
}

/** The same without the run's key, or the messages would be carried out if that came back. */
async function dropSealedMessages(lease: HeldLease, runId: string): Promise<void> {
  const summary = await storedSummary(lease.store, runId);
  if (!summary.work?.unread) return;
  const inbox = { known: undefined, taken: summary.work.unread.map(messagePostId) };
  if (!(await lease.append({ position: summary.work.length, entries: [], summary, inbox }))) throw lease.lost();
}

export async function deleteRun(storage: Storage, runId: string): Promise<void> {
  const store = needStore(storage, 'runner.runs');
  checkOptions('runner.runs', { runId }, { runId: is.string }, ['runId']);
  const { session } = isServiceStore(store) ? await storedSummary(store, runId) : startOf(await readRun(store, runId));
  await withLease(storage, runId, session, async (lease) => {
    if (session !== undefined && (await latestRun(store, session))?.runId !== runId)
      throw new TurnloopError(
        'session_moved_on',
        `Later runs of session "${session}" rest on run "${runId}". Delete the whole session.`,
      );
    let hasMessages = false;
    try {
      hasMessages = session !== undefined && (await dropOwnMessages(lease, runId));
    } catch (error) {
      if (!hasCode(error, 'key_missing')) throw error;
      await dropSealedMessages(lease, runId);
    }
    if (session !== undefined) storage.recent.forget(session);
    await lease.deleteRuns([runId]);
    if (hasMessages) await startFromInbox(lease, session!);
  });
  tellOfPost(store, ANY_KEY);
}

async function eraseSession(lease: HeldLease, session: string): Promise<void> {
  const { store, inbox } = lease;
  // Newest first, so that a session is still whole if this is interrupted.
  await lease.deleteRuns((await listAll(store, { session })).map(({ runId }) => runId).reverse());
  await inStore(async () => inbox?.store.deleteInbox(inbox.key));
}

export async function deleteSession(storage: Storage, session: string, options: { cancel?: boolean }): Promise<void> {
  checkOptions('runs.deleteSession', { session }, { session: isId }, ['session']);
  checkOptions('runs.deleteSession', options, { cancel: is.boolean });
  const store = needStore(storage, 'runner.runs');
  const erase = (): Promise<void> =>
    withLease(storage, session, session, (lease) => (storage.recent.forget(session), eraseSession(lease, session)));
  if (!options.cancel) return erase();
  await whenFree(storage.leaseMs + PATIENCE_MS, async () => {
    // The inbox goes first, or the cancelled run's unread messages would make another.
    await inStore(async () => store.deleteInbox?.(leaseKeyOf({ session })));
    const latest = await latestRun(store, session);
    if (latest) await inStore(() => store.requestCancel(latest.runId));
    await erase();
  });
}

const isPrunable = (run: StoredSummary, before: number): boolean =>
  isEnded(run.status) && run.updatedAt < before && run.interruptions.length === 0;

/** A fork that the first release made has no copy of its history, and rests on the runs before its original. */
async function hasDependentFork(store: RunStore, forkedFrom: string): Promise<boolean> {
  for (const { runId } of await listAll(store, { metadata: { forkedFrom } })) {
    const entries = await readRun(store, runId);
    if (startOf(entries).after !== undefined && !savedBaseOf(entries)) return true;
  }
  return false;
}

/** Gives how many of the session's runs it deleted. */
async function pruneSession(lease: HeldLease, session: string, before: number): Promise<number> {
  const { store } = lease;
  const runs = await listAll(store, { session });
  const doomed = new Set(runs.filter((run) => isPrunable(run, before)).map((run) => run.runId));
  const latest = runs.at(-1);
  await lease.inbox!.refresh();
  if (latest && (doomed.size < runs.length || lease.inbox!.unread('message', undefined).length > 0)) {
    // The session goes on from its latest run, and its model has yet to hear how these outcomes were decided.
    doomed.delete(latest.runId);
    for (const { runId } of (await loadBase(store, latest.runId, readSnapshot(store, session))).base!.undecided)
      doomed.delete(runId);
  }
  for (let at = runs.length - 1; at >= 0 && doomed.size > 0; at--) {
    if (!(await hasDependentFork(store, runs[at]!.runId))) continue;
    for (const { runId } of runs.slice(0, at + 1)) doomed.delete(runId);
    break;
  }
  for (const [at, { runId, status }] of runs.entries()) {
    if (doomed.has(runId) || !doomed.has(runs[at - 1]?.runId ?? '')) continue;
    const entries = await readRun(store, runId);
    if (savedBaseOf(entries)) continue;
    // Workers know by its version that they must leave such a run alone, and writing to it would raise that.
    if (isLeftByFirstRelease({ status, start: startOf(entries) })) return 0;
    const journal = await openSibling(lease, runId);
    journal.record({ type: 'base_saved', base: (await baseOf(store, entries))! });
    await journal.commit();
  }
  // Newest first, so that whatever is left of them still has the runs that it rests on.
  await lease.deleteRuns([...doomed].reverse());
  return doomed.size;
}

export async function prune(storage: Storage, options: { before: Date | number }): Promise<{ deleted: number }> {
  const before = Number(checkOptions('runs.prune', options, { before: is.time }, ['before']).before);
  const store = needServiceStore(needStore(storage, 'runs.prune'), 'runs.prune');
  const old = [
    ...(await listAll(store, { status: 'completed', updatedBefore: before })),
    ...(await listAll(store, { status: 'cancelled', updatedBefore: before })),
  ];
  let deleted = 0;
  for (const { runId, session } of new Map(
    old.filter((run) => isPrunable(run, before)).map((run) => [leaseKeyOf(run), run]),
  ).values()) {
    try {
      deleted += await withLease(storage, runId, session, async (lease) => {
        if (session !== undefined) return pruneSession(lease, session, before);
        const run = await inStore(() => store.get(runId));
        if (!run || !isPrunable(run, before)) return 0;
        await lease.deleteRuns([runId]);
        return 1;
      });
    } catch (error) {
      // A session that is at work, or whose history cannot be read here, is left for the next time.
      if (!hasCode(error, 'run_busy', 'lease_lost', 'key_missing', 'newer_format', 'run_not_found')) throw error;
    }
  }
  return { deleted };
}
