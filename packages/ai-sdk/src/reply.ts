// An AI SDK result, whole or streamed, as a response.
import type {
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4Reasoning,
  LanguageModelV4StreamPart,
  LanguageModelV4Text,
} from '@ai-sdk/provider';
import { type Item, type ModelResponse, type ModelStream, ProviderError, type TokenUsage } from 'turnloop/core';
import { LIMITS } from 'turnloop/internal';
import { assistantMessage, isMessage, ThinkTags } from 'turnloop/model-kit';
import { isSummary, ItemReader } from './items.ts';
import { type Profile, STOP_REASONS } from './providers.ts';
import { type AiSdkModel, readUsage, reasonOf, warningText } from './spec.ts';

type Result = LanguageModelV4GenerateResult;
type Block = LanguageModelV4Text | LanguageModelV4Reasoning;
type BlockPart = Extract<LanguageModelV4StreamPart, { type: `${Block['type']}-${'start' | 'delta' | 'end'}` }>;

/** The request that a reply answers. */
export interface Exchange {
  model: AiSdkModel;
  profile: Profile;
  prefix: string | undefined;
}

const INCOMPLETE = new Map([
  ['length', 'max_output_tokens'],
  ['content-filter', 'content_filter'],
]);

/** A stream that never ends must not fill the memory. */
const MAX_LENGTH = 5 * LIMITS.argumentsLength;

export const cutShort = ({ provider }: Profile, usage?: TokenUsage): ProviderError =>
  new ProviderError(`${provider}: The stream ended before the response was complete.`, {
    provider,
    retryable: true,
    usage,
  });

function checkEnding({ finishReason }: Result, usage: TokenUsage, profile: Profile): void {
  const { provider } = profile;
  const { raw: providerCode } = finishReason;
  const reason = reasonOf(finishReason);
  const details = { provider, providerCode, usage };
  if (reason === 'interrupted') throw cutShort(profile, usage);
  if (STOP_REASONS.overflow.test(providerCode ?? ''))
    throw new ProviderError(`${provider}: The reply filled the context window.`, { ...details, contextOverflow: true });
  const isMalformed = STOP_REASONS.malformed.test(providerCode ?? '');
  if (reason !== 'error' && !isMalformed) return;
  // Version 2 does not give the provider's reason, and Gemini has only this one for an error.
  const retryable = isMalformed || (!providerCode && provider.startsWith('gcp.'));
  const message = `${provider}: The response failed${providerCode ? ` (${providerCode})` : ''}.`;
  throw new ProviderError(message, { ...details, failed: true, retryable });
}

function withoutThinkTags(content: readonly LanguageModelV4Content[]): readonly LanguageModelV4Content[] {
  const at = content.findIndex((part) => part.type === 'text');
  const first = content[at];
  if (first?.type !== 'text') return content;
  const tags = new ThinkTags();
  tags.add(first.text);
  const { thought: reasoning, answer: text } = tags.finish();
  const thought = reasoning.trim() ? [{ type: 'reasoning' as const, text: reasoning.trim() }] : [];
  return content.toSpliced(at, 1, ...thought, { ...first, text });
}

export function toResponse(result: Result, { model, profile, prefix }: Exchange): ModelResponse {
  const usage = readUsage(result.usage, result.providerMetadata);
  checkEnding(result, usage, profile);
  const reader = new ItemReader(model, prefix);
  for (const part of profile.thinkTags ? withoutThinkTags(result.content) : result.content) reader.read(part);
  const continues = STOP_REASONS.paused.test(result.finishReason.raw ?? '') || reader.isUnfinished;
  const items = reader.finish(continues);
  // A provider may single out the answer among drafts.
  const answer = result.structuredOutputText;
  const drafted = (item: Item): Item => (isMessage(item) ? { ...item, phase: 'commentary' } : item);
  return {
    id: result.response?.id,
    items: answer ? [...items.map(drafted), assistantMessage(answer)] : items,
    usage,
    incomplete: INCOMPLETE.get(reasonOf(result.finishReason)),
    continues: continues || undefined,
    warnings: result.warnings?.map(warningText),
  };
}

