// The stages of the pipeline that look at a call's arguments: parsing and input guardrails.
import { configError, messageOf, ToolError } from '../errors.ts';
import type { Item } from '../items.ts';
import { isSameJson, isTooDeep, toJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { cameThrough, isSameValue, jsonForEdit, withFieldsOf } from '../schema/values.ts';
import { kindOf } from '../tools/calls.ts';
import { type LocalTool, qualifiedName, type ToolContext } from '../tools/tool.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';

/** `json` is what is saved and shown; `value` is what the tool gets. `changed` says that they are not the model's. */
export interface Arguments {
  json: unknown;
  value: unknown;
  changed: boolean;
  problem?: undefined;
}
export type Screened = Arguments | { problem: string; status: 'failed' | 'rejected'; error?: unknown };

/** Validates the model's arguments, or `given` in their place. */
export async function parseArguments(tool: LocalTool, item: Item, given?: unknown): Promise<Screened> {
  const invalid = (why: string, error?: unknown): Screened => ({
    error,
    problem: `Invalid arguments for "${qualifiedName(tool)}": ${why}`,
    status: 'failed',
  });
  let json: unknown;
  try {
    json = given === undefined ? kindOf(item).arguments(item) : toJson(given);
  } catch (error) {
    return invalid(messageOf(error));
  }
  if (isTooDeep(json)) return invalid(`they are nested more than ${LIMITS.jsonDepth} levels deep`);
  try {
    const parsed = await tool.parse(json);
    return parsed.problem === undefined
      ? { json: parsed.json, value: parsed.value, changed: given !== undefined }
      : invalid(parsed.problem, parsed.error);
  } catch (error) {
    if (error instanceof ToolError) return { problem: error.message, status: 'rejected' };
    throw error;
  }
}

/**
 * The same arguments with their defaults written out, so that a later execution runs with exactly these. Nothing,
 * where the schema would refuse or transform a default that is written out.
 */
export async function pinned(tool: LocalTool, item: Item, args: Arguments): Promise<Arguments | undefined> {
  if (isTooDeep(args.value)) return undefined;
  const json = toJson(withFieldsOf(args.json, args.value));
  if (isSameJson(json, args.json)) return args;
  const again = await parseArguments(tool, item, json);
  return again.problem === undefined && isSameValue(again.value, args.value) ? again : undefined;
}

export async function guardArguments(
  frame: Frame,
  tool: LocalTool,
  item: Item,
  args: Screened,
  ctx: ToolContext,
): Promise<Screened> {
  const { inputGuardrails } = tool.options;
  if (!inputGuardrails || args.problem !== undefined) return args;
  // Copied first, since a guardrail may change the value in place.
  const json = toJson(args.json);
  const { value, replaced, rejection } = await guard(frame, 'tool_input', inputGuardrails, args.value, ctx);
  if (rejection !== undefined) return { problem: rejection, status: 'rejected' };
  if (!replaced) return args;
  // A replacement is saved and read back like any other arguments, so it passes the schema too.
  const before = await parseArguments(tool, item, json);
  if (before.problem !== undefined) return before;
  const result = await parseArguments(tool, item, jsonForEdit(json, before.value, value) ?? null);
  if (result.problem !== undefined || cameThrough(value, result.value)) return result;
  throw configError(
    `An input guardrail of "${qualifiedName(tool)}" replaced what the schema transforms, so the transform would apply twice. Reject the call instead, or move the transform into execute.`,
  );
}

export async function needsApproval(
  frame: Frame,
  tool: LocalTool,
  args: Arguments,
  ctx: ToolContext,
): Promise<boolean | string> {
  const { onApproval, needsApproval: test = onApproval !== undefined } = tool.options;
  if (typeof test === 'boolean') return test;
  const answer: unknown = await frame.ask(`needsApproval of "${qualifiedName(tool)}"`, () => test(args.value, ctx));
  // A predicate that forgot to answer must not let the call through.
  return (answer as { reason?: string } | undefined)?.reason || Boolean(answer ?? true);
}
