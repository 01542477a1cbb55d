// A user's message, between the AI SDK's form and a run's input.
import type { ContentPart, Item, JsonObject, RunInput } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { badRequest } from './refusal.ts';

/** An address is refused, since the provider would fetch whatever it names. */
function filePart({ url, filename }: JsonObject): ContentPart {
  if (typeof url !== 'string' || !url.startsWith('data:')) throw badRequest('Attach a file as a data URL.');
  if (url.startsWith('data:image/')) return { type: 'input_image', image_url: url, detail: 'auto' };
  return { type: 'input_file', file_data: url, filename: typeof filename === 'string' ? filename : 'file' };
}

/** Only text and files are taken, and always in the user's role. */
export function inputOf(parts: readonly JsonObject[]): RunInput {
  const text = parts
    .flatMap((part) => (part.type === 'text' && typeof part.text === 'string' ? part.text : []))
    .join('\n');
  const files = parts.filter((part) => part.type === 'file').map(filePart);
  if (files.length > 0) return [{ role: 'user', content: text ? [...files, { type: 'input_text', text }] : files }];
  if (text.trim() === '') throw badRequest('The message has no text and no file.');
  return text;
}

export interface UserContent {
  text: string;
  files: { url: string; mediaType: string; filename?: string | undefined }[];
}

function fileOf({ image_url, file_data, filename }: ContentPart): UserContent['files'] {
  const url = image_url ?? file_data;
  if (typeof url !== 'string') return [];
  const mediaType = /^data:([^;,]*)/.exec(url)?.[1] ?? 'application/octet-stream';
  return [{ url, mediaType, filename: filename as string | undefined }];
}

/** A workflow's input is saved as JSON, in which a message is a quoted string. */
function contentParts({ content = [], workflow_input }: Item): ContentPart[] {
  if (Array.isArray(content)) return content;
  const text: unknown = workflow_input && content.startsWith('"') ? JSON.parse(content) : content;
  return [{ type: 'input_text', text: text as string }];
}

/** What the user wrote, without anything that the application put beside it in another role. */
export function contentOf(input: RunInput): UserContent {
  if (typeof input === 'string') return { text: input, files: [] };
  const parts = (input as readonly Item[]).filter((item) => item.role === 'user').flatMap(contentParts);
  return { text: parts.flatMap(({ text }) => text ?? []).join('\n'), files: parts.flatMap(fileOf) };
}

export const userParts = ({ text, files }: UserContent): JsonObject[] => [
  ...files.map((file) => ({ type: 'file', ...file })),
  ...(text ? [{ type: 'text', text }] : []),
];

export const partsOf = (message: JsonObject): JsonObject[] =>
  Array.isArray(message.parts) ? message.parts.filter(isObject) : [];
