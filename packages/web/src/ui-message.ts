// A run as one assistant message of the AI SDK, and as the chunks that build it in the browser.
import type { JsonObject } from 'turnloop/internal';
import type { RunEnd, WebEvent } from './events.ts';

interface TextPart {
  type: 'text';
  text: string;
}

interface ToolPart {
  type: `tool-${string}`;
  toolCallId: string;
  state: 'input-available' | 'approval-requested' | 'output-available' | 'output-error' | 'output-denied';
  /** It keeps `useChat` from running the tool itself. */
  providerExecuted: true;
  input: unknown;
  output?: unknown;
  errorText?: string;
  approval?: { id: string; approved?: false; descriptor?: JsonObject };
}

type Part =
  | TextPart
  | ToolPart
  | { type: 'source-url'; sourceId: string; url: string; title?: string }
  | { type: 'file'; url: string; mediaType: string };

const TEXT_ID = 'text';

function valueOf(output: unknown): unknown {
  try {
    return typeof output === 'string' && /^[[{]/.test(output) ? JSON.parse(output) : (output ?? null);
  } catch {
    return output;
  }
}

function outcomeChunks({ toolCallId, state, approval, output, errorText }: ToolPart): JsonObject[] {
  const approvalId = approval?.id;
  const request = { type: 'tool-approval-request', toolCallId, approvalId, approvalDescriptor: approval?.descriptor };
  switch (state) {
    case 'input-available':
      return [];
    case 'approval-requested':
      return [request];
    case 'output-available':
      return [{ type: 'tool-output-available', toolCallId, output }];
    case 'output-error':
      return [{ type: 'tool-output-error', toolCallId, errorText }];
    case 'output-denied':
      return [
        request,
        { type: 'tool-approval-response', approvalId, approved: false },
        { type: 'tool-output-denied', toolCallId },
      ];
  }
}

function chunksOf(part: Part): JsonObject[] {
  if (part.type === 'source-url' || part.type === 'file') return [part];
  if (part.type === 'text') {
    const id = TEXT_ID;
    return [
      { type: 'text-start', id },
      { type: 'text-delta', id, delta: part.text },
      { type: 'text-end', id },
    ];
  }
  const { toolCallId, input, providerExecuted } = part;
  const toolName = part.type.slice('tool-'.length);
  return [{ type: 'tool-input-available', toolCallId, toolName, input, providerExecuted }, ...outcomeChunks(part)];
}

/** The message is a single step, so that `reset-step` can take back all of it when part of it no longer holds. */
export class AssistantMessage {
  parts: Part[] = [];
  metadata: { runId: string; status?: RunEnd['status'] } = { runId: '' };
  readonly #tools = new Map<string, ToolPart>();
  /** Text that has been streamed, and that no saved message has confirmed yet. */
  #draft = '';
  #isWriting = false;

  /** Takes an event in, and gives the chunks that do the same in the browser. */
  add(event: WebEvent): JsonObject[] {
    if (event.type === 'text_delta') return this.#write(event.delta);
    const closing = this.#isWriting ? [{ type: 'text-end', id: TEXT_ID }] : [];
    this.#isWriting = false;
    return [...closing, ...this.#change(event)];
  }

  #write(delta: string): JsonObject[] {
    const opening = this.#isWriting ? [] : [{ type: 'text-start', id: TEXT_ID }];
    this.#isWriting = true;
    this.#draft += delta;
    return [...opening, { type: 'text-delta', id: TEXT_ID, delta }];
  }

  #redraw(): JsonObject[] {
    this.#draft = '';
    return [{ type: 'reset-step' }, ...this.parts.flatMap(chunksOf)];
  }

  #append(part: Part): JsonObject[] {
    this.parts.push(part);
    return chunksOf(part);
  }

  #newTool(toolCallId: string, tool: string, input: unknown = {}): JsonObject[] {
    const part: ToolPart = {
      type: `tool-${tool}`,
      toolCallId,
      state: 'input-available',
      providerExecuted: true,
      input,
    };
    this.#tools.set(toolCallId, part);
    return this.#append(part);
  }

  #change(event: Exclude<WebEvent, { type: 'text_delta' }>): JsonObject[] {
    switch (event.type) {
      case 'run':
        this.metadata = { runId: event.runId };
        // After a decision the browser has this message already, though perhaps not as it now is.
        return [{ type: 'start', messageId: event.runId, messageMetadata: this.metadata }, ...this.#redraw()];
      case 'text_discarded':
        return this.#draft ? this.#redraw() : [];
      case 'message':
        return [
          ...this.#confirm({ type: 'text', text: event.text }),
          ...event.links.flatMap((link) => this.#append({ type: 'source-url', sourceId: link.url, ...link })),
        ];
      case 'image':
        return this.#append({ type: 'file', url: event.url, mediaType: event.mediaType });
      case 'agent':
        return [];
      case 'tool_called':
        return this.#newTool(event.callId, event.tool, event.arguments);
      case 'tool_progress':
        return [
          { type: 'tool-output-available', toolCallId: event.callId, output: event.data ?? null, preliminary: true },
        ];
      case 'tool_finished':
        return this.#finish(event);
      case 'end':
        return this.#end(event);
    }
  }

  #confirm(part: TextPart): JsonObject[] {
    if (!part.text) return [];
    if (!this.#draft) return this.#append(part);
    this.parts.push(part);
    if (!this.#draft.startsWith(part.text)) return this.#redraw();
    this.#draft = this.#draft.slice(part.text.length);
    return [];
  }

  #finish({ callId, tool, status, output }: Extract<WebEvent, { type: 'tool_finished' }>): JsonObject[] {
    const opening = this.#tools.has(callId) ? [] : this.#newTool(callId, tool);
    const part = this.#tools.get(callId)!;
    const outcome: Partial<ToolPart> =
      status === 'completed' || status === 'responded'
        ? { state: 'output-available', output: valueOf(output) }
        : status === 'rejected'
          ? { state: 'output-denied', approval: { id: callId, approved: false } }
          : { state: 'output-error', errorText: status === 'timed_out' ? 'The tool timed out.' : 'The tool failed.' };
    return [...opening, ...outcomeChunks(Object.assign(part, outcome))];
  }

  #end({ status, approvals, error }: RunEnd): JsonObject[] {
    for (const {
      id,
      callId = id,
      kind,
      tool = kind,
      arguments: input,
      preview,
      safetyChecks,
      expiresAt,
    } of approvals) {
      if (!this.#tools.has(callId)) this.#newTool(callId, tool);
      const approval = { id, descriptor: { kind, preview, safetyChecks, expiresAt } };
      Object.assign(this.#tools.get(callId)!, { state: 'approval-requested', input: input ?? {}, approval });
    }
    // `useChat` sends decisions only once no call is open, and a call behind an approval would stay open for ever.
    this.parts = this.parts.filter((part) => !('state' in part) || part.state !== 'input-available');
    this.metadata = { ...this.metadata, status };
    const finishReason = status === 'completed' ? 'stop' : status === 'interrupted' ? 'tool-calls' : 'other';
    return [
      ...(status === 'completed' ? [] : this.#redraw()),
      { type: 'message-metadata', messageMetadata: this.metadata },
      error ? { type: 'error', errorText: error.message } : { type: 'finish', finishReason },
    ];
  }
}
