// A small MCP server on stdio, with orders in memory. It is written against the wire, so that it needs no package.
import { createInterface } from 'node:readline';

interface Params {
  protocolVersion?: string;
  name?: string;
  arguments?: { id: number; cents: number };
}

const orders = Array.from({ length: 50 }, (_, index) => ({
  id: index + 1,
  cents: 1000 + 150 * index,
  status: index % 20 === 6 ? 'lost' : 'delivered',
}));
const tools = [
  {
    name: 'list_orders',
    description: 'Gives the ids of all orders, as a JSON array.',
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
  },
  {
    name: 'get_order',
    description: 'Gives {id, cents, status} as JSON. The status is delivered, lost or refunded.',
    inputSchema: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
    annotations: { readOnlyHint: true },
  },
  {
    name: 'refund',
    description: 'Pays money back for an order.',
    inputSchema: {
      type: 'object',
      properties: { id: { type: 'integer' }, cents: { type: 'integer', minimum: 1 } },
      required: ['id', 'cents'],
    },
  },
];

const asText = (value: unknown): object => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

function call({ name, arguments: args }: Params): object {
  if (name === 'list_orders') return asText(orders.map(({ id }) => id));
  const order = orders.find(({ id }) => id === args?.id);
  if (!order) return { ...asText('There is no such order.'), isError: true };
  if (name === 'refund') order.status = 'refunded';
  return asText(order);
}

function answer(method: string, params: Params): object {
  if (method === 'initialize') {
    const serverInfo = { name: 'shop', version: '1.0.0', description: "The shop's orders." };
    return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
  }
  if (method === 'tools/list') return { result: { tools } };
  if (method === 'tools/call') return { result: call(params) };
  return { error: { code: -32601, message: `There is no method ${method}.` } };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line) as { id?: number; method: string; params: Params };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer(method, params) }));
}
