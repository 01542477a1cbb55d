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

/** A message from the application, and not from the user or the model. */
export const isInstruction = ({ role }: Item): boolean => role === 'system' || role === 'developer';

/** Whether the item is a message, of any role. */
export const isMessage = (item: Item): boolean => (item.type ?? 'message') === 'message';

/** The text of a message's content or a call's output, without images and files. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content)
    ? content.reduce((text: string, part: ContentPart) => text + (part.text ?? ''), '')
    : '';
}

export const SUMMARY_HEADING = '[Summary of the conversation so far]\n';

/** The item for text that a model wrote. */
export const assistantMessage = (text: string): Item => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations: [] }],
});

/** `namespace.name`, or the name alone. The API calls a deferred top-level tool under a namespace of its own name. */
export const qualifiedName = ({ name = '', namespace }: { name?: string; namespace?: string | undefined }): string =>
  namespace && namespace !== name ? `${namespace}.${name}` : name;

/** A message to the model from the runtime itself. Only a user's message is accepted anywhere in a history. */
export const runtimeNote = (text: string): Item => ({ role: 'user', content: `[Runtime note] ${text}` });
