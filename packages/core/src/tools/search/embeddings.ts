// Closeness in meaning between a query and each tool, from the application's own embedding model.
import pTimeout from 'p-timeout';
import type { MaybePromise } from '../../util/json.ts';
import { Slots } from '../../util/slots.ts';
import { headOf } from '../../util/text.ts';
import type { SearchableTool } from './ranker.ts';

/** Gives one vector for each text. */
export type Embed = (texts: string[], options: { signal: AbortSignal }) => MaybePromise<readonly ArrayLike<number>[]>;

/** Vectors by the text that they stand for. A `Map` fits. Keep one cache for each embedding model. */
export interface EmbeddingCache {
  get(text: string): ArrayLike<number> | undefined;
  set(text: string, vector: number[]): unknown;
}

const BATCH_SIZE = 128;
/** Embedding models read no further than about this. */
const MAX_TEXT_LENGTH = 4_000;
const BATCH_TIMEOUT_MS = 60_000;

/** Parameters are left out: the search by words reads them, and embedding them found no more tools. */
function textOfTool({ namespace = '', name, description = '' }: SearchableTool): string {
  const words = `${namespace} ${name}`
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|[_.-]+/gu, ' ')
    .trim();
  return headOf(`${words}: ${description}`, MAX_TEXT_LENGTH);
}

function unitOf(vector: ArrayLike<number>): Float32Array {
  const unit = Float32Array.from(vector ?? []);
  const length = Math.sqrt(unit.reduce((sum, part) => sum + part * part, 0));
  if (unit.length === 0 || !Number.isFinite(length))
    throw new TypeError('embed gave something that is not a vector of numbers');
  return length === 0 ? unit : unit.map((part) => part / length);
}

export class Embeddings {
  readonly #embed: Embed;
  readonly #cache: EmbeddingCache | undefined;
  readonly #vectors = new Map<string, Float32Array>();
  readonly #lists = new WeakMap<readonly SearchableTool[], Float32Array[]>();
  /** Searches that come at once wait for each other, so that each tool is embedded once. */
  readonly #turn = new Slots(1);

  constructor(embed: Embed, cache: EmbeddingCache | undefined) {
    this.#embed = embed;
    this.#cache = cache;
  }

  async #ask(texts: string[], signal: AbortSignal): Promise<readonly ArrayLike<number>[]> {
    const vectors = await pTimeout(Promise.resolve(this.#embed(texts, { signal })), {
      milliseconds: BATCH_TIMEOUT_MS,
      signal,
    });
    if (vectors?.length !== texts.length)
      throw new TypeError(`embed must give one vector for each of its ${texts.length} texts`);
    return vectors;
  }

  async #vectorsOf(tools: readonly SearchableTool[], signal: AbortSignal): Promise<Float32Array[]> {
    const texts = tools.map(textOfTool);
    const missing = [...new Set(texts)].filter((text) => {
      const cached = this.#vectors.has(text) ? undefined : this.#cache?.get(text);
      if (cached) this.#vectors.set(text, unitOf(cached));
      return !this.#vectors.has(text);
    });
    for (let at = 0; at < missing.length; at += BATCH_SIZE) {
      const batch = missing.slice(at, at + BATCH_SIZE);
      for (const [index, vector] of (await this.#ask(batch, signal)).entries()) {
        this.#vectors.set(batch[index]!, unitOf(vector));
        this.#cache?.set(batch[index]!, Array.from(vector));
      }
    }
    const vectors = texts.map((text) => this.#vectors.get(text)!);
    this.#lists.set(tools, vectors);
    return vectors;
  }

  /** The cosine of the query with each tool. `tools` must be the same array for as long as the tools are the same. */
  async closeness(tools: readonly SearchableTool[], query: string, signal: AbortSignal): Promise<Float64Array> {
    const vectors = this.#lists.get(tools) ?? (await this.#turn.use(() => this.#vectorsOf(tools, signal)));
    const asked = unitOf((await this.#ask([headOf(query, MAX_TEXT_LENGTH)], signal))[0]!);
    const closeness = new Float64Array(vectors.length);
    for (const [tool, vector] of vectors.entries()) {
      if (vector.length !== asked.length)
        throw new TypeError('the vectors differ in length. Keep one cache for each model');
      let sum = 0;
      for (let at = 0; at < vector.length; at++) sum += vector[at]! * asked[at]!;
      closeness[tool] = sum;
    }
    return closeness;
  }
}
