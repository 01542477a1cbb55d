// One attempt at a stored run that nobody is waiting for. `runner.work` and Temporal both make theirs here.
import type { AnyAgent } from '../agent/agent.ts';
import { Execution } from '../engine/execution.ts';
import { callbackError } from '../engine/scope.ts';
import type { EntryBody, Interruption, RunDriver } from '../journal/entries.ts';
import type { RunState } from '../journal/state.ts';
import { isEnded, isLeftByFirstRelease, nextDeadline, type RunView } from '../journal/view.ts';
import type { Journal } from '../store/journal.ts';
import { openExisting } from '../store/open.ts';
import { askAboutUnfinished, closeAndGoOn } from '../store/sessions.ts';
import { type RunSummary, type StoredSummary, wakes } from '../store/store.ts';
import { dueAtOf, storedSummaryOf, summaryOf } from '../store/summary.ts';
import { onAbort } from '../util/abort.ts';
import { hasCode, TurnloopError } from '../util/errors.ts';
import { copyOf } from '../util/json.ts';
import { sleep } from '../util/time.ts';
import { Announcer } from './announce.ts';
import { agentNamed, optionsOver, type RunnerCore } from './core.ts';
import { blockedEntry, drive } from './drive.ts';
import { INFRASTRUCTURE_FAILURES } from './retries.ts';

export interface AttemptOptions {
  agents: readonly AnyAgent[];
  context: ((run: RunSummary) => unknown) | undefined;
  maxAttempts: number;
  /** Without one, runs that have a driver are left alone. */
  driver?: RunDriver;
  /** Someone asked for the run to go on, so a failure up to this time does not hold it back. */
  resumedFrom?: number | undefined;
  /** Stops at once. Started tools then have no outcome. */
  signal: AbortSignal;
  /** Starts nothing new, and leaves the run `ready` when what has started is done. */
  drain?: AbortSignal;
  onInterruption?: ((interruption: Interruption, run: RunSummary) => unknown) | undefined;
  onError?: (error: unknown, run: RunSummary) => void;
}

/** The run as the attempt left it. `error` is why it failed, if it did so now. */
export interface AttemptResult {
  run: StoredSummary;
  wasDue: boolean;
  error?: TurnloopError;
}

/** Whether a paused or queued run can get any further: it is ready, a post has come for it, or a deadline. */
export function mayResume({ view, inbox, runId }: Journal): boolean {
  if (view.status !== 'interrupted') return view.status === 'ready';
  const summary = summaryOf(view);
  const posts = [...(inbox?.unread('signal', runId) ?? []), ...(inbox?.unread('message', undefined) ?? [])];
  return (nextDeadline(view, view.resumedAt) ?? Infinity) <= Date.now() || posts.some((post) => wakes(post, summary));
}

/** Asked under the lease, since another worker may have had the run after it was listed. */
function isDue(journal: Journal, { driver, resumedFrom = 0 }: AttemptOptions): boolean {
  const { view } = journal;
  if (!driver && view.driver) return false;
  if (view.status === 'running') return Boolean(driver) || !isLeftByFirstRelease(view);
  if (view.status === 'failed' && view.updatedAt <= resumedFrom) return true;
  const isNewToDriver = view.status === 'interrupted' && view.driver !== driver;
  return isNewToDriver || mayResume(journal) || (dueAtOf(view) ?? Infinity) <= Date.now();
}

/** Why a run that crashed is not to be tried again. */
function lastingFailureOf(view: RunView, maxAttempts: number): Extract<EntryBody, { type: 'run_failed' }> | undefined {
  if (view.block) return blockedEntry(view.block);
  if (view.status !== 'running' || view.attempts < maxAttempts) return undefined;
  const message = `Run "${view.start.runId}" was taken up ${view.attempts} times and got nowhere, so it may be what stops its workers. Find the cause, then resume it.`;
  return { type: 'run_failed', code: 'too_many_attempts', message };
}

/** Throws if the run cannot be opened, as when it is busy. */
export async function attemptRun(core: RunnerCore, runId: string, options: AttemptOptions): Promise<AttemptResult> {
  const { context, maxAttempts, driver, signal, drain, onInterruption, onError } = options;
  const journal = await openExisting(core.storage, runId);
  const { view } = journal;
  const outcome = (wasDue: boolean, error?: TurnloopError): AttemptResult => ({
    run: storedSummaryOf(view),
    wasDue,
    error,
  });
  function begin(): { run: Execution; announcer: Announcer | undefined } {
    const run = new Execution(journal, core.host, optionsOver(core, { signal }), undefined);
    const report = (error: unknown): void => onError?.(error, summaryOf(view));
    return { run, announcer: onInterruption && new Announcer(run, onInterruption, report) };
  }
  let agent: AnyAgent | undefined;
  try {
    if (isEnded(view.status) || drain?.aborted) return outcome(false);
    if (!isDue(journal, options)) {
      if (!isLeftByFirstRelease(view)) await journal.correctSummary();
      return outcome(false);
    }
    const failure = lastingFailureOf(view, maxAttempts);
    if (failure) {
      askAboutUnfinished(journal);
      await begin().announcer?.beforeEnd();
      while (!(await journal.finish({ ...failure })));
      return outcome(true, new TurnloopError(failure.code, failure.message));
    }
    const found = agentNamed(options.agents, view.start.agent);
    if (!found)
      throw new TurnloopError(
        'agent_missing',
        `This worker has no agent "${view.start.agent}". Add it, or give its successor .formerNames('${view.start.agent}').`,
      );
    const isAskedFor = view.status === 'failed' && view.updatedAt <= (options.resumedFrom ?? 0);
    journal.record({ type: 'run_resumed', attempt: isAskedFor ? undefined : true, driver });
    agent = found;
  } finally {
    if (!agent) await closeAndGoOn(journal);
  }

  const { run, announcer } = begin();
  run.onLeftWaiting = announcer && (() => announcer.soon());
  run.onEarlierOutcomes = announcer && (() => announcer.now());
  run.mayHalt ||= Boolean(drain);
  const stopListening = drain && onAbort(drain, () => run.drain());
  async function prepare(): Promise<void> {
    // The attempt is saved before any of the application's code runs, since that may be what crashes the process.
    await journal.commit();
    run.signal.throwIfAborted();
    try {
      run.options.context = await context?.(copyOf(summaryOf(view)));
    } catch (error) {
      throw callbackError("The worker's context", error);
    }
  }
  try {
    await drive(run, agent, {}, { releasesOnAbort: true, maxAttempts, prepare, announcer });
    return outcome(true);
  } catch (error) {
    if (!journal.isSaved) await saveWhatIsLeft(core, (error as TurnloopError).state!, drain ?? signal);
    return outcome(true, error as TurnloopError);
  } finally {
    stopListening?.();
  }
}

const SAVE_TRIES = 8;

/** No caller gets the error's state, so results that the store did not take are offered to it again. */
async function saveWhatIsLeft({ storage }: RunnerCore, state: RunState, signal: AbortSignal): Promise<void> {
  for (let tries = 0; tries < SAVE_TRIES; tries++) {
    try {
      const journal = await openExisting(storage, state, { isEdit: true, mustExist: true });
      try {
        await journal.commit();
        return;
      } finally {
        await journal.close();
      }
    } catch (error) {
      if (signal.aborted || !hasCode(error, ...INFRASTRUCTURE_FAILURES)) return;
      await sleep(50 * 2 ** tries, signal);
    }
  }
}
