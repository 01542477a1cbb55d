// Which folder a word of a script names, however it is spelled.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import type { Call } from './calls.ts';
import { literal, type Word } from './words.ts';

const MAX_STARTS = 16;

export const isAbsolute = (text: string): boolean => /^(\/|~(\/|$))/.test(text);

export class Folders {
  readonly #home = homedir();
  /** Where the script starts, and the folders that it changes to. A relative path could lie in any of them. */
  readonly #starts: string[];
  /** It may also be in a folder that the text does not show. */
  readonly #isLost: boolean;
  readonly #known = new Map<string, string[]>();

  /** `cwd` is absent for a shell that is running already, and may have gone anywhere. */
  constructor(calls: readonly Call[], cwd: string | undefined) {
    const targets = calls
      .filter(({ program }) => program === 'cd' || program === 'pushd')
      .map(({ words }) => words.slice(1).find(({ text }) => !/^-./.test(text)) ?? literal('~'));
    const starts = new Set(cwd === undefined ? [] : [cwd]);
    let here = cwd;
    for (const { text } of targets.slice(0, MAX_STARTS).filter(({ kind }) => kind === 'literal')) {
      // A change in a subshell, or one that fails, leaves the script where it was.
      if (!isAbsolute(text) && cwd !== undefined) starts.add(`${cwd}/${text}`);
      here = isAbsolute(text) ? text : here && `${here}/${text}`;
      if (here) starts.add(here);
    }
    this.#starts = [...starts];
    this.#isLost = cwd === undefined || targets.length > MAX_STARTS || targets.some(({ kind }) => kind !== 'literal');
  }

  /** The absolute paths that a word could mean. Another user's home counts as this one's. */
  of({ text }: Word): string[] {
    if (!this.#known.has(text)) {
      const path = text.replace(/^~[\w.-]+/, '~');
      const paths = isAbsolute(path) ? [path] : this.#starts.map((start) => `${start}/${path}`);
      this.#known.set(
        text,
        paths.map((it) => this.#normalize(it)),
      );
    }
    return this.#known.get(text)!;
  }

  /** Whether a relative word could mean this folder from a place that is not known, as `*` does after `cd "$dir"`. */
  mayReach({ text }: Word, folder: string): boolean {
    if (!this.#isLost || isAbsolute(text) || text === '') return false;
    const end = this.#normalize(`/${text}`);
    return end === '/' || folder.endsWith(end);
  }

  /** One spelling for a folder and for all that is in it: `/etc/`, `/etc/*` and `/usr/../etc` are `/etc`. */
  #normalize(path: string): string {
    const segments = posix.normalize(path.replace(/^~/, () => this.#home)).split('/');
    while (segments.length > 1 && /^(\.?\*+)?$/.test(segments.at(-1)!)) segments.pop();
    return segments.join('/') || '/';
  }
}
