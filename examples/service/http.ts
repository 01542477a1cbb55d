// What any web service needs, with or without agents: who is calling, what they sent, and how to refuse it.
import type { Context, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { type ErrorCode, type Runner, TurnloopError } from 'turnloop';
import { z } from 'zod';

type Role = 'customer' | 'manager' | 'carrier';
type Caller = { tenant: string; user: string; chat: string };

/** Stands in for your login. A token such as `acme-manager` is its own proof, so replace this before you deploy. */
function logIn(authorization = ''): (Caller & { role: string }) | undefined {
  const [, user, tenant, role] = /^Bearer ((acme|globex)-(customer|manager|carrier))$/.exec(authorization) ?? [];
  // The session's id comes from the login, so nobody can name another's chat.
  return user && tenant && role ? { tenant, user, role, chat: `${tenant}/${user}` } : undefined;
}

/** Admits one role. With `runs`, the run in the path must also be the caller's tenant's. */
export function only(role: Role, runs?: Runner['runs']): MiddlewareHandler<{ Variables: Caller }> {
  return async (c, next) => {
    const caller = logIn(c.req.header('authorization'));
    if (!caller) return c.json({ error: 'unauthorized' }, 401);
    if (caller.role !== role) return c.json({ error: 'forbidden' }, 403);
    if (runs && (await runs.get(c.req.param('runId')!)).metadata?.tenant !== caller.tenant)
      return c.json({ error: 'run_not_found' }, 404);
    c.set('tenant', caller.tenant);
    c.set('user', caller.user);
    c.set('chat', caller.chat);
    return next();
  };
}

const id = z.string().regex(/^[\w.:-]{1,100}$/);
const BODIES = {
  message: z.object({ text: z.string(), id: id.optional(), mode: z.enum(['steer', 'queue', 'interrupt']).optional() }),
  parcel: z.object({ id, order: id, state: z.enum(['returned', 'lost']) }),
  decision: z.union([
    z.object({ id: z.string(), decision: z.enum(['approve', 'reject']) }),
    z.object({ id: z.string(), decision: z.literal('respond'), output: z.string() }),
  ]),
};

export async function bodyOf<Name extends keyof typeof BODIES>(
  c: Context,
  name: Name,
): Promise<z.infer<(typeof BODIES)[Name]>> {
  const { data, error } = BODIES[name].safeParse(await c.req.json().catch(() => undefined));
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data as z.infer<(typeof BODIES)[Name]>;
}

const STATUSES: Partial<Record<ErrorCode, 400 | 404 | 409 | 410 | 429>> = {
  invalid_input: 400,
  invalid_decision: 400,
  run_not_found: 404,
  already_decided: 409,
  run_busy: 409,
  approval_expired: 410,
  cancelled: 410,
  run_ended: 410,
  session_moved_on: 410,
  limit_exceeded: 429,
};

export function refusal(error: Error, c: Context): Response {
  if (error instanceof HTTPException) return error.getResponse();
  if (error instanceof TurnloopError && STATUSES[error.code])
    return c.json({ error: error.code }, STATUSES[error.code]);
  console.error(error);
  return c.json({ error: 'internal' }, 500);
}
