// Reads a server's tools one by one. The client's own listing refuses the whole list for one odd schema.
import type { Client, StandardSchemaV1 } from '@modelcontextprotocol/client';
import { isObject, type JsonObject } from 'turnloop/internal';
import { Failure } from './failure.ts';
import { MCP_LIMITS } from './limits.ts';
import type { McpToolInfo } from './protocol.ts';

const ANY_RESULT: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'turnloop', validate: (value) => ({ value: value as JsonObject }) },
};

function readTool(tool: unknown): McpToolInfo[] {
  if (!isObject(tool) || typeof tool.name !== 'string') return [];
  // Such a tool runs only as an MCP task, so offering it would waste the model's turn.
  if (isObject(tool.execution) && tool.execution.taskSupport === 'required') return [];
  const annotations = isObject(tool.annotations) ? tool.annotations : {};
  const description = [tool.description, tool.title, annotations.title].find((it) => typeof it === 'string') ?? '';
  return [
    { name: tool.name, description, inputSchema: isObject(tool.inputSchema) ? tool.inputSchema : {}, annotations },
  ];
}

export async function listTools(client: Client, timeout: number): Promise<McpToolInfo[]> {
  const tools: McpToolInfo[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: unknown;
  for (let pages = 0; pages < MCP_LIMITS.pages; pages++) {
    const request = { method: 'tools/list', ...(pages > 0 && { params: { cursor } }) };
    const page = await client.request(request, ANY_RESULT, { timeout });
    if (!Array.isArray(page.tools)) throw new Failure('answered', 'its answer has no list of tools');
    if (tools.length + page.tools.length > MCP_LIMITS.tools) {
      throw new Failure('answered', `it has more than ${MCP_LIMITS.tools} tools. Split it into several servers`);
    }
    tools.push(...page.tools.flatMap(readTool));
    cursor = page.nextCursor;
    if (!cursor) return tools;
  }
  throw new Failure('answered', `its list does not end within ${MCP_LIMITS.pages} pages. Check its "nextCursor"`);
}
