import { toBase64 } from '../util/base64.ts';
import { configError } from '../util/errors.ts';
import { copyOf, isObject, isPlainObject, isTooDeep, type JsonObject, own, textLength } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, rule } from '../util/options.ts';
import { headOf } from '../util/text.ts';
import type { ContentPart } from './items.ts';

/** Bytes or base64 with a media type, a URL, or the id of a file uploaded to the provider. */
export type MediaSource = { data: Uint8Array | string; mediaType: string } | { url: string } | { fileId: string };

const SOURCE_RULES = {
  data: rule('bytes or base64 text', (value) => typeof value === 'string' || value instanceof Uint8Array),
  mediaType: is.text,
  url: is.text,
  fileId: is.text,
};

export const dataUrl = (data: Uint8Array | string, mediaType: string): string =>
  `data:${mediaType};base64,${typeof data === 'string' ? data : toBase64(data)}`;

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

/** How a call ended, before it is put in wire form. */
export type Outcome = ({ value: unknown; problem?: undefined } | { problem: string }) & {
  /** Something that the model must know besides the result. */
  note?: string | undefined;
  maxLength?: number | undefined;
  /** The value came from outside, so nothing in it is taken for an image or a file. */
  isData?: boolean | undefined;
};

function isPart(value: unknown): value is ContentPart {
  if (!isObject(value)) return false;
  if (value.type === 'input_text') return typeof value.text === 'string';
  if (value.type === 'input_image') return Boolean(value.image_url ?? value.file_id);
  return value.type === 'input_file' && Boolean(value.file_data ?? value.file_url ?? value.file_id);
}

export function truncate(text: string, maxLength: number = LIMITS.toolOutputLength): string {
  if (text.length <= maxLength) return text;
  const kept = headOf(text, maxLength);
  return `${kept}\n[truncated: ${text.length - kept.length} more characters]`;
}

/** Says why a result cannot be sent. Unlike an error from the result's own code, its text holds no secret. */
export class UnsendableError extends TypeError {}

const A_GENERATOR = 'a generator. Collect its values, and report progress with ctx.progress()';
const AN_ERROR = 'an Error. Throw it, or return its message';
const BYTES = 'bytes. Wrap them in imagePart() or filePart()';
/** Values whose JSON would be a silent `{}`, by their tag. */
const UNSENDABLE: Record<string, string> = {
  Promise: 'a promise. Await it',
  Generator: A_GENERATOR,
  AsyncGenerator: A_GENERATOR,
  ReadableStream: 'a stream. Read it first',
  Response: 'a Response. Read its body first',
  ArrayBuffer: BYTES,
  Uint8Array: BYTES,
  Blob: 'a Blob. Wrap its bytes in imagePart() or filePart()',
  File: 'a Blob. Wrap its bytes in imagePart() or filePart()',
  WeakMap: 'a WeakMap, which cannot be read',
  WeakSet: 'a WeakSet, which cannot be read',
};

/** What an instance is, if its JSON would be empty or would be its internals. */
function unsendableKind(value: JsonObject): string | undefined {
  const known = own(UNSENDABLE, (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag]);
  if (known) return known;
  if (value instanceof Error) return AN_ERROR;
  if (typeof value.pipe === 'function' || Symbol.asyncIterator in value) return 'a stream. Read it first';
  if (typeof value.next === 'function') return 'an iterator. Spread it into an array';
  return typeof value.then === 'function' ? UNSENDABLE.Promise : undefined;
}

const hidesItsFields = (value: object): boolean =>
  Object.keys(value).length === 0 &&
  Object.values(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value))).some((field) => 'get' in field);

/** A Buffer's `toJSON` hides it, and that of an HTTP client's error gives the request, with its credentials. */
function kindBeforeToJson(original: unknown, json: object): string | undefined {
  if (original instanceof Uint8Array) return BYTES;
  return original instanceof Error && ['stack', 'config', 'request'].some((key) => key in json) ? AN_ERROR : undefined;
}

