// A user's message, between the AI SDK's form and a run's input.
import type { ContentPart, Item, RunInput } from 'turnloop/core';
import { isObject, type JsonObject } from 'turnloop/internal';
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

function uiPart({ text, image_url, file_data, filename }: ContentPart): JsonObject[] {
  const url = image_url ?? file_data;
  if (typeof url !== 'string') return text === undefined ? [] : [{ type: 'text', text }];
  return [{ type: 'file', url, mediaType: /^data:([^;,]*)/.exec(url)?.[1] ?? 'application/octet-stream', filename }];
}

export const userParts = (input: readonly Item[]): JsonObject[] =>
  input
    .filter((item) => item.role === 'user')
    .flatMap(({ content = [] }) =>
      (Array.isArray(content) ? content : [{ type: 'text', text: content }]).flatMap(uiPart),
    );

export const partsOf = (message: JsonObject): JsonObject[] =>
  Array.isArray(message.parts) ? message.parts.filter(isObject) : [];
