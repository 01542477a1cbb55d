import { createAnthropic } from '@ai-sdk/anthropic';
import { openaiChat, openaiResponses } from 'turnloop';
import { fromAiSdk } from 'turnloop/ai-sdk';

/** A model of one kind on a loopback server. */
export function connect(kind, baseURL, { name, ...given } = {}) {
  const options = { retryDelayMs: 1, ...given };
  const server = { baseURL, apiKey: 'test-key' };
  if (kind === 'anthropic') return fromAiSdk(createAnthropic(server)(name ?? 'claude-sonnet-4-5'), options);
  if (kind === 'chat') return openaiChat(name ?? 'qwen3', { ...server, ...options });
  return openaiResponses(kind === 'older responses' ? 'gpt-4.1' : 'gpt-5.5', { ...server, ...options });
}
