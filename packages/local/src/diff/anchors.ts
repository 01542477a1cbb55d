// Finds the lines that a hunk's `@@` anchors name, and the part of the file that each stands for.
import type { Budget, LineSearch } from './search.ts';

export interface Anchor {
  text: string;
  /** The index of its line. */
  at: number;
  /** Whether it and the anchors around it are whole lines, rather than parts of lines. */
  isWhole: boolean;
  block: Block;
  /** The next line that it could also mean. */
  twin(): number | undefined;
  /** Whether a line is in its block, or in that of a later twin. Ask in the order of the file. */
  covers(index: number): boolean;
  /** Whether a line is covered by each anchor of the stack that opens a scope. */
  admits(index: number): boolean;
  /** For a part of a line, the blocks of all lines that have its words, wherever in the line. */
  namesakes(): Iterable<Block>;
}

type Find = (from: number) => number | undefined;

const WORD = /[\p{L}\p{N}_$]/u;
const indentOf = (line: string): number => line.search(/\S/);
const firstToken = (line: string): string | undefined => /\w+|[^\w\s]+/.exec(line)?.[0];

const splitsWord = (line: string, at: number): boolean => WORD.test(line[at - 1] ?? '') && WORD.test(line[at] ?? '');

const hasWords = (line: string, part: string): boolean => {
  const at = line.indexOf(part);
  return at >= 0 && !splitsWord(line, at) && !splitsWord(line, at + part.length);
};

