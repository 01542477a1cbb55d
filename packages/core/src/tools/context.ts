/** What instructions, guardrails and other callbacks know of the run. */
export interface RunContext<Context = unknown> {
  /** The application's own value from the run's options. It is never saved, but instructions made from it are. */
  context: Context;
  signal: AbortSignal;
  runId: string;
  /** The name of the agent at work. */
  agent: string;
}

/** What a tool and its callbacks know of the call. */
export interface ToolContext<Context = unknown> extends RunContext<Context> {
  /** The runtime's id for this call. It is unique, unlike the provider's. */
  callId: string;
  /** The same on every attempt at this call, in any process. Pass it to services that deduplicate. */
  idempotencyKey: string;
  /** Sends a `tool_progress_event` to a streamed run. It is not saved. */
  progress: (data: unknown) => void;
}
