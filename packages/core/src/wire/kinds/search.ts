import type { Item, ToolDefinition } from '../items.ts';
import { type CallKind, notes, reply, type Target } from './kind.ts';

/** The name of the search tool, which is also the `type` of its definition, and its key in a catalog. */
export const SEARCH_NAME = 'tool_search';
export const SEARCH_KEY = `#${SEARCH_NAME}`;

export const isSearchCall = (item: Item): boolean => item.type === 'tool_search_call';
export const isSearchOutput = (item: Item): boolean => item.type === 'tool_search_output';

export const SEARCH_PARAMETERS = {
  type: 'object',
  properties: { query: { type: 'string', description: 'Keywords for the task, or the name of a tool or namespace.' } },
  required: ['query'],
  additionalProperties: false,
};

/** The words of a search, whichever field the model put them in. */
export function queryOf(args: unknown): string {
  if (typeof args === 'string') return args;
  return typeof args === 'object' && args !== null ? Object.values(args).map(queryOf).join(' ').trim() : '';
}

/** The tools that an item makes callable, each apart from its namespace. */
export function toolsLoadedBy(item: Item): { definition: ToolDefinition; namespace: string | undefined }[] {
  if (!isSearchOutput(item) && item.type !== 'additional_tools') return [];
  return ((item.tools as ToolDefinition[] | undefined) ?? []).flatMap((tool) => {
    const namespace = tool.type === 'namespace' ? tool.name : undefined;
    return (namespace ? (tool.tools ?? []) : [tool]).map((definition) => ({ definition, namespace }));
  });
}

export const loadedBy = (output: Item): Target[] =>
  toolsLoadedBy(output).flatMap(({ definition: { type, name }, namespace }) => (name ? { type, name, namespace } : []));

/** A hosted search echoes the definitions that it loads, and an MCP server's may hold credentials. */
function withoutCredentials(tool: ToolDefinition): ToolDefinition {
  if (tool.type !== 'mcp') return tool;
  const { authorization: _authorization, headers: _headers, server_url: url, ...rest } = tool;
  return typeof url === 'string' && URL.canParse(url) ? { ...rest, server_url: new URL(url).origin } : rest;
}

export const searchCalls: CallKind = {
  callType: 'tool_search_call',
  isPortable: true,
  isFree: true,
  events: { call: 'tool_search_called', output: 'tool_search_output_created' },
  withoutSecrets: (item) => (Array.isArray(item.tools) ? { ...item, tools: item.tools.map(withoutCredentials) } : item),
  isHosted: (item) => item.execution !== 'client',
  outputType: 'tool_search_output',
  target: () => ({ name: SEARCH_NAME }),
  arguments: (call) => structuredClone(call.arguments),
  answer(call, outcome): Item[] {
    const tools = outcome.problem === undefined ? (outcome.value as ToolDefinition[]) : [];
    const fields = { execution: 'client', status: 'completed', tools: JSON.parse(JSON.stringify(tools)) as unknown };
    return [reply('tool_search_output', call, fields), ...notes(outcome.problem)];
  },
  emulated: {
    toolType: SEARCH_NAME,
    feature: 'toolSearch',
    parameters: () => SEARCH_PARAMETERS,
    toArguments: (call) => ({ query: queryOf(call.arguments) }),
    fromArguments: (args) => ({ arguments: args, execution: 'client', status: 'completed' }),
    toOutput(item, nameOf) {
      const names = loadedBy(item).map(nameOf);
      return names.length > 0 ? `Loaded, and now callable: ${names.join(', ')}` : 'No tools matched. Try other words.';
    },
  },
};
