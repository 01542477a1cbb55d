import { configError } from '../errors.ts';
import type { ToolDefinition } from '../items.ts';
import { isThenable } from '../json.ts';
import { toolKey } from './calls.ts';
import { SEARCH_PARAMETERS, type SearchTool } from './search.ts';
import { checkName, type HostedTool, type LocalTool, qualifiedName, type RunContext, type ToolGroup } from './tool.ts';

export type CatalogTool = LocalTool | HostedTool;

const isNamed = (tool: CatalogTool): tool is LocalTool =>
  tool.kind === 'local' && (tool.callType === 'function_call' || tool.callType === 'custom_tool_call');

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

  constructor(
    agent: string,
    all: readonly CatalogTool[],
    groups: readonly ToolGroup[],
    disabled: ReadonlySet<CatalogTool>,
  ) {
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
    this.search = this.#byKey.get('#tool_search') as SearchTool | undefined;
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
      if (key === '#tool_search') this.#refuse('has more than one toolSearchTool(). Keep exactly one');
      this.#refuse(
        `has a duplicate tool name "${qualifiedName(tool)}". Rename one, or put them in different namespaces`,
      );
    }
    taken.add(key);
    if (local) this.#byKey.set(key, local);
    if (!isNamed(tool)) return;
    checkName(tool.name, 'tool', 128);
    const { namespace } = tool;
    if (namespace !== undefined) {
      checkName(namespace, 'namespace', 64);
      if (namespace === tool.name) this.#refuse(`has a tool named like its namespace, "${namespace}". Rename one`);
      if (!this.#descriptions.has(namespace)) this.#descriptions.set(namespace, undefined);
    }
    for (const former of tool.options.formerNames ?? []) {
      this.#byFormerKey.set(former, tool);
      if (!former.includes('.')) this.#byFormerKey.set(qualifiedName({ name: former, namespace }), tool);
    }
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
    return definitions.map((it) => (it.type === 'tool_search' ? { ...it, ...search } : it));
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
  async load(query: string, ctx: RunContext, discovered: Map<string, LocalTool>): Promise<ToolDefinition[]> {
    // Schemas are converted first, so that the ranker can read every tool's parameters.
    for (const tool of this.deferred)
      if (tool.callType === 'function_call' && !tool.parameters) await tool.definition();
    const found = new Map<string, LocalTool>();
    for (const candidate of await this.search!.find(query, this.deferred, ctx)) {
      const key = qualifiedName(candidate);
      const tool = this.#byKey.get(key) ?? candidate;
      if (tool === candidate && !this.#byKey.has(key)) {
        if (!isNamed(tool)) throw configError('The "search" of toolSearchTool must return function or custom tools.');
        checkName(tool.name, 'tool', 128);
        const { isEnabled = true } = tool.options;
        if (!(typeof isEnabled === 'function' ? await isEnabled(ctx) : isEnabled)) continue;
        discovered.set(key, tool);
      } else if (!tool.deferLoading || !this.isEnabled(tool)) continue;
      found.set(key, tool);
    }
    return this.define([...found.values()], () => true);
  }
}
