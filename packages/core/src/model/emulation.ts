// Presents namespaces, tool search, and custom, shell and patch tools as ordinary functions. It works on each request
// and response; the journal always holds the native form.
import type { Item, ToolDefinition } from '../items.ts';
import { isObject } from '../json.ts';
import { toWireSchema } from '../schema/strict.ts';
import type { Catalog, CatalogTool } from '../tools/catalog.ts';
import { jsonArguments } from '../tools/function.ts';
import { type Disguise, DISGUISES } from './disguises.ts';
import type { ModelFeatures, ToolChoice } from './model.ts';
import { isNamedType, type Target, WireNames } from './wire-names.ts';

const NAMED_CALLS = new Map<unknown, string>([
  ['function_call', 'function'],
  ['custom_tool_call', 'custom'],
]);

function readArguments(call: Item, disguise: Disguise): Item | undefined {
  try {
    const args = jsonArguments(call);
    return isObject(args) ? disguise.fromArguments(args) : undefined;
  } catch {
    return undefined;
  }
}

export class Emulation {
  readonly #flat: boolean;
  readonly #catalog: Catalog;
  /** By the `type` of the native definition. */
  readonly #disguises: Map<string, Disguise>;
  readonly #names: WireNames;

  /** Nothing, when the model needs none. */
  static for(features: ModelFeatures, catalog: Catalog): Emulation | undefined {
    const disguises = new Map(Object.entries(DISGUISES).filter(([, { feature }]) => features[feature] === 'emulated'));
    return disguises.size > 0 ? new Emulation(features.toolSearch === 'emulated', catalog, disguises) : undefined;
  }

  private constructor(flat: boolean, catalog: Catalog, disguises: Map<string, Disguise>) {
    this.#flat = flat;
    this.#catalog = catalog;
    this.#disguises = disguises;
    const targetOf = (tool: CatalogTool): Target[] => {
      if (tool.kind !== 'local') return [];
      const type = NAMED_CALLS.get(tool.callType) ?? tool.name;
      return isNamedType(type) || disguises.has(type) ? [{ type, name: tool.name, namespace: tool.namespace }] : [];
    };
    // Deferred tools get their names too, so that a call to one that is not loaded is recognised.
    this.#names = new WireNames(flat, catalog.tools.flatMap(targetOf));
  }

  #tool(definition: ToolDefinition, namespace: string | undefined): ToolDefinition {
    const { type } = definition;
    const isHosted = isObject(definition.environment) && definition.environment.type !== 'local';
    const disguise = isHosted ? undefined : this.#disguises.get(type);
    if (!disguise && !isNamedType(type)) return definition;
    const name = this.#names.declare({ type, name: definition.name ?? type, namespace });
    const { defer_loading, ...rest } = definition;
    const deferral = defer_loading && !this.#flat ? { defer_loading } : undefined;
    if (!disguise) return { ...rest, name, ...deferral };
    const description = definition.description ?? this.#catalog.find(`#${type}`)?.description;
    const { schema: parameters, strict } = toWireSchema(disguise.parameters(definition), name, undefined);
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
    const isDisguised = this.#disguises.has(type);
    if (!isDisguised && !isNamedType(type)) return choice;
    const name = choice.name ?? type;
    const named = this.#catalog.tools.filter((it) => it.kind === 'local').filter((it) => it.name === name);
    const tool = named.find((it) => !it.deferLoading) ?? named[0];
    const wire = this.#names.mention({ type, name, namespace: tool?.namespace });
    return { type: isDisguised ? 'function' : type, name: wire };
  }

  encode(item: Item): Item {
    const { call_id } = item;
    for (const [type, disguise] of this.#disguises) {
      if (item.type === disguise.outputType) {
        const output = disguise.toOutput(item, (target) => this.#names.declare(target));
        return { type: 'function_call_output', call_id, output };
      }
      if (item.type !== disguise.callType) continue;
      const name = this.#names.mention({ type, name: item.name ?? type, namespace: item.namespace });
      const args = JSON.stringify(disguise.toArguments(item) ?? {});
      const call: Item = { type: 'function_call', call_id, name, arguments: args };
      if (item.id?.startsWith('fc')) call.id = item.id;
      if (item.provider_data) call.provider_data = item.provider_data;
      if (item.namespace && !this.#flat) call.namespace = item.namespace;
      return call;
    }
    const type = NAMED_CALLS.get(item.type);
    if (!type) return item;
    const { namespace, ...rest } = item;
    const name = this.#names.mention({ type, name: item.name ?? '', namespace });
    if (name === item.name && !(this.#flat && 'namespace' in item)) return item;
    return this.#flat ? { ...rest, name } : { ...item, name };
  }

  /** A call that fits no disguise stays a function call, and the pipeline tells the model what is wrong with it. */
  decode(item: Item): Item {
    const target = NAMED_CALLS.has(item.type) ? this.#names.find(item.name ?? '', item.namespace) : undefined;
    if (!target) return item;
    const { type, name, namespace } = target;
    const naming = isNamedType(type) ? { name, ...(namespace && { namespace }) } : undefined;
    const disguise = item.type === 'function_call' ? this.#disguises.get(type) : undefined;
    const fields = disguise && readArguments(item, disguise);
    if (!disguise || !fields) return naming && (namespace || name !== item.name) ? { ...item, ...naming } : item;
    const { name: _name, arguments: _arguments, ...rest } = item;
    return { ...rest, type: disguise.callType, ...naming, ...fields };
  }
}
