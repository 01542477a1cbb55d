// Some open models write their reasoning at the start of their text, between tags.
const [OPEN, CLOSE] = ['<think>', '</think>'];

export interface Split {
  reasoning: string;
  text: string;
}

/** Separates the two as pieces arrive. It holds back only what may be the start of a tag. */
export class ThinkTags {
  #state: 'start' | 'thinking' | 'gap' | 'text' = 'start';
  #held = '';

  /** Gives what is now known to be of each kind. */
  read(piece: string, isLast: boolean): Split {
    let rest = this.#held + piece;
    let reasoning = '';
    this.#held = '';
    if (this.#state === 'start') {
      const start = rest.trimStart();
      if (start.startsWith(OPEN)) [this.#state, rest] = ['thinking', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start) && !isLast && rest.length < 100) [this.#held, rest] = [rest, ''];
      else this.#state = 'text';
    }
    if (this.#state === 'thinking') {
      const end = rest.indexOf(CLOSE);
      const cut = end >= 0 ? end : isLast ? rest.length : Math.max(0, rest.length - CLOSE.length);
      reasoning = rest.slice(0, cut);
      if (end >= 0) [this.#state, rest] = ['gap', rest.slice(end + CLOSE.length)];
      else [this.#held, rest] = [rest.slice(cut), ''];
    }
    if (this.#state === 'gap' && (rest = rest.trimStart())) this.#state = 'text';
    return { reasoning, text: rest };
  }
}
