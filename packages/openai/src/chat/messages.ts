// History items as Chat Completions messages.
import type { ContentPart, Item, JsonObject } from 'turnloop/core';
import { digest } from 'turnloop/internal';
import {
  type ChatTurn,
  isMessage,
  moveMedia,
  readableArguments,
  textOf,
  toTurns,
  unreadableMedia,
} from 'turnloop/model-kit';
import { GrowingList } from '../http/body.ts';
import { type ChatTarget, dataOf } from './target.ts';

/** Gemini wants a signature on each turn's first call. Google gives this one for calls that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

const text = (content: string): JsonObject => ({ type: 'text', text: content });
const lines = (parts: readonly ContentPart[]): string => parts.map((part) => part.text ?? '').join('\n');

function filePart(part: ContentPart): JsonObject {
  const { filename, file_data, file_id } = part;
  if (typeof file_data === 'string') return { type: 'file', file: { filename, file_data } };
  return file_id ? { type: 'file', file: { file_id } } : text(unreadableMedia(part));
}

function userPart(part: ContentPart): JsonObject {
  if (part.type === 'input_file') return filePart(part);
  if (part.type !== 'input_image') return part.text === undefined ? part : text(part.text);
  if (!part.image_url) return text(unreadableMedia(part));
  const detail = part.detail === 'original' ? 'high' : (part.detail ?? undefined);
  return { type: 'image_url', image_url: { url: part.image_url, detail } };
}

/** Plain text goes as a string, which is all that some servers take. */
function userMessage(content: readonly ContentPart[]): JsonObject {
  const parts = content.map(userPart) as ContentPart[];
  return { role: 'user', content: parts.every((part) => part.type === 'text') ? lines(parts) : parts };
}

function spoken({ content }: Item): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((part) => part.text ?? (part.refusal as string | undefined) ?? '').join('');
}

/** Follows one growing list of items. */
export class MessageEncoder {
  readonly #list = new GrowingList();
  readonly #target: ChatTarget;
  readonly #ids = new Set<string>();
  #count = 0;
  #lastRole: unknown;

  constructor(target: ChatTarget) {
    this.#target = target;
  }

  encode(input: readonly Item[]): Uint8Array {
    for (const turn of toTurns(input.slice(this.#count))) this.#add(turn);
    this.#count = input.length;
    return this.#list.bytes;
  }

  #push(message: JsonObject): void {
    if (
      this.#target.dialect.needsReplyAfterResult &&
      this.#lastRole === 'tool' &&
      /^(user|system)$/.test(message.role as string)
    )
      this.#list.push([{ role: 'assistant', content: 'Noted.' }]);
    this.#lastRole = message.role;
    this.#list.push([message]);
  }

  #add(turn: ChatTurn): void {
    if (turn.role !== 'assistant')
      return this.#push(
        turn.role === 'user' ? userMessage(turn.content) : { role: 'system', content: lines(turn.content) },
      );
    const ids = new Map(turn.items.filter((it) => it.type === 'function_call').map((it) => [it, this.#idOf(it)]));
    const message = this.#assistantMessage(turn.items, ids);
    if (message) this.#push(message);
    const { results, media } = moveMedia(turn.results);
    for (const { call, content } of results)
      this.#push({ role: 'tool', tool_call_id: ids.get(call), content: lines(content) });
    if (media.length > 0) this.#push(userMessage(media));
  }

  /** The server's own ids go back as they came. Those of other models are replaced where it would refuse them. */
  #idOf(call: Item): string {
    let id = call.call_id ?? '';
    const { callIds, checksEveryId } = this.#target.dialect;
    const isOwn = dataOf(call, this.#target)?.call?.id === id;
    if (checksEveryId ? this.#ids.has(id) || !callIds.test(id) : !isOwn && !callIds.test(id))
      id = digest(`${this.#ids.size} ${id}`).slice(0, 9);
    this.#ids.add(id);
    return id;
  }

  #call(item: Item, id: string): JsonObject {
    const given = item.arguments as string;
    const readable = readableArguments(item);
    const args = readable.invalid_arguments === given || !/^\s*\{/.test(given) ? JSON.stringify(readable) : given;
    return {
      ...dataOf(item, this.#target)?.call,
      id,
      type: 'function',
      function: { name: item.name, arguments: args },
    };
  }

  #assistantMessage(items: readonly Item[], ids: ReadonlyMap<Item, string>): JsonObject | undefined {
    const { dialect } = this.#target;
    const said = items.filter(isMessage).map(spoken).filter(Boolean).join('\n\n');
    if (!said && ids.size === 0) return undefined;
    const message: JsonObject = { role: 'assistant', content: said || null };
    for (const item of items) {
      const data = dataOf(item, this.#target);
      Object.assign(message, data?.message);
      if (data?.field === 'thinking')
        message.content = [{ type: 'thinking', thinking: [text(textOf(item.summary))] }, ...(said ? [text(said)] : [])];
      else if (data?.field === 'tags') message.content = `<think>${textOf(item.summary)}</think>\n\n${said}`;
      else if (data?.field) message[data.field] = textOf(item.summary);
    }
    if (ids.size === 0) return message;
    const calls = [...ids].map(([item, id]) => this.#call(item, id));
    if (dialect.needsBesideCalls === 'reasoning_content') message.reasoning_content ??= '';
    if (dialect.needsBesideCalls === 'thought_signature' && !message.extra_content)
      calls[0]!.extra_content ??= UNSIGNED;
    return { ...message, tool_calls: calls };
  }
}
