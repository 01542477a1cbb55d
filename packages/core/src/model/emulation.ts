// Presents namespaces, tool search, and custom, shell and patch tools as ordinary functions. It works on each request
// and response; the journal always holds the native form.
import type { Item, ToolDefinition } from '../items.ts';
import { digest, isObject, type JsonObject } from '../json.ts';
import { toWireSchema } from '../schema/strict.ts';
import type { Catalog } from '../tools/catalog.ts';
import { jsonArguments } from '../tools/function.ts';
import { isPatchOperation, PATCH_PARAMETERS } from '../tools/patch.ts';
import { queryOf, SEARCH_PARAMETERS } from '../tools/search.ts';
import { SHELL_PARAMETERS } from '../tools/shell.ts';
import type { ModelFeatures, ToolChoice } from './model.ts';

const MAX_NAME = 64;

interface Target {
  /** The `type` of the tool's native definition. */
  type: string;
  name: string;
  namespace?: string | undefined;
}

/** How one native kind of tool maps to a function and back. */
interface Disguise {
  feature: keyof ModelFeatures;
  callType: string;
  outputType: string;
  parameters(definition: ToolDefinition): JsonObject;
  toArguments(call: Item): unknown;
  /** The native fields of a call, or nothing when the arguments do not fit. */
  fromArguments(args: JsonObject): Item | undefined;
  toOutput(output: Item, nameOf: (target: Target) => string): unknown;
}

function describeInput({ format }: ToolDefinition): string {
  if (!isObject(format) || format.type !== 'grammar') return 'The raw input.';
  return `The raw input. It must match this ${String(format.syntax)} grammar:\n${String(format.definition)}`;
}

/** The members of namespaces, and top-level tools, as one list. */
const membersOf = (definitions: readonly ToolDefinition[]): [ToolDefinition, ToolDefinition | undefined][] =>
  definitions.flatMap((it): [ToolDefinition, ToolDefinition | undefined][] =>
    it.type === 'namespace' ? (it.tools ?? []).map((member) => [member, it]) : [[it, undefined]],
  );

const DISGUISES: Record<string, Disguise> = {
  custom: {
    feature: 'customTools',
    callType: 'custom_tool_call',
    outputType: 'custom_tool_call_output',
    parameters: (it) => ({
      type: 'object',
      properties: { input: { type: 'string', description: describeInput(it) } },
      required: ['input'],
    }),
    toArguments: (call) => ({ input: call.input }),
    fromArguments: ({ input }) => (typeof input === 'string' ? { input } : undefined),
    toOutput: (item) => item.output,
  },
  shell: {
    feature: 'shell',
    callType: 'shell_call',
    outputType: 'shell_call_output',
    parameters: () => SHELL_PARAMETERS,
    toArguments: (call) => call.action,
    fromArguments: ({ commands, timeout_ms = null, max_output_length = null }) =>
      Array.isArray(commands) ? { action: { commands, timeout_ms, max_output_length } } : undefined,
    toOutput: (item) => JSON.stringify(item.output),
  },
  apply_patch: {
    feature: 'applyPatch',
    callType: 'apply_patch_call',
    outputType: 'apply_patch_call_output',
    parameters: () => PATCH_PARAMETERS,
    toArguments: (call) => call.operation,
    fromArguments({ type, path, diff }) {
      const operation = type === 'delete_file' ? { type, path } : { type, path, diff };
      return isPatchOperation(operation) ? { operation, status: 'completed' } : undefined;
    },
    toOutput: (item) => JSON.stringify({ status: item.status, output: item.output }),
  },
  tool_search: {
    feature: 'toolSearch',
    callType: 'tool_search_call',
    outputType: 'tool_search_output',
    parameters: () => SEARCH_PARAMETERS,
    toArguments: (call) => ({ query: queryOf(call.arguments) }),
    fromArguments: (args) => ({ arguments: args, execution: 'client', status: 'completed' }),
    toOutput(item, nameOf) {
      const members = membersOf(item.tools as ToolDefinition[]).filter(([tool]) => tool.name);
      const names = members.map(([{ type, name }, namespace]) =>
        nameOf({ type, name: name!, namespace: namespace?.name }),
      );
      return names.length > 0 ? `Loaded, and now callable: ${names.join(', ')}` : 'No tools matched. Try other words.';
    },
  },
};

