import type { ProviderErrorDetails } from 'turnloop/core';
import { isContextOverflow, isObject, messageOf, retryAfterMs } from 'turnloop/internal';
import type { RawResponse } from './transport.ts';

/** What went wrong, before secrets are taken out of its message. */
export class Failure extends Error {
  readonly details: Omit<ProviderErrorDetails, 'provider'>;

  constructor(message: string, details: Failure['details']) {
    super(message);
    this.details = details;
  }
}

/** Failures to connect at all. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)$/;
const PERMANENT = /CERT|^ERR_(TLS|SSL|INVALID)|^EPROTO$|UNABLE_TO_VERIFY/;

/** Reads an error body. Servers nest its fields under `error` or leave them flat. */
export function describeError(body: unknown): {
  message: string;
  providerCode: string | undefined;
  contextOverflow: boolean;
} {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const error = isObject(first) ? (first.error ?? first) : first;
  const { message, code, type } = isObject(error) ? error : { message: error, code: undefined, type: undefined };
  const text = typeof message === 'string' ? message : (JSON.stringify(error) ?? '');
  const given = code ?? (type === 'error' ? undefined : type);
  const providerCode = typeof given === 'string' || typeof given === 'number' ? String(given) : undefined;
  return { message: text, providerCode, contextOverflow: isContextOverflow(`${providerCode} ${text}`) };
}

export function statusFailure(response: Omit<RawResponse, 'read'>, body: unknown): Failure {
  const { status } = response;
  const { message, providerCode, contextOverflow } = describeError(body);
  const advice = response.header('x-should-retry');
  const mayPass = status >= 500 || [408, 409, 429].includes(status) || providerCode === 'conversation_locked';
  const isWrongPath = status === 404 && !providerCode;
  const redirect = status >= 300 && status < 400 ? ' (a redirect: set baseURL to the final address)' : '';
  const hint = isWrongPath
    ? ' (check baseURL, which usually ends in /v1; a server without Responses needs openaiChat)'
    : redirect;
  return new Failure(`${status}${hint} ${message}`.trim(), {
    status,
    providerCode,
    contextOverflow: contextOverflow && status !== 429,
    retryable: advice === 'true' || (advice !== 'false' && mayPass && providerCode !== 'insufficient_quota'),
    retryAfterMs: retryAfterMs((name) => response.header(name)),
    unprocessed: status < 500 && status !== 408 && status !== 424,
  });
}

/** A failure that the server reports inside a reply with status 200. */
export function reportedFailure(body: unknown): Failure {
  const { message, ...details } = describeError(body);
  return new Failure(`The response failed: ${message}`, { ...details, failed: true });
}

export const unfinished = (): Failure =>
  new Failure('The stream ended before the response was complete.', { retryable: true });

export function connectionFailure(error: unknown): Failure {
  let root = error;
  for (let depth = 0; depth < 5 && isObject(root) && root.cause; depth++) root = root.cause;
  const code = isObject(root) && typeof root.code === 'string' ? root.code : '';
  const details = {
    providerCode: code || undefined,
    retryable: !PERMANENT.test(code),
    unprocessed: NEVER_SENT.test(code) || PERMANENT.test(code),
  };
  return new Failure(`The connection failed: ${messageOf(root) || code}`, details);
}
