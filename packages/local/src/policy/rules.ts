// Reads the rules of a policy, and tells how well a call fits one of `deny` or `ask`.
import { configError } from 'turnloop/internal';
import type { Call } from './calls.ts';
import { type Folders, isAbsolute } from './folders.ts';
import { runsItsInput } from './interpreters.ts';
import { readScript } from './script.ts';
import { canBe, canStartWith, isWord, literal, programOf, type Word } from './words.ts';

export interface Rule {
  text: string;
  /** The first is the bare program. A word of the kind `pattern` stands for all that start with its prefix. */
  words: readonly Word[];
  /** In a rule with a pipe, the command before it. */
  source?: readonly Word[];
}

/** `maybe` is for a call that fits only with certain values of its variables, or a certain meaning of its options. */
export type Fit = 'yes' | 'maybe' | 'no';

function badRule(text: string): Error {
  return configError(
    `The policy rule ${JSON.stringify(text)} is not the first words of one command. ` +
      'Write it like "git status", without wildcards or operators: it covers any further arguments.',
  );
}

export function readAllowRule(text: string): readonly string[] {
  const { commands, construct, unreadable, opensFiles } = readScript(text);
  const words = commands.flatMap((command) => [...command.assignments, ...command.words]);
  if (commands.length !== 1 || construct || unreadable || opensFiles || words.some(({ kind }) => kind !== 'literal'))
    throw badRule(text);
  return words.map((word) => word.text);
}

/** A rule that holds commands back may also be a pipe of two, or a redirection, and may end a word with `*`. */
export function readRule(text: string): Rule {
  const { commands, construct, unreadable, writes } = readScript(text);
  const parts = [
    ...commands.map((command) => [...command.assignments, ...command.words]),
    ...writes.map((file) => [literal('>'), file]),
  ];
  const isValid = ({ kind, text: word, prefix }: Word): boolean =>
    kind === 'literal' || (kind === 'pattern' && word === `${prefix}*` && /\w$/.test(prefix));
  const isPipe = parts.length === 2 && commands[1]?.input === 'pipe';
  const isPlain = !unreadable && (!construct || commands.length === 0);
  if (!isPlain || !(parts.length === 1 || isPipe) || !parts.flat().every(isValid)) throw badRule(text);
  const [first, second] = parts.map((words) =>
    words.with(0, words[0]!.kind === 'literal' ? literal(programOf(words[0]!)!) : words[0]!),
  );
  return second ? { text, words: second, source: first! } : { text, words: first! };
}

/** Programs whose first operand alone says what they do, with their options that take a value before it. */
const SUBCOMMANDS = new Map<string, readonly string[]>([
  ['git', ['-C', '-c', '--git-dir', '--work-tree']],
  ['npm', ['--prefix', '-w', '--workspace']],
  ['kubectl', ['-n', '--namespace', '--context']],
  ...['apt', 'apt-get', 'brew', 'cargo', 'helm', 'pip', 'systemctl', 'terraform'].map((name) => [name, []] as const),
]);
/** Subcommands that take another subcommand or a command. */
const NESTING = /^(bisect|exec|lfs|submodule|subtree|x)$/;

/** Whether the subcommand could be `name`: it could in `git -C app push` and `git $verb`, but not in `git add $file`. */
function mayHaveSubcommand(args: readonly Word[], name: string, valued: readonly string[]): boolean {
  let mayBeValue = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at]!;
    if (canBe(word, name) || NESTING.test(word.text)) return true;
    if (valued.includes(word.text) && args[at + 1]?.kind !== 'list') at++;
    else if (canStartWith(word, '-') || canStartWith(word, '+')) mayBeValue = !/=|^--no-/.test(word.prefix);
    else if (mayBeValue) mayBeValue = false;
    else return false;
  }
  return false;
}

const isFlag = ({ text }: Word): boolean => /^-./.test(text);
/** Flags, paths and settings mean the same wherever they stand among the arguments. */
const isMovable = (word: Word): boolean => isFlag(word) || isAbsolute(word.text) || word.text.includes('=');

/** `-rf` is the two flags `-r` and `-f`. A longer word, such as `-delete`, is one. */
const flagsOf = (word: Word): Word[] =>
  /^-[A-Za-z]{2,3}$/.test(word.text) ? Array.from(word.text.slice(1), (letter) => literal(`-${letter}`)) : [word];

function fitOfPath(wanted: Word, word: Word, folders: Folders): Fit {
  const folder = folders.of(wanted)[0]!;
  if (word.kind === 'literal' || word.kind === 'pattern') {
    if (folders.of(word).includes(folder)) return isAbsolute(word.text) ? 'yes' : 'maybe';
    return folders.mayReach(word, folder) || (word.kind === 'pattern' && canBe(word, folder)) ? 'maybe' : 'no';
  }
  // An empty variable makes "$dir/" the root.
  const spellings = [wanted.text, folder].flatMap((it) => [it, `${it}/`, `${it}/.`]);
  return spellings.some((it) => canBe(word, it)) ? 'maybe' : 'no';
}

