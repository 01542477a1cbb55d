// Each browser is a user of its own, known by a secret in a cookie. An application with logins replaces this file.
import { createHash, randomBytes } from 'node:crypto';

const THIRTY_DAYS = 30 * 24 * 3600;

/** The id is a digest of the secret. So it outlasts a restart, and whoever reads it in a run cannot sign in with it. */
export function userOf({ headers }: Request): string | undefined {
  const secret = /(?:^|;\s*)visitor=([\w-]{43})(?:;|$)/.exec(headers.get('cookie') ?? '')?.[1];
  return secret && `visitor-${createHash('sha256').update(secret).digest('hex').slice(0, 32)}`;
}

export function newVisitorCookie({ headers, url }: Request): string {
  const isSecure = url.startsWith('https:') || headers.get('x-forwarded-proto') === 'https';
  const secret = randomBytes(32).toString('base64url');
  return `visitor=${secret}; HttpOnly; SameSite=Lax; Path=/; Max-Age=${THIRTY_DAYS}${isSecure ? '; Secure' : ''}`;
}
