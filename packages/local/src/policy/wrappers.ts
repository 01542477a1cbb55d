// Programs that run their arguments or their input as commands, and what a call of each one runs.
import type { Command } from './script.ts';
import { canStartWith, isWord, literal, programOf, unknown, type Word } from './words.ts';

export type Wrapped =
  | { command: Word[]; isScriptFile?: true }
  | { script: Word }
  /** A script that comes from the standard input. */
  | { stream: true };

export interface Syntax {
  /** Options that stand alone. */
  flags?: RegExp;
  /** Options whose value is the next word. */
  valued?: RegExp;
  /** How many operands come before the command. */
  operands?: number;
}

/** Those that take options and then a command. After an option that is not listed, any word may start the command. */
const PREFIXES = new Map<string, Syntax>(
  Object.entries({
    builtin: {},
    busybox: {},
    chroot: { operands: 1 },
    command: { flags: /^-p$/ },
    doas: { flags: /^-n$/, valued: /^-u$/ },
    env: { flags: /^(-[i0v]*|--ignore-environment|--(unset|chdir)=.*)$/, valued: /^(-[uC]|--unset|--chdir)$/ },
    exec: { flags: /^-[cl]+$/, valued: /^-a$/ },
    ionice: { flags: /^-(t|[cn]\d)$/, valued: /^-[cn]$/ },
    nice: { flags: /^-(n?-?\d+)$/, valued: /^-n$/ },
    nohup: {},
    setsid: { flags: /^-[cfw]+$/ },
    stdbuf: { flags: /^-[ioe].+$/, valued: /^-[ioe]$/ },
    strace: { flags: /^-[cfqtT]+$/, valued: /^-[eos]$/ },
    sudo: { flags: /^-[EHnS]+$/, valued: /^-[ug]$/ },
    time: { flags: /^-[pv]$/, valued: /^-[fo]$/ },
    timeout: {
      flags: /^(-v|-[ks].+|--foreground|--preserve-status|--(signal|kill-after)=.*)$/,
      valued: /^(-[ks]|--signal|--kill-after)$/,
      operands: 1,
    },
    xargs: {
      flags:
        /^(-[0oprtx]+|-[0rt]*[adEILnPs].+|-i.*|--null|--no-run-if-empty|--verbose|--(max-\w+|delimiter|replace)=.*)$/s,
      valued: /^(-[0rt]*[adEILnPs]|--max-(args|procs)|--delimiter)$/,
    },
  }),
);

const SHELL = /^(a|ba|da|k|z|fi|c|tc)?sh$/;
export const STREAM = /^(-$|\/dev\/(stdin$|fd\/))/;

const joined = (words: readonly Word[]): Word => {
  const text = words.map((word) => word.text).join(' ');
  return words.every((word) => word.kind === 'literal') ? literal(text) : unknown(text, 'value');
};

/** The words that may be whole commands, also as the value of an option such as `--call=…`. */
export const scriptsAmong = (args: readonly Word[]): Wrapped[] =>
  args
    .filter(({ text }) => /[\s;&|]/.test(text))
    .map((word) => ({ script: { ...word, text: word.text.replace(/^--[\w-]+=/, '') } }));

/** Where the command starts is not known, so any word may start it or hold a script. Few have options past the 32nd. */
export const anywhere = (args: readonly Word[]): Wrapped[] => [
  ...args.slice(0, 32).map((_, at) => ({ command: args.slice(at) })),
  ...scriptsAmong(args),
];

/** Where the command starts among a prefix's arguments, if that is certain. */
function commandStart({ flags, valued, operands = 0 }: Syntax, args: readonly Word[]): number | undefined {
  let at = 0;
  for (; args[at]?.prefix.startsWith('-'); at++) {
    if (isWord(args[at], '--')) return at + 1 + operands;
    if (valued?.test(args[at]!.text)) at++;
    else if (!flags?.test(args[at]!.text)) return undefined;
  }
  return at + operands;
}

/** Stands for what `find` or `xargs` will put in the place of `mark`. */
function filledIn(word: Word, mark: string, kind: 'value' | 'list'): Word {
  if (!word.text.includes(mark)) return word;
  if (word.kind !== 'literal') return unknown(word.text, word.kind === 'value' ? kind : 'list');
  const pieces = word.text.split(mark);
  return { text: word.text, kind, prefix: pieces[0]!, suffix: pieces.at(-1)! };
}

function withInputOfXargs(options: readonly Word[], command: readonly Word[]): Word[] {
  for (const [at, { text }] of options.entries()) {
    const [, flag, attached] = /^(-[0rt]*I|-i|--replace=?)(.*)$/s.exec(text) ?? [];
    const mark = attached || (flag?.endsWith('I') ? options[at + 1]?.text : '{}');
    if (flag && mark) return command.map((word) => filledIn(word, mark, 'value'));
  }
  return [...command, unknown('…', 'list')];
}

