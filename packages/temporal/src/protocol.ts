// All that passes through Temporal. Workflows in flight depend on these names and shapes.
export const WORKFLOW = 'turnloopRun';
export const WAKE_SIGNAL = 'wake';
export const DEFAULT_TASK_QUEUE = 'turnloop';

export interface WorkflowInput {
  runId: string;
  heartbeatTimeoutMs: number;
  recheckMs: number;
}

export type Ending = 'completed' | 'cancelled';
export type Progress = { status: Ending } | { status: 'interrupted'; expiresInMs?: number };

export interface Activities {
  /** Resumes the run, until it pauses or ends. */
  advance(runId: string): Promise<Progress>;
  /** Fails for as long as the run is paused, so that its retries are a poll that adds nothing to the history. */
  checkDecided(runId: string): Promise<void>;
  cancel(runId: string): Promise<void>;
}
