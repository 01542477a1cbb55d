// The step for the `script` phase: code asks for calls, and gets their results in the order in which they first finished.
import {
  type Call,
  callsOf,
  childOf,
  type CallState,
  isFinished,
  openCallsIn,
  stepNameOf,
  type ThreadState,
} from '../journal/view.ts';
import type { RunContext } from '../tools/context.ts';
import {
  type LocalTool,
  namesOf,
  type SavedStep,
  type Script,
  type ScriptHost,
  type StepRequest,
  type StepResult,
} from '../tools/tool.ts';
import { onAbort, untilAborted } from '../util/abort.ts';
import { configError, type ErrorCode, limitError, ToolError, TurnloopError } from '../util/errors.ts';
import { isSameJson, own, toJson, toJsonText } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { Slots } from '../util/slots.ts';
import { nextTask } from '../util/time.ts';
import { nameOfCall } from '../wire/calls.ts';
import { type Item, qualifiedName } from '../wire/items.ts';
import { functionCalls } from '../wire/kinds/function.ts';
import { answerWith, recordAnswer } from './answer.ts';
import { passBudgetGate } from './budget.ts';
import { askAboutAbandoned, hasUnknownOutcome } from './calls/outcomes.ts';
import { runCall } from './calls/pipeline.ts';
import type { Progress } from './execution.ts';
import type { Frame } from './frame.ts';
import type { CallHost } from './job.ts';
import { Lanes } from './wait.ts';

type ScriptState = Extract<ThreadState, { phase: 'script' }>;

const DROPPED_STEP =
  'This step started and left no outcome, and the workflow has not asked for it again. Find out whether it took effect: then respond with its result, or reject.';

/** These stop the run at once. After any other, the steps that have started finish first, or their outcomes would be unknown. */
const STOPS_AT_ONCE: readonly ErrorCode[] = ['guardrail_blocked', 'store_failed', 'lease_lost', 'cancelled', 'aborted'];

const never = (): Promise<never> => new Promise(() => {});
const isWait = (kind: string): boolean => kind === 'sleep' || kind === 'wait';

const wasEdited = ({ editedFrom, arguments: args, attempts }: Call): boolean =>
  attempts > 0 && editedFrom !== undefined && !isSameJson(editedFrom, args);

function resultOfStep({ state, attempts }: Call): StepResult {
  const { status, output, at } = state as Extract<CallState, { phase: 'finished' }>;
  const text = output[0]!.output as string;
  const hasValue = status === 'completed' || status === 'responded';
  return {
    status,
    value: hasValue && text ? JSON.parse(text) : undefined,
    problem: hasValue ? undefined : text,
    started: attempts > 0,
    at,
  };
}

interface CatchUp {
  /** How many results were saved. */
  saved: number;
  /** The unfinished steps that are code themselves. Their failure is not saved, so they catch up before the rest start. */
  nested: Set<string>;
  nestedStarts: (() => void)[];
  starts: (() => void)[];
}

/** One run of a script's code, from its top to its end or to a pause. */
class ScriptRun implements ScriptHost {
  readonly ctx: RunContext;
  readonly input: readonly Item[];
  readonly startedAt: number;
  readonly #frame: Frame;
  readonly #state: ScriptState;
  readonly #script: Script;
  readonly #host: CallHost;
  readonly #lanes: Lanes;
  readonly #agentSlots: Slots | undefined;
  readonly #tools = new Map<string, LocalTool>();
  readonly #names = new Set<string>();
  /** The calls whose result the code is waiting for, and those of them whose result is not saved yet. */
  readonly #awaited = new Map<string, (result: StepResult) => void>();
  readonly #working = new Set<string>();
  /** Unfinished steps from before wait here until the code has had its saved results, which may make it fail. */
  #catchingUp: CatchUp | undefined;
  /** How far into the thread's `finished` we are, and what we passed because the code had not asked for it. */
  #next = 0;
  readonly #passed: string[] = [];
  /** Steps that may have acted and that the code has not asked for yet. A redeploy may have renamed them. */
  readonly #unclaimed: Set<Call>;
  /** New steps, which wait until those are claimed or decided. */
  readonly #held = new Map<string, () => void>();
  /** The steps whose promise nothing is waiting on yet, by name. */
  readonly #unwatched = new Set<string>();
  /** `isFatal` is for an error that did not come out of the code. */
  #ending: { value: unknown; unfinished: string[] } | { error: unknown; isFatal?: true } | undefined;
  #isClosed = false;
  #changes = 0;

