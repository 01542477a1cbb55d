// What particular models refuse, told by their names. The wording is the provider's, as its users have quoted it.
import type { Item, JsonObject, ToolDefinition } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import type { ChatMessage } from './chat-rules.ts';
import { refuse } from './refusal.ts';

const RESERVED_NAMESPACES = (
  'api_tool browser collaboration computer container file_search functions image_gen multi_tool_use python ' +
  'python_user_visible submodel_delegator terminal tool_search web'
).split(' ');

const isSystem = ({ role }: { role?: unknown }): boolean => role === 'system' || role === 'developer';

/** Qwen's chat template raises this on whichever server it runs. */
function checkSystemMessages(model: string, messages: readonly { role?: unknown }[]): void {
  if (/qwen/i.test(model) && messages.slice(1).some(isSystem)) refuse('System message must be at the beginning.');
}

function isObjectText(text: unknown): boolean {
  try {
    return isObject(JSON.parse(text as string));
  } catch {
    return false;
  }
}

/** vLLM and llama.cpp parse past calls for the chat template. OpenAI does not. */
function checkArguments(model: string, calls: readonly { arguments?: unknown }[]): void {
  if (!model.startsWith('gpt-') && !calls.every((call) => isObjectText(call.arguments)))
    refuse('Failed to parse tool call arguments as JSON.');
}

export function checkResponsesModel(body: JsonObject, input: readonly Item[], tools: readonly ToolDefinition[]): void {
  const model = body.model as string;
  if (/^gpt-[34]/.test(model) && (body.include as string[] | undefined)?.includes('reasoning.encrypted_content'))
    refuse('Encrypted content is not supported with this model.');
  if (model.endsWith('-nano') && tools.some((tool) => tool.type === 'tool_search'))
    refuse(`Tool 'tool_search' is not supported with ${model}.`);
  const reserved = tools.find((tool) => tool.type === 'namespace' && RESERVED_NAMESPACES.includes(tool.name!));
  if (reserved) {
    const { name, tools: members } = reserved;
    refuse(
      `Invalid Value: 'tools'. Function '${name}.${members![0]!.name}' is not allowed in reserved namespace '${name}'.`,
    );
  }
  checkSystemMessages(model, body.instructions ? [{ role: 'system' }, ...input] : input);
  checkArguments(
    model,
    input.filter((item) => item.type === 'function_call'),
  );
}

export function checkChatModel(body: JsonObject, messages: readonly ChatMessage[]): void {
  const model = body.model as string;
  if (model.startsWith('gpt-6-astra') && body.reasoning_effort === 'none')
    refuse("Unsupported value: 'reasoning_effort' does not support 'none' with this model.", 400, 'unsupported_value');
  if (model.startsWith('mistral-') && messages.at(-1)!.role === 'assistant')
    refuse('Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant');
  if (/^deepseek-(chat|reasoner|v\d)/.test(model)) {
    const format = (body.response_format as JsonObject | undefined)?.type;
    if (format === 'json_schema') refuse('This response_format type is unavailable now');
    const part = messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .find((it) => it.type !== 'text');
    if (part) refuse(`Failed to deserialize the JSON body: unknown variant \`${part.type}\`, expected \`text\``);
  }
  checkSystemMessages(model, messages);
  checkArguments(
    model,
    messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function)),
  );
}
