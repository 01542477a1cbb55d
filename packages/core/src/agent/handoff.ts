import type { Infer, Schema } from '../schema/types.ts';
import type { RunContext, ToolContext } from '../tools/context.ts';
import { functionTool } from '../tools/kinds/function.ts';
import type { LocalTool, ToolOptions } from '../tools/tool.ts';
import { digest, type MaybePromise } from '../util/json.ts';
import { checkOptions, is } from '../util/options.ts';
import { isFromModel } from '../wire/calls.ts';
import { isMessage, type Item } from '../wire/items.ts';

/** Chooses what the next agent sees. Whatever it returns, no call is left without its output or its reasoning. */
export type HistoryFilter<Context = unknown> = (history: Item[], ctx: RunContext<Context>) => MaybePromise<Item[]>;

export interface HandoffOptions<S extends Schema = Schema, Context = unknown> extends Pick<
  ToolOptions<Infer<S>, Context>,
  'isEnabled' | 'needsApproval' | 'onApproval' | 'sideEffects' | 'reconcile'
> {
  /** The tool's name. Default `transfer_to_<agent>`. */
  name?: string;
  description?: string;
  /** Data that the model must give with the handoff. */
  input?: S;
  onHandoff?: (input: Infer<S>, ctx: ToolContext<Context>) => unknown;
  filter?: HistoryFilter<Context>;
}

export interface HandoffTool extends LocalTool {
  readonly filter: HistoryFilter | undefined;
}

export const HANDOFF_RULES = {
  name: is.string,
  description: is.string,
  input: is.anything,
  onHandoff: is.function,
  filter: is.function,
  isEnabled: is.flag,
  needsApproval: is.flag,
  onApproval: is.function,
  sideEffects: is.anything,
  reconcile: is.function,
};

/** A history filter that keeps only what the user and the agents said, without any tool's calls or results. */
export const messagesOnly = (history: Item[]): Item[] =>
  history.filter((item) => isMessage(item) || (item.type === 'compaction' && isFromModel(item)));

/** A valid tool name from an agent's name, in any script. */
export function slug(name: string): string {
  const plain = name.replaceAll(' ', '_');
  return /^[\w-]{1,48}$/.test(plain)
    ? plain
    : `${plain.replace(/[^\w-]/g, '').slice(0, 39)}_${digest(name).slice(0, 8)}`;
}

export function handoffTool(
  target: { name: string; config: { formerNames: readonly string[] } },
  options: HandoffOptions,
): HandoffTool {
  const { input, onHandoff, filter, ...rest } = checkOptions(`The handoff to "${target.name}"`, options, HANDOFF_RULES);
  const tool = functionTool({
    ...rest,
    name: rest.name ?? `transfer_to_${slug(target.name)}`,
    description: rest.description ?? `Hands the conversation over to the agent "${target.name}".`,
    formerNames: target.config.formerNames.map((name) => `transfer_to_${slug(name)}`),
    parameters: input,
    sideEffects: rest.sideEffects ?? (onHandoff ? 'unsafe' : 'none'),
    async execute(args, ctx) {
      await onHandoff?.(args, ctx);
      return `Transferred to "${target.name}".`;
    },
  });
  return Object.assign(tool, { role: 'handoff' as const, target, filter });
}
