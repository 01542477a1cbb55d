// Code that runs again may fail again, or hear that its work was called off. So its steps are held until it is idle:
// it has had its saved results, and the waits that are over. Then the steps that failed the run are tried, and when
// it is idle again, the others start. Nested code runs meanwhile, and holds its steps at the same gate.
import { type Call, childOf, type RunView } from '../../journal/view.ts';
import type { LocalTool } from '../../tools/tool.ts';
import { own } from '../../util/json.ts';
import { hasUnknownOutcome } from '../calls/outcomes.ts';
import type { Scope } from '../scope.ts';

interface Gate {
  isOpen: boolean;
  /** The calls that last failed the run, and those around them. */
  failed: ReadonlySet<string>;
  /** What it waits for, by call: code that is not idle, and steps that are being tried again. */
  busy: Set<string | undefined>;
  retries: (() => void)[];
  others: (() => void)[];
}

function newGate({ calls, failedCalls }: RunView): Gate {
  const failed = new Set(failedCalls);
  for (const id of failed) failed.add(own(calls, id)?.thread ?? id);
  return { isOpen: false, failed, busy: new Set(), retries: [], others: [] };
}

/** For a call that runs nested code, the catch-up of the code around it. */
const outerOf = new WeakMap<Call, CatchUp>();

export class CatchUp {
  readonly #scope: Scope;
  readonly #outer: CatchUp | undefined;
  readonly #gate: Gate;
  readonly #hasFailed: () => boolean;
  readonly #nestedStarts: (() => void)[] = [];
  #held = 0;

  /** `open` are the code's unfinished steps. */
  constructor(scope: Scope, open: readonly Call[], hasFailed: () => boolean) {
    const { view } = scope.run;
    const call = own(view.calls, scope.thread.id);
    const outer = (this.#outer = call && outerOf.get(call));
    this.#scope = scope;
    this.#hasFailed = hasFailed;
    this.#gate = outer ? outer.#gate : newGate(view);
    if (!outer) this.#gate.isOpen = open.length === 0;
  }

  /** This code, or code around it, has failed while steps were held. They never start. */
  get isAbandoned(): boolean {
    return !this.#gate.isOpen && (this.#hasFailed() || Boolean(this.#outer?.isAbandoned));
  }

  get isHolding(): boolean {
    return this.#held > 0;
  }

  /** One with a timeout is held like any step, since its time would run out at the gate. */
  #isNestedCode(call: Call, { options }: LocalTool): boolean {
    return childOf(this.#scope.run.view, call)?.state.phase === 'script' && options.timeoutMs === undefined;
  }

  /** Starts a step, now or in its turn. */
  admit(call: Call, tool: LocalTool, start: () => void): void {
    const { isOpen, failed, retries, others } = this.#gate;
    if (isOpen || hasUnknownOutcome(this.#scope.run.view, [call])) return start();
    this.#held++;
    const queue = this.#isNestedCode(call, tool) ? this.#nestedStarts : failed.has(call.id) ? retries : others;
    queue.push(() => {
      this.#held--;
      if (!this.isAbandoned) start();
    });
  }

  /** Call it when a step has its slot, and not before: the gate must not wait for a queue of slots. */
  onStepBegin(call: Call, tool: LocalTool): void {
    const { isOpen, failed, busy } = this.#gate;
    if (isOpen) return;
    if (this.#isNestedCode(call, tool)) outerOf.set(call, this);
    if (outerOf.has(call) || failed.has(call.id)) busy.add(call.id);
  }

  onStepEnd(call: Call): void {
    outerOf.delete(call);
    this.#gate.busy.delete(call.id);
    this.onBusy();
  }

  onBusy(): void {
    if (!this.#gate.isOpen) this.#gate.busy.add(this.#scope.thread.id);
  }

  onIdle(): void {
    const gate = this.#gate;
    if (this.isAbandoned) return;
    for (const start of this.#nestedStarts.splice(0)) start();
    if (gate.isOpen) return;
    gate.busy.delete(this.#scope.thread.id);
    for (const queue of [gate.retries, gate.others]) {
      if (gate.busy.size > 0) return;
      for (const start of queue.splice(0)) start();
    }
    gate.isOpen = true;
    this.#scope.run.wake();
  }
}
