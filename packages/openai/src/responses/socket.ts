import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { JsonObject, ModelResponse } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { classifyError } from 'turnloop/model-kit';
import type { WebSocket } from 'ws';
import type { Attempt } from '../http/attempt.ts';
import type { Endpoint } from '../http/endpoint.ts';
import { connectionFailure, Failure, statusFailure, unfinished } from '../http/errors.ts';
import { httpFor } from '../http/node-transport.ts';
import { MAX_REPLY_LENGTH, parseObject, type ReplyReader } from '../http/exchange.ts';

/** On a socket, an event stands for what HTTP says with a status. */
function refusalIn(event: JsonObject): Failure | undefined {
  if (event.type !== 'error') return undefined;
  const { message, providerCode } = classifyError({ body: event });
  if (providerCode === 'websocket_connection_limit_reached')
    return new Failure(message, { providerCode, retryable: true, retryAfterMs: 0 });
  if (typeof event.status !== 'number') return undefined;
  const headers = new Headers(isObject(event.error) ? (event.error.headers as Record<string, string>) : undefined);
  return statusFailure({ status: event.status, header: (name) => headers.get(name) ?? undefined }, event);
}

function handshakeFailure({ statusCode, statusMessage, headers }: IncomingMessage): Failure {
  const advice =
    statusCode === 401 ? 'Check the API key' : 'If it has no WebSocket mode, remove the option "transport"';
  const reply = { status: statusCode!, header: (name: string) => headers[name]?.toString() };
  return statusFailure(reply, `${statusMessage}: the server refused the WebSocket. ${advice}.`);
}

/** One WebSocket to the Responses API. It carries one response at a time, and is not used again after a failure. */
export class ResponsesSocket {
  readonly openedAt: number = Date.now();
  readonly #ws: WebSocket;
  #tcp: Socket | undefined;
  #onText: ((text: string) => void) | undefined;
  #onPing: (() => void) | undefined;
  #onFailure: ((error: unknown) => void) | undefined;

  constructor(Client: typeof WebSocket, { url, headers }: Endpoint, onClose: () => void) {
    const address = new URL(url);
    address.pathname = `${url.pathname.replace(/\/$/, '')}/responses`;
    address.hash = '';
    this.#ws = new Client(address, {
      headers: { 'user-agent': 'turnloop', ...headers },
      // The global agent has Node's proxy settings.
      agent: httpFor(url).globalAgent,
      maxPayload: MAX_REPLY_LENGTH,
    })
      .on('upgrade', (reply) => (this.#tcp = reply.socket))
      .on('unexpected-response', (_request, reply) => this.close(handshakeFailure(reply)))
      .on('message', (data) => this.#onText?.((data as Buffer).toString()))
      .on('ping', () => this.#onPing?.())
      .on('error', (error) => this.close(connectionFailure(error)))
      .on('close', () => {
        this.close();
        onClose();
      });
  }

  get isOpen(): boolean {
    return this.#ws.readyState === this.#ws.OPEN;
  }

  close(reason: unknown = unfinished()): void {
    this.#onFailure?.(reason);
    this.#onText = this.#onPing = this.#onFailure = undefined;
    this.#ws.terminate();
  }

  exchange(body: Uint8Array, attempt: Attempt, reader: ReplyReader<ModelResponse>): Promise<ModelResponse> {
    const ws = this.#ws;
    return new Promise((resolve, reject) => {
      const take = (event: JsonObject): void => {
        const refusal = refusalIn(event);
        if (refusal) throw refusal;
        const response = reader.event(event);
        if (!response) return this.#pace(attempt);
        this.#onText = this.#onPing = this.#onFailure = undefined;
        // An idle socket must notice that it was closed, and must not keep the process alive.
        ws.resume();
        this.#tcp!.unref();
        resolve(response);
      };
      this.#onFailure = reject;
      this.#onPing = () => this.#pace(attempt);
      this.#onText = (text) => {
        try {
          take(reader.parse?.(text) ?? parseObject(text));
        } catch (error) {
          this.close(error);
        }
      };
      const send = (): void => ws.send(body, { binary: false });
      this.#tcp?.ref();
      if (this.isOpen) send();
      else ws.once('open', send);
    });
  }

  #pace(attempt: Attempt): void {
    if (this.#ws.isPaused) return;
    const behind = attempt.pace();
    if (!behind) return;
    this.#ws.pause();
    void behind.then(() => this.#ws.resume());
  }
}
