// The stages of the pipeline that look at a call's arguments: parsing and input guardrails.
import { cameThrough, isSameValue, jsonForEdit, withFieldsOf } from '../../schema/values.ts';
import type { ToolContext } from '../../tools/context.ts';
import type { LocalTool } from '../../tools/tool.ts';
import { configError, messageOf, ToolError } from '../../util/errors.ts';
import { isSameJson, isTooDeep, toJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { kindOf } from '../../wire/calls.ts';
import { type Item, qualifiedName } from '../../wire/items.ts';
import { guard } from '../guardrails.ts';
import type { Arguments, Job } from '../job.ts';
import type { Scope } from '../scope.ts';
import { finishCall, MAY_HAVE_ACTED } from './finish.ts';

export type CheckedArguments = Arguments | { problem: string; status: 'failed' | 'rejected'; error?: unknown };

const invalid = (tool: LocalTool, why: string, error?: unknown): CheckedArguments => ({
  error,
  problem: `Invalid arguments for "${qualifiedName(tool)}": ${why}`,
  status: 'failed',
});

/** Validates the model's arguments, or `given` in their place. */
export async function parseArguments(tool: LocalTool, item: Item, given?: unknown): Promise<CheckedArguments> {
  let json: unknown;
  try {
    json = given === undefined ? kindOf(item).arguments(item) : toJson(given);
  } catch (error) {
    return invalid(tool, messageOf(error));
  }
  if (isTooDeep(json)) return invalid(tool, `they are nested more than ${LIMITS.jsonDepth} levels deep`);
  try {
    const parsed = await tool.parse(json);
    return parsed.problem === undefined
      ? { json: parsed.json, value: parsed.value, changed: given !== undefined }
      : invalid(tool, parsed.problem, parsed.error);
  } catch (error) {
    if (error instanceof ToolError) return { problem: error.message, status: 'rejected' };
    throw error;
  }
}

/** Finishes the call when its arguments are no good. */
export function usable({ scope, call }: Job, args: CheckedArguments): args is Arguments {
  if (args.problem === undefined) return true;
  if (args.error !== undefined) scope.run.toolErrors.set(call.id, args.error);
  const problem =
    call.attempts > 0 ? `${args.problem}\nAn earlier attempt was interrupted. ${MAY_HAVE_ACTED}` : args.problem;
  finishCall(scope, call, args.status, { problem });
  return false;
}

/**
 * The same arguments with their defaults written out, so that a later execution runs with exactly these. Nothing,
 * where the schema would refuse or transform a default that is written out.
 */
export async function withDefaults(tool: LocalTool, item: Item, args: Arguments): Promise<Arguments | undefined> {
  if (isTooDeep(args.value)) return undefined;
  const json = toJson(withFieldsOf(args.json, args.value));
  if (isSameJson(json, args.json)) return args;
  const again = await parseArguments(tool, item, json);
  return again.problem === undefined && isSameValue(again.value, args.value) ? again : undefined;
}

export async function guardArguments(
  scope: Scope,
  tool: LocalTool,
  item: Item,
  args: CheckedArguments,
  ctx: ToolContext,
): Promise<CheckedArguments> {
  const { inputGuardrails } = tool.options;
  if (!inputGuardrails || args.problem !== undefined) return args;
  // Copied first, since a guardrail may change the value in place.
  const json = toJson(args.json);
  const { value, replaced, rejection } = await guard(scope, 'tool_input', inputGuardrails, args.value, ctx);
  if (rejection !== undefined) return { problem: rejection, status: 'rejected' };
  return replaced ? replaceArguments(tool, item, json, value, 'An input guardrail') : args;
}

/** A replacement is saved and read back like any other arguments, so it passes the schema too. */
export async function replaceArguments(
  tool: LocalTool,
  item: Item,
  json: unknown,
  value: unknown,
  by: string,
): Promise<CheckedArguments> {
  const before = await parseArguments(tool, item, json);
  if (before.problem !== undefined) return before;
  const result = await parseArguments(tool, item, jsonForEdit(json, before.value, value) ?? null);
  if (result.problem !== undefined || cameThrough(value, result.value)) return result;
  throw configError(
    `${by} of "${qualifiedName(tool)}" replaced what the schema transforms, so the transform would apply twice. Reject the call instead, or move the transform into execute.`,
  );
}
