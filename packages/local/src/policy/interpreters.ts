// Where a call of an interpreter, such as `python3` or `php`, takes its code from.
import { isWord, literal, programOf, type Word } from './words.ts';
import { STREAM } from './wrappers.ts';

interface Options {
  /** Those that give the code, in the rest of the word or in the next one. */
  code: RegExp;
  /** Those that name a module to run, in the same way. */
  module?: RegExp;
  /** Those whose value is the next word. */
  valued: RegExp;
  /** Those with which no code is run. */
  idle: RegExp;
}

const INTERPRETERS = new Map<string, Options>(
  Object.entries({
    node: {
      code: /^(-pe|-[ep]|--(eval|print)(=|$))/,
      valued: /^(-[Cr]|--(require|import|loader|input-type|conditions|env-file))$/,
      idle: /^(-[cv]|--check)$/,
    },
    perl: { code: /^-[\dalnpstwTW]*[eE]/, valued: /^-I$/, idle: /^-v$/ },
    php: { code: /^-[nq]*[rR]/, valued: /^(-[cdzBEF]|--define|--php-ini)$/, idle: /^-[ilmsvw]$/ },
    python: {
      code: /^-[bBdEiIOPqsSuvx]*c/,
      module: /^-[bBdEiIOPqsSuvx]*m/,
      valued: /^-[bBdEiIOPqsSuvx]*[WX]$/,
      idle: /^-V+$/,
    },
    ruby: { code: /^-[\dalnpswW]*e/, valued: /^-[CEIr]$/, idle: /^-[cv]$/ },
  }),
);

/** `words` are the code, the module or the file, and then the arguments. */
type Source = { from: 'input' | 'nowhere' } | { from: 'code' | 'module' | 'file'; words: Word[] };

function sourceOf(words: readonly Word[]): Source | undefined {
  const program = programOf(words[0]!)?.replace(/[\d.]+$/, '') ?? '';
  const options = INTERPRETERS.get(program);
  if (!options) return undefined;
  for (let at = 1; at < words.length; at++) {
    const word = words[at]!;
    if (STREAM.test(word.text)) break;
    // After `--`, php takes every word for an argument, while the others take the first for a file.
    if (program === 'php' && isWord(word, '--')) break;
    if (!word.prefix.startsWith('-')) return { from: 'file', words: words.slice(at) };
    if (options.idle.test(word.text) || /^--(version|help)$/.test(word.text)) return { from: 'nowhere' };
    for (const from of ['code', 'module'] as const) {
      const option = options[from]?.exec(word.text)?.[0];
      if (!option) continue;
      const text = word.text.slice(option.length);
      const attached = word.kind === 'literal' ? literal(text) : { ...word, text, prefix: '' };
      return { from, words: [...(text ? [attached] : []), ...words.slice(at + 1)] };
    }
    if (options.valued.test(word.text)) at++;
  }
  return { from: 'input' };
}

/** The module and its arguments in a call such as `python3 -u -m pip install`. */
export function moduleCall(words: readonly Word[]): Word[] | undefined {
  const source = sourceOf(words);
  return source?.from === 'module' ? source.words : undefined;
}

/** Whether a command takes the output of `program` as code. `python3` does, and `python3 -m json.tool` takes it as data. */
export function runsItsInput(words: readonly Word[], program: string): boolean | undefined {
  const source = sourceOf(words);
  if (source?.from !== 'code') return source && source.from === 'input';
  const [code] = source.words;
  // With no code after it, `node -p` reads its input too.
  if (!code) return true;
  return code.kind !== 'literal' && /^(?:\$\(|`)\s*(?:\S*\/)?([\w.-]+)/.exec(code.text)?.[1] === program;
}
