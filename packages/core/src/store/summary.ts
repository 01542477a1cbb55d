// A run's summary, from its view.
import type { EntryOf } from '../journal/entries.ts';
import { publicWait, type RunWait } from '../journal/events.ts';
import { sealedError } from '../journal/read.ts';
import { isEnded, nextDeadline, pendingOf, type RunView } from '../journal/view.ts';
import type { RunSummary, StoredSummary } from './store.ts';

/** While a run is at work, every commit rewrites its summary. A paused run's has all of its interruptions. */
const MAX_LISTED_AT_WORK = 50;

export const waitsOf = (view: RunView): RunWait[] =>
  Object.values(view.waits).flatMap((wait) => (wait.kind === 'question' ? [] : publicWait(wait)));

/** When a worker should take the run up. A deadline that the last execution already saw does not count again. */
export function dueAtOf(view: RunView): number | undefined {
  const { status, ending, announcing } = view;
  if (status === 'ready') return view.updatedAt;
  if (status === 'running') return view.resumedAt;
  if (status !== 'interrupted') return ending?.type === 'run_failed' ? ending.retryAt : undefined;
  const due = Math.min(nextDeadline(view, view.resumedAt) ?? Infinity, announcing?.at ?? Infinity);
  return due === Infinity ? undefined : due;
}

export function summaryOf(view: RunView): RunSummary {
  const { runId, agent, session, metadata, at } = view.start;
  const { status, updatedAt, ending, models } = view;
  return {
    runId,
    agent,
    status,
    session,
    metadata,
    createdAt: at,
    updatedAt,
    interruptions: pendingOf(view),
    waits: waitsOf(view),
    lastAgent: view.root.agent,
    usage: { ...view.usage },
    cost: models.every(({ unpriced }) => unpriced.requests === 0) ? view.cost : undefined,
    error: status === 'failed' && ending?.type === 'run_failed' ? failureOf(ending) : undefined,
    stalled: false,
  };
}

const failureOf = ({ code, subject }: EntryOf<'run_failed'>): RunSummary['error'] =>
  subject ? { code, subject } : { code };

export function storedSummaryOf(view: RunView): StoredSummary {
  const { stalled: _stalled, ...summary } = summaryOf(view);
  if (view.status === 'running') summary.interruptions = summary.interruptions.slice(0, MAX_LISTED_AT_WORK);
  const inFlight = view.unsafeCalls + view.openRequests > 0;
  const unread = view.root.state.phase === 'input' && !isEnded(view.status) ? view.start.messages : undefined;
  const work = {
    length: view.length,
    dueAt: dueAtOf(view),
    driver: view.driver,
    inFlight: inFlight || undefined,
    unread,
  };
  return Object.assign(summary, { work });
}

/** A stored summary as users get it. */
export function publicSummary({
  work: _work,
  sealed: _sealed,
  ...summary
}: StoredSummary & { sealed?: string }): RunSummary {
  return { waits: [], stalled: false, ...summary };
}

/** Refuses a run that `encrypted` wrote and that is now seen without it, since what we added would be plain text. */
export function checkUnsealed(run: StoredSummary | undefined): void {
  if (run && 'sealed' in run) throw sealedError();
}
