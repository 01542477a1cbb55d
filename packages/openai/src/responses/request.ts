import type { Item, ModelRequest, ToolDefinition } from 'turnloop/core';
import { assemble, toolsEncoder } from '../http/body.ts';
import { InputEncoder } from './input.ts';

const encodeTools = toolsEncoder<ToolDefinition>((tool) => tool);
const inputs = new WeakMap<readonly Item[], InputEncoder>();

/** From now on, this history goes without the ids that would make the server look for reasoning that was cut from it. */
export function markReasoningCut({ input, settings }: ModelRequest): void {
  inputs.set(input, new InputEncoder(settings.store !== false, true));
}

/** On a WebSocket, the body is a `response.create` event, and its reply is always a stream. */
export function encodeRequest(model: string, request: ModelRequest, isEvent: boolean = false): Uint8Array[] {
  const { settings, input, tools, output, compactAt } = request;
  const { verbosity, include } = settings;
  const stored = settings.store !== false;
  if (!inputs.has(input)) inputs.set(input, new InputEncoder(stored));
  const format = output && { type: 'json_schema', name: 'output', schema: output.schema, strict: output.strict };
  const head = {
    type: isEvent ? 'response.create' : undefined,
    model,
    instructions: request.instructions,
    stream: request.stream && !isEvent ? true : undefined,
    store: settings.store,
    include: stored ? include : [...new Set([...(include ?? []), 'reasoning.encrypted_content'])],
    temperature: settings.temperature,
    top_p: settings.topP,
    max_output_tokens: settings.maxOutputTokens,
    reasoning: settings.reasoning,
    text: (format ?? verbosity) && { format, verbosity },
    truncation: settings.truncation,
    prompt_cache_key: settings.promptCacheKey,
    service_tier: settings.serviceTier,
    metadata: settings.metadata,
    context_management: compactAt && [{ type: 'compaction', compact_threshold: compactAt }],
    parallel_tool_calls: tools.length > 0 ? settings.parallelToolCalls : undefined,
    conversation: request.conversationId,
    ...settings.providerOptions,
  };
  const tail = {
    tool_choice: tools.length > 0 ? settings.toolChoice : undefined,
    previous_response_id: request.previousResponseId,
  };
  return assemble(head, encodeTools(tools), 'input', inputs.get(input)!.encode(input), tail);
}
