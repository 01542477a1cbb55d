// BM25F over four fields, with near spellings and a bonus for names that the query covers.
import { createAnalyser, trigramsOf } from './terms.ts';

/** The text of one tool. `values` are the enum values of its parameters. */
export type Fields = Record<'name' | 'description' | 'parameters' | 'values', string>;

/** BM25's usual constants. */
const K1 = 1.2;
const B = 0.75;
/** A long list of enum values makes none of them weaker evidence, so that field's length does not count. */
const FIELDS = [
  { field: 'name', weight: 2, b: B },
  { field: 'description', weight: 1, b: B },
  { field: 'parameters', weight: 0.5, b: B },
  { field: 'values', weight: 1, b: 0 },
] as const;
/** The gain of a tool whose name is all in the query. */
const NAME_BONUS = 0.5;
/** Two words are near when they share more than this part of their trigrams. */
const NEAR = 0.5;

/** A number or a quotation in a query is more often a value for the tool than a word about it. */
const NUMBER_WEIGHT = 0.25;
const QUOTED_WEIGHT = 0.5;
const QUOTATION = /(?<![\p{L}\p{N}])(?:'[^']{1,100}'|"[^"]{1,100}"|‘[^’]{1,100}’|“[^”]{1,100}”)(?![\p{L}\p{N}])/gu;

/** The distinct terms of a query, and how much each counts. */
export type WeightedTerms = ReadonlyMap<string, number>;

export const allAlike = (query: string): WeightedTerms => new Map(createAnalyser()(query).map((term) => [term, 1]));

export function valuesLighter(query: string): WeightedTerms {
  const analyse = createAnalyser();
  const unquoted = new Set(analyse(query.replace(QUOTATION, ' ')));
  const weightOf = (term: string): number =>
    /^\p{N}/u.test(term) ? NUMBER_WEIGHT : unquoted.has(term) || unquoted.size === 0 ? 1 : QUOTED_WEIGHT;
  return new Map(analyse(query).map((term) => [term, weightOf(term)]));
}

/** Marks the initials of neighbouring words in a name, by which "PRs" finds `list_pull_requests`. */
const INITIALS = '^';

function initialsOf(name: string): Set<string> {
  const letters = Array.from(name.matchAll(/\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*/gu), ([word]) => word[0]!.toLowerCase());
  const runsOf = (length: number): string[] =>
    letters.slice(length - 1).map((_, at) => letters.slice(at, at + length).join(''));
  return new Set([...runsOf(2), ...runsOf(3)]);
}

interface Term {
  idf: number;
  trigrams: number;
  tools: number[];
  /** For each of `tools`, the weighted frequency of the term. */
  frequencies: number[];
  /** The tools that have the term in their name. */
  named: number[];
}

export class TextIndex {
  readonly #terms = new Map<string, Term>();
  readonly #byTrigram = new Map<string, Term[]>();
  /** For each tool, the sum of `idf` over its name. */
  readonly #nameWeights: Float64Array;

  constructor(tools: readonly Fields[]) {
    const analyse = createAnalyser();
    const analysed = tools.map((tool) => FIELDS.map(({ field }) => analyse(tool[field])));
    const averages = FIELDS.map((_, at) => analysed.reduce((sum, it) => sum + it[at]!.length, 0) / tools.length);
    for (const [tool, fields] of analysed.entries()) {
      for (const [at, { field, weight, b }] of FIELDS.entries()) {
        const frequency = weight / (1 - b + (b * fields[at]!.length) / averages[at]!);
        for (const text of fields[at]!) this.#count(text, tool, frequency, field === 'name');
      }
    }
    for (const [tool, { name }] of tools.entries())
      for (const initials of initialsOf(name)) this.#count(INITIALS + initials, tool, 1, false);
    this.#nameWeights = new Float64Array(tools.length);
    for (const term of this.#terms.values()) {
      term.idf = Math.log(1 + (tools.length - term.tools.length + 0.5) / (term.tools.length + 0.5));
      for (const tool of term.named) this.#nameWeights[tool]! += term.idf;
    }
  }

  #count(text: string, tool: number, frequency: number, isName: boolean): void {
    const term = this.#terms.get(text) ?? this.#addTerm(text);
    if (term.tools.at(-1) === tool) term.frequencies[term.tools.length - 1]! += frequency;
    else {
      term.tools.push(tool);
      term.frequencies.push(frequency);
      if (isName) term.named.push(tool);
    }
  }

  #addTerm(text: string): Term {
    const trigrams = text.startsWith(INITIALS) ? [] : trigramsOf(text);
    const term: Term = { idf: 0, trigrams: trigrams.length, tools: [], frequencies: [], named: [] };
    for (const trigram of trigrams) if (!this.#byTrigram.get(trigram)?.push(term)) this.#byTrigram.set(trigram, [term]);
    this.#terms.set(text, term);
    return term;
  }

  /** The terms that a query's term stands for, and the weight of each: itself, and inflections, compounds or typos. */
  #matches(text: string): [Term, number][] {
    const exact = this.#terms.get(text);
    const abbreviated = exact ? undefined : this.#terms.get(INITIALS + text);
    if (abbreviated) return [[abbreviated, abbreviated.idf]];
    const trigrams = trigramsOf(text);
    const shared = new Map<Term, number>();
    for (const trigram of trigrams) {
      for (const term of this.#byTrigram.get(trigram) ?? []) shared.set(term, (shared.get(term) ?? 0) + 1);
    }
    const matches: [Term, number][] = exact ? [[exact, exact.idf]] : [];
    for (const [term, count] of shared) {
      const likeness = (2 * count) / (trigrams.length + term.trigrams);
      // A rare neighbour must not outweigh the word that was asked for.
      if (term !== exact && likeness > NEAR)
        matches.push([term, likeness ** 2 * Math.min(term.idf, exact?.idf ?? Infinity)]);
    }
    return matches;
  }

  /** One score for each tool. It is 0 where nothing matches. */
  score(query: WeightedTerms): Float64Array {
    const { length } = this.#nameWeights;
    const scores = new Float64Array(length);
    const covered = new Float64Array(length);
    const best = new Float64Array(length);
    for (const [text, share] of query) {
      const matches = this.#matches(text);
      // Each word of the query counts once for a tool, by its best match.
      for (const [{ tools, frequencies }, weight] of matches) {
        for (let at = 0; at < tools.length; at++) {
          const tool = tools[at]!;
          const gain = (share * weight * frequencies[at]!) / (frequencies[at]! + K1) - best[tool]!;
          if (gain <= 0) continue;
          best[tool]! += gain;
          scores[tool]! += gain;
        }
      }
      for (const [{ tools }] of matches) for (const tool of tools) best[tool] = 0;
      const exact = this.#terms.get(text);
      for (const tool of exact?.named ?? []) covered[tool]! += share * exact!.idf;
    }
    for (let tool = 0; tool < length; tool++) {
      if (covered[tool]) scores[tool]! *= 1 + (NAME_BONUS * covered[tool]!) / this.#nameWeights[tool]!;
    }
    return scores;
  }
}
