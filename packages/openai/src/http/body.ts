// Request bodies are built from parts, so that a turn encodes only what is new and copies nothing.
import type { JsonObject } from 'turnloop/core';
import { concat } from './transport.ts';

const encoder = new TextEncoder();
const PIECE = 32;
const COMMA = 0x2c;
const NOTHING: Uint8Array = new Uint8Array(0);

/** Node's pool of buffers costs far less than fresh memory. Only bytes that were written are handed out. */
const allocate = (size: number): Uint8Array => globalThis.Buffer?.allocUnsafe(size) ?? new Uint8Array(size);

const wellFormed = (_key: string, value: unknown): unknown =>
  typeof value === 'string' ? value.toWellFormed() : value;

/** Servers refuse half of a surrogate pair, which is the only character that `JSON.stringify` writes as `\ud…`. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  return json.includes('\\ud') ? JSON.stringify(value, wellFormed) : json;
}

/** The elements of a JSON array, as bytes. Bytes that were handed out never change. */
export class GrowingList {
  #bytes = NOTHING;
  #end = 0;

  push(elements: readonly unknown[]): void {
    // A long history costs less in a few large pieces than item by item.
    const pieces: string[] = [];
    let length = 0;
    for (let at = 0; at < elements.length; at += PIECE) {
      const json = toJson(elements.length > PIECE ? elements.slice(at, at + PIECE) : elements);
      pieces.push(json);
      length += json.length;
    }
    // Most text takes a byte for each character, and none takes more than three.
    this.#reserve(Math.ceil(length * 1.25));
    for (const json of pieces) this.#add(json);
  }

  #add(json: string): void {
    // The new list's "[" falls on the last one's "]", which was never handed out, and becomes a comma.
    const start = this.#end;
    let { read, written } = encoder.encodeInto(json, this.#bytes.subarray(start));
    if (read < json.length) {
      this.#reserve(json.length * 3);
      written = encoder.encodeInto(json, this.#bytes.subarray(start)).written;
    }
    this.#bytes[start] = COMMA;
    this.#end = start + written - 1;
  }

  #reserve(room: number): void {
    if (this.#end + room <= this.#bytes.length) return;
    const larger = allocate(Math.max(this.#end + room, this.#bytes.length * 2, 2048));
    if (this.#end > 0) larger.set(this.#bytes.subarray(0, this.#end));
    this.#bytes = larger;
  }

  get bytes(): Uint8Array {
    return this.#bytes.subarray(1, this.#end);
  }
}

/** Encodes each tool list once, as `"tools":[…],`. An empty list is left out. */
export function toolsEncoder<Tool>(toWire: (tool: Tool) => unknown): (tools: readonly Tool[]) => Uint8Array {
  const known = new WeakMap<readonly Tool[], Uint8Array>();
  return (tools) => {
    if (!known.has(tools))
      known.set(tools, encoder.encode(tools.length > 0 ? `"tools":${toJson(tools.map(toWire))},` : ''));
    return known.get(tools)!;
  };
}

/** All that comes before the list, for each list of tools. It seldom differs from one request to the next. */
const openings = new WeakMap<Uint8Array, { head: string; name: string; bytes: Uint8Array }>();
const PLAIN_END = encoder.encode(']}');

function openingOf(head: string, tools: Uint8Array, name: string): Uint8Array {
  const last = openings.get(tools);
  if (last?.head === head && last.name === name) return last.bytes;
  const bytes = concat([encoder.encode(`${head.slice(0, -1)},`), tools, encoder.encode(`"${name}":[`)]);
  openings.set(tools, { head, name, bytes });
  return bytes;
}

/** `{...head, tools, [name]: [list], ...tail}`. What changes from turn to turn goes last. `head` is never empty. */
export function assemble(
  head: JsonObject,
  tools: Uint8Array,
  name: string,
  list: Uint8Array,
  tail: JsonObject,
): Uint8Array[] {
  const rest = JSON.stringify(tail).slice(1);
  return [openingOf(toJson(head), tools, name), list, rest === '}' ? PLAIN_END : encoder.encode(`],${rest}`)];
}
