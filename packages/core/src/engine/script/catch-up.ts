// Code that runs again gets its saved results before any unfinished step goes on, since they may make it fail again.
import { type Call, childOf } from '../../journal/view.ts';
import { hasUnknownOutcome } from '../calls/outcomes.ts';
import type { Scope } from '../scope.ts';

export class CatchUp {
  /** How many results were saved. */
  readonly saved: number;
  readonly #scope: Scope;
  /** The unfinished steps that are code themselves. Their failure is not saved, so they catch up before the rest start. */
  readonly #nested: ReadonlySet<string>;
  readonly #nestedStarts: (() => void)[] = [];
  readonly #starts: (() => void)[] = [];

  /** Nothing, for code that has nothing to catch up with. `open` are its unfinished steps. */
  static of(scope: Scope, open: readonly Call[], saved: number): CatchUp | undefined {
    const { view, catchingUp } = scope.run;
    const nested = new Set(open.filter((call) => childOf(view, call)?.state.phase === 'script').map(({ id }) => id));
    const isNeeded = saved > 0 || nested.size > 0 || catchingUp.has(scope.thread.id);
    return isNeeded ? new CatchUp(scope, nested, saved) : undefined;
  }

  private constructor(scope: Scope, nested: ReadonlySet<string>, saved: number) {
    this.#scope = scope;
    this.#nested = nested;
    this.saved = saved;
  }

  /** Keeps a step's start for later, unless it may go on now. Gives whether it did. */
  defer(call: Call, isNew: boolean, start: () => void): boolean {
    if ((isNew && this.#nested.size === 0) || hasUnknownOutcome(this.#scope.run.view, [call])) return false;
    (this.#nested.has(call.id) ? this.#nestedStarts : this.#starts).push(start);
    return true;
  }

  /** Call it when a step has its slot, and not before: the other steps must not wait for a queue of slots. */
  onBegin({ id }: Call): void {
    if (this.#nested.has(id)) this.#scope.run.catchingUp.add(id);
  }

  /** Starts the nested code and, once that has caught up too, the other steps. Gives whether all have started. */
  startDeferred(): boolean {
    const { run, thread } = this.#scope;
    for (const start of this.#nestedStarts.splice(0)) start();
    for (const id of run.catchingUp) if (this.#nested.has(id!)) return false;
    for (const start of this.#starts) start();
    if (run.catchingUp.delete(thread.id)) run.tellNews();
    return true;
  }
}
