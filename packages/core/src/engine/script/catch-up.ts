// Code that runs again may fail again, or take a turn that leaves a step behind. So before its unfinished steps go on,
// it gets its saved results, then the steps that may fail it are tried, and then it gets the waits that are over.
import { type Call, childOf, isWaitingForEvent, type RunView } from '../../journal/view.ts';
import { own } from '../../util/json.ts';
import { hasUnknownOutcome } from '../calls/outcomes.ts';
import type { Scope } from '../scope.ts';

/** The calls that last failed the run, and those around them. */
function failedIn({ calls, failedCalls }: RunView): Set<string> {
  const ids = new Set(failedCalls);
  for (const id of ids) ids.add(own(calls, id)?.thread ?? id);
  return ids;
}

export class CatchUp {
  /** How many of the thread's results the code gets meanwhile. */
  results: number;
  readonly #scope: Scope;
  /** The steps that go first: those that failed the run, and nested code, which a crash may have kept from failing it. */
  readonly #first: ReadonlySet<string>;
  readonly #firstStarts: (() => void)[] = [];
  readonly #starts: (() => void)[] = [];

  /** Nothing, for code that has nothing to catch up with. `open` are its unfinished steps. */
  static of(scope: Scope, open: readonly Call[], saved: number): CatchUp | undefined {
    const { view, catchingUp } = scope.run;
    const failed = failedIn(view);
    const first = open.filter((call) => failed.has(call.id) || childOf(view, call)?.state.phase === 'script');
    const isNeeded = saved > 0 || first.length > 0 || open.some(isWaitingForEvent) || catchingUp.has(scope.thread.id);
    return isNeeded ? new CatchUp(scope, new Set(first.map(({ id }) => id)), saved) : undefined;
  }

  private constructor(scope: Scope, first: ReadonlySet<string>, saved: number) {
    this.#scope = scope;
    this.#first = first;
    this.results = saved;
  }

  /** Keeps a step's start for later, unless it may go on now. Gives whether it did. */
  defer(call: Call, isNew: boolean, start: () => void): boolean {
    if ((isNew && this.#first.size === 0) || hasUnknownOutcome(this.#scope.run.view, [call])) return false;
    (this.#first.has(call.id) ? this.#firstStarts : this.#starts).push(start);
    return true;
  }

  /** Call it when a step has its slot, and not before: the other steps must not wait for a queue of slots. */
  onBegin({ id }: Call): void {
    if (this.#first.has(id)) this.#scope.run.catchingUp.add(id);
  }

  /** Gives whether they are through: nested code when it has caught up itself, and any other step at its end or pause. */
  startFirst(): boolean {
    for (const start of this.#firstStarts.splice(0)) start();
    for (const id of this.#scope.run.catchingUp) if (this.#first.has(id!)) return false;
    return true;
  }

  startOthers(): void {
    const { run, thread } = this.#scope;
    for (const start of this.#starts) start();
    if (run.catchingUp.delete(thread.id)) run.tellNews();
  }
}
