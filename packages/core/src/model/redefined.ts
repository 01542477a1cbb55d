// A search's result holds the definitions of its day. After a deploy, a model that followed one could call the new
// code with the old meaning, such as cents for dollars.
import type { LoadedTool } from '../journal/entries.ts';
import type { Catalog } from '../tools/catalog.ts';
import { type Item, qualifiedName, type ToolDefinition } from '../wire/items.ts';

export type Definitions = ReadonlyMap<string, ToolDefinition>;

/** Today's definitions of the loaded tools that the agent lists, by key. */
export async function currentDefinitions(catalog: Catalog, loaded: readonly LoadedTool[]): Promise<Definitions> {
  const current = new Map<string, ToolDefinition>();
  for (const { key } of loaded) {
    const tool = catalog.find(key);
    if (tool && qualifiedName(tool) === key) current.set(key, { ...(await tool.definition()), defer_loading: true });
  }
  return current;
}

/** The result of a search that ran here, with those definitions. */
export function redefined(output: Item, current: Definitions): Item {
  const renew = (tool: ToolDefinition, namespace?: string): ToolDefinition =>
    tool.type === 'namespace'
      ? { ...tool, tools: tool.tools?.map((member) => renew(member, tool.name)) }
      : (current.get(qualifiedName({ name: tool.name, namespace })) ?? tool);
  if (output.execution !== 'client' || !Array.isArray(output.tools)) return output;
  return { ...output, tools: (output.tools as ToolDefinition[]).map((tool) => renew(tool)) };
}
