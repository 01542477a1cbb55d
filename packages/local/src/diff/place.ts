// Decides where in a file each hunk belongs, or explains to the model why it belongs nowhere.
import { ToolError } from 'turnloop/core';
import { type Anchor, Anchors } from './anchors.ts';
import { type Hunk, quote } from './parse.ts';
import { Budget, LineSearch } from './search.ts';

export interface PlacedHunk extends Hunk {
  /** The index of the first line of the file that it covers. */
  at: number;
}

/** Models write the plain form of typographic dashes, quotes and spaces, and either encoding of an accent. */
const plainForm = (line: string): string =>
  /[^\t -~]/.test(line)
    ? line
        .normalize()
        .replace(/[\u2010-\u2015\u2212]/g, '-')
        .replace(/[\u2018-\u201b]/g, "'")
        .replace(/[\u201c-\u201f]/g, '"')
        .replace(/\p{Zs}/gu, ' ')
    : line;

/** Ways to compare lines, strictest first. A match by any but the first is loose. */
const KEYS: ((line: string) => string)[] = [(line) => line, (line) => line.trimEnd(), (line) => plainForm(line.trim())];

/** A place where a hunk's lines are, and the search that found them. */
interface Match {
  at: number;
  search: LineSearch;
}

function ambiguous(name: string, first: number, second: number, why: string): ToolError {
  return new ToolError(
    `${name} is ambiguous: it fits at line ${Math.min(first, second) + 1} and at line ${Math.max(first, second) + 1}, ` +
      `${why}. Copy the lines exactly, with more context, or put the whole line that opens their function after "@@".`,
  );
}

const outOfOrder = (at: number, from: number): string =>
  `Its lines are at line ${at + 1}, but its anchors or the hunk before it lead to line ${from + 1}. ` +
  'Hunks must follow the order of the file and must not overlap.';

const outside = (name: string, at: number, anchor: Anchor): ToolError =>
  new ToolError(
    `${name} does not match. Its lines are at line ${at + 1}, outside the block of its anchor ${quote(anchor.text)} ` +
      `at line ${anchor.at + 1}. Read the file again, and copy the lines of that block, or name the right one.`,
  );

/** Whether a hunk that starts at this line is where its anchors say. One that starts above its anchor runs across it. */
const admits = (anchor: Anchor | undefined, at: number): boolean => !anchor || anchor.admits(Math.max(at, anchor.at));

/** Whether a hunk starts right after the anchor's block and keeps the line there, as one that adds to the block does. */
const adjoins = ({ body }: Hunk, at: number, { block }: Anchor): boolean =>
  at === block.findEnd() && body.find((line) => !line.startsWith('+'))?.[0] === ' ';

/** The index of the first line that is more than a blank or the end of a block. */
const firstTelling = (lines: readonly string[]): number => lines.findIndex((line) => /[^\s})\];,]/.test(line));

class Placer {
  readonly #lines: readonly string[];
  readonly #searches: LineSearch[];
  readonly #exact: LineSearch;
  readonly #loosest: LineSearch;
  readonly #anchors: Anchors;
  /** The first line that no hunk has covered or skipped. */
  #cursor = 0;

  constructor(lines: readonly string[], hunks: readonly Hunk[]) {
    const budget = new Budget(lines);
    this.#lines = lines;
    this.#searches = KEYS.map((keyOf) => new LineSearch(lines, hunks, keyOf, budget));
    this.#exact = this.#searches[0]!;
    this.#loosest = this.#searches.at(-1)!;
    this.#anchors = new Anchors(lines, this.#searches, budget);
  }