/** A comment, a directive or a label of C++ may stand to the left of the body that it is in. */
const ASIDE = /^\s*(#|\/[/*]|(public|protected|private):)/;

/** What stands above a declaration and belongs to it: blank lines, decorators, attributes and comments. */
const LEAD = /^\s*($|[@#*[]|\/[/*])/;

/** A section of an INI or TOML file, or of Markdown. A single `#` is more often a comment. */
const HEADING = /^(\[.*\]\s*([#;].*)?$|#{2,6} )/;
const rankOf = (heading: string): number => heading.search(/[^#]/);

/** Ways in which a line can hold a short anchor, likeliest first. Git cuts a long line off in the middle of a word. */
const PARTS: ((line: string, part: string) => boolean)[] = [
  (line, part) => line.startsWith(part) && !splitsWord(line, part.length),
  hasWords,
  (line, part) => line.startsWith(part),
];

/**
 * The lines that belong to an anchor: the indented body of a function or a class, or where there is none, everything
 * up to the next line of its kind, such as the next `##` heading. It is read only as far as it is asked about.
 */
class Block {
  /** Its end, once `has` has been false for a later line. */
  end: number = Infinity;
  readonly #lines: readonly string[];
  readonly start: number;
  readonly isSection: boolean;
  readonly #budget: Budget;
  #next: number;
  #hasBody: boolean | undefined;

  constructor(lines: readonly string[], start: number, budget: Budget) {
    this.#lines = lines;
    this.start = start;
    this.isSection = HEADING.test(lines[start]!);
    this.#next = start + 1;
    this.#budget = budget;
  }

  get hasBody(): boolean {
    while (this.#hasBody === undefined && this.#next < this.#lines.length) this.has(this.#next);
    return this.#hasBody === true;
  }

  /** Whether its line encloses others, rather than only marking a place. */
  get isScope(): boolean {
    return this.isSection || this.hasBody;
  }

  /** The index after its last line. */
  findEnd(): number {
    return this.has(this.#lines.length - 1) ? this.#lines.length : this.end;
  }

  /** Where the lines start that lead up to the one at `index`. */
  leadOf(index: number): number {
    let at = index;
    while (at > 0 && LEAD.test(this.#lines[at - 1]!)) at--;
    this.#budget.spend(index - at);
    return at;
  }

  /** Whether one of its lines starts as `line` does, and so may be what has become of it. */
  hasLike(line: string): boolean {
    const [token, body] = [firstToken(line), this.#lines.slice(this.start + 1, this.findEnd())];
    this.#budget.spend(body.length);
    return body.some((it) => firstToken(it) === token);
  }

  has(index: number): boolean {
    for (; this.#next <= Math.min(index, this.end, this.#lines.length - 1); this.#next++) {
      this.#budget.spend(1);
      if (this.#endsAt(this.#lines[this.#next]!)) this.end = this.#next;
    }
    return index >= this.start && index < this.end;
  }

  #endsAt(line: string): boolean {
    const head = this.#lines[this.start]!;
    const [indent, own] = [indentOf(line), indentOf(head)];
    // A brace on its own line, or the end of a long signature, stands at the anchor's indentation.
    if (indent < 0 || (indent === own && /[{})\]]/.test(line[indent]!))) return false;
    this.#hasBody ??= indent > own;
    if (this.isSection) return HEADING.test(line) && line[0] === head[0] && rankOf(line) <= rankOf(head);
    if (this.#hasBody && !head.startsWith('#') && ASIDE.test(line)) return false;
    return indent < own || (indent === own && (this.#hasBody || firstToken(line) === firstToken(head)));
  }
}

export class Anchors {
  readonly #lines: readonly string[];
  readonly #searches: readonly LineSearch[];
  readonly #budget: Budget;
  /** The last stack that was found. A hunk that names the same anchors means the same lines again. */
  #scope: Anchor[] = [];

  constructor(lines: readonly string[], searches: readonly LineSearch[], budget: Budget) {
    this.#lines = lines;
    this.#searches = searches;
    this.#budget = budget;
  }

  /** The anchors of a stack, outermost first, as far as they are found. */
  find(texts: readonly string[], cursor: number, as: 'whole' | 'part'): Anchor[] {
    const found: Anchor[] = [];
    let isShared = true;
    for (const [depth, text] of texts.entries()) {
      isShared &&= this.#scope[depth]?.text === text;
      const anchor = isShared ? this.#scope[depth] : this.#findOne(text, found.at(-1), cursor, as);
      if (!anchor) break;
      found.push(anchor);
    }
    if (found.length === texts.length || texts.length === 1) this.#scope = found;
    return found;
  }

  *#namesakes(text: string, from: number): Iterable<Block> {
    const loosest = this.#searches.at(-1)!;
    for (let at; (at = loosest.findPart(text, from, hasWords)) !== undefined; from = at + 1)
      yield new Block(this.#lines, at, this.#budget);
  }

  #findOne(text: string, outer: Anchor | undefined, cursor: number, as: 'whole' | 'part'): Anchor | undefined {
    const loosest = this.#searches.at(-1)!;
    const wholes = this.#searches.map(
      (search): Find =>
        (from) =>
          search.findAnchor(text, from),
    );
    const parts =
      as === 'part'
        ? PARTS.map(
            (holds): Find =>
              (from) =>
                loosest.findPart(text, from, holds),
          )
        : [];
    const first = outer ? outer.at + 1 : 0;
    for (const finders of [wholes, parts]) {
      // The hunk before may have ended inside this anchor's block.
      for (const from of new Set([Math.max(first, cursor), first])) {
        for (const find of finders) {
          const at = find(from);
          if (at === undefined || outer?.admits(at) === false) continue;
          const twin = (): number | undefined => {
            const next = find(at + 1);
            return next === undefined || !outer || outer.block.has(next) ? next : outer.twin();
          };
          const isWhole = finders === wholes && (outer?.isWhole ?? true);
          const block = new Block(this.#lines, at, this.#budget);
          let latest = block;
          const covers = (index: number): boolean => {
            for (let next; !block.has(index) && !latest.has(index); latest = new Block(this.#lines, next, this.#budget))
              if ((next = find(latest.start + 1) ?? Infinity) > index) return false;
            return outer?.admits(index) ?? true;
          };
          const admits = (index: number): boolean => (block.isScope ? covers(index) : (outer?.admits(index) ?? true));
          const namesakes = (): Iterable<Block> => (finders === wholes ? [] : this.#namesakes(text, from));
          return { text, at, isWhole, block, twin, covers, admits, namesakes };
        }
      }
    }
    return undefined;
  }
}
