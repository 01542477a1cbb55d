// Reads a range of lines from a text file of any size, holding no more of it than it shows.
import type { FileHandle } from 'node:fs/promises';
import { ToolError } from 'turnloop/core';
import { FILE_LIMITS } from './limits.ts';

export interface LineRange {
  /** The number of the first line, from 1. */
  offset?: number;
  limit?: number;
}

interface Line {
  number: number;
  /** At most its first `lineLength` characters. */
  text: string;
  isCut: boolean;
}

/** Windows editors and PowerShell save UTF-16, always with a byte-order mark. */
export function encodingOf(head: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  return head[0] === 0xfe && head[1] === 0xff ? 'utf-16be' : 'utf-8';
}

function lineOf(number: number, start: string): Line {
  const whole = start.replace(/\r$/, '');
  const isCut = whole.length > FILE_LIMITS.lineLength;
  return {
    number,
    isCut,
    text: isCut ? whole.slice(0, FILE_LIMITS.lineLength).replace(/[\ud800-\udbff]$/, '') : whole,
  };
}

/** CR ends lines only in a file that has no LF. Elsewhere it redraws one, as a progress bar does. */
async function newlineOf(file: FileHandle, head: Buffer, signal: AbortSignal): Promise<'\r' | '\n'> {
  if (head.includes('\n') || !head.includes('\r')) return '\n';
  const range = { start: head.length, end: FILE_LIMITS.scannedBytes, autoClose: false, signal };
  for await (const chunk of file.createReadStream(range).iterator({ destroyOnReturn: false }))
    if ((chunk as Buffer).includes('\n')) return '\n';
  return '\r';
}

/** The lines from `first` on. It returns the number of lines in the file. */
async function* linesOf(
  file: FileHandle,
  head: Buffer,
  first: number,
  signal: AbortSignal,
): AsyncGenerator<Line, number> {
  const decoder = new TextDecoder(encodingOf(head));
  const newline = await newlineOf(file, head, signal);
  const buffer = Buffer.allocUnsafe(256 * 1024);
  let [number, position, partial] = [1, 0, ''];
  for (;;) {
    signal.throwIfAborted();
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    const text = decoder.decode(buffer.subarray(0, bytesRead), { stream: bytesRead > 0 });
    let start = 0;
    for (let end = text.indexOf(newline); end >= 0; end = text.indexOf(newline, start)) {
      if (number >= first) yield lineOf(number, partial + text.slice(start, end));
      number++;
      partial = '';
      start = end + 1;
    }
    // Two more than are shown, since the first of them may be a carriage return.
    partial = (partial + text.slice(start)).slice(0, FILE_LIMITS.lineLength + 2);
    if (bytesRead === 0) break;
    if ((position += bytesRead) > FILE_LIMITS.scannedBytes) {
      throw new ToolError(
        `Only the first ${FILE_LIMITS.scannedBytes} bytes of a file can be read, and line ${number} ends beyond them.`,
      );
    }
  }
  if (partial && number >= first) yield lineOf(number, partial);
  return partial ? number : number - 1;
}

/** Numbered lines, and notes on whatever is not shown as it is. */
export async function readLines(
  file: FileHandle,
  head: Buffer,
  range: LineRange,
  signal: AbortSignal,
): Promise<string> {
  const first = Math.max(1, range.offset ?? 1);
  const { limit = FILE_LIMITS.defaultLines } = range;
  const lines = linesOf(file, head, first, signal);
  const shown: string[] = [];
  let room: number = FILE_LIMITS.outputLength;
  let next = await lines.next();
  for (; !next.done && shown.length < limit; next = await lines.next()) {
    const { number, text, isCut } = next.value;
    const row = `${number}\t${text}${isCut ? ' [the rest of this line is not shown]' : ''}`;
    if ((room -= row.length + 1) < 0) break;
    shown.push(row);
  }
  if (next.done && next.value === 0) return '[The file is empty.]';
  if (next.done && shown.length === 0)
    throw new ToolError(`Its last line is ${next.value}, so "offset" cannot be ${first}.`);
  if (shown.some((row) => row.includes('\ufffd')))
    shown.push('[Bytes that are not valid UTF-8 are shown as \ufffd. The file may be in another encoding.]');
  if (!next.done) shown.push(`[The file goes on. Read more with offset ${next.value.number}.]`);
  return shown.join('\n');
}
