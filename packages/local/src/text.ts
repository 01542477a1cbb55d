// Cutting a string by its length can split a character in two, and half of one shows as U+FFFD.

/** The start of `text`, of at most `length` UTF-16 units, in whole characters. */
export const startOf = (text: string, length: number): string =>
  text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);

/** The end of `text`, of at most `length` UTF-16 units, in whole characters. */
export function endOf(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice((text.codePointAt(start - 1) ?? 0) > 0xffff ? start + 1 : start);
}

/** `text` in quotes for a message, with control characters escaped, and shortened if it is long. */
export const quoted = (text: string): string => JSON.stringify(text.length > 100 ? `${startOf(text, 100)}…` : text);
