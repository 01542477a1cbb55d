// The stages of the pipeline that look at a call's arguments: parsing and input guardrails.
import { messageOf, ToolError } from '../errors.ts';
import type { Item } from '../items.ts';
import { isTooDeep, toJson } from '../json.ts';
import { LIMITS } from '../limits.ts';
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
export type Screened = Arguments | { problem: string; status: 'failed' | 'rejected' };

/** Validates the model's arguments, or `given` in their place. */
export async function parseArguments(tool: LocalTool, item: Item, given?: unknown): Promise<Screened> {
  const invalid = (why: string): Screened => ({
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
      : invalid(parsed.problem);
  } catch (error) {
    if (error instanceof ToolError) return { problem: error.message, status: 'rejected' };
    throw error;
  }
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
  const { value, replaced, rejection } = await guard(frame, 'tool_input', inputGuardrails, args.value, ctx);
  if (rejection !== undefined) return { problem: rejection, status: 'rejected' };
  // A replacement is saved and read back like any other arguments, so it passes the schema too.
  return replaced ? parseArguments(tool, item, value ?? null) : args;
}

export async function needsApproval(
  frame: Frame,
  tool: LocalTool,
  args: Arguments,
  ctx: ToolContext,
): Promise<boolean> {
  const { needsApproval: test = false } = tool.options;
  return typeof test === 'boolean'
    ? test
    : Boolean(await frame.ask(`needsApproval of "${qualifiedName(tool)}"`, () => test(args.value, ctx)));
}
