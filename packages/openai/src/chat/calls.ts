// Rebuilds tool calls from their deltas. Servers leave out or repeat `index`, `id` and `name` in most combinations.
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { withoutRoundedNumbers } from 'turnloop/model-kit';

export const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** The text of a JSON object, as it grows. */
class ObjectText {
  text = '';
  /** The text so far is one whole object. */
  isClosed = false;
  #depth = 0;
  #inString = false;
  #escaped = false;

  append(piece: string): void {
    this.text += piece;
    for (const char of piece) this.#scan(char);
  }

  #scan(char: string): void {
    if (this.#escaped) this.#escaped = false;
    else if (this.#inString) {
      this.#escaped = char === '\\';
      this.#inString = char !== '"';
    } else if (char > ' ') {
      this.#inString = char === '"';
      this.#depth += Number(char === '{') - Number(char === '}');
      this.isClosed = char === '}' && this.#depth === 0;
    }
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const compact = (json: string): string => JSON.stringify(JSON.parse(json));

/** After this many pieces that repeat all before them, the pieces are no longer also kept end to end. */
const MAX_REPEATS = 8;

export class PartialCall {
  id = '';
  name = '';
  extraContent: unknown;
  /** Only a repeated name began it, so it counts only if arguments follow. */
  isDoubtful = false;
  /** The pieces end to end. */
  #joined = new ObjectText();
  /**
   * The same, but a piece that starts with all the text so far replaces it, since some servers send cumulative deltas.
   * `{"a":` and then `{"a":1}` may be meant either way, so both readings are kept until one is whole.
   */
  #restated: ObjectText | undefined;
  #repeats = 0;
  #pieces = 0;

  get #reading(): ObjectText {
    const joined = this.#joined;
    return this.#restated?.isClosed && !(joined.isClosed && isJson(joined.text)) ? this.#restated : joined;
  }

  get arguments(): string {
    return this.#reading.text;
  }

  /** The arguments so far are one whole JSON object. */
  get isClosed(): boolean {
    return this.#reading.isClosed;
  }

  get isEmpty(): boolean {
    return this.isClosed && this.arguments.length < 8 && /^\s*\{\s*\}\s*$/.test(this.arguments);
  }

  /** Arguments that came in pieces, and now come whole, are the same call. Another call would come in pieces too. */
  isSummedUpBy(piece: string): boolean {
    if (this.#pieces < 2 || !this.isClosed || !isJson(piece) || !isJson(this.arguments)) return false;
    return compact(piece) === compact(this.arguments);
  }

  append(piece: string): void {
    if (this.isClosed && piece.trim() !== '') {
      // Some servers send `{}` before or after the real arguments, or send those again at the end.
      if (piece === '{}' || piece === this.arguments || this.isSummedUpBy(piece)) return;
      if (this.isEmpty) [this.#joined, this.#restated] = [new ObjectText(), undefined];
    }
    if (piece !== '') this.#pieces++;
    const { text } = this.#restated ?? this.#joined;
    const repeatsAll = piece.length >= text.length && text.trim() !== '' && piece.startsWith(text);
    if (repeatsAll && !this.#restated) (this.#restated = new ObjectText()).append(text);
    this.#restated?.append(repeatsAll ? piece.slice(text.length) : piece);
    if (repeatsAll && ++this.#repeats >= MAX_REPEATS) this.#joined = this.#restated!;
    if (this.#joined !== this.#restated) this.#joined.append(piece);
  }
}

type Delta = Record<'index' | 'id' | 'name' | 'piece', string>;

export class CallAssembler {
  /** How many characters the calls hold. */
  length = 0;
  readonly #calls: PartialCall[] = [];
  /** The latest call for each index, and for each pair of index and id. */
  readonly #slots = new Map<string, PartialCall>();
  #latest: PartialCall | undefined;
  readonly #onPassed: (call: PartialCall) => void;

  /** `onPassed` hears of a call with whole arguments when the next one begins. */
  constructor(onPassed: (call: PartialCall) => void) {
    this.#onPassed = onPassed;
  }

  get calls(): PartialCall[] {
    return this.#calls.filter((call) => (call.isDoubtful ? call.arguments : call.name + call.arguments) !== '');
  }

  /** In a reply that is not streamed, each element is a whole call. */
  add(deltas: readonly unknown[], areWhole: boolean): void {
    const named = new Set<PartialCall>();
    for (const delta of deltas.filter(isObject)) {
      const fields: JsonObject = isObject(delta.function) ? delta.function : {};
      const [id, name] = [stringOf(delta.id), stringOf(fields.name)];
      const index = typeof delta.index === 'number' ? String(delta.index) : stringOf(delta.index);
      const known = (id && this.#slots.get(`${index} ${id}`)) || (index ? this.#slots.get(index) : this.#latest);
      const given = fields.arguments ?? '';
      const piece = typeof given === 'string' ? given : withoutRoundedNumbers(JSON.stringify(given));
      const call =
        areWhole || !known ? this.#begin() : this.#choose(known, { index, id, name, piece }, named.has(known));
      call.id ||= id;
      if (name !== call.name) call.name += name;
      if (name) named.add(call);
      const before = call.arguments.length;
      call.append(piece);
      this.length += id.length + name.length + call.arguments.length - before;
      call.extraContent = delta.extra_content ?? call.extraContent;
      this.#slots.set(index, call).set(`${index} ${call.id}`, call);
      this.#latest = call;
    }
  }

  /** Whether a delta goes on with the call in its slot, or begins another. */
  #choose(known: PartialCall, { index, id, name, piece }: Delta, isSameChunk: boolean): PartialCall {
    const hasOtherId = id !== '' && known.id !== '' && id !== known.id;
    if (!name || !known.name) return hasOtherId && !index ? this.#begin() : known;
    if (hasOtherId) return this.#begin();
    // A name may come in pieces, but only before the arguments.
    if (name !== known.name) return index && known.arguments === '' ? known : this.#begin();
    if (known.id || !known.isClosed || known.isSummedUpBy(piece)) return known;
    if (isSameChunk) return this.#begin();
    return known.isEmpty ? known : Object.assign(this.#begin(), { isDoubtful: true });
  }

  #begin(): PartialCall {
    const before = this.#calls.at(-1);
    if (before?.isClosed && !before.isEmpty) this.#onPassed(before);
    const call = new PartialCall();
    this.#calls.push(call);
    return call;
  }
}
