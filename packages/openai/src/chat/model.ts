import { type Item, type Model, type ModelRequest, type ModelResponse, ProviderError } from 'turnloop/core';
import { checkOptions, FUNCTIONS_ONLY, is, type Rules } from 'turnloop/internal';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { post } from '../http/post.ts';
import { type ChatDialect, DIALECTS, guessDialect } from './dialect.ts';
import { ChatReader } from './reply.ts';
import { ChatRequests } from './request.ts';

export interface ChatOptions extends ConnectionOptions {
  /** Whose rules requests follow. By default it is told from the address and the model's name. */
  dialect?: ChatDialect;
  /** The most tools that the server takes in one request. Default 128, which is OpenAI's limit. */
  maxTools?: number;
  /** Further fields for every request to this model. One that is `undefined` is left out. */
  providerOptions?: Record<string, unknown>;
}

const RULES: Rules<ChatOptions> = {
  ...CONNECTION_RULES,
  dialect: is.oneOf(...DIALECTS),
  maxTools: is.integer(1),
  providerOptions: is.object,
};

/** A model on any server that speaks Chat Completions, such as vLLM, Ollama, OpenRouter or OpenAI's own. */
export function openaiChat(name: string, options: ChatOptions = {}): Model {
  checkOptions('openaiChat', { name }, { name: is.text }, ['name']);
  const {
    dialect,
    maxTools = 128,
    providerOptions,
    maxRetries,
    retryDelayMs,
  } = checkOptions('openaiChat', options, RULES);
  const endpoint = new Endpoint(options);
  const { host } = endpoint.url;
  // A router serves many makers' models at one address, and they cannot read each other's signatures.
  const origin = `chat:${host}:${name}`;
  const target = { model: name, origin, dialect: dialect ?? guessDialect(name, endpoint.url) };
  // Mistral's own server reports usage unasked, and refuses fields that it does not know.
  const fields = host.endsWith('mistral.ai') ? { stream_options: undefined, ...providerOptions } : providerOptions;
  const requests = new ChatRequests(target, fields);
  const corrections = new WeakMap<readonly Item[], { at: number; note: string }>();

  async function respond(request: ModelRequest): Promise<ModelResponse> {
    const { input } = request;
    const correction = corrections.get(input);
    const body = requests.encode(request, correction?.at === input.length ? correction.note : undefined);
    try {
      return await post(endpoint, '/chat/completions', body, request, new ChatReader(target, request.stream));
    } catch (error) {
      if (!(error instanceof ProviderError) || error.providerCode !== 'tool_use_failed') throw error;
      // Groq checks the model's calls itself and fails the request over a bad one. The next attempt says what was wrong.
      const { message, provider, status, providerCode, requestId } = error;
      const problem = message.slice(message.indexOf(' ') + 1);
      const note = `[Runtime note] Your last reply was refused, and no tool ran. ${problem}`;
      corrections.set(input, { at: input.length, note });
      throw new ProviderError(message, { provider, status, providerCode, requestId, retryable: true, failed: !status });
    }
  }

  return { name, provider: 'openai', origin, features: FUNCTIONS_ONLY, maxTools, maxRetries, retryDelayMs, respond };
}
