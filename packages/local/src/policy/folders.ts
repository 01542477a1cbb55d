// Which folder a word of a script names, however it is spelled.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import type { Call } from './calls.ts';
import type { Word } from './words.ts';

const MAX_STARTS = 8;

export const isAbsolute = (text: string): boolean => /^(\/|~(\/|$))/.test(text);

export class Folders {
  readonly #home = homedir();
  /** The folders that the script changes to. A relative path could lie in any of them. */
  readonly #starts: string[];
  readonly #known = new Map<string, string[]>();

  constructor(calls: readonly Call[]) {
    const targets = calls
      .filter(({ program }) => program === 'cd' || program === 'pushd')
      .map(({ words }) => words.slice(1).find(({ text }) => !/^-./.test(text))?.text ?? '~');
    this.#starts = [...new Set(targets.filter(isAbsolute))].slice(0, MAX_STARTS);
  }

  /** The absolute paths that a word could mean. */
  of({ text }: Word): string[] {
    if (!this.#known.has(text)) {
      const paths = isAbsolute(text) ? [text] : this.#starts.map((start) => `${start}/${text}`);
      this.#known.set(
        text,
        paths.map((path) => this.#normalize(path)),
      );
    }
    return this.#known.get(text)!;
  }

  /** One spelling for a folder and for all that is in it: `/etc/`, `/etc/*` and `/usr/../etc` are `/etc`. */
  #normalize(path: string): string {
    const segments = posix.normalize(path.replace(/^~/, () => this.#home)).split('/');
    while (segments.length > 1 && /^(\.?\*+)?$/.test(segments.at(-1)!)) segments.pop();
    return segments.join('/') || '/';
  }
}
