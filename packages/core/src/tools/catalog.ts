import { configError, messageOf } from '../util/errors.ts';
import { isThenable } from '../util/json.ts';
import { kindOf, toolKey } from '../wire/calls.ts';
import { qualifiedName, type ToolDefinition } from '../wire/items.ts';
import { SEARCH_KEY, SEARCH_NAME, SEARCH_PARAMETERS } from '../wire/kinds/search.ts';
import type { RunContext } from './context.ts';
import { rank } from './search/ranker.ts';
import type { SearchTool } from './search/tool.ts';
import { checkName, type HostedTool, type LocalTool, type ToolGroup } from './tool.ts';

export type CatalogTool = LocalTool | HostedTool;

interface DeferredGroup {
  description: string | undefined;
  tools: LocalTool[];
}

const isNamed = (tool: CatalogTool): tool is LocalTool =>
  tool.kind === 'local' && Boolean(kindOf({ type: tool.callType })?.namedType);

function withoutSpareFallbacks(tools: readonly CatalogTool[]): readonly CatalogTool[] {
  const isFallback = (tool: CatalogTool): boolean => tool.kind === 'local' && Boolean(tool.isFallback);
  if (!tools.some(isFallback)) return tools;
  const names = new Set(tools.filter((tool) => !isFallback(tool)).map(qualifiedName));
  return tools.filter(
    (tool) => !isFallback(tool) || (!names.has(qualifiedName(tool)) && names.add(qualifiedName(tool))),
  );
}

/** The tools of one agent at one moment: checked, indexed, and ready to declare. It never changes. */
export class Catalog {
  /** The tools that are enabled, in the order of their declaration. */
  readonly tools: readonly CatalogTool[];
  readonly names: string[];
  readonly deferred: readonly LocalTool[];
  readonly hosted: readonly HostedTool[];
  readonly search: SearchTool | undefined;
  readonly #agent: string;
  readonly #byKey = new Map<string, LocalTool>();
  readonly #byFormerKey = new Map<string, LocalTool>();
  readonly #disabled: ReadonlySet<CatalogTool>;
  readonly #descriptions = new Map<string, string | undefined>();
  #searched: LocalTool[] | undefined;
  #searchable: Promise<DeferredGroup[]> | undefined;

  constructor(
    agent: string,
    listed: readonly CatalogTool[],
    groups: readonly ToolGroup[],
    disabled: ReadonlySet<CatalogTool>,
  ) {
    const all = withoutSpareFallbacks(listed);
    this.#agent = agent;
    this.#disabled = disabled;
    for (const { name, description } of groups) {
      if (name === undefined) continue;
      if (this.#descriptions.has(name)) this.#refuse(`has two namespaces named "${name}". Merge or rename them`);
      checkName(name, 'namespace', 64);
      this.#descriptions.set(name, description);
    }
    const taken = new Set<string>();
    for (const tool of all) this.#add(tool, taken);
    for (const name of this.#descriptions.keys()) {
      if (this.#byKey.has(name)) this.#refuse(`has a tool and a namespace both named "${name}". Rename one`);
    }

    this.tools = all.filter((tool) => !disabled.has(tool));
    this.names = this.tools.map(qualifiedName);
    this.deferred = this.tools.filter((tool): tool is LocalTool => tool.kind === 'local' && Boolean(tool.deferLoading));
    this.hosted = this.tools.filter((tool) => tool.kind === 'hosted');
    this.search = this.#byKey.get(SEARCH_KEY) as SearchTool | undefined;
    const deferred = [...all, ...groups].find((tool) => tool.deferLoading);
    if (deferred && !this.search) {
      this.#refuse(
        `defers "${qualifiedName(deferred)}" but cannot load it. Add .tool(toolSearchTool()), or remove deferLoading`,
      );
    }
    if (this.search?.execution === 'client' && this.hosted.some((tool) => tool.deferLoading)) {
      this.#refuse(
        'defers a hosted MCP server, which only hosted search can load. Use toolSearchTool() with no options',
      );
    }
  }

