// Keeps the AI SDK's chat in step with the server. The server has the truth: after every action, failure or lost
// connection, the chat is read from it again.
import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport, isToolUIPart, type UIMessage } from 'ai';

export type Message = UIMessage<{
  /** An assistant's message has none while its run is at work. */
  status?: 'completed' | 'interrupted' | 'failed' | 'cancelled' | 'unread';
  error?: { code: string; message: string };
  dropped?: string[];
}>;

/** However often it is sent under its id, it is delivered once. */
export interface Outgoing {
  id: string;
  text: string;
}

export interface Condition {
  isLoaded: boolean;
  /** Why the chat could not be read at the last try. */
  outage?: string | undefined;
  /** What the user has asked for, until the server has taken it. */
  asking?: 'send' | 'stop' | undefined;
  /** Why the user's last action was refused. */
  notice?: string | undefined;
}

const ID = 'support';
const ADDRESS = `/api/chat/${ID}`;
/** How often a paused or unreachable chat is looked at again. */
const POLL_MS = 2000;
/** Stopping a run whose process has died waits for its lease, so this is longer than that. */
const TIMEOUT_MS = 20_000;
const UNREACHABLE = 'The server cannot be reached.';

/** The handler's errors have a sentence for the user. Whatever else fails, such as a proxy, has none. */
async function request(address: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  const signal = AbortSignal.any([late.signal, ...(init?.signal ? [init.signal] : [])]);
  const response = await fetch(address, { ...init, signal }).catch(() => undefined);
  clearTimeout(timer);
  if (response?.ok) return response;
  const body = (await response?.json().catch(() => undefined)) as { error?: { message?: string } } | undefined;
  throw new Error(body?.error?.message ?? UNREACHABLE);
}

export const latestAnswer = (messages: Message[]): Message | undefined =>
  messages.findLast(({ role }) => role === 'assistant');

export const isAtWork = (answer: Message | undefined): boolean => answer !== undefined && !answer.metadata?.status;

export const isBeingChecked = (part: Message['parts'][number]): boolean =>
  isToolUIPart(part) && part.toolMetadata?.state === 'unknown_outcome';

export class SupportChat {
  readonly chat: Chat<Message>;
  #condition: Condition = { isLoaded: false };
  readonly #listeners = new Set<() => void>();
  /** Actions reach the server one at a time, in order. */
  #actions: Promise<unknown> = Promise.resolve();
  /** Aborted by each action, so that an answer to an earlier question cannot overwrite what the action did. */
  #watching = new AbortController();

  constructor() {
    this.chat = new Chat<Message>({ id: ID, transport: new DefaultChatTransport({ fetch: request }) });
  }

  readonly condition = (): Condition => this.#condition;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  #update(change: Partial<Condition>): void {
    this.#condition = { ...this.#condition, ...change };
    for (const listener of this.#listeners) listener();
  }

  /** Gives false if the message may not have arrived. */
  async send({ id, text }: Outgoing): Promise<boolean> {
    if (text === '') {
      this.#update({ notice: 'Type a message first.' });
      return false;
    }
    const message: Message = { id, role: 'user', parts: [{ type: 'text', text }] };
    return this.#act('send', async () => {
      const answer = latestAnswer(this.chat.messages);
      this.chat.messages = [...this.chat.messages.filter((it) => it.id !== id), message];
      // A check by staff may take hours. It outlives its run, so the run is ended and the chat goes on.
      if (answer?.metadata?.status === 'interrupted' && answer.parts.some(isBeingChecked)) await this.#cancel();
      await this.#post(message);
    });
  }

  decide(runId: string, id: string, approved: boolean): Promise<boolean> {
    const parts = [{ state: 'approval-responded', approval: { id, approved } }];
    return this.#act('send', async () => {
      await this.chat.addToolApprovalResponse({ id, approved });
      await this.#post({ id: runId, role: 'assistant', parts });
    });
  }

  /** Goes on with a failed run. No tool that has run is repeated. */
  retry(runId: string): Promise<boolean> {
    return this.#act('send', () => this.#post({ id: runId, role: 'assistant', parts: [] }));
  }

  stop(): Promise<boolean> {
    return this.#act('stop', () => this.#cancel());
  }

  async #cancel(): Promise<void> {
    await request(`${ADDRESS}/stream`, { method: 'DELETE' });
  }

  /** The run does not need this response: `watch` follows it, in the same way as after a reload. */
  async #post(message: object): Promise<void> {
    const body = JSON.stringify({ id: ID, message });
    const response = await request('/api/chat', {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json' },
    });
    await response.body?.cancel();
  }

  #act(asking: Condition['asking'], action: () => Promise<void>): Promise<boolean> {
    const done = this.#actions.then(async () => {
      this.#watching.abort();
      this.#update({ asking, notice: undefined });
      try {
        await this.chat.stop();
        await action();
        return true;
      } catch (error) {
        this.#update({ notice: (error as Error).message });
        return false;
      } finally {
        void this.watch();
      }
    });
    this.#actions = done;
    return done;
  }

  /** Reads the chat, and follows it for as long as it can change without the user. */
  async watch(): Promise<void> {
    this.#watching.abort();
    const { signal } = (this.#watching = new AbortController());
    while (!signal.aborted) {
      let outage: string | undefined;
      const messages = await request(ADDRESS, { signal })
        .then((response) => response.json() as Promise<Message[]>)
        .catch(({ name, message }: Error) => void (outage = name === 'Error' ? message : UNREACHABLE));
      if (signal.aborted) return;
      if (messages) this.chat.messages = messages;
      // A notice that only told of an outage ends with it.
      if (messages && this.#condition.notice === this.#condition.outage) this.#update({ notice: undefined });
      this.#update({ asking: undefined, outage, ...(messages && { isLoaded: true }) });

      const answer = messages && latestAnswer(messages);
      if (isAtWork(answer)) {
        await this.chat.resumeStream();
        if (!this.chat.error) continue;
      } else if (messages && !mayChange(messages)) return;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  /** For a tab that comes back into view. An action that is under way is left to do this itself. */
  refresh(): void {
    if (!this.#condition.asking) void this.watch();
  }
}

/** Staff may decide, a wait may end, or a worker may read a message. */
const mayChange = (messages: Message[]): boolean =>
  messages.some(
    ({ metadata, parts }) =>
      metadata?.status === 'interrupted' || metadata?.status === 'unread' || parts.some(isBeingChecked),
  );
