// Reads a model's response: what is safe to keep, what it asks for, and whether it is usable at all.
import { IncompleteResponseError, RefusalError, TurnloopError } from '../errors.ts';
import { answerOf, answersIn, type ContentPart, isMessage, type Item, textOf, type ToolDefinition } from '../items.ts';
import { mend } from '../journal/history.ts';
import { isTooDeep } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { ModelResponse } from '../model/model.ts';
import { isCall, isServerCall } from '../tools/calls.ts';

/** A hosted search echoes the definitions that it loads, and an MCP server's may hold credentials. */
function withoutCredentials(tool: ToolDefinition): ToolDefinition {
  if (tool.type !== 'mcp') return tool;
  const { authorization: _authorization, headers: _headers, server_url: url, ...rest } = tool;
  return typeof url === 'string' && URL.canParse(url) ? { ...rest, server_url: new URL(url).origin } : rest;
}

export const isSameCall = (a: Item, b: Item): boolean =>
  a.call_id === b.call_id &&
  a.type === b.type &&
  a.name === b.name &&
  a.namespace === b.namespace &&
  JSON.stringify([a.arguments, a.input, a.action, a.actions, a.operation]) ===
    JSON.stringify([b.arguments, b.input, b.action, b.actions, b.operation]);

/** The items to keep. A call sent twice is kept once; different calls that share an id get ids of their own. */
export function usableItems(items: readonly Item[], newId: () => string): Item[] {
  const kept: Item[] = [];
  const calls = new Map<unknown, Item[]>();
  for (let item of items) {
    if (item.type === 'tool_search_output' && Array.isArray(item.tools))
      item = { ...item, tools: item.tools.map(withoutCredentials) };
    if (isCall(item) && item.type !== 'mcp_approval_request' && !isServerCall(item, items)) {
      const twins = calls.get(item.call_id) ?? [];
      if (item.call_id && twins.some((twin) => isSameCall(twin, item))) continue;
      // Past the limit the response is refused, so there is no need to compare further.
      if (twins.length < LIMITS.callsPerResponse) calls.set(item.call_id, [...twins, item]);
      if (twins.length > 0 || !item.call_id || item.call_id.length > 64) item = { ...item, call_id: newId() };
    }
    kept.push(item);
  }
  // Reasoning that leads to nothing is refused on replay.
  while (kept.at(-1)?.type === 'reasoning') kept.pop();
  return kept;
}

export const callsOf = (items: readonly Item[]): Item[] =>
  items.filter((item) => isCall(item) && !isServerCall(item, items));

export const spokenText = (items: readonly Item[]): string =>
  items.map((item) => (isMessage(item) ? textOf(item.content) : '')).join('');

/** Throws for a response that must not be taken for a turn. `guarded` keeps unchecked text out of the error. */
export function checkResponse(
  { incomplete }: ModelResponse,
  items: readonly Item[],
  calls: readonly Item[],
  guarded: boolean,
): void {
  for (const { content } of items) {
    const refusal = Array.isArray(content) ? content.find((part: ContentPart) => part.type === 'refusal') : undefined;
    if (refusal) throw new RefusalError(String(refusal.refusal));
  }
  if (incomplete) throw new IncompleteResponseError(incomplete, guarded ? '' : spokenText(items));
  if (calls.some((call) => call.status === 'incomplete')) throw new IncompleteResponseError('unfinished_call', '');
  const isEmpty = ({ type, content }: Item): boolean =>
    type === 'reasoning' || (type === 'message' && Array.isArray(content) && content.length === 0);
  if (items.every(isEmpty)) throw new IncompleteResponseError('empty', '');
  if (calls.length > LIMITS.callsPerResponse || isTooDeep(items, LIMITS.jsonDepth * 1.5)) {
    const limit = `${LIMITS.callsPerResponse} calls or ${LIMITS.jsonDepth * 1.5} levels of nesting`;
    throw new TurnloopError('limit_exceeded', `The response has more than ${limit}. Resume to ask the model again.`);
  }
}

/** The answer of a response that ends the agent's work. An image alone is an answer without words. */
export function finalText(items: readonly Item[], isStructured: boolean): string | undefined {
  // Each message is a whole JSON value, so several cannot be joined.
  return (
    answerOf(isStructured ? answersIn(items).slice(-1) : items) ??
    (items.some((item) => item.type === 'image_generation_call') ? '' : undefined)
  );
}

/** What stays of a response that is withheld: only the hosted MCP calls, since they happened. */
export const actionsOf = (items: readonly Item[]): Item[] =>
  mend(
    items.filter((item) => item.type === 'mcp_call'),
    items,
  );

/** The response with another answer in place of its own, and without the reasoning that led to that one. */
export function withAnswer(items: readonly Item[], answer: Item): Item[] {
  const rest = items.filter((item) => !isMessage(item) && item.type !== 'reasoning' && item.type !== 'compaction');
  return [...mend(rest, items), answer];
}
