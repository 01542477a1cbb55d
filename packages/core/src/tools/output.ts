import { configError } from '../errors.ts';
import type { ContentPart } from '../items.ts';
import { isObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { checkOptions, is, rule } from '../options.ts';
import type { Outcome } from './call-kind.ts';

/** Bytes or base64 with a media type, a URL, or the id of a file uploaded to the provider. */
export type MediaSource = { data: Uint8Array | string; mediaType: string } | { url: string } | { fileId: string };

const SOURCE_RULES = {
  data: rule('bytes or base64 text', (value) => typeof value === 'string' || value instanceof Uint8Array),
  mediaType: is.text,
  url: is.text,
  fileId: is.text,
};

export function dataUrl(data: Uint8Array | string, mediaType: string): string {
  if (typeof data === 'string') return `data:${mediaType};base64,${data}`;
  let binary = '';
  for (let at = 0; at < data.length; at += 0x2000) binary += String.fromCharCode(...data.subarray(at, at + 0x2000));
  return `data:${mediaType};base64,${btoa(binary)}`;
}

function mediaField(where: string, source: MediaSource, dataField: string, urlField: string): Record<string, string> {
  if ('fileId' in source) return { file_id: source.fileId };
  if ('url' in source) return { [urlField]: source.url };
  if (!source.data || !source.mediaType) throw configError(`${where} needs data and mediaType, a url, or a fileId.`);
  return { [dataField]: dataUrl(source.data, source.mediaType) };
}

/** An image for a tool to return (alone, or in an array with text), or for the content of a message. */
export function imagePart(source: MediaSource & { detail?: 'auto' | 'low' | 'high' | 'original' }): ContentPart {
  checkOptions('imagePart', source, { ...SOURCE_RULES, detail: is.text });
  const field = mediaField('imagePart', source, 'image_url', 'image_url');
  return { type: 'input_image', ...field, detail: source.detail ?? 'auto' };
}

/** A file for a tool to return (alone, or in an array with text), or for the content of a message. */
export function filePart(source: MediaSource & { filename?: string }): ContentPart {
  checkOptions('filePart', source, { ...SOURCE_RULES, filename: is.text }, 'data' in source ? ['filename'] : []);
  const field = mediaField('filePart', source, 'file_data', 'file_url');
  return { type: 'input_file', ...field, ...('data' in source && { filename: source.filename }) };
}

function isPart(value: unknown): value is ContentPart {
  if (!isObject(value)) return false;
  if (value.type === 'input_text') return typeof value.text === 'string';
  if (value.type === 'input_image') return Boolean(value.image_url ?? value.file_id);
  return value.type === 'input_file' && Boolean(value.file_data ?? value.file_url ?? value.file_id);
}

export function truncate(text: string, maxLength: number = LIMITS.toolOutputLength): string {
  if (text.length <= maxLength) return text;
  const kept = text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '');
  return `${kept}\n[truncated: ${text.length - kept.length} more characters]`;
}

/** Values whose JSON would be a silent `{}`, by their tag. */
const UNSENDABLE: Record<string, string> = {
  Promise: 'a promise. Await it',
  Generator: 'a generator. Collect its values, and report progress with ctx.progress()',
  AsyncGenerator: 'a generator. Collect its values, and report progress with ctx.progress()',
  ReadableStream: 'a stream. Read it first',
  Response: 'a Response. Read its body first',
  ArrayBuffer: 'bytes. Wrap them in imagePart() or filePart()',
  Uint8Array: 'bytes. Wrap them in imagePart() or filePart()',
  Blob: 'a Blob. Wrap its bytes in imagePart() or filePart()',
};

function sendable(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? String(value) : value;
  const tag = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
  if (tag === undefined) return value;
  if (Object.hasOwn(UNSENDABLE, tag)) throw new TypeError(`it holds ${UNSENDABLE[tag]}`);
  return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
}

export function toText(value: unknown): string {
  // Providers refuse half of a surrogate pair, which cutting a string can leave.
  if (typeof value === 'string') return value.toWellFormed();
  if (value instanceof Error) throw new TypeError('it is an Error. Throw it instead');
  // The root is checked first, since a Buffer's toJSON would hide it from the replacer.
  return value === undefined ? '' : (JSON.stringify(sendable('', value), sendable) ?? 'null');
}

/** The `output` of a function or custom tool: text, or a list of parts when the tool returned any. */
export function toOutput(outcome: Outcome): string | ContentPart[] {
  const value = outcome.problem ?? outcome.value;
  const list: unknown[] = Array.isArray(value) ? value : [value];
  if (!list.some(isPart)) {
    const text = truncate(toText(value), outcome.maxLength);
    return outcome.note ? `${outcome.note}\n${text}` : text;
  }
  let room = outcome.maxLength ?? LIMITS.toolOutputLength;
  const parts = list.map((element): ContentPart => {
    if (isPart(element) && element.type !== 'input_text') {
      const json = JSON.stringify(element);
      if (json.length <= LIMITS.mediaLength) return JSON.parse(json) as ContentPart;
      throw new RangeError(`an image or file exceeds ${LIMITS.mediaLength} characters. Return a URL or a file id`);
    }
    const whole = toText(isPart(element) ? element.text : element);
    const text = truncate(whole, room);
    room = Math.max(0, room - whole.length);
    return { type: 'input_text', text };
  });
  return outcome.note ? [{ type: 'input_text', text: outcome.note }, ...parts] : parts;
}
