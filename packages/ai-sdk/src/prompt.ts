// History items as an AI SDK prompt.
import type {
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolResultOutput,
} from '@ai-sdk/provider';
import type { ContentPart, Item } from 'turnloop/core';
import { digest } from 'turnloop/internal';
import {
  type ChatTurn,
  isMedia,
  moveMedia,
  readableArguments,
  splitDataUrl,
  textOf,
  type ToolResult,
  toTurns,
  urlMediaType,
} from 'turnloop/model-kit';
import { ReasoningBinding } from './binding.ts';
import type { Profile } from './providers.ts';
import { type AiSdkModel, type AssistantPart, dataOf, fileData } from './spec.ts';

type UserPart = LanguageModelV4TextPart | LanguageModelV4FilePart;
type Reply = Extract<ChatTurn, { role: 'assistant' }>;

export interface Prompt {
  messages: LanguageModelV4Message[];
  /** What the reasoning in the reply is bound to, on a model that binds it. */
  prefix?: string;
}

const text = (content: string): LanguageModelV4TextPart => ({ type: 'text', text: content.toWellFormed() });
const lines = (parts: readonly ContentPart[]): string => parts.map((part) => part.text ?? '').join('\n');
/** Anthropic and Bedrock refuse a block of text that is blank. */
const isBlank = (part: AssistantPart): boolean => part.type === 'text' && part.text.trim() === '';

/** Dots stay, since the provider's package cuts the extension off at the first. */
const plainName = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z\d.()[\]-]+/g, ' ')
    .trim();

/** Follows one growing list of items, which already keeps the provider's rules for media and for the order of roles. */
export class PromptBuilder {
  readonly #model: AiSdkModel;
  readonly #profile: Profile;
  readonly #retellsCalls: boolean;
  readonly #messages: LanguageModelV4Message[] = [];
  readonly #binding: ReasoningBinding | undefined;
  readonly #ids = new Set<string>();
  /** The provider's own calls that have no result yet, by their ids. */
  readonly #unanswered = new Map<string, AssistantPart>();
  readonly #reasoning: AssistantPart[] = [];
  /** Parts that the provider would refuse. */
  readonly #withheld = new Set<AssistantPart>();
  #count = 0;

  /** With `retellsCalls`, calls and their results go as text. */
  constructor(model: AiSdkModel, profile: Profile, retellsCalls: boolean) {
    this.#model = model;
    this.#profile = profile;
    this.#retellsCalls = retellsCalls;
    this.#binding = profile.bindsReasoning ? new ReasoningBinding() : undefined;
  }

