import { TurnloopError } from '../errors.ts';
import type { Item, ToolDefinition } from '../items.ts';
import { detach } from '../journal/history.ts';
import type { Thread } from '../journal/view.ts';
import { isCall, isCallOutput, pairId } from '../tools/calls.ts';
import type { Catalog } from '../tools/catalog.ts';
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
  #loaded: { from: unknown; count: number } = { from: undefined, count: 0 };
  #history: readonly Item[] | undefined;
  #read = 0;
  #items: Item[] = [];
  #searches = 0;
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
  }

  /** The same array as last time, grown, unless the history was rewritten or compacted. */
  input(history: readonly Item[]): readonly Item[] {
    if (history !== this.#history) {
      this.#history = history;
      this.#items = [];
      this.#read = this.#searches = 0;
      this.#open.clear();
    }
    while (this.#read < history.length) this.#add(history[this.#read++]!);
    return this.#items;
  }

  #add(original: Item): void {
    const isForeign = (this.#origins.get(original) ?? this.#model.origin) !== this.#model.origin;
    const item = isForeign ? detach(original) : original;
    if (isCall(original)) {
      if (item) this.#open.set(pairId(item), item);
      else this.#dropped.add(pairId(original));
    } else if (isCallOutput(original)) {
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

  #push(item: Item): void {
    if (item.type === 'tool_search_call') this.#searches++;
    this.#items.push(this.emulation?.encode(item, `search_${this.#searches}`) ?? item);
  }

  /** Under emulation, loaded tools follow the others in the order of their loading, which keeps prompt caches valid. */
  async tools({ loaded }: Thread): Promise<readonly ToolDefinition[]> {
    const isCurrent = loaded.size === this.#loaded.count && (loaded === this.#loaded.from || loaded.size === 0);
    if (isCurrent || this.#model.features.toolSearch === 'native') return this.#tools;
    const { catalog } = this;
    const added: ToolDefinition[] = [];
    for (const [key, { definition, namespace }] of loaded) {
      const tool = catalog.find(key);
      if (tool ? !tool.deferLoading || !catalog.isEnabled(tool) : !catalog.search?.hasOwnSearch) continue;
      const member = tool ? await tool.definition() : definition;
      const name = tool ? tool.namespace : namespace;
      added.push(name ? { type: 'namespace', name, tools: [member] } : member);
    }
    this.#loaded = { from: loaded, count: loaded.size };
    // A renamed tool can be loaded under both its names.
    const unique = new Map(this.emulation!.tools(added).map((tool) => [tool.name, tool]));
    return (this.#tools = [...this.#declared, ...unique.values()]);
  }
}
