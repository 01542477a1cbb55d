import { TurnloopError } from './errors.ts';
import { isItem } from './journal/shapes.ts';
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

export const SUMMARY_HEADING = '[Summary of the conversation so far]\n';
export const isSummary = (item: Item): boolean => textOf(item.content).startsWith(SUMMARY_HEADING);

const isAnswer = (item: Item): boolean => isMessage(item) && item.role === 'assistant' && item.phase !== 'commentary';

/** The messages that answer, among one response's items. Commentary, and what is said before a hosted call, do not. */
export function answersIn(items: readonly Item[]): Item[] {
  const last = items.findLastIndex(isAnswer);
  const isWork = (item: Item): boolean => !isMessage(item) && item.type !== 'reasoning' && item.type !== 'compaction';
  // The model has yet to read what a search or a program gave it.
  if (items.slice(last + 1).some(({ type }) => type === 'tool_search_output' || type === 'program_output')) return [];
  const before = items.slice(0, last + 1);
  return before.slice(before.findLastIndex(isWork) + 1).filter(isAnswer);
}

export function answerOf(items: readonly Item[]): string | undefined {
  const messages = answersIn(items);
  return messages.length > 0 ? messages.map((message) => textOf(message.content)).join('') : undefined;
}

export const assistantMessage = (text: string): Item => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations: [] }],
});

const isForeignPart = ({ type }: ContentPart): boolean => /^(text|image|image_url|file)$/.test(type);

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
    if (!isItem(item)) refuse(`Input item ${index} has an "id", "name", "content" or "tools" of the wrong type.`);
    if (item.role === 'tool' || item.tool_calls || (Array.isArray(item.content) && item.content.some(isForeignPart)))
      refuse(
        `Input item ${index} is in the form of another API. Parts are "input_text", imagePart() or filePart(), and a tool's result is a "function_call_output".`,
      );
  }
  return toJson([...input]);
}
