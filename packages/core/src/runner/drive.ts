// One `run` or `resume`, from an open journal to its result: the wiring around the loop.
import type { AnyAgent } from '../agent/agent.ts';
import { outputOf } from '../engine/answer.ts';
import { abortError, type Execution, type Progress } from '../engine/execution.ts';
import { Frame } from '../engine/frame.ts';
import { admitMessages, hasMessages } from '../engine/input.ts';
import { advance } from '../engine/loop.ts';
import { finite } from '../engine/options.ts';
import { callbackError } from '../engine/scope.ts';
import { mayRunGoOn } from '../engine/wait.ts';
import { newDecisions } from '../journal/decisions.ts';
import type { EntryBody } from '../journal/entries.ts';
import { hasNewAttachments } from '../journal/history.ts';
import { isEnded, nextDeadline, type RunView } from '../journal/view.ts';
import { ABOUT_MEDIA, isContentRefusal } from '../model/failures.ts';
import { decideAsHolder } from '../store/decide.ts';
import { cancelledError } from '../store/open.ts';
import { askAboutUnfinished, cancellationOf, closeAndGoOn } from '../store/sessions.ts';
import { untilAborted } from '../util/abort.ts';
import { type ErrorCode, GuardrailError, TurnloopError } from '../util/errors.ts';
import { toJson } from '../util/json.ts';
import { type Usage, usageSince } from '../wire/usage.ts';
import type { Announcer } from './announce.ts';
import type { ResumeOptions } from './options.ts';
import { preflight } from './preflight.ts';
import { resultOf, type RunResult } from './result.ts';
import { isTransient, retryDelayMs } from './retries.ts';

/** How a run is driven when no caller is waiting for it. */
export interface Supervision {
  /** An abort leaves the run `ready` for another, instead of failed. */
  releasesOnAbort?: boolean;
  /** Present when the run's resumption is saved already, as an attempt. Transient failures then get a `retryAt`. */
  maxAttempts?: number;
  /** Gives the run's context. */
  prepare?: () => Promise<void>;
  announcer?: Announcer | undefined;
}

/** Checks what a resume brings, and only then records it. */
async function pickUp(frame: Frame, given: ResumeOptions, isRecorded: boolean): Promise<void> {
  const { view, journal, options } = frame.run;
  // The runner's defaults apply only to a run that has no limits of its own, such as one that was queued.
  const maxTurns = view.maxTurns === undefined ? options.maxTurns : given.maxTurns;
  const budget = view.budget === undefined ? options.budget : given.budget;
  const decisions = newDecisions(view, given.decisions ?? [], Date.now());
  if (view.status === 'completed') return;
  await preflight(frame, decisions);
  await decideAsHolder(journal, decisions, 0);
  const isNewBudget = budget && JSON.stringify({ ...view.budget, ...budget }) !== JSON.stringify(view.budget);
  if (isNewBudget || (maxTurns && finite(maxTurns) !== view.maxTurns))
    journal.record({
      type: 'limits_set',
      maxTurns: finite(maxTurns),
      budget: isNewBudget ? toJson(budget) : undefined,
    });
  if (!isRecorded) journal.record({ type: 'run_resumed' });
  // Saving it tells whether the run was cancelled meanwhile, before anything else is done.
  await journal.commit();
}

/** Lets what is posted while the run is at work take effect. */
function listen(frame: Frame): void {
  const { run } = frame;
  const { journal } = run;
  if (!journal.inbox) return;
  const admit = async (): Promise<unknown> =>
    journal.isOpen && run.view.status === 'running' && admitMessages(frame, 'interrupts');
  journal.inbox.listen(() => {
    journal.takeDecisions();
    if (journal.isOpen && !journal.isSaved && run.view.root.state.phase !== 'input') run.commitSoon();
    run.tellNews();
    if (!hasMessages(frame, 'interrupts')) return;
    const interruptCheck: Promise<void> = run.inboxSlot
      .use(admit)
      // The message has not passed, but it may have said to stop. No message cuts a started tool off.
      .catch((error: unknown) => run.drain({ error }))
      .then(() => {
        if (run.interruptCheck === interruptCheck) run.interruptCheck = undefined;
      });
    run.interruptCheck = interruptCheck;
  });
  if (run.view.start.session !== undefined) journal.inbox.watch();
}

/** Advances the run until it is done, or has paused with nothing in its inbox that would let it go on. */
async function untilAtRest(frame: Frame, announcer: Announcer | undefined): Promise<Progress> {
  const { run } = frame;
  const { journal, view } = run;
  if (hasMessages(frame, 'interrupts')) await run.inboxSlot.use(() => admitMessages(frame, 'interrupts'));
  for (;;) {
    const [news, began] = [run.news, Date.now()];
    if ((await advance(frame)) === 'done') return 'done';
    const hasPaused = await run.inboxSlot.use(async () => {
      for (;;) {
        frame.signal.throwIfAborted();
        if (run.failure) throw run.failure.error;
        if (!run.isDraining) await admitMessages(frame, 'interrupts');
        const hasChanged = run.news !== news || (nextDeadline(view, began) ?? Infinity) <= Date.now();
        if (hasChanged && mayRunGoOn(run)) return false;
        const announce = (!run.isDraining && announcer?.isOwed) || undefined;
        if (
          await journal.finish(run.isDraining ? { type: 'run_released' } : { type: 'run_paused', announce }, announce)
        )
          return true;
      }
    });
    if (!hasPaused) continue;
    if (view.announcing && journal.isOpen) await announcer?.now();
    if (journal.isOpen) run.signal.throwIfAborted();
    return 'paused';
  }
}

