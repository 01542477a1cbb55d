import type { Item, JsonSchema, ModelSettings, ToolChoice, ToolDefinition } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { adaptSchema, inverse, renameKeys, type SchemaRules, wireName } from './schema.ts';

/** What a provider refuses in a tool's declaration. */
export interface ToolRules extends SchemaRules {
  /** A function whose name does not match this is renamed on the wire. */
  toolNames?: RegExp;
}

/** A tool, or a list of them, as the provider takes it. */
interface Adapted<T> {
  wire: T;
  /** The tool's name, the property's name and its wire name, for each property that was renamed. */
  renames: (readonly [string, string, string])[];
}

interface AdaptedList extends Adapted<ToolDefinition[]> {
  /** The wire name and the own name of each tool that was renamed. */
  names: (readonly [string, string])[];
}

/** Adapts each tool and each list of tools once, for all the runs of one model. */
export class ToolAdapter {
  readonly #rules: ToolRules;
  readonly #tools = new WeakMap<ToolDefinition, Adapted<ToolDefinition>>();
  readonly #lists = new WeakMap<readonly ToolDefinition[], AdaptedList>();

  constructor(rules: ToolRules) {
    this.#rules = rules;
  }

  nameOf(name: string): string {
    return (this.#rules.toolNames?.test(name) ?? true) ? name : wireName(name);
  }

  list(tools: readonly ToolDefinition[]): AdaptedList {
    if (!this.#lists.has(tools)) {
      for (const tool of tools) if (!this.#tools.has(tool)) this.#tools.set(tool, this.#adapt(tool));
      const each = tools.map((tool) => this.#tools.get(tool)!);
      const wire = each.map((it) => it.wire);
      const names = wire.map((it, at) => [it.name!, tools[at]!.name!] as const).filter(([a, b]) => a !== b);
      this.#lists.set(tools, { wire, names, renames: each.flatMap((it) => it.renames) });
    }
    return this.#lists.get(tools)!;
  }

  #adapt(tool: ToolDefinition): Adapted<ToolDefinition> {
    if (tool.type === 'namespace' && tool.tools) {
      const { wire, renames } = this.list(tool.tools);
      return { wire: { ...tool, tools: wire }, renames };
    }
    if (!isObject(tool.parameters)) return { wire: tool, renames: [] };
    const { schema, renamed } = adaptSchema(tool.parameters as JsonSchema, tool.strict === true, this.#rules);
    return {
      wire: { ...tool, name: tool.name && this.nameOf(tool.name), parameters: schema },
      renames: Array.from(renamed, (it) => [tool.name ?? '', ...it]),
    };
  }
}

/** The tools that one history has met, with the names that their arguments have on the wire. */
export class WireTools {
  readonly #adapter: ToolAdapter;
  readonly #renamed = new Map<string, Map<string, string>>();
  /** The own names of renamed tools, by their wire names. */
  readonly #names = new Map<string, string>();
  #last: unknown;

  constructor(adapter: ToolAdapter) {
    this.#adapter = adapter;
  }

  declare(tools: readonly ToolDefinition[]): ToolDefinition[] {
    const adapted = this.#adapter.list(tools);
    if (adapted !== this.#last) {
      for (const [wire, name] of adapted.names) this.#names.set(wire, name);
      for (const [tool, name, wire] of adapted.renames)
        this.#renamed.set(tool, (this.#renamed.get(tool) ?? new Map<string, string>()).set(name, wire));
    }
    this.#last = adapted;
    return adapted.wire;
  }

  get hasRenames(): boolean {
    return this.#renamed.size > 0 || this.#names.size > 0;
  }

  settings(settings: ModelSettings): ModelSettings {
    const rename = (choice: ToolChoice): ToolChoice => {
      if (!isObject(choice)) return choice;
      if (Array.isArray(choice.tools)) return { ...choice, tools: choice.tools.map(rename) };
      return choice.name ? { ...choice, name: this.#adapter.nameOf(choice.name) } : choice;
    };
    return settings.toolChoice && this.#names.size > 0
      ? { ...settings, toolChoice: rename(settings.toolChoice) }
      : settings;
  }

  /** An item of the history, for the provider. A search's result holds definitions of tools. */
  encode(item: Item): Item {
    const holdsTools = item.type === 'tool_search_output' || item.type === 'additional_tools';
    if (holdsTools && Array.isArray(item.tools)) return { ...item, tools: this.declare(item.tools) };
    if (item.type !== 'function_call') return item;
    const call = this.#rename(item, (names) => names);
    const name = item.name && this.#adapter.nameOf(item.name);
    return name === item.name ? call : { ...call, name };
  }

  /** An item of a reply, for the runner. */
  decode(item: Item): Item {
    if (item.type !== 'function_call') return item;
    const name = this.#names.get(item.name ?? '');
    return this.#rename(name ? { ...item, name } : item, inverse);
  }

  #rename(item: Item, direction: (names: Map<string, string>) => Map<string, string>): Item {
    const names = this.#renamed.get(item.name ?? '');
    if (!names || typeof item.arguments !== 'string') return item;
    return { ...item, arguments: renameKeys(item.arguments, direction(names)) };
  }
}