  constructor(frame: Frame, state: ScriptState, script: Script, siteFor: CallHost['siteFor']) {
    const { view, options } = frame.run;
    this.ctx = frame.ctx;
    this.input = frame.thread.input;
    this.startedAt = state.startedAt;
    this.#frame = frame;
    this.#state = state;
    this.#script = script;
    this.#lanes = new Lanes(frame);
    const open = callsOf(view, frame.thread).filter((call) => !isFinished(call));
    const nested = new Set(open.filter((call) => childOf(view, call)?.state.phase === 'script').map(({ id }) => id));
    if (state.finished.length > 0 || nested.size > 0 || frame.run.catchingUp.has(frame.thread.id))
      this.#catchingUp = { saved: state.finished.length, nested, nestedStarts: [], starts: [] };
    const concurrency = Math.min(script.concurrency ?? Infinity, options.toolConcurrency ?? Infinity);
    this.#agentSlots = concurrency < Infinity ? new Slots(concurrency) : undefined;
    this.#unclaimed = new Set(open.filter((call) => hasUnknownOutcome(view, [call])));
    this.#host = {
      scope: frame,
      siteFor,
      resolve: (call) => this.#resolve(call),
      passGate: ({ asker }) => {
        // A step that was still waiting for a slot, a guardrail or an approval when the code failed does not start.
        if (this.#hasFailed) return 'paused';
        return isWait(asker.kind) ? 'done' : passBudgetGate(frame);
      },
    };
    for (const { id } of openCallsIn(view, open)) frame.run.unrequested.add(id);
  }

  async #resolve({ id, attempts }: Call): Promise<LocalTool | string> {
    const tool = this.#tools.get(id)!;
    const { isEnabled: test = true } = tool.options;
    if (attempts > 0 || test === true) return tool;
    const isEnabled = test && (await this.#frame.callUser(`isEnabled of "${tool.name}"`, () => test(this.ctx)));
    return isEnabled ? tool : `The tool "${qualifiedName(tool)}" is not available now.`;
  }

