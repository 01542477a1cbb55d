import type { Item, Model, ModelFeatures, ModelRequest, ModelResponse } from 'turnloop/core';
import { checkOptions, configError, is, LIMITS, NATIVE_FEATURES, type Rules } from 'turnloop/internal';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { post } from '../http/post.ts';
import { Chain } from './chain.ts';
import { lacksReasoning, repairedInput } from './repair.ts';
import { ResponsesReader } from './reply.ts';
import { encodeRequest, markReasoningCut } from './request.ts';
import { SocketPool } from './socket-pool.ts';

export interface ResponsesOptions extends ConnectionOptions {
  /** Corrects what is assumed from the model's name, as for an Azure deployment: `{toolSearch: 'native'}`. */
  features?: Partial<ModelFeatures>;
  /**
   * Sends only a turn's new items, with `previous_response_id`, and the full history whenever the server cannot follow.
   * Over HTTP it needs stored responses, so `store: false` turns it off. Default: on for a WebSocket, else off.
   */
  chain?: boolean;
  /** `'websocket'` keeps a connection open for each run, and can chain with `store: false`. It needs `ws`. */
  transport?: 'http' | 'websocket';
}

const RULES: Rules<ResponsesOptions> = {
  ...CONNECTION_RULES,
  features: is.object,
  chain: is.boolean,
  transport: is.oneOf('http', 'websocket'),
};

const WITHOUT_SEARCH: ModelFeatures = { ...NATIVE_FEATURES, toolSearch: 'emulated' };

/** Namespaces and tool search came with gpt-5.4. Emulation works on any other model. */
function featuresOf(name: string): ModelFeatures {
  const [, major = 0, minor = 0] =
    /(?:^|[/.])gpt-(\d)(?:\.(\d+))?(?!\d)/.exec(name)?.map((part) => Number(part ?? 0)) ?? [];
  return major > 5 || (major === 5 && minor >= 4) ? NATIVE_FEATURES : WITHOUT_SEARCH;
}

/** A model on OpenAI's Responses API, or on any server that speaks it. */
export function openaiResponses(name: string, options: ResponsesOptions = {}): Model {
  checkOptions('openaiResponses', { name }, { name: is.text }, ['name']);
  checkOptions('openaiResponses', options, RULES);
  const isSocket = options.transport === 'websocket';
  if (isSocket && options.client)
    throw configError('A "client" sends over HTTP. For a WebSocket, pass baseURL, apiKey and headers instead.');
  const endpoint = new Endpoint(options);
  const features = options.features ? { ...featuresOf(name), ...options.features } : featuresOf(name);
  const sockets = isSocket ? new SocketPool(endpoint) : undefined;
  const chains = (options.chain ?? isSocket) ? new WeakMap<readonly Item[], Chain>() : undefined;

  const sendOnce = (request: ModelRequest): Promise<ModelResponse> => {
    const body = encodeRequest(name, request, isSocket);
    return (
      sockets?.send(body, request) ??
      post(endpoint, '/responses', body, request, new ResponsesReader(request.stream, request.tools))
    );
  };
  const send = (request: ModelRequest): Promise<ModelResponse> =>
    sendOnce(request).catch((error: unknown) => {
      if (!lacksReasoning(error)) throw error;
      markReasoningCut(request);
      return sendOnce(request);
    });
  const holds = (responseId: string, { settings }: ModelRequest): boolean =>
    settings.store !== false || (sockets?.holds(responseId) ?? false);

  async function respond(request: ModelRequest): Promise<ModelResponse> {
    if (request.previousResponseId ?? request.conversationId) return sendOnServerState(request, 0);
    if (!chains) return send(request);
    if (!chains.has(request.input)) chains.set(request.input, new Chain({ send, holds }));
    return chains.get(request.input)!.respond(request);
  }

  async function sendOnServerState(request: ModelRequest, repairs: number): Promise<ModelResponse> {
    try {
      return await send(request);
    } catch (error) {
      const input = repairs < LIMITS.callsPerResponse ? repairedInput(request.input, error) : undefined;
      if (!input) throw error;
      return sendOnServerState({ ...request, input }, repairs + 1);
    }
  }

  return {
    name,
    provider: 'openai',
    // Emulated calls carry ids that their native forms would not accept.
    origin: `responses:${endpoint.url.host}${features.toolSearch === 'native' ? '' : ':emulated'}`,
    features,
    maxRetries: options.maxRetries,
    retryDelayMs: options.retryDelayMs,
    respond,
  };
}
