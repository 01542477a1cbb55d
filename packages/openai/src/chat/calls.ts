// Rebuilds tool calls from their deltas. Servers leave out or repeat `index`, `id` and `name` in most combinations.
import { isObject, type JsonObject } from 'turnloop/internal';

export const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '');

export class PartialCall {
  id = '';
  name = '';
  arguments = '';
  extraContent: unknown;
  /** Only a repeated name began it, so it counts only if arguments follow. */
  isDoubtful = false;
  /** The arguments so far are one whole JSON object. */
  isClosed = false;
  #depth = 0;
  #inString = false;
  #escaped = false;

  get isEmpty(): boolean {
    return this.isClosed && this.arguments.length < 8 && /^\s*\{\s*\}\s*$/.test(this.arguments);
  }

  append(piece: string): void {
    if (this.isClosed && piece.trim() !== '') {
      // Some servers send `{}` before or after the real arguments, or send those again at the end.
      if (piece === '{}' || piece === this.arguments) return;
      if (this.isEmpty) this.arguments = '';
    }
    this.arguments += piece;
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
      const index = typeof delta.index === 'number' ? String(delta.index) : '';
      const known = (id && this.#slots.get(`${index} ${id}`)) || (index ? this.#slots.get(index) : this.#latest);
      const call = areWhole || !known ? this.#begin() : this.#choose(known, index, id, name, named.has(known));
      call.id ||= id;
      if (name !== call.name) call.name += name;
      if (name) named.add(call);
      const piece = isObject(fields.arguments) ? JSON.stringify(fields.arguments) : stringOf(fields.arguments);
      call.append(piece);
      this.length += id.length + name.length + piece.length;
      call.extraContent = delta.extra_content ?? call.extraContent;
      this.#slots.set(index, call).set(`${index} ${call.id}`, call);
      this.#latest = call;
    }
  }

  /** Whether a delta goes on with the call in its slot, or begins another. */
  #choose(known: PartialCall, index: string, id: string, name: string, isSameChunk: boolean): PartialCall {
    const hasOtherId = id !== '' && known.id !== '' && id !== known.id;
    if (!name || !known.name) return hasOtherId && !index ? this.#begin() : known;
    if (hasOtherId) return this.#begin();
    // A name may come in pieces, but only before the arguments.
    if (name !== known.name) return index && known.arguments === '' ? known : this.#begin();
    if (known.id || !known.isClosed) return known;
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
