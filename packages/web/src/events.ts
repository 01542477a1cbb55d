// What a browser may know of a run. Fields are copied by name, so whatever is not named here stays on the server.
import type {
  CallStatus,
  ContentPart,
  Interruption,
  Item,
  JsonObject,
  RunItemStreamEvent,
  RunStreamEvent,
} from 'turnloop/core';
import { argumentsOf, isCall, nameOfCall, qualifiedName, textOf } from 'turnloop/internal';
import { contentOf, type UserContent } from './user-message.ts';

/** A question that this user may decide. */
export interface Approval {
  id: string;
  kind: Interruption['kind'];
  callId?: string | undefined;
  tool?: string | undefined;
  arguments?: unknown;
  /** Why it is asked, where the tool says so. */
  reason?: string | undefined;
  preview?: string | undefined;
  safetyChecks?: Interruption['safetyChecks'];
  expiresAt?: number | undefined;
}

/** A call that has begun, and has no result when its run pauses or ends. */
export interface UnfinishedCall {
  callId: string;
  tool: string;
  /**
   * `waiting`: for a signal or a time. `unknown_outcome`: it may have taken effect, and someone is to find out.
   * `unconfirmed`: it may have taken effect, and no check is open.
   */
  state: 'waiting' | 'unknown_outcome' | 'unconfirmed';
  /** When a wait ends at the latest, in milliseconds since the epoch. */
  until?: number | undefined;
}

export interface RunEnd {
  type: 'end';
  status: 'completed' | 'interrupted' | 'failed' | 'cancelled';
  approvals: Approval[];
  unfinished?: UnfinishedCall[];
  /** The calls under `showTools` that were approved with other arguments than `tool_called` had. */
  edited?: { callId: string; arguments: unknown }[];
  /** The result of a workflow, or of a tool with `endsRun`. Any other answer has come as a `message`. */
  output?: unknown;
  /** The ids of the messages that a guardrail kept from the run. */
  dropped?: string[];
  error?: { code: string; message: string };
}

/** `cursor` is on the events that are saved, which are those that a reconnection can get again. */
export type WebEvent = { cursor?: number } & (
  | { type: 'run'; runId: string }
  | { type: 'text_delta'; delta: string }
  | { type: 'text_discarded' }
  | { type: 'message'; text: string; links: { url: string; title?: string }[] }
  | ({ type: 'message_received'; id: string } & UserContent)
  | { type: 'image'; url: string; mediaType: string }
  | { type: 'agent'; name: string }
  | { type: 'tool_called'; callId: string; tool: string; step?: string; arguments?: unknown }
  | { type: 'tool_waiting'; callId: string; tool: string; until?: number | undefined }
  | { type: 'tool_progress'; callId: string; data: unknown }
  | { type: 'tool_finished'; callId: string; tool: string; status: CallStatus; output?: unknown; unconfirmed?: true }
  | RunEnd
);

export function approvalOf(interruption: Interruption): Approval {
  const { id, kind, callId, toolName: name, namespace, reason, preview, safetyChecks, expiresAt } = interruption;
  const tool = name && qualifiedName({ name, namespace });
  return { id, kind, callId, tool, arguments: interruption.arguments, reason, preview, safetyChecks, expiresAt };
}

