// What every attempt at a request needs, over HTTP or a WebSocket: a watch on silence and abort, and a safe error.
import { type ModelRequest, ProviderError } from 'turnloop/core';
import { onAbort } from 'turnloop/internal';
import type { Endpoint } from './endpoint.ts';
import { connectionFailure, Failure } from './errors.ts';
import { redact, secretsOf } from './secrets.ts';

/** The part of a request that its attempt needs. */
export type Caller = Pick<ModelRequest, 'signal' | 'stream' | 'tools'>;

const TIMEOUT_MS = 600_000;
const STALL_TIMEOUT_MS = 120_000;
const MAX_MESSAGE_LENGTH = 2_000;

/** The error for the caller. Servers quote what they were sent, so every known secret is taken out. */
function providerError(endpoint: Endpoint, request: Caller, error: unknown, requestId?: string): ProviderError {
  const { message, details } = error instanceof Failure ? error : connectionFailure(error);
  const secrets = [...endpoint.secrets, ...secretsOf(request.tools)];
  const safe = (text: string): string => redact(text, secrets).slice(0, MAX_MESSAGE_LENGTH);
  return new ProviderError(`${endpoint.url.host}: ${safe(message)}`, {
    provider: 'openai',
    requestId,
    ...details,
    providerCode: details.providerCode && safe(details.providerCode),
  });
}

/** Calls `cancel` when the run is aborted or the server falls silent. Waiting for our own reader is not silence. */
export class Attempt {
  readonly #endpoint: Endpoint;
  readonly #request: Caller;
  readonly #cancel: () => void;
  readonly #stopListening: () => void;
  readonly #patience: number;
  #heardAt = performance.now();
  #timer: ReturnType<typeof setTimeout>;
  #hasStalled = false;

  constructor(endpoint: Endpoint, request: Caller, cancel: () => void) {
    const { stallTimeoutMs = STALL_TIMEOUT_MS, timeoutMs = TIMEOUT_MS } = endpoint.options;
    this.#endpoint = endpoint;
    this.#request = request;
    this.#cancel = cancel;
    this.#patience = request.stream ? stallTimeoutMs : timeoutMs;
    this.#timer = setTimeout(() => this.#check(), this.#patience);
    this.#stopListening = onAbort(request.signal, cancel);
  }

  #check(): void {
    const left = Math.min(this.#heardAt + this.#patience - performance.now(), this.#patience);
    this.#hasStalled = left <= 0;
    if (this.#hasStalled) this.#cancel();
    else this.#timer = setTimeout(() => this.#check(), left);
  }

  heard(): void {
    this.#heardAt = performance.now();
  }

  /** Call this after passing on what was heard. It gives a promise while the run's reader is behind. */
  pace(): Promise<void> | undefined {
    const behind = this.#request.stream?.ready();
    this.#heardAt = behind ? Infinity : performance.now();
    return behind?.then(() => this.heard());
  }

  /** Gives up after this long, whatever is heard. */
  limit(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#cancel, ms);
  }

  /** What to throw for an attempt that ended in this error. */
  explain(error: unknown, requestId?: string): unknown {
    const { signal, stream } = this.#request;
    if (signal.aborted) return signal.reason;
    const remedy = `If it needs longer, raise ${stream ? 'stallTimeoutMs' : 'timeoutMs'}.`;
    const cause = this.#hasStalled
      ? new Failure(`The server sent nothing for ${this.#patience} ms. ${remedy}`, { retryable: true })
      : error;
    return providerError(this.#endpoint, this.#request, cause, requestId);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#stopListening();
  }
}
