// Reads a server's lists entry by entry. The client's own listing refuses a whole list for one odd entry.
import type { Client, RequestOptions, StandardSchemaV1 } from '@modelcontextprotocol/client';
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { Failure } from './failure.ts';
import { MCP_LIMITS } from './limits.ts';
import type { McpToolInfo } from './protocol.ts';

const ANY_RESULT: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'turnloop', validate: (value) => ({ value: value as JsonObject }) },
};

/** For each list, the field of a page that holds the entries, and the field that identifies an entry. */
const LISTS = {
  'tools/list': { field: 'tools', key: 'name', max: MCP_LIMITS.tools },
  'resources/list': { field: 'resources', key: 'uri', max: MCP_LIMITS.resources },
  'resources/templates/list': { field: 'resourceTemplates', key: 'uriTemplate', max: MCP_LIMITS.resources },
} as const;

const isRpcError = (error: unknown): boolean => {
  const { code } = error as { code?: unknown };
  return typeof code === 'number' && code <= -32_000;
};

/**
 * The entries on all pages. By the protocol an empty cursor is a cursor like any other, but some servers end their
 * list with one. Asked for that page, they refuse or start again, and either ends the list.
 */
export async function listAll(
  client: Client,
  method: keyof typeof LISTS,
  options: RequestOptions,
): Promise<JsonObject[]> {
  const { field, key, max } = LISTS[method];
  const entries = new Map<unknown, JsonObject>();
  let cursor: unknown;
  for (let pages = 0; pages < MCP_LIMITS.pages; pages++) {
    const request = { method, ...(pages > 0 && { params: { cursor } }) };
    const page = await client.request(request, ANY_RESULT, options).catch((error: unknown): JsonObject => {
      if (cursor === '' && isRpcError(error)) return { [field]: [] };
      throw error;
    });
    const listed = page[field];
    if (!Array.isArray(listed)) throw new Failure('answered', `its answer has no list of ${field}`);
    const known = entries.size;
    for (const entry of listed) {
      if (isObject(entry) && typeof entry[key] === 'string' && !entries.has(entry[key])) entries.set(entry[key], entry);
    }
    if (entries.size > max)
      throw new Failure('answered', `it has more than ${max} ${field}. Split it into several servers`);
    const hasStartedAgain = cursor === '' && entries.size === known && (listed.length > 0 || page.nextCursor === '');
    cursor = page.nextCursor;
    if (hasStartedAgain || (!cursor && cursor !== '')) return [...entries.values()];
  }
  throw new Failure('answered', `its list does not end within ${MCP_LIMITS.pages} pages. Check its "nextCursor"`);
}

function readTool(tool: JsonObject): McpToolInfo[] {
  // Such a tool runs only as an MCP task, so offering it would waste the model's turn.
  if (isObject(tool.execution) && tool.execution.taskSupport === 'required') return [];
  const annotations = isObject(tool.annotations) ? tool.annotations : {};
  const description = [tool.description, tool.title, annotations.title].find((it) => typeof it === 'string') ?? '';
  const inputSchema = isObject(tool.inputSchema) ? tool.inputSchema : {};
  return [{ name: tool.name as string, description, inputSchema, annotations }];
}

export async function listTools(client: Client, timeout: number): Promise<McpToolInfo[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  return (await listAll(client, 'tools/list', { timeout })).flatMap(readTool);
}
