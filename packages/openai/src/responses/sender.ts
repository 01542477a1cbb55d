// Gets one response: by the shortest request that the server can follow, mended if the server refuses its history.
import type { Item, Model, ModelRequest, ModelResponse } from 'turnloop/core';
import { LIMITS } from 'turnloop/internal';
import { adaptRequests, type ReplyCheck, type Setting } from '../dialects/adapt.ts';
import type { Dialect } from '../dialects/servers.ts';
import { exchange } from '../http/exchange.ts';
import { BackgroundResponse } from './background.ts';
import { Chain, type Sender } from './chain.ts';
import { repairedInput } from './repair.ts';
import { ResponsesReader } from './reply.ts';
import { ResponsesRequests } from './request.ts';
import { SocketPool } from './socket-pool.ts';

interface Connection extends Setting {
  sockets: SocketPool | undefined;
  background: boolean;
  chains: boolean;
}

class ResponsesSender implements Sender {
  readonly #connection: Connection;
  readonly #check: ReplyCheck;
  readonly #requests: ResponsesRequests;
  readonly #chains = new WeakMap<readonly Item[], Chain>();

  constructor(connection: Connection, dialect: Dialect, check: ReplyCheck) {
    const { model, sockets, background } = connection;
    this.#connection = connection;
    this.#check = check;
    const fields = { type: sockets && 'response.create', model, background: background || undefined };
    this.#requests = new ResponsesRequests(dialect, fields);
  }

  respond(request: ModelRequest): Promise<ModelResponse> {
    const { endpoint, chains } = this.#connection;
    const started = request.pending?.id;
    if (started) return new BackgroundResponse(endpoint, request, this.#reader(request)).pickUp(started);
    if (request.previousResponseId ?? request.conversationId) return this.#sendOnServerState(request, 0);
    if (!chains) return this.send(request);
    if (!this.#chains.has(request.input)) this.#chains.set(request.input, new Chain(this));
    return this.#chains.get(request.input)!.respond(request);
  }

  holds(responseId: string, { settings }: ModelRequest): boolean {
    return settings.store !== false || (this.#connection.sockets?.holds(responseId) ?? false);
  }

  send(request: ModelRequest): Promise<ModelResponse> {
    return this.#sendOnce(request).catch((error: unknown) => {
      if (this.#requests.repair(request, error)) return this.send(request);
      throw error;
    });
  }

  #reader(request: ModelRequest): ResponsesReader {
    const { facts, background } = this.#connection;
    return new ResponsesReader(request, { mayHaveTags: !facts.isOpenAI, isBackground: background });
  }

  #sendOnce(request: ModelRequest): Promise<ModelResponse> {
    const { model, endpoint, sockets } = this.#connection;
    const body = this.#requests.encode(request);
    const reader = this.#reader(request);
    if (sockets) return sockets.send(body, request, reader);
    return new BackgroundResponse(endpoint, request, reader).start(() =>
      exchange(endpoint, { path: '/responses', body, model }, request, reader, (reply) => this.#check(request, reply)),
    );
  }

  async #sendOnServerState(request: ModelRequest, repairs: number): Promise<ModelResponse> {
    try {
      return await this.send(request);
    } catch (error) {
      const input = repairs < LIMITS.callsPerResponse ? repairedInput(request.input, error) : undefined;
      if (!input) throw error;
      return this.#sendOnServerState({ ...request, input }, repairs + 1);
    }
  }
}

export function connect(
  setting: Setting,
  ways: { isSocket: boolean; background: boolean; chains: boolean },
): Model['respond'] {
  const connection = { ...setting, ...ways, sockets: ways.isSocket ? new SocketPool(setting.endpoint) : undefined };
  return adaptRequests(setting, 'responses', (dialect, check) => {
    const sender = new ResponsesSender(connection, dialect, check);
    return (request) => sender.respond(request);
  });
}
