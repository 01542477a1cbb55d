import type { LanguageModelV4ProviderTool } from '@ai-sdk/provider';
import {
  FUNCTIONS_ONLY,
  type Item,
  type Model,
  type ModelRequest,
  type ModelResponse,
  ProviderError,
  type RetryOptions,
} from 'turnloop/core';
import { checkOptions, configError, digest, is, isObject, rule, type Rules } from 'turnloop/internal';
import { withRules } from 'turnloop/model-kit';
import { attempt } from './attempt.ts';
import { type PromptCache, withCaching } from './caching.ts';
import { callOptions, mayAct } from './call-options.ts';
import { unrepeatable } from './errors.ts';
import { PromptBuilder } from './prompt.ts';
import { profileOf, REFUSED_REASONING } from './providers.ts';
import { type AiSdkModel, dataOf, originOf } from './spec.ts';

export interface AiSdkOptions extends RetryOptions {
  /** The AI SDK's options for every request to this model, keyed by provider: `{anthropic: {thinking: …}}`. */
  providerOptions?: Record<string, Record<string, unknown>>;
  /** Tools that the provider runs itself, by name: `{web_search: anthropic.tools.webSearch_20250305()}`. */
  providerTools?: Record<string, object>;
  /**
   * Prompt caching, for providers that have to be asked. It is on for Claude. `false` turns it off, and `true` turns it
   * on for a Bedrock model that is not known to have it, such as an inference profile's ARN.
   */
  promptCache?: boolean | { ttl: '5m' | '1h' };
  /** How long a request that is not streamed may take. Default 600,000. */
  timeoutMs?: number;
  /** How long a stream may stay silent before it is tried again. Default 120,000. */
  stallTimeoutMs?: number;
  /** The most tools that the provider takes in one request. By default there is no limit. */
  maxTools?: number;
}

const isPromptCache = (value: unknown): value is PromptCache =>
  typeof value === 'boolean' || /^\{"ttl":"(5m|1h)"\}$/.test(JSON.stringify(value));

const RULES: Rules<AiSdkOptions> = {
  providerOptions: is.object,
  providerTools: is.object,
  promptCache: rule("true, false, {ttl: '5m'} or {ttl: '1h'}", isPromptCache),
  timeoutMs: is.integer(1, 2 ** 31 - 1),
  stallTimeoutMs: is.integer(1, 2 ** 31 - 1),
  maxTools: is.integer(1),
  maxRetries: is.integer(0, 100),
  retryDelayMs: is.integer(0),
};

/** What is kept from turn to turn for one history. */
interface Conversation {
  /** By whether calls go as text. */
  builders: Map<boolean, PromptBuilder>;
  /** Providers repeat a warning with every reply. */
  warned: Set<string>;
}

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

function toProviderTool([name, tool]: [string, object]): LanguageModelV4ProviderTool {
  if (isObject(tool) && String(tool.type).startsWith('provider') && tool.isProviderExecuted !== false && !tool.execute)
    return { type: tool.type, id: tool.id, name, args: tool.args ?? {} } as LanguageModelV4ProviderTool;
  throw configError(
    `fromAiSdk: providerTools.${name} is not a tool that the provider runs, such as anthropic.tools.webSearch_20250305(). ` +
      'Give the agent a functionTool instead.',
  );
}

/**
 * Makes a language model of the AI SDK a turnloop model, which brings Anthropic, Gemini, Bedrock and others.
 *
 * @example
 * const claude = fromAiSdk(anthropic('claude-sonnet-4-6'));
 * const agent = Agent.builder('support').model(claude).build();
 */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  checkModel(model);
  const {
    timeoutMs = 600_000,
    stallTimeoutMs = 120_000,
    providerOptions,
    providerTools = {},
    promptCache,
    ...limits
  } = checkOptions('fromAiSdk', options, RULES);
  const profile = profileOf(model);
  const hosted = Object.entries(providerTools).map(toProviderTool);
  const conversations = new WeakMap<readonly Item[], Conversation>();

  async function send(request: ModelRequest): Promise<ModelResponse> {
    const { input, instructions } = request;
    if (!conversations.has(input)) conversations.set(input, { builders: new Map(), warned: new Set() });
    const { builders, warned } = conversations.get(input)!;
    const settings = callOptions(request, providerOptions, hosted, profile);
    const retellsCalls = Boolean(profile.callsNeedTools) && (!settings.tools || settings.toolChoice?.type === 'none');
    if (!builders.has(retellsCalls)) builders.set(retellsCalls, new PromptBuilder(model, profile, retellsCalls));
    const builder = builders.get(retellsCalls)!;
    const head = (): string => digest(JSON.stringify([instructions, settings.tools, settings.responseFormat]));
    const { messages, prefix } = builder.build(instructions, input, head);
    const call = withCaching({ ...settings, prompt: messages }, profile, promptCache);
    try {
      const response = await attempt(call, { model, profile, prefix }, request, { timeoutMs, stallTimeoutMs });
      return { ...response, warnings: response.warnings?.filter((it) => !warned.has(it) && warned.add(it)) };
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      // Reasoning can also be bound to what cannot be seen from here, such as the account.
      if (error.status === 400 && REFUSED_REASONING.test(error.message) && builder.withholdReasoning())
        return send(request);
      throw error.retryable && !error.unprocessed && mayAct(settings) ? unrepeatable(error) : error;
    }
  }

  const { provider, media, tools, output } = profile;
  const endsWithUser = (last: Item): boolean => !dataOf(last, model)?.paused;
  const respond = withRules({ media, tools, output, oneSystemMessage: true, startsWithUser: true, endsWithUser }, send);
  return {
    name: model.modelId,
    provider,
    origin: originOf(model),
    features: FUNCTIONS_ONLY,
    mayAct: mayAct({ tools: hosted, providerOptions }) || undefined,
    ...limits,
    respond,
  };
}
