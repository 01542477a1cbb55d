import { ToolError, TurnloopError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { parseHunks, parseNewFile } from './parse.ts';
import { type PlacedHunk, placeHunks } from './place.ts';

const BOM = '\ufeff';

/** A file's lines without their endings, and where each starts in its text. One more start marks the end. */
interface Lines {
  lines: string[];
  starts: number[];
}

function split(text: string): Lines {
  const newline = text.includes('\n') ? '\n' : '\r';
  const lines: string[] = [];
  const starts = [text.startsWith(BOM) ? 1 : 0];
  for (let start = starts[0]!; start < text.length; starts.push(start)) {
    const end = text.indexOf(newline, start);
    const line = end < 0 ? text.slice(start) : text.slice(start, end > start && text[end - 1] === '\r' ? end - 1 : end);
    if (lines.push(line) > LIMITS.fileLines) throw new ToolError(`The file has over ${LIMITS.fileLines} lines.`);
    start = end < 0 ? text.length : end + 1;
  }
  return { lines, starts };
}

function plan(text: string, diff: string): Lines & { hunks: PlacedHunk[] } {
  const file = split(text);
  // A model that has read the file may copy its byte-order mark into the diff.
  const hunks = parseHunks(text.startsWith(BOM) ? diff.replace(/(?<=(?:^|\n)[ +-])\ufeff/g, '') : diff);
  return { ...file, hunks: placeHunks(file.lines, hunks) };
}

/**
 * Applies a V4A diff to a file's text, or with `'create'` gives the text of a new file. Whatever the diff does not
 * remove stays as it was. A diff that does not fit throws a `ToolError` that says why.
 */
export function applyDiff(text: string, diff: string, mode: 'update' | 'create' = 'update'): string {
  if (typeof text !== 'string' || typeof diff !== 'string')
    throw new TurnloopError('invalid_input', 'applyDiff takes the text of a file and a diff, both as strings.');
  if (mode === 'create') return parseNewFile(diff);
  const { lines, starts, hunks } = plan(text, diff);
  const endingOf = (index: number): string =>
    index in lines ? text.slice(starts[index]! + lines[index]!.length, starts[index + 1]) : '';
  const endingNear = (index: number): string => endingOf(index) || endingOf(index - 1) || '\n';
  let output = text.slice(0, starts[0]);
  // The ending of the last line so far is held back, since a file without a final newline must stay so.
  let ending = '';
  let next = 0;
  const write = (content: string, near: number): void => {
    output += ending + content;
    ending = endingNear(near);
  };
  const keepUntil = (end: number): void => {
    if (end > next) write(text.slice(starts[next], starts[end - 1]! + lines[end - 1]!.length), end - 1);
    next = end;
  };
  for (const { at, body } of hunks) {
    keepUntil(at);
    for (const line of body) {
      if (line.startsWith('+')) write(line.slice(1), Math.max(0, next - 1));
      else if (line.startsWith('-')) next++;
      else keepUntil(next + 1);
    }
  }
  keepUntil(lines.length);
  return lines.length > 0 && !endingOf(lines.length - 1) ? output : output + ending;
}

/** The hunks of a unified diff: where each change lands, with the file's own lines as context. */
export function describeDiff(text: string, diff: string): string {
  const { lines, hunks } = plan(text, diff);
  let shift = 0;
  const described = hunks.map(({ at, body, before }) => {
    const length = body.filter((line) => !line.startsWith('-')).length;
    const range = (start: number, count: number): string => `${count === 0 ? start : start + 1},${count}`;
    const header = `@@ -${range(at, before.length)} +${range(at + shift, length)} @@`;
    shift += length - before.length;
    let next = at;
    return [header, ...body.map((line) => (line.startsWith('+') ? line : line[0]! + lines[next++]!))].join('\n');
  });
  return described.join('\n');
}
