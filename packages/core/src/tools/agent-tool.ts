import type { AnyAgent } from '../agent/agent.ts';
import type { JsonObject } from '../json.ts';
import { is } from '../options.ts';
import type { CallSite } from '../run/frame.ts';
import type { Infer, Schema } from '../schema/schema.ts';
import { functionTool } from './function.ts';
import { slug } from './handoff.ts';
import { toText } from './output.ts';
import { type LocalTool, NAMED_TOOL_RULES, type NamedToolOptions, type ToolContext, toolOptions } from './tool.ts';

export interface AgentToolOptions<S extends Schema = Schema, Context = unknown> extends Partial<
  Omit<NamedToolOptions<Infer<S>, Context>, 'sideEffects'>
> {
  /** By default the tool takes `{input: string}`. Other arguments reach the agent as JSON text. */
  parameters?: S;
  /** The nested agent's own turn limit. By default it has the run's. */
  maxTurns?: number;
}

export interface AgentTool extends LocalTool {
  readonly target: AnyAgent;
}

const TEXT_INPUT = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };
const { sideEffects: _, ...RULES } = { ...NAMED_TOOL_RULES, parameters: is.anything, maxTurns: is.integer(1) };

export function agentTool(target: AnyAgent, options: AgentToolOptions): AgentTool {
  toolOptions(`Agent "${target.name}" as a tool`, options, RULES);
  const { parameters, maxTurns, ...rest } = options;
  const name = rest.name ?? slug(target.name);
  const tool = functionTool({ ...rest, name, parameters: parameters ?? TEXT_INPUT, execute: (args) => args });
  const run = (args: unknown, ctx: ToolContext, site: CallSite): Promise<unknown> =>
    site.delegate(target, parameters ? toText(args) : ((args as JsonObject).input as string), ctx.signal, maxTurns);
  return Object.assign(tool, { role: 'agent' as const, target, run });
}
