import type { ContentPart, Item, JsonObject } from 'turnloop/core';
import { isMessage, textOf } from 'turnloop/internal';
import { deltasOf, type Played, type ScriptRequest } from '../script.ts';
import type { Accepted, MockApi } from './api.ts';
import { type ChatCall, type ChatMessage, type ChatTool, checkChatRequest } from './chat-rules.ts';

/** A request in the form that scripts read on every API. */
function toScriptRequest(body: JsonObject): ScriptRequest {
  const messages = body.messages as ChatMessage[];
  const instructions = messages[0]!.role === 'system' ? textOf(messages[0]!.content) : undefined;
  const input = messages.slice(instructions === undefined ? 0 : 1).flatMap((message): Item[] => {
    const { role, content, tool_calls: calls = [], tool_call_id: call_id } = message;
    if (role === 'tool') return [{ type: 'function_call_output', call_id, output: content }];
    const called = calls.map((call) => ({ type: 'function_call', call_id: call.id, ...call.function }));
    return content ? [{ role, content }, ...called] : called;
  });
  const tools = ((body.tools ?? []) as ChatTool[]).map((tool) => ({ type: 'function', ...tool.function }));
  return { instructions, input, tools };
}

/** Shell and patch calls are written as calls to the functions that stand for them. */
function toCall(item: Item): ChatCall {
  const name = item.namespace ? `${item.namespace}__${item.name}` : (item.name ?? item.type!.replace(/_call$/, ''));
  const args = item.arguments ?? item.action ?? item.operation ?? { input: item.input };
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  return { id: item.call_id!, type: 'function', function: { name, arguments: text } };
}

/** A reply's items as the fields of one message. */
function fieldsOf({ items }: Played): { reasoning: string; text: string; refusal: string; calls: ChatCall[] } {
  const parts = items.filter(isMessage).flatMap(({ content = [] }): ContentPart[] => {
    return typeof content === 'string' ? [{ type: 'output_text', text: content }] : content;
  });
  const thoughts = items.filter((item) => item.type === 'reasoning');
  return {
    reasoning: thoughts.map((item) => textOf(item.summary) + textOf(item.content)).join(''),
    text: textOf(parts),
    refusal: parts.map((part) => (part.refusal as string | undefined) ?? '').join(''),
    calls: items.filter((item) => item.type?.endsWith('_call')).map(toCall),
  };
}

function finishReason({ incomplete }: Played, calls: readonly ChatCall[]): string {
  if (incomplete) return incomplete === 'max_output_tokens' ? 'length' : incomplete;
  return calls.length > 0 ? 'tool_calls' : 'stop';
}

const usageOf = ({ usage }: Played): JsonObject => ({
  prompt_tokens: usage.inputTokens,
  prompt_tokens_details: { cached_tokens: usage.cachedInputTokens ?? 0, cache_write_tokens: usage.cacheWriteTokens },
  completion_tokens: usage.outputTokens,
  completion_tokens_details: { reasoning_tokens: usage.reasoningTokens ?? 0 },
  total_tokens: usage.inputTokens + usage.outputTokens,
});

const errorOf = ({ failed, error }: Played): JsonObject => ({
  error: { code: error?.code ?? 'server_error', message: failed },
});

function completion(body: JsonObject, reply: Played): JsonObject {
  if (reply.failed) return errorOf(reply);
  const { reasoning, text, refusal, calls } = fieldsOf(reply);
  const message = {
    role: 'assistant',
    content: text || null,
    refusal: refusal || null,
    reasoning_content: reasoning || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choices = [{ index: 0, message, finish_reason: finishReason(reply, calls) }];
  return { id: reply.id, object: 'chat.completion', created: 0, model: body.model, choices, usage: usageOf(reply) };
}

function frames(body: JsonObject, reply: Played): string[][] {
  const { reasoning, text, refusal, calls } = fieldsOf(reply);
  const frame = (fields: JsonObject): string =>
    `data: ${JSON.stringify({ id: reply.id, object: 'chat.completion.chunk', created: 0, model: body.model, ...fields })}\n\n`;
  const chunk = (delta: JsonObject, finish_reason: string | null = null): string =>
    frame({ choices: [{ index: 0, delta, finish_reason }] });
  const words = (field: string, whole: string): string[] => deltasOf(whole).map((word) => chunk({ [field]: word }));
  const called = calls.map((call, index) => [
    chunk({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] }),
    chunk({ tool_calls: [{ index, function: { arguments: call.function.arguments } }] }),
  ]);
  const wantsUsage = (body.stream_options as JsonObject | undefined)?.include_usage;
  const ending = reply.failed
    ? [frame(errorOf(reply))]
    : [chunk({}, finishReason(reply, calls)), ...(wantsUsage ? [frame({ choices: [], usage: usageOf(reply) })] : [])];
  return [
    [chunk({ role: 'assistant', content: '' })],
    words('reasoning_content', reasoning),
    words('content', text),
    words('refusal', refusal),
    ...called,
    [...ending, 'data: [DONE]\n\n'],
  ].filter((group) => group.length > 0);
}

/** Chat Completions. Like DeepSeek, it writes reasoning as `reasoning_content` and wants it back beside its calls. */
export class ChatApi implements MockApi {
  readonly #reasonings = new Map<string, string>();

  accept(body: JsonObject): Accepted {
    checkChatRequest(body, this.#reasonings);
    return {
      request: toScriptRequest(body),
      commit: (reply) => {
        const { reasoning, calls } = fieldsOf(reply);
        if (reasoning) for (const { id } of calls) this.#reasonings.set(id, reasoning);
      },
      json: (reply) => completion(body, reply),
      frames: (reply) => frames(body, reply),
    };
  }
}
