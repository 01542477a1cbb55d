// A word of a command, and what can be known of it before the shell expands it.
import { posix } from 'node:path';
import type { Word as WordNode, WordPart } from 'unbash';

export interface Word {
  /** With quotes and escapes removed. Expansions stay as they were written, but the home folder is always `~`. */
  text: string;
  /**
   * What the shell makes of it. A `literal` stays as it is. A `pattern` becomes names of files. A `value` becomes one
   * unknown word, and a `list` any number of them.
   */
  kind: 'literal' | 'pattern' | 'value' | 'list';
  /** What each word that it becomes must start and end with. */
  prefix: string;
  suffix: string;
}

export const literal = (text: string): Word => ({ text, kind: 'literal', prefix: text, suffix: text });
export const unknown = (text: string, kind: 'value' | 'list'): Word => ({ text, kind, prefix: '', suffix: '' });

/** A stretch of a word. `split` is an expansion outside quotes, which the shell cuts into words of any shape. */
type Piece = { text: string; kind: Word['kind'] | 'split' };

const HOME = /^\$(HOME|\{HOME(:?\?[^}]*)?\})$/;
/** Taken for one word even without quotes: a space in the workspace's path does not spell a command. */
const WORKING_FOLDER = /^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/;

function piecesOf(part: WordPart, isQuoted: boolean): Piece[] {
  const { text } = part;
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [{ text: part.value, kind: 'literal' }];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.flatMap((child) => piecesOf(child, true));
    case 'Glob':
    case 'ExtendedGlob':
      return [{ text, kind: 'pattern' }];
    case 'BraceExpansion':
      return [{ text, kind: /[$`]/.test(text) ? 'split' : 'list' }];
    case 'ProcessSubstitution':
      return [{ text: '/dev/fd/63', kind: 'literal' }];
    case 'ArithmeticExpansion':
      return [{ text, kind: 'value' }];
    default:
      if (HOME.test(text)) return [{ text: '~', kind: 'literal' }];
      if (WORKING_FOLDER.test(text)) return [{ text, kind: 'value' }];
      // "$@" and "${list[@]}" give many words, in spite of their quotes.
      return [{ text, kind: isQuoted && !/^\$(@|\{.*@)/s.test(text) ? 'value' : 'split' }];
  }
}

/** `isQuoted` is for the body of a here-document, which is neither split nor matched against files. */
export function wordOf({ value, parts }: Pick<WordNode, 'value' | 'parts'>, isQuoted: boolean = false): Word {
  if (!parts) return literal(value);
  const pieces = parts.flatMap((part) => piecesOf(part, isQuoted));
  const join = (some: readonly Piece[]): string => some.map((piece) => piece.text).join('');
  const text = join(pieces);
  const kinds = new Set(pieces.map((piece) => piece.kind));
  if (kinds.has('split')) return unknown(text, 'list');
  const isOpen = (piece: Piece): boolean => piece.kind !== 'literal';
  if (!pieces.some(isOpen)) return literal(text);
  const isList = kinds.has('list') || (kinds.has('value') && kinds.has('pattern'));
  return {
    text,
    kind: isList ? 'list' : kinds.has('value') ? 'value' : 'pattern',
    prefix: join(pieces.slice(0, pieces.findIndex(isOpen))),
    suffix: join(pieces.slice(pieces.findLastIndex(isOpen) + 1)),
  };
}

export const isWord = (word: Word | undefined, text: string): boolean => word?.kind === 'literal' && word.text === text;

/** Whether the shell could make `text` of this word. */
export function canBe({ kind, text: written, prefix, suffix }: Word, text: string): boolean {
  if (kind === 'literal') return written === text;
  // A wildcard never stands for a slash.
  if (kind === 'pattern' && written.split('/').length !== text.split('/').length) return false;
  return text.startsWith(prefix) && text.endsWith(suffix);
}

/** Whether the shell could make a word of it that starts with `start`. */
export const canStartWith = ({ kind, prefix }: Word, start: string): boolean =>
  prefix.startsWith(start) || (kind !== 'literal' && start.startsWith(prefix));

/** The program that a word names, if that is known: without its folder, and in one case, as some file systems ignore case. */
export const programOf = ({ kind, suffix }: Word): string | undefined =>
  kind === 'literal' || suffix.includes('/') ? posix.basename(suffix).toLowerCase() : undefined;
