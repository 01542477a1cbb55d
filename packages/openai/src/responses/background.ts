// A background response runs on the server whether or not we stay connected. Its id is saved as soon as it is known,
// and from then on the response is fetched, never asked for again.
import { type ModelRequest, type ModelResponse, ProviderError, TurnloopError } from 'turnloop/core';
import { backOff, DEFAULT_RETRIES, FIRST_DELAY_MS } from '../http/backoff.ts';
import type { Endpoint } from '../http/endpoint.ts';
import { exchange } from '../http/exchange.ts';
import { isRunning, ResponsesReader } from './reply.ts';

const MAX_POLL_MS = 2_000;
const CANCEL_TIMEOUT_MS = 5_000;

const pathOf = (id: string): string => `/responses/${encodeURIComponent(id)}`;

/** The status of a failed fetch says nothing about the request, which the server did take. */
const whileFetching = ({ message, provider, providerCode, requestId }: ProviderError, retryable: boolean): Error =>
  new ProviderError(`The background response could not be fetched. ${message}`, {
    provider,
    providerCode,
    requestId,
    retryable,
  });

/** One request's response, from the moment at which the server may have taken it. */
export class BackgroundResponse {
  readonly #endpoint: Endpoint;
  readonly #request: ModelRequest;
  readonly #reader: ResponsesReader;
  #id: string | undefined;
  #saving: Promise<void> | undefined;

  constructor(endpoint: Endpoint, request: ModelRequest, reader: ResponsesReader) {
    this.#endpoint = endpoint;
    this.#request = request;
    this.#reader = reader;
  }

  /** Sends the request with `send`, and follows its response if that turns out to run in the background. */
  start(send: () => Promise<ModelResponse>): Promise<ModelResponse> {
    this.#reader.follower = this;
    // Most responses are not in the background, and need none of what follows.
    return send().then(
      (response) => (this.#id ? this.#settle(() => this.#goOn(response)) : response),
      (error: unknown) =>
        this.#settle(() => {
          if (!this.#id || !(error instanceof ProviderError) || this.#reader.hasFailed) throw error;
          if (this.#endpoint.options.maxRetries === 0) throw whileFetching(error, true);
          return this.#goOn(undefined);
        }),
    );
  }

  onAccepted(id: string): void {
    this.#id = id;
    this.#saving = this.#request.pending?.save(id);
    // It is awaited when the reply has been read, and must not count as unhandled before then.
    this.#saving?.catch(() => {});
  }

  async #goOn(response: ModelResponse | undefined): Promise<ModelResponse> {
    if (response && !isRunning(response)) return response;
    await this.#saving;
    return this.#follow(!response && this.#reader.lastEvent !== undefined);
  }

  /** Follows a response that an earlier attempt started. */
  pickUp(id: string): Promise<ModelResponse> {
    this.#id = id;
    return this.#settle(() => this.#follow(this.#request.stream !== undefined));
  }

  async #settle(work: () => Promise<ModelResponse>): Promise<ModelResponse> {
    const { pending, signal } = this.#request;
    try {
      const response = await work();
      await this.#saving;
      return response;
    } catch (error) {
      await this.#saving?.catch(() => {});
      // Any other abort may be followed by a resume, which wants this response.
      if (signal.reason instanceof TurnloopError && signal.reason.code === 'cancelled') await this.#cancel();
      if (this.#id && this.#reader.hasFailed) await pending?.save(undefined);
      throw error;
    }
  }

  async #follow(mayStream: boolean): Promise<ModelResponse> {
    const { maxRetries = DEFAULT_RETRIES, retryDelayMs = FIRST_DELAY_MS } = this.#endpoint.options;
    const { signal, pending } = this.#request;
    const streamed = mayStream && (await this.#stream());
    if (streamed && !isRunning(streamed)) return streamed;
    for (let polls = 0, failures = 0; ; polls++) {
      try {
        const response = await this.#fetch();
        if (!isRunning(response)) return response;
        failures = 0;
      } catch (error) {
        if (!(error instanceof ProviderError) || this.#reader.hasFailed) throw error;
        const isGone = error.status === 404;
        if (isGone) await pending?.save(undefined);
        if (!error.retryable || ++failures > maxRetries) throw whileFetching(error, error.retryable || isGone);
      }
      await backOff(polls, retryDelayMs, MAX_POLL_MS, signal);
    }
  }

  /** Reads on from the last event, for as long as each connection brings new ones. */
  async #stream(): Promise<ModelResponse | undefined> {
    for (;;) {
      const before = this.#reader.lastEvent;
      try {
        return await this.#fetch({ stream: 'true', ...(before !== undefined && { starting_after: String(before) }) });
      } catch (error) {
        if (!(error instanceof ProviderError) || this.#reader.hasFailed) throw error;
        if (this.#reader.lastEvent === before) return undefined;
      }
    }
  }

  #fetch(query?: Record<string, string>): Promise<ModelResponse> {
    return exchange(this.#endpoint, { path: pathOf(this.#id!), query }, this.#request, this.#reader);
  }

  /** The run has ended for good, so a failure to stop its response has nobody to go to. */
  async #cancel(): Promise<void> {
    if (!this.#id) return;
    const message = { path: `${pathOf(this.#id)}/cancel`, body: [new TextEncoder().encode('{}')] };
    const caller = { signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS), tools: [] };
    await exchange(this.#endpoint, message, caller, new ResponsesReader(caller)).catch(() => {});
  }
}
