import type { JsonObject } from 'turnloop/internal';
import type { Played, ScriptRequest } from '../script.ts';

/** One API that the mock server speaks. The server does the HTTP, the script and the faults. */
export interface MockApi {
  /** Throws a `Refusal` for what the real API refuses. */
  accept(body: JsonObject): Accepted;
}

export interface Accepted {
  request: ScriptRequest;
  /** The server has taken this reply into its state. */
  commit?(reply: Played): void;
  json(reply: Played): unknown;
  /** The frames of the event stream, in groups: `gapMs` goes between groups, and a fault withholds the last. */
  frames(reply: Played): string[][];
}
