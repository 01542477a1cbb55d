import { stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { ToolError } from 'turnloop/core';
import { quote } from '../diff/parse.ts';
import { locate, problemOf, statFile } from '../editor/files.ts';
import { FILE_LIMITS } from './limits.ts';
import { checkPattern, firstRows, GAPS_NOTE, labelOf, ripgrep, WITHOUT_OUTER_RULES } from './ripgrep.ts';

const FLAGS = [
  '--line-number',
  '--with-filename',
  '--no-heading',
  '--crlf',
  // The same search then gives the same first matches.
  '--sort=path',
  `--max-columns=${FILE_LIMITS.matchLength}`,
  '--max-columns-preview',
  `--max-filesize=${FILE_LIMITS.scannedBytes}`,
];
const STOPPED = /^[^\0\n]*WARNING: stopped searching binary file/m;
const HINT =
  'It is a regular expression without look-around or backreferences. Put \\ before a literal ( ) [ { + * ? or |.';

/** The real place of a file or folder, relative to the root. */
async function placeOf(root: string, path: string): Promise<string> {
  try {
    const { target } = await locate(root, path);
    const size = (await stat(target)).isDirectory() ? 0 : (await statFile(target)).size;
    if (size <= FILE_LIMITS.scannedBytes) return relative(root, target);
    throw new ToolError(`It has ${size} bytes, and the limit is ${FILE_LIMITS.scannedBytes}.`);
  } catch (error) {
    throw new ToolError(`${quote(path)} cannot be searched. ${problemOf(error)}`, { cause: error });
  }
}

/** An accented letter is one character or two, by the program that saved it. Classes and escapes are left alone. */
function withBothAccentForms(pattern: string): string {
  return pattern.replace(/\\.|\[(?:\\.|[^\\\]])*\]|(\p{L}\p{M}*)/gu, (whole, letter?: string) => {
    const forms = new Set(letter && [letter, letter.normalize('NFC'), letter.normalize('NFD')]);
    return forms.size > 1 ? `(?:${[...forms].join('|')})` : whole;
  });
}

/** Each entry is a path, a zero byte and a numbered line. Notices about binary files may stand between entries. */
function rowsOf(output: string): string[] {
  return Array.from(output.matchAll(/([^\0]*)\0(\d+):([^\n]*)\n/gy), ([, before, number, text]) => {
    const path = before!.slice(before!.lastIndexOf('\n./') + 1).replace(/^\.\//, '');
    return `${labelOf(path)}:${number}:${text!.replace(/\r$/, '')}`;
  });
}

export async function searchFiles(root: string, pattern: string, path: string, signal: AbortSignal): Promise<string> {
  checkPattern(pattern);
  const options = { path: await placeOf(root, path), maxBytes: 4 * FILE_LIMITS.outputLength, hint: HINT, signal };
  const flags = [...FLAGS, `--regexp=${withBothAccentForms(pattern)}`];
  let found = await ripgrep(root, flags, options);
  const isAllIgnored = !found.text && !(await ripgrep(root, ['--files'], { ...options, maxBytes: 1 })).text;
  if (isAllIgnored) found = await ripgrep(root, [...flags, WITHOUT_OUTER_RULES], options);
  const { text, isCut, hasGaps } = found;
  const all = rowsOf(text);
  const rows = firstRows(all, FILE_LIMITS.matches);
  if (isCut || rows.length < all.length) rows.push('[There are more matches. Narrow the pattern or the path.]');
  else if (all.length === 0) rows.push(text ? 'It matches only in a binary file.' : 'No matches.');
  if (all.length > 0 && STOPPED.test(text))
    rows.push('[A file with zero bytes was searched only up to them. Read it for the rest.]');
  return [...rows, ...(hasGaps ? [GAPS_NOTE] : [])].join('\n');
}
