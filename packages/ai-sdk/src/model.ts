import type { LanguageModelV4, LanguageModelV4CallOptions } from '@ai-sdk/provider';
import pTimeout from 'p-timeout';
import {
  type Item,
  type Model,
  type ModelRequest,
  type ModelResponse,
  type ModelStream,
  ProviderError,
  type RetryOptions,
} from 'turnloop/core';
import { checkOptions, configError, FUNCTIONS_ONLY, is, isObject, type Rules } from 'turnloop/internal';
import { callOptions } from './call-options.ts';
import { toProviderError } from './errors.ts';
import { PromptBuilder } from './prompt.ts';
import { cutShort, StreamReader, toResponse } from './reply.ts';
import { type AiSdkModel, originOf } from './spec.ts';

export interface AiSdkOptions extends RetryOptions {
  /** The AI SDK's options for every request to this model, keyed by provider: `{anthropic: {thinking: …}}`. */
  providerOptions?: Record<string, Record<string, unknown>>;
  /** How long a request that is not streamed may take. Default 600,000. */
  timeoutMs?: number;
  /** How long a stream may stay silent before it is tried again. Default 120,000. */
  stallTimeoutMs?: number;
  /** The most tools that the provider takes in one request. By default there is no limit. */
  maxTools?: number;
}

const RULES: Rules<AiSdkOptions> = {
  providerOptions: is.object,
  timeoutMs: is.integer(1, 2 ** 31 - 1),
  stallTimeoutMs: is.integer(1, 2 ** 31 - 1),
  maxTools: is.integer(1),
  maxRetries: is.integer(0, 100),
  retryDelayMs: is.integer(0),
};

/** Waits for the provider, until it has been silent too long or the run is stopped. */
type Wait = <T>(work: PromiseLike<T>) => Promise<T>;

function checkModel(model: unknown): void {
  if (!isObject(model) || typeof model.doStream !== 'function' || typeof model.doGenerate !== 'function')
    throw configError(
      "fromAiSdk takes a language model, such as anthropic('claude-sonnet-4-5'), not a name or a provider.",
    );
  if (!/^v[234]$/.test(String(model.specificationVersion))) {
    throw configError(
      `fromAiSdk knows versions v2 to v4 of the AI SDK's model interface, and this model has ${String(model.specificationVersion)}. ` +
        'Install a provider package for AI SDK 5, 6 or 7.',
    );
  }
}

async function readStream(
  model: LanguageModelV4,
  call: LanguageModelV4CallOptions,
  stream: ModelStream,
  wait: Wait,
): Promise<ModelResponse> {
  const parts = (await wait(model.doStream(call))).stream.getReader();
  const reader = new StreamReader(model, stream);
  try {
    for (let next = await wait(parts.read()); !next.done; next = await wait(parts.read())) {
      const response = reader.read(next.value);
      if (response) return response;
      await stream.ready();
    }
    throw cutShort(model);
  } catch (error) {
    throw toProviderError(model.provider, error, true);
  } finally {
    // A stream that is read to its end leaves its connection fit for the next turn, but that is not waited for.
    pTimeout(parts.read(), { milliseconds: 1_000 })
      .catch(() => {})
      .then(() => parts.cancel())
      .catch(() => {});
  }
}

/** Makes a language model of the AI SDK a turnloop model, which brings Anthropic, Gemini, Bedrock and others. */
export function fromAiSdk(given: AiSdkModel, options: AiSdkOptions = {}): Model {
  checkModel(given);
  const {
    timeoutMs = 600_000,
    stallTimeoutMs = 120_000,
    providerOptions,
    ...limits
  } = checkOptions('fromAiSdk', options, RULES);
  const model = given as LanguageModelV4;
  const { provider } = model;
  const prompts = new WeakMap<readonly Item[], PromptBuilder>();

  async function respond(request: ModelRequest): Promise<ModelResponse> {
    const { input, signal, stream } = request;
    const [milliseconds, option] = stream ? [stallTimeoutMs, 'stallTimeoutMs'] : [timeoutMs, 'timeoutMs'];
    const controller = new AbortController();
    const fallback = (): never => {
      const message = `${provider}: The server sent nothing for ${milliseconds} ms. If it needs longer, raise ${option}.`;
      throw new ProviderError(message, { provider, retryable: true });
    };
    const wait: Wait = (work) => pTimeout(work, { milliseconds, signal, fallback });
    if (!prompts.has(input)) prompts.set(input, new PromptBuilder(model));
    const prompt = prompts.get(input)!.build(request.instructions, input);
    const call = { ...callOptions(request, providerOptions), prompt, abortSignal: controller.signal };
    try {
      signal.throwIfAborted();
      return stream
        ? await readStream(model, call, stream, wait)
        : toResponse(await wait(model.doGenerate(call)), model);
    } catch (error) {
      controller.abort();
      signal.throwIfAborted();
      throw toProviderError(provider, error, false);
    }
  }

  return { name: model.modelId, provider, origin: originOf(model), features: FUNCTIONS_ONLY, ...limits, respond };
}
