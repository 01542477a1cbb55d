/** Every bound that the local tools put on their inputs. docs/limits.md explains them. */
export const LIMITS = {
  commandsPerCall: 100,
  /** Linux takes at most 128 KiB in one argument. */
  commandBytes: 130_000,
  commandDepth: 16,
  /** Of one command's output, as progress events. A reader that lags behind holds them all in memory. */
  streamedLength: 1_000_000,
  /** Input that a process has been sent and has not read yet. */
  processInputBytes: 1_000_000,
  processWaitMs: 60_000,
  /** Processes that have ended, and whose last output can still be read. */
  endedProcesses: 32,
  fileBytes: 50_000_000,
  fileLines: 2_000_000,
  diffLines: 500_000,
  previewLength: 100_000,
  inputEntries: 10_000,
} as const;
