import { TurnloopError } from '../errors.ts';
import type { Entry } from '../journal/entries.ts';

/** Strings of this length or more are stored once, under their hash. */
const PAYLOAD_LENGTH = 16_384;
/** Starts a reference to a payload. A real string that starts with it gets a second one. */
const MARK = '\u0001';
const ENCODED_MARK = '"\\u0001';

export interface PackedEntry {
  /** JSON text. It has no raw NUL and no lone surrogate, so any text column can hold it. */
  body: string;
  /** The JSON text of each large string, by its SHA-256. */
  payloads: Map<string, string>;
}

export function packEntry(entry: Entry, sha256: (text: string) => string): PackedEntry {
  const payloads = new Map<string, string>();
  const plain = JSON.stringify(entry);
  if (plain.length < PAYLOAD_LENGTH && !plain.includes(ENCODED_MARK)) return { body: plain, payloads };
  const body = JSON.stringify(entry, (_key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (value.length < PAYLOAD_LENGTH) return value.startsWith(MARK) ? MARK + value : value;
    const text = JSON.stringify(value);
    const hash = sha256(text);
    payloads.set(hash, text);
    return MARK + hash;
  });
  return { body, payloads };
}

export function unpackEntry(body: string, payload: (hash: string) => string | undefined): Entry {
  if (!body.includes(ENCODED_MARK)) return JSON.parse(body) as Entry;
  return JSON.parse(body, (_key, value: unknown) => {
    if (typeof value !== 'string' || !value.startsWith(MARK)) return value;
    if (value.startsWith(MARK, 1)) return value.slice(1);
    const text = payload(value.slice(1));
    if (text === undefined)
      throw new TurnloopError(
        'invalid_state',
        'A payload of this run is missing from the store. Restore it from a backup.',
      );
    return JSON.parse(text) as unknown;
  }) as Entry;
}
