import { CompiledSchema } from '../../schema/schema.ts';
import type { Infer, Schema } from '../../schema/types.ts';
import { andThen, isThenable, type MaybePromise } from '../../util/json.ts';
import { is } from '../../util/options.ts';
import type { ToolDefinition } from '../../wire/items.ts';
import type { ToolContext } from '../context.ts';
import type { GuardrailVerdict } from '../guardrail.ts';
import { callersOf, type LocalTool, NAMED_TOOL_RULES, namedTool, type NamedToolOptions, toolOptions } from '../tool.ts';
import type { WaitRequest } from './wait.ts';

/** What a tool's output guardrails get. A call that waits gives a signal's value, which may be anything. */
export type ToolResult<Returned> = WaitRequest extends Returned
  ? unknown
  : Awaited<Returned> extends infer Value
    ? [Extract<Value, WaitRequest>] extends [never]
      ? Value
      : unknown
    : never;

export interface FunctionToolOptions<S extends Schema, Context = unknown, Returned = unknown> extends Omit<
  NamedToolOptions<Infer<S>, Context>,
  'outputGuardrails'
> {
  outputGuardrails?: readonly OutputGuardrailOf<NoInfer<ToolResult<Returned>>, Context>[];
  /** zod 3 or 4, any Standard Schema that gives JSON Schema, or plain JSON Schema. Omit it for no arguments. */
  parameters?: S;
  /** By default the schema is sent as strict where it can be. `true` makes it an error when it cannot. */
  strict?: boolean;
  /** Returns text, any JSON value, `imagePart(…)`, `filePart(…)`, or an array of parts and text. */
  execute: (args: Infer<S>, ctx: ToolContext<Context>) => Returned;
}

/** It gets the tool's result, and may replace it with anything. */
export interface OutputGuardrailOf<Result, Context = unknown> {
  name: string;
  check(value: Result, ctx: ToolContext<Context>): MaybePromise<GuardrailVerdict<unknown> | { reject: string }>;
}

const RULES = { ...NAMED_TOOL_RULES, parameters: is.anything, strict: is.boolean, execute: is.function };
const NO_PARAMETERS = { type: 'object', properties: {} };

/**
 * A tool that the model calls with JSON arguments. It counts as unsafe unless `sideEffects` says otherwise, so it is
 * never run twice for one call.
 *
 * @example
 * const refund = functionTool({
 *   name: 'refund',
 *   parameters: z.object({ order: z.string() }),
 *   needsApproval: true,
 *   execute: ({ order }, ctx) => payments.refund(order, ctx.idempotencyKey),
 * });
 */
export function functionTool<S extends Schema, Context = unknown, Returned = unknown>(
  config: FunctionToolOptions<S, Context, Returned>,
): LocalTool<Context> {
  const where = `Tool "${config?.name}"`;
  const options = toolOptions(where, config, RULES, ['name', 'execute']);
  const schema = new CompiledSchema(config.parameters ?? NO_PARAMETERS, where, config.strict);
  const { name, description, execute } = config;
  let definition: ToolDefinition | undefined;
  const define = (): MaybePromise<ToolDefinition> =>
    andThen(schema.wire(), ({ schema: parameters, strict }) => {
      return (definition = { type: 'function', name, description, parameters, strict, ...callersOf(options) });
    });
  return {
    ...namedTool(options),
    callType: 'function_call',
    get parameters() {
      const json = schema.json();
      if (!isThenable(json)) return json;
      // A failed conversion is reported by `definition`.
      json.then(undefined, () => {});
      return undefined;
    },
    definition: () => definition ?? define(),
    parse: (json) => schema.parse(json),
    run: (args, ctx) => execute(args as Infer<S>, ctx as ToolContext<Context>),
  };
}
