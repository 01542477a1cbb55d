// A server without a parser for a model's reasoning leaves it in the text, as `<think>…</think>` before the answer.
import type { ModelStream } from 'turnloop/core';

const OPEN = '<think>';
const CLOSE = '</think>';
/** Some chat templates write the opening tag themselves, so the reply has only the closing one, on its own line. */
const LONE_CLOSE = /(?:^|\n)<\/think>\n\s*/;
/** Blank space before the tag is held back, up to this much. */
const MAX_HELD = 100;

/** Parts reasoning from the answer as the text arrives. Tags anywhere but at the start are part of the answer. */
export class ThinkTags {
  readonly #stream: Pick<ModelStream, 'push'> | undefined;
  #state: 'start' | 'thinking' | 'closed' | 'answer' = 'start';
  /** What may be the start of a tag. */
  #held = '';
  #thought = '';
  #answer = '';

  constructor(stream?: Pick<ModelStream, 'push'>) {
    this.#stream = stream;
  }

  /** Takes the next piece of the text, and gives the stream what is now known to be of each kind. */
  add(piece: string): void {
    let text = this.#held + piece;
    this.#held = '';
    if (this.#state === 'start') {
      const start = text.trimStart();
      if (start.startsWith(OPEN)) [this.#state, text] = ['thinking', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start) && text.length < MAX_HELD) [this.#held, text] = [text, ''];
      else this.#state = 'answer';
    }
    if (this.#state === 'thinking') text = this.#think(text);
    if (this.#state === 'closed' && (text = text.trimStart())) this.#state = 'answer';
    this.#say(text);
  }

  /** Gives what follows the closing tag. */
  #think(text: string): string {
    const closing = text.indexOf(CLOSE);
    const opening = text.lastIndexOf('<');
    const end = closing >= 0 ? closing : opening >= 0 && CLOSE.startsWith(text.slice(opening)) ? opening : text.length;
    this.#thought += text.slice(0, end);
    if (end > 0) this.#stream?.push({ type: 'reasoning_delta', delta: text.slice(0, end) });
    if (closing < 0) this.#held = text.slice(end);
    else this.#state = 'closed';
    return closing < 0 ? '' : text.slice(end + CLOSE.length);
  }

  #say(delta: string): void {
    this.#answer += delta;
    if (delta) this.#stream?.push({ type: 'output_text_delta', delta });
  }

  /** Call this once, at the end of the text. */
  finish(): { thought: string; answer: string } {
    if (this.#state === 'start') this.#say(this.#held);
    const [thought, answer] = [this.#thought, this.#answer];
    const lone = thought || answer.includes(OPEN) ? null : LONE_CLOSE.exec(answer);
    // Inside a code fence, the tag is quoted. Reasoning may well have closed fences of its own.
    if (!lone || answer.slice(0, lone.index).split('```').length % 2 === 0) return { thought, answer };
    return { thought: answer.slice(0, lone.index), answer: answer.slice(lone.index + lone[0].length) };
  }
}
