import { checkOptions, is, rule, type Rules } from 'turnloop/internal';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { embedAll } from './batches.ts';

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
  const embedder = { endpoint: new Endpoint(options), model, batchSize, fields: { dimensions, ...providerOptions } };
  return async (texts, { signal = new AbortController().signal } = {}) => {
    checkOptions('embed', { texts }, { texts: areTexts }, ['texts']);
    return embedAll(embedder, texts, signal);
  };
}
