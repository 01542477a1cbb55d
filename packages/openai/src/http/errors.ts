import type { ProviderErrorDetails, TokenUsage } from 'turnloop/core';
import { isObject, messageOf } from 'turnloop/internal';
import { classifyError } from 'turnloop/model-kit';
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

export function statusFailure(response: Omit<RawResponse, 'read'>, body: unknown): Failure {
  const { status } = response;
  const { message, ...details } = classifyError({ status, body, header: (name) => response.header(name) });
  const isWrongPath = status === 404 && !details.providerCode;
  const redirect = status >= 300 && status < 400 ? ' (a redirect: set baseURL to the final address)' : '';
  const hint = isWrongPath
    ? ' (check baseURL, which usually ends in /v1; a server without Responses needs openaiChat)'
    : redirect;
  return new Failure(`${status}${hint} ${message}`.trim(), details);
}

/** What a failed attempt cost, if it cost anything. */
export const billed = (usage: TokenUsage | undefined): TokenUsage | undefined =>
  usage && usage.inputTokens + usage.outputTokens > 0 ? usage : undefined;

/** A failure that the server reports inside a reply with status 200. */
export function reportedFailure(body: unknown, usage?: TokenUsage): Failure {
  const { message, ...details } = classifyError({ body });
  return new Failure(`The response failed: ${message}`, { ...details, usage: billed(usage) });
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
