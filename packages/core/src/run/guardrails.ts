import { configError, GuardrailError, type GuardrailStage } from '../errors.ts';
import { isMessage, type Item, type RunInput, toItems } from '../items.ts';
import { isObject } from '../json.ts';
import type { RunContext } from '../tools/tool.ts';
import { type Frame, GRACE_MS } from './frame.ts';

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

function verdictOf(answer: unknown, name: string, stage: GuardrailStage): 'allow' | 'block' | 'replace' | 'reject' {
  if (answer === undefined || answer === null) return 'allow';
  const isTool = stage.startsWith('tool');
  if (isObject(answer)) {
    if (answer.block !== undefined && answer.block !== false) return 'block';
    if (isTool && answer.reject !== undefined && answer.reject !== false) return 'reject';
    if ('replace' in answer) return 'replace';
  }
  // Anything else might have been meant to block, so it must not pass.
  throw configError(
    `Guardrail "${name}" must return nothing, {block: reason}${isTool ? ', {reject: message}' : ''} or {replace: value}.`,
  );
}

/** Runs guardrails in order, each on what the one before left. A block throws. */
export async function guard<Value, Context extends RunContext & { callId?: string }>(
  frame: Frame,
  stage: GuardrailStage,
  guardrails: readonly AnyGuardrail<Value, Context>[],
  value: Value,
  ctx: Context,
): Promise<Guarded<Value>> {
  let replaced = false;
  const graceMs = stage === 'tool_output' ? GRACE_MS : 0;
  for (const guardrail of guardrails) {
    const { name } = guardrail;
    const began = performance.now();
    const answer = await frame.ask(`Guardrail "${name}"`, () => guardrail.check(value, ctx), graceMs);
    const verdict = verdictOf(answer, name, stage);
    frame.record({ type: 'guardrail_checked', stage, name, verdict, call: ctx.callId });
    frame.notify('guardrail', { stage, name, verdict, durationMs: performance.now() - began, callId: ctx.callId });
    const fields = answer as { block: string; reject: string; replace: Value };
    if (verdict === 'block') throw new GuardrailError(name, stage, fields.block);
    if (verdict === 'reject') return { value, replaced, rejection: fields.reject };
    if (verdict === 'replace') [value, replaced] = [fields.replace, true];
  }
  return { value, replaced };
}

function asGiven(input: Item[]): RunInput {
  const [only] = input;
  const isText = input.length === 1 && isMessage(only!) && only!.role === 'user' && typeof only!.content === 'string';
  return isText ? (only!.content as string) : structuredClone(input);
}

/** The step for the `input` phase. */
export async function acceptInput(frame: Frame): Promise<void> {
  const { thread, ctx } = frame;
  const all = frame.agent.config.inputGuardrails;
  if (all.length === 0) return frame.record({ type: 'input_accepted' });
  const blocking = all.filter((guardrail) => !guardrail.parallel);
  let replacement: Item[] | undefined;
  // One at a time, so that what one removes is not saved when a later one blocks.
  for (const guardrail of blocking) {
    const { value, replaced } = await guard(frame, 'input', [guardrail], asGiven(thread.input), ctx);
    if (replaced) frame.run.journal.redactInput(thread.id, (thread.input = replacement = toItems(value)));
  }
  frame.record({ type: 'input_accepted', replacement, unchecked: blocking.length < all.length || undefined });
}

/** The guardrails that run beside the first request. */
export async function checkInParallel(frame: Frame): Promise<void> {
  const parallel = frame.agent.config.inputGuardrails.filter((guardrail) => guardrail.parallel);
  const input = asGiven(frame.thread.input);
  const checks = parallel.map(async (guardrail) => {
    if (!(await guard(frame, 'input', [guardrail], input, frame.ctx)).replaced) return;
    throw configError(`Guardrail "${guardrail.name}" cannot replace an input that is already sent. Remove "parallel".`);
  });
  await Promise.all(checks);
}