/** Gathers a stream's parts into the result that a plain call would have given. */
export class StreamReader {
  readonly #exchange: Exchange;
  readonly #stream: ModelStream;
  readonly #content: LanguageModelV4Content[] = [];
  readonly #open = new Map<string, Block>();
  /** Makes the items that are announced on the way. Those of the response are made at the end, in their true order. */
  readonly #announcer: ItemReader;
  /** The first block of text, which may hold reasoning. */
  #first: { block: Block; tags: ThinkTags } | undefined;
  #warnings: Result['warnings'] = [];
  #id: string | undefined;
  #length = 0;

  constructor(exchange: Exchange, stream: ModelStream) {
    this.#exchange = exchange;
    this.#stream = stream;
    this.#announcer = new ItemReader(exchange.model, exchange.prefix);
    stream.push({ type: 'response_started' });
  }

  /** Gives the response at the last part. */
  read(part: LanguageModelV4StreamPart): ModelResponse | undefined {
    const { profile } = this.#exchange;
    if ('delta' in part && (this.#length += part.delta.length) > MAX_LENGTH) {
      const { provider } = profile;
      const message = `${provider}: The reply exceeds the limit of ${MAX_LENGTH} characters. Set maxOutputTokens.`;
      throw new ProviderError(message, { provider });
    }
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        this.#readBlock(part);
        break;
      case 'tool-call':
      case 'tool-result':
      case 'file':
      case 'reasoning-file':
      case 'source':
      case 'custom':
        this.#content.push(part);
        this.#announce(part);
        break;
      case 'stream-start':
        this.#warnings = part.warnings;
        break;
      case 'response-metadata':
        this.#id = part.id ?? this.#id;
        break;
      case 'error':
        throw part.error;
      case 'finish': {
        // Providers write a last part even when the connection closed early. It then has no reason and no usage.
        const usage = readUsage(part.usage, part.providerMetadata);
        const hasNoReason = /^(unknown|other)$/.test(reasonOf(part.finishReason)) && !part.finishReason.raw;
        if (hasNoReason && usage.outputTokens === 0) throw cutShort(profile, usage);
        const result = { ...part, content: this.#content, warnings: this.#warnings, response: { id: this.#id } };
        return toResponse(result, this.#exchange);
      }
      default:
    }
    return undefined;
  }

  #readBlock(part: BlockPart): void {
    const type = part.type.startsWith('text') ? 'text' : 'reasoning';
    const key = `${type} ${part.id}`;
    const block = this.#open.get(key) ?? ({ type, text: '' } as Block);
    if (!this.#open.has(key)) {
      this.#open.set(key, block);
      this.#content.push(block);
      if (type === 'text' && this.#exchange.profile.thinkTags)
        this.#first ??= { block, tags: new ThinkTags(this.#stream) };
    }
    // A signature may come with any part of its block.
    for (const [provider, fields] of Object.entries(part.providerMetadata ?? {})) {
      const earlier = block.providerMetadata;
      block.providerMetadata = { ...earlier, [provider]: { ...earlier?.[provider], ...fields } };
    }
    if ('citations' in part && block.type === 'text') block.citations = part.citations;

    const delta = 'delta' in part ? part.delta : '';
    const isEnd = part.type.endsWith('-end');
    const tags = this.#first?.block === block && !isSummary(block.providerMetadata) ? this.#first.tags : undefined;
    block.text += delta;
    if (tags) tags.add(delta);
    else if (delta && !isSummary(block.providerMetadata))
      this.#stream.push({ type: type === 'text' ? 'output_text_delta' : 'reasoning_delta', delta });
    if (!isEnd) return;
    tags?.finish();
    this.#open.delete(key);
    for (const it of tags ? withoutThinkTags([block]) : [block]) this.#announce(it);
  }

  #announce(part: LanguageModelV4Content): void {
    const item = this.#announcer.read(part);
    if (item) this.#stream.push({ type: 'output_item_done', item: { ...item } });
  }
}
