// The tools that code may call: checked, listed, and found by name.
import type { LocalTool, RunContext, Tool, ToolGroup } from 'turnloop/core';
import { configError, inNamespace, qualifiedName } from 'turnloop/internal';

export const isSearch = (tool: Tool): tool is LocalTool =>
  tool?.kind === 'local' && tool.callType === 'tool_search_call';

function checkCallable(tool: Tool): LocalTool {
  if (tool?.kind !== 'local' && tool?.kind !== 'hosted')
    throw configError('codeTool: "tools" must hold tools, such as from functionTool, toolNamespace or mcpServer.');
  if (tool.kind === 'hosted' || !['function_call', 'custom_tool_call'].includes(tool.callType))
    throw configError(`codeTool: code can call only function and custom tools. Add "${tool.name}" to the agent.`);
  if (tool.options.allowedCallers?.includes('programmatic') === false)
    throw configError(
      `codeTool: "${tool.name}" allows only direct calls. Add it to the agent, or remove allowedCallers.`,
    );
  return tool;
}

function adopt(tool: LocalTool<never>, { name, description, deferLoading }: ToolGroup): LocalTool {
  const member = checkCallable(tool as LocalTool);
  if (name === undefined) return member;
  return Object.assign(inNamespace(member, name, deferLoading), { namespaceDescription: description });
}

export const formerNamesOf = ({ options, namespace }: LocalTool): string[] =>
  (options.formerNames ?? []).flatMap((name) =>
    namespace === undefined || name.includes('.') ? name : [name, `${namespace}.${name}`],
  );

/** The tools of one `codeTool` at one moment. It never changes. */
export class Members {
  readonly enabled: readonly LocalTool[];
  /** Every tool, enabled or not, under its qualified name and its former ones. */
  readonly byName: ReadonlyMap<string, LocalTool>;

  constructor(all: readonly LocalTool[], disabled: ReadonlySet<LocalTool>) {
    const byName = new Map<string, LocalTool>();
    const namespaces = new Set(all.map((tool) => tool.namespace));
    for (const tool of all) {
      const name = qualifiedName(tool);
      if (!/^[\w-]+(\.[\w-]+)?$/.test(name) || tool.name.includes('.'))
        throw configError(`codeTool: ${JSON.stringify(name)} is not a valid tool name. Use letters, digits, _ or -.`);
      if (byName.has(name) || namespaces.has(name))
        throw configError(`codeTool: the name "${name}" is used twice. Rename one, or put it in a namespace.`);
      byName.set(name, tool);
    }
    for (const tool of all) for (const name of formerNamesOf(tool)) if (!byName.has(name)) byName.set(name, tool);
    this.byName = byName;
    this.enabled = all.filter((tool) => !disabled.has(tool));
  }
}

const RECENT_LISTINGS = 16;

/** The members, or a function that lists them if they can change. It gives the same object while they do not. */
export function membersOf(sources: readonly Tool[]): Members | ((ctx: RunContext) => Promise<Members>) {
  const fixed = sources.map((source): LocalTool[] => {
    if (source?.kind !== 'group') return [checkCallable(source)];
    return typeof source.tools === 'function' ? [] : source.tools.map((tool) => adopt(tool, source));
  });
  const known = fixed.flat();
  const members = new Members(known, new Set(known.filter((tool) => tool.options.isEnabled === false)));
  const listsLater = sources.some((source) => source.kind === 'group' && typeof source.tools === 'function');
  if (!listsLater && known.every((tool) => typeof tool.options.isEnabled !== 'function')) return members;

  const adopted = sources.map(() => new WeakMap<object, LocalTool[]>());
  const recent: { parts: unknown[]; members: Members }[] = [];

  async function list(source: Tool, index: number, ctx: RunContext): Promise<LocalTool[]> {
    if (source.kind !== 'group' || typeof source.tools !== 'function') return fixed[index]!;
    const listed = await source.tools(ctx);
    const tools = adopted[index]!.get(listed) ?? listed.map((tool) => adopt(tool, source));
    adopted[index]!.set(listed, tools);
    return tools;
  }

  return async (ctx) => {
    const lists = await Promise.all(sources.map((source, index) => list(source, index, ctx)));
    const disabled = new Set<LocalTool>();
    for (const tool of lists.flat()) {
      const { isEnabled = true } = tool.options;
      if (!(typeof isEnabled === 'function' ? await isEnabled(ctx) : isEnabled)) disabled.add(tool);
    }
    const parts = [...lists, ...disabled];
    const same = recent.find(
      (it) => it.parts.length === parts.length && it.parts.every((part, i) => part === parts[i]),
    );
    if (same) return same.members;
    if (recent.unshift({ parts, members: new Members(lists.flat(), disabled) }) > RECENT_LISTINGS) recent.pop();
    return recent[0]!.members;
  };
}
