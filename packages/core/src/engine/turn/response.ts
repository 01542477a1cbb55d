// Reads a model's response: what is safe to keep, what it asks for, and whether it is usable at all.
import { IncompleteResponseError, RefusalError } from '../../model/errors.ts';
import type { ModelResponse } from '../../model/model.ts';
import { TurnloopError } from '../../util/errors.ts';
import { isObject, isTooDeep, isWellFormed, mapStrings } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { answerOf, answersIn } from '../../wire/answers.ts';
import { isLocalCall, kindOf, namedTypeOf } from '../../wire/calls.ts';
import { type ContentPart, isMessage, type Item, textOf } from '../../wire/items.ts';
import { repairHistory } from '../../wire/repair.ts';

/** Equal for two calls that ask for the same thing under the same id. */
export const signatureOf = (call: Item): string =>
  JSON.stringify([
    call.call_id,
    call.type,
    call.name,
    call.namespace,
    call.arguments,
    call.input,
    call.action,
    call.actions,
    call.operation,
  ]);

/** What every provider takes as a call's id. */
const CALL_ID = /^[\x21-\x7e]{1,64}$/;

const withoutNulls = <T>(list: T[]): T[] => list.filter((it) => it !== null);

const isUntidy = (part: ContentPart | null): boolean =>
  part === null || (Array.isArray(part.annotations) && part.annotations.includes(null));

/**
 * An item in a form that can be saved and sent back. Servers put `null` in optional fields, cut text through an
 * emoji, and give arguments as an object.
 */
export function tidyItem(given: Item): Item {
  if (!isObject(given)) return given;
  let item: Item = given;
  if (!isWellFormed(given, LIMITS.jsonDepth * 2)) {
    // `checkResponse` refuses it.
    if (isTooDeep(given, LIMITS.jsonDepth * 2)) return given;
    item = mapStrings(given, (text) => text.toWellFormed());
  }
  if (Array.isArray(item.content) && item.content.some(isUntidy)) {
    const tidy = (part: ContentPart): ContentPart =>
      isUntidy(part) ? { ...part, annotations: withoutNulls(part.annotations as unknown[]) } : part;
    item = { ...item, content: withoutNulls(item.content).map(tidy) };
  }
  const namedType = namedTypeOf(item.type);
  if (!namedType) return item;
  const field = namedType === 'function' ? 'arguments' : 'input';
  if (typeof item[field] !== 'string')
    item = { ...item, [field]: item[field] == null && field === 'input' ? '' : JSON.stringify(item[field] ?? {}) };
  return typeof item.call_id === 'number' ? { ...item, call_id: String(item.call_id) } : item;
}

const hasValidId = ({ call_id: id }: Item): boolean => typeof id === 'string' && CALL_ID.test(id);

/** The items to keep. A call sent twice is kept once; different calls that share an id get ids of their own. */
export function usableItems(items: readonly Item[], newId: () => string): Item[] {
  const kept: Item[] = [];
  const calls = items.length > 1 ? new Map<unknown, { first: Item; signatures?: Set<string> }>() : undefined;
  for (let at = 0; at < items.length; at++) {
    let item = items[at]!;
    item = kindOf(item)?.withoutSecrets?.(item) ?? item;
    if (isLocalCall(item, items) && !kindOf(item).pairId) {
      const twins = item.call_id ? calls?.get(item.call_id) : undefined;
      if (twins) {
        const { size } = (twins.signatures ??= new Set([signatureOf(twins.first)]));
        if (twins.signatures.add(signatureOf(item)).size === size) continue;
      } else calls?.set(item.call_id, { first: item });
      if (twins || !hasValidId(item)) item = { ...item, call_id: newId() };
    }
    kept.push(item);
  }
  // Reasoning that leads to nothing is refused on replay.
  while (kept.at(-1)?.type === 'reasoning') kept.pop();
  return kept;
}

export const localCallsIn = (items: readonly Item[]): Item[] => items.filter((item) => isLocalCall(item, items));

export const spokenText = (items: readonly Item[]): string =>
  items.map((item) => (isMessage(item) ? textOf(item.content) : '')).join('');

const isRefusal = (part: ContentPart): boolean => part.type === 'refusal';
const isEmpty = ({ type, content }: Item): boolean =>
  type === 'reasoning' || (type === 'message' && Array.isArray(content) && content.length === 0);

/** Throws for a response that must not be taken for a turn. `guarded` keeps unchecked text out of the error. */
export function checkResponse(
  { incomplete, continues }: ModelResponse,
  items: readonly Item[],
  calls: readonly Item[],
  guarded: boolean,
): void {
  for (const { content } of items) {
    const refusal = Array.isArray(content) ? content.find(isRefusal) : undefined;
    if (refusal) throw new RefusalError(String(refusal.refusal));
  }
  if (incomplete) throw new IncompleteResponseError(incomplete, guarded ? '' : spokenText(items));
  if (calls.some((call) => call.status === 'incomplete')) throw new IncompleteResponseError('unfinished_call', '');
  if (!continues && calls.length === 0 && items.every(isEmpty)) throw new IncompleteResponseError('empty', '');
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
  repairHistory(
    items.filter((item) => item.type === 'mcp_call'),
    items,
  );

/** The response with another answer in place of its own, and without the reasoning that led to that one. */
export function withAnswer(items: readonly Item[], answer: Item): Item[] {
  const rest = items.filter((item) => !isMessage(item) && item.type !== 'reasoning' && item.type !== 'compaction');
  return [...repairHistory(rest, items), answer];
}
