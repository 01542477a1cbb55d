// A search's result holds the definitions of its day. After a deploy, a model that followed one could call the new
// code with the old meaning, such as cents for dollars.
import type { LoadedTool } from '../journal/entries.ts';
import type { Catalog } from '../tools/catalog.ts';
import { type Item, qualifiedName, type ToolDefinition } from '../wire/items.ts';

export type Definitions = ReadonlyMap<string, ToolDefinition>;

/** Today's definitions of the loaded tools that the agent lists, by key. */
export async function currentDefinitions(catalog: Catalog, loaded: readonly LoadedTool[]): Promise<Definitions> {
  const current = new Map<string, ToolDefinition>();
  for (const { key, definition } of loaded) {
    const tool = catalog.find(key);
    // A renamed tool keeps the name that it was loaded by, which still leads to it.
    if (tool && catalog.isEnabled(tool))
      current.set(key, { ...(await tool.definition()), name: definition.name, defer_loading: true });
  }
  return current;
}

/** The result of a search that ran here, with those definitions. */
export function redefined(output: Item, catalog: Catalog, current: Definitions): Item {
  if (output.execution !== 'client' || !Array.isArray(output.tools)) return output;
  function renew(tool: ToolDefinition, namespace?: string): ToolDefinition {
    if (tool.type !== 'namespace') return current.get(qualifiedName({ name: tool.name, namespace })) ?? tool;
    const tools = tool.tools?.map((member) => renew(member, tool.name));
    // The application's own search may describe a namespace in its own way.
    const isListed = !catalog.search?.hasOwnSearch && tools?.some((member, at) => member !== tool.tools![at]);
    return { ...tool, ...(isListed && { description: catalog.describeNamespace(tool.name!) }), tools };
  }
  return { ...output, tools: (output.tools as ToolDefinition[]).map((tool) => renew(tool)) };
}