function sendable(this: unknown, key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? String(value) : value;
  if (Array.isArray(value)) return value;
  const kind = kindBeforeToJson((this as JsonObject)[key], value) ?? unsendableKind(value as JsonObject);
  if (kind) throw new UnsendableError(`it holds ${kind}`);
  if (value instanceof RegExp) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (isPlainObject(value)) return value;
  if (Symbol.iterator in value) return [...(value as Iterable<unknown>)];
  if (hidesItsFields(value)) throw new UnsendableError('it holds an instance with only getters. Return plain fields');
  return value;
}

/** `JSON.rawJSON` can hold an integer that parsing would round. It is saved as its digits, like a BigInt. */
function savable(this: unknown, key: string, value: unknown): unknown {
  const raw = (JSON as { isRawJSON?(it: unknown): boolean }).isRawJSON?.(value) && (value as JsonObject).rawJSON;
  return raw && Math.abs(Number(raw)) > Number.MAX_SAFE_INTEGER ? raw : sendable.call(this, key, value);
}

/** The same as `resultJson`, for a value that is parsed again. */
export const savedJson = (value: unknown): string => resultJson(value, savable);

/** The JSON of a result, or nothing at all for `undefined`. */
export function resultJson(value: unknown, replacer: typeof sendable = sendable): string {
  if (value instanceof Error) throw new UnsendableError('it is an Error. Throw it instead');
  if (typeof value === 'function') throw new UnsendableError('it is a function. Call it');
  try {
    return value === undefined ? '' : (JSON.stringify(value, replacer) ?? 'null');
  } catch (error) {
    const isCircular = error instanceof TypeError && /circular|cyclic/i.test(error.message);
    throw isCircular ? new UnsendableError('it is a circular structure', { cause: error }) : error;
  }
}

/** Providers refuse half of a surrogate pair, which cutting a string can leave. */
export const toText = (value: unknown): string =>
  typeof value === 'string' ? value.toWellFormed() : resultJson(value);

/** The `output` of a function or custom tool: text, or a list of parts when the tool returned any. */
export function toOutput(outcome: Outcome): string | ContentPart[] {
  const value = outcome.problem ?? outcome.value;
  const list: unknown[] = Array.isArray(value) ? value : [value];
  if (typeof value === 'string' || outcome.isData || !list.some(isPart)) {
    const text = truncate(toText(value), outcome.maxLength);
    return outcome.note ? `${outcome.note}\n${text}` : text;
  }
  let room = outcome.maxLength ?? LIMITS.toolOutputLength;
  const parts = list.map((element): ContentPart => {
    if (isPart(element) && element.type !== 'input_text') {
      // A copy that shares its strings, since the same image may be returned many times.
      if (textLength(element) <= LIMITS.mediaLength) return copyOf(element);
      throw new UnsendableError(`an image or file exceeds ${LIMITS.mediaLength} characters. Return a URL or a file id`);
    }
    const whole = toText(isPart(element) ? element.text : element);
    const text = truncate(whole, room);
    room = Math.max(0, room - whole.length);
    return { type: 'input_text', text };
  });
  return outcome.note ? [{ type: 'input_text', text: outcome.note }, ...parts] : parts;
}

function exactOnly(_key: string, part: unknown): unknown {
  const isOpaque =
    typeof part === 'object' &&
    part !== null &&
    (Symbol.toStringTag in part || part instanceof Error || part instanceof RegExp);
  if (isOpaque) throw new UnsendableError(`it holds a ${(part as object).constructor?.name}`);
  if (['function', 'symbol', 'bigint'].includes(typeof part)) throw new UnsendableError(`it holds a ${typeof part}`);
  if (typeof part === 'number' && !Number.isFinite(part)) throw new UnsendableError(`it holds ${part}`);
  return part;
}

/** Like `resultJson`, for a value that code gets back: whatever JSON would silently change or drop is refused. */
export function exactJson(value: unknown, refuse: (problem: string) => Error): string {
  try {
    if (!(value instanceof Object && 'toJSON' in value) && isTooDeep(value))
      throw new UnsendableError(`it is circular, or more than ${LIMITS.jsonDepth} levels deep`);
    JSON.stringify(value, exactOnly);
    return savedJson(value);
  } catch (error) {
    throw refuse(error instanceof UnsendableError ? error.message : 'turning it into JSON failed');
  }
}
