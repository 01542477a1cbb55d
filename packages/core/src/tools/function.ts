import type { Item, ToolDefinition } from '../items.ts';
import { andThen, isThenable, type MaybePromise } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { is } from '../options.ts';
import { CompiledSchema, type Infer, type Schema } from '../schema/schema.ts';
import { type CallKind, reply } from './call-kind.ts';
import { toOutput } from './output.ts';
import {
  callersOf,
  type LocalTool,
  NAMED_TOOL_RULES,
  namedTool,
  type NamedToolOptions,
  type ToolContext,
  toolOptions,
} from './tool.ts';

export interface FunctionToolOptions<S extends Schema, Context = unknown> extends NamedToolOptions<Infer<S>, Context> {
  /** zod 3 or 4, any Standard Schema that gives JSON Schema, or plain JSON Schema. Omit it for no arguments. */
  parameters?: S;
  /** By default the schema is sent as strict where it can be. `true` makes it an error when it cannot. */
  strict?: boolean;
  /** Returns text, any JSON value, `imagePart(…)`, `filePart(…)`, or an array of parts and text. */
  execute: (args: Infer<S>, ctx: ToolContext<Context>) => unknown;
}

const RULES = { ...NAMED_TOOL_RULES, parameters: is.anything, strict: is.boolean, execute: is.function };
const NO_PARAMETERS = { type: 'object', properties: {} };

export function functionTool<S extends Schema, Context = unknown>(
  config: FunctionToolOptions<S, Context>,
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

export function boundedText(text: unknown): string {
  if (typeof text !== 'string') throw new TypeError('they are not text');
  if (text.length > LIMITS.argumentsLength) throw new RangeError(`they exceed ${LIMITS.argumentsLength} characters`);
  return text;
}

export function jsonArguments(call: Item): unknown {
  const text = boundedText(call.arguments ?? '');
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`they are not valid JSON (${(error as Error).message})`, { cause: error });
  }
}

export const functionCalls: CallKind = {
  outputType: 'function_call_output',
  target: ({ name = '', namespace }) => ({
    name,
    namespace: namespace === name ? undefined : (namespace ?? undefined),
  }),
  arguments: jsonArguments,
  answer: (call, outcome) => [reply('function_call_output', call, { output: toOutput(outcome) })],
};
