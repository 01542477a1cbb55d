// Versions 2, 3 and 4 of the AI SDK's model interface. The adapter speaks version 4; this file has what differs.
import type {
  LanguageModelV2,
  LanguageModelV2FinishReason,
  LanguageModelV2Usage,
  LanguageModelV3,
  LanguageModelV4,
  LanguageModelV4CustomPart,
  LanguageModelV4FinishReason,
  LanguageModelV4Usage,
  SharedV4FileData,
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

export function readUsage(usage: AnyUsage): TokenUsage {
  const [input, output, cached, reasoning] = isSplit(usage)
    ? [usage.inputTokens.total, usage.outputTokens.total, usage.inputTokens.cacheRead, usage.outputTokens.reasoning]
    : [usage.inputTokens, usage.outputTokens, usage.cachedInputTokens, usage.reasoningTokens];
  return {
    inputTokens: input || 0,
    outputTokens: output || 0,
    cachedInputTokens: cached || undefined,
    reasoningTokens: reasoning || undefined,
  };
}

/** An item's `provider_data.aiSdk`: what the provider said about a part, such as its signature. */
export interface AiSdkData {
  /** History that is passed in as input has no origin in the journal, so the data names its own. */
  origin: string;
  metadata?: SharedV4ProviderOptions;
  /** Parts that came before the item, which only their provider understands. */
  before?: LanguageModelV4CustomPart[];
}

export function dataOf(item: Item, model: AiSdkModel): AiSdkData | undefined {
  const data = item.provider_data?.aiSdk as AiSdkData | undefined;
  return data?.origin === originOf(model) ? data : undefined;
}
