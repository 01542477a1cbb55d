import { TurnloopError } from '../errors.ts';
import type { Item, ToolDefinition } from '../items.ts';
import { detach } from '../journal/history.ts';
import type { Thread } from '../journal/view.ts';
import { isCall, isCallOutput, keyOfCall, pairId } from '../tools/calls.ts';
import type { Catalog } from '../tools/catalog.ts';
import { qualifiedName } from '../tools/tool.ts';
import { loadedBy } from './disguises.ts';
import { Emulation } from './emulation.ts';
import type { Model, ModelFeatures } from './model.ts';

/** A catalog as one kind of model gets it. All runs share it. */
interface Dialect {
  emulation: Emulation | undefined;
  tools: ToolDefinition[];
}

const dialects = new WeakMap<Catalog, WeakMap<ModelFeatures, Promise<Dialect>>>();

export function checkSupport(model: Model, catalog: Catalog, usesServerState: boolean): void {
  const { features } = model;
  const refuse = (what: string, remedy: string): never => {
    const message = `The model "${model.name}" (${model.provider}) does not support ${what}. Use a model that does, or ${remedy}.`;
    throw new TurnloopError('unsupported_feature', message);
  };
  for (const tool of catalog.hosted) {
    const type = tool.definition().type;
    const what = `the hosted tool "${tool.name}"${type === tool.name ? '' : ` (${type})`}`;
    if (features.hostedTools !== 'native') refuse(what, 'replace the tool with a function tool or a local MCP server');
    if (tool.deferLoading && features.toolSearch !== 'native') refuse(`deferring ${what}`, 'remove its deferLoading');
  }
  if (features.computer !== 'native' && catalog.find('#computer')) refuse('the computer tool', 'remove the tool');
  if (features.toolSearch !== 'native' && catalog.search?.execution === 'server')
    refuse('hosted tool search', 'remove execution: "server"');
  if (features.serverState !== 'native' && usesServerState)
    refuse('previousResponseId or conversationId', 'use a session');
}

async function createDialect(catalog: Catalog, features: ModelFeatures): Promise<Dialect> {
  const emulation = Emulation.for(features, catalog);
  const declared = await catalog.declare(features.toolSearch === 'emulated' || catalog.search?.execution === 'client');
  return { emulation, tools: emulation?.tools(declared) ?? declared };
}

/** What one model is sent of one thread. It follows the history item by item, so a turn costs only its new items. */
export class Transcript {
  readonly emulation: Emulation | undefined;
  readonly catalog: Catalog;
  readonly #model: Model;
  readonly #declared: ToolDefinition[];
  readonly #origins: ReadonlyMap<Item, string>;
  #tools: ToolDefinition[];
  /** What `#tools` was made from. */
  #loaded: { from: unknown; count: number; searches?: number } = { from: undefined, count: 0 };
  #history: readonly Item[] | undefined;
  #read = 0;
  #items: Item[] = [];
  #searches = 0;
  /** A hosted search's call and output have no id to share. They pair in order, and are numbered so. */
  #hosted = { tool_search_call: 0, tool_search_output: 0 };
  /** Calls that await their output, and calls that were left out and whose output must be too. */
  readonly #open = new Map<string, Item>();
  readonly #dropped = new Set<string>();

  static async create(model: Model, catalog: Catalog, origins: ReadonlyMap<Item, string>): Promise<Transcript> {
    if (!dialects.has(catalog)) dialects.set(catalog, new WeakMap());
    const known = dialects.get(catalog)!;
    if (!known.has(model.features)) known.set(model.features, createDialect(catalog, model.features));
    return new Transcript(model, catalog, await known.get(model.features)!, origins);
  }

  private constructor(model: Model, catalog: Catalog, dialect: Dialect, origins: ReadonlyMap<Item, string>) {
    this.#model = model;
    this.catalog = catalog;
    this.emulation = dialect.emulation;
    this.#tools = this.#declared = dialect.tools;
    this.#origins = origins;
    if (dialect.tools.length > (model.maxTools ?? Infinity)) {
      throw new TurnloopError(
        'limit_exceeded',
        `The model "${model.name}" takes at most ${model.maxTools} tools in a request, and this one has ${dialect.tools.length}. ` +
          'Set deferLoading on some and add toolSearchTool(), or raise maxTools if the server takes more.',
      );
    }
  }

