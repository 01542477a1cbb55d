import type { Item, ModelRequest, ModelResponse } from 'turnloop/core';
import { importPeer } from 'turnloop/internal';
import { isCall } from 'turnloop/model-kit';
import type { WebSocket } from 'ws';
import { Attempt } from '../http/attempt.ts';
import type { Endpoint } from '../http/endpoint.ts';
import { concat } from '../http/transport.ts';
import type { ResponsesReader } from './reply.ts';
import { ResponsesSocket } from './socket.ts';

const IDLE_MS = 300_000;
const MAX_IDLE = 256;
/** The server ends a socket after 60 minutes, so a request does not start on one that is close to that. */
const MAX_AGE_MS = 50 * 60_000;
/** A bundler would fail on a literal name, for everyone who has not installed this optional peer. */
const WS: string = 'ws';

const loadWs = (): Promise<{ WebSocket: typeof WebSocket }> =>
  importPeer("transport: 'websocket'", WS, () => import(/* webpackIgnore: true */ /* @vite-ignore */ WS));

interface Idle {
  responseId: string | undefined;
  /** Its run is busy with tools and will come back, so no other run takes it. */
  isAwaited: boolean;
  timer: ReturnType<typeof setTimeout>;
}

/** A model's WebSockets. The server keeps the last response of each in memory, so a run stays on its own. */
export class SocketPool {
  readonly #endpoint: Endpoint;
  /** Longest idle first. */
  readonly #idle = new Map<ResponsesSocket, Idle>();
  /** The socket that each growing history last used. */
  readonly #lastUsed = new WeakMap<readonly Item[], ResponsesSocket>();
  #Client: typeof WebSocket | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  holds(responseId: string): boolean {
    return this.#find((idle) => idle.responseId === responseId) !== undefined;
  }

  async send(body: readonly Uint8Array[], request: ModelRequest, reader: ResponsesReader): Promise<ModelResponse> {
    this.#endpoint.checkKey();
    this.#Client ??= (await loadWs()).WebSocket;
    request.signal.throwIfAborted();
    const socket = this.#take(request);
    const attempt = new Attempt(this.#endpoint, request, () => socket.close());
    try {
      const response = await socket.exchange(concat(body), attempt, reader);
      this.#keep(socket, response);
      return response;
    } catch (error) {
      throw attempt.explain(error);
    } finally {
      attempt.close();
    }
  }

  #find(test: (idle: Idle, socket: ResponsesSocket) => boolean): ResponsesSocket | undefined {
    const oldest = Date.now() - MAX_AGE_MS;
    for (const [socket, idle] of this.#idle)
      if (test(idle, socket) && socket.isOpen && socket.openedAt > oldest) return socket;
    return undefined;
  }

  #take({ input, previousResponseId: previous }: ModelRequest): ResponsesSocket {
    const own = this.#find((idle, it) => (previous ? idle.responseId === previous : it === this.#lastUsed.get(input)));
    const socket: ResponsesSocket =
      own ??
      this.#find((idle) => !idle.isAwaited) ??
      new ResponsesSocket(this.#Client!, this.#endpoint, () => this.#remove(socket));
    this.#remove(socket);
    this.#lastUsed.set(input, socket);
    return socket;
  }

  #keep(socket: ResponsesSocket, { id, items }: ModelResponse): void {
    const timer = setTimeout(() => this.#drop(socket), IDLE_MS).unref();
    this.#idle.set(socket, { responseId: id, isAwaited: items.some(isCall), timer });
    if (this.#idle.size > MAX_IDLE) this.#drop(this.#idle.keys().next().value!);
  }

  #remove(socket: ResponsesSocket): void {
    clearTimeout(this.#idle.get(socket)?.timer);
    this.#idle.delete(socket);
  }

  #drop(socket: ResponsesSocket): void {
    this.#remove(socket);
    socket.close();
  }
}
