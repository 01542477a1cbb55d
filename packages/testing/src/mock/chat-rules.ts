// What Chat Completions servers refuse. These rules are written apart from the adapter, so that they can catch it out.
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { checkChatModel } from './model-rules.ts';
import { checkName, refuse } from './refusal.ts';
import { checkSchema } from './schema-rules.ts';

export interface ChatCall {
  id: string;
  type: string;
  function: { name: string; arguments: string };
}

export interface ChatMessage {
  role: string;
  content?: string | { type: string; text?: string; [field: string]: unknown }[] | null;
  tool_calls?: ChatCall[];
  tool_call_id?: string;
  reasoning_content?: string;
}

export interface ChatTool {
  type: string;
  function: { name: string; parameters?: unknown; strict?: boolean };
}

const REQUEST_KEYS = (
  'audio frequency_penalty logit_bias logprobs max_completion_tokens max_tokens messages metadata modalities model n ' +
  'parallel_tool_calls prediction presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention ' +
  'reasoning_effort response_format safety_identifier seed service_tier stop store stream stream_options temperature ' +
  'tool_choice tools top_logprobs top_p user verbosity web_search_options'
).split(' ');
/** The reasoning fields are not OpenAI's, but the servers that write them take them back. */
const ASSISTANT_KEYS = 'audio refusal tool_calls extra_content reasoning reasoning_content reasoning_details';
const ROLES = new Map([
  ['system', { keys: [], parts: ['text'] }],
  ['developer', { keys: [], parts: ['text'] }],
  ['user', { keys: [], parts: ['text', 'image_url', 'input_audio', 'file'] }],
  ['assistant', { keys: ASSISTANT_KEYS.split(' '), parts: ['text', 'refusal', 'thinking'] }],
  ['tool', { keys: ['tool_call_id'], parts: ['text'] }],
]);

function checkKeys(value: object, known: readonly string[], where: string): void {
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown) refuse(`Unknown parameter: '${unknown}' in ${where}.`, 400, 'unknown_parameter');
}

function checkTools(body: JsonObject): void {
  const tools = body.tools as ChatTool[] | undefined;
  if (!tools) {
    for (const key of ['tool_choice', 'parallel_tool_calls'])
      if (key in body) refuse(`'${key}' is only allowed when 'tools' are specified.`);
    return;
  }
  if (tools.length < 1 || tools.length > 128) refuse("Invalid 'tools': it must have 1 to 128 elements.");
  const names = new Set<unknown>();
  for (const tool of tools) {
    if (tool.type !== 'function' || !isObject(tool.function)) refuse(`Unsupported tool of type '${tool.type}'.`);
    checkKeys(tool, ['type', 'function'], 'a tool');
    checkKeys(tool.function, ['name', 'description', 'parameters', 'strict'], 'a function');
    const { name, parameters, strict } = tool.function;
    checkName(name, 64);
    if (names.has(name)) refuse(`Duplicate tool name '${name}'.`);
    names.add(name);
    if (parameters) checkSchema(name, parameters, strict === true);
  }
  const choice = body.tool_choice;
  const chosen = isObject(choice) ? ((choice.allowed_tools as JsonObject | undefined)?.tools ?? [choice]) : [];
  for (const tool of chosen as Partial<ChatTool>[])
    if (!names.has(tool.function?.name)) refuse(`Tool choice '${tool.function?.name}' not found in 'tools'.`);

  const version = Number(/^gpt-(\d(?:\.\d)?)(?!\d)/.exec(body.model as string)?.[1]);
  const effort = body.reasoning_effort ?? (version >= 5.6 ? 'medium' : 'none');
  if (version >= 5.4 && effort !== 'none')
    refuse("Function tools with reasoning_effort are not supported. Use /v1/responses, or set it to 'none'.");
}

function checkMessage(message: ChatMessage, ids: RegExp, reasonings: ReadonlyMap<string, string>): void {
  const { role, content, tool_calls: calls } = message;
  const { keys, parts } = ROLES.get(role) ?? refuse(`Invalid role '${role}'.`);
  checkKeys(message, ['role', 'content', 'name', ...keys], `a message of role '${role}'`);
  if (content == null && !calls && !('refusal' in message)) refuse(`A message of role '${role}' has no 'content'.`);
  if (Array.isArray(content) && (content.length === 0 || content.some((part) => !parts.includes(part.type))))
    refuse(`The content of a message of role '${role}' takes one or more parts of type ${parts.join(', ')}.`);
  if (calls?.length === 0) refuse("Invalid 'tool_calls': empty array.");
  for (const call of calls ?? []) {
    checkKeys(call, ['id', 'type', 'function', 'extra_content'], 'a tool call');
    if (!ids.test(call.id ?? '')) refuse(`Invalid tool call id '${call.id}': it must match ${ids.source}.`);
    if (call.type !== 'function' || typeof call.function?.arguments !== 'string') refuse('Invalid tool call.');
    checkName(call.function.name, 64);
    if (reasonings.has(call.id) && message.reasoning_content !== reasonings.get(call.id))
      refuse("The 'reasoning_content' of a message with tool calls must be passed back.");
  }
}

function checkPairs(messages: readonly ChatMessage[]): void {
  let open = new Set<string | undefined>();
  for (const { role, tool_calls: calls = [], tool_call_id: id } of [...messages, { role: 'end' }]) {
    if (role === 'tool') {
      if (!open.delete(id)) refuse(`A message of role 'tool' must answer a preceding tool call, and '${id}' does not.`);
      continue;
    }
    if (open.size > 0) refuse(`These tool calls are not followed by their tool messages: ${[...open].join(', ')}.`);
    open = new Set(calls.map((call) => call.id));
    if (open.size < calls.length) refuse('Two tool calls of one message have the same id.');
  }
}

/** `reasonings` holds the reasoning that the server wrote beside each of its calls, by the call's id. */
export function checkChatRequest(body: JsonObject, reasonings: ReadonlyMap<string, string>): void {
  checkKeys(body, REQUEST_KEYS, 'the request');
  if (typeof body.model !== 'string') refuse("Missing required parameter: 'model'.");
  if (!Array.isArray(body.messages) || body.messages.length === 0) refuse("Invalid 'messages': it must not be empty.");
  if (body.stream_options && !body.stream) refuse("'stream_options' is only allowed when 'stream' is true.");
  checkTools(body);
  const format = (body.response_format as { json_schema?: JsonObject } | undefined)?.json_schema;
  if (format) checkSchema(format.name as string, format.schema, format.strict === true);
  const ids = body.model.startsWith('gpt-')
    ? /^.{1,40}$/
    : body.model.startsWith('mistral-')
      ? /^[a-zA-Z0-9]{9}$/
      : /^.+$/;
  for (const message of body.messages as ChatMessage[]) checkMessage(message, ids, reasonings);
  checkPairs(body.messages as ChatMessage[]);
  checkChatModel(body, body.messages as ChatMessage[]);
}