/** The text of the application's own errors, or of a refused answer, may hold what must not be saved. */
const PRIVATE_FAILURES: readonly ErrorCode[] = ['callback_failed', 'invalid_output', 'tool_error', 'invalid_input'];

/** A block stands even if something else stopped the run first, or a worker would go on past it. */
export const blockedEntry = ({
  name,
  stage,
}: NonNullable<RunView['block']>): Extract<EntryBody, { type: 'run_failed' }> => ({
  type: 'run_failed',
  code: 'guardrail_blocked',
  message: new GuardrailError(name, stage, 'its reason was not saved.').message,
  subject: name,
});

function failureEntry(
  { journal, view, requestError, failedCalls }: Execution,
  error: TurnloopError,
  { releasesOnAbort, maxAttempts = 0 }: Supervision,
): EntryBody {
  const { code, subject } = error;
  if (code === 'cancelled') return cancellationOf(journal, {});
  if (view.block && code !== 'guardrail_blocked') return blockedEntry(view.block);
  if (code === 'aborted' && releasesOnAbort) return { type: 'run_released' };
  const contentRefused = (error === requestError && isContentRefusal(error)) || undefined;
  const mayRetry = view.attempts < maxAttempts && isTransient(error);
  return {
    type: 'run_failed',
    code,
    message: PRIVATE_FAILURES.includes(code) ? code.replace('_', ' ') : error.message,
    subject,
    calls: failedCalls.length > 0 ? [...failedCalls] : undefined,
    contentRefused,
    attachmentsRefused:
      (contentRefused && ABOUT_MEDIA.test(error.message) && hasNewAttachments(view.root)) || undefined,
    retryAt: mayRetry ? Date.now() + retryDelayMs(view.attempts, error) : undefined,
  };
}

async function recordFailure(run: Execution, error: TurnloopError, supervision: Supervision): Promise<void> {
  const { journal, view } = run;
  const finish = async (): Promise<boolean> => {
    const entry = failureEntry(run, error, supervision);
    const isFinal = entry.type === 'run_cancelled' || (entry.type === 'run_failed' && entry.retryAt === undefined);
    // No caller hears of this ending, and no attempt follows that would ask about the calls it cut off.
    if (isFinal && supervision.maxAttempts !== undefined) {
      askAboutUnfinished(journal);
      if (await supervision.announcer?.beforeEnd()) return false;
    }
    return journal.finish(entry);
  };
  // The first error is the one to report. What the store cannot take stays in that error's state.
  await run.inboxSlot
    .use(async () => {
      while (!isEnded(view.status) && journal.isOpen && !(await finish()));
    })
    .catch(() => {});
}

/** `resume` is absent for a run that is only now beginning. */
export async function drive<Output, Context>(
  run: Execution,
  agent: AnyAgent,
  resume: ResumeOptions | undefined,
  supervision: Supervision = {},
): Promise<RunResult<Output, Context>> {
  const { journal, view, channel } = run;
  const { signal } = run.options;
  const abort = (): void => run.stop(abortError(signal!.reason));
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  journal.lease?.holdFor(run);
  journal.listener = channel;
  const before = { ...view.usage };
  const usages = (): { usage: Usage; executionUsage: Usage } => ({
    usage: view.usage,
    executionUsage: usageSince(before, view.usage),
  });
  const isAttempt = supervision.maxAttempts !== undefined;

  let frame: Frame | undefined;
  try {
    if (view.status === 'cancelled') throw cancelledError(view);
    if (supervision.prepare) await untilAborted(supervision.prepare(), run.signal);
    const root = new Frame(run, view.root, agent, run.signal);
    journal.observer = root;
    if (resume) await pickUp(root, resume, isAttempt);
    frame = root;
    listen(frame);
    frame.notify('run_start', { resumed: Boolean(resume), session: view.start.session });
    const isDone = (await untilAtRest(frame, supervision.announcer)) === 'done';
    const result = resultOf<Output, Context>(frame, isDone ? await outputOf(frame) : undefined);
    if (frame.listeners.run_end) frame.notify('run_end', { status: result.status, ...usages() });
    return result;
  } catch (thrown) {
    run.stop(thrown);
    const { reason } = run.signal;
    const error = reason instanceof TurnloopError ? reason : callbackError('The run', reason);
    if (frame || isAttempt) await recordFailure(run, error, supervision);
    error.state = journal.state();
    frame?.notify('run_end', { status: 'failed', ...usages(), error });
    throw error;
  } finally {
    supervision.announcer?.close();
    await closeAndGoOn(journal);
    signal?.removeEventListener('abort', abort);
  }
}
