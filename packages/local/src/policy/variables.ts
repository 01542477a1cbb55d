// Whether a script may change HOME or PWD. A shell has many ways to set a variable, so every mention of the name
// counts, except in plain text that is passed to a program which cannot set one.
import { type Command, forEachChild, type SyntaxNode, type WordPart } from 'unbash';
import { launched } from './launchers.ts';
import { canStartWith, programOf, wordOf } from './words.ts';
import { unwrap } from './wrappers.ts';

/** Builtins that set the variables that their arguments name. */
const SETS = /^(export|readonly|read|readarray|mapfile|getopts|unset|wait|set)$/;
/** These do so only after `-v`. */
const SETS_BY_OPTION = /^(printf|test|\[)$/;
/** With these, text from anywhere in the script may become the name of a variable. */
const SETS_ANY = /^(declare|typeset|local|let|eval|source|\.|trap|alias|xargs|parallel|command|builtin)$/;

type Range = { pos: number; end: number };

/** Which variables a command may set, for the shell or for a script that it starts. */
function reachOf({ name, args }: Command): 'none' | 'named' | 'any' {
  if (!name) return 'none';
  const words = [name, ...args].flatMap((it) => (it.type === 'Word' ? [wordOf(it)] : []));
  const program = programOf(words[0]!);
  if (program === undefined || SETS_ANY.test(program)) return 'any';
  const sets = SETS_BY_OPTION.test(program)
    ? words.slice(1, 3).some((word, at) => (at === 0 || program !== 'printf') && canStartWith(word, '-v'))
    : SETS.test(program) || unwrap(words, undefined) !== undefined || launched(words).length > 0;
  if (!sets) return 'none';
  return words.every(({ kind, prefix }) => kind === 'literal' || /^\w+=/.test(prefix)) ? 'named' : 'any';
}

/** Arithmetic can assign, also in a subscript or in the value of a variable that it reads. */
function evaluates(node: SyntaxNode): boolean {
  if (node.type === 'Assignment') return node.index !== undefined || node.value.type !== 'Word';
  if (node.type !== 'ParameterExpansion') return /^(Arithmetic|TestCommand)/.test(node.type);
  return node.prefix === '!' || node.index !== undefined || node.operation?.type === 'Slice';
}

const plainIn = (part: WordPart): Range[] =>
  part.type === 'DoubleQuoted' ? part.parts.flatMap(plainIn) : /^(Literal|SingleQuoted)$/.test(part.type) ? [part] : [];

/** The stretches of a script in which the name of a variable is only text. */
function plainText(tree: SyntaxNode): Range[] {
  const ranges: Range[][] = [];
  let maySetAny = false;
  const visit = (node: SyntaxNode, isCaptured: boolean): void => {
    const reach = node.type === 'Command' ? reachOf(node) : undefined;
    maySetAny ||= reach === 'any' || evaluates(node);
    if (node.type === 'Command' && reach === 'none' && !isCaptured) {
      const documents = node.redirects.flatMap((it) => (it.type === 'HereDoc' ? [it.body] : []));
      for (const word of [...node.args.filter((it) => it.type === 'Word'), ...documents])
        ranges.push(word.parts?.flatMap(plainIn) ?? [word]);
    }
    forEachChild(node, (child) => visit(child, isCaptured || child.type === 'Script'));
  };
  visit(tree, false);
  return maySetAny ? [] : ranges.flat();
}

export function mayChangeFolders(text: string, tree: SyntaxNode): boolean {
  const used = ['HOME', 'PWD'].filter((name) => new RegExp(`\\$\\{?${name}\\b`).test(text));
  const mentions = [...text.matchAll(/(?<![\w$]|\$\{)(HOME|PWD)\b|(?<=\$\{)(HOME|PWD)(?=:?=)/g)].filter(([name]) =>
    used.includes(name),
  );
  if (mentions.length === 0) return false;
  const isPlain = new Uint8Array(text.length);
  for (const { pos, end } of plainText(tree)) isPlain.fill(1, pos, end);
  return mentions.some(({ index }) => !isPlain[index]);
}
