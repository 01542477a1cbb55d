import { configError } from '../errors.ts';
import type { Item, ToolDefinition } from '../items.ts';
import type { MaybePromise } from '../json.ts';
import { checkOptions, is } from '../options.ts';
import type { Parsed } from '../schema/schema.ts';
import { type CallKind, notes, reply } from './call-kind.ts';
import { DEFAULT_SEARCH_LIMIT, QUERY_LENGTH } from './ranker.ts';
import type { LocalTool, RunContext, ToolGroup } from './tool.ts';

export interface SearchContext<Context = unknown> extends RunContext<Context> {
  /** The agent's deferred tools that are enabled now. */
  tools: readonly LocalTool<Context>[];
  limit: number;
}

export interface ToolSearchOptions<Context = unknown> {
  /** `'auto'` (the default) lets the provider search where it can, and otherwise searches here. */
  execution?: 'auto' | 'server' | 'client';
  /** How many tools one search loads when it runs here. Default 5. */
  limit?: number;
  /**
   * Your own ranking, or a registry: it may return tools and namespaces that the agent does not list. After a resume,
   * they are found again by repeating the query that loaded them.
   */
  search?: (
    query: string,
    ctx: SearchContext<Context>,
  ) => MaybePromise<readonly (LocalTool<Context> | ToolGroup<Context>)[]>;
}

export interface SearchTool extends LocalTool {
  readonly execution: 'auto' | 'server' | 'client';
  readonly hasOwnSearch: boolean;
  readonly ownSearch: ToolSearchOptions['search'];
  readonly limit: number;
}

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

function parseQuery(json: unknown): Parsed {
  const query = queryOf(json);
  if (query.length > QUERY_LENGTH) return { problem: `keep the "query" under ${QUERY_LENGTH} characters` };
  return query ? { json, value: query } : { problem: 'give a "query" in words' };
}

/** Lets the model load deferred tools when it needs them. */
export function toolSearchTool<Context = unknown>(options: ToolSearchOptions<Context> = {}): LocalTool<Context> {
  const rules = { execution: is.oneOf('auto', 'server', 'client'), limit: is.integer(1, 100), search: is.function };
  const {
    execution = 'auto',
    limit = DEFAULT_SEARCH_LIMIT,
    search,
  } = checkOptions('toolSearchTool', options as ToolSearchOptions, rules);
  if (search && execution === 'server') {
    throw configError('toolSearchTool: "search" runs in your process. Remove it, or remove execution: "server".');
  }
  const tool: SearchTool = {
    kind: 'local',
    callType: 'tool_search_call',
    name: 'tool_search',
    description: 'Searches for tools and loads them. A deferred tool must be loaded before it can be called.',
    options: { sideEffects: 'none' },
    execution: search ? 'client' : execution,
    hasOwnSearch: Boolean(search),
    ownSearch: search,
    limit,
    definition: () => ({ type: 'tool_search' }),
    parse: parseQuery,
    run: (query, ctx, { frame }) => frame.catalog!.load(query as string, ctx, frame.discovered),
  };
  return tool;
}

export const searchCalls: CallKind = {
  outputType: 'tool_search_output',
  target: () => ({ name: 'tool_search' }),
  arguments: (call) => structuredClone(call.arguments),
  answer(call, outcome): Item[] {
    const tools = outcome.problem === undefined ? (outcome.value as ToolDefinition[]) : [];
    const fields = { execution: 'client', status: 'completed', tools: JSON.parse(JSON.stringify(tools)) as unknown };
    return [reply('tool_search_output', call, fields), ...notes(outcome.problem)];
  },
};
