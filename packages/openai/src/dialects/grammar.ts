// llama.cpp turns a schema into a grammar. When that grammar does not parse, the server drops it without a word, and
// the model is bound by nothing: not even a forced call is made.
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';

/** The server refuses a rule that is repeated 2,000 times or more. */
const MAX_REPEATS = 1_000;
const BOUNDS = ['minLength', 'maxLength', 'minItems', 'maxItems'];
const CLASSES = new Map([
  ['\\d', '0-9'],
  ['\\w', 'A-Za-z0-9_'],
]);
/** One piece of a pattern: a class, an escape, a group's start, a quantifier, or any other character. */
const PIECE = /\[(?:[^\]\\]|\\.)*\]|\\.|\(\?:?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const ENDLESS = /^([*+]|\{\d+,\})/;
/** A pattern's characters go into the JSON text as they are, so these would break it. */
const UNSAFE = ['"', '\\', '\n', '\t', '\0'];

const isPunctuation = (escape: string): boolean => /^\\[!#-/:-@[\]-`{-~]$/.test(escape);
const inClass = (escape: string): string | undefined =>
  CLASSES.get(escape) ?? (isPunctuation(escape) ? `\\x${escape.charCodeAt(1).toString(16)}` : undefined);

function rewriteClass(piece: string): string | undefined {
  const parts = piece.match(/\\x[\da-f]{2}|\\.|./gisu)!.map((it) => (/^\\.$/su.test(it) ? inClass(it) : it));
  if (parts.length < 3 || parts.includes(undefined)) return undefined;
  const members = new RegExp(piece);
  return UNSAFE.some((it) => members.test(it)) ? undefined : parts.join('');
}

function rewritePiece(piece: string): string | undefined {
  if (piece.startsWith('[')) return rewriteClass(piece);
  if (piece.startsWith('\\')) return inClass(piece) && `[${inClass(piece)}]`;
  if (['.', '^', '$', '(?', '{', '}', ...UNSAFE].includes(piece)) return undefined;
  if (piece.match(/\d+/g)?.some((count) => Number(count) > MAX_REPEATS)) return undefined;
  // A lazy quantifier matches the same whole strings as a greedy one.
  return /^[*+?{].*\?$/.test(piece) ? piece.slice(0, -1) : piece;
}

/** A pattern that the server can read and that matches the same strings, if there is one. */
function rewritePattern(pattern: string): string | undefined {
  const pieces = pattern.match(PIECE) ?? ([] as string[]);
  if (pieces.shift() !== '^' || pieces.pop() !== '$') return undefined;
  let depth = 0;
  for (const [at, piece] of pieces.entries()) {
    depth += Number(piece.startsWith('(')) - Number(piece === ')');
    // A weak model that cannot end the string within such a repeat may go on until its tokens are spent.
    if (ENDLESS.test(piece) && at < pieces.length - 1) return undefined;
    // In `^a|b$`, each anchor holds for one side only.
    if (piece === '|' && depth === 0) return undefined;
  }
  const rewritten = pieces.map(rewritePiece);
  return rewritten.includes(undefined) ? undefined : `^${rewritten.join('')}$`;
}

function adaptNode(node: JsonObject): JsonObject {
  const pattern = typeof node.pattern === 'string' ? rewritePattern(node.pattern) : node.pattern;
  const leftOff = BOUNDS.filter((bound) => typeof node[bound] === 'number' && node[bound] > MAX_REPEATS);
  if (node.pattern !== undefined && pattern === undefined) leftOff.push('pattern');
  if (leftOff.length === 0) return pattern === node.pattern ? node : { ...node, pattern };
  const notes = leftOff.map((keyword) => `(${keyword}: ${String(node[keyword])})`);
  return {
    ...node,
    pattern,
    ...Object.fromEntries(leftOff.map((keyword) => [keyword, undefined])),
    description: (typeof node.description === 'string' ? [node.description, ...notes] : notes).join(' '),
  };
}

const isStringOrArraySchema = (node: unknown): node is JsonObject =>
  isObject(node) && [node.type].flat().some((type) => type === 'string' || type === 'array');

const adapted = new WeakMap<object, unknown>();

/** Tools or a schema, in a form whose grammar parses. It is the same object if nothing had to change. */
export function forGrammar<T extends object>(given: T): T {
  if (!adapted.has(given)) {
    const text = JSON.stringify(given, (_, node: unknown) => (isStringOrArraySchema(node) ? adaptNode(node) : node));
    adapted.set(given, text === JSON.stringify(given) ? given : JSON.parse(text));
  }
  return adapted.get(given) as T;
}
