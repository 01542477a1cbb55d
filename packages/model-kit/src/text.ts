// The bytes of a text file, as people save it.

const BYTE_ORDER_MARKS = new Map([
  ['255,254', 'utf-16le'],
  ['254,255', 'utf-16be'],
]);

/** Nothing, for an unknown encoding, or with `fatal` for bytes that are not valid in it. */
function decode(bytes: Uint8Array, encoding: string, { fatal = false, stream = false } = {}): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal }).decode(bytes, { stream });
  } catch {
    return undefined;
  }
}

const encodingOf = (bytes: Uint8Array, mediaType: string): string =>
  BYTE_ORDER_MARKS.get(bytes.subarray(0, 2).join()) ?? /charset="?([\w-]+)/i.exec(mediaType)?.[1] ?? 'utf-8';

/** Nothing, if the bytes are not valid text. Only the start of a longer file may end in the middle of a character. */
export const validText = (bytes: Uint8Array, mediaType: string, isStart = false): string | undefined =>
  decode(bytes, encodingOf(bytes, mediaType), { fatal: true, stream: isStart });

/**
 * The text of a file, by its byte-order mark, or the `charset` of its media type, or as UTF-8. Bytes that are mostly not
 * valid in that encoding are read as Windows-1252, in which Excel saves CSV.
 */
export function decodeText(bytes: Uint8Array, mediaType: string): string {
  const valid = validText(bytes, mediaType);
  if (valid !== undefined) return valid;
  const text = decode(bytes, encodingOf(bytes, mediaType)) ?? '';
  const count = (pattern: RegExp): number => text.length - text.replace(pattern, '').length;
  const isMostlyValid = count(/[^\p{ASCII}\ufffd]+/gu) >= Math.max(1, count(/\ufffd+/g));
  return isMostlyValid ? text : (decode(bytes, 'windows-1252') ?? text);
}
