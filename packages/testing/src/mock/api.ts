import type { Item, JsonObject } from 'turnloop/core';
import type { Played, ScriptRequest } from '../script.ts';

/** What the server remembers for one WebSocket: its last response, even one that is not stored. */
export interface SocketMemory {
  last?: { id: string; history: Item[] } | undefined;
}

/** One API that the mock server speaks. The server does the HTTP, the script and the faults. */
export interface MockApi {
  /** Throws a `Refusal` for what the real API refuses. */
  accept(body: JsonObject, memory?: SocketMemory): Accepted;
}

export interface Accepted {
  request: ScriptRequest;
  /** The server has taken this reply into its state. */
  commit?(reply: Played): void;
  json(reply: Played): unknown;
  /** The frames of the event stream, in groups: `gapMs` goes between groups, and a fault withholds the last. */
  frames(reply: Played): string[][];
}

export interface WireError {
  status: number;
  error: JsonObject;
}

export const errorOf = (
  status: number,
  message: string = 'Scripted error.',
  code: string | null = null,
): WireError => ({
  status,
  error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', param: null, code },
});
