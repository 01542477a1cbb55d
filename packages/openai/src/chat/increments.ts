/** Fewer deltas than this could each start with the one before by chance, as "1" and "12" do. */
const MIN_DELTAS = 3;
const SEVERAL_WORDS = /\S\s+\S/;

/** Gives the new text of each delta, also from a server whose every delta repeats all the text so far. */
export class Increments {
  #kind: 'undecided' | 'cumulative' | 'incremental' = 'undecided';
  /** The deltas so far, while each has repeated the one before. All but the first are held back. */
  #deltas: string[] = [];
  #last = '';

  add(delta: string): string {
    if (this.#kind === 'incremental' || delta === '') return delta;
    const last = this.#last;
    this.#last = delta;
    if (this.#kind === 'cumulative') return delta.startsWith(last) ? delta.slice(last.length) : delta;
    if (delta.length <= last.length || !delta.startsWith(last)) return this.flush() + delta;
    if (this.#deltas.push(delta) === 1) return delta;
    if (this.#deltas.length < MIN_DELTAS || !SEVERAL_WORDS.test(delta)) return '';
    this.#kind = 'cumulative';
    return delta.slice(this.#deltas.splice(0)[0]!.length);
  }

  /** What was held back, read as ordinary deltas. */
  flush(): string {
    this.#kind = 'incremental';
    return this.#deltas.splice(0).slice(1).join('');
  }
}
