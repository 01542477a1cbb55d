// The last events of a stream: where the run stands, and what it has left open.
import type { Interruption, RunState } from 'turnloop/core';
import { type Call, childOf, pendingOf, questionOf, type RunView } from 'turnloop/internal';
import { approvalOf, type Projection, type RunEnd, type UnfinishedCall, type WebEvent } from './events.ts';
import { type Refusal, refusalFor } from './refusal.ts';

type Standing = Pick<UnfinishedCall, 'state' | 'until'>;

/** Of the calls nested in one that the browser sees, it is told about the gravest. */
const GRAVITY: readonly Standing['state'][] = ['waiting', 'unconfirmed', 'unknown_outcome'];

export const failed = ({ code, message }: Refusal): RunEnd =>
  code === 'cancelled'
    ? { type: 'end', status: 'cancelled', approvals: [] }
    : { type: 'end', status: 'failed', approvals: [], error: { code, message } };

/** Nothing for a call that is finished, or that cannot have done anything. */
function standingOf(view: RunView, call: Call): Standing | undefined {
  const { state } = call;
  const question = questionOf(call)?.interruption;
  if (question?.kind === 'unknown_outcome') {
    if (question.id in view.waits) return { state: 'unknown_outcome' };
    return call.attempts > 0 ? { state: 'unconfirmed' } : undefined;
  }
  if (state.phase === 'waiting' && state.wait.kind !== 'question') {
    if (call.id in view.waits) return { state: 'waiting', until: state.wait.until };
    // The wait ended with its run. A tool had run its code by then, whereas a workflow's own wait has none.
    return call.asker.kind === 'sleep' || call.asker.kind === 'wait' ? undefined : { state: 'unconfirmed' };
  }
  if (state.phase !== 'started' || state.sideEffects === 'none' || childOf(view, call)) return undefined;
  return { state: state.sideEffects === 'unsafe' ? 'unknown_outcome' : 'unconfirmed' };
}

function unfinishedIn(view: RunView, projection: Projection): UnfinishedCall[] {
  const found = new Map<string, UnfinishedCall>();
  for (const call of Object.values(view.calls)) {
    const standing = standingOf(view, call);
    if (!standing) continue;
    let outermost = call;
    while (outermost.thread !== undefined) outermost = view.calls[outermost.thread]!;
    const callId = outermost.id;
    const tool = projection.toolOf(callId);
    const other = found.get(callId);
    if (tool === undefined || outermost.state.phase === 'finished') continue;
    if (!other || GRAVITY.indexOf(standing.state) > GRAVITY.indexOf(other.state))
      found.set(callId, { callId, tool, ...standing });
  }
  return [...found.values()];
}

/** A result that someone supplied after the run was cancelled. The journal has it only as a decision. */
function lateResultOf(view: RunView, callId: string): { output: unknown } | undefined {
  const id = questionOf(view.calls[callId]!)?.interruption.id;
  const decision = id === undefined ? undefined : view.decided[id]?.decision;
  return decision?.decision === 'respond' ? decision : undefined;
}

/** `failure` is for a run that has stopped without its journal saying so. */
export function endingOf(
  { entries }: RunState,
  view: RunView,
  projection: Projection,
  mayDecide: (interruption: Interruption) => boolean,
  failure?: Refusal,
): WebEvent[] {
  const { status, ending, root } = view;
  const refusal = failure ?? (status === 'failed' && ending?.type === 'run_failed' && refusalFor(ending.code));
  const end: RunEnd = refusal ? failed(refusal) : { type: 'end', status: status as RunEnd['status'], approvals: [] };
  if (end.status === 'interrupted')
    end.approvals = pendingOf(view)
      .filter((it) => mayDecide(it))
      .map(approvalOf);
  if (root.state.phase === 'done' && root.answer === undefined) end.output = root.state.output;
  for (const entry of entries) if (entry.type === 'message_dropped') (end.dropped ??= []).push(entry.id);

  const events: WebEvent[] = [];
  for (const call of unfinishedIn(view, projection)) {
    const late = lateResultOf(view, call.callId);
    if (late) events.push(projection.finished(call.callId, 'responded', textOfResult(late.output)));
    else if (!end.approvals.some(({ callId }) => callId === call.callId)) (end.unfinished ??= []).push(call);
  }
  return [...events, end];
}

const textOfResult = (output: unknown): string => (typeof output === 'string' ? output : JSON.stringify(output));
