// One `run` or `resume`, from an open journal to its result: the wiring around the loop.
import type { AnyAgent } from '../agent/agent.ts';
import { messageOf, TurnloopError } from '../errors.ts';
import { newDecisions } from '../journal/decisions.ts';
import { cancelledError } from '../journal/open.ts';
import { toJson } from '../json.ts';
import { isContentRefusal } from '../model/failures.ts';
import { recordDecision } from './approval.ts';
import { abortError, type Execution } from './execution.ts';
import { Frame } from './frame.ts';
import { advance, outputOf } from './loop.ts';
import { finite, type ResumeOptions } from './options.ts';
import { preflight } from './preflight.ts';
import { resultOf, type RunResult } from './result.ts';

/** Checks what a resume brings, and only then records it. */
async function pickUp(frame: Frame, given: ResumeOptions): Promise<void> {
  const { view, journal, options } = frame.run;
  // The runner's defaults apply only to a run that has no limits of its own, such as one that was queued.
  const maxTurns = view.maxTurns === undefined ? options.maxTurns : given.maxTurns;
  const budget = view.budget === undefined ? options.budget : given.budget;
  const decisions = newDecisions(view, given.decisions ?? [], Date.now());
  if (view.status === 'completed') return;
  await preflight(frame, decisions);
  for (const decision of decisions) recordDecision(frame, decision);
  const isNewBudget = budget && JSON.stringify({ ...view.budget, ...budget }) !== JSON.stringify(view.budget);
  if (isNewBudget || (maxTurns && finite(maxTurns) !== view.maxTurns)) {
    journal.record({
      type: 'limits_set',
      maxTurns: finite(maxTurns),
      budget: isNewBudget ? toJson(budget) : undefined,
    });
  }
  journal.record({ type: 'run_resumed' });
}

function asTurnloopError(error: unknown): TurnloopError {
  return error instanceof TurnloopError
    ? error
    : new TurnloopError('callback_failed', `The run failed: ${messageOf(error)}`, { cause: error });
}

async function recordFailure({ journal, view }: Execution, error: TurnloopError): Promise<void> {
  const { code, message } = error;
  if (view.status === 'completed') return;
  // The text of the application's own errors, or of a refused answer, may hold what must not be saved.
  const saved = ['callback_failed', 'invalid_output', 'tool_error'].includes(code) ? code.replace('_', ' ') : message;
  const contentRefused = (view.root.phase === 'model' && isContentRefusal(error)) || undefined;
  journal.record(
    code === 'cancelled' ? { type: 'run_cancelled' } : { type: 'run_failed', code, message: saved, contentRefused },
  );
  // The first error is the one to report. What the store cannot take stays in that error's state.
  await journal.commit()?.catch(() => {});
}

/** `resume` is absent for a run that is only now beginning. */
export async function drive<Output, Context>(
  run: Execution,
  agent: AnyAgent,
  resume: ResumeOptions | undefined,
): Promise<RunResult<Output, Context>> {
  const { journal, view, channel } = run;
  const { signal } = run.options;
  const abort = (): void => run.stop(abortError(signal!.reason));
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  if (journal.lease) journal.lease.onStop = (reason) => run.stop(reason);
  if (channel) journal.listener = (event) => channel.push(event);

  let frame: Frame | undefined;
  try {
    if (view.status === 'cancelled') throw cancelledError(view);
    const root = new Frame(run, view.root, agent, run.signal);
    if (resume) await pickUp(root, resume);
    frame = root;
    frame.notify('run_start', { resumed: Boolean(resume), session: view.start.session });
    const isDone = (await advance(frame)) === 'done';
    if (!isDone) {
      journal.record({ type: 'run_paused' });
      await journal.commit();
      run.signal.throwIfAborted();
    }
    const result = resultOf<Output, Context>(frame, isDone ? await outputOf(frame) : undefined);
    frame.notify('run_end', { status: result.status, usage: view.usage });
    return result;
  } catch (thrown) {
    run.stop(thrown);
    const error = asTurnloopError(run.signal.reason);
    if (frame) await recordFailure(run, error);
    error.state = journal.state();
    frame?.notify('run_end', { status: 'failed', usage: view.usage, error });
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
    await journal.close();
  }
}
