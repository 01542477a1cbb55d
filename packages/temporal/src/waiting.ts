// The store says what a run has done. Only Temporal can say that no further attempt will come.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorCode, type Runs, type RunState, type RunSummary, TurnloopError, type Usage } from 'turnloop/core';
import { checkOptions, fold, is, type RunView, savedOutputOf, summaryOf } from 'turnloop/internal';
import type { SdkClient } from './sdk.ts';
import { isNotFound, temporalError, rootCause, workflowIdOf } from './starting.ts';

export interface TemporalResult extends RunSummary {
  status: 'completed' | 'interrupted';
  /** The answer's text, its JSON under an output schema, or what a workflow returned. */
  finalOutput: unknown;
  usage: Usage;
  state: RunState;
}

const POLL_MS = 200;
const FAILED_POLL_MS = 1_000;

/** Why a run that has not completed has no workflow any more. */
function failureOf({ start: { runId }, ending }: RunView, error: unknown): TurnloopError {
  const { name = 'WorkflowNotFoundError' } = Object(error) as Partial<Error>;
  if (name !== 'WorkflowFailedError' && name !== 'WorkflowNotFoundError')
    return temporalError(error, 'The run is not affected, so wait for it again.');
  const { type, message } = Object(rootCause(error)) as { type?: ErrorCode; message: string };
  if (ending?.type === 'run_failed' && (type ?? ending.code) === ending.code)
    return new TurnloopError(ending.code, ending.message);
  if (type) return new TurnloopError(type, message);
  return new TurnloopError(
    'aborted',
    `No workflow is advancing run "${runId}". Call resume() with its id to start one.`,
  );
}

/** A paused run that a post has woken is not at rest, though its journal does not show that yet. */
const isAtRest = ({ status }: RunSummary): boolean => ['interrupted', 'completed', 'cancelled'].includes(status);

/** A failure in the journal is waited through, since Temporal may try again. */
async function untilAtRest(runs: Runs, runId: string, signal: AbortSignal): Promise<undefined> {
  for (;;) {
    await runs.follow(runId, { cursor: Number.MAX_SAFE_INTEGER, signal }).next();
    let run = await runs.get(runId);
    for (; run.status === 'ready' || run.status === 'failed'; run = await runs.get(runId))
      await sleep(run.status === 'failed' ? FAILED_POLL_MS : POLL_MS, undefined, { signal });
    if (isAtRest(run)) return undefined;
    signal.throwIfAborted();
  }
}

/** A run that a session's messages made is saved before a worker gives it a workflow. */
const awaitsWorkflow = ({ start, driver, length }: RunView): boolean =>
  driver === 'temporal' && length === 1 && start.after !== undefined;

export async function awaitRun(
  runs: Runs,
  client: SdkClient,
  runId: string,
  method: 'wait' | 'result',
  options: { signal?: AbortSignal },
): Promise<TemporalResult> {
  const given = checkOptions(method, options, { signal: is.object }).signal;
  let mayLackWorkflow = false;
  for (let closed: { error?: unknown } | undefined; ;) {
    if (given?.aborted)
      throw new TurnloopError('aborted', 'The wait was aborted. The run goes on.', { cause: given.reason });
    const isPaused = method === 'wait' && isAtRest(await runs.get(runId));
    const state = await runs.state(runId);
    const view = fold(state.entries);
    const { status, root, usage } = view;
    if (status === 'completed' || (status === 'interrupted' && isPaused)) {
      const output = savedOutputOf(root);
      return { ...summaryOf(view), status, finalOutput: status === 'completed' ? output : undefined, usage, state };
    }
    if (status === 'cancelled')
      throw Object.assign(new TurnloopError('cancelled', `Run "${runId}" was cancelled.`), { state });
    if (closed && (!mayLackWorkflow || !isNotFound(closed.error)))
      throw Object.assign(failureOf(view, closed.error), { state });
    if (closed) await sleep(POLL_MS);
    mayLackWorkflow = awaitsWorkflow(view);

    const race = new AbortController();
    const signal = given ? AbortSignal.any([given, race.signal]) : race.signal;
    const closing = client
      .withAbortSignal(signal, () => client.workflow.result(workflowIdOf(runId)))
      .then(
        () => ({}),
        (error: unknown) => ({ error }),
      );
    try {
      closed = await (method === 'wait' ? Promise.race([closing, untilAtRest(runs, runId, signal)]) : closing);
    } catch (error) {
      if (!given?.aborted) throw error;
    } finally {
      race.abort();
    }
  }
}