/** `./src/` is `src`. */
const plainPath = ({ text }: Word): string => text.replace(/^(\.\/+)+(?=[^-/])|(?<=[^/])\/$/g, '');

function fitOfWord(wanted: Word, word: Word, folders: Folders): Fit {
  if (wanted.kind === 'pattern') {
    if (word.prefix.startsWith(wanted.prefix)) return 'yes';
    return canStartWith(word, wanted.prefix) ? 'maybe' : 'no';
  }
  if (isWord(word, wanted.text)) return 'yes';
  if (isAbsolute(wanted.text)) return fitOfPath(wanted, word, folders);
  if (word.kind !== 'literal') return canBe(word, wanted.text) ? 'maybe' : 'no';
  if (!/^-[A-Za-z]$/.test(wanted.text)) return plainPath(word) === plainPath(wanted) ? 'yes' : 'no';
  if (/^-[A-Za-z]+$/.test(word.text)) return word.text.includes(wanted.text[1]!) ? 'yes' : 'no';
  // A value may follow the flag at once, as in `-i.bak`.
  return word.text.startsWith(wanted.text) && !/\s/.test(word.text) ? 'maybe' : 'no';
}

function fitOfArguments(program: string, rule: readonly Word[], args: readonly Word[], folders: Folders): Fit {
  if (rule.every(({ text }, at) => isWord(args[at], text))) return 'yes';
  const valued = SUBCOMMANDS.get(program);
  const [first] = rule;
  if (valued && first!.kind === 'literal' && !isMovable(first!) && !mayHaveSubcommand(args, first!.text, valued))
    return 'no';
  const end = args.findIndex((word) => isWord(word, '--'));
  const options = end < 0 ? args : args.slice(0, end);
  let isCertain = true;
  const unknowns = new Set<Word>();
  let needed = 0;
  for (const [at, written] of rule.entries()) {
    const parts = flagsOf(written);
    for (const wanted of parts) {
      const candidates = isFlag(wanted) ? options : args;
      const fits = candidates.map((word) => fitOfWord(wanted, word, folders));
      if (fits.includes('yes')) {
        isCertain &&= isMovable(wanted) || fits[at] === 'yes';
        continue;
      }
      if (!fits.includes('maybe')) return 'no';
      isCertain = false;
      candidates.forEach((word, index) => fits[index] === 'maybe' && unknowns.add(word));
      if (wanted === parts[0]) needed++;
    }
  }
  if (isCertain) return 'yes';
  // One quoted variable cannot be both a flag and a path.
  return unknowns.size >= needed || [...unknowns].some(({ kind }) => kind === 'list') ? 'maybe' : 'no';
}

function fitOfCall([name, ...rule]: readonly Word[], { program, words }: Call, folders: Folders): Fit {
  const unversioned = program?.replace(/(?<=^pip)[\d.]+$/, '');
  const isNamed =
    name!.kind === 'pattern'
      ? program?.startsWith(name!.prefix.toLowerCase())
      : [program, unversioned].includes(name!.text);
  return isNamed ? fitOfArguments(unversioned!, rule, words.slice(1), folders) : 'no';
}

/** After a pipe, `sh` stands for every way of running the output as shell code, such as `bash -c "$(…)"` or `eval`. */
function fitAfterPipe({ words, source }: Rule, call: Call, folders: Folders): Fit {
  if (words.length === 1 && words[0]!.text === 'sh') return call.runsUnseenCode ? 'yes' : 'no';
  return words.length === 1 && runsItsInput(call.words, source![0]!.text) === false
    ? 'no'
    : fitOfCall(words, call, folders);
}

/** The call that fits a rule best, if any may. */
export function bestFit(rule: Rule, calls: readonly Call[], folders: Folders): [Fit, Call] | undefined {
  // How many of the calls before each one fit the source of the pipe, so that a range takes one subtraction.
  const sources = [0];
  if (rule.source)
    for (const call of calls) sources.push(sources.at(-1)! + Number(fitOfCall(rule.source, call, folders) !== 'no'));
  let best: [Fit, Call] | undefined;
  for (const call of calls) {
    if (rule.source && sources[call.sources.from] === sources[call.sources.to]) continue;
    const fit = rule.source ? fitAfterPipe(rule, call, folders) : fitOfCall(rule.words, call, folders);
    if (fit === 'yes' && !call.isScriptFile) return [fit, call];
    if (fit !== 'no') best ??= ['maybe', call];
  }
  return best;
}
