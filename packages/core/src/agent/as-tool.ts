import type { Infer, Schema } from '../schema/types.ts';
import type { ToolContext } from '../tools/context.ts';
import { functionTool } from '../tools/kinds/function.ts';
import { type CallSite, type LocalTool, NAMED_TOOL_RULES, type NamedToolOptions, toolOptions } from '../tools/tool.ts';
import type { JsonObject } from '../util/json.ts';
import { is } from '../util/options.ts';
import { toItems } from '../wire/input.ts';
import type { Item } from '../wire/items.ts';
import { toText } from '../wire/output.ts';
import { slug } from './handoff.ts';

export interface AgentToolOptions<S extends Schema = Schema, Context = unknown> extends Partial<
  Omit<NamedToolOptions<Infer<S>, Context>, 'sideEffects' | 'reconcile'>
> {
  /** By default the tool takes `{input: string}`. Other arguments reach the agent as JSON text. */
  parameters?: S;
  /** The nested agent's own turn limit. By default it has the run's. */
  maxTurns?: number;
}

const TEXT_INPUT = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };
const {
  sideEffects: _effects,
  reconcile: _reconcile,
  ...RULES
} = { ...NAMED_TOOL_RULES, parameters: is.anything, maxTurns: is.integer(1) };

export function agentTool(
  target: { readonly name: string },
  options: AgentToolOptions,
  toInput?: (json: unknown) => Item[],
): LocalTool {
  toolOptions(`Agent "${target.name}" as a tool`, options, RULES);
  const { parameters, maxTurns, ...rest } = options;
  const name = rest.name ?? slug(target.name);
  const tool = functionTool({ ...rest, name, parameters: parameters ?? TEXT_INPUT, execute: (args) => args });
  const run = (args: unknown, ctx: ToolContext, site: CallSite): Promise<unknown> =>
    site.delegate(
      target,
      toInput?.(args) ?? toItems(parameters ? toText(args) : ((args as JsonObject).input as string)),
      ctx.signal,
      maxTurns,
    );
  return Object.assign(tool, { role: 'agent' as const, target, run });
}
