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
  BYTE_ORDER_MARKS.get(bytes.subarray(0, 2).join()) ?? /charset="?([\w-]{1,40})/i.exec(mediaType)?.[1] ?? 'UTF-8';

/** Nothing, if the bytes are not valid text. Only the start of a longer file may end in the middle of a character. */
export const validText = (bytes: Uint8Array, mediaType: string, isStart = false): string | undefined =>
  decode(bytes, encodingOf(bytes, mediaType), { fatal: true, stream: isStart });

/**
 * The text of a file for a model, by its byte-order mark, or the `charset` of its media type, or as UTF-8. No encoding
 * is guessed: the model is told of what could not be read. With `isStart`, the bytes are the start of a longer file.
 */
export function decodeText(bytes: Uint8Array, mediaType: string, isStart = false): string {
  const encoding = encodingOf(bytes, mediaType);
  const text = decode(bytes, encoding, { stream: isStart });
  if (text === undefined) return `[Text in the unknown charset "${encoding}", which cannot be shown.]`;
  if (!text.includes('\ufffd')) return text;
  return `[Bytes that are not valid ${encoding} are shown as \ufffd. The file may be in another encoding.]\n${text}`;
}
