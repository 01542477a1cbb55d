// Reads the V4A diff format: no file headers, and anchors and context in place of line numbers.
import { ToolError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { startOf } from '../text.ts';

export interface Hunk {
  /** The text of its `@@` lines, outermost first. */
  anchors: string[];
  /** The index of its first line, by a unified diff's header such as `@@ -7,3 +7,4 @@`. */
  statedAt?: number;
  /** Its lines, each starting with a space, `-` or `+`. */
  body: string[];
  /** The lines that it expects in the file: context and removals. */
  before: string[];
  /** It closes with `*** End of File`. */
  atEnd: boolean;
}

export const quote = (line: string): string => JSON.stringify(line.length > 200 ? `${startOf(line, 200)}…` : line);

/** Models sometimes close a diff as they would close a patch of several files. */
const withoutTrailer = (diff: string): string => diff.replace(/(?<=^|\n)\*\*\* End Patch\s*$/, '');

function linesOf(diff: string): string[] {
  const lines = diff.split(/\r?\n/, LIMITS.diffLines + 2);
  if (lines.at(-1) === '') lines.pop();
  if (lines.length > LIMITS.diffLines)
    throw new ToolError(`A diff can have at most ${LIMITS.diffLines} lines. Make the change in several steps.`);
  checkNoFileHeader(lines);
  return lines;
}

const UNIFIED_HEADER = /^@@ ?-(\d+)(?:,\d+)? \+\d+(?:,\d+)?(?: ?@@ ?|\s*$)/;
const FIRST_FILE_HEADER =
  /^(diff --git |Index: |\*\*\* (Begin Patch|(Add|Update) File:)|--- (a\/|\/dev\/null)|\+\+\+ b\/)/;

/** A header such as `--- a/file` also reads as the removal of the line `-- a/file`, so its neighbours decide. */
function checkNoFileHeader(lines: readonly string[]): void {
  const isPair = (line: string, at: number): boolean =>
    line.startsWith('--- ') &&
    lines[at + 1]?.startsWith('+++ ') === true &&
    ((at === 0 && lines[2]?.startsWith('@@')) || (line.startsWith('--- a/') && lines[at + 1]!.startsWith('+++ b/')));
  const [first = '', second = ''] = lines;
  const isFirst = FIRST_FILE_HEADER.test(first) || (first.startsWith('+++ ') && second.startsWith('@@'));
  const at = isFirst ? 0 : lines.findIndex(isPair);
  if (at < 0) return;
  throw new ToolError(
    `Line ${at + 1} of the diff is the file header ${quote(lines[at]!)}. Drop the headers ("diff --git", "---", "+++") ` +
      'and send only the changes, for one file at a time: "path" names the file.',
  );
}

/** The content of a new file. It ends with a newline if the diff does. */
export function parseNewFile(diff: string): string {
  const body = withoutTrailer(diff);
  for (const [index, line] of linesOf(body).entries()) {
    if (line.startsWith('+')) continue;
    throw new ToolError(
      `Line ${index + 1} of the diff is ${quote(line)}. Each line of a new file must start with "+".`,
    );
  }
  return body.slice(1).replaceAll('\n+', '\n');
}

export function parseHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  const open = (): Hunk => hunks[hunks.push({ anchors: [], body: [], before: [], atEnd: false }) - 1]!;
  for (const [index, line] of linesOf(withoutTrailer(diff)).entries()) {
    let hunk = hunks.at(-1) ?? open();
    if (line.startsWith('@@')) {
      if (hunk.body.length > 0 || hunk.atEnd) hunk = open();
      const header = UNIFIED_HEADER.exec(line);
      if (header) hunk.statedAt = Math.max(0, Number(header[1]) - 1);
      const anchor = header ? line.slice(header[0].length) : line.replace(/^@@ ?/, '').replace(/(?<=\S) @@$/, '');
      if (anchor.trim()) hunk.anchors.push(anchor);
    } else if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
    else if (hunk.atEnd) {
      if (line.trim()) throw new ToolError(`Line ${index + 1} of the diff follows "*** End of File" without a "@@".`);
    } else if (/^([ +-]|$)/.test(line)) {
      hunk.body.push(line || ' ');
      if (!line.startsWith('+')) hunk.before.push(line.slice(1));
    } else {
      throw new ToolError(
        `Line ${index + 1} of the diff is ${quote(line)}. Each line must start with "@@", " " (context), "-" or "+".`,
      );
    }
  }
  const empty = hunks.findIndex((hunk) => hunk.body.length === 0 && (hunk.anchors.length > 0 || 'statedAt' in hunk));
  if (empty >= 0) throw new ToolError(`Hunk ${empty + 1} has no lines. Put the change after its "@@" line.`);
  return hunks.filter((hunk) => hunk.body.length > 0);
}
