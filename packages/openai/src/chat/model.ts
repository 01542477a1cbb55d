import { FUNCTIONS_ONLY, type Model } from 'turnloop/core';
import { checkOptions, is, type Rules } from 'turnloop/internal';
import { factsOf } from '../dialects/models.ts';
import { DIALECT_NAMES, type DialectName } from '../dialects/servers.ts';
import { CONNECTION_RULES, type ConnectionOptions, Endpoint } from '../http/endpoint.ts';
import { connect } from './sender.ts';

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
  const setting = { model: name, facts, endpoint, named: options.dialect };
  const respond = connect(setting, origin, fields);
  return { name, provider: 'openai', origin, features: FUNCTIONS_ONLY, maxTools, maxRetries, retryDelayMs, respond };
}
