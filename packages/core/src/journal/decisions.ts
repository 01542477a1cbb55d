import { TurnloopError } from '../util/errors.ts';
import { isObject, isTooDeep, own, toJsonText } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { hasUnsafeInteger } from '../util/parse-json.ts';
import { kindOf } from '../wire/calls.ts';
import { savedJson, UnsendableError } from '../wire/output.ts';
import type { Decision, Interruption } from './entries.ts';
import { pendingOf, type RunView } from './view.ts';

const FIELDS: Record<string, Record<string, string | undefined>> = {
  approve: { arguments: undefined, always: 'boolean' },
  reject: { reason: 'string', always: 'boolean' },
  respond: { output: undefined },
};

function refuse(problem: string): never {
  throw new TurnloopError('invalid_decision', problem);
}

function jsonOf(decision: object): string {
  try {
    if (isTooDeep(decision)) throw new UnsendableError(`it is nested more than ${LIMITS.jsonDepth} levels deep`);
    return savedJson(decision);
  } catch (error) {
    // The value's own code, such as a toJSON, may have put a secret in its error.
    const why = error instanceof UnsendableError ? error.message : 'turning it into JSON failed with an error';
    return refuse(`A decision must be JSON, and this one is not: ${why}.`);
  }
}

/** A decision as plain JSON, after checking its shape. */
function readDecision(given: unknown): Decision {
  if (!isObject(given) || typeof given.id !== 'string' || !Object.hasOwn(FIELDS, given.decision as string)) {
    return refuse("A decision is {id, decision: 'approve' | 'reject' | 'respond'}, with the id of an interruption.");
  }
  const fields = {
    id: 'string',
    decision: 'string',
    by: 'string',
    ...FIELDS[given.decision as string],
  } as (typeof FIELDS)[string];
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(fields, key))
      refuse(
        `"${key}" is not a field of a decision to ${given.decision as string}. It takes: ${Object.keys(fields).join(', ')}.`,
      );
    if (fields[key] && typeof value !== fields[key]) refuse(`The "${key}" of a decision must be a ${fields[key]}.`);
  }
  if (given.decision === 'respond' && given.output === undefined)
    refuse('A "respond" decision needs the "output" to give the model.');
  const text = jsonOf(given);
  if (text.length > LIMITS.mediaLength) refuse(`A decision can have at most ${LIMITS.mediaLength} characters.`);
  if (hasUnsafeInteger(given))
    refuse('The decision has an integer above 2^53, which may have been rounded. Give it as a string.');
  return JSON.parse(text) as Decision;
}

function checkFit(view: RunView, decision: Decision, { kind, callId }: Interruption): void {
  const call = own(view.calls, callId);
  if ('always' in decision && decision.always && kind !== 'approval') {
    refuse(`"always" is for approvals only. Each ${kind} interruption needs a decision of its own.`);
  }
  if (view.status === 'cancelled') {
    if (decision.decision === 'approve')
      refuse('The run has ended, so its call cannot run again. Respond with what happened, or reject.');
    return;
  }
  if (decision.decision === 'respond' && callId === undefined)
    refuse('This interruption has no call to respond to. Approve or reject it.');
  if (decision.decision !== 'approve' || decision.arguments === undefined) return;
  if (kind === 'unknown_outcome' || (call && kindOf(call.item).hasFixedArguments))
    refuse('The arguments of this call cannot be changed. Approve it as it is, or reject it.');
  const isLimit = ([key, value]: [string, unknown]): boolean =>
    /^(tokens|cost|toolCalls)$/.test(key) && typeof value === 'number' && value >= 0;
  if (kind === 'budget' && !(isObject(decision.arguments) && Object.entries(decision.arguments).every(isLimit))) {
    refuse('To raise a budget, give the new limits, of 0 or more, as arguments: {tokens, cost, toolCalls}.');
  }
}

export const hasExpired = ({ expiresAt }: Interruption, now: number): boolean =>
  expiresAt !== undefined && now >= expiresAt;

/** What a decision does, whoever made it. */
const effectOf = (decision: Decision): string =>
  toJsonText([
    decision.decision,
    'arguments' in decision ? decision.arguments : 'output' in decision && decision.output,
  ]);

/** Checks all the decisions, and gives those that are new. Repeating a decision is harmless; reversing one is refused. */
export function newDecisions(view: RunView, given: readonly unknown[], now: number): Decision[] {
  const fresh = new Map<string, Decision>();
  for (const decision of given.map(readDecision)) {
    const question = own(view.waits, decision.id);
    const earlier = own(view.decided, decision.id)?.decision ?? fresh.get(decision.id);
    if (earlier) {
      if (effectOf(earlier) === effectOf(decision)) continue;
      const by = earlier.by ? ` by ${earlier.by}` : '';
      throw new TurnloopError(
        'already_decided',
        `Interruption "${decision.id}" was already decided otherwise (${earlier.decision}${by}).`,
      );
    }
    if (question?.kind !== 'question') {
      return refuse(
        `The run has no pending interruption "${decision.id}". Pending: ${
          pendingOf(view)
            .map(({ id }) => id)
            .join(', ') || 'none'
        }.`,
      );
    }
    checkFit(view, decision, question.interruption);
    if (decision.decision === 'approve' && hasExpired(question.interruption, now)) {
      const message = `Approval "${decision.id}" has expired. Resume without it: the model is told, and can ask again.`;
      throw new TurnloopError('approval_expired', message);
    }
    fresh.set(decision.id, decision);
  }
  return [...fresh.values()];
}
