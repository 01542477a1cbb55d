// What a workflow's function is given. Each method makes a tool on the spot, and asks the pipeline for one call to it.
import { type Agent, type AnyAgent, checkAgent } from '../agent/agent.ts';
import type { SideEffects } from '../journal/entries.ts';
import type { ParsedArguments } from '../schema/types.ts';
import type { ToolContext } from '../tools/context.ts';
import { isDuration, sleepUntil, waitFor, WaitRequest } from '../tools/kinds/wait.ts';
import { type LocalTool, type ScriptHost, type StepRequest, TOOL_RULES } from '../tools/tool.ts';
import { configError, messageOf, ToolError } from '../util/errors.ts';
import type { JsonObject, MaybePromise } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, rule, type Rules } from '../util/options.ts';
import { toItems, valueToItems } from '../wire/input.ts';
import type { RunInput, ToolDefinition } from '../wire/items.ts';
import { functionCalls } from '../wire/kinds/function.ts';
import { exactJson } from '../wire/output.ts';
import { enclosingStep, runInside } from './inside-step.ts';
import { StepPromise } from './step-promise.ts';

export interface StepOptions<Value = unknown, Context = unknown> {
  /** Default `'unsafe'`: after a crash in the middle of it, the step is not run again without a decision. */
  sideEffects?: SideEffects;
  /** Looks up an attempt that left no outcome, by `ctx.idempotencyKey`. A tool's form, `(args, ctx)`, works too. */
  reconcile?: (
    ctx: ToolContext<Context>,
    sameCtx: ToolContext<Context>,
  ) => MaybePromise<{ output: Value } | undefined | null | void>;
  /** For an unsafe step, a timeout is an unknown outcome. */
  timeoutMs?: number;
  /** Further attempts after a failure. An unsafe step takes none. */
  retries?: number;
}

/** A value after it has been saved as JSON and read back. */
export type Jsonified<T> = unknown extends T
  ? T
  : T extends { toJSON(): infer Json }
    ? Json
    : T extends object
      ? { [K in keyof T]: Jsonified<T[K]> }
      : T;

/** Everything that a workflow does durably. Names are unique within a run, and match steps after a redeploy. */
export interface Flow<Context = unknown> {
  readonly context: Context;
  readonly runId: string;
  /** Runs a function once, and gives its saved value from then on. A failure throws the same `ToolError` each time. */
  step<Value>(
    name: string,
    run: (ctx: ToolContext<Context>) => MaybePromise<Value>,
    options?: StepOptions<NoInfer<Value>, Context>,
  ): Promise<Jsonified<Value>>;
  /** Runs an agent, or another workflow, in this run's journal and budget, and gives its output. */
  run<Input, Output>(
    name: string,
    workflow: Agent<Context, Output> & TakesInput<Input>,
    input: NoInfer<Input>,
  ): Promise<Jsonified<Output>>;
  run<Output>(name: string, agent: Agent<Context, Output> & NotWorkflow, input: RunInput): Promise<Jsonified<Output>>;
  /** Calls a tool as a model would, with its schema, guardrails and approval. A rejection throws a `ToolError`. */
  call<Result = unknown>(name: string, tool: LocalTool<Context>, args?: unknown): Promise<Result>;
  sleep(name: string, ms: number): Promise<void>;
  /** Gives the value of a signal from `runs.signal`, or `undefined` at the timeout. A key may be waited for again. */
  waitFor<Value = unknown>(key: string, options?: { timeoutMs?: number }): Promise<Value | undefined>;
}

/** Carries the input that a workflow takes, for the type checker only. */
export interface TakesInput<Input> {
  readonly '~input': (input: Input) => void;
}

/** Keeps a workflow out of an agent's overload, where any text would pass as its input. */
export interface NotWorkflow {
  readonly '~input'?: undefined;
}

const STEP_RULES: Rules<StepOptions> = {
  sideEffects: TOOL_RULES.sideEffects,
  reconcile: is.function,
  timeoutMs: is.positive,
  retries: is.integer(0, 100),
};
const isName = rule(
  `a string of 1 to ${LIMITS.stepNameLength} characters`,
  (it) => typeof it === 'string' && it !== '' && it.length <= LIMITS.stepNameLength,
);

function stepTool(
  name: string,
  options: LocalTool['options'],
  run: LocalTool['run'],
  more?: Partial<LocalTool>,
): LocalTool {
  const definition = (): ToolDefinition => ({ type: 'function', name });
  const parse = (json: unknown): ParsedArguments => ({ json, value: json });
  return {
    kind: 'local',
    callType: functionCalls.callType,
    name,
    description: '',
    options,
    definition,
    parse,
    run,
    ...more,
  };
}

/** A value as it will be after saving. Its refusal is no `ToolError`, which an outer workflow could catch and retry. */
export function asJson(owner: string, value: unknown): unknown {
  const refuse = (problem: string): Error =>
    configError(`${owner} gave a value that is not JSON: ${problem}. Return plain objects, arrays, text and numbers.`);
  return value === undefined ? undefined : JSON.parse(exactJson(value, refuse));
}

