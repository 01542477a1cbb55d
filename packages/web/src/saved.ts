// What the handlers look up in a run's journal.
import type { Entry, Item, RunState } from 'turnloop/core';

type EntryOf<Type> = Extract<Entry, { type: Type }>;

export const entriesOf = <Type extends Entry['type']>(state: RunState, type: Type): EntryOf<Type>[] =>
  state.entries.filter((entry): entry is EntryOf<Type> => entry.type === type);

export const startOf = (state: RunState): EntryOf<'run_started'> => state.entries[0] as EntryOf<'run_started'>;

/** Whether the run has failed, and no worker will try it again. */
export const needsRetry = (state: RunState): boolean =>
  state.status === 'failed' && entriesOf(state, 'run_failed').at(-1)!.retryAt === undefined;

/** The messages that a run has read, by id, as its guardrails left them. One that they dropped has no items. */
export function messagesOf(state: RunState): Map<string, Item[]> {
  const messages = new Map<string, Item[]>();
  const first = startOf(state).messages?.[0];
  for (const entry of state.entries) {
    if (entry.type === 'message_received') messages.set(entry.id, entry.items);
    else if (entry.type === 'message_dropped') messages.set(entry.id, []);
    else if (entry.type === 'input_accepted' && entry.posts && first) messages.set(first, entry.replacement ?? []);
  }
  return messages;
}
