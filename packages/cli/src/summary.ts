import type { Entry, Runs, RunSummary } from 'turnloop/core';
import { fold, pendingOf } from 'turnloop/internal';

/** Like `runs.get`, but with the outcomes that a cancelled run without a session left unknown. */
export async function summaryWithQuestions(runs: Runs, runId: string): Promise<RunSummary> {
  const run = await runs.get(runId);
  if (run.status !== 'cancelled' || run.session !== undefined) return run;
  return { ...run, interruptions: pendingOf(fold((await runs.state(runId)).entries)) };
}

/** A workflow reads no messages: one that is sent to its session starts the workflow again. */
export const startsWorkflow = ({ type, thread }: Entry): boolean => type === 'script_started' && thread === undefined;
