// The parts of Temporal's SDK that our types mention, so that they compile where only some of it is installed.

/** A `Client` from `@temporalio/client`. */
export interface SdkClient {
  workflow: {
    signalWithStart(
      workflow: string,
      options: {
        workflowId: string;
        taskQueue: string;
        args: unknown[];
        signal: string;
        signalArgs?: unknown[];
        memo?: Record<string, unknown>;
      },
    ): Promise<unknown>;
    result(workflowId: string): Promise<unknown>;
  };
  withAbortSignal<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
}

/** A `NativeConnection` from `@temporalio/worker`. */
export interface SdkConnection {
  close(): Promise<void>;
}

/** A `Worker` from `@temporalio/worker`. */
export interface TemporalWorker {
  /** Works until it is shut down, by `shutdown()` or by a signal such as SIGTERM. */
  run(): Promise<void>;
  runUntil<T>(work: Promise<T> | (() => Promise<T>)): Promise<T>;
  shutdown(): void;
  getState(): string;
}
