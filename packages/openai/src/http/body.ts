// Request bodies are built from parts, so that a turn encodes only what is new and copies nothing.
import type { JsonObject } from 'turnloop/internal';

const encoder = new TextEncoder();
const NOTHING = new Uint8Array(0);

/** The elements of a JSON array, as bytes. Bytes that were handed out never change. */
export class GrowingList {
  #bytes = NOTHING;
  #length = 0;

  push(element: unknown): void {
    const json = (this.#length > 0 ? ',' : '') + JSON.stringify(element);
    const needed = this.#length + json.length * 3;
    if (needed > this.#bytes.length) {
      const larger = new Uint8Array(Math.max(needed, this.#bytes.length * 2, 2048));
      larger.set(this.bytes);
      this.#bytes = larger;
    }
    this.#length += encoder.encodeInto(json, this.#bytes.subarray(this.#length)).written;
  }

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }
}

/** Encodes each tool list once, as `"tools":[…],`. An empty list is left out. */
export function toolsEncoder<Tool>(toWire: (tool: Tool) => unknown): (tools: readonly Tool[]) => Uint8Array {
  const known = new WeakMap<readonly Tool[], Uint8Array>();
  return (tools) => {
    if (!known.has(tools))
      known.set(tools, encoder.encode(tools.length > 0 ? `"tools":${JSON.stringify(tools.map(toWire))},` : ''));
    return known.get(tools)!;
  };
}

/** Allocating bytes costs more than comparing text, and these parts seldom differ from one request to the next. */
function repeatEncoder(): (text: string) => Uint8Array {
  let last = { text: '', bytes: NOTHING };
  return (text) => (text === last.text ? last : (last = { text, bytes: encoder.encode(text) })).bytes;
}

const [encodeHead, encodeName, encodeTail] = [repeatEncoder(), repeatEncoder(), repeatEncoder()];

/** `{...head, tools, [name]: [list], ...tail}`. What changes from turn to turn goes last. `head` is never empty. */
export function assemble(
  head: JsonObject,
  tools: Uint8Array,
  name: string,
  list: Uint8Array,
  tail: JsonObject,
): Uint8Array[] {
  const rest = JSON.stringify(tail).slice(1);
  const opening = encodeHead(`${JSON.stringify(head).slice(0, -1)},`);
  return [opening, tools, encodeName(`"${name}":[`), list, encodeTail(rest === '}' ? ']}' : `],${rest}`)];
}