/** `unseen` collects the failures of steps that the code has not awaited. */
export function flowOf(host: ScriptHost, unseen: Set<unknown>): Flow {
  const waits = new Map<string, number>();

  function request(name: string, describe: () => Omit<StepRequest, 'name'>): Promise<unknown> {
    const { promise: awaited, resolve } = Promise.withResolvers<void>();
    const result = perform(name, describe, awaited);
    result.catch((error: unknown) => unseen.add(error) && awaited.then(() => unseen.delete(error)));
    return StepPromise.of(result, resolve);
  }

  /** Misuse fails the run, whatever `catch` is around it. */
  async function perform(
    name: string,
    describe: () => Omit<StepRequest, 'name'>,
    awaited: Promise<void>,
  ): Promise<unknown> {
    const inside = enclosingStep(host);
    if (inside !== undefined) {
      const error = configError(
        `The step "${name}" is inside the step "${inside}", whose function does not run again on a resume. Move it out, or make "${inside}" a plain function.`,
      );
      void host.fail(Object.assign(error, { subject: name }));
      throw error;
    }
    let step: StepRequest;
    try {
      checkOptions('A step', { name }, { name: isName }, ['name']);
      step = { name, awaited, ...describe() };
    } catch (error) {
      const where = messageOf(error).includes(`"${name}"`) ? '' : `The step "${name}" cannot start. `;
      return host.fail(Object.assign(configError(where + messageOf(error)), { subject: String(name) }));
    }
    const { status, value, problem } = await host.request(step);
    if (problem === undefined) return step.kind === 'sleep' ? undefined : value;
    if (step.kind === 'wait' && status === 'timed_out') return undefined;
    throw Object.assign(new ToolError(problem), { subject: name });
  }

  function step(
    name: string,
    run: (ctx: ToolContext) => unknown,
    options: StepOptions = {},
  ): Omit<StepRequest, 'name'> {
    const where = `The step "${name}"`;
    if (typeof run !== 'function') throw configError(`${where} needs a function: flow.step(name, () => …).`);
    const { sideEffects = 'unsafe', reconcile: lookUp, timeoutMs, retries } = checkOptions(where, options, STEP_RULES);
    if (retries && sideEffects === 'unsafe')
      throw configError(`${where} is unsafe, so it takes no retries. Remove them, or set sideEffects: 'idempotent'.`);
    const toolOptions = {
      sideEffects,
      timeoutMs,
      reconcile: lookUp && ((_args: unknown, ctx: ToolContext) => lookUp(ctx, ctx)),
    };
    const execute = async (_args: unknown, ctx: ToolContext): Promise<unknown> => {
      const value = await runInside(host, name, () => run(ctx));
      try {
        return value instanceof WaitRequest ? value : asJson(where, value);
      } catch (error) {
        // The step has acted, so no `catch` may take it for one that failed. It is left without an outcome.
        void host.fail(Object.assign(error as Error, { subject: name }));
        return new WaitRequest('nested');
      }
    };
    return { kind: 'step', tool: stepTool(name, toolOptions, execute, { retries }), args: {} };
  }

  function run(name: string, agent: AnyAgent, input: unknown): Omit<StepRequest, 'name'> {
    const { script } = checkAgent(agent, `The step "${name}"`).config;
    const items = script ? valueToItems(input) : toItems(input as RunInput);
    const delegate: LocalTool['run'] = async (_args, ctx, site) => {
      // An input that does not fit is refused before it is saved, so that a redeploy can mend it.
      await script?.completeInput?.(items);
      return runInside(host, name, () => site.delegate(agent, items, ctx.signal));
    };
    const tool = stepTool(agent.name, {}, delegate, { role: 'agent', target: agent });
    // The nested thread saves its input, after its guardrails.
    return { kind: 'run', tool, args: {} };
  }

  function call(name: string, tool: LocalTool, args: unknown): Omit<StepRequest, 'name'> {
    if (tool?.kind !== 'local' || tool.role === 'handoff')
      throw configError(`The step "${name}" needs a tool that runs here, such as one from functionTool.`);
    exactJson(args, (problem) =>
      configError(`The arguments of the step "${name}" must be JSON, and these are not: ${problem}.`),
    );
    const run: LocalTool['run'] = (...given) => runInside(host, name, () => tool.run(...given));
    return { kind: 'call', tool: Object.create(tool, { run: { value: run } }) as LocalTool, args };
  }

  const waitStep = (
    kind: 'sleep' | 'wait',
    name: string,
    args: JsonObject,
    wait: () => WaitRequest,
  ): Omit<StepRequest, 'name'> => ({
    kind,
    tool: stepTool(name, { sideEffects: 'none' }, wait),
    args,
  });

  return {
    context: host.ctx.context,
    runId: host.ctx.runId,
    step: (name, body, options) => request(name, () => step(name, body, options)) as never,
    run: (name: string, agent: AnyAgent, input: unknown) => request(name, () => run(name, agent, input)) as never,
    call: (name, tool, args) => request(name, () => call(name, tool, args)) as never,
    sleep: (name, ms) =>
      request(name, () => {
        checkOptions(`The step "${name}"`, { ms: ms === Infinity ? -1 : ms }, { ms: isDuration }, ['ms']);
        return waitStep('sleep', 'sleep', { ms }, () => sleepUntil(Date.now() + ms));
      }) as never,
    waitFor(key, options) {
      const count = (waits.get(key) ?? 0) + 1;
      waits.set(key, count);
      return request(`waitFor ${key} #${count}`, () => {
        const wait = waitFor(key, options);
        return waitStep('wait', 'waitFor', { key }, () => wait);
      }) as never;
    },
  };
}
