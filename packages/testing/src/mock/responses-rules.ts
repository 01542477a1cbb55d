// What the Responses API refuses. These rules are written apart from the runtime's own, so that they can catch it out.
import type { Item, JsonObject, ToolDefinition } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { checkResponsesModel } from './model-rules.ts';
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
  'access_programs background background_options image moderation storage_routing ' +
    'context_management conversation include input instructions max_output_tokens max_tool_calls metadata model ' +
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
  additional_tools: words('id role tools type'),
  compaction: words('encrypted_content id type'),
  web_search_call: words('action id results status type'),
  file_search_call: words('id queries results status type'),
  code_interpreter_call: words('code container_id id outputs status type'),
  computer_call: words('action actions call_id id pending_safety_checks status type'),
  computer_call_output: words('acknowledged_safety_checks call_id id output status type'),
  shell_call: words('action call_id caller environment id status type'),
  shell_call_output: words('call_id caller id max_output_length output status type'),
  apply_patch_call: words('call_id caller id operation status type'),
  apply_patch_call_output: words('call_id caller id output status type'),
  mcp_list_tools: words('error id server_label tools type'),
  mcp_call: words('approval_request_id arguments error id name output server_label status type'),
  mcp_approval_request: words('arguments id name server_label type'),
  mcp_approval_response: words('approval_request_id approve id reason type'),
  program: words('call_id code fingerprint id type'),
  program_output: words('call_id id result status type'),
};
const TOOL_KEYS: Record<string, Set<string>> = {
  function: words('allowed_callers async defer_loading description name output_schema parameters strict type'),
  custom: words('allowed_callers async defer_loading description format name type'),
  namespace: words('description name tools type'),
  tool_search: words('description execution parameters type'),
  web_search: words(
    'external_web_access filters image_settings search_content_types search_context_size type user_location',
  ),
  file_search: words('filters max_num_results ranking_options type vector_store_ids'),
  code_interpreter: words('allowed_callers container type'),
  image_generation: words(
    'action background input_fidelity input_image_mask model moderation output_compression output_format partial_images quality size type',
  ),
  mcp: words(
    'allowed_callers allowed_tools authorization connector_id defer_loading headers require_approval server_description server_label server_url tunnel_id type',
  ),
  shell: words('allowed_callers environment type'),
  apply_patch: words('allowed_callers type'),
  computer: words('type'),
  computer_use_preview: words('display_height display_width environment type'),
  programmatic_tool_calling: words('type'),
};
const PAIRED = words(
  'function_call custom_tool_call shell_call local_shell_call apply_patch_call computer_call tool_search_call',
);
/** Which names are reserved differs by model. This one is known. */
const RESERVED_NAMES = words('python');
const MAX_OUTPUT_LENGTH = 10_485_760;
const MAX_IMAGE_LENGTH = 20_971_520;
const MIN_COMPACT_THRESHOLD = 1_000;

function checkKeys(what: string, object: JsonObject, allowed: Set<string> | undefined): void {
  const unknown = Object.keys(object).find((key) =>
    allowed ? !allowed.has(key) : key === 'created_by' || key === 'provider_data',
  );
  if (unknown) refuse(`Unknown parameter: '${unknown}' on ${what}.`, 400, 'unknown_parameter');
}

