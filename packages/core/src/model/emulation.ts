// Presents namespaces, tool search, and custom, shell and patch tools as ordinary functions. It works on each request
// and response; the journal always holds the native form.
import { toWireSchema } from '../schema/strict.ts';
import type { Catalog, CatalogTool } from '../tools/catalog.ts';
import { isObject } from '../util/json.ts';
import { CALL_KINDS, namedTypeOf } from '../wire/calls.ts';
import type { Item, ToolDefinition } from '../wire/items.ts';
import { jsonArguments } from '../wire/kinds/function.ts';
import type { CallKind, EmulatedCall, Target } from '../wire/kinds/kind.ts';
import type { ToolChoice } from '../wire/settings.ts';
import type { ModelFeatures } from './model.ts';
import { isNamedType, WireNames } from './wire-names.ts';

type EmulatedKind = EmulatedCall & Pick<CallKind, 'callType' | 'outputType'>;

function readArguments(call: Item, kind: EmulatedKind): Item | undefined {
  try {
    const args = jsonArguments(call);
    return isObject(args) ? kind.fromArguments(args) : undefined;
  } catch {
    return undefined;
  }
}

export class Emulation {
  readonly #flat: boolean;
  readonly #catalog: Catalog;
  /** By the `type` of the native definition. */
  readonly #kinds: Map<string, EmulatedKind>;
  /** By the `type` of their calls, and of their outputs. */
  readonly #kindsOfItems = new Map<unknown, EmulatedKind>();
  readonly #names: WireNames;

  /** Nothing, when the model needs none. */
  static for(features: ModelFeatures, catalog: Catalog): Emulation | undefined {
    const kinds = new Map<string, EmulatedKind>();
    for (const { emulated, callType, outputType } of CALL_KINDS) {
      if (emulated && features[emulated.feature] === 'emulated')
        kinds.set(emulated.toolType, { ...emulated, callType, outputType });
    }
    return kinds.size > 0 ? new Emulation(features.toolSearch === 'emulated', catalog, kinds) : undefined;
  }

  private constructor(flat: boolean, catalog: Catalog, kinds: Map<string, EmulatedKind>) {
    this.#flat = flat;
    this.#catalog = catalog;
    this.#kinds = kinds;
    for (const kind of kinds.values()) this.#kindsOfItems.set(kind.callType, kind).set(kind.outputType, kind);
    const targetOf = (tool: CatalogTool): Target[] => {
      if (tool.kind !== 'local') return [];
      const type = namedTypeOf(tool.callType) ?? tool.name;
      return isNamedType(type) || kinds.has(type) ? [{ type, name: tool.name, namespace: tool.namespace }] : [];
    };
    // Deferred tools get their names too, so that a call to one that is not loaded is recognised.
    this.#names = new WireNames(flat, catalog.tools.flatMap(targetOf));
  }

  #tool(definition: ToolDefinition, namespace: string | undefined): ToolDefinition {
    const { type } = definition;
    const isHosted = isObject(definition.environment) && definition.environment.type !== 'local';
    const kind = isHosted ? undefined : this.#kinds.get(type);
    if (!kind && !isNamedType(type)) return definition;
    const name = this.#names.declare({ type, name: definition.name ?? type, namespace });
    const { defer_loading, ...rest } = definition;
    const deferral = defer_loading && !this.#flat ? { defer_loading } : undefined;
    if (!kind) return { ...rest, name, ...deferral };
    const description = definition.description ?? this.#catalog.find(`#${type}`)?.description;
    const { schema: parameters, strict } = toWireSchema(kind.parameters(definition), name, undefined);
    return { type: 'function', name, description, parameters, strict, ...deferral };
  }

  tools(definitions: readonly ToolDefinition[]): ToolDefinition[] {
    return definitions.flatMap((definition) => {
      if (definition.type !== 'namespace') return this.#tool(definition, undefined);
      const tools = definition.tools!.map((member) => this.#tool(member, definition.name));
      if (!this.#flat) return { ...definition, tools };
      if (!definition.description) return tools;
      // The namespace is described once, on its first member.
      const description = `${tools[0]!.description ?? ''} (About ${definition.name}: ${definition.description})`;
      return tools.with(0, { ...tools[0]!, description: description.trim() });
    });
  }

  choice(choice: ToolChoice | undefined): ToolChoice | undefined {
    if (!isObject(choice)) return choice;
    if (Array.isArray(choice.tools))
      return { ...choice, tools: choice.tools.map((tool: ToolChoice) => this.choice(tool)) };
    const type = choice.type!;
    const isEmulated = this.#kinds.has(type);
    if (!isEmulated && !isNamedType(type)) return choice;
    const name = choice.name ?? type;
    const named = this.#catalog.tools.filter((it) => it.kind === 'local').filter((it) => it.name === name);
    const tool = named.find((it) => !it.deferLoading) ?? named[0];
    const wire = this.#names.mention({ type, name, namespace: tool?.namespace });
    return { type: isEmulated ? 'function' : type, name: wire };
  }

  encode(item: Item): Item {
    const kind = this.#kindsOfItems.get(item.type);
    if (kind) return this.#asFunction(item, kind);
    const type = namedTypeOf(item.type);
    if (!type) return item;
    const name = this.#names.mention({ type, name: item.name ?? '', namespace: item.namespace });
    if (name === item.name && !(this.#flat && 'namespace' in item)) return item;
    const { namespace: _namespace, ...rest } = item;
    return this.#flat ? { ...rest, name } : { ...item, name };
  }

  #asFunction(item: Item, kind: EmulatedKind): Item {
    const { call_id } = item;
    if (item.type === kind.outputType) {
      const output = kind.toOutput(item, (target) => this.#names.declare(target));
      return { type: 'function_call_output', call_id, output };
    }
    const type = kind.toolType;
    const name = this.#names.mention({ type, name: item.name ?? type, namespace: item.namespace });
    const call: Item = {
      type: 'function_call',
      call_id,
      name,
      arguments: JSON.stringify(kind.toArguments(item) ?? {}),
    };
    if (item.id?.startsWith('fc')) call.id = item.id;
    if (item.provider_data) call.provider_data = item.provider_data;
    if (item.namespace && !this.#flat) call.namespace = item.namespace;
    return call;
  }

  /** A call that fits no kind stays a function call, and the pipeline tells the model what is wrong with it. */
  decode(item: Item): Item {
    const target = namedTypeOf(item.type) ? this.#names.find(item.name ?? '', item.namespace) : undefined;
    if (!target) return item;
    const { type, name, namespace } = target;
    const naming = isNamedType(type) ? { name, ...(namespace && { namespace }) } : undefined;
    const kind = item.type === 'function_call' ? this.#kinds.get(type) : undefined;
    const fields = kind && readArguments(item, kind);
    if (!kind || !fields) return naming && (namespace || name !== item.name) ? { ...item, ...naming } : item;
    const { name: _name, arguments: _arguments, ...rest } = item;
    return { ...rest, type: kind.callType, ...naming, ...fields };
  }
}
