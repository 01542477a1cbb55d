// Without a store, a run forks whenever an old state is resumed, and only this process can know of the other branches.
import type { Call, RunView } from '../journal/view.ts';
import { TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { nameOfCall } from '../wire/calls.ts';
import type { Execution } from './execution.ts';

/** A resume that has started an unsafe call, or a request that may make the provider act. */
interface Claim {
  execution: string;
  /** Where its first such start is in its journal, and so in every state that comes from it. */
  position: number;
  /** The call that started there. A request has none. */
  call: string | undefined;
  effects: number;
  /** While it has started only calls that its state had left unfinished: those, and the others. */
  shared: { started: string[]; untouched: Set<string> } | undefined;
}

/** By run, with the run that claimed longest ago first. */
const claims = new Map<string, Claim[]>();
let claimCount = 0;

const keyOf = ({ start }: RunView): string => `${start.runId}:${start.at}:${start.inputDigest}`;

function forget(run: string, at: number): void {
  const ofRun = claims.get(run)!;
  ofRun.splice(at, 1);
  claimCount--;
  if (ofRun.length === 0) claims.delete(run);
}

function remember(run: string, claim: Claim): void {
  const ofRun = claims.get(run) ?? [];
  claims.delete(run);
  claims.set(run, ofRun);
  ofRun.push(claim);
  if (++claimCount > LIMITS.rememberedResumes) forget(claims.keys().next().value!, 0);
}

/** Whether this branch has those effects in its past, or has been given the result of each. */
function isKnown({ journal, view }: Execution, { execution, position, call, shared }: Claim): boolean {
  const entry = journal.entryAt(position);
  if (entry?.type === 'call_started' && entry.call === call) return true;
  if (entry?.type === 'request_started' && entry.execution === execution) return true;
  const wasGiven = (id: string): boolean => {
    const state = own(view.calls, id)?.state;
    return state?.phase === 'finished' && state.status === 'responded';
  };
  return shared?.started.every(wasGiven) ?? false;
}

/**
 * Refuses an effect if another branch of the run has had effects, since it may repeat one of them. A call that both
 * branches had, and that the other left alone, may still run. Call it just before recording the start.
 */
export function claimOnce(run: Execution, call?: Call): void {
  const { view, inherited, id } = run;
  if (!inherited) return;
  let mine: Claim | undefined;
  for (const claim of claims.get(keyOf(view)) ?? []) {
    if (claim.execution === id) mine = claim;
    else if (!isKnown(run, claim) && !(call && claim.shared?.untouched.has(call.id))) {
      const what = call ? `"${nameOfCall(call.item)}" did not run` : 'a request that may run hosted calls was not sent';
      const message = `Another resume of this run has had side effects that this state lacks, so ${what} now. Go on from the state that the other resume gave, or use a store.`;
      throw new TurnloopError('already_resumed', message);
    }
  }
  if (!mine) {
    const shared = { started: [], untouched: new Set(inherited) };
    remember(keyOf(view), (mine = { execution: id, position: view.length, call: call?.id, effects: 0, shared }));
  }
  mine.effects++;
  if (call && mine.shared?.untouched.delete(call.id)) mine.shared.started.push(call.id);
  else if (!call || !mine.shared?.started.includes(call.id)) mine.shared = undefined;
}

/** Takes back the claim for a request that the provider certainly did not process. */
export function releaseClaim({ view, id }: Execution): void {
  const ofRun = claims.get(keyOf(view)) ?? [];
  const at = ofRun.findIndex(({ execution }) => execution === id);
  if (at >= 0 && --ofRun[at]!.effects === 0) forget(keyOf(view), at);
}