const isNamedType = (type: string): boolean => type === 'function' || type === 'custom';

export class Emulation {
  readonly #flat: boolean;
  readonly #catalog: Catalog;
  readonly #disguises: [string, Disguise][];
  readonly #topLevel: Set<string>;
  readonly #targets = new Map<string, Target>();

  /** Nothing, when the model needs none. */
  static for(features: ModelFeatures, catalog: Catalog): Emulation | undefined {
    const disguises = Object.entries(DISGUISES).filter(([, { feature }]) => features[feature] === 'emulated');
    return disguises.length > 0 ? new Emulation(features.toolSearch === 'emulated', catalog, disguises) : undefined;
  }

  private constructor(flat: boolean, catalog: Catalog, disguises: [string, Disguise][]) {
    this.#flat = flat;
    this.#catalog = catalog;
    this.#disguises = disguises;
    const named = catalog.tools.flatMap((tool): Target[] =>
      tool.kind === 'local' && /^(function|custom_tool)_call$/.test(tool.callType)
        ? [
            {
              type: tool.callType === 'function_call' ? 'function' : 'custom',
              name: tool.name,
              namespace: tool.namespace,
            },
          ]
        : [],
    );
    this.#topLevel = new Set(named.filter((tool) => !tool.namespace).map((tool) => tool.name));
    // Deferred tools get their names too, so that a call to one that is not loaded is recognised.
    for (const target of named) this.#nameOf(target);
  }

  /** Readable where that is unambiguous, and otherwise ending in a digest. It is the same in every process. */
  readonly #nameOf = (target: Target): string => {
    const { type, name } = target;
    const namespace = this.#flat && target.namespace !== name ? target.namespace : undefined;
    const plain = namespace ? `${namespace}__${name}` : name;
    const isOwn = !namespace && isNamedType(type);
    const isAmbiguous = namespace ? plain.split(/_(?=_)/).length > 2 : false;
    const isClear =
      plain.length <= MAX_NAME && /^[\w-]+$/.test(plain) && !isAmbiguous && (isOwn || !this.#topLevel.has(plain));
    const suffix = (): string => digest(`${isNamedType(type)} ${namespace} ${name}`).slice(0, 10);
    const wire = isClear ? plain : `${plain.replace(/[^\w-]/g, '_').slice(0, MAX_NAME - 11)}_${suffix()}`;
    const key = this.#flat || !target.namespace ? wire : `${target.namespace}.${wire}`;
    if (!this.#targets.has(key))
      this.#targets.set(key, { type, name, namespace: target.namespace === name ? undefined : target.namespace });
    return wire;
  };

  #disguiseFor(type: string): Disguise | undefined {
    return this.#disguises.find(([native]) => native === type)?.[1];
  }

