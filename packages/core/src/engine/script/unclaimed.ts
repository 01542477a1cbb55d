// Steps that may have acted, and that the code has not asked for again. A redeploy may have renamed one, so new steps
// are held until each of them is asked for or decided.
import type { Call } from '../../journal/view.ts';
import { askAboutAbandoned, hasUnknownOutcome } from '../calls/outcomes.ts';
import type { Scope } from '../scope.ts';

const DROPPED_STEP =
  'This step started and left no outcome, and the workflow has not asked for it again. Find out whether it took effect: then respond with its result, or reject.';

export class UnclaimedSteps {
  /** What begins each held step, by its name. */
  readonly held: Map<string, () => void> = new Map();
  readonly #scope: Scope;
  readonly #calls: Set<Call>;
  readonly #hasEnded: () => boolean;

  constructor(scope: Scope, open: readonly Call[], hasEnded: () => boolean) {
    this.#scope = scope;
    this.#calls = new Set(open.filter((call) => hasUnknownOutcome(scope.run.view, [call])));
    this.#hasEnded = hasEnded;
  }

  get areLeft(): boolean {
    return this.#calls.size > 0;
  }

  claim(call: Call): void {
    if (this.#calls.delete(call)) this.#release();
  }

  /** Asks about the steps that the code has left behind. Gives whether that let anything go on. */
  settle(): boolean {
    const { size } = this.#calls;
    for (const call of this.#calls) {
      askAboutAbandoned(this.#scope, [call], DROPPED_STEP);
      if (!hasUnknownOutcome(this.#scope.run.view, [call])) this.#calls.delete(call);
    }
    this.#release();
    return size > this.#calls.size;
  }

  #release(): void {
    if (this.areLeft || this.#hasEnded() || this.#scope.run.isHalted) return;
    for (const [name, begin] of this.held) if (this.held.delete(name)) begin();
  }
}
