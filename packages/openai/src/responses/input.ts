// History items as the Responses API takes them back: unchanged, but for what it refuses on replay.
import type { Item } from 'turnloop/core';
import { detach } from 'turnloop/internal';
import { isCall, isCallOutput, isFromModel, isMessage, readableArguments } from 'turnloop/model-kit';
import { llamaCppItems } from '../dialects/llama-cpp.ts';
import type { Dialect } from '../dialects/servers.ts';
import { GrowingList } from '../http/body.ts';
import type { StandIns } from './expired.ts';
import { itemForWire } from './reserved-names.ts';

/** The id of an item of these types must have this prefix. */
const ID_PREFIXES: Record<string, string> = { function_call: 'fc', custom_tool_call: 'ctc', message: 'msg' };

/** Optional fields that some servers write as null, and that OpenAI takes only with a value. */
const NEVER_NULL = new Set(['status', 'namespace', 'content', 'async']);

const VALID_NAME = /^[\w-]{1,128}$/;

/** A model can make up a name such as `billing.refund`, and the API then refuses its own call as input. */
function withValidName(item: Item): Item {
  if (VALID_NAME.test(item.name ?? '')) return item;
  return { ...item, name: (item.name ?? '').replace(/[^\w-]/g, '_').slice(0, 128) || '_' };
}

const PLAIN_TEXT = String.raw`"[^"\\\0-\x1f]{0,200}"`;
/** Most arguments are a few short values, which need no parsing to be known for valid. */
const PLAIN_FIELD = `${PLAIN_TEXT}: ?(?:${PLAIN_TEXT}|0|[1-9][0-9]{0,9}|true|false|null)`;
const PLAIN_OBJECT = new RegExp(`^[{]${PLAIN_FIELD}(?:, ?${PLAIN_FIELD}){0,20}[}]$`);

/** vLLM and llama.cpp parse the arguments of past calls, and refuse the request over any that are not a JSON object. */
function withValidArguments(item: Item): Item {
  if (typeof item.arguments === 'string' && PLAIN_OBJECT.test(item.arguments)) return item;
  const readable = readableArguments(item);
  const isValid =
    typeof item.arguments === 'string' &&
    /^\s*\{/.test(item.arguments) &&
    readable.invalid_arguments !== item.arguments;
  return isValid ? item : { ...item, arguments: JSON.stringify(readable) };
}

/** An item that an emulating model wrote has a function call's id, whatever it has become since. */
function isValidId({ id, type }: Item): boolean {
  const prefix = ID_PREFIXES[type!];
  if (typeof id !== 'string') return false;
  return prefix ? id.startsWith(prefix) && /^[\w-]{1,64}$/.test(id) : !id.startsWith('fc_');
}

const isSaid = (item: Item): boolean => item.role === 'assistant' && isMessage(item);

/**
 * Moves what the model said between its calls to before the first, since some servers refuse a message between a call
 * and its output. Calls that follow reasoning stay in place, since OpenAI refuses anything between those two.
 */
function withCallsTogether(items: Item[]): Item[] {
  if (!items.some(isSaid)) return items;
  const ordered: Item[] = [];
  let calls: Item[] = [];
  for (const item of items) {
    const last = ordered.at(-1) ?? {};
    if (isCall(item) && last.type !== 'reasoning' && !isCall(last)) calls.push(item);
    else {
      if (!isSaid(item)) {
        ordered.push(...calls);
        calls = [];
      }
      ordered.push(item);
    }
  }
  return ordered.concat(calls);
}

/** Whether the output of the computer call at this position accepts any safety check. */
function isAcknowledged(items: readonly Item[], index: number): boolean {
  for (let at = index + 1; at < items.length; at++) {
    const item = items[at]!;
    if (!isCallOutput(item) || item.call_id !== items[index]!.call_id) continue;
    return Boolean((item.acknowledged_safety_checks as unknown[] | undefined)?.length);
  }
  return false;
}

function refusedFields(item: Item, items: readonly Item[], index: number): string[] {
  const fields: string[] = [];
  for (const field in item)
    if (field === 'created_by' || field === 'provider_data' || (item[field] === null && NEVER_NULL.has(field)))
      fields.push(field);
  if (item.type === 'image_generation_call') fields.push('action');
  if (item.type === 'computer_call') {
    fields.push(Array.isArray(item.actions) && item.actions.length > 0 ? 'action' : 'actions');
    // Checks that were not accepted belong to a call that never ran, and would get the whole request refused.
    if (!isAcknowledged(items, index)) fields.push('pending_safety_checks');
  }
  return fields;
}

/** What refusals have shown to be wrong with one history. */
export interface Repairs {
  /** Any response that has no reasoning is taken to have lost it. */
  isCut: boolean;
  standIns: StandIns;
}

/** Follows one growing list of items. */
export class InputEncoder {
  readonly #list = new GrowingList();
  readonly #ids = new Set<string>();
  readonly #stored: boolean;
  #count = 0;
  readonly #dialect: Dialect;
  readonly repairs: Repairs;
  #lostReasoning: boolean;

  constructor(dialect: Dialect, stored: boolean, repairs: Repairs = { isCut: false, standIns: new Map() }) {
    this.#dialect = dialect;
    this.#stored = stored;
    this.repairs = repairs;
    this.#lostReasoning = repairs.isCut;
  }

  encode(input: readonly Item[]): Uint8Array {
    const { standIns } = this.repairs;
    let added = input.slice(this.#count);
    if (standIns.size > 0)
      added = added.map((it) => (standIns.has(it) ? standIns.get(it) : it)).filter((it) => it !== undefined);
    added = withCallsTogether(added);
    if (this.#dialect.name === 'llama.cpp') added = llamaCppItems(added);
    this.#count = input.length;
    const wire: Item[] = [];
    for (let at = 0; at < added.length; at++) {
      const item = this.#toWire(added, at);
      if (item) wire.push(item);
    }
    this.#list.push(wire);
    return this.#list.bytes;
  }

  #toWire(input: readonly Item[], index: number): Item | undefined {
    let item = input[index]!;
    if (item.type === 'function_call') item = withValidArguments(withValidName(item));
    else if (item.type === 'custom_tool_call') item = withValidName(item);
    item = itemForWire(item);
    if (item.type === 'reasoning') {
      // The server can read reasoning only from its own storage, or from the encrypted copy.
      this.#lostReasoning = !item.id || this.#ids.has(item.id) || !(this.#stored || item.encrypted_content);
      if (this.#lostReasoning) return undefined;
    } else if ((this.#lostReasoning || this.repairs.isCut) && !isFromModel(item))
      this.#lostReasoning = this.repairs.isCut;
    // A grant that is sent without the hosted MCP call that used it would make the provider run that call again.
    else if (this.#lostReasoning && !item.approval_request_id) {
      // A hosted call is nothing without its id, and its id is refused without the reasoning.
      const detached = detach(item);
      if (!detached && !isCall(item) && item.type!.endsWith('_call')) return undefined;
      item = detached ?? item;
    }

    if (typeof item.call_id === 'number') item = { ...item, call_id: String(item.call_id) };
    const fields = refusedFields(item, input, index);
    const { id } = item;
    if (id !== undefined && (this.#ids.has(id) || !isValidId(item))) fields.push('id');
    if (id) this.#ids.add(id);
    if (fields.length === 0) return item;
    const copy = { ...item };
    for (const field of fields) delete copy[field];
    return copy;
  }
}
