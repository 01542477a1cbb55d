// Versions 2, 3 and 4 of the AI SDK's model interface. The adapter speaks version 4; this file has what differs.
import type {
  LanguageModelV2,
  LanguageModelV2FinishReason,
  LanguageModelV2Usage,
  LanguageModelV3,
  LanguageModelV4,
  LanguageModelV4Message,
  LanguageModelV4FinishReason,
  LanguageModelV4Usage,
  SharedV4FileData,
  SharedV4ProviderMetadata,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import type { Item, TokenUsage } from 'turnloop/core';

export type AiSdkModel = LanguageModelV2 | LanguageModelV3 | LanguageModelV4;
export type AnyUsage = LanguageModelV2Usage | LanguageModelV4Usage;
export type AnyFinishReason = LanguageModelV2FinishReason | LanguageModelV4FinishReason;

export const originOf = ({ provider, modelId }: AiSdkModel): string => `ai-sdk:${provider}:${modelId}`;

/** Before version 4, a file's data is bare base64 or a bare URL. */
export function fileData(model: AiSdkModel, data: string | URL): SharedV4FileData {
  if (model.specificationVersion !== 'v4') return data as never;
  return typeof data === 'string' ? { type: 'data', data } : { type: 'url', url: data };
}

export const reasonOf = (reason: AnyFinishReason): string => (typeof reason === 'string' ? reason : reason.unified);

const isSplit = (usage: AnyUsage): usage is LanguageModelV4Usage => typeof usage.inputTokens === 'object';

export function readUsage(usage: AnyUsage, metadata: SharedV4ProviderMetadata | undefined): TokenUsage {
  if (isSplit(usage)) {
    const { inputTokens: input, outputTokens: output } = usage;
    return {
      inputTokens: input.total || 0,
      outputTokens: output.total || 0,
      cachedInputTokens: input.cacheRead || undefined,
      cacheWriteTokens: input.cacheWrite || undefined,
      reasoningTokens: output.reasoning || undefined,
    };
  }
  // In version 2, Anthropic and Bedrock leave both kinds of cached token out of the input, and report writes apart.
  const bedrock = metadata?.bedrock?.usage as { cacheWriteInputTokens?: number } | undefined;
  const written = Number(metadata?.anthropic?.cacheCreationInputTokens ?? bedrock?.cacheWriteInputTokens ?? 0);
  const apart = metadata?.anthropic || metadata?.bedrock ? (usage.cachedInputTokens ?? 0) + written : 0;
  return {
    inputTokens: (usage.inputTokens || 0) + apart,
    outputTokens: usage.outputTokens || 0,
    cachedInputTokens: usage.cachedInputTokens || undefined,
    cacheWriteTokens: written || undefined,
    reasoningTokens: usage.reasoningTokens || undefined,
  };
}

/** Every version's kinds of warning have some of these fields. */
export function warningText(warning: object): string {
  const { type, feature, setting, tool, details, message } = warning as Record<string, string | undefined>;
  const subject = feature ?? setting ?? (tool as { name?: string } | undefined)?.name;
  const heading = subject && `${subject} (${type?.replace(/-.*/, '')})`;
  return [heading, details ?? message].filter(Boolean).join(': ');
}

export type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];

/** An item's `provider_data.aiSdk`: what the provider said about a part, such as its signature. */
export interface AiSdkData {
  /** History that is passed in as input has no origin in the journal, so the data names its own. */
  origin: string;
  metadata?: SharedV4ProviderOptions;
  /** Parts that came before the item, which only their provider understands. */
  before?: AssistantPart[];
  /** What goes back to the provider for an item that is its own work, such as a search that it ran. */
  parts?: AssistantPart[];
  /** On reasoning, a digest of all that came before it in its request. */
  prefix?: string;
  /** The provider paused its turn after this item, and goes on when it gets the turn back as it is. */
  paused?: boolean;
}

export function dataOf(item: Item, model: AiSdkModel): AiSdkData | undefined {
  const data = item.provider_data?.aiSdk as AiSdkData | undefined;
  return data?.origin === originOf(model) ? data : undefined;
}
