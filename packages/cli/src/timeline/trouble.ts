// Why a run is not getting on, and what to do about it. The command and the page put it before the steps.
import type { ErrorCode, RunSummary } from 'turnloop/core';
import { oneLine } from '../text.ts';
import type { Step } from './step.ts';

export interface Trouble {
  title: string;
  detail: string;
}

const STALLED: Trouble = {
  title: 'Stalled: no process is working on this run',
  detail:
    'Its process died or lost the store. Start a worker with runner.work([agent]), or call runner.resume(agent, runId). A call that was cut off then asks about its outcome, and is not repeated.',
};

/** The journal has no message for these, since it could hold a secret. */
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  callback_failed: "Your application's code threw an error, which its own log has. Fix that, and resume the run.",
  invalid_output: "The model's answer does not fit the output schema. Resume the run: the model is shown its mistake.",
  tool_error: "The tool threw an error, which your application's log has. Fix that, and resume the run.",
};

export function troubleOf({ status, stalled, error }: RunSummary, steps: readonly Step[]): Trouble | undefined {
  if (stalled) return STALLED;
  if (status !== 'failed') return undefined;
  const [saved] = steps.findLast(({ kind, state }) => kind === 'note' && state === 'failed')?.fields ?? [];
  const code = error?.code ?? (saved?.label as ErrorCode);
  const subject = error?.subject;
  return {
    title: `Failed with ${code}${subject ? `: ${oneLine(subject)}` : ''}`,
    detail: REMEDIES[code] ?? saved?.text ?? '',
  };
}
