import { calcPrice } from '@pydantic/genai-prices';
import { knownPrices } from 'turnloop/prices';
import { expect, test } from 'vitest';

const usageOf = (inputTokens) => ({ inputTokens, outputTokens: 700, cachedInputTokens: 300, cacheWriteTokens: 200 });

test.each([
  ['claude-sonnet-4-5', 'anthropic', 'anthropic'],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'aws.bedrock', 'aws'],
  ['gemini-2.5-pro', 'gcp.gemini', 'google'],
  ['gpt-5.5', 'openai', 'openai'],
  ['gpt-4.1', 'azure.ai.openai', 'azure'],
  ['grok-4', 'x_ai', 'x-ai'],
  ['sonar', 'perplexity', 'perplexity'],
  ['grok-4', 'openai', 'x-ai'],
  ['gpt-4.1', 'acme', 'openai'],
])('%s from %s costs what the library says for %s, in short requests and long', (model, provider, providerId) => {
  for (const inputTokens of [1_000, 200_000, 200_001, 900_000]) {
    const price = knownPrices(model, { provider, usage: usageOf(inputTokens) });
    const cost =
      (inputTokens - 500) * price.input + 300 * price.cachedInput + 200 * price.cacheWrite + 700 * price.output;
    const usage = { input_tokens: inputTokens, output_tokens: 700, cache_read_tokens: 300, cache_write_tokens: 200 };
    expect(cost).toBeGreaterThan(0);
    expect(cost / 1e6).toBeCloseTo(calcPrice(usage, model, { providerId }).total_price, 9);
  }
});

test.each([
  ['qwen3', 'openai'],
  ['deepseek-r1:8b', 'openai'],
  ['gpt-5.5', 'anthropic'],
  ['', ''],
])('%j from %j has no known price', (model, provider) => {
  expect(knownPrices(model, { provider, usage: usageOf(1_000) })).toBeUndefined();
});
