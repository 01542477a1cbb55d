const MAX_LINES = 20;
const MAX_WIDTH = 160;

function commonLength(a: ArrayLike<unknown>, b: ArrayLike<unknown>): number {
  let length = 0;
  while (length < a.length && length < b.length && a[length] === b[length]) length++;
  return length;
}

/** Recorded text is shown in a terminal, so its control characters are spelled out. */
export const printable = (text: string): string =>
  text.replaceAll(/[\p{Cc}\p{Bidi_Control}]/gu, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function clip(line: string, from: number = 0): string {
  const start = line.length > MAX_WIDTH ? Math.max(0, Math.min(from, line.length - MAX_WIDTH)) : 0;
  const end = start + MAX_WIDTH;
  return `${start > 0 ? '…' : ''}${printable(line.slice(start, end))}${end < line.length ? '…' : ''}`;
}

function marked(mark: string, lines: readonly string[], from: number): string[] {
  const shown = lines.slice(0, MAX_LINES).map((line, index) => `${mark} ${clip(line, index === 0 ? from : 0)}`);
  return lines.length > MAX_LINES ? [...shown, `${mark} … and ${lines.length - MAX_LINES} more lines`] : shown;
}

/** The lines that differ, between two of context on each side. A long line is shown around its first difference. */
export function diff(before: readonly string[], after: readonly string[]): string[] {
  const head = commonLength(before, after);
  const tail = commonLength(before.slice(head).reverse(), after.slice(head).reverse());
  let removed = before.slice(head, before.length - tail);
  let added = after.slice(head, after.length - tail);
  const shared = new Set(added);
  const inBoth = new Set(removed.filter((line) => shared.has(line)));
  const isChanged = (line: string): boolean => !inBoth.has(line);
  if (removed.some(isChanged) || added.some(isChanged))
    [removed, added] = [removed.filter(isChanged), added.filter(isChanged)];
  const from = Math.max(0, commonLength(removed[0] ?? '', added[0] ?? '') - MAX_WIDTH / 4);
  return [
    ...marked(' ', before.slice(Math.max(0, head - 2), head), 0),
    ...marked('-', removed, from),
    ...marked('+', added, from),
    ...marked(' ', before.slice(before.length - tail).slice(0, 2), 0),
  ];
}
