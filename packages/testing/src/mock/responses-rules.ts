// What the Responses API refuses. These rules are written apart from the runtime's own, so that they can catch it out.
import type { Item, ToolDefinition } from 'turnloop/core';
import { isObject, type JsonObject } from 'turnloop/internal';
import { checkName, refuse } from './refusal.ts';
import { checkSchema } from './schema-rules.ts';

/** What the server remembers of the items that it wrote, by id. */
export interface Issued {
  item: Item;
  /** For reasoning, the item after it. For other items, the reasoning before them. */
  follower?: string | undefined;
  reasoning?: string | undefined;
}

const words = (text: string): Set<string> => new Set(text.split(' '));
const REQUEST_KEYS = words(
  'background context_management conversation include input instructions max_output_tokens max_tool_calls metadata model ' +
    'parallel_tool_calls previous_response_id prompt prompt_cache_key prompt_cache_options prompt_cache_retention reasoning ' +
    'safety_identifier service_tier store stream stream_options temperature text tool_choice tools top_logprobs top_p truncation user',
);
const ITEM_KEYS: Record<string, Set<string>> = {
  message: words('content id phase role status type'),
  reasoning: words('content encrypted_content id status summary type'),
  function_call: words('arguments async call_id caller id name namespace status type'),
  function_call_output: words('call_id caller id name namespace output status type'),
  custom_tool_call: words('async call_id caller id input name namespace status type'),
  custom_tool_call_output: words('call_id caller id output type'),
  tool_search_call: words('arguments call_id execution id status type'),
  tool_search_output: words('call_id execution id status tools type'),
  image_generation_call: words('background id output_format quality result revised_prompt size status type'),
};
const PAIRED = words('function_call custom_tool_call shell_call apply_patch_call computer_call tool_search_call');

function checkTool(tool: ToolDefinition, taken: Set<unknown>): void {
  if (!['function', 'custom', 'namespace'].includes(tool.type)) return;
  checkName(tool.name, tool.type === 'namespace' ? 64 : 128);
  if (taken.has(tool.name)) refuse(`Duplicate tool name '${tool.name}'.`);
  taken.add(tool.name);
  if (tool.type === 'function' && tool.parameters) checkSchema(tool.name!, tool.parameters, tool.strict === true);
  if (tool.type !== 'namespace') return;
  if (typeof tool.description !== 'string' || !tool.tools?.length)
    refuse(`Namespace '${tool.name}' needs a description and tools.`);
  if ('defer_loading' in tool) refuse(`Unknown parameter: 'defer_loading' on namespace '${tool.name}'.`);
  const members = new Set();
  for (const member of tool.tools) {
    if (member.type !== 'function' && member.type !== 'custom')
      refuse(`Namespace '${tool.name}' holds a tool of type '${member.type}'.`);
    checkTool(member, members);
  }
}

function checkTools(tools: ToolDefinition[], choice: unknown): void {
  const taken = new Set();
  for (const tool of tools) checkTool(tool, taken);
  const all = tools.flatMap((tool) => tool.tools ?? [tool]);
  const search = tools.find((tool) => tool.type === 'tool_search');
  const defers = all.some((tool) => tool.defer_loading);
  if (defers && !search) refuse('Deferred tools require tools.tool_search.');
  if (search && search.execution !== 'client' && !defers)
    refuse('tools.tool_search requires at least one deferred tool.');
  if (
    isObject(choice) &&
    /^(function|custom)$/.test(choice.type as string) &&
    !all.some((it) => it.name === choice.name && !it.defer_loading)
  ) {
    refuse(`Tool choice '${choice.name as string}' not found in 'tools' parameter.`);
  }
}

