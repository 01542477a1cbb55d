// How a saved run gets its workflow. The store always hears first, so nothing is lost while Temporal is away.
import type { Client } from '@temporalio/client';
import { TurnloopError } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { type Timing, WAKE_SIGNAL, WORKFLOW, type WorkflowInput } from './protocol.ts';
import type { SdkClient } from './sdk.ts';

/** Where a run's workflow runs, and how. */
export interface Placement extends Timing {
  taskQueue: string;
}

export const workflowIdOf = (runId: string): string => `turnloop:${runId}`;

export const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCause(error.cause) : error;

export const isNotFound = (error: unknown): boolean =>
  error instanceof Error && ['WorkflowNotFoundError', 'ScheduleNotFoundError'].includes(error.name);

export const temporalError = (error: unknown, remedy: string): TurnloopError =>
  new TurnloopError('temporal_failed', `Temporal failed: ${messageOf(rootCause(error))}. ${remedy}`, { cause: error });

/** The memo lets the session's next run inherit the timing. */
function startOptions(runId: string, { taskQueue, heartbeatTimeoutMs, recheckMs }: Placement, resumedFrom?: number) {
  const input: WorkflowInput = { runId, heartbeatTimeoutMs, recheckMs, resumedFrom };
  return { workflowId: workflowIdOf(runId), taskQueue, args: [input], memo: { heartbeatTimeoutMs, recheckMs } };
}

/** Signals the run's workflow, and starts one if it has none. */
export async function wakeWorkflow(
  client: SdkClient,
  runId: string,
  placement: Placement,
  resumedFrom?: number,
): Promise<void> {
  try {
    await client.workflow.signalWithStart(WORKFLOW, {
      ...startOptions(runId, placement, resumedFrom),
      signal: WAKE_SIGNAL,
      signalArgs: resumedFrom === undefined ? [] : [resumedFrom],
    });
  } catch (error) {
    throw temporalError(error, `Run "${runId}" is saved. When Temporal is back, call resume() with its id.`);
  }
}

/** Starts the run's workflow unless it has ever had one, so that a workflow which someone terminated stays so. */
export async function startWorkflowOnce(client: Client, runId: string, placement: Placement): Promise<void> {
  try {
    await client.workflow.start(WORKFLOW, {
      ...startOptions(runId, placement),
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    });
  } catch (error) {
    if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError')
      throw temporalError(error, `Run "${runId}" is saved, and a worker will start its workflow.`);
  }
}
