// The client reads messages with JSON.parse, which rounds an integer beyond 2^53. An id must not change on its way
// to the model, so the transports also show the text of each message to this file.
import { isObject } from 'turnloop/internal';

const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };

const MAY_HOLD_LARGE_NUMBER = /\d{16}|\de\+?\d\d/i;

const isLarge = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** JSON whose large numbers keep their digits when it is written out again. Nothing, for text that is not JSON. */
export function parseExactly(text: string): unknown {
  const keepDigits = (_key: string, value: unknown, context?: { source: string }): unknown =>
    isLarge(value) ? rawJSON(context!.source) : value;
  try {
    return JSON.parse(text, MAY_HOLD_LARGE_NUMBER.test(text) ? keepDigits : undefined);
  } catch {
    return undefined;
  }
}

/** A replacer for `JSON.stringify`. A large number that is still a double may have been rounded, so it is withheld. */
export const withoutRounded = (value: unknown): unknown =>
  isLarge(value) ? '[a number too large to be read exactly]' : value;

/** The structured results of one connection, from when their text arrives until the client has parsed it. */
export class ExactResults {
  readonly #byId = new Map<unknown, unknown>();

  /** Takes the text of a message, or of a batch, before the client does. */
  read(text: string): void {
    if (!text.includes('"structuredContent"') || !MAY_HOLD_LARGE_NUMBER.test(text)) return;
    for (const message of [parseExactly(text)].flat()) {
      if (isObject(message) && isObject(message.result)) this.#byId.set(message.id, message.result.structuredContent);
    }
  }

  /** Puts the exact numbers into a message that the client has parsed. */
  restore(message: object): void {
    if (!('result' in message && 'id' in message) || !isObject(message.result)) return;
    if (this.#byId.has(message.id)) message.result.structuredContent = this.#byId.get(message.id);
    this.#byId.delete(message.id);
  }
}
