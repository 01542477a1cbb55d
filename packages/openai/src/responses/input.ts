// History items as the Responses API takes them back: unchanged, but for what it refuses on replay.
import type { Item } from 'turnloop/core';
import { detach, isFromModel } from 'turnloop/internal';
import { GrowingList } from '../http/body.ts';

/** The id of an item of these types must have this prefix. */
const ID_PREFIXES: Record<string, string> = { function_call: 'fc', custom_tool_call: 'ctc', message: 'msg' };

function refusedFields(item: Item, later: readonly Item[], index: number): string[] {
  const fields = ['created_by', 'provider_data'].filter((field) => field in item);
  if (item.status === null) fields.push('status');
  if (item.namespace === null) fields.push('namespace');
  if (item.type === 'image_generation_call') fields.push('action');
  if (item.type === 'computer_call') {
    fields.push(Array.isArray(item.actions) && item.actions.length > 0 ? 'action' : 'actions');
    // Checks that were not accepted belong to a call that never ran, and would get the whole request refused.
    const output = later.slice(index).find((it) => it.type === 'computer_call_output' && it.call_id === item.call_id);
    if (!(output?.acknowledged_safety_checks as unknown[] | undefined)?.length) fields.push('pending_safety_checks');
  }
  return fields;
}

/** Follows one growing list of items. */
export class InputEncoder {
  readonly #list = new GrowingList();
  readonly #ids = new Set<string>();
  readonly #stored: boolean;
  #count = 0;
  #lostReasoning = false;

  constructor(stored: boolean) {
    this.#stored = stored;
  }

  encode(input: readonly Item[]): Uint8Array {
    for (; this.#count < input.length; this.#count++) {
      const item = this.#toWire(input, this.#count);
      if (item) this.#list.push(item);
    }
    return this.#list.bytes;
  }

  #toWire(input: readonly Item[], index: number): Item | undefined {
    let item = input[index]!;
    if (item.type === 'reasoning') {
      // The server can read reasoning only from its own storage, or from the encrypted copy.
      this.#lostReasoning = !item.id || this.#ids.has(item.id) || !(this.#stored || item.encrypted_content);
      if (this.#lostReasoning) return undefined;
    } else if (!isFromModel(item)) this.#lostReasoning = false;
    else if (this.#lostReasoning) item = detach(item) ?? item;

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