function checkItem(
  item: Item,
  next: Item | undefined,
  ids: Set<string>,
  issued: ReadonlyMap<string, Issued>,
  stored: boolean,
): void {
  const { id, type = 'message' } = item;
  const unknown = Object.keys(item).find(
    (key) => key === 'created_by' || key === 'provider_data' || ITEM_KEYS[type]?.has(key) === false,
  );
  if (unknown) refuse(`Unknown parameter: '${unknown}' on an item of type '${type}'.`, 400, 'unknown_parameter');
  if (typeof item.call_id === 'string' && !/^.{1,64}$/s.test(item.call_id))
    refuse("Invalid 'call_id': it must have 1 to 64 characters.");
  if (typeof item.output === 'string' && item.output.length > 10_485_760) refuse("Invalid 'output': string too long.");
  if (type === 'computer_call' && 'action' in item && 'actions' in item)
    refuse("A computer call takes one of 'action' and 'actions'.");
  if (id === undefined) return;
  if (ids.has(id)) refuse(`Duplicate item found with id ${id}.`);
  ids.add(id);
  if (type === 'function_call' && !id.startsWith('fc'))
    refuse(`Invalid 'id': '${id}'. Expected an ID that begins with 'fc'.`);
  const known = issued.get(id);
  if (type === 'reasoning') {
    if (!stored && !item.encrypted_content)
      refuse(`Item with id '${id}' not found. Items are not persisted when store is false.`, 404);
    if (known && item.encrypted_content && item.encrypted_content !== known.item.encrypted_content) {
      refuse('The encrypted content could not be verified.', 400, 'invalid_encrypted_content');
    }
    if (known ? next?.id !== known.follower : !next?.id)
      refuse(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
  } else if (known?.reasoning && !ids.has(known.reasoning)) {
    refuse(`Item '${id}' of type '${type}' was provided without its required 'reasoning' item: '${known.reasoning}'.`);
  }
  if (known?.item.namespace && !item.namespace) refuse(`Missing namespace for function_call '${item.name}'.`);
}

function checkPairs(history: readonly Item[]): void {
  const open = new Map<string, Item>();
  for (const item of history) {
    const { type = 'message', call_id: id } = item;
    if (item.execution === 'server') continue;
    if (PAIRED.has(type)) open.set(`${type} ${id}`, item);
    if (type === 'mcp_approval_request') open.set(`${type} ${item.id}`, item);
    if (
      type === 'mcp_approval_response' &&
      !open.delete(`mcp_approval_request ${item.approval_request_id as string}`)
    ) {
      refuse(`No MCP approval request found with id ${item.approval_request_id as string}.`);
    }
    const callType = type === 'tool_search_output' ? 'tool_search_call' : type.replace(/_output$/, '');
    if (callType === type || !PAIRED.has(callType)) continue;
    const call =
      open.get(`${callType} ${id}`) ??
      refuse(`No tool call found for ${type.replaceAll('_', ' ')} with call_id ${id}.`);
    open.delete(`${callType} ${id}`);
    const accepted = ((item.acknowledged_safety_checks ?? []) as Item[]).map((check) => check.id);
    if (((call.pending_safety_checks ?? []) as Item[]).some((check) => !accepted.includes(check.id)))
      refuse('A safety check was not acknowledged.');
  }
  for (const { type, call_id, id } of open.values())
    refuse(`No tool output found for ${type!.replaceAll('_', ' ')} ${call_id ?? id}.`);
}

/** `earlier` is what the server holds of the conversation. */
export function checkResponsesRequest(
  body: JsonObject,
  input: readonly Item[],
  earlier: readonly Item[],
  issued: ReadonlyMap<string, Issued>,
): void {
  const unknown = Object.keys(body).find((key) => !REQUEST_KEYS.has(key));
  if (unknown) refuse(`Unknown parameter: '${unknown}'.`, 400, 'unknown_parameter');
  if (typeof body.model !== 'string') refuse("Missing required parameter: 'model'.");
  if (body.conversation && body.previous_response_id)
    refuse("'conversation' and 'previous_response_id' are mutually exclusive.");
  checkTools((body.tools ?? []) as ToolDefinition[], body.tool_choice);
  const format = (body.text as { format?: JsonObject } | undefined)?.format;
  if (format?.type === 'json_schema') checkSchema(format.name as string, format.schema, format.strict === true);
  const ids = new Set(earlier.flatMap((item) => item.id ?? []));
  for (const [index, item] of input.entries()) checkItem(item, input[index + 1], ids, issued, body.store !== false);
  checkPairs([...earlier, ...input]);
}
