// The last events of a stream: where the run stands, and what it has left open.
import type { Interruption, RunState } from 'turnloop/core';
import { approvalOf, type Projection, type RunEnd, type WebEvent } from './events.ts';
import { standingsIn } from './open-calls.ts';
import { type Refusal, refusalFor } from './refusal.ts';
import { entriesOf } from './saved.ts';

export const failed = ({ code, message }: Refusal): RunEnd =>
  code === 'cancelled'
    ? { type: 'end', status: 'cancelled', approvals: [] }
    : { type: 'end', status: 'failed', approvals: [], error: { code, message } };

/** A result that someone supplied after the run was cancelled. The journal has it only as a decision. */
function lateResultOf(state: RunState, callId: string): string | undefined {
  const asked = entriesOf(state, 'interrupted').findLast(({ interruption }) => interruption.callId === callId);
  const decision = entriesOf(state, 'decided').find((it) => it.decision.id === asked?.interruption.id)?.decision;
  if (decision?.decision !== 'respond') return undefined;
  return typeof decision.output === 'string' ? decision.output : JSON.stringify(decision.output ?? null);
}

/** An edit counts once its call has started, since the tool may have refused it. */
function editsOf({ entries }: RunState): Map<string, unknown> {
  const callOfQuestion = new Map<string, string | undefined>();
  const edited = new Set<string | undefined>();
  const edits = new Map<string, unknown>();
  for (const entry of entries) {
    if (entry.type === 'interrupted') {
      callOfQuestion.set(entry.interruption.id, entry.interruption.callId);
    } else if (entry.type === 'decided' && 'arguments' in entry.decision) {
      edited.add(callOfQuestion.get(entry.decision.id));
    } else if (entry.type === 'call_started' && edited.has(entry.call) && entry.arguments !== undefined) {
      edits.set(entry.call, entry.arguments);
    }
  }
  return edits;
}

/** A model's answer has been sent as a message. Only a workflow or a tool with `endsRun` gives another. */
function outputOf({ entries }: RunState): unknown {
  const own = entries.filter(({ thread }) => thread === undefined);
  const cause = own.findLast(({ type }) => ['model_responded', 'call_finished', 'script_started'].includes(type));
  return cause?.type === 'model_responded' ? undefined : own.findLast((it) => it.type === 'answered')?.output;
}

/** `failure` is for a run that has stopped without its journal saying so. */
export function endingOf(
  state: RunState,
  projection: Projection,
  mayDecide: (interruption: Interruption) => boolean,
  failure?: Refusal,
): WebEvent[] {
  const { status } = state;
  const refusal = failure ?? (status === 'failed' && refusalFor(entriesOf(state, 'run_failed').at(-1)!.code));
  const end: RunEnd = refusal ? failed(refusal) : { type: 'end', status: status as RunEnd['status'], approvals: [] };
  if (end.status === 'interrupted') end.approvals = state.interruptions.filter((it) => mayDecide(it)).map(approvalOf);
  const output = outputOf(state);
  if (output !== undefined) end.output = output;
  for (const { id, guardrail } of entriesOf(state, 'message_dropped')) if (guardrail) (end.dropped ??= []).push(id);
  for (const [callId, edit] of editsOf(state))
    if (projection.showsDataOf(callId)) (end.edited ??= []).push({ callId, arguments: edit });

  const events: WebEvent[] = [];
  for (const [callId, standing] of standingsIn(state)) {
    const tool = projection.toolOf(callId);
    if (tool === undefined || end.approvals.some((it) => it.callId === callId)) continue;
    const late = lateResultOf(state, callId);
    if (late === undefined) (end.unfinished ??= []).push({ callId, tool, ...standing });
    else events.push(projection.finished(callId, 'responded', late));
  }
  return [...events, end];
}
