// The step for the `script` phase: code runs from its top, and each call that it asks for goes through the pipeline.
import {
  type Call,
  callsOf,
  isFinished,
  isWaitingForEvent,
  openCallsIn,
  stepNameOf,
  type ThreadState,
} from '../../journal/view.ts';
import type { RunContext } from '../../tools/context.ts';
import {
  type LocalTool,
  namesOf,
  type SavedStep,
  type Script,
  type ScriptHost,
  type StepRequest,
  type StepResult,
} from '../../tools/tool.ts';
import { onAbort, untilAborted } from '../../util/abort.ts';
import { configError, limitError, ToolError, type TurnloopError } from '../../util/errors.ts';
import { isSameJson, own, toJson, toJsonText } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { Slots } from '../../util/slots.ts';
import { nextTask } from '../../util/time.ts';
import { nameOfCall } from '../../wire/calls.ts';
import { type Item, qualifiedName } from '../../wire/items.ts';
import { functionCalls } from '../../wire/kinds/function.ts';
import { answerWith, recordAnswer } from '../answer.ts';
import { passBudgetGate } from '../budget.ts';
import { hasUnknownOutcome } from '../calls/outcomes.ts';
import { runCall } from '../calls/pipeline.ts';
import type { Progress } from '../execution.ts';
import type { Frame } from '../frame.ts';
import type { CallHost } from '../job.ts';
import { Lanes, stopKeepingSignals, stopsAtOnce } from '../wait.ts';
import { CatchUp } from './catch-up.ts';
import { resultOfStep, Results } from './results.ts';
import { UnclaimedSteps } from './unclaimed.ts';

type ScriptState = Extract<ThreadState, { phase: 'script' }>;

const never = (): Promise<never> => new Promise(() => {});
const isWait = (kind: string): boolean => kind === 'sleep' || kind === 'wait';

const wasEdited = ({ editedFrom, arguments: args, attempts }: Call): boolean =>
  attempts > 0 && editedFrom !== undefined && !isSameJson(editedFrom, args);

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
  readonly #results: Results;
  readonly #unclaimed: UnclaimedSteps;
  readonly #catchUp: CatchUp;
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
    this.#results = new Results(view, state.finished);
    this.#unclaimed = new UnclaimedSteps(frame, open, () => this.#ending !== undefined);
    this.#catchUp = new CatchUp(frame, this.#lanes, open);
    const concurrency = Math.min(script.concurrency ?? Infinity, options.toolConcurrency ?? Infinity);
    this.#agentSlots = concurrency < Infinity ? new Slots(concurrency) : undefined;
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
    if (open.length > 0) frame.run.catchingUp.add(frame.thread.id);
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
      const begin = (): void => this.#begin(known ?? this.#record(step, args!), tool as LocalTool, resolve);
      if (!known && this.#unclaimed.areLeft && !isWait(kind)) this.#unclaimed.held.set(name, begin);
      else if (known || !this.#frame.run.isHalted) begin();
      if (known) this.#unclaimed.claim(known);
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

  #begin(call: Call, tool: LocalTool, resolve: (result: StepResult) => void): void {
    this.#results.awaited.set(call.id, resolve);
    if (isFinished(call)) return;
    this.#tools.set(call.id, tool);
    const { run } = this.#frame;
    const slots = call.asker.kind === 'run' ? this.#agentSlots : undefined;
    const begin = (): Promise<void> => runCall(this.#host, call);
    // An agent that is still in the queue when the code ends has nobody to answer.
    const queued = async (): Promise<void> =>
      this.#ending && !hasUnknownOutcome(run.view, [call]) ? undefined : begin();
    const work = async (): Promise<void> => {
      this.#results.unsaved.add(call.id);
      await (slots ? slots.use(queued) : begin()).catch((error: unknown) => this.#onFailure(error));
      this.#results.unsaved.delete(call.id);
      if (isFinished(call)) this.#tools.delete(call.id);
      this.#changes++;
    };
    if (isWaitingForEvent(call)) this.#lanes.park([call], work);
    else this.#catchUp.admit(call, work);
  }

  /** For an error that is no step's result, and so fails the run. */
  #onFailure(error: unknown): void {
    const { run, signal } = this.#frame;
    if (signal.aborted || stopsAtOnce(error)) throw error;
    run.fatalErrors.add(error);
    void this.fail(error as TurnloopError);
  }

  /** The code threw, or returned too early, which fails it too. */
  get #hasFailed(): boolean {
    const ending = this.#ending;
    return (
      ending !== undefined && ('error' in ending || (ending.unfinished.length > 0 && 'leftRunning' in this.#script))
    );
  }

  #awaitsStep(): boolean {
    const { calls } = this.#frame.run.view;
    for (const id of this.#results.awaited.keys()) if (!this.#unwatched.has(stepNameOf(calls[id]!)!)) return true;
    return false;
  }

  #onReturn(value: unknown): void {
    const { calls } = this.#frame.run.view;
    const steps = [...this.#results.awaited.keys()].map((id) => calls[id]!).filter((call) => !isWait(call.asker.kind));
    // The code never got these results, so it cannot have noticed a failure among them.
    for (const call of steps.filter((it) => isFinished(it) && this.#unwatched.has(stepNameOf(it)!))) {
      const { problem } = resultOfStep(call);
      if (problem !== undefined)
        this.#ending ??= { error: Object.assign(new ToolError(problem), { subject: stepNameOf(call) }) };
    }
    const running = steps.filter((call) => !isFinished(call)).map((call) => stepNameOf(call)!);
    this.#ending ??= { value, unfinished: [...running, ...this.#unclaimed.held.keys()] };
    this.#changed();
  }

  async drive(): Promise<{ value: unknown } | 'paused'> {
    const frame = this.#frame;
    const { run, signal } = frame;
    const lanes = this.#lanes;
    const catchUp = this.#catchUp;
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
        if (signal.aborted || (!this.#ending && !run.isHalted && this.#results.deliver())) continue;
        // Code that awaits no step is busy with something else, such as its input's schema, and has yet to catch up.
        if (this.#results.awaited.size > 0) {
          stopKeepingSignals(run, frame.thread);
          if (!this.#ending) lanes.restart(true);
          if (!this.#ending && !lanes.isEndingWait) catchUp.goOn();
        }
        if (changes !== this.#changes) continue;
        const isWaiting = (lanes.hasParked && this.#awaitsStep()) || this.#unclaimed.held.size > 0;
        const isStuck = this.#ending || run.isHalted || isWaiting || catchUp.mustPause;
        // If nothing is stuck or busy, the code is waiting for something of its own.
        if (lanes.isBusy || !isStuck) await lanes.nextChange();
        else if (!this.#unclaimed.settle()) break;
      }
    } finally {
      this.#isClosed = true;
      stopKeepingSignals(run, frame.thread);
      stopListening();
    }
    while (lanes.isBusy) await lanes.nextChange();
    const ending = this.#ending;
    if (ending && 'isFatal' in ending) throw ending.error;
    signal.throwIfAborted();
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
