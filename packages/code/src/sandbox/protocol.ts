// What passes between the main thread and a sandbox's thread. Values cross as JSON text.

/** How the code reaches a tool: `tools.name` or `tools.namespace.name`. */
export interface ToolPath {
  name: string;
  namespace?: string | undefined;
  /** Whether `Object.keys` shows it. */
  isListed: boolean;
}

export interface Program {
  code: string;
  tools: ToolPath[];
  seed: number[];
  memoryBytes: number;
  maxCalls: number;
  /** How deep arguments and the returned value may be nested. */
  maxDepth: number;
  /** Of one call's arguments, and of all calls' together. The host keeps them, so `memoryBytes` does not bound them. */
  argumentsLength: number;
  totalArgumentsLength: number;
}

/** The result of the call with this number. Calls count from 1, in the order in which the code made them. */
export interface Delivery {
  call: number;
  value?: unknown;
  problem?: string | undefined;
}

/** Runs the code until it can do no more: from its top, or from a result. */
export type Advance = ({ program: Program } | { delivery: string }) & { now: number; timeoutMs: number };

export type Ending =
  | { kind: 'returned'; json?: string | undefined }
  /** `missing` is the last name that the code looked for in `tools` and did not find. */
  | { kind: 'threw'; message: string; line?: number | undefined; missing?: string | undefined }
  | { kind: 'limit'; limit: 'time' | 'memory' | 'calls' | 'arguments' };

/** What the code did in one advance. */
export interface Progress {
  calls: { tool: string; args: string }[];
  logs: string[];
  /** The calls that have failed so far, and whose promise the code has not looked at. */
  ignored: number[];
  ending?: Ending;
  elapsedMs: number;
}

/** A request without `advance` frees the sandbox. */
export interface ThreadRequest {
  id: number;
  advance?: Advance;
}

export interface ThreadReply {
  id: number;
  progress: Progress;
}
