import { configError } from '../util/errors.ts';
import { checkOptions, is } from '../util/options.ts';
import { namedTypeOf } from '../wire/calls.ts';
import type { ContextOf, LocalTool, ToolGroup } from './tool.ts';

export interface ToolNamespaceOptions<Tools extends readonly LocalTool<never>[]> {
  name: string;
  /** All that the model knows of deferred members before it searches, so say what they are for. */
  description: string;
  /** The default for members that do not set their own. */
  deferLoading?: boolean;
  tools: Tools;
}

/** A copy of a tool that lives in a namespace. Descriptors are copied so that lazy fields stay lazy. */
export function inNamespace(tool: LocalTool<never>, namespace: string, deferLoading: boolean | undefined): LocalTool {
  if (!namedTypeOf(tool?.callType)) {
    throw configError(`Namespace "${namespace}" can hold only function and custom tools. Add others to the agent.`);
  }
  if (tool.namespace !== undefined && tool.namespace !== namespace) {
    throw configError(`Tool "${tool.name}" is already in namespace "${tool.namespace}". Namespaces do not nest.`);
  }
  const copy = Object.defineProperties({}, Object.getOwnPropertyDescriptors(tool)) as LocalTool;
  return Object.assign(copy, { namespace, deferLoading: tool.deferLoading ?? deferLoading });
}

/**
 * Groups tools under one name. With `deferLoading`, the model sees only the group's description until it searches.
 *
 * @example
 * const orders = toolNamespace({ name: 'orders', description: 'Find and refund orders.', tools: [find, refund] });
 */
export function toolNamespace<const Tools extends readonly LocalTool<never>[]>(
  options: ToolNamespaceOptions<Tools>,
): ToolGroup<ContextOf<Tools>> & { readonly tools: readonly LocalTool<ContextOf<Tools>>[] } {
  const where = `Namespace "${options?.name}"`;
  const rules = { name: is.string, description: is.text, deferLoading: is.boolean, tools: is.list };
  const { name, description, deferLoading, tools } = checkOptions(where, options, rules, [
    'name',
    'description',
    'tools',
  ]);
  if (tools.length === 0) throw configError(`${where} has no tools. Add one, or leave the namespace out.`);
  return { kind: 'group', name, description, tools: tools.map((tool) => inNamespace(tool, name, deferLoading)) };
}
