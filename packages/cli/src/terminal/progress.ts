import { isObject } from 'turnloop/internal';
import { asText } from '../text.ts';
import { briefField } from '../timeline/step.ts';
import type { Printer } from './printer.ts';

/** A line that has not ended by this length is shown anyway. */
const MAX_HELD = 1_000;

/** Shows what running tools report. A command's output comes in pieces, and is shown in whole lines. */
export class Progress {
  readonly #out: Printer;
  /** For each call that has printed, the unfinished line of each of its streams. */
  readonly #held = new Map<string | undefined, Map<unknown, string>>();

  constructor(out: Printer) {
    this.#out = out;
  }

  #show(lines: string[], indent: string): void {
    // A progress bar draws itself again after each carriage return, and only its last state counts.
    const text = lines.map((line) => line.trimEnd().split('\r').at(-1)).join('\n');
    if (text.trim()) this.#out.fields([briefField({ label: '', text, format: 'code' })], indent);
  }

  add(callId: string, data: unknown, indent: string): void {
    if (!isObject(data) || typeof data.text !== 'string' || (data.stream !== 'stdout' && data.stream !== 'stderr'))
      return this.#out.fields([briefField({ label: 'progress', text: asText(data), format: 'prose' })], indent);
    const held = this.#held.get(callId) ?? new Map<unknown, string>();
    const lines = ((held.get(data.stream) ?? '') + data.text).split('\n');
    this.#held.set(callId, held.set(data.stream, lines.at(-1)!.length < MAX_HELD ? lines.pop()! : ''));
    this.#show(lines, indent);
  }

  /** Shows what is left of a call's output. False if the call printed nothing while it ran. */
  finish(callId: string | undefined, indent: string): boolean {
    for (const rest of this.#held.get(callId)?.values() ?? []) this.#show([rest], indent);
    return this.#held.delete(callId);
  }
}
