import type { APICallError } from '@ai-sdk/provider';
import { ProviderError, type TokenUsage, TurnloopError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { classifyError } from 'turnloop/model-kit';

/** What providers throw, or put in a stream. It is read by shape, since each may bring its own copy of the classes. */
type Thrown = Partial<
  Pick<APICallError, 'name' | 'message' | 'statusCode' | 'isRetryable' | 'responseHeaders' | 'responseBody' | 'data'>
> & { cause?: unknown; lastError?: unknown; functionality?: string; code?: unknown; type?: unknown };

export interface Circumstances {
  /** The reply had begun. */
  isMidStream?: boolean;
  usage?: TokenUsage | undefined;
}

const MAX_WRAPPINGS = 5;

/** Gateways and retrying wrappers keep the failed call inside an error of their own. */
function failedCall(error: Thrown): Thrown {
  let inner: unknown = error;
  for (let depth = 0; depth < MAX_WRAPPINGS && isObject(inner); depth++, inner = inner.lastError ?? inner.cause)
    if (inner.responseBody) return inner as Thrown;
  return error;
}

function bodyOf(thrown: Thrown, status: number | undefined): unknown {
  const { responseBody, message, code, type, data, functionality } = thrown;
  // The body of a reply with status 200 is the model's own words, unless it is an error.
  if (responseBody && (status || /^\s*\{\s*("type":\s*"error",\s*)?"error":\s*[{"]/.test(responseBody)))
    return responseBody;
  if (functionality && /media|mime|file|image|url/i.test(functionality)) return `Unsupported media: ${message}`;
  if (message === undefined) return thrown;
  const inner = isObject(data) ? (isObject(data.error) ? data.error : data) : {};
  return { message, code: code ?? inner.code, type: type ?? inner.type };
}

/** The original is not kept as `cause`, since it holds the request and its address, which may have a key in it. */
export function toProviderError(provider: string, error: unknown, circumstances: Circumstances): TurnloopError {
  if (error instanceof TurnloopError) return error;
  const { isMidStream = false, usage } = circumstances;
  const thrown = isObject(error) ? failedCall(error) : { message: String(error) };
  const { name, statusCode, isRetryable, responseHeaders: headers } = thrown;
  if (name === 'AI_LoadAPIKeyError') return new TurnloopError('missing_api_key', `${provider}: ${thrown.message}`);
  const status = statusCode && statusCode >= 300 ? statusCode : undefined;
  const body = bodyOf(thrown, status);
  const { message, ...details } = classifyError({ status, body, header: (key) => headers?.[key] });

  // A reply that began well and then broke off may come whole the next time.
  const isBroken =
    !status && body !== thrown.responseBody && (statusCode !== undefined || (isMidStream && error instanceof Error));
  // The provider's package calls every 429 and 5xx transient, a spent quota too. There the error table decides.
  const isDecided = status !== undefined && (status === 429 || status >= 500);
  const isUnsent = name === 'AI_UnsupportedFunctionalityError' && !isMidStream;
  return new ProviderError(`${provider}: ${status ? `${status} ` : ''}${message}`, {
    ...details,
    provider,
    providerCode: details.providerCode ?? headers?.['x-amzn-errortype']?.split(':')[0],
    requestId: headers?.['request-id'] ?? headers?.['x-request-id'] ?? headers?.['x-amzn-requestid'],
    retryable: details.retryable || (!details.contextOverflow && (isBroken || (isRetryable === true && !isDecided))),
    unprocessed: isUnsent || (details.unprocessed && !isMidStream),
    failed: isMidStream && !isBroken,
    usage,
  });
}

/** The same failure, which the runner will not repeat. */
export function unrepeatable(error: ProviderError): ProviderError {
  const { provider, status, providerCode, requestId, usage } = error;
  const message = `${error.message} It was not tried again, since a tool of an MCP server may have run. Check, then resume.`;
  return new ProviderError(message, {
    provider,
    status,
    providerCode,
    requestId,
    usage,
    failed: error.code === 'response_failed',
  });
}
