import { TurnloopError } from './errors.ts';
import { isObject, isTooDeep, toJson } from './json.ts';
import { LIMITS } from './limits.ts';

/** One part of a message or of a tool's output, as on the Responses wire. */
export interface ContentPart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

/** One element of a conversation, in the shape of the Responses API. Unknown types and fields are kept. */
export interface Item {
  /** Absent only on the short form of a message, `{role, content}`. */
  type?: string;
  id?: string;
  role?: string;
  content?: string | ContentPart[];
  call_id?: string | null;
  name?: string;
  namespace?: string;
  arguments?: unknown;
  output?: unknown;
  /** Data that a model adapter must get back, such as a reasoning signature, keyed by adapter. */
  provider_data?: Record<string, unknown>;
  [field: string]: unknown;
}

/** A tool as the Responses API declares it. */
export interface ToolDefinition {
  type: string;
  name?: string;
  description?: string;
  /** The members of a namespace. */
  tools?: ToolDefinition[];
  [field: string]: unknown;
}

export type RunInput = string | readonly Item[];

export const isMessage = (item: Item): boolean => item.type === 'message' || item.type === undefined;

/** Whether the model wrote this item, as opposed to the user or a tool. */
export function isFromModel(item: Item): boolean {
  if (isMessage(item)) return item.role === 'assistant';
  if (item.type === 'tool_search_output') return item.execution !== 'client';
  // The outputs of a hosted shell have ids, and ours never do.
  if (item.type === 'shell_call_output') return item.id !== undefined;
  return !/_call_output$|^mcp_approval_response$|^additional_tools$/.test(item.type!);
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content) ? content.map((part: ContentPart) => part.text ?? '').join('') : '';
}

const isAnswer = (item: Item): boolean => isMessage(item) && item.role === 'assistant' && item.phase !== 'commentary';

/** The answer among one response's items. Commentary is not an answer. */
export function answerOf(items: readonly Item[]): string | undefined {
  const messages = items.filter(isAnswer);
  return messages.length > 0 ? messages.map((message) => textOf(message.content)).join('') : undefined;
}

export const assistantMessage = (text: string): Item => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations: [] }],
});

export function toItems(input: RunInput): Item[] {
  if (typeof input === 'string') return [{ role: 'user', content: input }];
  const refuse = (problem: string): never => {
    throw new TurnloopError('invalid_input', `${problem} Pass text, or items such as {role: 'user', content: '…'}.`);
  };
  if (!Array.isArray(input)) refuse('The input is neither text nor an array.');
  if (isTooDeep(input)) refuse(`The input is circular, or nested more than ${LIMITS.jsonDepth} levels deep.`);
  for (const [index, item] of input.entries()) {
    const valid = isObject(item) && (isMessage(item) ? item.role && item.content != null : item.type);
    if (!valid) refuse(`Input item ${index} has no "type", or is a message without "role" and "content".`);
  }
  return toJson([...input]);
}
