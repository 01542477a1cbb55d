// Everything that a script would run, behind wrappers and in scripts within it.
import { LIMITS } from '../limits.ts';
import { quoted } from '../text.ts';
import { launched } from './launchers.ts';
import { type Command, readScript, type Script } from './script.ts';
import { literal, programOf, type Word } from './words.ts';
import { unwrap } from './wrappers.ts';

export interface Call {
  /** The command of the script that leads to it. */
  text: string;
  /** Nothing if an expansion names it. */
  program: string | undefined;
  words: readonly Word[];
  /** It runs shell code that is not in the script, but comes from its input or from an expansion. */
  runsUnseenCode: boolean;
  /** Its program is a file that a shell runs, as in `bash deploy.sh`, and may only share its name with a rule's. */
  isScriptFile?: boolean | undefined;
  /** The calls whose output reaches it, as a range of all calls. */
  sources: Command['sources'];
}

/** Wrappers whose command may start at any word multiply the calls behind them, so the work is bounded as a whole, in words and characters read. */
const MAX_WORK = 2 * LIMITS.commandBytes;

export class Calls {
  readonly script: Script;
  /** Each comes after those whose output it takes. A redirection to a file is a call of `>`. */
  readonly all: Call[] = [];
  /** Why the script may run something that `all` does not show. */
  unreadable: string | undefined;
  /** Whether it may run what comes on its standard input as shell code. */
  takesCommands = false;
  #work = 0;

  constructor(text: string) {
    this.script = readScript(text);
    this.#addScript(this.script, 0);
  }

  #addScript({ commands, writes, unreadable }: Script, depth: number, outer?: Command): void {
    this.unreadable ??= unreadable;
    const starts: number[] = [];
    for (const command of commands) {
      starts.push(this.all.length);
      // A script within a command inherits that command's input.
      const from = outer?.input === 'pipe' ? outer.sources.from : starts[command.sources.from]!;
      const input = command.input ?? (typeof outer?.input === 'object' ? 'pipe' : outer?.input);
      this.#addCall({ ...command, input, sources: { from, to: this.all.length } }, depth);
    }
    for (const file of writes.filter(({ kind }) => kind === 'literal')) {
      const words = [literal('>'), file];
      this.all.push({
        text: `> ${file.text}`,
        program: '>',
        words,
        runsUnseenCode: false,
        sources: { from: 0, to: 0 },
      });
    }
  }

  #canRead(size: number, depth: number): boolean {
    this.#work += size;
    if (depth <= LIMITS.commandDepth && this.#work <= MAX_WORK) return true;
    this.unreadable ??= 'it is nested too deeply';
    return false;
  }

  #addCall(command: Command, depth: number, isScriptFile?: true): void {
    const { text, words, input, sources } = command;
    if (words.length === 0 || !this.#canRead(words.length, depth)) return;
    const call: Call = { text, program: programOf(words[0]!), words, runsUnseenCode: false, isScriptFile, sources };
    this.all.push(call);
    const unseen = (why: string): void => {
      call.runsUnseenCode = true;
      // A shell with no input of its own reads the script's, which is either empty or judged when it is written.
      if (why) this.unreadable ??= `${quoted(text)} ${why}`;
      this.takesCommands = true;
    };
    if (call.program === undefined) unseen('names its program only when it runs');
    for (const inner of unwrap(words, input) ?? launched(words)) {
      if ('command' in inner) {
        this.#addCall({ ...command, words: inner.command }, depth + 1, inner.isScriptFile);
      } else if ('stream' in inner) {
        unseen(input ? "runs another command's output" : '');
      } else {
        if (inner.script.kind !== 'literal') unseen('runs text that is known only when it runs');
        const { text: script } = inner.script;
        if (this.#canRead(script.length, depth + 1)) this.#addScript(readScript(script), depth + 1, command);
      }
    }
  }
}
