// All that passes through Temporal. Workflows in flight depend on these names and shapes.
export const WORKFLOW = 'turnloopRun';
export const WAKE_SIGNAL = 'wake';
export const DEFAULT_TASK_QUEUE = 'turnloop';

export interface WorkflowInput {
  runId: string;
  heartbeatTimeoutMs: number;
  recheckMs: number;
  /** The time of the run's last entry when someone asked to resume it. Failures up to then are theirs to pass. */
  resumedFrom?: number | undefined;
}

export type Ending = 'completed' | 'cancelled';
export type Progress = { status: Ending } | { status: 'interrupted'; expiresInMs?: number };

export interface Activities {
  /** Resumes the run, until it pauses or ends. */
  advance(runId: string, resumedFrom?: number): Promise<Progress>;
  /** Fails for as long as the run is paused, so that its retries are a poll that adds nothing to the history. */
  checkDecided(runId: string): Promise<void>;
  cancel(runId: string): Promise<Progress>;
}
