import { createParser } from 'eventsource-parser';
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { Attempt, type Caller } from './attempt.ts';
import type { Endpoint } from './endpoint.ts';
import { Failure, statusFailure, unfinished } from './errors.ts';
import { type ChunkSink, concat, type HttpMessage, type RawResponse } from './transport.ts';

/** The most that one reply, or one event of a stream, may hold. Generated images make these large. */
export const MAX_REPLY_LENGTH = 200_000_000;
/** How long after its last event a stream may take to end. Only one that ends leaves its connection for the next turn. */
const LINGER_MS = 200;

/** Turns one API's replies into a result. Any of these may throw a `Failure`. */
export interface ReplyReader<T> {
  /** In place of `parseObject`. */
  parse?(text: string): JsonObject;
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

/** Gathers a body that is not a stream of events. */
function gatherInto(chunks: Uint8Array[], attempt: Attempt): ChunkSink {
  let length = 0;
  return (chunk) => {
    attempt.heard();
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_REPLY_LENGTH) throw tooLarge();
    return undefined;
  };
}

async function readEvents<T>(response: RawResponse, attempt: Attempt, reader: ReplyReader<T>): Promise<T> {
  let result: T | undefined;
  let sawDone = false;
  let hasEnded = false;
  const isOver = (): boolean => result !== undefined || sawDone;
  const found: string[] = [];
  const parser = createParser({
    maxBufferSize: MAX_REPLY_LENGTH,
    onEvent: ({ data }) => void found.push(data),
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  function feed(text: string): void {
    parser.feed(text);
    for (const data of found.splice(0)) {
      if (data === '[DONE]') sawDone = true;
      else if (data === '') continue;
      else if (hasEnded && !isObject(parseLoosely(data))) throw unfinished();
      else result = reader.event(reader.parse?.(data) ?? parseObject(data));
      if (isOver()) return;
    }
  }
  const text = new TextDecoder();
  try {
    await response.read((chunk) => {
      if (isOver()) return undefined;
      feed(text.decode(chunk, { stream: true }));
      if (!isOver()) return attempt.pace();
      attempt.limit(LINGER_MS);
      return undefined;
    });
  } catch (error) {
    if (!isOver()) throw error;
  }
  hasEnded = true;
  // A last event may lack its blank line.
  if (!isOver()) feed('\n\n');
  result ??= reader.end(sawDone);
  if (result === undefined) throw unfinished();
  return result;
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
  let isChecked = false;
  try {
    response = await sent.response;
    check?.(response);
    isChecked = true;
    attempt.heard();
    const isOk = response.status < 300;
    if (isOk && response.header('content-type')?.includes('event-stream'))
      return await readEvents(response, attempt, reader);
    const chunks: Uint8Array[] = [];
    await response.read(gatherInto(chunks, attempt));
    const text = decoder.decode(concat(chunks));
    if (isOk) return reader.json(reader.parse?.(text) ?? parseObject(text));
    throw statusFailure(response, parseLoosely(text) || undefined);
  } catch (error) {
    if (response && !isChecked) {
      sent.cancel();
      throw error;
    }
    const isFinal = error instanceof Failure && response?.header('x-should-retry') === 'false' && error.details.failed;
    const cause = isFinal ? new Failure(error.message, { ...error.details, retryable: false }) : error;
    throw attempt.explain(cause, response?.header('x-request-id'));
  } finally {
    attempt.close();
  }
}
