// The model that a conversation is with, and the private data that goes back to it alone.
import type { Item, JsonObject } from 'turnloop/core';
import type { ModelFacts } from '../dialects/models.ts';
import type { Dialect } from '../dialects/servers.ts';

/** One model on one server. */
export interface ChatTarget {
  model: string;
  origin: string;
  facts: ModelFacts;
  dialect: Dialect;
}

/** Where a server writes reasoning text, and so where it goes back. `thinking` is a part of `content`, and `tags` its start. */
export type ReasoningField = 'reasoning_content' | 'reasoning' | 'thinking' | 'tags';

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
