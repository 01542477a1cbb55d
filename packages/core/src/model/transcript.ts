import type { ItemAuthor } from '../journal/entries.ts';
import type { Thread } from '../journal/view.ts';
import type { Catalog } from '../tools/catalog.ts';
import { asOffloaded } from '../tools/offload.ts';
import { TurnloopError } from '../util/errors.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { isCall, isCallOutput, keyOfCall, keyOfResult, pairId } from '../wire/calls.ts';
import { type Item, qualifiedName, type ToolDefinition } from '../wire/items.ts';
import { isSearchCall, isSearchOutput, loadedBy } from '../wire/kinds/search.ts';
import { detach } from '../wire/repair.ts';
import { Emulation } from './emulation.ts';
import type { Model, ModelFeatures } from './model.ts';
import { currentDefinitions, type Definitions, redefined } from './redefined.ts';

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
  readonly #offloadOver: number | undefined;
  #tools: ToolDefinition[];
  /** What `#tools` was made from. */
  #loaded: { from: unknown; count: number; searches?: number } = { from: undefined, count: 0 };
  #current: Definitions | undefined;
  #history: readonly Item[] | undefined;
  #read = 0;
  #items: Item[] = [];
  #searches = 0;
  /** A hosted search's call and output have no id to share. They pair in order, and are numbered so. */
  #hosted = { calls: 0, outputs: 0 };
  /** Calls that await their output, and calls that were left out and whose output must be too. */
  readonly #open = new Map<string, Item>();
  readonly #dropped = new Set<string>();

  /** Calls and results that are sent again after the server has compacted them away. */
  readonly #kept = new Map<string, Item[]>();

  static async create(
    model: Model,
    catalog: Catalog,
    { loaded }: Thread,
    offloadOver: number | undefined,
  ): Promise<Transcript> {
    if (!dialects.has(catalog)) dialects.set(catalog, new WeakMap());
    const known = dialects.get(catalog)!;
    if (!known.has(model.features)) known.set(model.features, createDialect(catalog, model.features));
    const transcript = new Transcript(model, catalog, await known.get(model.features)!, offloadOver);
    if (loaded.length > 0 && model.features.toolSearch === 'native')
      transcript.#current = await currentDefinitions(catalog, loaded);
    return transcript;
  }

  private constructor(model: Model, catalog: Catalog, dialect: Dialect, offloadOver: number | undefined) {
    this.#model = model;
    this.catalog = catalog;
    this.emulation = dialect.emulation;
    this.#tools = this.#declared = dialect.tools;
    this.#offloadOver = offloadOver;
    if (dialect.tools.length > (model.maxTools ?? Infinity)) {
      throw new TurnloopError(
        'limit_exceeded',
        `The model "${model.name}" takes at most ${model.maxTools} tools in a request, and this one has ${dialect.tools.length}. ` +
          'Set deferLoading on some and add toolSearchTool(), or raise maxTools if the server takes more.',
      );
    }
  }

  /** The same array as last time, grown, unless the history was rewritten. `from` leaves out what the server holds. */
  input({ history, authors }: Thread, from: number | undefined): readonly Item[] {
    if (history !== this.#history || from !== undefined) {
      this.#history = history;
      this.#items = [];
      this.#read = from ?? 0;
      this.#hosted = { calls: 0, outputs: 0 };
      this.#open.clear();
      this.#dropped.clear();
      this.#kept.clear();
    }
    for (; this.#read < history.length; this.#read++) this.#add(history[this.#read]!, authors[this.#read]!);
    return this.#items;
  }

  #add(original: Item, author: ItemAuthor): void {
    const origin = typeof author === 'string' ? author : original.provider_data && originInData(original.provider_data);
    const isForeign = typeof origin === 'string' && origin !== this.#model.origin;
    let item = isForeign ? this.#adopt(original) : original;
    if (isCall(original)) {
      if (item) this.#open.set(pairId(item), item);
      else this.#dropped.add(pairId(original));
    } else if (isCallOutput(original)) item = this.#outputFor(pairId(original), item);
    if (!item) return;
    if (this.#current && isSearchOutput(item)) item = redefined(item, this.catalog, this.#current);
    if (item.type === 'compaction' && this.#model.features.compaction === 'native') {
      // It stands for all that came before, but a call that is still open must stay for its output.
      this.#items = [item];
      for (const kept of [...this.#kept.values()].flat()) this.#push(kept);
      for (const call of this.#open.values()) this.#push(detach(call) ?? call);
    } else this.#push(item);
  }

  /** An output as it goes with the call that was sent, or nothing if that call was left out. */
  #outputFor(id: string, given: Item | undefined): Item | undefined {
    const call = this.#open.get(id);
    this.#open.delete(id);
    let output = given;
    // The program that made a call does not come along from another model.
    if (output?.caller && call && !call.caller) {
      const { caller: _caller, ...rest } = output;
      output = rest;
    }
    if (output && this.#offloadOver !== undefined) output = asOffloaded(output, call, this.catalog, this.#offloadOver);
    if (call && output && this.catalog.find(keyOfCall(call))?.options.keepResult) this.#keep(call, output);
    return this.#dropped.size > 0 && this.#dropped.delete(id) ? undefined : output;
  }

  /** Of equal results the latest stays, in its own place. */
  #keep(call: Item, output: Item): void {
    const key = keyOfResult(call, output);
    this.#kept.delete(key);
    this.#kept.set(key, [detach(call) ?? call, output]);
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
    const isOutput = isSearchOutput(item);
    if (isOutput) this.#searches++;
    const isSearch = isOutput || isSearchCall(item);
    const needsId = isSearch && !pairId(item) && this.#model.features.toolSearch === 'emulated';
    const paired = needsId ? { ...item, call_id: `search_${++this.#hosted[isOutput ? 'outputs' : 'calls']}` } : item;
    this.#items.push(this.emulation?.encode(paired) ?? item);
  }

  /** When not all loaded tools fit, a search can change which do without loading anything new. */
  #searchesThatCount(loaded: number): number | undefined {
    return loaded > (this.#model.maxTools ?? Infinity) - this.#declared.length ? this.#searches : undefined;
  }

  /** The tools of the last request, if they are still right. */
  knownTools({ loaded }: Thread): readonly ToolDefinition[] | undefined {
    const { from, count, searches } = this.#loaded;
    const isSame = loaded.length === count && (count === 0 || loaded === from);
    const isCurrent = isSame && searches === this.#searchesThatCount(count);
    return isCurrent || this.#model.features.toolSearch === 'native' ? this.#tools : undefined;
  }

  /** Under emulation, loaded tools follow the others in the order of their loading, which keeps prompt caches valid. */
  async listTools({ loaded, history }: Thread): Promise<readonly ToolDefinition[]> {
    const room = (this.#model.maxTools ?? Infinity) - this.#declared.length;
    const searches = this.#searchesThatCount(loaded.length);
    const { catalog } = this;
    const usable = new Map<string, ToolDefinition>();
    for (const { key, definition, namespace } of loaded) {
      const tool = catalog.find(key);
      if (tool ? !tool.deferLoading || !catalog.isEnabled(tool) : !catalog.search?.hasOwnSearch) continue;
      const member = tool ? await tool.definition() : definition;
      const name = tool ? tool.namespace : namespace;
      usable.set(key, name ? { type: 'namespace', name, tools: [member] } : member);
    }
    const kept = usable.size > room ? latestUsed(history, usable, room) : usable;
    const added = [...usable].filter(([key]) => kept.has(key)).map(([, definition]) => definition);
    this.#loaded = { from: loaded, count: loaded.length, searches };
    // A renamed tool can be loaded under both its names.
    const unique = new Map(this.emulation!.tools(added).map((tool) => [tool.name, tool]));
    return (this.#tools = [...this.#declared, ...unique.values()]);
  }
}

/** An item that a caller passed in has no author in this journal, but its adapter may have left one in it. */
function originInData(byAdapter: JsonObject): string | undefined {
  return Object.values(byAdapter).flatMap((data) =>
    isObject(data) && typeof data.origin === 'string' ? data.origin : [],
  )[0];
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