  #strictest(find: (search: LineSearch) => number | undefined): Match | undefined {
    for (const search of this.#searches) {
      const at = find(search);
      if (at !== undefined) return { at, search };
    }
    return undefined;
  }

  /** Where the pattern starts, if the file ends with it and that is at or after `from`. */
  #atEnd(pattern: readonly string[], from: number): number | undefined {
    const at = this.#lines.length - pattern.length;
    return at >= from && this.#loosest.matchesAt(pattern, at) ? at : undefined;
  }

  /** The innermost anchor. A lone one is a hint where there is context to go by; a stack tells look-alikes apart. */
  #anchorOf({ anchors, before, statedAt }: Hunk, name: string): Anchor | undefined {
    const isHint = anchors.length === 1 && before.length > 0;
    // Git names the last function before a hunk, which an earlier hunk may have passed.
    const from = statedAt === undefined ? this.#cursor : 0;
    const whole = this.#anchors.find(anchors, from, 'whole');
    if (whole.length === anchors.length) return whole.at(-1);
    // The search for part of a line reads the file, so it is spared where the lines alone leave no doubt.
    const last = this.#loosest.lastStart(before);
    if (isHint && !this.#loosest.occursTwice(before)) return undefined;
    const found = this.#anchors.find(anchors, from, 'part');
    if (found.length === anchors.length && (!isHint || last + before.length > found[0]!.at)) return found.at(-1);
    if (isHint) return undefined;
    const where = found.length === 0 ? 'in the file' : `after line ${found.at(-1)!.at + 1}, within its block`;
    throw new ToolError(
      `${name}: its anchor ${quote(anchors[found.length]!)} is not a line ${where}. Copy the whole line.`,
    );
  }

  /** The strictest match in the anchor's block, or else the strictest of all. Of equals, the first. */
  #bestMatch({ before }: Hunk, anchor: Anchor | undefined, from: number): Match | undefined {
    // Models often repeat the anchor in the hunk, as its first line or below some context.
    const across = (search: LineSearch): number | undefined =>
      anchor && anchor.at >= this.#cursor && !search.matchesAt(before, from)
        ? search.find(before, Math.max(this.#cursor, from - before.length), from)
        : undefined;
    const firstBefore = (to?: number): Match | undefined =>
      this.#strictest((search) => across(search) ?? search.find(before, from, to));
    const match = firstBefore();
    if (!match || !anchor || match.at <= from || anchor.block.has(match.at)) return match;
    return firstBefore(anchor.block.end) ?? match;
  }

  /** Where a unified diff's line number puts the hunk, if it picks one of several places. */
  #byLineNumber({ before, statedAt }: Hunk, { at, search }: Match, from: number, name: string): number | undefined {
    if (statedAt === undefined) return undefined;
    const fits = statedAt >= from && this.#loosest.matchesAt(before, statedAt);
    if (search !== this.#exact) return fits ? statedAt : undefined;
    if (at === statedAt || (fits && search.matchesAt(before, statedAt))) return statedAt;
    if (fits) throw ambiguous(name, at, statedAt, 'one exactly and one by its line number');
    if (search.lastStart(before) === at) return at;
    // Line numbers are often a little off. They still count when one place is much nearer than any other.
    const places = [at];
    while (places.length < 2 || places.at(-2)! < statedAt) {
      const next = search.find(before, places.at(-1)! + 1);
      if (next === undefined) break;
      places.push(next);
    }
    const distance = (place: number): number => Math.abs(place - statedAt);
    const [nearest, second] = places.sort((a, b) => distance(a) - distance(b)) as [number, number];
    if (distance(nearest) * 2 < distance(second)) return nearest;
    throw ambiguous(name, nearest, second, 'and its line number names neither');
  }

  /** Of exact matches the format means the first. Any other choice among several needs an anchor that makes it. */
  #checkUnambiguous({ before, anchors }: Hunk, { at, search }: Match, anchor: Anchor | undefined, name: string): void {
    const isLoose = search !== this.#exact;
    const isAnchorExact = anchor ? anchor.isWhole : anchors.length === 0;
    if ((!isLoose && isAnchorExact) || search.lastStart(before) <= at) return;
    const refuse = (other: number | undefined, why: string): void => {
      if (other !== undefined) throw ambiguous(name, at, other, why);
    };
    const loosely = 'but only if spacing or punctuation is ignored';
    if (!anchor) {
      const why = anchors.length > 0 ? `and its anchor ${quote(anchors[0]!)} is at neither` : loosely;
      return refuse(search.find(before, at + 1), why);
    }
    const twin = anchor.twin();
    if (twin !== undefined) {
      if (before.length === 0) throw ambiguous(name, anchor.at, twin, 'since its anchor is part of both lines');
      refuse(search.find(before, Math.max(twin, at + 1)), 'and so does its anchor');
    }
    if (!isLoose || at <= anchor.at + 1) return;
    const other = search.find(before, at + 1)!;
    if (!anchor.block.has(at) || anchor.block.has(other)) refuse(other, loosely);
  }

  /** A match outside its anchor's body must not take the place of one that the anchor may have meant. */
  #checkAnchored(hunk: Hunk, { at, search }: Match, anchor: Anchor, name: string): void {
    const { before } = hunk;
    const { block } = anchor;
    if (before.length === 0) return;
    this.#checkNotAbove(hunk, at, anchor, name);
    const isInside = anchor.covers(Math.max(at, anchor.at)) || (!block.isScope && at === anchor.at + 1);
    if (isInside && block.hasBody) return;
    const placeIn = (it: Anchor['block']): number | undefined => this.#loosest.find(before, it.start, it.findEnd());
    if (!isInside) {
      const passed = placeIn(block);
      if (passed !== undefined && passed < this.#cursor)
        throw new ToolError(`${name} does not match. ${outOfOrder(passed, this.#cursor)}`);
      const other = search.find(before, at + 1) ?? (block.isScope ? this.#loosest.find(before, 0, at) : undefined);
      if (other !== undefined) throw ambiguous(name, at, other, `and its anchor ${quote(anchor.text)} is at neither`);
      if (block.isScope && !adjoins(hunk, at, anchor) && block.hasLike(before[firstTelling(before)] ?? before[0]!))
        throw outside(name, at, anchor);
    }
    for (const namesake of anchor.namesakes()) {
      const other = namesake.hasBody ? placeIn(namesake) : undefined;
      if (other !== undefined && !namesake.has(Math.max(at, anchor.at)))
        throw ambiguous(name, at, other, 'and so does its anchor');
    }
  }

  /** A decorator or a comment after the anchor's body is the next declaration's, and the anchor may have its like. */
  #checkNotAbove({ before }: Hunk, at: number, anchor: Anchor, name: string): void {
    const { block } = anchor;
    const offset = firstTelling(before);
    if (offset < 0 || at <= anchor.at || !block.isScope) return;
    const above = this.#loosest.find(before, Math.max(0, block.leadOf(anchor.at) - offset), anchor.at - offset + 1);
    if (above !== undefined && at + offset >= block.leadOf(block.findEnd()))
      throw ambiguous(name, above, at, `above and below the block of its anchor ${quote(anchor.text)}`);
  }

  /** A stack or a heading says where the change belongs, so not even the only match may lie elsewhere. */
  #checkBound(hunk: Hunk, at: number, anchor: Anchor, name: string): void {
    const isBinding = hunk.anchors.length > 1 || anchor.block.isSection;
    if (isBinding && !admits(anchor, at) && !adjoins(hunk, at, anchor)) throw outside(name, at, anchor);
  }

  #lineOf(hunk: Hunk, anchor: Anchor | undefined, from: number, name: string): number | undefined {
    const last = hunk.atEnd ? this.#atEnd(hunk.before, from) : undefined;
    if (last !== undefined && admits(anchor, last)) return last;
    const at = this.#contextLine(hunk, anchor, from, name);
    if (at === undefined) return undefined;
    if (last !== undefined && last !== at)
      throw ambiguous(name, at, last, 'one by its anchor and one by "*** End of File"');
    if (anchor && hunk.before.length > 0) this.#checkBound(hunk, at, anchor, name);
    return at;
  }

  #contextLine(hunk: Hunk, anchor: Anchor | undefined, from: number, name: string): number | undefined {
    if (hunk.statedAt !== undefined && hunk.before.length === 0 && this.#lines.length > 0)
      throw new ToolError(`${name} has a line number but no context. Add the lines around the change.`);
    const match = this.#bestMatch(hunk, anchor, from);
    if (!match) return undefined;
    // A line number may choose among the places that the anchor leaves, but it may not contradict the anchor.
    const { statedAt } = hunk;
    const disagree =
      statedAt !== undefined &&
      anchor?.block.has(Math.max(match.at, anchor.at)) &&
      statedAt !== match.at &&
      !anchor.block.has(statedAt) &&
      (anchor.twin() ?? Infinity) > statedAt;
    if (disagree && statedAt >= from && this.#loosest.matchesAt(hunk.before, statedAt))
      throw ambiguous(name, match.at, statedAt, 'one by its anchor and one by its line number');
    const stated = disagree ? undefined : this.#byLineNumber(hunk, match, from, name);
    if (anchor && stated !== undefined && stated !== statedAt && !admits(anchor, stated))
      this.#checkAnchored(hunk, { ...match, at: stated }, anchor, name);
    if (stated !== undefined) return stated;
    this.#checkUnambiguous(hunk, match, anchor, name);
    if (anchor) this.#checkAnchored(hunk, match, anchor, name);
    return match.at;
  }

  place(hunk: Hunk, name: string): PlacedHunk {
    const anchor = this.#anchorOf(hunk, name);
    const from = Math.max(anchor ? anchor.at + 1 : 0, this.#cursor);
    const at = this.#lineOf(hunk, anchor, from, name);
    const placed = at === undefined ? this.#withoutLastBlank(hunk, from) : { ...hunk, at };
    if (!placed) throw new ToolError(`${name} does not match. ${this.#explain(hunk, from)}`);
    if (at === undefined && !admits(anchor, placed.at)) throw outside(name, placed.at, anchor!);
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
    const search = this.#loosest;
    const anywhere = search.closest(before, 0);
    if (anywhere.length === before.length) return outOfOrder(anywhere.at, from);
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