function linksOf({ content }: Item): { url: string; title?: string }[] {
  const parts: ContentPart[] = Array.isArray(content) ? content : [];
  return parts
    .flatMap((part) => (Array.isArray(part.annotations) ? (part.annotations as JsonObject[]) : []))
    .filter(({ type, url }) => type === 'url_citation' && /^https?:\/\//i.test(String(url)))
    .map(({ url, title }) => ({ url: String(url), ...(typeof title === 'string' && { title }) }));
}

/** Turns a run's events into a browser's. It must see them from the start, which is how it counts the cursor. */
export class Projection {
  cursor: number = 0;
  readonly #showTools: boolean | readonly string[];
  readonly #tools = new Map<string, string>();
  /** The calls whose outcome someone was asked about, or that were rejected after they had started. */
  readonly #doubted = new Set<string>();
  readonly #firstMessages: readonly string[];

  /** `firstMessages` are the ids of the messages that began the run. They are its input, and so are not events. */
  constructor(showTools: boolean | readonly string[] = false, firstMessages: readonly string[] = []) {
    this.#showTools = showTools;
    this.#firstMessages = firstMessages;
  }

  #shows(tool: string | undefined): boolean {
    return typeof this.#showTools === 'boolean' ? this.#showTools : this.#showTools.includes(tool!);
  }

  /** A nested agent's work is left out: it is addressed to its caller, whose output guardrails have not seen it. */
  of(event: RunStreamEvent): WebEvent | undefined {
    const isSaved = event.type === 'run_item_stream_event' || event.type === 'agent_updated_stream_event';
    if (isSaved) this.cursor++;
    const shown = event.parentCallId === undefined ? this.#show(event) : undefined;
    return shown && isSaved ? { ...shown, cursor: this.cursor } : shown;
  }

  #show(event: RunStreamEvent): WebEvent | undefined {
    switch (event.type) {
      case 'raw_model_stream_event':
        if (event.data.type === 'output_text_delta') return { type: 'text_delta', delta: event.data.delta };
        return event.data.type === 'response_discarded' ? { type: 'text_discarded' } : undefined;
      case 'tool_progress_event': {
        const { callId, data } = event;
        return this.showsDataOf(callId) ? { type: 'tool_progress', callId, data } : undefined;
      }
      case 'agent_updated_stream_event':
        return { type: 'agent', name: event.agent };
      case 'run_item_stream_event':
        return this.#item(event);
    }
  }

  #item(event: RunItemStreamEvent): WebEvent | undefined {
    const { name, item, callId, status, step, interruption } = event;
    if (event.name === 'message_received') {
      const id = event.messageId;
      if (item.role !== 'user' || this.#firstMessages.includes(id)) return undefined;
      return { type: 'message_received', id, ...contentOf([item]) };
    }
    // A signal's key stays on the server, since it may be all that a sender needs to know.
    if (event.name === 'tool_waiting')
      return {
        type: 'tool_waiting',
        callId: event.callId,
        tool: this.#tools.get(event.callId)!,
        until: event.wait.until,
      };
    if (interruption?.kind === 'unknown_outcome' || event.mayHaveActed) this.#doubted.add(callId!);
    if (name === 'message_output_created') return { type: 'message', text: textOf(item.content), links: linksOf(item) };
    // A callback may still decide it. What is really left to the user comes with the end.
    if (interruption || item.type?.startsWith('tool_search')) return undefined;
    if (callId === undefined) return this.#hosted(item);
    if (isCall(item)) {
      const tool = nameOfCall(item);
      this.#tools.set(callId, tool);
      // The name and the arguments of a workflow's wait are its signal's key.
      if (step !== undefined && tool === 'waitFor') return { type: 'tool_called', callId, tool };
      const shown = this.#shows(tool) && { arguments: argumentsOf(item) };
      return { type: 'tool_called', callId, tool, ...(step !== undefined && { step }), ...shown };
    }
    return this.finished(callId, status ?? 'completed', item.output);
  }

  showsDataOf(callId: string): boolean {
    return this.#tools.has(callId) && this.#shows(this.#tools.get(callId));
  }

  toolOf(callId: string): string | undefined {
    return this.#tools.get(callId);
  }

  finished(callId: string, status: CallStatus, output: unknown): WebEvent {
    const tool = this.#tools.get(callId)!;
    // The text of a failure is written for the model, and `formatError` may have put anything in it.
    const isShown = this.#shows(tool) && (status === 'completed' || status === 'responded');
    // Rejecting an unknown outcome closes the question. It does not say that nothing happened.
    const doubt = status === 'rejected' && this.#doubted.has(callId) && { unconfirmed: true as const };
    return { type: 'tool_finished', callId, tool, status, ...(isShown && { output }), ...doubt };
  }

  #hosted(item: Item): WebEvent | undefined {
    if (item.type === 'image_generation_call' && typeof item.result === 'string') {
      const mediaType = `image/${item.output_format === 'jpeg' || item.output_format === 'webp' ? item.output_format : 'png'}`;
      return { type: 'image', url: `data:${mediaType};base64,${item.result}`, mediaType };
    }
    if (!item.type?.endsWith('_call')) return undefined;
    const name = item.name ?? item.type.replace(/_call$/, '');
    const tool = qualifiedName({ name, namespace: item.server_label as string | undefined });
    const status = item.error || item.status === 'failed' ? 'failed' : 'completed';
    return { type: 'tool_finished', callId: `hosted_${this.cursor}`, tool, status };
  }
}
