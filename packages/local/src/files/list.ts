import { stat } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import { ToolError } from 'turnloop/core';
import { locate } from '../editor/files.ts';
import { isInside } from '../paths.ts';
import { FILE_LIMITS } from './limits.ts';
import { checkPattern, firstRows, type Found, GAPS_NOTE, labelOf, ripgrep, WITHOUT_OUTER_RULES } from './ripgrep.ts';

const isFolderAt = (root: string, path: string): Promise<boolean> =>
  locate(root, path)
    .then(async ({ target }) => (await stat(target)).isDirectory())
    .catch(() => false);

const escaped = (name: string): string => name.replace(/[\\*?[\]{}]/g, '\\$&');

/** `[post-id]` has a range that runs backwards and `{{name}}` has nested braces, so they can only be names. */
const withNamesEscaped = (glob: string): string =>
  glob.replace(/\[[^[\]/]*\]|\{\{[^{}/]*\}\}/g, (group) => {
    const isName = group.startsWith('{') || [...group.matchAll(/([^[])-([^\]])/g)].some(([, from, to]) => from! > to!);
    return isName ? escaped(group) : group;
  });

/** Frameworks and templates name files like "[id]" and "{name}", so brackets and braces also stand for themselves. */
function readingsOf(glob: string): string[] {
  const asGlob = withNamesEscaped(glob);
  return [asGlob, asGlob.replace(/(?<!\\)[[\]]/g, '\\$&'), glob.replace(/(?<!\\)[[\]{}]/g, '\\$&')];
}

/** How many of the first segments of a path name a folder that exists. */
async function folderDepth(root: string, segments: readonly string[]): Promise<number> {
  let depth = 0;
  while (depth < segments.length && (await isFolderAt(root, resolve(root, ...segments.slice(0, depth + 1))))) depth++;
  return depth;
}

/** The globs for a pattern as models write it: with `./`, as an absolute path, or as the name of a folder. */
async function globsOf(root: string, pattern: string): Promise<string[]> {
  const full = resolve(root, pattern);
  if (!isInside(root, full))
    throw new ToolError('The pattern leads outside the workspace. Use a relative one, such as "src/**/*.ts".');
  const path = relative(root, full).replaceAll(sep, '/');
  if (path === '') return ['**'];
  const segments = path.split('/');
  const depth = await folderDepth(root, segments);
  const rest = segments.slice(depth);
  if (rest.length === 0 || pattern.endsWith('/')) rest.push('**');
  // Starting with a folder also keeps a first "!" or "#" from being read as syntax.
  const start = depth > 0 || /\/[^/]/.test(pattern) ? ['', ...segments.slice(0, depth).map(escaped)].join('/') : '**';
  const globs = readingsOf(rest.join('/')).map((glob) => `${start}/${glob}`);
  return [...new Set(globs.flatMap((it) => [it, it.normalize('NFC'), it.normalize('NFD')]))];
}

/** The files below `root` that match a glob and are not ignored, in order. */
export async function findFiles(
  root: string,
  pattern: string,
  signal: AbortSignal,
): Promise<{ paths: string[]; hasGaps: boolean }> {
  checkPattern(pattern);
  const globs = (await globsOf(root, pattern)).map((glob) => `--glob=${glob}`);
  const options = { maxBytes: FILE_LIMITS.namesBytes, hint: 'Write a glob such as "src/**/*.{ts,tsx}".', signal };
  // A glob wins over ripgrep's ignore rules, so the files that those allow come from a second walk.
  const walk = (...flags: string[]): Promise<[Found, Found]> =>
    Promise.all([ripgrep(root, flags, options), ripgrep(root, [...flags, ...globs], options)]);
  let [allowed, matching] = await walk('--files');
  if (!allowed.text) [allowed, matching] = await walk('--files', WITHOUT_OUTER_RULES);
  if (allowed.isCut || matching.isCut)
    throw new ToolError(`The files' names exceed ${FILE_LIMITS.namesBytes} bytes. Add large folders to .gitignore.`);
  const names = new Set(allowed.text.split('\0'));
  const paths = matching.text.split('\0').filter((path) => path && names.has(path));
  return { paths: paths.map((path) => path.slice(2)).sort(), hasGaps: allowed.hasGaps };
}

export async function listFiles(root: string, pattern: string, signal: AbortSignal): Promise<string> {
  const { paths, hasGaps } = await findFiles(root, pattern, signal);
  const rows = firstRows(paths.map(labelOf), FILE_LIMITS.listedFiles);
  if (paths.length === 0) rows.push('No files match. Ignored files and symbolic links are not listed.');
  else if (rows.length < paths.length) rows.push(`[${paths.length - rows.length} more files. Narrow the pattern.]`);
  return [...rows, ...(hasGaps ? [GAPS_NOTE] : [])].join('\n');
}
