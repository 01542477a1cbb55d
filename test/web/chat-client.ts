// The AI SDK's own chat class, which is all of `useChat` but React.
import { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from 'ai';
import { validateUIMessages } from 'ai';
import { expect, vi } from 'vitest';

class Chat extends AbstractChat {}

export function chatOn({ call }, { user = 'a', messages = [], ...options } = {}) {
  const state = {
    status: 'ready',
    messages,
    pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
    snapshot: (value) => structuredClone(value),
  };
  const transport = new DefaultChatTransport({ api: '/api', fetch: (path, init) => call(path, { ...init, user }) });
  const sendAutomaticallyWhen = lastAssistantMessageIsCompleteWithApprovalResponses;
  return new Chat({ id: 'c:1', state, transport, sendAutomaticallyWhen, ...options });
}

export const shown = (message) => message.parts.map((part) => part.text ?? `${part.type} ${part.state ?? part.url}`);
export const asked = (chat) => chat.lastMessage.parts.filter((part) => part.state === 'approval-requested');
export const completed = (chat) =>
  vi.waitFor(() => expect([chat.lastMessage.metadata.status, chat.status]).toEqual(['completed', 'ready']), 30_000);

/** What a reloaded page gets, checked by the AI SDK. */
export const historyOn = async ({ call }) => validateUIMessages({ messages: await (await call('/api/c%3A1')).json() });
