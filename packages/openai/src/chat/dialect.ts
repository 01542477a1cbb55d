// Replies are read the same way for every server. Only requests need to know whose server it is.
import type { Item } from 'turnloop/core';
import type { JsonObject } from 'turnloop/internal';

export type ChatDialect = 'openai' | 'deepseek' | 'gemini' | 'mistral' | 'ollama';

export const DIALECTS: readonly ChatDialect[] = ['openai', 'deepseek', 'gemini', 'mistral', 'ollama'];

export function guessDialect(model: string, url: URL): ChatDialect {
  if (url.port === '11434') return 'ollama';
  if (
    url.hostname.endsWith('mistral.ai') ||
    /^(mistralai\/|open-)?(mi[sx]|minis|magis|codes|devs|pix)tral/i.test(model)
  )
    return 'mistral';
  if (url.hostname.endsWith('deepseek.com') || /^deepseek-(chat|reasoner|v\d)/.test(model)) return 'deepseek';
  return url.hostname.endsWith('googleapis.com') && model.includes('gemini') ? 'gemini' : 'openai';
}

/** One model on one server. */
export interface ChatTarget {
  model: string;
  origin: string;
  dialect: ChatDialect;
}

export const acceptsId = ({ dialect }: ChatTarget, id: string): boolean =>
  dialect === 'mistral' ? /^[a-zA-Z0-9]{9}$/.test(id) : /^[\w-]{1,40}$/.test(id);

/** Where a server writes reasoning text, and so where it goes back. `thinking` is a part of `content`. */
export type ReasoningField = 'reasoning_content' | 'reasoning' | 'thinking';

/** An item's `provider_data.chat`. */
export interface ChatData {
  /** History that is passed in as input has no origin in the journal, so the data names its own. */
  origin: string;
  field?: ReasoningField;
  /** Fields to put back on the assistant message, and on the call. */
  message?: JsonObject;
  call?: JsonObject;
}

export function dataOf(item: Item, { origin }: ChatTarget): ChatData | undefined {
  const data = item.provider_data?.chat as ChatData | undefined;
  return data?.origin === origin ? data : undefined;
}

export function withData(item: Item, target: ChatTarget, data: Omit<ChatData, 'origin'>): Item {
  return { ...item, provider_data: { chat: { origin: target.origin, ...dataOf(item, target), ...data } } };
}