  #tool(definition: ToolDefinition, namespace: string | undefined): ToolDefinition {
    const { type } = definition;
    const isHosted = isObject(definition.environment) && definition.environment.type !== 'local';
    const disguise = isHosted ? undefined : this.#disguiseFor(type);
    if (!disguise && !isNamedType(type)) return definition;
    const name = this.#nameOf({ type, name: definition.name ?? type, namespace });
    const defer_loading = this.#flat ? undefined : definition.defer_loading;
    if (!disguise)
      return name === definition.name && !definition.defer_loading
        ? definition
        : { ...definition, name, defer_loading };
    const description = definition.description ?? this.#catalog.find(`#${type}`)?.description;
    const { schema: parameters, strict } = toWireSchema(disguise.parameters(definition), name, undefined);
    return { type: 'function', name, description, parameters, strict, defer_loading };
  }

  tools(definitions: readonly ToolDefinition[]): ToolDefinition[] {
    return definitions.flatMap((definition) => {
      if (definition.type !== 'namespace') return this.#tool(definition, undefined);
      const tools = definition.tools!.map((member) => this.#tool(member, definition.name));
      if (!this.#flat) return { ...definition, tools };
      // The namespace is described once, on its first member.
      const about = definition.description ? `(About ${definition.name}: ${definition.description})` : '';
      return tools.with(0, { ...tools[0]!, description: `${tools[0]!.description ?? ''} ${about}`.trim() });
    });
  }

  choice(choice: ToolChoice | undefined): ToolChoice | undefined {
    if (!isObject(choice)) return choice;
    if (Array.isArray(choice.tools))
      return { ...choice, tools: choice.tools.map((tool: ToolChoice) => this.choice(tool)) };
    const type = choice.type!;
    const emulated = this.#disguiseFor(type);
    if (!emulated && !isNamedType(type)) return choice;
    const name = choice.name ?? type;
    const tool = this.#catalog.find(name) ?? this.#catalog.tools.find((it) => it.name === name && it.kind === 'local');
    const namespace = tool?.kind === 'local' ? tool.namespace : undefined;
    return { type: emulated ? 'function' : type, name: this.#nameOf({ type, name, namespace }) };
  }

  /** `pairId` stands in for the id that a hosted search's call and output do not have. */
  encode(item: Item, pairId: string): Item {
    const call_id = item.execution === 'server' ? pairId : (item.call_id ?? pairId);
    for (const [type, disguise] of this.#disguises) {
      if (item.type === disguise.outputType)
        return { type: 'function_call_output', call_id, output: disguise.toOutput(item, this.#nameOf) };
      if (item.type !== disguise.callType) continue;
      const name = this.#nameOf({ type, name: item.name ?? type, namespace: item.namespace });
      const call: Item = {
        type: 'function_call',
        call_id,
        name,
        arguments: JSON.stringify(disguise.toArguments(item)),
      };
      if (item.id?.startsWith('fc')) call.id = item.id;
      if (item.provider_data) call.provider_data = item.provider_data;
      if (item.namespace && !this.#flat) call.namespace = item.namespace;
      return call;
    }
    if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return item;
    if (!item.namespace && item.name!.length <= MAX_NAME) return item;
    const { namespace, ...rest } = item;
    const name = this.#nameOf({
      type: item.type === 'function_call' ? 'function' : 'custom',
      name: item.name!,
      namespace,
    });
    return this.#flat ? { ...rest, name } : { ...item, name };
  }

  /** A call that fits no disguise stays a function call, and the pipeline tells the model what is wrong with it. */
  decode(item: Item): Item {
    if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return item;
    const target = this.#targets.get(
      item.namespace && item.namespace !== item.name ? `${item.namespace}.${item.name}` : item.name!,
    );
    if (!target) return item;
    const disguise = item.type === 'function_call' ? this.#disguiseFor(target.type) : undefined;
    const naming = isNamedType(target.type)
      ? { name: target.name, ...(target.namespace && { namespace: target.namespace }) }
      : undefined;
    const fields = disguise && readArguments(item, disguise);
    if (!disguise || !fields)
      return naming && (naming.namespace || naming.name !== item.name) ? { ...item, ...naming } : item;
    const { name: _name, arguments: _arguments, ...rest } = item;
    return { ...rest, type: disguise.callType, ...naming, ...fields };
  }
}

function readArguments(call: Item, disguise: Disguise): Item | undefined {
  try {
    const args = jsonArguments(call);
    return isObject(args) ? disguise.fromArguments(args) : undefined;
  } catch {
    return undefined;
  }
}