function checkTool(tool: ToolDefinition, taken: Set<unknown>): void {
  checkKeys(`a tool of type '${tool.type}'`, tool, TOOL_KEYS[tool.type]);
  if (tool.type === 'mcp' && !(tool.server_url ?? tool.connector_id ?? tool.tunnel_id))
    refuse("An MCP tool needs one of 'server_url', 'connector_id' and 'tunnel_id'.");
  if (!['function', 'custom', 'namespace'].includes(tool.type)) return;
  checkName(tool.name, tool.type === 'namespace' ? 64 : 128);
  if (taken.has(tool.name)) refuse(`Duplicate tool name '${tool.name}'.`);
  taken.add(tool.name);
  if (tool.type === 'function' && tool.parameters) checkSchema(tool.name!, tool.parameters, tool.strict === true);
  if (tool.type !== 'namespace') return;
  if (typeof tool.description !== 'string' || !tool.tools?.length)
    refuse(`Namespace '${tool.name}' needs a description and tools.`);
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
  const reserved = tools.find((tool) => tool.type === 'function' && RESERVED_NAMES.has(tool.name!));
  if (reserved) refuse(`The function name '${reserved.name}' is reserved for use by this model.`);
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

/** What can be judged of an item by itself. */
function checkShape(item: Item): void {
  const { type = 'message', output } = item;
  checkKeys(`an item of type '${type}'`, item, ITEM_KEYS[type]);
  if (typeof item.call_id === 'string' && !/^.{1,64}$/s.test(item.call_id))
    refuse("Invalid 'call_id': it must have 1 to 64 characters.");
  if (type === 'function_call' || type === 'custom_tool_call') checkName(item.name, 128);
  const texts: unknown[] = Array.isArray(output) ? output.map((part: JsonObject) => part.text) : [output];
  if (texts.some((text) => typeof text === 'string' && text.length > MAX_OUTPUT_LENGTH))
    refuse("Invalid 'output': string too long.");
  const images = [output, item.content].flat().map((part) => (isObject(part) ? part.image_url : undefined));
  if (type !== 'computer_call_output' && images.some((url) => typeof url === 'string' && url.length > MAX_IMAGE_LENGTH))
    refuse("Invalid 'image_url': string too long.", 400, 'string_above_max_length');
  if (
    type === 'function_call' &&
    [item.arguments, item.call_id].some((it) => it !== undefined && typeof it !== 'string')
  )
    refuse("Invalid type for a function call's 'arguments' or 'call_id': expected a string.", 400, 'invalid_type');
  if (type === 'computer_call' && 'action' in item && 'actions' in item)
    refuse("A computer call takes one of 'action' and 'actions'.");
  if (type === 'additional_tools' || (type === 'tool_search_output' && item.execution === 'client'))
    for (const tool of (item.tools ?? []) as ToolDefinition[]) checkTool(tool, new Set());
}

/** A call must come back in the namespace that it went out in, with or without its item id. */
function checkNamespaces(input: readonly Item[], tools: ToolDefinition[], issued: ReadonlyMap<string, Issued>): void {
  const declared = new Set(tools.filter((it) => it.type === 'namespace' || it.defer_loading).map((it) => it.name));
  const keyOf = (call: Item): string => `${call.call_id} ${call.name}`;
  const bare = new Set(input.filter((item) => item.call_id && item.name && !item.id && !item.namespace).map(keyOf));
  if (declared.size === 0 || bare.size === 0) return;
  for (const { item } of issued.values())
    if (item.namespace && declared.has(item.namespace) && bare.has(keyOf(item)))
      refuse(`Missing namespace for function_call '${item.name}'.`);
}

function checkItem(
  item: Item,
  next: Item | undefined,
  ids: Set<string>,
  issued: ReadonlyMap<string, Issued>,
  stored: boolean,
): void {
  const { id, type = 'message' } = item;
  checkShape(item);
  if (id === undefined) return;
  if (ids.has(id)) refuse(`Duplicate item found with id ${id}.`);
  ids.add(id);
  if (type === 'function_call' && !id.startsWith('fc'))
    refuse(`Invalid 'id': '${id}'. Expected an ID that begins with 'fc'.`);
  const known = issued.get(id);
  if (known && item.encrypted_content && item.encrypted_content !== known.item.encrypted_content)
    refuse('The encrypted content could not be verified.', 400, 'invalid_encrypted_content');
  if (type === 'reasoning') {
    if (!stored && !item.encrypted_content)
      refuse(`Item with id '${id}' not found. Items are not persisted when store is false.`, 404);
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
  for (const { type, call_id } of open.values())
    if (type !== 'mcp_approval_request') refuse(`No tool output found for ${type!.replaceAll('_', ' ')} ${call_id}.`);
  const unanswered = Array.from(open.values(), (request) => request.id).join(', ');
  if (unanswered) refuse(`The following MCP approval requests do not have an approval: ${unanswered}`);
}

/** `earlier` is what the server holds of the conversation. */
export function checkResponsesRequest(
  body: JsonObject,
  input: readonly Item[],
  earlier: readonly Item[],
  issued: ReadonlyMap<string, Issued>,
): void {
  checkKeys('the request', body, REQUEST_KEYS);
  if (typeof body.model !== 'string') refuse("Missing required parameter: 'model'.");
  if (body.conversation && body.previous_response_id)
    refuse("'conversation' and 'previous_response_id' are mutually exclusive.");
  const tools = (body.tools ?? []) as ToolDefinition[];
  checkTools(tools, body.tool_choice);
  if (tools.some((tool) => tool.type === 'computer_use_preview') && body.truncation !== 'auto')
    refuse("The computer_use_preview tool requires truncation 'auto'.");
  const format = (body.text as { format?: JsonObject } | undefined)?.format;
  if (format?.type === 'json_schema') checkSchema(format.name as string, format.schema, format.strict === true);
  for (const { compact_threshold: threshold } of (body.context_management ?? []) as { compact_threshold: number }[])
    if (threshold < MIN_COMPACT_THRESHOLD) refuse("Invalid 'compact_threshold': integer below minimum value.");
  const ids = new Set(earlier.flatMap((item) => item.id ?? []));
  for (const [index, item] of input.entries()) checkItem(item, input[index + 1], ids, issued, body.store !== false);
  checkNamespaces(input, tools, issued);
  checkPairs([...earlier, ...input]);
  checkResponsesModel(body, input, tools);
}
