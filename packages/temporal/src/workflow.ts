// Temporal bundles this file into its sandbox, and replays it. A change to the commands it issues needs `patched()`.
import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  patched,
  proxyActivities,
  setHandler,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type Activities,
  type Ending,
  MAX_FIRING_DELAY_MS,
  type ScheduleInput,
  WAKE_SIGNAL,
  type WorkflowInput,
} from './protocol.ts';

/** A short history is quick to replay on another worker. */
const MAX_HISTORY_EVENTS = 200;
const FIRST_RECHECK_MS = 2_000;
const RETRY = { initialInterval: '1s', maximumInterval: '5s' } as const;

/** Ends at Temporal's signal, when the run is due, or when a post that went straight to the store is found there. */
async function pause({ runId, recheckMs }: WorkflowInput, isWoken: () => boolean, expiresInMs?: number): Promise<void> {
  const first = Math.min(FIRST_RECHECK_MS, recheckMs);
  const { checkDecided } = proxyActivities<Activities>({
    startToCloseTimeout: '30s',
    retry: { initialInterval: first, maximumInterval: recheckMs },
  });
  const scope = new CancellationScope();
  const waiting = scope.run(() =>
    Promise.race([
      condition(isWoken),
      sleep(first).then(() => checkDecided(runId)),
      ...(expiresInMs === undefined ? [] : [sleep(expiresInMs)]),
    ]),
  );
  await waiting.finally(() => scope.cancel());
}

export async function turnloopRun(input: WorkflowInput): Promise<Ending> {
  const { runId, heartbeatTimeoutMs } = input;
  let { resumedFrom } = input;
  // Heartbeats find a dead worker, so a live one may take as long as its run needs.
  const { advance, cancel } = proxyActivities<Activities>({
    startToCloseTimeout: '365 days',
    heartbeatTimeout: heartbeatTimeoutMs,
    retry: RETRY,
  });
  let isWoken = false;
  setHandler(defineSignal<[number?]>(WAKE_SIGNAL), (from) => {
    isWoken = true;
    resumedFrom = from ?? resumedFrom;
  });
  try {
    while (workflowInfo().historyLength < MAX_HISTORY_EVENTS) {
      isWoken = false;
      const progress = await advance(runId, resumedFrom).catch((error: unknown) => {
        // The store shows a failure before Temporal does, so a resume or a decision may have answered it already.
        if (!isWoken || isCancellation(error) || !patched('wake-outlives-failure')) throw error;
      });
      if (!progress) continue;
      if (progress.status !== 'interrupted') return progress.status;
      if (!isWoken) await pause(input, () => isWoken, progress.expiresInMs);
    }
  } catch (error) {
    if (isCancellation(error)) await CancellationScope.nonCancellable(() => cancel(runId));
    throw error;
  }
  return continueAsNew<typeof turnloopRun>({ ...input, resumedFrom });
}

/** One firing of a schedule. Gives the id of its run, or nothing if no worker was there in time. */
export async function turnloopSchedule(schedule: ScheduleInput): Promise<string | undefined> {
  const { startTime, typedSearchAttributes } = workflowInfo();
  // The clock stands at the moment when a worker took this workflow up.
  if (Date.now() - startTime.getTime() > MAX_FIRING_DELAY_MS) return undefined;
  const instant = typedSearchAttributes.get({ name: 'TemporalScheduledStartTime', type: 'DATETIME' }) ?? startTime;
  const { fire } = proxyActivities<Activities>({
    startToCloseTimeout: '365 days',
    heartbeatTimeout: schedule.heartbeatTimeoutMs,
    retry: RETRY,
  });
  return fire(schedule, instant.getTime());
}
