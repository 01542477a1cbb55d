import type { Item } from '../items.ts';
import type { CallKind } from './call-kind.ts';
import { computerCalls } from './computer.ts';
import { customCalls } from './custom.ts';
import { functionCalls } from './function.ts';
import { mcpApprovalCalls } from './hosted-mcp.ts';
import { patchCalls } from './patch.ts';
import { searchCalls } from './search.ts';
import { shellCalls } from './shell.ts';
import { qualifiedName } from './tool.ts';

/** Every type of item that asks the client for an answer. A new kind of tool adds one line here. */
const KINDS = new Map<string | undefined, CallKind>([
  ['function_call', functionCalls],
  ['custom_tool_call', customCalls],
  ['tool_search_call', searchCalls],
  ['shell_call', shellCalls],
  ['apply_patch_call', patchCalls],
  ['computer_call', computerCalls],
  ['mcp_approval_request', mcpApprovalCalls],
]);
const OUTPUT_TYPES = new Set([...KINDS.values()].map((kind) => kind.outputType));

export const isCall = (item: Item): boolean => KINDS.has(item.type);
export const isCallOutput = (item: Item): boolean => OUTPUT_TYPES.has(item.type!);
export const kindOf = (call: Item): CallKind => KINDS.get(call.type)!;

/** The id that ties a call to its output. Hosted searches have none and pair by position. */
export function pairId(item: Item): string {
  if (item.type === 'mcp_approval_request') return item.id!;
  if (item.type === 'mcp_approval_response') return item.approval_request_id as string;
  return item.execution === 'server' ? '' : (item.call_id ?? '');
}

/** Whether the provider answers this call itself. */
export function isServerCall(call: Item, response: readonly Item[]): boolean {
  if (call.type === 'tool_search_call') return call.execution !== 'client';
  if (call.type !== 'shell_call') return false;
  const environment = call.environment as { type: string } | null | undefined;
  if (environment && environment.type !== 'local') return true;
  return response.some((item) => item.type === 'shell_call_output' && item.call_id === call.call_id);
}

/** Identifies a tool within an agent. Built-in kinds cannot collide with the names that users choose. */
export function toolKey(callType: string, tool: { name?: string; namespace?: string | undefined }): string {
  if (callType === 'function_call' || callType === 'custom_tool_call') return qualifiedName(tool);
  return `#${tool.namespace ? `mcp.${tool.namespace}` : tool.name}`;
}

export const keyOfCall = (call: Item): string => toolKey(call.type!, kindOf(call).target(call));
