import type { APICallError } from '@ai-sdk/provider';
import { ProviderError, TurnloopError } from 'turnloop/core';
import { isContextOverflow, isObject, retryAfterMs } from 'turnloop/internal';

/** What providers throw, or put in a stream. It is read by shape, since each may bring its own copy of the classes. */
type Thrown = Partial<
  Pick<APICallError, 'name' | 'message' | 'statusCode' | 'isRetryable' | 'responseHeaders' | 'data'>
>;

const MAX_MESSAGE_LENGTH = 2_000;

function codeOf(error: unknown): string | undefined {
  if (!isObject(error)) return undefined;
  const { code, type } = isObject(error.error) ? error.error : error;
  const given = code ?? type;
  return typeof given === 'string' || typeof given === 'number' ? String(given) : undefined;
}

/** The original is not kept as `cause`, since it holds the request and its address, which may have a key in it. */
export function toProviderError(provider: string, error: unknown, isMidStream: boolean): TurnloopError {
  if (error instanceof TurnloopError) return error;
  const thrown: Thrown = isObject(error) ? error : { message: String(error) };
  const { statusCode, isRetryable, responseHeaders: headers } = thrown;
  const status = statusCode && statusCode >= 300 ? statusCode : undefined;
  const text = String(thrown.message ?? JSON.stringify(error)).slice(0, MAX_MESSAGE_LENGTH);
  const message = `${provider}: ${status ? `${status} ` : ''}${text}`;
  if (thrown.name === 'AI_LoadAPIKeyError') return new TurnloopError('missing_api_key', message);
  const providerCode = codeOf(thrown.data) ?? codeOf(error);
  // A reply that began well and then broke off may come whole the next time.
  const isBroken = !status && (statusCode !== undefined || (isMidStream && error instanceof Error));
  return new ProviderError(message, {
    provider,
    status,
    providerCode,
    requestId: headers?.['request-id'] ?? headers?.['x-request-id'] ?? headers?.['x-amzn-requestid'],
    retryable: (isBroken || isRetryable === true) && providerCode !== 'insufficient_quota',
    retryAfterMs: retryAfterMs((name) => headers?.[name]),
    contextOverflow: status !== 429 && isContextOverflow(`${providerCode} ${text}`),
    failed: isMidStream && !isBroken,
  });
}
