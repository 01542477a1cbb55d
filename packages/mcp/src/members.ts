// Turns what a server lists into function tools.
import { functionTool, type JsonObject, type JsonSchema, type LocalTool, type ToolContext } from 'turnloop/core';
import { checkOptions, digest } from 'turnloop/internal';
import { MCP_TOOL_RULES, type McpServerOptions, type McpToolOptions } from './options.ts';
import type { McpToolInfo } from './protocol.ts';
import { toolSchema } from './schema.ts';

/** Something that a server can do, and how to ask for it. */
export interface Offer {
  info: McpToolInfo;
  execute: (args: JsonObject, ctx: ToolContext) => Promise<unknown>;
}

const TIMEOUT_MS = 300_000;
/** The shortest limit among providers. */
const NAME_LENGTH = 64;
const ANY_OBJECT = { type: 'object', additionalProperties: true };

/** It depends on no other tool, so a name stays the same when the list changes. */
function wireName(name: string, namespace: string): string {
  if (/^[\w-]+$/.test(name) && name.length <= NAME_LENGTH && name !== namespace) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, NAME_LENGTH - 9)}_${digest(name).slice(0, 8)}`;
}

const toolOptionsIn = (options: object): McpToolOptions =>
  Object.fromEntries(Object.entries(options).filter(([key, value]) => key in MCP_TOOL_RULES && value !== undefined));

/** A server's tools as the agent sees them. */
export class Members {
  readonly #options: McpServerOptions;
  readonly #namespace: string;
  /** By the JSON text of each listing, so that a tool which has not changed stays the same object. */
  #known = new Map<string, LocalTool>();
  #tools: readonly LocalTool[] = [];

  constructor(options: McpServerOptions, namespace: string) {
    this.#options = options;
    this.#namespace = namespace;
  }

  /** The same array as last time if the tools are the same, in whatever order: prompt caches depend on it. */
  async update(offers: readonly Offer[]): Promise<readonly LocalTool[]> {
    const { filter = () => true } = this.#options;
    const members = new Map<string, LocalTool>();
    const taken = new Set<string>();
    for (const offer of offers) {
      const { info } = offer;
      const name = wireName(info.name, this.#namespace);
      if (taken.has(name)) continue;
      taken.add(name);
      if (!(typeof filter === 'function' ? await filter(info) : filter.includes(info.name))) continue;
      const key = JSON.stringify(info);
      members.set(key, this.#known.get(key) ?? (await this.#create(name, offer)));
    }
    if (members.size === this.#known.size && [...members.keys()].every((key) => this.#known.has(key)))
      return this.#tools;
    this.#known = members;
    return (this.#tools = [...members.values()]);
  }

  async #create(name: string, { info, execute }: Offer): Promise<LocalTool> {
    const own = checkOptions(`toolOptions for "${name}"`, this.#options.toolOptions?.(info) ?? {}, MCP_TOOL_RULES);
    const isReadOnly = info.annotations.readOnlyHint === true;
    const { needsApproval = !isReadOnly, ...options } = { ...toolOptionsIn(this.#options), ...toolOptionsIn(own) };
    const create = (schema: JsonSchema): LocalTool =>
      functionTool({
        timeoutMs: TIMEOUT_MS,
        sideEffects: isReadOnly ? 'none' : 'unsafe',
        ...options,
        name,
        description: info.description,
        ...toolSchema(schema),
        needsApproval:
          typeof needsApproval === 'function' ? (args, ctx) => needsApproval(args, ctx, info) : needsApproval,
        execute,
      });
    try {
      const tool = create(info.inputSchema);
      await tool.definition();
      return tool;
    } catch {
      // One schema that cannot be sent must not take the other tools with it. A wrong option throws here again.
      return create(ANY_OBJECT);
    }
  }
}
