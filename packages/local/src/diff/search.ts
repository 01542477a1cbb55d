// Finds runs of lines in a file. Placing all hunks at their first match takes linear time, however repetitive the file
// is: a scan that succeeds moves the cursor past what it read, and only one scan is ever allowed to fail. Telling
// several matches apart reads lines again, so every scan is counted against a budget.

import { ToolError } from 'turnloop/core';
import type { Hunk } from './parse.ts';

type Lines = readonly string[];

/** How many lines the searches for one diff may read. */
export class Budget {
  #left: number;

  constructor(file: Lines) {
    this.#left = 10_000_000 + 20 * file.length;
  }

  spend(lines: number): void {
    if ((this.#left -= lines) >= 0) return;
    throw new ToolError(
      'Too many hunks fit several places. Copy lines and anchors exactly, or make the change in several steps.',
    );
  }
}

/** A state of an Aho-Corasick automaton whose symbols are lines. */
interface State {
  next: Map<string, State> | undefined;
  /** The state for the longest proper suffix of this one. The root has none. */
  fallback: State | undefined;
  depth: number;
  /** The index of the last line at which the file was in this state. */
  lastEnd: number;
  /** How often it was. */
  count: number;
}

const newState = (depth: number): State => ({ next: undefined, fallback: undefined, depth, lastEnd: -1, count: 0 });

function step(from: State, line: string): State {
  for (let state = from; ; state = state.fallback) {
    const next = state.next?.get(line);
    if (next || !state.fallback) return next ?? state;
  }
}

/** Gives the states, shallowest first, and the state in which each pattern ends. */
function automaton(patterns: readonly Lines[]): { states: State[]; ends: State[] } {
  const root = newState(0);
  const ends = patterns.map((pattern) =>
    pattern.reduce((state, line) => {
      const next = state.next?.get(line) ?? newState(state.depth + 1);
      (state.next ??= new Map()).set(line, next);
      return next;
    }, root),
  );
  const states = [root];
  for (const state of states) {
    for (const [line, next] of state.next ?? []) {
      next.fallback = state.fallback ? step(state.fallback, line) : root;
      states.push(next);
    }
  }
  return { states, ends };
}

/** Searches one file for the anchors and lines of the given hunks, comparing lines by `keyOf`. */
export class LineSearch {
  readonly #file: Lines;
  readonly #hunks: readonly Hunk[];
  readonly #keyOf: (line: string) => string;
  readonly #budget: Budget;
  #cachedKeys: Lines | undefined;
  #lastStarts: Map<Lines, number> | undefined;
  readonly #repeated = new Set<Lines>();
  #positions: Map<string, number[]> | undefined;

  constructor(file: Lines, hunks: readonly Hunk[], keyOf: (line: string) => string, budget: Budget) {
    this.#budget = budget;
    this.#file = file;
    this.#hunks = hunks;
    this.#keyOf = keyOf;
  }

  get #keys(): Lines {
    return (this.#cachedKeys ??= this.#file.map(this.#keyOf));
  }

  matchesAt(pattern: Lines, at: number): boolean {
    return pattern.every((line, index) => this.#keyOf(line) === this.#keys[at + index]);
  }

  /** Where the longest beginning of the pattern first occurs, at or after `from` and starting before `to`. */
  closest(pattern: Lines, from: number, to: number = Infinity): { at: number; length: number } {
    const keys = this.#keys;
    const end = Math.min(keys.length, to + pattern.length - 1);
    let state = automaton([pattern.map(this.#keyOf)]).states[0]!;
    const best = { at: from, length: 0 };
    let index = from;
    for (; index < end && best.length < pattern.length; index++) {
      state = step(state, keys[index]!);
      if (state.depth <= best.length) continue;
      best.length = state.depth;
      best.at = index + 1 - state.depth;
    }
    this.#budget.spend(index - from + pattern.length);
    return best;
  }

  /** Where the lines that a hunk expects first occur, at or after `from` and starting before `to`. */
  find(pattern: Lines, from: number, to?: number): number | undefined {
    if (this.#lastStarts && this.lastStart(pattern) < from) return undefined;
    const { at, length } = this.closest(pattern, from, to);
    if (length === pattern.length) return at;
    this.#lastStarts ??= this.#findLastStarts();
    return undefined;
  }

  /** Where the lines that a hunk expects occur last. It is negative if they occur nowhere. */
  lastStart(pattern: Lines): number {
    return (this.#lastStarts ??= this.#findLastStarts()).get(pattern)!;
  }

  occursTwice(pattern: Lines): boolean {
    return this.lastStart(pattern) >= 0 && this.#repeated.has(pattern);
  }

  /** One pass tells where every pattern occurs last, so that later misses need no scan. */
  #findLastStarts(): Map<Lines, number> {
    const { states, ends } = automaton(this.#hunks.map((hunk) => hunk.before.map(this.#keyOf)));
    let state = states[0]!;
    for (const [index, key] of this.#keys.entries()) {
      (state = step(state, key)).lastEnd = index;
      state.count++;
    }
    for (const { fallback, lastEnd, count } of states.reverse()) {
      if (!fallback) continue;
      fallback.lastEnd = Math.max(fallback.lastEnd, lastEnd);
      fallback.count += count;
    }
    for (const [index, { count }] of ends.entries()) if (count > 1) this.#repeated.add(this.#hunks[index]!.before);
    return new Map(
      ends.map(({ lastEnd, depth }, index) => [
        this.#hunks[index]!.before,
        depth === 0 ? Infinity : lastEnd + 1 - depth,
      ]),
    );
  }

  #findAnchors(): Map<string, number[]> {
    const anchors = this.#hunks.flatMap((hunk) => hunk.anchors);
    const positions = new Map(anchors.map((anchor): [string, number[]] => [this.#keyOf(anchor), []]));
    this.#keys.forEach((key, index) => positions.get(key)?.push(index));
    return positions;
  }

  /** Where an anchor first occurs, at or after `from`. */
  findAnchor(anchor: string, from: number): number | undefined {
    const positions = (this.#positions ??= this.#findAnchors()).get(this.#keyOf(anchor))!;
    let [low, high] = [0, positions.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (positions[middle]! < from) low = middle + 1;
      else high = middle;
    }
    return positions[low];
  }

  /** The first line at or after `from` that has the anchor as a part, in the way that `holds` asks for. */
  findPart(anchor: string, from: number, holds: (line: string, part: string) => boolean): number | undefined {
    const [keys, part] = [this.#keys, this.#keyOf(anchor)];
    let at = from;
    while (at < keys.length && !holds(keys[at]!, part)) at++;
    this.#budget.spend(at - from);
    return at < keys.length ? at : undefined;
  }
}
