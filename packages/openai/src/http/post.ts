import { createParser } from 'eventsource-parser';
import { type ModelRequest, ProviderError, type ToolDefinition } from 'turnloop/core';
import { isObject, type JsonObject } from 'turnloop/internal';
import type { Endpoint } from './endpoint.ts';
import { connectionFailure, Failure, statusFailure } from './errors.ts';
import { concat, type RawResponse } from './transport.ts';

const TIMEOUT_MS = 600_000;
const STALL_TIMEOUT_MS = 120_000;
/** The most that one reply, or one event of a stream, may hold. Generated images make these large. */
const MAX_REPLY_LENGTH = 200_000_000;
const MAX_MESSAGE_LENGTH = 2_000;

/** Turns one API's replies into a result. Any of these may throw a `Failure`. */
export interface ReplyReader<T> {
  json(body: JsonObject): T;
  /** Gives the result at the stream's last event. */
  event(event: JsonObject): T | undefined;
  /** The stream ended without such an event, with or without a `[DONE]` line. */
  end(sawDone: boolean): T | undefined;
}

const decoder = new TextDecoder();
const tooLarge = (): Failure => new Failure(`The reply exceeds the limit of ${MAX_REPLY_LENGTH} characters.`, {});

function parseObject(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value)) return value;
  } catch {
    // Reported below, without the text, which no guardrail has seen.
  }
  throw new Failure('The reply is not a JSON object. Check that the base URL is that of the API.', { retryable: true });
}

/** Calls back when nothing has been heard for a while. Time spent waiting for our own reader does not count. */
class Silence {
  #since = performance.now();
  #timer: ReturnType<typeof setTimeout>;

  constructor(ms: number, onExpiry: () => void) {
    const check = (): void => {
      const left = Math.min(this.#since + ms - performance.now(), ms);
      if (left > 0) this.#timer = setTimeout(check, left);
      else onExpiry();
    };
    this.#timer = setTimeout(check, ms);
  }

  heard(): void {
    this.#since = performance.now();
  }

  suspend(): void {
    this.#since = Infinity;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}

async function readText({ body }: RawResponse, silence: Silence): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body) {
    silence.heard();
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_REPLY_LENGTH) throw tooLarge();
  }
  return decoder.decode(concat(chunks));
}

async function readEvents<T>(
  { body }: RawResponse,
  silence: Silence,
  request: ModelRequest,
  reader: ReplyReader<T>,
  cancel: () => void,
): Promise<T> {
  let result: T | undefined;
  let sawDone = false;
  const parser = createParser({
    maxBufferSize: MAX_REPLY_LENGTH,
    onEvent({ data }) {
      if (data === '[DONE]') sawDone = true;
      else if (result === undefined && data !== '') result = reader.event(parseObject(data));
    },
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  const text = new TextDecoder();
  const chunks = Symbol.asyncIterator in body ? body[Symbol.asyncIterator]() : body[Symbol.iterator]();
  for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
    parser.feed(text.decode(next.value, { stream: true }));
    if (result !== undefined || sawDone) {
      void finishReading(chunks, cancel);
      break;
    }
    const behind = request.stream?.ready();
    if (behind) {
      silence.suspend();
      await behind;
    }
    silence.heard();
  }
  // A last event may lack its blank line. If it is cut short instead, it fails to parse and the request is retried.
  if (result === undefined) parser.feed('\n\n');
  result ??= reader.end(sawDone);
  if (result === undefined)
    throw new Failure('The stream ended before the response was complete.', { retryable: true });
  return result;
}

/** Reads a stream to its end so that its connection can be used again, but does not wait long for that. */
async function finishReading(
  chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>,
  cancel: () => void,
): Promise<void> {
  const timer = setTimeout(cancel, 1_000);
  try {
    while (!(await chunks.next()).done);
  } catch {
    // The result is already in hand.
  }
  clearTimeout(timer);
}

function secretsOf(tools: readonly ToolDefinition[]): string[] {
  return tools.flatMap(({ type, authorization, headers, server_url: address }) => {
    if (type !== 'mcp') return [];
    const url = typeof address === 'string' ? new URL(address) : undefined;
    const inUrl = url
      ? [url.username, url.password, url.pathname.length > 12 ? url.pathname : '', ...url.searchParams.values()]
      : [];
    const inHeaders = Object.values((headers ?? {}) as Record<string, string>).flatMap((value) => [
      value,
      value.split(' ').at(-1)!,
    ]);
    return [(authorization as string | undefined) ?? '', ...inHeaders, ...inUrl];
  });
}

/** The error for the caller. Servers quote what they were sent, so every known secret is taken out. */
export function providerError(
  endpoint: Endpoint,
  request: ModelRequest,
  error: unknown,
  requestId?: string,
): ProviderError {
  const { message, details } = error instanceof Failure ? error : connectionFailure(error);
  const secrets = [...endpoint.secrets, ...secretsOf(request.tools)].filter((secret) => secret.length >= 6);
  const safe = secrets
    .reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message)
    .slice(0, MAX_MESSAGE_LENGTH);
  return new ProviderError(`${endpoint.url.host}: ${safe}`, { provider: 'openai', requestId, ...details });
}

/** One attempt at one request, streamed or not. */
export async function post<T>(
  endpoint: Endpoint,
  path: string,
  body: readonly Uint8Array[],
  request: ModelRequest,
  reader: ReplyReader<T>,
): Promise<T> {
  const { signal, stream } = request;
  signal.throwIfAborted();
  const exchange = endpoint.transport(path, body);
  const cancel = (): void => exchange.cancel();
  const patience = stream
    ? (endpoint.options.stallTimeoutMs ?? STALL_TIMEOUT_MS)
    : (endpoint.options.timeoutMs ?? TIMEOUT_MS);
  let stall: Failure | undefined;
  const silence = new Silence(patience, () => {
    stall = new Failure(
      `The server sent nothing for ${patience} ms. If it needs longer, raise ${stream ? 'stallTimeoutMs' : 'timeoutMs'}.`,
      { retryable: true },
    );
    cancel();
  });
  signal.addEventListener('abort', cancel);

  let response: RawResponse | undefined;
  try {
    response = await exchange.response;
    silence.heard();
    if (response.status < 300 && response.header('content-type')?.includes('event-stream')) {
      return await readEvents(response, silence, request, reader, cancel);
    }
    const text = await readText(response, silence);
    if (response.status < 300) return reader.json(parseObject(text));
    throw statusFailure(response, errorBody(text));
  } catch (error) {
    if (!(error instanceof Failure && error.details.status)) cancel();
    signal.throwIfAborted();
    throw providerError(endpoint, request, stall ?? error, response?.header('x-request-id'));
  } finally {
    silence.stop();
    signal.removeEventListener('abort', cancel);
  }
}

function errorBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
