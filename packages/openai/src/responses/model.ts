import type { Model, ModelFeatures, ModelRequest, ModelResponse } from 'turnloop/core';
import { checkOptions, is, LIMITS, NATIVE_FEATURES } from 'turnloop/internal';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { post } from '../http/post.ts';
import { repairedInput } from './repair.ts';
import { ResponsesReader } from './reply.ts';
import { encodeRequest } from './request.ts';

export interface ResponsesOptions extends ConnectionOptions {
  /** Corrects what is assumed from the model's name, as for an Azure deployment: `{toolSearch: 'native'}`. */
  features?: Partial<ModelFeatures>;
}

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
  checkOptions('openaiResponses', options, { ...CONNECTION_RULES, features: is.object });
  const endpoint = new Endpoint(options);
  const features = options.features ? { ...featuresOf(name), ...options.features } : featuresOf(name);
  const send = (request: ModelRequest): Promise<ModelResponse> =>
    post(endpoint, '/responses', encodeRequest(name, request), request, new ResponsesReader(request.stream));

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
    respond: async (request) =>
      (request.previousResponseId ?? request.conversationId) ? sendOnServerState(request, 0) : send(request),
  };
}
