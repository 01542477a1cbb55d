// The kinds of call, and what can be asked of any item through them.
import { isMessage, type Item, qualifiedName } from './items.ts';
import { computerCalls } from './kinds/computer.ts';
import { customCalls } from './kinds/custom.ts';
import { functionCalls, jsonArguments } from './kinds/function.ts';
import type { CallKind, SafetyCheck } from './kinds/kind.ts';
import { mcpApprovalCalls } from './kinds/mcp-approval.ts';
import { patchCalls } from './kinds/patch.ts';
import { searchCalls } from './kinds/search.ts';
import { shellCalls } from './kinds/shell.ts';

/** Every type of item that asks the client for an answer. A new kind of tool adds its codec here. */
export const CALL_KINDS: readonly CallKind[] = [
  functionCalls,
  customCalls,
  searchCalls,
  shellCalls,
  patchCalls,
  computerCalls,
  mcpApprovalCalls,
];
const BY_CALL = new Map<string | undefined, CallKind>(CALL_KINDS.map((kind) => [kind.callType, kind]));
const BY_OUTPUT = new Map<string | undefined, CallKind>(CALL_KINDS.map((kind) => [kind.outputType, kind]));

/** Whether the item is a call to a tool: a function, a custom tool, a search, a shell, a patch or a computer. */
export const isCall = (item: Item): boolean => BY_CALL.has(item.type);
/** Whether the item is the result of such a call. */
export const isCallOutput = (item: Item): boolean => BY_OUTPUT.has(item.type);
/** The kind of a call or of its output. */
export const kindOf = (item: Item): CallKind => BY_CALL.get(item.type) ?? BY_OUTPUT.get(item.type)!;

/** For the type of a call to a tool that its user names, the `type` of that tool's definition. */
export const namedTypeOf = (callType: string | undefined): CallKind['namedType'] => BY_CALL.get(callType)?.namedType;

export const safetyChecksOf = (call: Item): SafetyCheck[] => kindOf(call).safetyChecks?.of(call) ?? [];

/** The id that ties a call to its output. Hosted searches have none and pair by position. */
export const pairId = (item: Item): string =>
  kindOf(item)?.pairId?.(item) ?? (item.execution === 'server' ? '' : (item.call_id ?? ''));

/** Whether this item of a response awaits an answer from us, and not from the provider. */
export function isLocalCall(item: Item, response: readonly Item[]): boolean {
  const kind = BY_CALL.get(item.type);
  return kind !== undefined && !kind.isHosted?.(item, response);
}

/** Whether the model wrote this item, as opposed to the user or a tool. */
export function isFromModel(item: Item): boolean {
  if (isMessage(item)) return item.role === 'assistant';
  if (isCallOutput(item)) return kindOf(item).isHosted?.(item, []) ?? false;
  return item.type !== 'additional_tools' && !item.type!.endsWith('_call_output');
}

/** Identifies a tool within an agent. Built-in kinds cannot collide with the names that users choose. */
export function toolKey(callType: string, tool: { name?: string; namespace?: string | undefined }): string {
  if (namedTypeOf(callType)) return qualifiedName(tool);
  return `#${tool.namespace ? `mcp.${tool.namespace}` : tool.name}`;
}

export function keyOfCall(call: Item): string {
  const kind = kindOf(call);
  return kind.namedType ? qualifiedName(call) : toolKey(call.type!, kind.target(call));
}

/** Equal for two calls that asked the same and got the same. */
export const keyOfResult = (call: Item, { output }: Item): string =>
  JSON.stringify([keyOfCall(call), argumentsOf(call), output]);

export const nameOfCall = (call: Item): string => qualifiedName(kindOf(call).target(call));

/** The arguments of a call of any type, or their raw form when they cannot be read. */
export function argumentsOf(item: Item): unknown {
  try {
    if (isCall(item)) return kindOf(item).arguments(item);
    return item.type === 'mcp_call' ? jsonArguments(item) : (item.action ?? item.queries ?? item.code);
  } catch {
    return item.arguments;
  }
}
