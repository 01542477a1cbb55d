// Waiting for what `runs.follow` does not report.
import type { Runs, RunState } from 'turnloop/core';

export const POLL_MS = 200;
const STALL_POLL_MS = 1_000;

/** Gives true after the time, or false as soon as the signal is aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve(false);
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve(!signal.aborted);
    };
    const timer = setTimeout(end, ms);
    signal.addEventListener('abort', end);
  });
}

/** Waits for a paused or failed run to be taken up, or to change in another way. */
export async function untilChanged(runs: Runs, { runId, entries }: RunState, signal: AbortSignal): Promise<void> {
  const updatedAt = entries.findLast(({ type }) => type !== 'base_saved')!.at;
  while (await pause(POLL_MS, signal)) {
    const now = await runs.get(runId);
    if (now.updatedAt !== updatedAt || (now.status !== 'ready' && now.status !== 'failed')) return;
  }
}

/** Gives true once the run is stalled at two looks in a row, which leaves a worker the time to take it over. */
export async function untilStalled(runs: Runs, runId: string, signal: AbortSignal): Promise<boolean> {
  for (let wasStalled = false; await pause(STALL_POLL_MS, signal);) {
    const { stalled = false } = await runs.get(runId);
    if (stalled && wasStalled) return true;
    wasStalled = stalled;
  }
  return false;
}
