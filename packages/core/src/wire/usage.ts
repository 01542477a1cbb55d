/** `cachedInputTokens` and `cacheWriteTokens` are part of `inputTokens`, and `reasoningTokens` part of `outputTokens`. */
export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

export interface Usage extends Required<TokenUsage> {
  requests: number;
  totalTokens: number;
}

/** Per million tokens, in any one currency. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

/** Gives the price of one request, or nothing if it is unknown. Long requests may cost more, so it gets the usage. */
export type PriceFunction = (model: string, request: { provider: string; usage: TokenUsage }) => Price | undefined;

/** A table by model name, or a function such as `knownPrices` from `turnloop/prices`. */
export type Prices = Record<string, Price> | PriceFunction;

export const noUsage = (): Usage => ({
  requests: 0,
  inputTokens: 0,
  outputTokens: 0,
  totalTokens: 0,
  cachedInputTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
});

export function addRequest(usage: Usage, tokens: TokenUsage): void {
  usage.requests++;
  usage.inputTokens += tokens.inputTokens;
  usage.outputTokens += tokens.outputTokens;
  usage.totalTokens += tokens.inputTokens + tokens.outputTokens;
  usage.cachedInputTokens += tokens.cachedInputTokens ?? 0;
  usage.cacheWriteTokens += tokens.cacheWriteTokens ?? 0;
  usage.reasoningTokens += tokens.reasoningTokens ?? 0;
}

export function usageSince(before: Usage, now: Usage): Usage {
  const usage = noUsage();
  for (const key of Object.keys(usage) as (keyof Usage)[]) usage[key] = now[key] - before[key];
  return usage;
}

/** The usage of an average one of these requests. */
export function meanOf(usage: Usage): Usage {
  const mean = noUsage();
  for (const key of Object.keys(mean) as (keyof Usage)[]) mean[key] = Math.round(usage[key] / usage.requests);
  return mean;
}

export function costAt({ input, output, cachedInput = input, cacheWrite = input }: Price, usage: TokenUsage): number {
  const { inputTokens, outputTokens, cachedInputTokens: read = 0, cacheWriteTokens: written = 0 } = usage;
  return (
    ((inputTokens - read - written) * input + read * cachedInput + written * cacheWrite + outputTokens * output) / 1e6
  );
}
