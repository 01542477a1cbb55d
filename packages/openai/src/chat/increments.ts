/** Fewer growing deltas than this could each start with the one before by chance, as "1" and "12" do. */
const MIN_STEPS = 3;
/** Text without spaces gives less away, so it is held back for this many, or until the reply ends. */
const SURE_STEPS = 6;
const SEVERAL_WORDS = /\S\s+\S/;
/** Ordinary tokens can grow like this: "1", "12", "123", or "a", "an", "and". */
const ONE_TOKEN = /^\s*(\p{N}+|[a-z]{1,12})\s*$/iu;

/** Gives the new text of each delta, also from a server whose every delta repeats all the text so far. */
export class Increments {
  #kind: 'undecided' | 'cumulative' | 'incremental' = 'undecided';
  #first = '';
  /** The deltas after the first, while each has repeated the one before. */
  #held = '';
  /** How many deltas were longer than the one before. */
  #steps = 0;
  #last = '';

  add(delta: string): string {
    if (this.#kind === 'incremental' || delta === '') return delta;
    const last = this.#last;
    this.#last = delta;
    if (this.#kind === 'cumulative') return delta.startsWith(last) ? delta.slice(last.length) : delta;
    if (!delta.startsWith(last)) return this.#settle('incremental') + delta;
    if (delta !== last) this.#steps++;
    if (last === '') return (this.#first = delta);
    this.#held += delta;
    const isSure = this.#steps >= SURE_STEPS || SEVERAL_WORDS.test(delta);
    return isSure && this.#looksCumulative() ? this.#settle('cumulative') : '';
  }

  /** What is still held back when the reply ends. */
  flush(): string {
    if (this.#kind !== 'undecided') return '';
    return this.#settle(this.#looksCumulative() ? 'cumulative' : 'incremental');
  }

  #looksCumulative(): boolean {
    if (this.#steps < MIN_STEPS || ONE_TOKEN.test(this.#last)) return false;
    // "ha", "haha", "hahaha" and a growing rule of dashes bring no new character.
    const known = new Set(this.#first);
    return Array.from(this.#last).some((character) => character.trim() !== '' && !known.has(character));
  }

  #settle(kind: 'cumulative' | 'incremental'): string {
    this.#kind = kind;
    return kind === 'cumulative' ? this.#last.slice(this.#first.length) : this.#held;
  }
}
