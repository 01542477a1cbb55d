// Requests, responses and messages as OpenTelemetry's GenAI conventions name them.
import type { Attributes } from '@opentelemetry/api';
import type { ContentPart, Item, JsonObject, Model, ModelRequest, ModelResponse, TokenUsage } from 'turnloop/core';
import { argumentsOf, isCall, isCallOutput, isFromModel, isMessage } from 'turnloop/internal';
import { kindOf, pairId, qualifiedName, textOf } from 'turnloop/internal';

/** In characters. Every request holds the whole history, so without a bound a trace would grow quadratically. */
const MAX_TEXT = 8_000;
const MAX_MESSAGES = 64_000;

export function requestAttributes(
  model: Model,
  { settings, output, stream, conversationId }: ModelRequest,
): Attributes {
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': model.provider,
    'gen_ai.request.model': model.name,
    'gen_ai.request.temperature': settings.temperature,
    'gen_ai.request.top_p': settings.topP,
    'gen_ai.request.max_tokens': settings.maxOutputTokens,
    'gen_ai.request.stream': stream && true,
    'gen_ai.output.type': output && 'json',
    ...(conversationId && { 'gen_ai.conversation.id': conversationId }),
  };
}

export const usageAttributes = (usage: TokenUsage): Attributes => ({
  'gen_ai.usage.input_tokens': usage.inputTokens,
  'gen_ai.usage.output_tokens': usage.outputTokens,
  'gen_ai.usage.cache_read.input_tokens': usage.cachedInputTokens,
  'gen_ai.usage.cache_creation.input_tokens': usage.cacheWriteTokens,
  'gen_ai.usage.reasoning.output_tokens': usage.reasoningTokens,
});

export function finishReason({ incomplete, items }: ModelResponse): string {
  if (incomplete) return incomplete === 'max_output_tokens' ? 'length' : incomplete;
  return isCall(items.at(-1) ?? {}) ? 'tool_call' : 'stop';
}

const bounded = (text: string): string =>
  text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).toWellFormed()}[truncated]` : text;

function withoutMedia(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  return typeof value === 'string' && /^data:[^,]*;base64,/.test(value) ? '[media]' : value;
}

/** Any value as bounded text. A tool may return what JSON cannot hold, and that must not fail its run. */
export function contentText(value: unknown): string {
  try {
    return bounded(
      typeof value === 'string' ? (withoutMedia('', value) as string) : (JSON.stringify(value, withoutMedia) ?? ''),
    );
  } catch {
    return '[not JSON]';
  }
}

const textPart = (text: string): JsonObject => ({ type: 'text', content: bounded(text) });

const contentPart = (part: ContentPart): JsonObject =>
  part.text === undefined ? { type: part.type } : textPart(part.text);

/** Only named fields are copied, so encrypted reasoning and other private data stay out. */
function partsOf(item: Item): JsonObject[] {
  const { content } = item;
  if (isMessage(item)) return Array.isArray(content) ? content.map(contentPart) : [textPart(textOf(content))];
  if (item.type === 'reasoning') return [{ type: 'reasoning', content: bounded(textOf(item.summary)) }];
  if (isCallOutput(item)) return [{ type: 'tool_call_response', id: pairId(item), response: contentText(item.output) }];
  if (!isCall(item)) return [{ type: item.type }];
  const name = qualifiedName(kindOf(item).target(item));
  return [{ type: 'tool_call', id: pairId(item), name, arguments: contentText(argumentsOf(item)) }];
}

/** The latest messages that fit. */
function inputMessages(items: readonly Item[]): string {
  const kept: string[] = [];
  for (let index = items.length - 1, room = MAX_MESSAGES; index >= 0 && room > 0; index--) {
    const item = items[index]!;
    const role = item.role ?? (isFromModel(item) ? 'assistant' : 'tool');
    kept.push(JSON.stringify({ role, parts: partsOf(item) }));
    room -= kept.at(-1)!.length;
  }
  return `[${kept.reverse().join()}]`;
}

export const requestContent = ({ instructions, input }: ModelRequest): Attributes => ({
  'gen_ai.system_instructions': instructions && JSON.stringify([textPart(instructions)]),
  'gen_ai.input.messages': inputMessages(input),
});

export const outputMessages = (items: readonly Item[], reason: string): string =>
  JSON.stringify([{ role: 'assistant', parts: items.flatMap(partsOf), finish_reason: reason }]);
