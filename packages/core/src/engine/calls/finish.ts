// The last stage of the pipeline: an outcome is put in wire form and recorded.
import type { CallStatus, EntryBody } from '../../journal/entries.ts';
import { type Call, isFinished, stepNameOf } from '../../journal/view.ts';
import { LIMITS } from '../../util/limits.ts';
import { kindOf, nameOfCall } from '../../wire/calls.ts';
import type { Item } from '../../wire/items.ts';
import { functionCalls } from '../../wire/kinds/function.ts';
import { reply } from '../../wire/kinds/kind.ts';
import { type Outcome, savedJson, UnsendableError } from '../../wire/output.ts';
import { toolEventOf } from '../job.ts';
import type { Scope } from '../scope.ts';

export const MAY_HAVE_ACTED = 'It may still have taken effect, so check before you try it again.';

type Finish = Omit<Extract<EntryBody, { type: 'call_finished' }>, 'type' | 'call' | 'status' | 'items'>;

/** Code gets a result back as a value, so a step's output is its JSON, and is never cut. */
function answerTo(call: Call, outcome: Outcome): Item[] {
  const { item } = call;
  if (stepNameOf(call) === undefined) return kindOf(item).answer(item, outcome);
  const output = outcome.problem ?? savedJson(outcome.value);
  if (output.length > LIMITS.mediaLength)
    throw new UnsendableError(`it exceeds ${LIMITS.mediaLength} characters. Return a reference to it`);
  return [reply(functionCalls.outputType, item, { output })];
}

/** A result that cannot be put in wire form makes the call a failed one, unless `onUnsaved` takes it over. */
export function finishCall(
  scope: Scope,
  call: Call,
  status: CallStatus,
  outcome: Outcome,
  more?: Finish,
  onUnsaved?: (problem: string) => void,
): void {
  const { toolErrors } = scope.run;
  const isStep = stepNameOf(call) !== undefined;
  let items: Item[];
  try {
    items = answerTo(call, outcome);
    if (more?.ends)
      more.ends =
        outcome.problem === undefined && outcome.value !== undefined
          ? { output: JSON.parse(savedJson(outcome.value)) }
          : {};
  } catch (error) {
    toolErrors.set(call.id, error);
    // The result's own code, such as a toJSON, may have put a secret in its error.
    const why = error instanceof UnsendableError ? error.message : 'turning it into JSON failed with an error';
    status = 'failed';
    outcome = { problem: `${subjectOf(call)} ran, but its result cannot be ${isStep ? 'saved' : 'sent'}: ${why}` };
    if (onUnsaved) return onUnsaved(outcome.problem);
    items = answerTo(call, outcome);
    more &&= { ...more, handoff: undefined, ends: undefined };
  }
  if (call.acknowledged) kindOf(call.item).safetyChecks?.acknowledge(items[0]!, call.item);
  const entry: EntryBody = {
    type: 'call_finished',
    call: call.id,
    status: status === 'completed' ? undefined : status,
    items,
  };
  scope.record(more ? { ...entry, ...more } : entry);
  if (!scope.listeners.tool_end) return;
  scope.notify('tool_end', {
    ...toolEventOf(call),
    status,
    output: outcome.problem ?? outcome.value,
    error: toolErrors.get(call.id),
  });
}

/** How a message to the model, or to a workflow, begins. */
export const subjectOf = (call: Call): string =>
  call.asker.kind === 'step' || call.asker.kind === 'run'
    ? `The step "${call.asker.name}"`
    : `The tool "${nameOfCall(call.item)}"`;

/** A rejection or a supplied result needs no tool. Gives whether the call is finished. */
export function finishByDecision(scope: Scope, call: Call): boolean {
  const decision = call.state.phase === 'decided' ? call.state.decision : undefined;
  if (decision?.decision === 'respond') finishCall(scope, call, 'responded', { value: decision.output });
  if (decision?.decision === 'reject') {
    const what =
      call.attempts > 0
        ? `This call was interrupted and was not run again. ${MAY_HAVE_ACTED}`
        : 'This call was rejected and did not run.';
    finishCall(scope, call, 'rejected', { problem: decision.reason ? `${what} Reason: ${decision.reason}` : what });
  }
  return isFinished(call);
}
