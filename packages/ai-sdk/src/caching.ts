// Asks for prompt caching where the provider does not do it by itself.
import type { LanguageModelV4CallOptions, LanguageModelV4Message, SharedV4ProviderOptions } from '@ai-sdk/provider';
import type { Profile } from './providers.ts';

export type PromptCache = boolean | { ttl: '5m' | '1h' };

/** The provider looks for an earlier cache entry only this many blocks back from a breakpoint. */
const LOOKBACK = 20;

const isInput = ({ role }: LanguageModelV4Message): boolean => role === 'user' || role === 'tool';

/** Where the request before this one ended, if that is too far back to be found from the end. */
function distantEnd(prompt: readonly LanguageModelV4Message[], last: number): number | undefined {
  let blocks = 0;
  let hasPassedReply = false;
  for (let at = last; at >= 0; at--) {
    const message = prompt[at]!;
    if (hasPassedReply && isInput(message)) return blocks >= LOOKBACK - 1 ? at : undefined;
    hasPassedReply ||= message.role === 'assistant';
    blocks += message.role === 'system' ? 1 : message.content.length;
  }
  return undefined;
}

/**
 * Sets up to three breakpoints: after the instructions, which covers the tools too; at the end, for the next turn to
 * read; and where the last turn ended, when this turn added so much that it would not be found.
 */
export function withCaching(
  call: LanguageModelV4CallOptions,
  { cache, cacheIsOptIn }: Profile,
  setting: PromptCache | undefined,
): LanguageModelV4CallOptions {
  if (!cache || !(setting ?? !cacheIsOptIn)) return call;
  const ttl = typeof setting === 'object' ? setting : undefined;
  const own = call.providerOptions?.anthropic;
  // A breakpoint may not outlive one that comes before it, so all take the lifetime that the user chose.
  const cacheControl = own?.cacheControl ?? { type: 'ephemeral', ...ttl };
  const mark: SharedV4ProviderOptions =
    cache === 'cachePoint' ? { bedrock: { cachePoint: { type: 'default', ...ttl } } } : { anthropic: { cacheControl } };

  const last = call.prompt.findLastIndex(isInput);
  const marked = [call.prompt[0]?.role === 'system' ? 0 : undefined, distantEnd(call.prompt, last)];
  if (cache !== 'request') marked.push(last);
  const prompt = call.prompt.map((message, at) =>
    marked.includes(at) ? { ...message, providerOptions: mark } : message,
  );
  if (cache !== 'request') return { ...call, prompt };
  return { ...call, prompt, providerOptions: { ...call.providerOptions, anthropic: { ...own, cacheControl } } };
}
