// Runs ripgrep. It is a process of its own and its patterns run in linear time, so no search can block the run.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ToolError } from 'turnloop/core';
import { FILE_LIMITS } from './limits.ts';

export interface Found {
  /** Its output. A path in it starts with `./` and ends with a zero byte. */
  text: string;
  /** The output was longer than asked for, so it may end in the middle of an entry. */
  isCut: boolean;
  /** Some files or folders could not be opened. */
  hasGaps: boolean;
}

// Without messages about single files, all that is left on the error stream is about the pattern.
const FLAGS = ['--no-config', '--no-messages', '--no-ignore-global', '--hidden', '--null', '--path-separator=/'];

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}

export function checkPattern(pattern: string): void {
  if (pattern.length > FILE_LIMITS.patternLength)
    throw new ToolError(`A pattern can have at most ${FILE_LIMITS.patternLength} characters. Use a shorter one.`);
  if (pattern.includes('\0')) throw new ToolError('A pattern cannot hold a zero byte. Remove it.');
}

/** `path` is relative to `root`. `hint` says how to mend a pattern that ripgrep refuses. */
export async function ripgrep(
  root: string,
  flags: readonly string[],
  { path = '', maxBytes, hint = '', signal }: { path?: string; maxBytes: number; hint?: string; signal: AbortSignal },
): Promise<Found> {
  const { rgPath } = await import('@vscode/ripgrep');
  // A folder that is no repository can have a .gitignore too. In one, the flag would let in rules from above it.
  const ignoring = isInRepository(root) ? [] : ['--no-require-git'];
  const args = [...FLAGS, ...ignoring, ...flags, '--glob=!.git', '--', `./${path}`];
  return new Promise((resolve, reject) => {
    execFile(rgPath, args, { cwd: root, env: {}, maxBuffer: maxBytes, signal }, (error, text, stderr) => {
      const isCut = error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
      if (error?.code === 2 && stderr) {
        const reason = /^error: (.*)/m.exec(stderr)?.[1] ?? stderr.split('\n')[0]!.replace(/^rg: /, '');
        reject(new ToolError(`The pattern is not valid: ${reason.slice(0, 500).replace(/\.$/, '')}. ${hint}`));
      } else if (error && !isCut && error.code !== 1 && error.code !== 2) reject(error);
      else resolve({ text, isCut, hasGaps: error?.code === 2 });
    });
  });
}

/** Rules from above a folder may leave nothing in it, as `dist/**` does. Whoever names that folder wants its files. */
export const WITHOUT_OUTER_RULES = '--no-ignore-parent';

/** A name must not be able to pose as more lines of a result. */
export const labelOf = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

/** As many of the rows as fit in one result. */
export function firstRows(rows: readonly string[], count: number): string[] {
  let room: number = FILE_LIMITS.outputLength;
  return rows.slice(0, count).filter((row) => (room -= row.length + 1) >= 0);
}

export const GAPS_NOTE = '[Some files or folders could not be opened.]';
