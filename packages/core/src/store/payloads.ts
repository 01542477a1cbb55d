// Large strings, such as screenshots, are kept apart from their entries, so that each is stored and read only once.
import type { Entry } from '../journal/entries.ts';
import { TurnloopError } from '../util/errors.ts';
import { textLength } from '../util/json.ts';

/** Strings of this length or more are payloads. */
export const PAYLOAD_LENGTH = 16_384;
/** Starts a reference to a payload. A real string that starts with it gets a second one. */
const MARK = '\u0001';
const ENCODED_MARK = '"\\u0001';

export interface PackedEntry {
  /** JSON text. It has no raw NUL and no lone surrogate, so any text column can hold it. */
  body: string;
  /** The JSON text of each large string, by its SHA-256. */
  payloads: Map<string, string>;
}

function pack(entry: Entry, keep: (payload: string) => string): string {
  const plain = textLength(entry) < PAYLOAD_LENGTH ? JSON.stringify(entry) : ENCODED_MARK;
  if (!plain.includes(ENCODED_MARK)) return plain;
  return JSON.stringify(entry, (_key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (value.length >= PAYLOAD_LENGTH) return MARK + keep(value);
    return value.startsWith(MARK) ? MARK + value : value;
  });
}

function unpack(body: string, find: (key: string) => string): Entry {
  if (!body.includes(ENCODED_MARK)) return JSON.parse(body) as Entry;
  return JSON.parse(body, (_key, value: unknown) => {
    if (typeof value !== 'string' || !value.startsWith(MARK)) return value;
    return value.startsWith(MARK, 1) ? value.slice(1) : find(value.slice(1));
  }) as Entry;
}

export function packEntry(entry: Entry, sha256: (text: string) => string): PackedEntry {
  const payloads = new Map<string, string>();
  const body = pack(entry, (payload) => {
    const text = JSON.stringify(payload);
    const hash = sha256(text);
    payloads.set(hash, text);
    return hash;
  });
  return { body, payloads };
}

/** Give all the entries of one read the same `decoded`, and they share each payload instead of copying it. */
export function unpackEntry(
  body: string,
  payload: (hash: string) => string | undefined,
  decoded: Map<string, string> = new Map(),
): Entry {
  return unpack(body, (hash) => {
    if (decoded.has(hash)) return decoded.get(hash)!;
    const text = payload(hash);
    if (text !== undefined) return decoded.set(hash, JSON.parse(text) as string).get(hash)!;
    const message = 'A payload of this run is missing from the store. Restore it from a backup.';
    throw new TurnloopError('invalid_state', message);
  });
}

/** Strings cannot change, so a store in memory keeps the payloads themselves, by their number. */
export type EntryInMemory = string | { body: string; payloads: string[] };

export function packInMemory(entry: Entry): EntryInMemory {
  const payloads: string[] = [];
  const body = pack(entry, (payload) => String(payloads.push(payload) - 1));
  return payloads.length > 0 ? { body, payloads } : body;
}

export function unpackFromMemory(packed: EntryInMemory): Entry {
  const { body, payloads } = typeof packed === 'string' ? { body: packed, payloads: [] } : packed;
  return unpack(body, (key) => payloads[Number(key)]!);
}
