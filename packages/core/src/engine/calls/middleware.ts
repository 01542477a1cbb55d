// The application's middleware around one call.
import { stepNameOf } from '../../journal/view.ts';
import { WaitRequest } from '../../tools/kinds/wait.ts';
import { TurnloopError } from '../../util/errors.ts';
import { copyOf } from '../../util/json.ts';
import type { Arguments, Job } from '../job.ts';

/** What `next()` passes on, as opposed to the value of a `next.with`. */
export const UNCHANGED: unique symbol = Symbol('unchanged');

type Link = (value: unknown) => Promise<unknown>;

const waiting = (): TurnloopError =>
  new TurnloopError('call_waiting', 'The call waits, and has no result yet. Middleware can let this error pass.');

/** A wait is no result. Middleware can neither read nor replace it, or a cache or a redactor would skip the wait. */
async function keepingWaits(inner: Link, around: (inner: Link) => Promise<unknown>): Promise<unknown> {
  let wait: WaitRequest | undefined;
  async function guarded(value: unknown): Promise<unknown> {
    const result = wait ?? (await inner(value));
    if (!(result instanceof WaitRequest)) return result;
    wait = result;
    throw waiting();
  }
  return (async () => around(guarded))().then(
    (result) => wait ?? result,
    (error: unknown) => wait ?? Promise.reject(error),
  );
}

export function throughMiddleware({ scope, call, tool, ctx }: Job, first: Arguments, innermost: Link): Link {
  // A workflow's function or agent has no arguments. Middleware gets what tells that step from every other.
  const isStep = call.asker.kind === 'step' || call.asker.kind === 'run';
  const shown = isStep ? { step: stepNameOf(call), key: ctx.idempotencyKey } : first.value;
  let chain: Link = isStep ? () => innermost(UNCHANGED) : innermost;
  for (const { tool: wrap } of scope.middleware.toReversed()) {
    const inner = chain;
    if (!wrap) continue;
    const around = (value: unknown, goOn: Link): Promise<unknown> => {
      const args = copyOf(value === UNCHANGED ? shown : value);
      const next = Object.assign(() => goOn(value), { with: (changed: unknown) => goOn(copyOf(changed)) });
      return wrap({ tool, item: copyOf(call.item), args, ctx, parentCallId: scope.thread.id }, next);
    };
    // A replay marks its own, which ends waits as the recording did.
    chain = async (value) =>
      'seesWaits' in wrap ? around(value, inner) : keepingWaits(inner, (guarded) => around(value, guarded));
  }
  return chain;
}
