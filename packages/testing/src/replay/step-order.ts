// Code sees the order in which its steps finish, as in a race. So a replay gives their results in the recorded order.
import type { Entry } from 'turnloop/core';
import type { Outline } from './outline.ts';

/** A replay that saves nothing for this many ticks is stuck. Counting ticks keeps a busy machine from seeming so. */
const IDLE_TICKS = 40;
const TICK_MS = 5;

export class StepOrder {
  readonly #recorded: Outline;
  readonly #played: Outline;
  /** The steps that are held back, by the step that each is waiting for. */
  readonly #waiting = new Map<string, () => void>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #idleTicks = 0;
  #isGivenUp = false;

  constructor(recorded: Outline, played: Outline) {
    this.#recorded = recorded;
    this.#played = played;
  }

  /** Settles once the step that finished before this one in the recording has finished again. */
  async turnOf(name: string): Promise<void> {
    const before = this.#recorded.finishedAfter.get(name);
    if (before === undefined || this.#isGivenUp || this.#played.finishedAfter.has(before)) return;
    // Today's code may have dropped or moved the earlier step, and the recorded order then means nothing.
    this.#timer ??= setInterval(() => ++this.#idleTicks < IDLE_TICKS || this.close(), TICK_MS);
    await new Promise<void>((resolve) => this.#waiting.set(before, resolve));
  }

  /** Told of each entry of the replay, after `played`. */
  onEntry(entry: Entry): void {
    this.#idleTicks = 0;
    if (entry.type !== 'call_finished') return;
    const name = this.#played.callName(entry.call);
    this.#waiting.get(name)?.();
    if (!this.#waiting.delete(name) || this.#waiting.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Holds nothing back any more. */
  close(): void {
    this.#isGivenUp = true;
    clearInterval(this.#timer);
    for (const release of this.#waiting.values()) release();
  }
}
