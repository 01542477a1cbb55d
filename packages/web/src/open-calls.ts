// The calls of a run that have begun and have no result, and what a user should be told about each.
import type { RunState, SideEffects } from 'turnloop/core';
import type { UnfinishedCall } from './events.ts';

type Standing = Pick<UnfinishedCall, 'state' | 'until'>;

interface OpenCall {
  /** The call whose agent, workflow or code made this one. */
  parent: string | undefined;
  /** One for each time that it started. */
  starts: SideEffects[];
  wait?: { until: number | undefined };
  /** Someone was asked about its outcome since it last started. */
  wasAsked?: boolean;
  /** It only runs other calls, which answer for their own effects. */
  isParent?: boolean;
}

/** Of the calls nested in one that the browser sees, it is told about the gravest. */
const GRAVITY: readonly Standing['state'][] = ['waiting', 'unconfirmed', 'unknown_outcome'];

function openCallsOf({ entries }: RunState): Map<string, OpenCall> {
  const calls = new Map<string, OpenCall>();
  const change = (id: string | undefined, fields: Partial<OpenCall>): void =>
    void Object.assign(calls.get(id!) ?? {}, fields);
  for (const entry of entries) {
    switch (entry.type) {
      case 'model_responded':
        for (const id of entry.calls ?? []) calls.set(id, { parent: entry.thread, starts: [] });
        break;
      case 'step_requested':
        calls.set(entry.call, { parent: entry.thread, starts: [] });
        break;
      case 'call_started':
        calls.get(entry.call)?.starts.push(entry.sideEffects ?? 'unsafe');
        change(entry.call, { wasAsked: false });
        break;
      case 'call_withdrawn':
        calls.get(entry.call)?.starts.pop();
        break;
      case 'agent_started':
        change(entry.thread, { isParent: true });
        break;
      case 'call_waiting':
        change(entry.call, { wait: { until: entry.until } });
        break;
      case 'interrupted':
        if (entry.interruption.kind === 'unknown_outcome') change(entry.interruption.callId, { wasAsked: true });
        break;
      case 'call_finished':
        calls.delete(entry.call);
        break;
      default:
    }
  }
  return calls;
}

/** Nothing for a call that cannot have done anything. */
function standingOf({ starts, wait, wasAsked, isParent }: OpenCall, hasEnded: boolean): Standing | undefined {
  if (wait && !hasEnded) return { state: 'waiting', until: wait.until };
  if (isParent || starts.every((it) => it === 'none')) return undefined;
  // An unsafe call that was cut off is put to a person when its run goes on or is cancelled.
  const willBeAsked = starts.at(-1) === 'unsafe' && !wait && !wasAsked;
  return { state: willBeAsked ? 'unknown_outcome' : 'unconfirmed' };
}

/** By the id of each call of the outermost agent. */
export function standingsIn(state: RunState): Map<string, Standing> {
  const { status, interruptions } = state;
  const hasEnded = status === 'completed' || status === 'cancelled';
  const beingChecked = new Set(interruptions.filter((it) => it.kind === 'unknown_outcome').map((it) => it.callId));
  const calls = openCallsOf(state);
  const found = new Map<string, Standing>();
  for (const [id, call] of calls) {
    const standing = beingChecked.has(id) ? { state: 'unknown_outcome' as const } : standingOf(call, hasEnded);
    let outermost = id;
    for (let parent = call.parent; parent !== undefined; parent = calls.get(parent)?.parent) outermost = parent;
    // What was nested in a finished call has ended with it.
    if (!standing || !calls.has(outermost)) continue;
    const other = found.get(outermost);
    if (!other || GRAVITY.indexOf(standing.state) > GRAVITY.indexOf(other.state)) found.set(outermost, standing);
  }
  return found;
}
