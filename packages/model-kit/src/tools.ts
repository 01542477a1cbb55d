import type { Item, JsonSchema, ToolDefinition } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { adaptSchema, inverse, renameKeys, type SchemaRules } from './schema.ts';

/** A tool, or a list of them, as the provider takes it. */
interface Adapted<T> {
  wire: T;
  /** The tool's name, the property's name and its wire name, for each property that was renamed. */
  renames: (readonly [string, string, string])[];
}

/** Adapts each tool and each list of tools once, for all the runs of one model. */
export class ToolAdapter {
  readonly #rules: SchemaRules;
  readonly #tools = new WeakMap<ToolDefinition, Adapted<ToolDefinition>>();
  readonly #lists = new WeakMap<readonly ToolDefinition[], Adapted<ToolDefinition[]>>();

  constructor(rules: SchemaRules) {
    this.#rules = rules;
  }

  list(tools: readonly ToolDefinition[]): Adapted<ToolDefinition[]> {
    if (!this.#lists.has(tools)) {
      for (const tool of tools) if (!this.#tools.has(tool)) this.#tools.set(tool, this.#adapt(tool));
      const each = tools.map((tool) => this.#tools.get(tool)!);
      this.#lists.set(tools, { wire: each.map((it) => it.wire), renames: each.flatMap((it) => it.renames) });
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
    return { wire: { ...tool, parameters: schema }, renames: Array.from(renamed, (it) => [tool.name ?? '', ...it]) };
  }
}

/** The tools that one history has met, with the names that their arguments have on the wire. */
export class WireTools {
  readonly #adapter: ToolAdapter;
  readonly #renamed = new Map<string, Map<string, string>>();
  #last: unknown;

  constructor(adapter: ToolAdapter) {
    this.#adapter = adapter;
  }

  declare(tools: readonly ToolDefinition[]): ToolDefinition[] {
    const adapted = this.#adapter.list(tools);
    if (adapted !== this.#last) {
      for (const [tool, name, wire] of adapted.renames)
        this.#renamed.set(tool, (this.#renamed.get(tool) ?? new Map<string, string>()).set(name, wire));
    }
    this.#last = adapted;
    return adapted.wire;
  }

  get hasRenames(): boolean {
    return this.#renamed.size > 0;
  }

  /** An item of the history, for the provider. A search's result holds definitions of tools. */
  encode(item: Item): Item {
    const holdsTools = item.type === 'tool_search_output' || item.type === 'additional_tools';
    if (holdsTools && Array.isArray(item.tools)) return { ...item, tools: this.declare(item.tools) };
    return this.#rename(item, (names) => names);
  }

  /** An item of a reply, for the runner. */
  decode(item: Item): Item {
    return this.#rename(item, inverse);
  }

  #rename(item: Item, direction: (names: Map<string, string>) => Map<string, string>): Item {
    const names = item.type === 'function_call' ? this.#renamed.get(item.name ?? '') : undefined;
    if (!names || typeof item.arguments !== 'string') return item;
    return { ...item, arguments: renameKeys(item.arguments, direction(names)) };
  }
}
