import { createParser } from 'eventsource-parser';
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { Attempt, type Caller } from './attempt.ts';
import type { Endpoint } from './endpoint.ts';
import { Failure, statusFailure, unfinished } from './errors.ts';
import { concat, type HttpMessage, type RawResponse } from './transport.ts';

/** The most that one reply, or one event of a stream, may hold. Generated images make these large. */
export const MAX_REPLY_LENGTH = 200_000_000;
/** How long after its last event a stream may take to end. Only one that ends leaves its connection for the next turn. */
const LINGER_MS = 200;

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

/** The text itself, when it is not JSON. */
function parseLoosely(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function parseObject(text: string): JsonObject {
  const value = parseLoosely(text);
  if (isObject(value)) return value;
  // The text is not quoted, since no guardrail has seen it.
  throw new Failure('The reply is not a JSON object. Check that the base URL is that of the API.', { retryable: true });
}

async function readText(response: RawResponse, attempt: Attempt): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  await response.read((chunk) => {
    attempt.heard();
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_REPLY_LENGTH) throw tooLarge();
    return undefined;
  });
  return decoder.decode(concat(chunks));
}

async function readEvents<T>(response: RawResponse, attempt: Attempt, reader: ReplyReader<T>): Promise<T> {
  let result: T | undefined;
  let sawDone = false;
  let hasEnded = false;
  const isOver = (): boolean => result !== undefined || sawDone;
  const parser = createParser({
    maxBufferSize: MAX_REPLY_LENGTH,
    onEvent({ data }) {
      if (isOver() || data === '') return;
      if (data === '[DONE]') sawDone = true;
      else if (hasEnded && !isObject(parseLoosely(data))) throw unfinished();
      else result = reader.event(parseObject(data));
    },
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  const text = new TextDecoder();
  try {
    await response.read((chunk) => {
      if (isOver()) return undefined;
      parser.feed(text.decode(chunk, { stream: true }));
      if (!isOver()) return attempt.pace();
      attempt.limit(LINGER_MS);
      return undefined;
    });
  } catch (error) {
    if (!isOver()) throw error;
  }
  hasEnded = true;
  // A last event may lack its blank line.
  if (!isOver()) parser.feed('\n\n');
  result ??= reader.end(sawDone);
  if (result === undefined) throw unfinished();
  return result;
}

async function readReply<T>(response: RawResponse, attempt: Attempt, reader: ReplyReader<T>): Promise<T> {
  attempt.heard();
  const isOk = response.status < 300;
  if (isOk && response.header('content-type')?.includes('event-stream')) return readEvents(response, attempt, reader);
  const text = await readText(response, attempt);
  if (isOk) return reader.json(parseObject(text));
  throw statusFailure(response, parseLoosely(text) || undefined);
}

/** One attempt at one request, streamed or not. What `check` throws at the reply's start is passed on as it is. */
export async function exchange<T>(
  endpoint: Endpoint,
  message: HttpMessage,
  caller: Caller,
  reader: ReplyReader<T>,
  check?: (response: RawResponse) => void,
): Promise<T> {
  caller.signal.throwIfAborted();
  const sent = endpoint.transport(message);
  const attempt = new Attempt(endpoint, caller, () => sent.cancel());
  let response: RawResponse | undefined;
  const explain = (error: unknown): never => {
    const isFinal = error instanceof Failure && response?.header('x-should-retry') === 'false' && error.details.failed;
    const cause = isFinal ? new Failure(error.message, { ...error.details, retryable: false }) : error;
    throw attempt.explain(cause, response?.header('x-request-id'));
  };
  try {
    response = await sent.response.catch(explain);
    try {
      check?.(response);
    } catch (error) {
      sent.cancel();
      throw error;
    }
    return await readReply(response, attempt, reader).catch(explain);
  } finally {
    attempt.close();
  }
}
