import { Agent } from '../agent/agent.ts';
import { agentTool, type AgentToolOptions } from '../agent/as-tool.ts';
import { emptyConfig } from '../agent/config.ts';
import { wrapSchema } from '../schema/nodes.ts';
import { CompiledSchema } from '../schema/schema.ts';
import type { Infer, ParsedArguments, Schema } from '../schema/types.ts';
import { isSameValue, withFieldsOf } from '../schema/values.ts';
import type { LocalTool, Script } from '../tools/tool.ts';
import { configError, TurnloopError } from '../util/errors.ts';
import {
  copyOf,
  isSameJson,
  isThenable,
  isTooDeep,
  type JsonObject,
  type MaybePromise,
  toJson,
  toJsonText,
} from '../util/json.ts';
import { checkOptions, is, type Rules } from '../util/options.ts';
import { isValueInput, itemsToValue, valueToItems } from '../wire/input.ts';
import type { Item } from '../wire/items.ts';
import { asJson, type Flow, flowOf, type Jsonified } from './flow.ts';

/** What a schema takes, before its defaults and transforms. */
export type InputOf<S> = S extends { '~standard': { types?: { input: infer Input } | undefined } }
  ? Input
  : S extends undefined
    ? unknown
    : JsonObject;

export interface WorkflowOptions<S extends Schema | undefined, Output, Context = unknown> {
  /** Saved runs refer to the workflow by this name. */
  name: string;
  /** For a model that is given the workflow as a tool. */
  description?: string;
  input?: S;
  /** How many agents `flow.run` runs at once. A run's `toolConcurrency` caps that too. */
  concurrency?: number;
  /** Earlier names, so that runs saved before a rename can continue. */
  formerNames?: readonly string[];
  /** On a resume it runs again from the top, so all that touches the world, the clock or chance belongs in a step. */
  run: (flow: Flow<Context>, input: S extends Schema ? Infer<S> : unknown) => MaybePromise<Output>;
}

type AnyOptions = WorkflowOptions<Schema | undefined, unknown>;

const RULES: Rules<AnyOptions> = {
  name: is.text,
  description: is.string,
  input: is.anything,
  concurrency: is.integer(1),
  formerNames: is.strings,
  run: is.function,
};

/** An async function whose steps are durable. It goes wherever an agent is run. */
export class Workflow<in Input = unknown, out Output = unknown, in Context = unknown> extends Agent<Context, Output> {
  declare readonly '~input': (input: Input) => void;
  readonly #options: AnyOptions;
  readonly #schema: CompiledSchema | undefined;

  /** For the runtime. Workflows are made with `workflow({name, run})`. */
  constructor(options: AnyOptions) {
    const { name, input, concurrency, formerNames = [], run } = options;
    const schema = input && new CompiledSchema(input, `Workflow "${name}"`);
    const script: Script = {
      concurrency,
      async completeInput(items) {
        const { json, value } = await readInput(name, schema, items);
        const whole = isTooDeep(value) || value === undefined ? json : toJson(withFieldsOf(json, value));
        const again = isSameJson(whole, json) ? undefined : await schema?.parse(copyOf(whole));
        return again && again.problem === undefined && isSameValue(again.value, value)
          ? valueToItems(whole)
          : undefined;
      },
      async run(host) {
        const unseen = new Set<unknown>();
        const output = await run(flowOf(host, unseen), (await readInput(name, schema, host.input)).value);
        for (const failure of unseen) throw failure;
        return asJson(`Workflow "${name}"`, output);
      },
      leftRunning: (steps) =>
        Object.assign(
          configError(
            `Workflow "${name}" returned while the step "${steps.join('", "')}" was still running. Await every step.`,
          ),
          { subject: steps[0] },
        ),
    };
    super({ ...emptyConfig(name), formerNames, script });
    this.#options = options;
    this.#schema = schema;
  }

