// A run as one assistant message of the AI SDK, and as the chunks that build it in the browser.
import type { JsonObject } from 'turnloop/core';
import { parseExactJson } from 'turnloop/internal';
import type { Approval, RunEnd, UnfinishedCall, WebEvent } from './events.ts';
import { userParts } from './user-message.ts';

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
  /** The name of a workflow's step. */
  title?: string | undefined;
  toolMetadata?: Pick<UnfinishedCall, 'state' | 'until'> | undefined;
  input: unknown;
  output?: unknown;
  errorText?: string;
  approval?: { id: string; approved?: false; descriptor?: JsonObject };
}

type Part =
  | TextPart
  | ToolPart
  | { type: 'steering-message'; id: string; parts: JsonObject[] }
  | { type: 'data-waiting' | 'data-output'; data: unknown }
  | { type: 'source-url'; sourceId: string; url: string; title?: string }
  | { type: 'file'; url: string; mediaType: string };

const TEXT_ID = 'text';

const DOUBTS = {
  unknown_outcome: 'This may have gone through. It is being checked.',
  unconfirmed: 'This may have gone through. It could not be confirmed.',
};

/** The line that tells the model of an edit. A user sees the edit in the call's input. */
const EDIT_NOTE = /^An approver changed the arguments\. .*\n/;

const isTool = (part: Part): part is ToolPart => 'toolCallId' in part;

/** JSON with an integer that parsing would round stays text, so that the user sees the right digits. */
function valueOf(output: unknown): unknown {
  try {
    return typeof output === 'string' && /^[[{]/.test(output) ? parseExactJson(output) : (output ?? null);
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
  if (part.type === 'text') {
    const id = TEXT_ID;
    return [
      { type: 'text-start', id },
      { type: 'text-delta', id, delta: part.text },
      { type: 'text-end', id },
    ];
  }
  if (!isTool(part)) return [part];
  const { toolCallId, input, providerExecuted, title, toolMetadata } = part;
  const toolName = part.type.slice('tool-'.length);
  const call = { type: 'tool-input-available', toolCallId, toolName, input, providerExecuted, title, toolMetadata };
  return [call, ...outcomeChunks(part)];
}

/** The message is a single step, so that `reset-step` can take back all of it when part of it no longer holds. */
export class AssistantMessage {
  parts: Part[] = [];
  metadata: { runId: string } & Partial<Pick<RunEnd, 'status' | 'error' | 'dropped'>> = { runId: '' };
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

  #newTool(toolCallId: string, tool: string, input: unknown = {}, title?: string): JsonObject[] {
    const part: ToolPart = {
      type: `tool-${tool}`,
      toolCallId,
      state: 'input-available',
      providerExecuted: true,
      title,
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
      case 'message_received':
        return this.#append({ type: 'steering-message', id: event.id, parts: userParts(event) });
      case 'image':
        return this.#append({ type: 'file', url: event.url, mediaType: event.mediaType });
      case 'agent':
        return [];
      case 'tool_called':
        return this.#newTool(event.callId, event.tool, event.arguments, event.step);
      case 'tool_waiting':
        return chunksOf(this.#mark({ ...event, state: 'waiting' }));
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

  /** An outcome that is not known takes the form of an error, the one form in which every page shows a sentence. */
  #mark({ callId, state, until }: Omit<UnfinishedCall, 'tool'>): ToolPart {
    const part = this.#tools.get(callId)!;
    part.toolMetadata = { state, until };
    return state === 'waiting' ? part : Object.assign(part, { state: 'output-error', errorText: DOUBTS[state] });
  }

  #finish({ callId, tool, status, output, unconfirmed }: Extract<WebEvent, { type: 'tool_finished' }>): JsonObject[] {
    if (unconfirmed) return chunksOf(this.#mark({ callId, state: 'unconfirmed' }));
    const opening = this.#tools.has(callId) ? [] : this.#newTool(callId, tool);
    const part = this.#tools.get(callId)!;
    const outcome: Partial<ToolPart> =
      status === 'completed' || status === 'responded'
        ? { state: 'output-available', output: valueOf(output) }
        : status === 'rejected'
          ? { state: 'output-denied', approval: { id: callId, approved: false } }
          : { state: 'output-error', errorText: status === 'timed_out' ? 'The tool timed out.' : 'The tool failed.' };
    const wasWaiting = part.toolMetadata !== undefined;
    Object.assign(part, outcome, { toolMetadata: undefined });
    // No chunk takes a part's metadata away.
    return wasWaiting ? this.#redraw() : [...opening, ...outcomeChunks(part)];
  }

  #ask({ id, callId = id, kind, tool = kind, arguments: input, ...details }: Approval): void {
    if (!this.#tools.has(callId)) this.#newTool(callId, tool);
    const approval = { id, descriptor: { kind, ...details } };
    Object.assign(this.#tools.get(callId)!, { state: 'approval-requested', input: input ?? {}, approval });
  }

  #edit(callId: string, input: unknown): void {
    const part = this.#tools.get(callId)!;
    part.input = input;
    if (typeof part.output === 'string') part.output = valueOf(part.output.replace(EDIT_NOTE, ''));
  }

  #end({ status, approvals, unfinished = [], edited = [], output, dropped, error }: RunEnd): JsonObject[] {
    for (const edit of edited) this.#edit(edit.callId, edit.arguments);
    for (const call of unfinished) this.#mark(call);
    for (const approval of approvals) this.#ask(approval);
    // `useChat` sends decisions only once no call is open. So a call that has not begun is left out, and beside an
    // approval a wait is a data part.
    const waiting = new Set(unfinished.map(({ callId }) => callId));
    this.parts = this.parts.flatMap((part): Part | Part[] => {
      if (!isTool(part) || part.state !== 'input-available') return part;
      if (!waiting.has(part.toolCallId)) return [];
      const data = { tool: part.type.slice('tool-'.length), until: part.toolMetadata?.until };
      return approvals.length > 0 ? { type: 'data-waiting', data } : part;
    });
    const answer: Part =
      typeof output === 'string' ? { type: 'text', text: output } : { type: 'data-output', data: output };
    this.metadata = { ...this.metadata, status, error, dropped };
    const finishReason = status === 'completed' ? 'stop' : status === 'interrupted' ? 'tool-calls' : 'other';
    return [
      ...(status === 'completed' && unfinished.length + edited.length === 0 ? [] : this.#redraw()),
      ...(output === undefined ? [] : this.#append(answer)),
      { type: 'message-metadata', messageMetadata: this.metadata },
      error ? { type: 'error', errorText: error.message } : { type: 'finish', finishReason },
    ];
  }
}
