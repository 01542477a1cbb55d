import { isMessage, type Item, textOf } from './items.ts';
import { isSearchOutput } from './kinds/search.ts';

const isAnswer = (item: Item): boolean => isMessage(item) && item.role === 'assistant' && item.phase !== 'commentary';

/** The messages that answer, among one response's items. Commentary, and what is said before a hosted call, do not. */
export function answersIn(items: readonly Item[]): Item[] {
  const last = items.findLastIndex(isAnswer);
  if (last < 0) return [];
  const isWork = (item: Item): boolean => !isMessage(item) && item.type !== 'reasoning' && item.type !== 'compaction';
  // The model has yet to read what a search or a program gave it.
  if (items.slice(last + 1).some((item) => isSearchOutput(item) || item.type === 'program_output')) return [];
  const before = items.slice(0, last + 1);
  return before.slice(before.findLastIndex(isWork) + 1).filter(isAnswer);
}

export function answerOf(items: readonly Item[]): string | undefined {
  const messages = answersIn(items);
  return messages.length > 0 ? messages.map((message) => textOf(message.content)).join('') : undefined;
}
