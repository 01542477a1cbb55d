import type { ParsedArguments } from '../../schema/types.ts';
import { configError } from '../../util/errors.ts';
import { isObject, type MaybePromise } from '../../util/json.ts';
import { checkOptions, is, rule } from '../../util/options.ts';
import { queryOf, SEARCH_NAME, searchCalls } from '../../wire/kinds/search.ts';
import type { RunContext } from '../context.ts';
import type { LocalTool, ToolGroup } from '../tool.ts';
import { type Embed, type EmbeddingCache, Embeddings } from './embeddings.ts';
import { DEFAULT_SEARCH_LIMIT, QUERY_LENGTH } from './ranker.ts';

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
  /** Ranks by meaning as well as by words. The search then runs here. If it fails, words alone are used, with a warning. */
  embed?: Embed;
  /** Where the tools' vectors are kept, so that you can save them for the next process. */
  embeddingCache?: EmbeddingCache;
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
  readonly embeddings: Embeddings | undefined;
}

function parseQuery(json: unknown): ParsedArguments {
  const query = queryOf(json);
  if (query.length > QUERY_LENGTH) return { problem: `keep the "query" under ${QUERY_LENGTH} characters` };
  return query ? { json, value: query } : { problem: 'give a "query" in words' };
}

/** Lets the model load deferred tools when it needs them. */
export function toolSearchTool<Context = unknown>(options: ToolSearchOptions<Context> = {}): LocalTool<Context> {
  const rules = {
    execution: is.oneOf('auto', 'server', 'client'),
    limit: is.integer(1, 100),
    search: is.function,
    embed: is.function,
    embeddingCache: rule('a Map', (it) => isObject(it) && typeof it.get === 'function' && typeof it.set === 'function'),
  };
  const {
    execution = 'auto',
    limit = DEFAULT_SEARCH_LIMIT,
    search,
    embed,
    embeddingCache,
  } = checkOptions('toolSearchTool', options as ToolSearchOptions, rules);
  if ((search ?? embed) && execution === 'server') {
    throw configError(
      `toolSearchTool: "${search ? 'search' : 'embed'}" runs in your process. Remove it, or remove execution: "server".`,
    );
  }
  if (embeddingCache && !embed)
    throw configError('toolSearchTool: "embeddingCache" keeps what "embed" gives. Add "embed".');
  if (search && embed)
    throw configError('toolSearchTool: your own "search" does all the ranking. Remove it, or remove "embed".');
  const tool: SearchTool = {
    kind: 'local',
    callType: searchCalls.callType,
    name: SEARCH_NAME,
    description: 'Searches for tools and loads them. A deferred tool must be loaded before it can be called.',
    options: { sideEffects: 'none' },
    execution: (search ?? embed) ? 'client' : execution,
    hasOwnSearch: Boolean(search),
    ownSearch: search,
    limit,
    embeddings: embed && new Embeddings(embed, embeddingCache),
    definition: () => ({ type: SEARCH_NAME }),
    parse: parseQuery,
    run: (query, ctx, site) => site.loadTools(query as string, ctx),
  };
  return tool;
}