  #changed(): void {
    this.#changes++;
    this.#frame.run.wake();
  }

  fail(error: Error): Promise<never> {
    if (!this.#isClosed) this.#ending = { error, isFatal: true };
    this.#isClosed = true;
    this.#changed();
    return never();
  }

  savedSteps(): SavedStep[] {
    return Object.values(this.#state.steps).map((id) => {
      const call = this.#frame.run.view.calls[id]!;
      const { item, state, attempts } = call;
      const status = state.phase === 'finished' ? state.status : undefined;
      return {
        name: stepNameOf(call)!,
        tool: nameOfCall(item),
        args: item.arguments as string,
        editedArgs: wasEdited(call) ? toJsonText(call.arguments) : undefined,
        started: attempts > 0,
        status,
      };
    });
  }

  request(step: StepRequest): Promise<StepResult> {
    const { name, kind, tool } = step;
    const { view } = this.#frame.run;
    if (this.#isClosed || this.#ending) return never();
    const misuse = (problem: string): Promise<never> =>
      this.fail(Object.assign(configError(`The step "${name}" ${problem}`), { subject: name }));
    if (this.#names.has(name))
      return misuse('is used twice in one run. Give each step a name of its own, such as by adding an id.');
    this.#names.add(name);
    const known = own(view.calls, own(this.#state.steps, `#${name}`));
    const was = known && nameOfCall(known.item);
    const isSameTool = kind !== 'call' || namesOf(tool).includes(was!);
    if (known && (known.asker.kind !== kind || !isSameTool))
      return misuse(
        `was saved as a "${known.asker.kind}" of "${was}", and is now a "${kind}" of "${qualifiedName(tool)}". Give the new step another name.`,
      );
    if (!known && view.steps >= LIMITS.stepsPerRun)
      return this.fail(limitError(`A run can have at most ${LIMITS.stepsPerRun} steps. Split the work between runs.`));

    for (const { id } of known ? openCallsIn(view, [known]) : []) this.#frame.run.unrequested.delete(id);
    if (step.awaited && this.#unwatched.add(name))
      void step.awaited.then(() => this.#unwatched.delete(name) && this.#changed());
    return new Promise((resolve) => {
      // The code may change a new step's arguments while that is held.
      const args = known ? undefined : toJsonText(step.args ?? {});
      const begin = (): void => this.#begin(known ?? this.#record(step, args!), !known, tool as LocalTool, resolve);
      if (!known && this.#unclaimed.size > 0 && !isWait(kind)) this.#held.set(name, begin);
      else if (known || !this.#frame.run.isHalted) begin();
      if (known && this.#unclaimed.delete(known)) this.#releaseHeld();
      this.#changed();
    });
  }

  #record({ name, kind, tool }: StepRequest, args: string): Call {
    const { run } = this.#frame;
    const id = run.newId('c');
    const item: Item = { type: functionCalls.callType, call_id: id, name: tool.name, arguments: args };
    if (tool.namespace) item.namespace = tool.namespace;
    this.#frame.record({ type: 'step_requested', call: id, name, kind, item });
    return run.view.calls[id]!;
  }

  #begin(call: Call, isNew: boolean, tool: LocalTool, resolve: (result: StepResult) => void): void {
    this.#awaited.set(call.id, resolve);
    if (isFinished(call)) return;
    this.#tools.set(call.id, tool);
    const { run } = this.#frame;
    const slots = call.asker.kind === 'run' ? this.#agentSlots : undefined;
    const begin = (): Promise<void> => {
      // Only now, since the other steps must not wait for a queue of slots.
      if (this.#catchingUp?.nested.has(call.id)) run.catchingUp.add(call.id);
      return runCall(this.#host, call);
    };
    // An agent that is still in the queue when the code ends has nobody to answer.
    const queued = async (): Promise<void> => (this.#ending && call.attempts === 0 ? undefined : begin());
    const work = async (): Promise<void> => {
      this.#working.add(call.id);
      await (slots ? slots.use(queued) : begin()).catch((error: unknown) => this.#onFailure(error));
      this.#working.delete(call.id);
      if (run.catchingUp.delete(call.id)) run.tellNews();
      if (isFinished(call)) this.#tools.delete(call.id);
      this.#changes++;
    };
    const start = (): void => this.#lanes.add([call], work);
    const catchUp = this.#catchingUp;
    if (call.state.phase === 'waiting' && call.state.wait.kind !== 'question') this.#lanes.park([call], work);
    else if (!catchUp || (isNew && catchUp.nested.size === 0) || hasUnknownOutcome(run.view, [call])) start();
    else (catchUp.nested.has(call.id) ? catchUp.nestedStarts : catchUp.starts).push(start);
  }

  /** For an error that is no step's result, and so fails the run. */
  #onFailure(error: unknown): void {
    const { run, signal } = this.#frame;
    if (signal.aborted || !(error instanceof TurnloopError) || STOPS_AT_ONCE.includes(error.code)) throw error;
    run.fatalErrors.add(error);
    void this.fail(error);
  }

  #startLeftOvers({ nested, nestedStarts, starts }: CatchUp): void {
    const { run, thread } = this.#frame;
    if (!this.#hasFailed) {
      for (const start of nestedStarts.splice(0)) start();
      for (const id of run.catchingUp) if (nested.has(id!)) return;
      for (const start of starts) start();
      if (run.catchingUp.delete(thread.id)) run.tellNews();
    }
    this.#catchingUp = undefined;
    this.#changed();
  }

  get #hasFailed(): boolean {
    return this.#ending !== undefined && 'error' in this.#ending;
  }

  #releaseHeld(): void {
    if (this.#unclaimed.size > 0 || this.#ending || this.#frame.run.isHalted) return;
    for (const [name, begin] of this.#held) if (this.#held.delete(name)) begin();
  }

  /** Gives the code the earliest result that it is waiting for, once that is saved. */
  #deliver(): boolean {
    const { finished } = this.#state;
    let at = this.#passed.findIndex((id) => this.#awaited.has(id));
    while (at < 0 && this.#awaited.size > 0 && this.#next < (this.#catchingUp?.saved ?? finished.length)) {
      const id = finished[this.#next++]!;
      this.#passed.push(id);
      if (this.#awaited.has(id)) at = this.#passed.length - 1;
    }
    const id = this.#passed[at];
    if (id === undefined || this.#working.has(id)) return false;
    this.#passed.splice(at, 1);
    this.#awaited.get(id)!(resultOfStep(this.#frame.run.view.calls[id]!));
    return this.#awaited.delete(id);
  }

  /** Asks about the steps that the code has left behind. Gives whether that let anything go on. */
  #settleUnclaimed(): boolean {
    const { view } = this.#frame.run;
    const { size } = this.#unclaimed;
    for (const call of this.#unclaimed) {
      askAboutAbandoned(this.#frame, [call], DROPPED_STEP);
      if (!hasUnknownOutcome(view, [call])) this.#unclaimed.delete(call);
    }
    this.#releaseHeld();
    return size > this.#unclaimed.size;
  }

  #awaitsStep(): boolean {
    const { calls } = this.#frame.run.view;
    for (const id of this.#awaited.keys()) if (!this.#unwatched.has(stepNameOf(calls[id]!)!)) return true;
    return false;
  }

  #onReturn(value: unknown): void {
    const { calls } = this.#frame.run.view;
    const steps = [...this.#awaited.keys()].map((id) => calls[id]!).filter((call) => !isWait(call.asker.kind));
    // The code never got these results, so it cannot have noticed a failure among them.
    for (const call of steps.filter((it) => isFinished(it) && this.#unwatched.has(stepNameOf(it)!))) {
      const { problem } = resultOfStep(call);
      if (problem !== undefined)
        this.#ending ??= { error: Object.assign(new ToolError(problem), { subject: stepNameOf(call) }) };
    }
    const running = steps.filter((call) => !isFinished(call)).map((call) => stepNameOf(call)!);
    this.#ending ??= { value, unfinished: [...running, ...this.#held.keys()] };
    this.#changed();
  }

  async drive(): Promise<{ value: unknown } | 'paused'> {
    const frame = this.#frame;
    const { run, signal } = frame;
    const lanes = this.#lanes;
    const stopListening = onAbort(signal, () => this.#changed());
    (async () => this.#script.run(this))().then(
      (value) => this.#onReturn(value),
      (error: unknown) => {
        // What the step really threw is shown only as the error leaves the code, which must see the same each time.
        const step = error instanceof ToolError ? own(this.#state.steps, `#${error.subject}`) : undefined;
        if (step && run.toolErrors.has(step)) (error as ToolError).cause ??= run.toolErrors.get(step);
        this.#ending ??= { error: frame.failureOf(`Workflow "${frame.agent.name}"`, error) };
        this.#changed();
      },
    );
    try {
      while (!signal.aborted) {
        const changes = this.#changes;
        await (this.#script.idle && !this.#ending
          ? untilAborted(this.#script.idle(), signal).catch(() => {})
          : nextTask());
        if (signal.aborted || (!this.#ending && !run.isHalted && this.#deliver())) continue;
        // Code that awaits no step is busy with something else, such as its input's schema, and has yet to catch up.
        if (this.#catchingUp && this.#awaited.size > 0) this.#startLeftOvers(this.#catchingUp);
        else if (!this.#ending) lanes.restart(true);
        if (changes !== this.#changes) continue;
        const isStuck = this.#ending || run.isHalted || (lanes.hasParked && this.#awaitsStep()) || this.#held.size > 0;
        // If nothing is stuck or busy, the code is waiting for something of its own.
        if (lanes.isBusy || !isStuck) await lanes.nextChange();
        else if (!this.#settleUnclaimed()) break;
      }
    } finally {
      this.#isClosed = true;
      stopListening();
    }
    while (lanes.isBusy) await lanes.nextChange();
    signal.throwIfAborted();

    const ending = this.#ending;
    if (ending && 'isFatal' in ending) throw ending.error;
    if (!ending || hasUnknownOutcome(run.view, callsOf(run.view, frame.thread))) return 'paused';
    if ('error' in ending) throw ending.error;
    if (ending.unfinished.length > 0 && this.#script.leftRunning) throw this.#script.leftRunning(ending.unfinished);
    return ending;
  }
}

export async function runScript(
  frame: Frame,
  state: ScriptState,
  script: Script,
  siteFor: CallHost['siteFor'],
): Promise<Progress> {
  const ending = await new ScriptRun(frame, state, script, siteFor).drive();
  if (ending === 'paused') return ending;
  // Code is a part of its agent's turn, so that agent's output guardrails are not for it.
  if (script === frame.agent.config.script) await answerWith(frame, ending.value);
  else await recordAnswer(frame, ending.value, ending.value === undefined ? undefined : toJson(ending.value));
  return 'done';
}
