// An AI SDK result, whole or streamed, as a response.
import type {
  LanguageModelV4Content,
  LanguageModelV4CustomPart,
  LanguageModelV4GenerateResult,
  LanguageModelV4Reasoning,
  LanguageModelV4StreamPart,
  LanguageModelV4Text,
} from '@ai-sdk/provider';
import { type Item, type ModelResponse, type ModelStream, ProviderError } from 'turnloop/core';
import { assistantMessage, isMessage, LIMITS } from 'turnloop/internal';
import { type AiSdkData, type AiSdkModel, originOf, readUsage, reasonOf } from './spec.ts';

type Result = Omit<LanguageModelV4GenerateResult, 'warnings'>;
type Block = LanguageModelV4Text | LanguageModelV4Reasoning;

const INCOMPLETE = new Map([
  ['length', 'max_output_tokens'],
  ['content-filter', 'content_filter'],
]);

/** A stream that never ends must not fill the memory. */
const MAX_LENGTH = 5 * LIMITS.argumentsLength;
/** It opens each of Anthropic's streams, and is never sent back. */
const STREAM_MARKER = 'anthropic.message_start';

export const cutShort = ({ provider }: AiSdkModel): ProviderError =>
  new ProviderError(`${provider}: The stream ended before the response was complete.`, { provider, retryable: true });

function toItem(
  part: LanguageModelV4Content,
  model: AiSdkModel,
  before: LanguageModelV4CustomPart[] = [],
): Item | undefined {
  const metadata = part.providerMetadata;
  const data = { ...(metadata && { metadata }), ...(before.length > 0 && { before }) };
  const aiSdk: AiSdkData = { origin: originOf(model), ...data };
  const marked = (item: Item): Item =>
    Object.keys(data).length > 0 || item.type === 'reasoning' ? { ...item, provider_data: { aiSdk } } : item;
  switch (part.type) {
    case 'text':
      return part.text ? marked(assistantMessage(part.text)) : undefined;
    case 'reasoning':
      return marked({ type: 'reasoning', summary: part.text ? [{ type: 'summary_text', text: part.text }] : [] });
    case 'tool-call': {
      const { toolCallId: call_id, toolName: name, input, providerExecuted } = part;
      const call = { type: 'function_call', call_id, name, arguments: input.trim() || '{}', status: 'completed' };
      return providerExecuted ? undefined : marked(call);
    }
    default:
      return undefined;
  }
}

/** Parts that only their provider understands are not items. They travel with the next one. */
function toItems(content: readonly LanguageModelV4Content[], model: AiSdkModel): Item[] {
  let before: LanguageModelV4CustomPart[] = [];
  return content.flatMap((part): Item[] => {
    if (part.type === 'custom' && part.kind !== STREAM_MARKER)
      before.push({ type: 'custom', kind: part.kind, providerOptions: part.providerMetadata });
    const item = toItem(part, model, before);
    if (item) before = [];
    return item ? [item] : [];
  });
}

export function toResponse(result: Result, model: AiSdkModel): ModelResponse {
  const { provider } = model;
  const reason = reasonOf(result.finishReason);
  if (reason === 'interrupted') throw cutShort(model);
  if (reason === 'error') throw new ProviderError(`${provider}: The response failed.`, { provider, failed: true });
  const items = toItems(result.content, model);
  // A provider may single out the answer among drafts.
  const answer = result.structuredOutputText;
  const drafted = (item: Item): Item => (isMessage(item) ? { ...item, phase: 'commentary' } : item);
  return {
    id: result.response?.id,
    items: answer ? [...items.map(drafted), assistantMessage(answer)] : items,
    usage: readUsage(result.usage),
    incomplete: INCOMPLETE.get(reason),
  };
}

/** Gathers a stream's parts into the result that a plain call would have given. */
export class StreamReader {
  readonly #model: AiSdkModel;
  readonly #stream: ModelStream;
  readonly #content: LanguageModelV4Content[] = [];
  readonly #open = new Map<string, Block>();
  #id: string | undefined;
  #length = 0;

  constructor(model: AiSdkModel, stream: ModelStream) {
    this.#model = model;
    this.#stream = stream;
    stream.push({ type: 'response_started' });
  }

  /** Gives the response at the last part. */
  read(part: LanguageModelV4StreamPart): ModelResponse | undefined {
    if ('delta' in part && (this.#length += part.delta.length) > MAX_LENGTH) {
      const { provider } = this.#model;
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
      case 'custom':
        this.#content.push(part);
        this.#announce(part);
        break;
      case 'response-metadata':
        this.#id = part.id ?? this.#id;
        break;
      case 'error':
        throw part.error;
      case 'finish': {
        // Providers write a last part even when the connection closed early. It then has no reason and no usage.
        const { finishReason, usage } = part;
        const hasNoReason = /^(unknown|other)$/.test(reasonOf(finishReason)) && !finishReason.raw;
        if (hasNoReason && readUsage(usage).outputTokens === 0) throw cutShort(this.#model);
        return toResponse({ content: this.#content, finishReason, usage, response: { id: this.#id } }, this.#model);
      }
      default:
    }
    return undefined;
  }

  #readBlock(
    part: Extract<LanguageModelV4StreamPart, { type: `${Block['type']}-${'start' | 'delta' | 'end'}` }>,
  ): void {
    const type = part.type.startsWith('text') ? 'text' : 'reasoning';
    const key = `${type} ${part.id}`;
    const block = this.#open.get(key) ?? ({ type, text: '' } as Block);
    if (!this.#open.has(key)) {
      this.#open.set(key, block);
      this.#content.push(block);
    }
    // A signature may come with any part of its block.
    for (const [provider, fields] of Object.entries(part.providerMetadata ?? {})) {
      const earlier = block.providerMetadata;
      block.providerMetadata = { ...earlier, [provider]: { ...earlier?.[provider], ...fields } };
    }
    if ('delta' in part && part.delta) {
      block.text += part.delta;
      this.#stream.push({ type: type === 'text' ? 'output_text_delta' : 'reasoning_delta', delta: part.delta });
    }
    if (!part.type.endsWith('-end')) return;
    this.#open.delete(key);
    this.#announce(block);
  }

  #announce(part: LanguageModelV4Content): void {
    const item = toItem(part, this.#model);
    if (item) this.#stream.push({ type: 'output_item_done', item });
  }
}
