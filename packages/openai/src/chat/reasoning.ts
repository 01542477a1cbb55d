import type { Item, JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { stringOf } from './calls.ts';
import { type ChatTarget, type ReasoningField, withData } from './target.ts';

/** The text of a `content` or `thinking` field, which is a string or a list of parts. */
export const textIn = (content: unknown): string =>
  Array.isArray(content)
    ? content.map((part) => (isObject(part) ? stringOf(part.text) : '')).join('')
    : stringOf(content);

/** Gathers a reply's reasoning from whichever field the server uses. */
export class Reasoning {
  #text = '';
  #field: ReasoningField | undefined;
  readonly #details: JsonObject[] = [];

  /** Gives the new text. Servers that fill several fields put the same text in each. */
  add(delta: JsonObject, isWhole: boolean): string {
    const details = Array.isArray(delta.reasoning_details) ? delta.reasoning_details.filter(isObject) : [];
    const parts = Array.isArray(delta.content) ? delta.content.filter(isObject) : [];
    const texts: [ReasoningField | undefined, string][] = [
      ['reasoning_content', stringOf(delta.reasoning_content)],
      ['reasoning', stringOf(delta.reasoning)],
      ['thinking', parts.map((part) => textIn(part.thinking)).join('')],
      [undefined, details.map((detail) => stringOf(detail.text ?? detail.summary)).join('')],
    ];
    const [field, text = ''] = texts.find(([, it]) => it) ?? [];
    for (const detail of details) if (isWhole || !this.#merge(detail)) this.#details.push({ ...detail });
    this.#field ??= field;
    this.#text += text;
    return text;
  }

  /** Reasoning that came in tags, at the start of the text. */
  addTagged(thought: string): void {
    if (this.#text || !thought.trim()) return;
    this.#field = 'tags';
    this.#text = thought;
  }

  /** A block's text streams in pieces and ends with its signature. Encrypted blocks come whole. */
  #merge(detail: JsonObject): boolean {
    const last = this.#details.at(-1);
    if (!last || last.type !== detail.type || last.index !== detail.index || detail.data) return false;
    if (last.signature && (detail.text || detail.signature)) return false;
    const pieces = ['text', 'summary'].filter((key) => key in last || key in detail);
    const joined = Object.fromEntries(pieces.map((key) => [key, stringOf(last[key]) + stringOf(detail[key])]));
    const filled = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
    this.#details[this.#details.length - 1] = { ...last, ...filled, ...joined };
    return true;
  }

  toItems(target: ChatTarget): Item[] {
    const hasDetails = this.#details.length > 0;
    if (!this.#text && !hasDetails) return [];
    const item = { type: 'reasoning', summary: this.#text ? [{ type: 'summary_text', text: this.#text }] : [] };
    const data = { ...(this.#field && { field: this.#field }) };
    return [withData(item, target, hasDetails ? { ...data, message: { reasoning_details: this.#details } } : data)];
  }
}
