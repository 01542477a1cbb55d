import { ProviderError } from 'turnloop/core';
import { checkOptions, is, isObject, type JsonObject, rule, type Rules } from 'turnloop/internal';
import { backOff, DEFAULT_RETRIES, FIRST_DELAY_MS } from './http/backoff.ts';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from './http/endpoint.ts';
import { Failure } from './http/errors.ts';
import { exchange, type ReplyReader } from './http/exchange.ts';

export interface EmbeddingOptions extends ConnectionOptions {
  /** The length of each vector, for a model that can shorten them. */
  dimensions?: number;
  /** The most texts in one request. Default 256; OpenAI takes up to 2,048. */
  batchSize?: number;
  /** Further fields for every request. */
  providerOptions?: Record<string, unknown>;
}

const RULES: Rules<EmbeddingOptions> = {
  ...CONNECTION_RULES,
  dimensions: is.integer(1),
  batchSize: is.integer(1),
  providerOptions: is.object,
};
const areTexts = rule('an array of strings', (it) => Array.isArray(it) && it.every((text) => typeof text === 'string'));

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

/**
 * An embedding model on any server that speaks OpenAI's Embeddings API. The function gives one vector for each text,
 * in their order. It splits long lists into batches, and retries after a transient failure.
 *
 * @example
 * const search = toolSearchTool({ embed: openaiEmbeddings('text-embedding-3-small') });
 */
export function openaiEmbeddings(
  model: string,
  options: EmbeddingOptions = {},
): (texts: readonly string[], options?: { signal?: AbortSignal | undefined }) => Promise<number[][]> {
  checkOptions('openaiEmbeddings', { model }, { model: is.text }, ['model']);
  checkOptions('openaiEmbeddings', options, RULES);
  const { dimensions, providerOptions, batchSize = 256 } = options;
  const { maxRetries = DEFAULT_RETRIES, retryDelayMs = FIRST_DELAY_MS } = options;
  const endpoint = new Endpoint(options);

  async function embedBatch(input: string[], signal: AbortSignal): Promise<number[][]> {
    const body = [utf8.encode(JSON.stringify({ model, dimensions, ...providerOptions, input }))];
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

  return async (texts, { signal = new AbortController().signal } = {}) => {
    checkOptions('embed', { texts }, { texts: areTexts }, ['texts']);
    const batches: number[][][] = [];
    for (const batch of batchesOf(texts, batchSize)) batches.push(await embedBatch(batch, signal));
    return batches.flat();
  };
}
