// Without a store, only this process can know that a saved state was resumed before.
import type { Call } from '../../journal/view.ts';
import { TurnloopError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { nameOfCall } from '../../wire/calls.ts';
import type { Execution } from '../execution.ts';

/** The states and calls under which an unsafe tool has started, each with the id of the execution that started it. */
const claims = new Map<string, string>();

/** Refuses an unsafe call if another resume of the same state, or of the same call, has had side effects. */
export function claimOnce({ journal, resumedFrom, inherited, id }: Execution, call: Call): void {
  if (journal.lease || resumedFrom === undefined) return;
  // A second resume may decide another of the state's calls, but must not have the model ask for new ones.
  const own = inherited.has(call.id) ? `${call.id}:${call.attempts}` : resumedFrom;
  if ((claims.get(own) ?? id) !== id) {
    const message = `This state was already resumed, and had side effects then, so "${nameOfCall(call.item)}" did not run now. Go on from that resume's state, or use a store.`;
    throw new TurnloopError('already_resumed', message);
  }
  for (const key of [own, resumedFrom]) if (!claims.has(key)) claims.set(key, id);
  while (claims.size > LIMITS.rememberedResumes * 2) claims.delete(claims.keys().next().value!);
}
