// Unknown outcomes: how one is put to a person, and which a run leaves behind when it is cancelled.
import { own, toJson, toJsonText } from '../util/json.ts';
import { argumentsOf, kindOf } from '../wire/calls.ts';
import { qualifiedName } from '../wire/items.ts';
import { toText, truncate } from '../wire/output.ts';
import type { Decision, EarlierOutcome, EntryBody, Interruption } from './entries.ts';
import { threadOfCall } from './fold-calls.ts';
import { type Call, isUnaccountedFor, pendingOf, type RunView } from './view.ts';

export const UNKNOWN_CALL =
  'The call started but left no outcome, and a stalled process could still be running it. Find out whether it took effect: then respond with its result, approve to run it again, or reject.';
export const UNKNOWN_REQUEST =
  'A request that may have run hosted MCP calls has no outcome. Approve to send it again, or reject to cancel the run.';
const AFTER_THE_END =
  'and its run has ended. Find out whether it took effect: then respond with its result, or reject.';

/** A call as interruptions and lifecycle events name it. */
export function identityOf({ id, item }: Call): { callId: string; toolName: string; namespace: string | undefined } {
  const { name, namespace } = kindOf(item).target(item);
  return { callId: id, toolName: name, namespace };
}

export const idempotencyKeyOf = (view: RunView, callId: string): string => `${view.start.runId}:${callId}`;

/** The question about a call that has no outcome. It needs no tool, so any process can ask it. */
export function unknownOutcomeOf(view: RunView, call: Call, id: string, fields?: Partial<Interruption>): Interruption {
  return toJson({
    id,
    agent: threadOfCall(view, call).agent,
    kind: 'unknown_outcome',
    ...identityOf(call),
    idempotencyKey: idempotencyKeyOf(view, call.id),
    arguments: call.arguments ?? argumentsOf(call.item),
    reason: UNKNOWN_CALL,
    ...fields,
  });
}

/** The questions that must be recorded before a run is cancelled, so that nothing that may have acted is forgotten. */
export function questionsLeftBy(view: RunView): Extract<EntryBody & { thread?: string }, { type: 'interrupted' }>[] {
  const calls = Object.values(view.calls).filter(isUnaccountedFor);
  const threads = [view.root, ...Object.values(view.threads)].filter(
    (it) => it.openRequest && !it.openRequest.question,
  );
  const newId = (): string => `i_${crypto.randomUUID().slice(-12)}`;
  const aboutCall = { reason: `The call started but left no outcome, ${AFTER_THE_END}` };
  const reason = `A request that may have run hosted MCP calls has no outcome, ${AFTER_THE_END}`;
  return [
    ...calls.map((call) => ({ thread: call.thread, interruption: unknownOutcomeOf(view, call, newId(), aboutCall) })),
    ...threads.map(({ id, agent }) => ({
      thread: id,
      interruption: { id: newId(), agent, kind: 'unknown_outcome' as const, reason },
    })),
  ].map((fields) => ({ type: 'interrupted', ...fields }));
}

/** The open questions about something that did start. A repeat that was paused never ran. */
export const undecidedOutcomes = (view: RunView): string[] =>
  pendingOf(view).flatMap(({ id, kind, callId }) =>
    kind === 'unknown_outcome' && own(view.calls, callId)?.attempts !== 0 ? id : [],
  );

/** What the session's model is told when an earlier outcome has been decided. */
export function describeSettlement({ interruption }: EarlierOutcome, decision: Decision | undefined): string {
  const { toolName: name, namespace } = interruption;
  const call = name
    ? `The earlier call to "${qualifiedName({ name, namespace })}" with ${truncate(toJsonText(interruption.arguments), 2_000)}`
    : 'An earlier request that may have run hosted MCP calls';
  if (decision?.decision === 'respond')
    return `${call}, which was interrupted, did take effect. Its result: ${truncate(toText(decision.output), 100_000)}`;
  const reason = decision?.decision === 'reject' && decision.reason ? ` Reason: ${decision.reason}` : '';
  return `${call}, which was interrupted, was closed without a result. It may still have taken effect.${reason}`;
}
