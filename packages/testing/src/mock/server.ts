import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Item, JsonObject, ToolDefinition } from 'turnloop/core';
import { messageOf } from 'turnloop/internal';
import { createPlayer, type Played, type Script } from '../script.ts';
import { type Accepted, errorOf, type MockApi, type WireError } from './api.ts';
import { BackgroundJobs } from './background.ts';
import { ChatApi } from './chat-api.ts';
import { Refusal, refuse } from './refusal.ts';
import { ResponsesApi } from './responses-api.ts';
import { MockSockets, type Peer } from './sockets.ts';

export interface MockServerOptions {
  /** A further check on each request. Return a message to refuse it. */
  check?: (body: JsonObject, path: string) => string | undefined;
  /** Splits replies into writes of this many bytes, or of as many as a function says each time. */
  chunkSize?: number | (() => number);
}

export interface MockRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: JsonObject & { input: Item[]; tools?: ToolDefinition[] };
  /** The body as it was sent. */
  text: string;
  /** For a request on a WebSocket: which one, counted from 1. */
  socket?: number | undefined;
}

export interface MockServer {
  /** The `baseURL` for a model. */
  url: string;
  requests: MockRequest[];
  /** Why each invalid request was refused. A test will usually expect none. */
  refusals: string[];
  /** Drops the stored responses and what each WebSocket remembers, so that `previous_response_id` finds none. */
  forget(): void;
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

async function write(response: ServerResponse, content: string, { chunkSize }: MockServerOptions): Promise<void> {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length && !response.destroyed;) {
    const size = (typeof chunkSize === 'function' ? chunkSize() : chunkSize) ?? bytes.length;
    await new Promise((resolve) => response.write(bytes.subarray(at, (at += Math.max(1, size))), resolve));
    if (chunkSize) await setImmediate();
  }
}

function sendError(response: ServerResponse, { status, error }: WireError, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify({ error }));
}

async function send(
  response: ServerResponse,
  accepted: Accepted,
  reply: Played,
  streamed: boolean,
  options: MockServerOptions,
): Promise<void> {
  const { status, error, headers, raw, fault, gapMs } = reply;
  if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
  if (status && !raw) return sendError(response, errorOf(status, error?.message, error?.code), headers);
  if (!fault || reply.keep) accepted.commit?.(reply);
  const isStream = raw ? raw.sse !== undefined : streamed;
  response.writeHead(status ?? 200, {
    'content-type': isStream ? 'text/event-stream' : 'application/json',
    // A failure in a script is meant to be seen, so the runner is told not to ask again.
    ...(reply.failed && { 'x-should-retry': 'false' }),
    ...headers,
  });
  const whole = raw?.sse ?? (isStream ? '' : JSON.stringify(raw ? raw.body : accepted.json(reply)));
  const groups = whole
    ? [[whole.slice(0, whole.length >> 1)], [whole.slice(whole.length >> 1)]]
    : accepted.frames(reply);
  for (const group of fault ? groups.slice(0, -1) : groups) {
    await write(response, group.join(''), options);
    if (gapMs) await sleep(gapMs, undefined, { ref: false });
  }
  if (fault === 'cut') await sleep(10).then(() => response.destroy());
  else if (fault !== 'stall') response.end();
}

/**
 * A model server on 127.0.0.1 that plays a script, refuses what the real API refuses, and can inject faults.
 *
 * @example
 * await using server = await mockServer([{ status: 503 }, 'Hello.']);
 * const model = openaiResponses('gpt-5.5', { baseURL: server.url, apiKey: 'test' });
 */
export async function mockServer(script: Script, options: MockServerOptions = {}): Promise<MockServer> {
  const play = createPlayer(script);
  const responses = new ResponsesApi();
  const apis: Record<string, MockApi> = { '/v1/responses': responses, '/v1/chat/completions': new ChatApi() };
  const jobs = new BackgroundJobs();
  const requests: MockRequest[] = [];
  const refusals: string[] = [];

  async function answer(
    body: JsonObject,
    sent: string,
    peer: Pick<Peer, 'request'> & Partial<Peer>,
  ): Promise<[Accepted, Played]> {
    const { request, number: socket, memory } = peer;
    const path = request.url!.split('?')[0]!;
    const api = apis[path] ?? refuse(`Unknown path ${path}.`, 404);
    requests.push({ path, headers: request.headers, body: body as MockRequest['body'], text: sent, socket });
    const problem = options.check?.(body, path);
    if (problem) refuse(problem);
    if (/(?<!\\)(\\\\)*\\ud[89a-f]/i.test(JSON.stringify(body)))
      refuse('The request body is not valid JSON: it has half of a surrogate pair.');
    const accepted = api.accept(body, memory);
    return [accepted, await play(accepted.request)];
  }

  function refused(error: unknown): WireError {
    refusals.push(messageOf(error));
    const { status, code } = error instanceof Refusal ? error : { status: 400, code: null };
    return errorOf(status, messageOf(error), code);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sent = await text(request);
    const body = JSON.parse(sent || '{}') as JsonObject;
    response.setHeader('x-request-id', `req_${requests.length + 1}`);
    const [, id, cancel, query] = /^\/v1\/responses\/(resp[^/?]+)(\/cancel)?(\?.*)?$/.exec(request.url!) ?? [];
    if (id) {
      const found = jobs.fetch(id, Boolean(cancel), new URLSearchParams(query));
      const type = 'sse' in found ? 'text/event-stream' : 'application/json';
      response.writeHead(200, { 'content-type': type, 'x-should-retry': 'false' });
      return void response.end('sse' in found ? found.sse : JSON.stringify(found.body));
    }
    const [accepted, reply] = await answer(body, sent, { request });
    const isStreamed = body.stream === true;
    const isJob = body.background === true && !reply.status && !reply.raw;
    await send(response, accepted, isJob ? jobs.start(accepted, reply, isStreamed) : reply, isStreamed, options);
  }

  const sockets = new MockSockets({ answer, refused });
  const server = createServer({ noDelay: true, keepAliveTimeout: 60_000 }, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent || response.destroyed) response.destroy();
      else sendError(response, refused(error));
    });
  }).on('upgrade', (request, socket, head) => void sockets.upgrade(request, socket, head));
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  const close = async (): Promise<void> => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    sockets.close();
    await closed;
  };
  const forget = (): void => {
    responses.forget();
    jobs.forget();
    sockets.forget();
  };
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, requests, refusals, forget, close, [Symbol.asyncDispose]: close };
}