export function afterPrefix(program: string, syntax: Syntax, args: readonly Word[]): Wrapped[] {
  if (program === 'command' && /^-p?[vV]$/.test(args[0]?.text ?? '')) return [];
  let start = commandStart(syntax, args);
  if (start === undefined) return anywhere(program === 'xargs' ? withInputOfXargs(args, args) : args);
  while (/^[A-Za-z_]\w*=/.test(args[start]?.prefix ?? '')) start++;
  const [options, command] = [args.slice(0, start), args.slice(start)];
  if (command.length === 0) return [];
  return [{ command: program === 'xargs' ? withInputOfXargs(options, command) : command }];
}

function ofFind(args: readonly Word[]): Wrapped[] {
  const found: Wrapped[] = [];
  let command: Word[] | undefined;
  for (const word of args) {
    const isEnd = isWord(word, ';') || (isWord(word, '+') && command?.at(-1)?.text === '{}');
    // Only a word that the shell fills in can have opened a command here.
    if (isEnd && !command) found.push({ script: unknown(joined(args).text, 'value') });
    if (isEnd) command = undefined;
    // What it finds is a path below where it started, so it is neither an option nor a bare word.
    else if (command)
      command.push(isWord(word, '{}') ? { ...unknown('{}', 'value'), prefix: './' } : filledIn(word, '{}', 'value'));
    else if (/^-(exec|ok)(dir)?$/.test(word.text)) found.push({ command: (command = []) });
  }
  return found;
}

function fromInput(input: Command['input']): Wrapped[] {
  if (input === 'file') return [];
  return [typeof input === 'object' ? { script: input } : { stream: true }];
}

/** A script in a file is not read, any more than a Makefile is: the rules are about the commands that the model writes. */
function fromFile(file: Word, input: Command['input']): Wrapped[] {
  if (/^\/(dev|proc\/self)\/fd\//.test(file.text)) return [{ script: unknown('', 'value') }];
  const mayBeInput = file.kind === 'literal' ? STREAM.test(file.text) : input !== undefined && file.suffix === '';
  return mayBeInput ? fromInput(input) : [];
}

function ofShell(args: readonly Word[], input: Command['input']): Wrapped[] {
  let letters = '';
  let at = 0;
  for (; args[at]?.kind === 'literal' && /^[-+]/.test(args[at]!.text); at++) {
    const { text } = args[at]!;
    if (text === '--version' || text === '--help') return [];
    if (!text.startsWith('--')) letters += text;
    if (/^([-+]\w*[oO]|--rcfile|--init-file)$/.test(text)) at++;
  }
  const operand = args[at];
  if (letters.includes('c')) return operand ? [{ script: operand }] : [];
  if (letters.includes('s') || !operand) return fromInput(input);
  const mayBeScript = canStartWith(operand, '-') && (operand.kind === 'list' || at < args.length - 1);
  if (mayBeScript) return [{ script: joined(args.slice(at)) }];
  const runsFile = operand.kind === 'literal' && !letters.includes('n');
  return [...fromFile(operand, input), ...(runsFile ? [{ command: args.slice(at), isScriptFile: true as const }] : [])];
}

/** Without a command, `sudo -i` and `sudo -s` start a shell. */
const opensShell = (program: string, syntax: Syntax, args: readonly Word[]): boolean =>
  /^(sudo|doas)$/.test(program) &&
  args.every(({ kind }) => kind === 'literal') &&
  args.some(({ text }) => /^(-[EH]*[is][EH]*|--login|--shell)$/.test(text)) &&
  commandStart({ ...syntax, flags: /^-/ }, args) === args.length;

/** What a command runs besides itself. Nothing if its program is no wrapper. */
export function unwrap(words: readonly Word[], input: Command['input']): Wrapped[] | undefined {
  const program = programOf(words[0]!) ?? '';
  const args = words.slice(1);
  const operands = isWord(args[0], '--') ? args.slice(1) : args;
  const syntax = PREFIXES.get(program);
  if (syntax && opensShell(program, syntax, args)) return fromInput(input);
  if (syntax) return afterPrefix(program, syntax, args);
  if (SHELL.test(program)) return ofShell(args, input);
  switch (program) {
    case 'find': {
      const found = ofFind(args);
      return found.length > 0 || args.some(({ kind }) => kind !== 'literal') ? found : undefined;
    }
    case '.':
    case 'source':
      return operands[0] ? fromFile(operands[0], input) : [];
    case 'eval':
      return [{ script: joined(operands) }];
    case 'trap':
      return operands.slice(0, 1).map((script) => ({ script }));
    case 'alias':
      // Whatever follows the alias where it is used becomes its arguments.
      return operands.map((word) => ({ script: { ...word, text: `${word.text.replace(/^[^=]*=/, '')} "$@"` } }));
    case 'su':
      return [...anywhere(args), ...(args.some(({ text }) => /^-(\w*c|-command)/.test(text)) ? [] : fromInput(input))];
    case 'parallel':
      return anywhere([...args, unknown('…', 'list')]);
    case 'flock':
    case 'watch':
      return anywhere(args);
    default:
      return undefined;
  }
}