  /** This workflow as a tool that takes its input. That is how one tool takes several durable steps. */
  override asTool<S extends Schema, C = Context>(options: AgentToolOptions<S, C> = {}): LocalTool<Context & C> {
    const { input, description } = this.#options;
    const json = this.#schema?.json();
    // Arguments are an object, so any other input travels as `{input}`.
    const isWrapped =
      !options.parameters && json && !isThenable(json) && json.type !== undefined && json.type !== 'object';
    const parameters = isWrapped ? wrapSchema(json, 'input') : (input ?? { type: 'object', properties: {} });
    // The workflow's own schema reads the JSON, so a transform must not have been applied to it already.
    const sources = new WeakMap<object, unknown>();
    const toInput = (value: unknown): Item[] =>
      valueToItems(isWrapped ? (value as JsonObject).input : (sources.get(value as object) ?? value));
    const tool = agentTool(this, { description, parameters, ...options } as AgentToolOptions, toInput);
    const parse = tool.parse.bind(tool);
    return Object.assign(tool, {
      async parse(given: unknown): Promise<ParsedArguments> {
        const parsed = await parse(given);
        if (parsed.problem === undefined && !options.parameters && parsed.value instanceof Object)
          sources.set(parsed.value, parsed.json);
        return parsed;
      },
    });
  }

  /** Refuses an input that does not fit, or that a resume would read otherwise, before a run is saved. */
  async checkInput(items: readonly Item[]): Promise<void> {
    const read = async (given: readonly Item[]): Promise<string | undefined> => {
      const { value } = await readInput(this.name, this.#schema, given);
      return isTooDeep(value) ? undefined : toJsonText(value);
    };
    const saved = (await this.config.script!.completeInput!(items)) ?? items;
    if (this.#schema && (await read(saved)) !== (await read(saved)))
      throw configError(
        `The schema of workflow "${this.name}" reads the same input differently each time, so a resume would take other steps. Make random values and times in a step, or pass them in.`,
      );
  }
}

/** A message from `runs.send` is text, which may hold the input's JSON. */
async function readInput(
  name: string,
  schema: CompiledSchema | undefined,
  items: readonly Item[],
): Promise<{ json: unknown; value: unknown }> {
  const refuse = (problem: string): never => {
    throw new TurnloopError(
      'invalid_input',
      `The input of workflow "${name}" ${problem}. Start it with an input that fits.`,
    );
  };
  let value: unknown;
  try {
    value = itemsToValue(items);
  } catch {
    refuse('is no longer JSON after its guardrails');
  }
  const parsed = schema ? await schema.parse(copyOf(value)) : { json: value, value: copyOf(value), problem: undefined };
  if (parsed.problem === undefined) return parsed;
  if (typeof value === 'string' && !isValueInput(items) && /^\s*[[{]/.test(value))
    return readInput(name, schema, [{ ...items[0], workflow_input: true }]);
  return refuse(`does not fit its schema: ${parsed.problem}`);
}

/**
 * Makes an async function durable. After a crash or a pause it runs again, and its finished steps give their values.
 *
 * @example
 * const claim = workflow({
 *   name: 'claim',
 *   input: z.object({ order: z.string() }),
 *   async run(flow, { order }) {
 *     await flow.step('email', (ctx) => mail.send(order, ctx.idempotencyKey));
 *     const reply = await flow.waitFor('reply', { timeoutMs: 86_400_000 });
 *     return reply ? flow.call('pay', refund, { order }) : 'No reply.';
 *   },
 * });
 */
export function workflow<S extends Schema | undefined = undefined, Output = unknown, Context = unknown>(
  options: WorkflowOptions<S, Output, Context>,
): Workflow<InputOf<S>, Jsonified<Output>, Context> {
  return new Workflow(
    checkOptions(`Workflow "${options?.name}"`, options as unknown as AnyOptions, RULES, ['name', 'run']),
  );
}
