import { isMessage, type Item, textOf } from './items.ts';
import { isSearchOutput } from './kinds/search.ts';

const isAnswer = (item: Item): boolean => item.role === 'assistant' && isMessage(item) && item.phase !== 'commentary';
/** A file with a `media_type` is a part of what the model said, and no call of its. */
const isWork = (item: Item): boolean =>
  !isMessage(item) && item.type !== 'reasoning' && item.type !== 'compaction' && !item.media_type;

/** The messages that answer, among one response's items. Commentary, and what is said before a hosted call, do not. */
export function answersIn(items: readonly Item[]): Item[] {
  const answers: Item[] = [];
  for (let at = items.length - 1; at >= 0; at--) {
    const item = items[at]!;
    if (isAnswer(item)) answers.push(item);
    // With no answer after it, the model has yet to read what a search or a program gave it.
    else if (answers.length > 0 ? isWork(item) : isSearchOutput(item) || item.type === 'program_output') break;
  }
  return answers.reverse();
}

export function answerOf(items: readonly Item[]): string | undefined {
  const messages = answersIn(items);
  if (messages.length <= 1) return messages[0] && textOf(messages[0].content);
  return messages.map((message) => textOf(message.content)).join('');
}
