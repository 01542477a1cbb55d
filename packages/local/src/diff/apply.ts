import { ToolError, TurnloopError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { parseHunks, parseNewFile } from './parse.ts';
import { type PlacedHunk, placeHunks } from './place.ts';

const BOM = '\ufeff';

/** A file taken apart so that it can be put together byte for byte. Only the last ending can be empty. */
interface Text {
  bom: string;
  lines: string[];
  endings: string[];
}

function split(text: string): Text {
  const bom = text.startsWith(BOM) ? BOM : '';
  const newline = text.includes('\n') ? '\n' : '\r';
  const lines: string[] = [];
  const endings: string[] = [];
  for (let start = bom.length; start < text.length;) {
    const end = text.indexOf(newline, start);
    const ending = end < 0 ? '' : end > start && text[end - 1] === '\r' ? '\r\n' : newline;
    const next = end < 0 ? text.length : end + 1;
    lines.push(text.slice(start, next - ending.length));
    if (endings.push(ending) > LIMITS.fileLines) throw new ToolError(`The file has over ${LIMITS.fileLines} lines.`);
    start = next;
  }
  return { bom, lines, endings };
}

function plan(text: string, diff: string): Text & { hunks: PlacedHunk[] } {
  const file = split(text);
  // A model that has read the file may copy its byte-order mark into the diff.
  const hunks = parseHunks(file.bom ? diff.replace(/(?<=(?:^|\n)[ +-])\ufeff/g, '') : diff);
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
  const { bom, lines, endings, hunks } = plan(text, diff);
  const endingNear = (index: number): string => endings[index] || endings[index - 1] || '\n';
  const output: string[] = [];
  let next = 0;
  const keepUntil = (end: number): void => {
    for (; next < end; next++) output.push(lines[next]!, endingNear(next));
  };
  for (const { at, body } of hunks) {
    keepUntil(at);
    for (const line of body) {
      if (line.startsWith('+')) output.push(line.slice(1), endingNear(Math.max(0, next - 1)));
      else if (line.startsWith('-')) next++;
      else keepUntil(next + 1);
    }
  }
  keepUntil(lines.length);
  if (endings.at(-1) === '') output.pop();
  return bom + output.join('');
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
