// History items as an AI SDK prompt.
import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolResultOutput,
} from '@ai-sdk/provider';
import type { ContentPart, Item } from 'turnloop/core';
import { digest, textOf } from 'turnloop/internal';
import {
  type ChatTurn,
  isMedia,
  moveMedia,
  readableArguments,
  splitDataUrl,
  toTurns,
  unreadableMedia,
} from 'turnloop/model-kit';
import { type AiSdkModel, dataOf, fileData } from './spec.ts';

type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];
type UserPart = LanguageModelV4TextPart | LanguageModelV4FilePart;

/** Providers that take images and files in a tool's result. Others would show the model their base64 as text. */
const RICH_RESULTS = /anthropic|bedrock/;

const lines = (parts: readonly ContentPart[]): string => parts.map((part) => part.text ?? '').join('\n');
/** Anthropic and Bedrock refuse a block of text that is blank. */
const isBlank = (part: AssistantPart): boolean => part.type === 'text' && part.text.trim() === '';

/** Follows one growing list of items. */
export class PromptBuilder {
  readonly #model: AiSdkModel;
  readonly #messages: LanguageModelV4Message[] = [];
  readonly #ids = new Set<string>();
  #count = 0;

  constructor(model: AiSdkModel) {
    this.#model = model;
  }

  build(instructions: string | undefined, input: readonly Item[]): LanguageModelV4Message[] {
    for (const turn of toTurns(input.slice(this.#count))) {
      if (turn.role === 'assistant') this.#addReply(turn);
      else if (turn.role === 'user') this.#addUser(turn.content);
      else this.#addSystem(lines(turn.content));
    }
    this.#count = input.length;
    return instructions ? [{ role: 'system', content: instructions }, ...this.#messages] : [...this.#messages];
  }

  /** Several providers take system messages only at the start. */
  #addSystem(content: string): void {
    if ((this.#messages.at(-1)?.role ?? 'system') === 'system') this.#messages.push({ role: 'system', content });
    else this.#messages.push({ role: 'user', content: [{ type: 'text', text: `[System message] ${content}` }] });
  }

  #addUser(parts: readonly ContentPart[]): void {
    const content = this.#userParts(parts);
    this.#messages.push({ role: 'user', content: content.length > 0 ? content : [{ type: 'text', text: '[Empty]' }] });
  }

  #userParts(parts: readonly ContentPart[]): UserPart[] {
    return parts.map((part) => this.#userPart(part)).filter((part) => !isBlank(part));
  }

  #userPart(part: ContentPart): UserPart {
    if (!isMedia(part)) return { type: 'text', text: part.text ?? '' };
    const source = (part.image_url ?? part.file_data ?? part.file_url ?? '') as string;
    const inline = splitDataUrl(source);
    const data = inline?.base64 ?? (/^https?:/.test(source) && URL.canParse(source) ? new URL(source) : undefined);
    if (data === undefined) return { type: 'text', text: unreadableMedia(part) };
    const mediaType = inline?.mediaType ?? (part.type === 'input_image' ? 'image/*' : 'application/pdf');
    return {
      type: 'file',
      data: fileData(this.#model, data),
      mediaType,
      filename: part.filename as string | undefined,
    };
  }

  /** Anthropic wants each id to be plain, and unique in the whole conversation. */
  #idOf({ call_id }: Item): string {
    const given = call_id ?? '';
    const id = /^[\w-]+$/.test(given) && !this.#ids.has(given) ? given : `call_${digest(`${this.#ids.size} ${given}`)}`;
    this.#ids.add(id);
    return id;
  }

  #assistantParts(item: Item, toolCallId: string | undefined): AssistantPart[] {
    const data = dataOf(item, this.#model);
    const providerOptions = data?.metadata;
    if (toolCallId)
      return [{ type: 'tool-call', toolCallId, toolName: item.name!, input: readableArguments(item), providerOptions }];
    if (item.type !== 'reasoning') return [{ type: 'text', text: textOf(item.content), providerOptions }];
    return data ? [{ type: 'reasoning', text: textOf(item.summary), providerOptions }] : [];
  }

  #output(content: readonly ContentPart[]): LanguageModelV4ToolResultOutput {
    if (content.some(isMedia)) return { type: 'content', value: this.#userParts(content) };
    return { type: 'text', value: lines(content) };
  }

  #addReply(turn: Extract<ChatTurn, { role: 'assistant' }>): void {
    const ids = new Map(turn.items.filter((it) => it.type === 'function_call').map((it) => [it, this.#idOf(it)]));
    const said = turn.items
      .flatMap((item) => [...(dataOf(item, this.#model)?.before ?? []), ...this.#assistantParts(item, ids.get(item))])
      .filter((it) => !isBlank(it));
    if (said.length > 0) this.#messages.push({ role: 'assistant', content: said });

    const isRich = this.#model.specificationVersion === 'v4' && RICH_RESULTS.test(this.#model.provider);
    const { results, media } = isRich ? { results: turn.results, media: [] } : moveMedia(turn.results);
    const content = results.map(({ call, content: parts }) => ({
      type: 'tool-result' as const,
      toolCallId: ids.get(call)!,
      toolName: call.name!,
      output: this.#output(parts),
    }));
    if (content.length > 0) this.#messages.push({ role: 'tool', content });
    if (media.length > 0) this.#addUser(media);
  }
}
