// Reads the client's errors: what became of the request, and what to tell the developer.
import { messageOf } from 'turnloop/internal';
import { ANSWER_LOST, type Sdk } from './transport.ts';

/**
 * - `answered`: the server replied with an error.
 * - `expired`: the server has forgotten the session, and did nothing.
 * - `refused`: the request was turned away, or never arrived.
 * - `lost`, `timed_out`: the server may or may not have acted.
 */
export type Fate = 'answered' | 'expired' | 'refused' | 'lost' | 'timed_out';

/** It holds no `cause`, since the client's errors quote URLs, headers and response bodies. */
export class Failure extends Error {
  readonly fate: Fate;
  readonly status: number | undefined;

  constructor(fate: Fate, message: string, status?: number) {
    super(message);
    this.fate = fate;
    this.status = status;
  }
}

const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const SIGN_IN = 'Check "headers" or "authProvider"';

function readStatus(status: number, body: string, hasSession: boolean): Failure {
  // The protocol asks for 404. Many servers answer 400, as its first examples did.
  const isExpired = hasSession && (status === 404 || (status === 400 && /session|not initialized/i.test(body)));
  if (isExpired) return new Failure('expired', `it keeps forgetting its session (HTTP ${status})`, status);
  const remedy = status === 401 || status === 403 ? `. ${SIGN_IN}` : '';
  return new Failure(
    status < 500 && status !== 408 ? 'refused' : 'lost',
    `it answered HTTP ${status}${remedy}`,
    status,
  );
}

/** The message may quote the server, so it must still be cleared of secrets. */
export function readFailure(sdk: Sdk, error: unknown, hasSession: boolean): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof sdk.ProtocolError)
    return new Failure(error.code === ANSWER_LOST ? 'lost' : 'answered', error.message);
  if (error instanceof sdk.SdkHttpError) return readStatus(error.status, error.message, hasSession);
  if (error instanceof sdk.UnauthorizedError) {
    return new Failure('refused', `it needs a sign-in. ${SIGN_IN}, or pass the OAuth callback to finishAuth()`, 401);
  }
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: { code?: unknown } };
  if (code === sdk.SdkErrorCode.RequestTimeout) return new Failure('timed_out', 'it did not answer in time');
  if (code === sdk.SdkErrorCode.ConnectionClosed) return new Failure('lost', 'the connection closed');
  if (typeof cause?.code !== 'string') return new Failure('lost', messageOf(error));
  return new Failure(NEVER_SENT.test(cause.code) ? 'refused' : 'lost', `${messageOf(error)} (${cause.code})`);
}
