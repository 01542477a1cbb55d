// History items as the Responses API takes them back: unchanged, but for what it refuses on replay.
import type { Item } from 'turnloop/core';
import { detach, isCall, isCallOutput, isFromModel, isMessage } from 'turnloop/internal';
import { GrowingList } from '../http/body.ts';

/** The id of an item of these types must have this prefix. */
const ID_PREFIXES: Record<string, string> = { function_call: 'fc', custom_tool_call: 'ctc', message: 'msg' };

const VALID_NAME = /^[\w-]{1,128}$/;

/** A model can make up a name such as `billing.refund`, and the API then refuses its own call as input. */
function withValidName(item: Item): Item {
  if ((item.type !== 'function_call' && item.type !== 'custom_tool_call') || VALID_NAME.test(item.name ?? ''))
    return item;
  return { ...item, name: (item.name ?? '').replace(/[^\w-]/g, '_').slice(0, 128) || '_' };
}

/**
 * Moves what the model said between its calls to before the first, since some servers refuse a message between a call
 * and its output. Calls that follow reasoning stay in place, since OpenAI refuses anything between those two.
 */
function withCallsTogether(items: readonly Item[]): Item[] {
  const ordered: Item[] = [];
  let calls: Item[] = [];
  for (const item of items) {
    const isSaid = isMessage(item) && item.role === 'assistant';
    const last = ordered.at(-1) ?? {};
    if (isCall(item) && last.type !== 'reasoning' && !isCall(last)) calls.push(item);
    else {
      if (!isSaid) {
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
  const fields = ['created_by', 'provider_data'].filter((field) => field in item);
  if (item.status === null) fields.push('status');
  if (item.namespace === null) fields.push('namespace');
  if (item.type === 'image_generation_call') fields.push('action');
  if (item.type === 'computer_call') {
    fields.push(Array.isArray(item.actions) && item.actions.length > 0 ? 'action' : 'actions');
    // Checks that were not accepted belong to a call that never ran, and would get the whole request refused.
    if (!isAcknowledged(items, index)) fields.push('pending_safety_checks');
  }
  return fields;
}

/** Follows one growing list of items. */
export class InputEncoder {
  readonly #list = new GrowingList();
  readonly #ids = new Set<string>();
  readonly #stored: boolean;
  #count = 0;
  readonly #isCut: boolean;
  #lostReasoning: boolean;

  /** With `isCut`, any response that has no reasoning is taken to have lost it. */
  constructor(stored: boolean, isCut: boolean = false) {
    this.#stored = stored;
    this.#isCut = this.#lostReasoning = isCut;
  }

  encode(input: readonly Item[]): Uint8Array {
    const added = withCallsTogether(input.slice(this.#count));
    this.#count = input.length;
    for (const index of added.keys()) {
      const item = this.#toWire(added, index);
      if (item) this.#list.push(item);
    }
    return this.#list.bytes;
  }

  #toWire(input: readonly Item[], index: number): Item | undefined {
    let item = withValidName(input[index]!);
    if (item.type === 'reasoning') {
      // The server can read reasoning only from its own storage, or from the encrypted copy.
      this.#lostReasoning = !item.id || this.#ids.has(item.id) || !(this.#stored || item.encrypted_content);
      if (this.#lostReasoning) return undefined;
    } else if (!isFromModel(item)) this.#lostReasoning = this.#isCut;
    // A grant that is sent without the hosted MCP call that used it would make the provider run that call again.
    else if (this.#lostReasoning && !item.approval_request_id) {
      // A hosted call is nothing without its id, and its id is refused without the reasoning.
      const detached = detach(item);
      if (!detached && !isCall(item) && item.type!.endsWith('_call')) return undefined;
      item = detached ?? item;
    }

    const fields = refusedFields(item, input, index);
    const { id } = item;
    if (id && (this.#ids.has(id) || !id.startsWith(ID_PREFIXES[item.type!] ?? ''))) fields.push('id');
    if (id) this.#ids.add(id);
    if (fields.length === 0) return item;
    const copy = { ...item };
    for (const field of fields) delete copy[field];
    return copy;
  }
}
