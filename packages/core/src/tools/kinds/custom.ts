import { configError } from '../../util/errors.ts';
import { checkOptions, is } from '../../util/options.ts';
import type { ToolContext } from '../context.ts';
import { callersOf, type LocalTool, NAMED_TOOL_RULES, namedTool, type NamedToolOptions, toolOptions } from '../tool.ts';

export type CustomToolFormat = { type: 'text' } | { type: 'grammar'; syntax: 'regex' | 'lark'; definition: string };

export interface CustomToolOptions<Context = unknown> extends NamedToolOptions<string, Context> {
  /** A grammar guides the model. It is the provider that enforces it, so treat the input as unchecked. */
  format?: CustomToolFormat;
  execute: (input: string, ctx: ToolContext<Context>) => unknown;
}

const RULES = { ...NAMED_TOOL_RULES, format: is.object, execute: is.function };
const FORMAT_RULES = { type: is.oneOf('text', 'grammar'), syntax: is.oneOf('regex', 'lark'), definition: is.text };

function checkFormat(where: string, format: CustomToolFormat): void {
  const required = format.type === 'text' ? [] : ['type', 'syntax', 'definition'];
  checkOptions(`The format of ${where}`, format, FORMAT_RULES, required);
  if (format.type === 'grammar' && format.syntax === 'regex' && /(?<!\\)\(\?<?[=!]/.test(format.definition)) {
    throw configError(`${where} has a regex with lookaround, which the API refuses. Rewrite it without.`);
  }
}

/** A tool that takes one raw string instead of JSON. */
export function customTool<Context = unknown>(config: CustomToolOptions<Context>): LocalTool<Context> {
  const where = `Tool "${config?.name}"`;
  const options = toolOptions(where, config, RULES, ['name', 'execute']);
  const { name, description, format, execute } = config;
  if (format) checkFormat(where, format);
  const definition = { type: 'custom', name, description, format, ...callersOf(options) };
  return {
    ...namedTool(options),
    callType: 'custom_tool_call',
    definition: () => definition,
    parse: (json) => (typeof json === 'string' ? { json, value: json } : { problem: 'expected one string' }),
    run: (input, ctx) => execute(input as string, ctx as ToolContext<Context>),
  };
}
