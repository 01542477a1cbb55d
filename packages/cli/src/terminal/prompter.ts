import { createInterface, type Interface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { oneLine } from '../text.ts';

export const isCommand = (line: string): boolean => /^\/\w+$/.test(line);

/** Someone who types this ahead means to answer a question, not to write to the model. */
const EARLY_ANSWER = /^\s*(y|yes|n|a|always)\s*$/i;

/** Reads lines from a person or a pipe. */
export class Prompter {
  readonly isInteractive: boolean;
  /** What Ctrl-C does while nothing is being asked. At a prompt, it ends the input. */
  onInterrupt: (() => void) | undefined;
  /** Gets what a person types while nothing is being asked. A command such as `/exit` waits for the next prompt. */
  onMessage: ((text: string) => void) | undefined;
  readonly #reader: Interface;
  readonly #output: Writable;
  readonly #lines: string[] = [];
  #wake: (() => void) | undefined;
  #isClosed = false;

  constructor(input: Readable, output: Writable) {
    this.isInteractive = 'isTTY' in input && input.isTTY === true;
    this.#output = output;
    const terminal = this.isInteractive && 'isTTY' in output;
    this.#reader = createInterface({ input, output, terminal, crlfDelay: Infinity })
      .on('line', (line) => {
        this.#lines.push(line);
        if (this.#wake) this.#wake();
        // The lines of a paste all come in the same tick.
        else if (this.isInteractive) queueMicrotask(() => this.#passOn());
      })
      .on('close', () => {
        this.#isClosed = true;
        this.#wake?.();
      })
      .on('SIGINT', () => (this.#wake ? this.close() : this.onInterrupt?.()));
  }

  get hasEnded(): boolean {
    return this.#isClosed;
  }

  /** Makes a text the answer to the next prompt. */
  keep(text: string): void {
    this.#lines.unshift(text);
  }

  #passOn(): void {
    if (!this.onMessage || this.#lines.some((line) => isCommand(line.trim()) || EARLY_ANSWER.test(line))) return;
    const text = this.#lines.splice(0).join('\n').trim();
    if (text) this.onMessage(text);
  }

  /** Forgets what a person typed ahead, which cannot be the answer to a question that was not on the screen yet. */
  discardTyped(): void {
    if (!this.isInteractive) return;
    this.#lines.length = 0;
    if (!this.#reader.terminal || this.#isClosed) return;
    this.#reader.setPrompt('');
    this.#reader.write(null, { ctrl: true, name: 'e' });
    this.#reader.write(null, { ctrl: true, name: 'u' });
  }

  /** Gives nothing once the input has ended. `draft` is there to be edited, at a terminal. */
  async ask(prompt: string, draft = ''): Promise<string | undefined> {
    const isEchoed = this.#reader.terminal && this.#lines.length === 0;
    if (this.#isClosed) {
      if (this.#lines.length === 0) return undefined;
      this.#output.write(prompt);
    } else {
      this.#reader.setPrompt(prompt);
      this.#reader.prompt(true);
      if (isEchoed) this.#reader.write(draft);
      if (this.#lines.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      this.#wake = undefined;
    }
    const line = this.#lines.shift();
    if (line === undefined || !isEchoed) this.#output.write(`${oneLine(line ?? '')}\n`);
    return line?.trim();
  }

  /** The lines that came with the last one, as those of a paste do. */
  takePasted(): string[] {
    return this.isInteractive ? this.#lines.splice(0) : [];
  }

  close(): void {
    this.#lines.length = 0;
    this.#reader.close();
  }
}
