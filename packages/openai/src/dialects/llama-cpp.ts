// What llama.cpp's server would ignore without a word, put in a form that it heeds.
import { type Item, type JsonObject, type ModelRequest, type ModelResponse, TurnloopError } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { isCallOutput, isMedia, isMessage, moveMedia } from 'turnloop/model-kit';
import { forGrammar } from './grammar.ts';

const hasFunctionsOnly = ({ tools }: ModelRequest): boolean => tools.every((tool) => tool.type === 'function');

/** Whether the server would understand this request as it is. */
export const suitsLlamaCpp = (request: ModelRequest): boolean =>
  hasFunctionsOnly(request) &&
  !request.output &&
  !isObject(request.settings.toolChoice) &&
  forGrammar(request.tools) === request.tools;

export function forLlamaCpp(request: ModelRequest): ModelRequest {
  const { settings } = request;
  if (!hasFunctionsOnly(request)) {
    throw new TurnloopError(
      'unsupported_feature',
      "The server is llama.cpp, which drops every tool but functions. Give the model the option dialect: 'llama.cpp'.",
    );
  }
  const tools = forGrammar(request.tools);
  const output = request.output && { ...request.output, schema: forGrammar(request.output.schema) };
  const choice = settings.toolChoice;
  if (!isObject(choice)) return { ...request, tools, output };
  // It takes only a word as the choice, so the tools that are not chosen are not offered.
  const chosen = new Set(((choice.tools ?? [choice]) as JsonObject[]).map((it) => it.name));
  return {
    ...request,
    output,
    tools: tools.filter((tool) => chosen.has(tool.name)),
    settings: { ...settings, toolChoice: (choice.mode as string | undefined) ?? 'required' },
  };
}

/** Its Responses API calls a response complete even when the limit on tokens cut it off. */
export function withCutReported(response: ModelResponse, { settings }: ModelRequest): ModelResponse {
  const isCut = response.usage.outputTokens >= (settings.maxOutputTokens ?? Infinity);
  return isCut ? { ...response, incomplete: 'max_output_tokens' } : response;
}

/** Its Responses API wants a `type` on the assistant's messages, `content` in reasoning, and only text in results. */
export function llamaCppItems(items: readonly Item[]): Item[] {
  const calls = new Map(items.filter((it) => it.type === 'function_call').map((it) => [it.call_id, it]));
  const adapted: Item[] = [];
  let results: Item[] = [];
  const closeResults = (): void => {
    const withMedia = results.filter(({ output }) => Array.isArray(output) && output.some(isMedia));
    const moved = moveMedia(withMedia.map((it) => ({ call: calls.get(it.call_id) ?? it, content: it.output as [] })));
    const outputs = new Map(withMedia.map((it, at) => [it, moved.results[at]!.content]));
    for (const it of results) adapted.push(outputs.has(it) ? { ...it, output: outputs.get(it) } : it);
    if (moved.media.length > 0) adapted.push({ role: 'user', content: moved.media });
    results = [];
  };
  for (const item of items) {
    if (isCallOutput(item)) {
      results.push(item);
      continue;
    }
    closeResults();
    if (item.type === 'reasoning' && !item.content?.length) continue;
    adapted.push(isMessage(item) ? { ...item, type: 'message' } : item);
  }
  closeResults();
  return adapted;
}
