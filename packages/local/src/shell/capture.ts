import { endOf, startOf } from '../text.ts';

/** Keeps the start and the end of a stream, in bounded memory. The end is where a build or a test run sums up. */
export class Capture {
  readonly #limit: number;
  #head = '';
  #tail = '';
  /** Of everything that was written. */
  length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  readonly add = (text: string): void => {
    this.length += text.length;
    if (this.#head.length < this.#limit) this.#head += text;
    this.#tail += text;
    if (this.#tail.length > 2 * this.#limit) this.#tail = endOf(this.#tail, this.#limit);
  };

  /** At most `room` characters, including the note about what is missing if there is room for one. */
  text(room: number): string {
    if (this.length <= room) return this.#head;
    const note = (missing: number): string => `\n[truncated: ${missing} characters]\n`;
    const kept = room - note(this.length).length;
    if (kept < 2) return startOf(this.#head, room);
    const half = kept >> 1;
    const [start, end] = [startOf(this.#head, kept - half), endOf(this.#tail, half)];
    return start + note(this.length - start.length - end.length) + end;
  }
}

/** Shares one cap between both streams. Each may use what the other leaves, and neither can crowd the other out. */
export function share(stdout: Capture, stderr: Capture, limit: number): { stdout: string; stderr: string } {
  const forErrors = Math.min(stderr.length, Math.max(limit >> 1, limit - stdout.length));
  return { stdout: stdout.text(limit - forErrors), stderr: stderr.text(forErrors) };
}
