// Without a store, a run forks whenever an old state is resumed, and only this process can know of the other branches.
import type { Call } from '../../journal/view.ts';
import { TurnloopError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { nameOfCall } from '../../wire/calls.ts';
import type { Execution } from '../execution.ts';

/** A resume that has started an unsafe call. */
interface Claim {
  execution: string;
  /** Where its first such start is in its journal, and so in every state that comes from it. */
  position: number;
  call: string;
  /** The calls that it found unfinished, and has not started. */
  untouched: Set<string>;
}

/** By run, with the run that claimed longest ago first. */
const claims = new Map<string, Claim[]>();
let claimCount = 0;

function remember(run: string, claim: Claim): void {
  const ofRun = claims.get(run) ?? [];
  claims.delete(run);
  claims.set(run, ofRun);
  ofRun.push(claim);
  if (++claimCount <= LIMITS.rememberedResumes) return;
  const [oldest, ofOldest] = claims.entries().next().value!;
  ofOldest.shift();
  claimCount--;
  if (ofOldest.length === 0) claims.delete(oldest);
}

/**
 * Refuses an unsafe call if another branch of the run has had side effects, since the call may repeat one of them.
 * A call that both branches had, and that the other left alone, may still run. Call it just before recording the start.
 */
export function claimOnce({ journal, view, inherited, id }: Execution, call: Call): void {
  if (!inherited) return;
  const run = `${journal.runId}:${view.start.at}`;
  let own: Claim | undefined;
  for (const claim of claims.get(run) ?? []) {
    const entry = journal.entryAt(claim.position);
    const isKnown = entry?.type === 'call_started' && entry.call === claim.call;
    if (claim.execution === id) own = claim;
    else if (!isKnown && !claim.untouched.has(call.id)) {
      const message = `Another resume of this run has had side effects that this state lacks, so "${nameOfCall(call.item)}" did not run now. Go on from the state that the other resume gave, or use a store.`;
      throw new TurnloopError('already_resumed', message);
    }
  }
  if (!own)
    remember(run, (own = { execution: id, position: view.length, call: call.id, untouched: new Set(inherited) }));
  own.untouched.delete(call.id);
}
