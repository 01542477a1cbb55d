// Servers written against the wire, so that they can misbehave in ways that an SDK would prevent.
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Runner } from 'turnloop';
import { mcpServer } from 'turnloop/mcp';
import { toolCall } from 'turnloop/testing';
import { onTestFinished } from 'vitest';
import { scratchDir, serve } from '../../support/serve.ts';

export const tool = (name, fields = {}) => ({ name, inputSchema: { type: 'object', properties: {} }, ...fields });
export const readOnly = (name, fields = {}) => tool(name, { annotations: { readOnlyHint: true }, ...fields });
export const says = (text) => ({ content: [{ type: 'text', text }] });
export const namesOf = async (server) => (await server.tools()).map(({ name }) => name);

export function connect(options) {
  const server = mcpServer({ name: 'srv', ...options });
  onTestFinished(() => server.close());
  return server;
}

/** Runs an agent that makes these calls, one a turn, and gives what the model was told. */
export async function callTools(server, calls, options = {}) {
  const { agent, outputs, sent } = await serve([...calls.map((call) => toolCall(...[call].flat())), 'Done.']);
  const result = await Runner.run(agent().tool(server).build(), 'Go.', options);
  return { result, outputs: outputs(), sent };
}

/**
 * A streamable HTTP server with sessions. `on[method]` gives a result, or takes over the response and gives nothing.
 * Tests change `tools` and `on` as they go.
 */
export async function httpServer(tools, on = {}) {
  const sessions = new Set();
  const listeners = new Set();
  let opened = 0;
  const event = (message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
  const fake = {
    url: '',
    tools,
    on,
    sessions,
    listeners,
    expiredStatus: 404,
    seen: [],
    received: (method) => fake.seen.filter((message) => message.method === method),
    notify: (method) => listeners.forEach((response) => response.write(event({ method }))),
  };
  const defaults = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'fake', version: '1' },
    }),
    'tools/list': () => ({ tools: fake.tools }),
    'tools/call': ({ name, arguments: args }) => says(`${name} ${JSON.stringify(args)}`),
  };

  async function handle(request, response) {
    const { headers } = request;
    const message = request.method === 'POST' ? JSON.parse(await text(request)) : {};
    const { id, method, params } = message;
    let session = headers['mcp-session-id'];
    if (method === 'initialize') sessions.add((session = `session-${++opened}`));
    if (!sessions.has(session)) return response.writeHead(fake.expiredStatus).end('No valid session ID');
    response.setHeader('mcp-session-id', session);
    const stream = () => response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (request.method === 'DELETE') return response.end(void sessions.delete(session));
    if (request.method === 'GET')
      return listeners.add(stream().on('close', () => listeners.delete(response))) && response.flushHeaders();
    fake.seen.push({ ...message, headers, url: request.url });
    if (id === undefined) return response.writeHead(202).end();
    const send = (reply) => void (response.headersSent ? response : stream()).write(event(reply));
    const fail = (message) => void (send({ id, error: { code: -32603, message } }), response.end());
    const result = await (fake.on[method] ?? defaults[method])(params, { response, send, fail, headers });
    if (result) response.end(send({ id, result }));
  }

  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return Object.assign(fake, { url: `http://127.0.0.1:${server.address().port}/mcp`, stop });
}

/** Options for child.ts. Its nth start follows the nth plan, or the last. */
export function childServer(...plans) {
  const dir = scratchDir();
  writeFileSync(`${dir}/plans.json`, JSON.stringify(plans));
  const lines = (name) =>
    existsSync(`${dir}/${name}`) ? readFileSync(`${dir}/${name}`, 'utf8').trim().split('\n') : [];
  return {
    options: { command: process.execPath, args: [`${import.meta.dirname}/child.ts`], cwd: dir },
    pids: () => lines('pids').map(Number),
    calls: () => lines('calls'),
  };
}

/** A process that has ended, but that its new parent has not collected yet, is not running. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
