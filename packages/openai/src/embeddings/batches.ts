import { type JsonObject, ProviderError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { backOff, DEFAULT_RETRIES, FIRST_DELAY_MS } from '../http/backoff.ts';
import type { Endpoint } from '../http/endpoint.ts';
import { Failure } from '../http/errors.ts';
import { exchange, type ReplyReader } from '../http/exchange.ts';

export interface Embedder {
  endpoint: Endpoint;
  model: string;
  batchSize: number;
  /** What each request has beside the model and the texts. */
  fields: JsonObject;
}

/** OpenAI takes 300,000 tokens in one request. No token is shorter than a byte. */
const MAX_BATCH_BYTES = 300_000;
const MAX_DELAY_MS = 8_000;
const MAX_RETRY_AFTER_MS = 60_000;
const utf8 = new TextEncoder();

function batchesOf(texts: readonly string[], batchSize: number): string[][] {
  const batches: string[][] = [];
  let bytes = Infinity;
  for (const text of texts) {
    const size = utf8.encode(text).length;
    if (bytes + size > MAX_BATCH_BYTES || batches.at(-1)!.length === batchSize) {
      batches.push([]);
      bytes = 0;
    }
    bytes += size;
    // OpenAI refuses an empty text, and half of a surrogate pair.
    batches.at(-1)!.push(text.toWellFormed() || ' ');
  }
  return batches;
}

const isVector = (value: unknown): value is number[] =>
  Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);

/** A vector that went to the wrong text would never be noticed, so each must be accounted for. */
function vectorReader(count: number): ReplyReader<number[][]> {
  const fail = (): never => {
    const problem = `The reply does not hold one vector for each of the ${count} texts.`;
    throw new Failure(`${problem} Check that the model is an embedding model.`, {});
  };
  function json({ data }: JsonObject): number[][] {
    if (!Array.isArray(data) || data.length !== count || !data.every(isObject)) return fail();
    const byIndex = new Map(data.map((entry, at) => [entry.index ?? at, entry.embedding]));
    const vectors = data.map((_, at) => byIndex.get(at));
    return vectors.every(isVector) && vectors.every((it) => it.length === vectors[0]!.length) ? vectors : fail();
  }
  return { json, event: fail, end: fail };
}

async function embedBatch(
  { endpoint, model, fields }: Embedder,
  input: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  const { maxRetries = DEFAULT_RETRIES, retryDelayMs = FIRST_DELAY_MS } = endpoint.options;
  const body = [utf8.encode(JSON.stringify({ model, ...fields, input }))];
  for (let failures = 0; ; failures++) {
    try {
      const message = { path: '/embeddings', body, model };
      return await exchange(endpoint, message, { signal, tools: [] }, vectorReader(input.length));
    } catch (error) {
      if (!(error instanceof ProviderError) || !error.retryable || failures >= maxRetries) throw error;
      const { retryAfterMs = Infinity } = error;
      if (retryAfterMs <= MAX_RETRY_AFTER_MS) await backOff(0, retryAfterMs, retryAfterMs, signal);
      else await backOff(failures, retryDelayMs, MAX_DELAY_MS, signal);
    }
  }
}

export async function embedAll(embedder: Embedder, texts: readonly string[], signal: AbortSignal): Promise<number[][]> {
  const batches: number[][][] = [];
  for (const batch of batchesOf(texts, embedder.batchSize)) batches.push(await embedBatch(embedder, batch, signal));
  return batches.flat();
}
