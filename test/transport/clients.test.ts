import { once } from 'node:events';
import OpenAI, { AzureOpenAI } from 'openai';
import { openaiChat, openaiEmbeddings, openaiResponses } from 'turnloop';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { answer, ask, completed, KEY, rawServer, saidIn, sendJson, sse, textSink } from './support.ts';

test("Azure's client sends Chat Completions and embeddings to the deployment", async () => {
  const reply = { choices: [{ message: { content: 'Hello.' } }], data: [{ embedding: [1] }] };
  const { url, requests } = await rawServer((response) => sendJson(response, reply));
  const client = new AzureOpenAI({ baseURL: url, apiKey: KEY, apiVersion: '2024-10-21' });
  expect(saidIn(await ask(openaiChat('my-gpt', { client })))).toBe('Hello.');
  await openaiEmbeddings('my-ada', { client })(['a']);
  expect(requests.map((it) => it.url)).toEqual([
    '/v1/deployments/my-gpt/chat/completions?api-version=2024-10-21',
    '/v1/deployments/my-ada/embeddings?api-version=2024-10-21',
  ]);
});

/** The dispatcher of Node's fetch, which exists once fetch has been used. */
async function processDispatcher(url) {
  await (await fetch(url)).text();
  return globalThis[Symbol.for('undici.globalDispatcher.1')];
}

test.each(["the process's", "the client's own"])("fetch's limit of 300 s is lifted on %s dispatcher", async (whose) => {
  const { url } = await rawServer((response) => sendJson(response, answer('Hello.')));
  const shared = await processDispatcher(url);
  const dispatcher = whose === "the process's" ? shared : new shared.constructor();
  const dispatch = vi.spyOn(dispatcher, 'dispatch');
  onTestFinished(() => dispatch.mockRestore());
  const client = new OpenAI({ baseURL: url, apiKey: KEY, fetchOptions: dispatcher === shared ? {} : { dispatcher } });
  await ask(openaiResponses('gpt-5.5', { client }));
  expect(dispatch.mock.calls).toMatchObject([[{ headersTimeout: 0, bodyTimeout: 0 }, {}]]);
});

test("the model's timeoutMs outranks a shorter timeout of the client", async () => {
  const { url } = await rawServer((response) => setTimeout(() => sendJson(response, answer('Late.')), 50));
  const client = new OpenAI({ baseURL: url, apiKey: KEY, timeout: 1 });
  expect(saidIn(await ask(openaiResponses('gpt-5.5', { client, timeoutMs: 900_000 })))).toBe('Late.');
});

test("a WebSocket's pings count as signs of life", async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const connected = once(server, 'connection');
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => {
    vi.useRealTimers();
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const reply = ask(openaiResponses('gpt-5.5', { baseURL, transport: 'websocket', apiKey: KEY }), {
    stream: textSink(),
  });
  const [socket] = await connected;
  await once(socket, 'message');
  for (let minutes = 0; minutes < 10; minutes++) {
    socket.ping();
    await once(socket, 'pong');
    vi.advanceTimersByTime(60_000);
  }
  socket.send(JSON.stringify(completed('Still here.')));
  expect(saidIn(await reply)).toBe('Still here.');
});

test.each([
  ['llama.cpp', 2],
  ['nginx', 1],
])('two streams from %s take %i connections', async (server, count) => {
  const headers = { server, 'content-type': 'text/event-stream' };
  const { url, sockets } = await rawServer((response) => response.writeHead(200, headers).end(sse(completed('Hi.'))));
  const model = openaiResponses('qwen3', { baseURL: url, apiKey: KEY });
  for (let turn = 0; turn < 2; turn++) await ask(model, { stream: textSink() });
  expect(sockets).toHaveLength(count);
});
