// Reads shell text far enough to tell which programs it runs. It understands quoting, lists, pipes and redirections.
// At anything else it gives up its claim to have understood, but reads on, so that a denied command is still found.
import { LIMITS } from '../limits.ts';

export interface Word {
  /** With quotes and escapes removed. */
  text: string;
  /** False when the shell would expand it: a variable, a glob, braces or `~`. */
  isLiteral: boolean;
}

export interface Script {
  /** Every simple command, without its redirections. */
  commands: Word[][];
  /** It may run something that `commands` does not show. */
  isOpaque: boolean;
  /** It opens a file to write to it, or a device. */
  writes: boolean;
}

const BLANKS = /(?:[ \t]|\\\n)+|#[^\n]*/y;
const REDIRECTION = /\d*(?:<<<|<<-?|<>|<&|>>|>&|>\||<|>)/y;
const PLAIN = /[^ \t\n;&|()<>'"`$\\]+/y;
const QUOTED = /[^"`$\\]+/y;
const VARIABLE = /\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\}|[\d?$!#@*])/y;
const LINE = /[^\n]*\n?/y;

class Reader implements Script {
  commands: Word[][] = [];
  isOpaque = false;
  writes = false;
  readonly #text: string;
  #at = 0;
  /** The delimiters of here-documents that start on the next line. */
  #documents: string[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text)?.[0];
    this.#at += match?.length ?? 0;
    return match;
  }

  /** Reads commands up to `closer`, or to the end. */
  list(closer: string | undefined, depth: number): void {
    if (depth > 0) this.isOpaque = true;
    if (depth > LIMITS.commandDepth) this.#at = this.#text.length;
    let words: Word[] = [];
    const endCommand = (): void => {
      if (words.length > 0) this.commands.push(words);
      words = [];
    };
    while (this.#at < this.#text.length) {
      if (this.#take(BLANKS) || this.#redirection(closer, depth)) continue;
      const char = this.#text[this.#at]!;
      if (char !== closer && !';&|()\n'.includes(char)) {
        words.push(this.#word(closer, depth));
        // In bash, `{name}>file` assigns to a variable.
        this.isOpaque ||= words.at(-1)!.text.endsWith('}') && /[<>]/.test(this.#text[this.#at] ?? '');
        continue;
      }
      this.#at++;
      endCommand();
      if (char === closer) return;
      if (char === '(') this.list(')', depth + 1);
      // After `&>`, bash goes on with the same command, while other shells start a new one.
      if (char === ')' || (char === '&' && this.#text[this.#at] === '>')) this.isOpaque = true;
      if (char === '\n') this.#skipDocuments();
    }
    endCommand();
  }

  #redirection(closer: string | undefined, depth: number): boolean {
    const operator = this.#take(REDIRECTION)?.replace(/^\d+/, '');
    if (!operator) return false;
    this.#take(BLANKS);
    const { text, isLiteral } = this.#word(closer, depth);
    if (operator === '<<' || operator === '<<-') this.#documents.push(text);
    if (operator.startsWith('<<') || !isLiteral || text === '') this.isOpaque = true;
    else if (operator.endsWith('&')) this.isOpaque ||= !/^\d$/.test(text);
    else if (text !== '/dev/null') this.writes ||= operator !== '<' || text.startsWith('/dev/');
    return true;
  }

  #skipDocuments(): void {
    for (const delimiter of this.#documents.splice(0)) {
      while (this.#at < this.#text.length && this.#take(LINE)!.trim() !== delimiter);
    }
  }

  #word(closer: string | undefined, depth: number): Word {
    const word: Word = { text: '', isLiteral: true };
    let inQuotes = false;
    while (this.#at < this.#text.length) {
      const plain = this.#take(inQuotes ? QUOTED : PLAIN);
      if (plain) {
        word.text += plain;
        word.isLiteral &&= inQuotes || !/[*?[{~]/.test(plain);
        continue;
      }
      const char = this.#text[this.#at]!;
      if (char === closer || !'"\'\\$`'.includes(char)) break;
      if (char === '$' || char === '`') this.#expansion(word, inQuotes, depth);
      else if (char === '\\') word.text += this.#escape(inQuotes);
      else if (char === "'") word.text += this.#singleQuoted();
      else {
        inQuotes = !inQuotes;
        this.#at++;
      }
    }
    this.isOpaque ||= inQuotes;
    return word;
  }

  #escape(inQuotes: boolean): string {
    const char = this.#text[this.#at + 1] ?? '\\';
    this.#at += 2;
    if (char === '\n') return '';
    return inQuotes && !'"\\$`'.includes(char) ? `\\${char}` : char;
  }

  #singleQuoted(): string {
    const start = this.#at + 1;
    const end = this.#text.indexOf("'", start);
    this.isOpaque ||= end < 0;
    this.#at = end < 0 ? this.#text.length : end + 1;
    return end < 0 ? '' : this.#text.slice(start, end);
  }

  #expansion(word: Word, inQuotes: boolean, depth: number): void {
    word.isLiteral = false;
    if (this.#take(VARIABLE)) return;
    if (this.#take(/`/y)) return this.list('`', depth + 1);
    if (this.#take(/\$\(/y)) return this.list(')', depth + 1);
    // A `$` that ends a word, as in a pattern for grep, stands for itself. Other forms can run code.
    const next = this.#text[++this.#at] ?? ' ';
    this.isOpaque ||= next !== ' ' && !(inQuotes && next === '"');
  }
}

export function readScript(text: string): Script {
  const reader = new Reader(text);
  reader.list(undefined, 0);
  return reader;
}
