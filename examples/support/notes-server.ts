// A small MCP server on stdio, with notes in memory. It is written against the wire, so that it needs no package.
import { createInterface } from 'node:readline';

interface Params {
  protocolVersion?: string;
  name?: string;
  arguments?: { text: string };
}

const notes = ['Order more desk lamps.'];
const tools = [
  {
    name: 'list_notes',
    description: 'Lists all notes.',
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
  },
  {
    name: 'add_note',
    description: 'Adds a note.',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
  },
];

function answer(method: string, params: Params): object {
  if (method === 'initialize') {
    const serverInfo = { name: 'notes', version: '1.0.0', description: "The team's notes." };
    return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
  }
  if (method === 'tools/list') return { result: { tools } };
  if (method !== 'tools/call') return { error: { code: -32601, message: `There is no method ${method}.` } };
  if (params.name === 'add_note') notes.push(params.arguments!.text);
  return { result: { content: [{ type: 'text', text: notes.join(' ') }] } };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line) as { id?: number; method: string; params: Params };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer(method, params) }));
}
