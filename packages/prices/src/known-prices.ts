import { createRequire } from 'node:module';
import type * as Library from '@pydantic/genai-prices';
import { type PriceFunction, TurnloopError } from 'turnloop/core';

/** The library's ids for the providers that it does not find by their OpenTelemetry names. */
const PROVIDER_IDS = new Map([
  ['azure.ai.openai', 'azure'],
  ['x_ai', 'x-ai'],
]);

let library: typeof Library | undefined;

/** A price function gives its answer at once, so the optional peer is required rather than imported. */
function load(): typeof Library {
  try {
    return createRequire(import.meta.url)('@pydantic/genai-prices') as typeof Library;
  } catch (error) {
    if ((error as { code?: unknown }).code !== 'MODULE_NOT_FOUND') throw error;
    const message = 'knownPrices needs a package that is not installed. Run: npm install @pydantic/genai-prices';
    throw new TurnloopError('missing_dependency', message, { cause: error });
  }
}

function pricesOf(model: string, provider: string): Library.ModelPrice | undefined {
  const { calcPrice, findProvider } = (library ??= load());
  const providerId = provider && findProvider({ providerId: PROVIDER_IDS.get(provider) ?? provider })?.id;
  const listed = providerId ? calcPrice({}, model, { providerId }) : undefined;
  if (listed || (providerId && providerId !== 'openai')) return listed?.model_price;
  // Any server can speak OpenAI's API, so there the name decides. One with a tag, like `deepseek-r1:8b`, is local.
  return model.includes(':') ? undefined : calcPrice({}, model)?.model_price;
}

/**
 * List prices in US dollars, from the copy of `@pydantic/genai-prices` that is installed. Nothing is fetched.
 *
 * @example
 * const result = await new Runner({ prices: knownPrices }).run(agent, 'Hello.');
 * console.log(result.cost);
 */
export const knownPrices: PriceFunction = (model, { provider, usage }) => {
  const prices = pricesOf(model, provider);
  if (!prices) return undefined;
  const { inputTokens, outputTokens } = usage;
  // A long request pays its tier's rate for all of its tokens.
  const rateOf = (key: string): number | undefined => {
    const price = prices[key];
    if (typeof price !== 'object') return price;
    const [tier] = price.tiers.filter(({ start }) => inputTokens > start).toSorted((a, b) => b.start - a.start);
    return tier?.price ?? price.base;
  };
  const [input, output] = [rateOf('input_mtok'), rateOf('output_mtok')];
  // A free model has no prices at all. One that is paid for by another unit, such as images, has no price by tokens.
  if (input === undefined && output === undefined && Object.keys(prices).length > 0) return undefined;
  // A fee for each request, which is listed by the thousand, is spread over the request's tokens.
  const fee = ((rateOf('requests_kcount') ?? 0) * 1_000) / (inputTokens + outputTokens || Infinity);
  return {
    input: (input ?? 0) + fee,
    output: (output ?? 0) + fee,
    cachedInput: (rateOf('cache_read_mtok') ?? input ?? 0) + fee,
    cacheWrite: (rateOf('cache_write_mtok') ?? input ?? 0) + fee,
  };
};
