import type { RunContext } from '../tools/context.ts';
import { configError, GuardrailError, type GuardrailStage } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { GRACE_MS, type Scope } from './scope.ts';

interface AnyGuardrail<Value, Context> {
  name: string;
  check: (value: Value, ctx: Context) => unknown;
}

export interface Guarded<Value> {
  value: Value;
  replaced: boolean;
  /** The message for the model, when a tool guardrail rejected the value. */
  rejection?: string;
}

function verdictOf(
  scope: Scope,
  answer: unknown,
  name: string,
  stage: GuardrailStage,
): 'allow' | 'block' | 'replace' | 'reject' {
  if (answer === undefined || answer === null) return 'allow';
  const isTool = stage.startsWith('tool');
  if (isObject(answer)) {
    if (answer.block !== undefined && answer.block !== false) return 'block';
    if (isTool && answer.reject !== undefined && answer.reject !== false) return 'reject';
    if ('replace' in answer) return 'replace';
  }
  // Anything else might have been meant to block, so it must not pass.
  const error = configError(
    `Guardrail "${name}" must return nothing, {block: reason}${isTool ? ', {reject: message}' : ''} or {replace: value}.`,
  );
  scope.run.callbackErrors.add(error);
  throw error;
}

/** Runs guardrails in order, each on what the one before left. A block throws. */
export async function guard<Value, Context extends RunContext & { callId?: string }>(
  scope: Scope,
  stage: GuardrailStage,
  guardrails: readonly AnyGuardrail<Value, Context>[],
  value: Value,
  ctx: Context,
): Promise<Guarded<Value>> {
  let replaced = false;
  const calling = { graceMs: stage === 'tool_output' ? GRACE_MS : 0 };
  for (const guardrail of guardrails) {
    const { name } = guardrail;
    const began = performance.now();
    const answer = await scope.callUser(`Guardrail "${name}"`, () => guardrail.check(value, ctx), calling);
    const verdict = verdictOf(scope, answer, name, stage);
    scope.record({ type: 'guardrail_checked', stage, name, verdict, call: ctx.callId });
    scope.notify('guardrail', { stage, name, verdict, durationMs: performance.now() - began, callId: ctx.callId });
    const fields = answer as { block: string; reject: string; replace: Value };
    if (verdict === 'block') throw Object.assign(new GuardrailError(name, stage, fields.block), { subject: name });
    if (verdict === 'reject') return { value, replaced, rejection: fields.reject };
    if (verdict === 'replace') [value, replaced] = [fields.replace, true];
  }
  return { value, replaced };
}