  /** `head` gives a digest of the instructions and the tools. */
  build(instructions: string | undefined, input: readonly Item[], head: () => string): Prompt {
    // The provider's own work keeps its place in the turn, as reasoning does.
    const added = input.slice(this.#count).map((item) => {
      return dataOf(item, this.#model)?.parts ? { ...item, type: 'reasoning' } : item;
    });
    this.#count = input.length;
    for (const turn of toTurns(added)) {
      if (turn.role === 'assistant') this.#addReply(turn);
      else {
        // A call of the provider's that the conversation has moved past will never be answered.
        for (const call of this.#unanswered.values()) this.#withheld.add(call);
        this.#unanswered.clear();
        this.#addUser(turn.content);
      }
    }

    const { stale, prefix } = this.#binding?.check(head(), this.#withheld) ?? {};
    const isSent = (part: AssistantPart): boolean => !this.#withheld.has(part) && !stale?.has(part);
    const messages = this.#messages.flatMap((message) => {
      if (message.role !== 'assistant' || message.content.every(isSent)) return message;
      const content = message.content.filter(isSent);
      return content.length > 0 ? { ...message, content } : [];
    });
    if (instructions?.trim()) messages.unshift({ role: 'system', content: instructions.toWellFormed() });
    return { messages, prefix };
  }

  /** Leaves out all the reasoning so far from now on. Gives false when there was none. */
  withholdReasoning(): boolean {
    const parts = this.#reasoning.splice(0);
    for (const part of parts) this.#withheld.add(part);
    return parts.length > 0;
  }

  #push(message: LanguageModelV4Message, prefixes?: ReadonlyMap<AssistantPart, string | undefined>): void {
    this.#messages.push(message);
    this.#binding?.add(message, prefixes);
  }

  #addUser(parts: readonly ContentPart[]): void {
    const { assistantFollowsResults, needsText } = this.#profile;
    if (assistantFollowsResults && this.#messages.at(-1)?.role === 'tool')
      this.#push({ role: 'assistant', content: [text('Noted.')] });
    const content = this.#userParts(parts);
    if (content.length === 0) content.push(text('[Empty]'));
    else if (needsText && !content.some((part) => part.type === 'text')) content.push(text('[See the attachment.]'));
    this.#push({ role: 'user', content });
  }

  #userParts(parts: readonly ContentPart[]): UserPart[] {
    return parts.map((part) => this.#userPart(part)).filter((part) => !isBlank(part));
  }

  #userPart(part: ContentPart): UserPart {
    if (!isMedia(part)) return text(part.text ?? `[Content that cannot be shown to you: ${part.type}]`);
    const source = (part.image_url ?? part.file_data ?? part.file_url) as string;
    const inline = splitDataUrl(source);
    const name = (part.filename as string | undefined)?.toWellFormed();
    return {
      type: 'file',
      data: fileData(this.#model, inline?.base64 ?? new URL(source)),
      mediaType: inline?.mediaType ?? urlMediaType(part),
      filename: name && this.#profile.plainFileNames ? plainName(name) : name,
    };
  }

  /** Anthropic wants each id to be unique in the whole conversation. */
  #idOf({ call_id }: Item): string {
    const given = call_id ?? '';
    const isUsable = this.#profile.callIds.test(given) && !this.#ids.has(given);
    const id = isUsable ? given : digest(`${this.#ids.size} ${given}`).slice(0, 9);
    this.#ids.add(id);
    return id;
  }

  /** A filter or a summary may have taken the call that a result of the provider's answers. */
  #isPaired(part: AssistantPart): boolean {
    if (part.type === 'tool-call') this.#unanswered.set(part.toolCallId, part);
    return part.type !== 'tool-result' || this.#unanswered.delete(part.toolCallId);
  }

  #assistantParts(item: Item, toolCallId: string | undefined): AssistantPart[] {
    const data = dataOf(item, this.#model);
    const providerOptions = data?.metadata;
    if (toolCallId) {
      const input = readableArguments(item);
      if (this.#retellsCalls) return [text(`[I called the tool ${item.name} with ${JSON.stringify(input)}]`)];
      return [{ type: 'tool-call', toolCallId, toolName: item.name!, input, providerOptions }];
    }
    if (item.type !== 'reasoning') return [{ ...text(textOf(item.content)), providerOptions }];
    if (!data?.parts) return data ? [{ type: 'reasoning', text: textOf(item.summary), providerOptions }] : [];
    if (typeof item.result !== 'string' || !this.#profile.takesOwnFiles)
      return data.parts.filter((it) => this.#isPaired(it));
    return [
      { type: 'file', mediaType: item.media_type as string, data: fileData(this.#model, item.result), providerOptions },
    ];
  }

  #addReply(turn: Reply): void {
    const ids = new Map(turn.items.filter((it) => it.type === 'function_call').map((it) => [it, this.#idOf(it)]));
    const content: AssistantPart[] = [];
    const prefixes = new Map<AssistantPart, string | undefined>();
    // Claude sends the space between two cited passages as a block of its own, which goes back with the next text.
    let gap = '';
    for (const item of turn.items) {
      const data = dataOf(item, this.#model);
      for (const part of [...(data?.before ?? []), ...this.#assistantParts(item, ids.get(item))]) {
        if (!isBlank(part)) content.push(gap && part.type === 'text' ? { ...part, text: gap + part.text } : part);
        gap = part.type === 'text' && isBlank(part) && content.at(-1)?.type === 'text' ? gap + part.text : '';
        if (part.type === 'reasoning') prefixes.set(part, data?.prefix);
      }
    }
    this.#reasoning.push(...prefixes.keys());
    if (content.length > 0) this.#push({ role: 'assistant', content }, prefixes);
    if (turn.results.length === 0) return;
    if (!this.#retellsCalls) return this.#addResults(turn.results, ids);
    const heading = ({ name }: Item): ContentPart => ({
      type: 'input_text',
      text: `[The result of the tool ${name}. It is not from the user.]`,
    });
    this.#addUser(turn.results.flatMap(({ call, content: parts }) => [heading(call), ...parts]));
  }

  #output(content: readonly ContentPart[]): LanguageModelV4ToolResultOutput {
    if (content.some(isMedia)) return { type: 'content', value: this.#userParts(content) };
    const value = lines(content).toWellFormed();
    return { type: 'text', value: this.#profile.needsText && !value.trim() ? '[Empty]' : value };
  }

  #addResults(given: readonly ToolResult[], ids: ReadonlyMap<Item, string>): void {
    const { mediaInResults } = this.#profile;
    const hasFile = given.some(({ content }) => content.some((part) => part.type === 'input_file'));
    const staysWhole = mediaInResults === 'all' || (mediaInResults === 'images' && !hasFile);
    const { results, media } = staysWhole ? { results: given, media: [] } : moveMedia(given);
    const content = results.map(({ call, content: parts }) => ({
      type: 'tool-result' as const,
      toolCallId: ids.get(call)!,
      toolName: call.name!,
      output: this.#output(parts),
    }));
    this.#push({ role: 'tool', content });
    if (media.length > 0) this.#addUser(media);
  }
}
