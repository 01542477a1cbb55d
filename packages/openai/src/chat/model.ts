import { type Item, type Model, ProviderError } from 'turnloop/core';
import { checkOptions, FUNCTIONS_ONLY, is, type Rules } from 'turnloop/internal';
import { adaptRequests, type ReplyCheck } from '../dialects/adapt.ts';
import { factsOf } from '../dialects/models.ts';
import { DIALECT_NAMES, type DialectName } from '../dialects/servers.ts';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { exchange } from '../http/exchange.ts';
import { ChatReader } from './reply.ts';
import { ChatRequests } from './request.ts';
import type { ChatTarget } from './target.ts';

export interface ChatOptions extends ConnectionOptions {
  /** Whose rules requests follow. By default it is told from the address and the model's name. */
  dialect?: DialectName;
  /** The most tools that the server takes in one request. Default 128, which is OpenAI's limit. */
  maxTools?: number;
  /** Further fields for every request to this model. One that is `undefined` is left out. */
  providerOptions?: Record<string, unknown>;
}

const RULES: Rules<ChatOptions> = {
  ...CONNECTION_RULES,
  dialect: is.oneOf(...DIALECT_NAMES),
  maxTools: is.integer(1),
  providerOptions: is.object,
};

/** Groq and Gemini check the model's calls themselves, and fail the request over a bad one. */
const BAD_CALL_CODES = ['tool_use_failed', 'malformed_function_call'];

function connect(endpoint: Endpoint, target: ChatTarget, requests: ChatRequests, check: ReplyCheck): Model['respond'] {
  const corrections = new WeakMap<readonly Item[], { at: number; note: string }>();
  return async (request) => {
    const { input } = request;
    const correction = corrections.get(input);
    const body = requests.encode(request, correction?.at === input.length ? correction.note : undefined);
    try {
      const message = { path: '/chat/completions', body, model: target.model };
      const reader = new ChatReader(target, request.stream);
      return await exchange(endpoint, message, request, reader, (reply) => check(request, reply));
    } catch (error) {
      if (!(error instanceof ProviderError) || !BAD_CALL_CODES.includes(error.providerCode!)) throw error;
      // The next attempt says what was wrong.
      const { message, provider, status, providerCode, requestId, usage } = error;
      const problem = message.slice(message.indexOf(' ') + 1);
      const note = `[Runtime note] Your last reply was refused, and no tool ran. ${problem}`;
      corrections.set(input, { at: input.length, note });
      const details = { provider, status, providerCode, requestId, usage };
      throw new ProviderError(message, { ...details, retryable: true, failed: !status });
    }
  };
}

/**
 * A model on any server that speaks Chat Completions, such as vLLM, llama.cpp, Ollama, OpenRouter or OpenAI's own.
 *
 * @example
 * const model = openaiChat('qwen3', { baseURL: 'http://127.0.0.1:11434/v1', apiKey: 'unused' });
 */
export function openaiChat(name: string, options: ChatOptions = {}): Model {
  checkOptions('openaiChat', { name }, { name: is.text }, ['name']);
  const { maxTools = 128, providerOptions, maxRetries, retryDelayMs } = checkOptions('openaiChat', options, RULES);
  const endpoint = new Endpoint(options);
  const { url } = endpoint;
  // A router serves many makers' models at one address, and they cannot read each other's signatures.
  const origin = `chat:${url.host}:${name}`;
  const facts = factsOf(name, url);
  // Mistral's own server reports usage unasked, and refuses fields that it does not know.
  const fields = url.host.endsWith('mistral.ai') ? { stream_options: undefined, ...providerOptions } : providerOptions;
  const respond = adaptRequests({ model: name, facts, url, api: 'chat', named: options.dialect }, (dialect, check) => {
    const target = { model: name, origin, facts, dialect };
    return connect(endpoint, target, new ChatRequests(target, fields), check);
  });
  return { name, provider: 'openai', origin, features: FUNCTIONS_ONLY, maxTools, maxRetries, retryDelayMs, respond };
}
