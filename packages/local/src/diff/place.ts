// Decides where in a file each hunk belongs, or explains to the model why it belongs nowhere.
import { ToolError } from 'turnloop/core';
import { type Hunk, quote } from './parse.ts';
import { LineSearch } from './search.ts';

export interface PlacedHunk extends Hunk {
  /** The index of the first line of the file that it covers. */
  at: number;
}

/** Ways to compare lines, strictest first. The last also takes both encodings of an accented letter as one. */
const KEYS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim().normalize(),
];

class Placer {
  readonly #lines: readonly string[];
  readonly #searches: LineSearch[];
  /** The first line that no hunk has covered or skipped. */
  #cursor = 0;
  /** The anchors of the hunk before, and their lines. */
  #scope: { anchor: string; at: number }[] = [];

  constructor(lines: readonly string[], hunks: readonly Hunk[]) {
    this.#lines = lines;
    this.#searches = KEYS.map((keyOf) => new LineSearch(lines, hunks, keyOf));
  }

  #first(find: (search: LineSearch) => number | undefined): number | undefined {
    for (const search of this.#searches) {
      const at = find(search);
      if (at !== undefined) return at;
    }
    return undefined;
  }

  /** Where the pattern starts, if the file ends with it and that is at or after `from`. */
  #atEnd(pattern: readonly string[], from: number): number | undefined {
    const at = this.#lines.length - pattern.length;
    return at >= from && this.#searches.at(-1)!.matchesAt(pattern, at) ? at : undefined;
  }

  /** The line of the innermost anchor, or -1. Anchors that the hunk before also had mean the same lines again. */
  #anchorLine({ anchors, before }: Hunk, name: string): number {
    const earlier = this.#scope;
    this.#scope = [];
    let line = -1;
    let isShared = true;
    for (const [depth, anchor] of anchors.entries()) {
      isShared &&= earlier[depth]?.anchor === anchor;
      const after = (from: number): number | undefined => this.#first((search) => search.findAnchor(anchor, from));
      const at = isShared ? earlier[depth]!.at : (after(Math.max(line + 1, this.#cursor)) ?? after(line + 1));
      if (at === undefined) {
        // A lone anchor is a hint, where there is context to go by. A stack is there to tell look-alikes apart.
        if (anchors.length === 1 && before.length > 0) return -1;
        const where = line < 0 ? 'in the file' : `after line ${line + 1}`;
        throw new ToolError(`${name}: its anchor ${quote(anchor)} is not a line ${where}. Copy the whole line.`);
      }
      this.#scope.push({ anchor, at });
      line = at;
    }
    return line;
  }

  #contextLine({ before, atEnd }: Hunk, anchorLine: number, from: number): number | undefined {
    const last = atEnd ? this.#atEnd(before, from) : undefined;
    if (last !== undefined) return last;
    // Models often repeat the anchor as the hunk's first line.
    const repeatsAnchor = (search: LineSearch): boolean =>
      anchorLine >= this.#cursor && search.matchesAt(before, anchorLine) && !search.matchesAt(before, from);
    return this.#first((search) => (repeatsAnchor(search) ? anchorLine : search.find(before, from)));
  }

  place(hunk: Hunk, name: string): PlacedHunk {
    const anchorLine = this.#anchorLine(hunk, name);
    const from = Math.max(anchorLine + 1, this.#cursor);
    const at = this.#contextLine(hunk, anchorLine, from);
    const placed = at === undefined ? this.#withoutLastBlank(hunk, from) : { ...hunk, at };
    if (!placed) throw new ToolError(`${name} does not match. ${this.#explain(hunk, from)}`);
    this.#cursor = placed.at + placed.before.length;
    return placed;
  }

  /** A file's final newline looks like a blank last line, and models give it as context. */
  #withoutLastBlank(hunk: Hunk, from: number): PlacedHunk | undefined {
    const blank = hunk.body.findLastIndex((line) => !line.startsWith('+'));
    const before = hunk.before.slice(0, -1);
    const at = hunk.body[blank] === ' ' ? this.#atEnd(before, from) : undefined;
    if (at === undefined) return undefined;
    // With lines added after it, it becomes a real line.
    const body = blank === hunk.body.length - 1 ? hunk.body.slice(0, -1) : hunk.body.with(blank, '+');
    return { ...hunk, before, body, at };
  }

  #explain({ before }: Hunk, from: number): string {
    const search = this.#searches.at(-1)!;
    const anywhere = search.closest(before, 0);
    if (anywhere.length === before.length) {
      return (
        `Its lines are at line ${anywhere.at + 1}, but its anchors or the hunk before it lead to line ${from + 1}. ` +
        'Hunks must follow the order of the file and must not overlap.'
      );
    }
    const { at, length } = search.closest(before, from);
    const [expected, found] = [quote(before[length]!), this.#lines[at + length]];
    const remedy = 'Read the file again, and copy its lines exactly.';
    if (length === 0) return `The file has no line ${expected}${from > 0 ? ` after line ${from}` : ''}. ${remedy}`;
    const actual = found === undefined ? 'the file ends there' : `line ${at + length + 1} is ${quote(found)}`;
    return `It fits from line ${at + 1} until it expects ${expected}, but ${actual}. ${remedy}`;
  }
}

export function placeHunks(lines: readonly string[], hunks: readonly Hunk[]): PlacedHunk[] {
  const placer = new Placer(lines, hunks);
  return hunks.map((hunk, index) => placer.place(hunk, `Hunk ${index + 1}`));
}
