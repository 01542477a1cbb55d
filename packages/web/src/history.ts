// A chat's saved runs and unread messages, as the AI SDK's messages.
import type { Item, JsonObject } from 'turnloop/core';
import { snapshot } from './feed.ts';
import { HISTORY_RUNS } from './hand-over.ts';
import { messagesOf, startOf } from './saved.ts';
import { AssistantMessage } from './ui-message.ts';
import { contentOf, userParts } from './user-message.ts';
import type { Visit } from './visit.ts';

function userMessage(id: string, items: Item[] = [], metadata?: JsonObject): JsonObject[] {
  const parts = userParts(contentOf(items));
  return parts.length > 0 ? [{ id, role: 'user', parts, metadata }] : [];
}

export async function historyOf(chat: unknown, visit: Visit): Promise<JsonObject[]> {
  // The inbox is read first, so that a message which moves from it into a journal is seen in one of them.
  const unread = new Map((await visit.unreadIn(chat)).map(({ id, items }) => [id, items]));
  const messages: JsonObject[] = [];
  for (const summary of (await visit.runsOf(chat, HISTORY_RUNS)).reverse()) {
    const { runId } = summary;
    // It may have been pruned since it was listed.
    const state = await visit.ownRunIfSaved(runId);
    if (!state) continue;
    const start = startOf(state);
    const read = messagesOf(state);
    if (!start.messages) messages.push(...userMessage(start.metadata?.message ?? `${runId}_input`, start.input));
    for (const id of start.messages ?? []) {
      messages.push(...userMessage(id, read.get(id) ?? unread.get(id)));
      unread.delete(id);
    }
    for (const id of read.keys()) unread.delete(id);

    const answer = new AssistantMessage();
    for (const event of [{ type: 'run' as const, runId }, ...snapshot(state, summary, visit.viewer)]) answer.add(event);
    messages.push({ id: runId, role: 'assistant', parts: answer.parts, metadata: answer.metadata });
  }
  for (const [id, items] of unread) messages.push(...userMessage(id, items, { status: 'unread' }));
  return messages;
}
