// One image or file, as a model can take it: under its true label, as text, or as a note that says what is missing.
import type { ContentPart } from 'turnloop/core';
import { decodeText, validText } from './text.ts';
import { standIn, unreadableMedia } from './turns.ts';

/** The images and files that a model takes. A text file goes as text, unless `types` names it. Sizes count characters of base64. */
export interface MediaRules {
  /** Media types that it takes as data, such as `image/png` or `audio/*`. Empty for a text-only model. */
  types: readonly string[];
  /** Media types that it fetches from a URL. By default, the same as `types`. */
  urlTypes?: readonly string[];
  /** The URLs that it fetches. By default, those of HTTP and HTTPS. */
  urls?: RegExp;
  /** Whether it can read a `file_id`. By default it cannot. */
  fileIds?: boolean;
  maxImageLength?: number;
  maxFileLength?: number;
  /** The longest side of an image, in pixels. */
  maxImageSide?: number;
  /** Limits on one request. Past them, the oldest images and files give way to notes. */
  maxImages?: number;
  maxFiles?: number;
  maxTotalLength?: number;
  /** A request with an image whose side exceeds `maxSide` may have no more than `over` images. */
  manyImages?: { over: number; maxSide: number };
}

/** Labels that are in use for a type, beside its registered name. */
const ALIASES = new Map([
  ['image/jpg', 'image/jpeg'],
  ['image/pjpeg', 'image/jpeg'],
  ['image/x-png', 'image/png'],
  ['image/apng', 'image/png'],
  ['application/x-pdf', 'application/pdf'],
  ['audio/x-wav', 'audio/wav'],
  ['audio/mp3', 'audio/mpeg'],
]);
/** Signatures that settle a file's type. Others, such as ZIP's, are shared by many types, and the label says which. */
const CONCLUSIVE = /^(image\/(png|jpeg|gif|webp|tiff|avif|heif)|application\/pdf)$/;
const TEXTUAL = /^text\/|[/+](json|xml|yaml)$/;
const MEASURABLE = /^image\/(png|jpeg|gif|webp)$/;
/** A JPEG's size comes after its metadata, which may hold a thumbnail and a colour profile. */
const HEAD_LENGTH = 400_000;
/** About 250,000 tokens. A longer text would overflow the context, where no summary could shorten it. */
const MAX_TEXT_LENGTH = 1_000_000;
const MAX_NAME_LENGTH = 300;
const REMOTE = /^(?!data:)[a-z][\w+.-]{0,20}:/i;

export const sourceOf = ({ image_url, file_data, file_url }: ContentPart): string => {
  const source = image_url ?? file_data ?? file_url;
  return typeof source === 'string' ? source : '';
};

const filenameOf = ({ filename }: ContentPart): string | undefined =>
  typeof filename === 'string' && filename ? filename : undefined;

/** What the model is told in place of an image or a file. */
export function noteFor(part: ContentPart, reason?: string): ContentPart {
  const source = sourceOf(part);
  const url = REMOTE.test(source) ? source : undefined;
  const name =
    url ??
    filenameOf({ ...part, filename: part.file_id ?? part.filename }) ??
    (part.type === 'input_image' ? 'an image' : 'unnamed');
  const filename = `${name.slice(0, MAX_NAME_LENGTH).toWellFormed()}${reason ? ` (${reason})` : ''}`;
  return standIn(unreadableMedia({ type: part.type, filename }));
}

function labelOf(mediaType: string): string {
  const label = mediaType.split(';')[0]!.trim().toLowerCase();
  return ALIASES.get(label) ?? label;
}

const includesType = (types: readonly string[], type: string): boolean =>
  types.some((it) => it === type || it === '*/*' || it === type.replace(/\/.*/, '/*'));

