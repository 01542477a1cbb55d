// Code that runs again may fail again, or hear that its work was called off. So its steps are held until it has had
// its saved results and the waits that are over. Then the steps that failed the run are tried, and then the others.
// Nested code is rehearsed first: it gets as far as it can without starting a step, and pauses. If it waited instead,
// it would keep its slot and its middleware's locks, and its timeout would run out.
import { type Call, isCode, isFinished, isWaitingForEvent, openCallsIn, type RunView } from '../../journal/view.ts';
import { own } from '../../util/json.ts';
import { hasUnknownOutcome } from '../calls/outcomes.ts';
import type { Scope } from '../scope.ts';
import type { Lanes } from '../wait.ts';

type Work = () => Promise<void>;

/** The calls that last failed the run, and those around them. */
function failedIn({ calls, failedCalls }: RunView): Set<string> {
  const ids = new Set(failedCalls);
  for (const id of ids) ids.add(own(calls, id)?.thread ?? id);
  return ids;
}

/** The calls whose code is being rehearsed. */
const rehearsals = new WeakSet<Call>();
/** For code that is being tried again, what tells the code around it that the step which had failed is through. */
const retries = new WeakMap<Call, () => void>();

export class CatchUp {
  readonly #scope: Scope;
  readonly #lanes: Lanes;
  /** The call that runs this code, if it is nested. */
  readonly #call: Call | undefined;
  readonly #isRehearsal: boolean;
  #phase: 'replay' | 'retry' | 'over';
  readonly #held = new Map<Call, Work>();
  readonly #toRehearse: Call[] = [];
  /** The rehearsals and retries that the next phase waits for. */
  readonly #busy = new Set<Call>();

  /** `open` are the code's unfinished steps. */
  constructor(scope: Scope, lanes: Lanes, open: readonly Call[]) {
    this.#scope = scope;
    this.#lanes = lanes;
    this.#call = own(scope.run.view.calls, scope.thread.id);
    this.#isRehearsal = this.#call !== undefined && rehearsals.has(this.#call);
    this.#phase = this.#isRehearsal || open.length > 0 ? 'replay' : 'over';
  }

  /** A rehearsal has come to a step that it may not start. */
  get mustPause(): boolean {
    return this.#isRehearsal && this.#held.size > 0;
  }

  /** Starts a step, now or in its turn. An outcome that is unknown is looked into whatever becomes of the code. */
  admit(call: Call, work: Work): void {
    const { view } = this.#scope.run;
    const isUnknown = this.#phase === 'replay' && hasUnknownOutcome(view, [call]);
    if (this.#phase !== 'replay' || (isUnknown && !isCode(view, call))) return this.#lanes.add([call], work);
    this.#held.set(call, work);
    if (isUnknown) this.#rehearse(call);
    else if (isCode(view, call)) this.#toRehearse.push(call);
  }

  #rehearse(call: Call): void {
    const { view } = this.#scope.run;
    const work = this.#held.get(call)!;
    const isWork = (it: Call): boolean => !isWaitingForEvent(it) && !isCode(view, it);
    rehearsals.add(call);
    this.#busy.add(call);
    this.#lanes.add([], work, () => {
      rehearsals.delete(call);
      this.#busy.delete(call);
      if (openCallsIn(view, [call]).some(isWork)) return;
      // Code that only waits has no step to hold.
      this.#held.delete(call);
      if (!isFinished(call)) this.#lanes.park([call], work);
    });
  }

  /** The code has had all the results that there are, and the waits that are over. */
  goOn(): void {
    const { run } = this.#scope;
    // Nested code with nothing beside it needs no rehearsal.
    const isNeeded = this.#isRehearsal || this.#held.size > 1;
    for (const call of this.#toRehearse.splice(0)) if (isNeeded) this.#rehearse(call);
    if (this.#isRehearsal || this.#busy.size > 0) return;
    if (this.#phase === 'replay') {
      this.#phase = 'retry';
      const failed = failedIn(run.view);
      for (const [call, work] of this.#held) if (failed.has(call.id)) this.#retry(call, work);
      if (this.#busy.size > 0) return;
    }
    this.#phase = 'over';
    for (const [call, work] of this.#held) this.#lanes.add([call], work);
    this.#held.clear();
    if (this.#call) retries.get(this.#call)?.();
  }

  #retry(call: Call, work: Work): void {
    const onThrough = (): void => {
      retries.delete(call);
      this.#busy.delete(call);
      this.#scope.run.wake();
    };
    retries.set(call, onThrough);
    this.#busy.add(call);
    this.#held.delete(call);
    this.#lanes.add([call], work, onThrough);
  }
}
