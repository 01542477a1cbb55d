// Turns text in any script into the terms that the ranker compares.
import { stemmer } from 'stemmer';

/** English pronouns, determiners, auxiliaries, conjunctions and prepositions, and what contractions leave behind. */
const FUNCTION_WORDS =
  'a an the this that these those some any each i me my mine myself we us our you your he him his she her it its ' +
  'they them their what which who whom whose when where why how am is are was were be been being do does did have ' +
  'has had having can could may might must shall should will would and or but nor if then than so as because while ' +
  'of to in for with at by from into about on there here very too just also please s t d m ll re ve';

/** Verbs that APIs use for the same operation. */
const OPERATIONS = [
  'create add insert new make',
  'get find search fetch retrieve read list lookup query show view',
  'update change edit modify set',
  'delete remove erase drop',
  'run execute start launch',
  'stop cancel abort terminate',
  'calculate compute',
];

/** Longer words are cut, since the stemmer's time grows faster than their length. */
const WORD_LENGTH = 64;

/** Latin, Greek and Cyrillic accents, and the vowel marks that Hebrew and Arabic may leave out. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05bf-\u05c7]|[\u064b-\u065f]|\u0640/g;
const STROKED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe' };
/** Scripts that have no spaces between words, or join particles to them. */
const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
const MEANS_ALONE = /[\p{sc=Han}\p{sc=Hangul}]/u;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/** Overlapping pairs find words without a dictionary, and cut a word the same way in any sentence. */
function characterPairs(run: string): string[] {
  const characters = run.match(/\P{M}\p{M}*/gu) ?? [];
  const pairs = characters.slice(1).map((character, at) => characters[at] + character);
  return [...pairs, ...characters.filter((character) => pairs.length === 0 || MEANS_ALONE.test(character))];
}

// Going through upper case also folds ß, ı and the final sigma.
const foldCase = (word: string): string =>
  word
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđæœ]/g, (letter) => STROKED[letter]!);

/** Marks a term that stands for a group of verbs. No word can hold it. */
const OPERATION_MARK = '#';

function createVocabulary(): { ignored: Set<string>; operations: Map<string, string> } {
  const verbs = OPERATIONS.flatMap((group, index) =>
    group.split(' ').map((verb): [string, string] => [stemmer(verb), OPERATION_MARK + index]),
  );
  return { ignored: new Set(FUNCTION_WORDS.split(' ')), operations: new Map(verbs) };
}

/** Made on first use, so that importing the core does no work. */
let vocabulary: ReturnType<typeof createVocabulary> | undefined;

/** Gives a function from text to terms. It remembers every word that it has seen, so it should not be kept. */
export function createAnalyser(): (text: string) => string[] {
  const { ignored, operations } = (vocabulary ??= createVocabulary());
  const known = new Map<string, string[]>();

  function termsOfWord(word: string): string[] {
    if (word === '' || ignored.has(word)) return [];
    const stem = stemmer(word.slice(0, WORD_LENGTH));
    return operations.has(stem) ? [stem, operations.get(stem)!] : [stem];
  }

  const termsOfRun = (run: string): string[] =>
    run
      .split(UNSPACED)
      .flatMap((part, at) =>
        at % 2 ? characterPairs(part) : part.split(CAMEL_HUMP).map(foldCase).flatMap(termsOfWord),
      );

  return (text) => {
    const plain = text.normalize('NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');
    const terms: string[] = [];
    for (const run of plain.match(/\p{L}[\p{L}\p{M}]*|\p{N}+/gu) ?? []) {
      if (!known.has(run)) known.set(run, termsOfRun(run));
      for (const term of known.get(run)!) terms.push(term);
    }
    return terms;
  };
}

/** The distinct three-letter pieces of a word, with its ends marked. Short words and numbers have none. */
export function trigramsOf(term: string): string[] {
  if (!/^[\p{L}\p{M}]{4,}$/u.test(term) || UNSPACED.test(term)) return [];
  const marked = `^${term}$`;
  return [...new Set(Array.from({ length: term.length }, (_, at) => marked.slice(at, at + 3)))];
}
