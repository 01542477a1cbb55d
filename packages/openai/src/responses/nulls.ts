// Servers write null for what they have nothing to say about, and OpenAI refuses some of those nulls as input.
import type { ContentPart, Item } from 'turnloop/core';
import { isMessage } from 'turnloop/model-kit';

const hasNull = (part: ContentPart | null): boolean =>
  part === null ||
  part.annotations === null ||
  part.logprobs === null ||
  (Array.isArray(part.annotations) && part.annotations.includes(null));

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value.filter((it) => it !== null) : []);

function mendPart(part: ContentPart): ContentPart {
  if (!hasNull(part)) return part;
  return { ...part, annotations: listOf(part.annotations), ...(part.logprobs === null && { logprobs: [] }) };
}

/** The item with empty lists in place of null ones, and no null within a list. It is the same item if it had none. */
export function withoutNulls(item: Item): Item {
  if (item.type === 'reasoning' && item.summary === null) return { ...item, summary: [] };
  if (!isMessage(item) || !Array.isArray(item.content) || !item.content.some(hasNull)) return item;
  return { ...item, content: (listOf(item.content) as ContentPart[]).map(mendPart) };
}