function toBytes(binary: string): Uint8Array {
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

interface Inline {
  /** The data URL's media type, with its parameters. */
  declared: string;
  base64: string;
}

/** Data as people encode it: wrapped in lines, URL-safe, unpadded, percent-encoded, or with no `data:` at all. */
function readInline(source: string): Inline | undefined {
  const [head = '', declared = ''] = /^data:([^,]{0,300}),/i.exec(source) ?? [];
  const body = source.slice(head.length);
  if (head && !/;base64$/i.test(declared)) {
    const binary = encodeURI(body.toWellFormed())
      .replaceAll('%25', '%')
      .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    return { declared: declared || 'text/plain', base64: btoa(binary) };
  }
  const digits = body.replace(/\s+|={1,2}\s{0,2}$|[-_]/g, (it) => (it === '-' ? '+' : it === '_' ? '/' : ''));
  if (/[^A-Za-z\d+/]/.test(digits) || digits.length % 4 === 1) return undefined;
  return { declared, base64: digits.padEnd(Math.ceil(digits.length / 4) * 4, '=') };
}

/** The text of a file, or nothing when it is binary. A label is no guide: browsers call a CSV an Excel sheet. */
function readText({ declared, base64 }: Inline, isLabelledText: boolean): string | undefined {
  const bytes = toBytes(atob(base64.slice(0, MAX_TEXT_LENGTH * 4 + 8)));
  const text = (isLabelledText ? decodeText : validText)(bytes, declared, base64.length > MAX_TEXT_LENGTH * 4);
  // oxlint-disable-next-line no-control-regex
  if (text === undefined || (isLabelledText ? /\0/ : /[\0-\x08\x0e-\x1a]/).test(text)) return undefined;
  if (text.length <= MAX_TEXT_LENGTH && base64.length <= MAX_TEXT_LENGTH * 4) return text;
  return `${text.slice(0, MAX_TEXT_LENGTH).toWellFormed()}\n[The rest of this file is too long to be shown to you.]`;
}

function adaptUrl(part: ContentPart, url: string, rules: MediaRules): ContentPart {
  const isTaken = (rules.urls ?? /^https?:/i).test(url) && URL.canParse(url);
  return isTaken && includesType(rules.urlTypes ?? rules.types, urlMediaType(part)) ? part : noteFor(part);
}

/** The types that a name commonly tells, where it matters to some model. */
const EXTENSIONS: [RegExp, string][] = [
  [/\.jpe?g$/i, 'image/jpeg'],
  [/\.(png|gif|webp|bmp|tiff|avif|heic|heif)$/i, 'image/$1'],
  [/\.svg$/i, 'image/svg+xml'],
  [/\.(csv|html)$/i, 'text/$1'],
  [/\.(txt|md|log|tsv)$/i, 'text/plain'],
  [/\.(pdf|json|xml|zip)$/i, 'application/$1'],
  [/\.(docx?|xlsx?|pptx?)$/i, 'application/octet-stream'],
  [/\.mp3$/i, 'audio/mpeg'],
  [/\.(wav|flac|ogg)$/i, 'audio/$1'],
  [/\.(mp4|webm)$/i, 'video/$1'],
];

function typeByName(name: string): string | undefined {
  const [extension, type] = EXTENSIONS.find(([it]) => it.test(name)) ?? [];
  return extension?.exec(name)![0].toLowerCase().replace(extension, type!);
}

/** The likely media type of an image or a file that is given by URL. Nothing is fetched. */
export function urlMediaType(part: ContentPart): string {
  const url = URL.parse(sourceOf(part));
  const named = typeByName(filenameOf(part) ?? url?.pathname ?? '');
  if (part.type === 'input_image') return named?.startsWith('image/') ? named : 'image/jpeg';
  return named ?? (/(^|\.)youtu(be\.com|\.be)$/.test(url?.hostname ?? '') ? 'video/mp4' : 'application/pdf');
}

const sides = new WeakMap<ContentPart, number>();

/** The longest side of an image that `adaptMedia` gave, or 0 where it was not measured. */
export const sideOf = (image: ContentPart): number => sides.get(image) ?? 0;

export async function adaptMedia(part: ContentPart, rules: MediaRules): Promise<ContentPart> {
  const source = sourceOf(part);
  const takesKind = part.type === 'input_image' ? includesType(rules.types, 'image/png') : rules.types.length > 0;
  if (!source) return rules.fileIds && part.file_id && takesKind ? part : noteFor(part);
  if (REMOTE.test(source)) return adaptUrl(part, source, rules);
  const inline = readInline(source);
  if (!inline) return noteFor(part);

  const { base64 } = inline;
  const head = toBytes(atob(base64.slice(0, HEAD_LENGTH)));
  const { longestSide, mediaTypesOf } = await import('./signatures.ts');
  const detected = mediaTypesOf(head)
    .map(labelOf)
    .find((it) => CONCLUSIVE.test(it));
  const type = detected ?? (labelOf(inline.declared) || 'application/octet-stream');
  const isTaken = includesType(rules.types, type);
  const staysFile =
    TEXTUAL.test(type) &&
    includesType(
      rules.types.filter((it) => it !== '*/*' && !it.startsWith('image/')),
      type,
    );
  const mayBeText = !detected && !staysFile && (TEXTUAL.test(type) || !/^(image|audio|video)\/|\/pdf$/.test(type));
  const text = mayBeText
    ? readText(inline, TEXTUAL.test(type) || TEXTUAL.test(typeByName(filenameOf(part) ?? '') ?? ''))
    : undefined;
  if (text !== undefined) return standIn(`[File ${filenameOf(part) ?? type}]\n${text}`);
  if (!base64) return noteFor(part, 'it is empty');
  if (!isTaken) return noteFor(part, `you cannot read ${type.slice(0, MAX_NAME_LENGTH)}`);

  const isImage = type.startsWith('image/');
  if (base64.length > ((isImage ? rules.maxImageLength : rules.maxFileLength) ?? Infinity))
    return noteFor(part, 'it is too large');
  if (base64.length > (rules.maxTotalLength ?? Infinity)) return noteFor(part, 'it is too large');
  const side = (rules.maxImageSide || rules.manyImages) && MEASURABLE.test(detected ?? '') ? longestSide(head) : 0;
  if (side > (rules.maxImageSide ?? Infinity))
    return noteFor(part, `it has a side of more than ${rules.maxImageSide} pixels`);

  const url = `data:${type};base64,${base64}`;
  const isAsGiven = url === source && isImage === (part.type === 'input_image');
  if (!isImage) {
    const filename = filenameOf(part) ?? `file.${type.split('/')[1]}`;
    return isAsGiven && part.filename ? part : { type: 'input_file', file_data: url, filename };
  }
  const image = isAsGiven ? part : { type: 'input_image', image_url: url, detail: part.detail ?? 'auto' };
  sides.set(image, side);
  return image;
}