  #refuse(problem: string): never {
    throw configError(`Agent "${this.#agent}" ${problem}.`);
  }

  #add(tool: CatalogTool, taken: Set<string>): void {
    const local = tool.kind === 'local' ? tool : tool.approver;
    const key = local ? toolKey(local.callType, local) : `#${tool.name}`;
    if (taken.has(key)) {
      if (key === SEARCH_KEY) this.#refuse('has more than one toolSearchTool(). Keep exactly one');
      this.#refuse(
        `has a duplicate tool name "${qualifiedName(tool)}". Rename one, or put them in different namespaces`,
      );
    }
    taken.add(key);
    if (local) this.#byKey.set(key, local);
    if (!isNamed(tool)) return;
    this.#checkNames(tool);
    const { namespace } = tool;
    if (namespace !== undefined && !this.#descriptions.has(namespace))
      this.#descriptions.set(namespace, tool.namespaceDescription);
    for (const former of tool.options.formerNames ?? []) {
      this.#byFormerKey.set(former, tool);
      if (!former.includes('.')) this.#byFormerKey.set(qualifiedName({ name: former, namespace }), tool);
    }
  }

  #checkNames({ name, namespace }: LocalTool): void {
    checkName(name, 'tool', 128);
    if (namespace === undefined) return;
    checkName(namespace, 'namespace', 64);
    if (namespace === name) this.#refuse(`has a tool named like its namespace, "${namespace}". Rename one`);
  }

  /** The tool with this key, now or formerly, whether it is enabled or not. */
  find(key: string): LocalTool | undefined {
    return this.#byKey.get(key) ?? this.#byFormerKey.get(key);
  }

  isEnabled(tool: LocalTool): boolean {
    return !this.#disabled.has(tool);
  }

  describeNamespace(name: string): string {
    return this.#descriptions.get(name) ?? `Tools for ${name}.`;
  }

  /** Wire definitions, with members gathered under their namespace. */
  async define(
    tools: readonly CatalogTool[],
    defer: (tool: CatalogTool) => boolean | undefined,
  ): Promise<ToolDefinition[]> {
    const definitions: ToolDefinition[] = [];
    const namespaces = new Map<string, ToolDefinition[]>();
    for (const tool of tools) {
      const pending = tool.definition();
      let definition = isThenable(pending) ? await pending : pending;
      if (isNamed(tool) && defer(tool)) definition = { ...definition, defer_loading: true };
      const name = isNamed(tool) ? tool.namespace : undefined;
      if (name !== undefined && !namespaces.has(name)) {
        namespaces.set(name, []);
        definitions.push({
          type: 'namespace',
          name,
          description: this.describeNamespace(name),
          tools: namespaces.get(name),
        });
      }
      (name === undefined ? definitions : namespaces.get(name)!).push(definition);
    }
    return definitions;
  }

  /** What a request declares. When the search runs here, deferred tools stay out of it altogether. */
  async declare(searchHere: boolean): Promise<ToolDefinition[]> {
    const needsSearch = this.search?.hasOwnSearch || this.tools.some((tool) => tool.deferLoading);
    const shown = this.tools.filter((tool) =>
      tool === this.search ? needsSearch : !(searchHere && tool.deferLoading),
    );
    const definitions = await this.define(shown, (tool) => tool.deferLoading);
    if (!searchHere) return definitions;
    const search = { execution: 'client', description: this.#describeSearch(), parameters: SEARCH_PARAMETERS };
    return definitions.map((it) => (it.type === SEARCH_NAME ? { ...it, ...search } : it));
  }

  #describeSearch(): string {
    const namespaces = new Set(this.deferred.flatMap((tool) => tool.namespace ?? []));
    const lines = [...namespaces].map((name) => `- ${name}: ${this.describeNamespace(name)}`);
    const loose = this.deferred.filter((tool) => !tool.namespace).map((tool) => tool.name);
    if (loose.length > 0)
      lines.push(`- Other tools: ${loose.slice(0, 20).join(', ')}${loose.length > 20 ? ' and more' : ''}`);
    return [this.search?.description, ...(lines.length > 0 ? ['Available:', ...lines] : [])].join('\n');
  }

  /** Runs a search. Tools that the agent does not list are kept in `discovered`. */
  async load(
    query: string,
    ctx: RunContext,
    discovered: Map<string, LocalTool>,
    warn?: (message: string, error: unknown) => void,
  ): Promise<ToolDefinition[]> {
    const { ownSearch, limit, embeddings } = this.search!;
    const searchable = await (this.#searchable ??= this.#gatherDeferred());
    if (!ownSearch) {
      const inOrder = (this.#searched ??= searchable.flatMap((group) => group.tools));
      const closeness = await embeddings?.closeness(inOrder, query, ctx.signal).catch((error: unknown) => {
        ctx.signal.throwIfAborted();
        warn?.(`Tool search went on by words alone, since embed failed: ${messageOf(error)}`, error);
        return undefined;
      });
      return this.define(rank(searchable, query, limit, closeness) as LocalTool[], () => true);
    }

    const results = await ownSearch(query, { ...ctx, tools: this.deferred, limit });
    const found = new Map<string, LocalTool>();
    for (const tool of toolsOfResults(results).flatMap((result) => this.#listedFormsOf(result))) {
      const key = qualifiedName(tool);
      if (found.has(key)) continue;
      if (this.#byKey.has(key)) {
        if (tool.deferLoading && this.isEnabled(tool)) found.set(key, tool);
      } else if (await this.#admits(tool, ctx)) {
        // Kept even beyond the limit: a registry that ranks otherwise after a resume must still supply a loaded tool.
        discovered.set(key, tool);
        found.set(key, tool);
      }
    }
    const described = new Map(results.flatMap((it) => (it.kind === 'group' ? [[it.name, it.description]] : [])));
    const definitions = await this.define([...found.values()].slice(0, limit), () => true);
    return definitions.map((it) =>
      it.type === 'namespace' && described.get(it.name) ? { ...it, description: described.get(it.name) } : it,
    );
  }

  /** The deferred tools under their namespaces, with schemas converted, so that the ranker can read all of them. */
  async #gatherDeferred(): Promise<DeferredGroup[]> {
    for (const tool of this.deferred) {
      if (tool.callType === 'function_call' && !tool.parameters) await tool.definition();
    }
    return Array.from(
      Map.groupBy(this.deferred, (tool) => tool.namespace ?? ''),
      ([name, tools]) => ({ description: this.#descriptions.get(name), tools }),
    );
  }

  /** The agent's own tool wins over a result of the same name. A namespace holds copies, which share their options. */
  #listedFormsOf(result: LocalTool): LocalTool[] {
    const listed = this.#byKey.get(qualifiedName(result));
    if (listed) return [listed];
    const copies = result.namespace ? [] : [...this.#byKey.values()].filter((it) => it.options === result.options);
    return copies.length > 0 ? copies : [result];
  }

  /** A registry's tool follows the rules for names that the agent's own do, and may be disabled like them. */
  async #admits(tool: LocalTool, ctx: RunContext): Promise<boolean> {
    this.#checkNames(tool);
    const { isEnabled = true } = tool.options;
    return typeof isEnabled === 'function' ? isEnabled(ctx) : isEnabled;
  }
}

function toolsOfResults(results: readonly (LocalTool | ToolGroup)[]): LocalTool[] {
  const tools = [results].flat().flatMap<unknown>((it) => (it?.kind === 'group' ? it.tools : it)) as LocalTool[];
  if (Array.isArray(results) && tools.every((tool) => tool && isNamed(tool))) return tools;
  throw configError(
    'The "search" of toolSearchTool must return an array of function tools, custom tools or namespaces.',
  );
}