  /** The same array as last time, grown, unless the history was rewritten or compacted. */
  input(history: readonly Item[]): readonly Item[] {
    if (history !== this.#history) {
      this.#history = history;
      this.#items = [];
      this.#read = 0;
      this.#hosted = { tool_search_call: 0, tool_search_output: 0 };
      this.#open.clear();
      this.#dropped.clear();
    }
    while (this.#read < history.length) this.#add(history[this.#read++]!);
    return this.#items;
  }

  #add(original: Item): void {
    const isForeign = (this.#origins.get(original) ?? this.#model.origin) !== this.#model.origin;
    let item = isForeign ? this.#adopt(original) : original;
    if (isCall(original)) {
      if (item) this.#open.set(pairId(item), item);
      else this.#dropped.add(pairId(original));
    } else if (isCallOutput(original)) {
      // The program that made a call does not come along from another model.
      if (item?.caller && this.#open.has(pairId(item)) && !this.#open.get(pairId(item))!.caller) {
        const { caller: _caller, ...rest } = item;
        item = rest;
      }
      this.#open.delete(pairId(original));
      if (this.#dropped.delete(pairId(original))) return;
    }
    if (!item) return;
    if (item.type === 'compaction' && this.#model.features.compaction === 'native') {
      // It stands for all that came before, but a call that is still open must stay for its output.
      this.#items = [item];
      for (const call of this.#open.values()) this.#push(detach(call) ?? call);
    } else this.#push(item);
  }

  /** Another model's item as this one would have written it. */
  #adopt(original: Item): Item | undefined {
    const item = detach(original);
    if (!item?.name || item.namespace || this.#model.features.toolSearch !== 'native') return item;
    // The API calls a deferred top-level tool under a namespace of its own name, and wants that back.
    const tool = this.catalog.find(item.name);
    return tool?.deferLoading && !tool.namespace ? { ...item, namespace: item.name } : item;
  }

  #push(item: Item): void {
    const { type } = item;
    if (type === 'tool_search_output') this.#searches++;
    const isSearch = type === 'tool_search_call' || type === 'tool_search_output';
    const needsId = isSearch && !pairId(item) && this.#model.features.toolSearch === 'emulated';
    const paired = needsId ? { ...item, call_id: `search_${++this.#hosted[type]}` } : item;
    this.#items.push(this.emulation?.encode(paired) ?? item);
  }

  /** Under emulation, loaded tools follow the others in the order of their loading, which keeps prompt caches valid. */
  async tools({ loaded, history }: Thread): Promise<readonly ToolDefinition[]> {
    const { features, maxTools = Infinity } = this.#model;
    const room = maxTools - this.#declared.length;
    // When not all fit, a search can change which do without loading anything new.
    const searches = loaded.size > room ? this.#searches : undefined;
    const { from, count } = this.#loaded;
    const isCurrent = loaded.size === count && (loaded === from || count === 0) && searches === this.#loaded.searches;
    if (isCurrent || features.toolSearch === 'native') return this.#tools;

    const { catalog } = this;
    const usable = new Map<string, ToolDefinition>();
    for (const [key, { definition, namespace }] of loaded) {
      const tool = catalog.find(key);
      if (tool ? !tool.deferLoading || !catalog.isEnabled(tool) : !catalog.search?.hasOwnSearch) continue;
      const member = tool ? await tool.definition() : definition;
      const name = tool ? tool.namespace : namespace;
      usable.set(key, name ? { type: 'namespace', name, tools: [member] } : member);
    }
    const kept = usable.size > room ? latestUsed(history, usable, room) : usable;
    const added = [...usable].filter(([key]) => kept.has(key)).map(([, definition]) => definition);
    this.#loaded = { from: loaded, count: loaded.size, searches };
    // A renamed tool can be loaded under both its names.
    const unique = new Map(this.emulation!.tools(added).map((tool) => [tool.name, tool]));
    return (this.#tools = [...this.#declared, ...unique.values()]);
  }
}

/** The keys of the tools that were last found or called. */
function latestUsed(history: readonly Item[], among: ReadonlyMap<string, unknown>, count: number): Set<string> {
  const latest = new Set<string>();
  for (let at = history.length - 1; at >= 0 && latest.size < count; at--) {
    const item = history[at]!;
    for (const key of isCall(item) ? [keyOfCall(item)] : loadedBy(item).map(qualifiedName))
      if (among.has(key) && latest.size < count) latest.add(key);
  }
  return latest;
}
