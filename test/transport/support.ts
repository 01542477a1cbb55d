import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import OpenAI from 'openai';
import { openaiResponses } from 'turnloop';
import { onTestFinished, vi } from 'vitest';

export const KEY = 'sk-test-0123456789';

/** Each way for a request to go over HTTP, as a function from an address to a model. */
export const TRANSPORTS = Object.entries({
  'node:http': (baseURL, options) => openaiResponses('gpt-5.5', { baseURL, apiKey: KEY, retryDelayMs: 1, ...options }),
  'a given client': (baseURL, options) =>
    openaiResponses('gpt-5.5', { client: new OpenAI({ baseURL, apiKey: KEY }), retryDelayMs: 1, ...options }),
  'another runtime': (baseURL, options) => {
    vi.stubGlobal('navigator', { userAgent: 'Deno/2' });
    onTestFinished(() => void vi.unstubAllGlobals());
    return openaiResponses('gpt-5.5', { baseURL, apiKey: KEY, retryDelayMs: 1, ...options });
  },
});

export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}/v1`, sockets };
}

/** A server that answers exactly as `reply(response, index)` says, for what a script cannot express. */
export async function rawServer(reply, server = createServer({ keepAliveTimeout: 60_000 })) {
  const requests = [];
  server.on('request', (request, response) => {
    void text(request).then((body) => {
      const { url, headers, socket } = request;
      return reply(response, requests.push({ url, headers, socket, body }) - 1);
    });
  });
  return { ...(await listen(server)), requests };
}

export const answer = (text) => ({
  id: 'resp_1',
  status: 'completed',
  output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }],
});
export const delta = (text) => ({ type: 'response.output_text.delta', delta: text });
export const completed = (text) => ({ type: 'response.completed', response: answer(text) });
export const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

export const sendJson = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
export const startStream = (response, headers = {}) =>
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', ...headers });

/** One attempt, with no runner and so no retries. */
export const ask = (model, fields = {}) =>
  model.respond({
    input: [{ role: 'user', content: 'Hi.' }],
    tools: [],
    settings: {},
    signal: new AbortController().signal,
    ...fields,
  });

/** A stream for `ask` that keeps the text which it is given. */
export function textSink(ready = () => undefined) {
  const deltas = [];
  return { deltas, ready, push: (event) => event.type === 'output_text_delta' && deltas.push(event.delta) };
}

export const saidIn = (response) => response.items[0].content[0].text;

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });
