// The WebSocket mode of the Responses API. `ws` is loaded at the first connection, so nothing else needs it.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import type { JsonObject } from 'turnloop/core';
import { importPeer } from 'turnloop/internal';
import type { WebSocket, WebSocketServer } from 'ws';
import type { Played } from '../script.ts';
import { type Accepted, errorOf, type SocketMemory, type WireError } from './api.ts';
import { refuse } from './refusal.ts';

/** A bundler would fail on a literal name, for everyone who has not installed this optional peer. */
const WS: string = 'ws';

const loadWs = (): Promise<{ WebSocketServer: typeof WebSocketServer }> =>
  importPeer("The mock server's WebSocket mode", WS, () => import(/* webpackIgnore: true */ /* @vite-ignore */ WS));

export interface Peer {
  request: IncomingMessage;
  /** Counts from 1. */
  number: number;
  memory: SocketMemory;
}

/** What the sockets share with the server's HTTP side. */
export interface SocketHost {
  /** Records and checks a request, and plays the script's next turn. */
  answer(body: JsonObject, text: string, peer: Peer): Promise<[Accepted, Played]>;
  refused(error: unknown): WireError;
}

const transmit = (ws: WebSocket, text: string): Promise<unknown> => new Promise((resolve) => ws.send(text, resolve));

function sendError(ws: WebSocket, { status, error }: WireError, headers?: Record<string, string>): void {
  ws.send(JSON.stringify({ type: 'error', status, error: { ...error, headers } }));
}

function eventsIn(sse: string): string[] {
  const events: string[] = [];
  createParser({ onEvent: ({ data }) => events.push(data) }).feed(`${sse}\n\n`);
  return events;
}

async function send(ws: WebSocket, accepted: Accepted, reply: Played): Promise<void> {
  const { status, error, headers, raw, fault, gapMs } = reply;
  if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
  if (status) return sendError(ws, errorOf(status, error?.message, error?.code), headers);
  if (raw && raw.sse === undefined) refuse('A WebSocket carries events. Give "raw" as {sse}.');
  if (!fault || reply.keep) accepted.commit?.(reply);
  const groups = raw
    ? eventsIn(raw.sse!).map((event) => [event])
    : accepted.frames(reply).map((frames) => eventsIn(frames.join('')));
  for (const [index, group] of (fault ? groups.slice(0, -1) : groups).entries()) {
    if (gapMs && index > 0) await sleep(gapMs, undefined, { ref: false });
    for (const event of group) await transmit(ws, event);
  }
  if (fault === 'cut') ws.terminate();
  if (fault === 'eof') ws.close();
}

export class MockSockets {
  readonly #host: SocketHost;
  readonly #open = new Map<Duplex, SocketMemory>();
  #count = 0;

  constructor(host: SocketHost) {
    this.#host = host;
  }

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const peer: Peer = { request, number: ++this.#count, memory: {} };
    this.#open.set(socket, peer.memory);
    socket.on('error', () => {}).on('close', () => this.#open.delete(socket));
    try {
      if (request.url!.split('?')[0] !== '/v1/responses') refuse(`No WebSocket at ${request.url}.`, 404);
      const { WebSocketServer } = await loadWs();
      new WebSocketServer({ noServer: true }).handleUpgrade(request, socket, head, (ws) => this.#serve(ws, peer));
    } catch (error) {
      socket.end(`HTTP/1.1 ${this.#host.refused(error).status} Refused\r\nconnection: close\r\n\r\n`);
    }
  }

  #serve(ws: WebSocket, peer: Peer): void {
    // Requests on one socket are answered in order.
    let queue = Promise.resolve();
    ws.on('error', () => {}).on('message', (data, isBinary) => {
      queue = queue
        .then(() => this.#handle(ws, isBinary ? refuse('Events must be text.') : (data as Buffer).toString(), peer))
        .catch((error: unknown) => sendError(ws, this.#host.refused(error)));
    });
  }

  async #handle(ws: WebSocket, text: string, peer: Peer): Promise<void> {
    const { type, ...body } = JSON.parse(text) as JsonObject;
    if (type !== 'response.create') refuse(`Unknown event type ${JSON.stringify(type)}.`);
    if ('stream' in body || 'background' in body) refuse("'stream' and 'background' are not used on a WebSocket.");
    await send(ws, ...(await this.#host.answer(body, text, peer)));
  }

  forget(): void {
    for (const memory of this.#open.values()) memory.last = undefined;
  }

  close(): void {
    for (const socket of this.#open.keys()) socket.destroy();
  }
}
