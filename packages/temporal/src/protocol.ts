// All that passes through Temporal. Workflows in flight depend on these names and shapes.
export const WORKFLOW = 'turnloopRun';
export const SCHEDULE_WORKFLOW = 'turnloopSchedule';
export const WAKE_SIGNAL = 'wake';
export const DEFAULT_TASK_QUEUE = 'turnloop';
/** A firing that no worker has seen within this time counts as missed, as it does for `runner.work`. */
export const MAX_FIRING_DELAY_MS = 60_000;

export interface Timing {
  heartbeatTimeoutMs: number;
  recheckMs: number;
}

export const DEFAULT_TIMING: Timing = { heartbeatTimeoutMs: 15_000, recheckMs: 30_000 };

export interface WorkflowInput extends Timing {
  runId: string;
  /** The time of the run's last entry when someone asked to resume it. Failures up to then are theirs to pass. */
  resumedFrom?: number | undefined;
}

export interface ScheduleInput extends Timing {
  name: string;
}

export type Ending = 'completed' | 'cancelled';
/** `expiresInMs` is the time until a paused run is due: an approval expires, a sleep ends or a wait times out. */
export type Progress = { status: Ending } | { status: 'interrupted'; expiresInMs?: number };

export interface Activities {
  /** Resumes the run, until it pauses or ends. */
  advance(runId: string, resumedFrom?: number): Promise<Progress>;
  /** Fails for as long as the run cannot go on, so that its retries are a poll that adds nothing to the history. */
  checkDecided(runId: string): Promise<void>;
  cancel(runId: string): Promise<Progress>;
  /** Saves the run of one firing, starts its workflow, and gives its id. `instant` is in milliseconds since the epoch. */
  fire(schedule: ScheduleInput, instant: number): Promise<string>;
}
