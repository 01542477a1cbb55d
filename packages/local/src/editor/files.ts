// Reading and writing below a root. Messages are for the model, so they hold no path of this machine.
import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { link, lstat, mkdir, open, readdir, readFile, realpath, rename, rm, rmdir, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { ToolError } from 'turnloop/core';
import { LIMITS } from '../limits.ts';
import { codeOf, isInside } from '../paths.ts';

/** The real path, for a file that need not exist yet. */
async function realPathToBe(path: string): Promise<string> {
  const missing: string[] = [];
  for (let known = path; ; known = dirname(known)) {
    try {
      return join(await realpath(known), ...missing.reverse());
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || known === dirname(known)) throw error;
      missing.push(basename(known));
    }
  }
}

/** macOS saves an accent apart from its letter, and puts a narrow space in a screenshot's name. Models type neither. */
const asTyped = (name: string): string => name.normalize().replace(/[\u00a0\u202f]/g, ' ');

/** The path with each name that does not exist replaced by the one that looks the same, if there is just one. */
async function asSaved(root: string, path: string): Promise<string> {
  const way = relative(root, path);
  if (!isInside(root, path) || !/[^!-~]/.test(way) || (await lstat(path).catch(() => false))) return path;
  const [folder, name] = [await asSaved(root, dirname(path)), basename(path)];
  const alike = (await readdir(folder).catch(() => [])).filter((it) => asTyped(it) === asTyped(name));
  return join(folder, alike.length === 1 ? alike[0]! : name);
}

/** The folder entry that a path names, and the file that it leads to. They differ for a symbolic link. */
export async function locate(
  root: string,
  path: string,
  rootName: string = 'the workspace',
): Promise<{ entry: string; target: string }> {
  if (path.includes('\0') || path.length > 4096) throw new ToolError('That is not a valid path.');
  const full = await asSaved(root, resolve(root, path));
  const entry = join(await realPathToBe(dirname(full)), basename(full));
  const target = await realPathToBe(entry);
  if (isInside(root, entry) && isInside(root, target)) return { entry, target };
  throw new ToolError(`The path leads outside ${rootName}. Use a relative path that stays inside it.`);
}

export async function statFile(path: string): Promise<Stats> {
  const stats = await stat(path);
  if (stats.isFile()) return stats;
  throw new ToolError(`It is ${stats.isDirectory() ? 'a folder' : 'not an ordinary file'}. Name a file.`);
}

/** Nothing, for a file that is not UTF-8 text: decoding it would change its bytes. */
export async function readText(path: string): Promise<string | undefined> {
  const { size } = await statFile(path);
  if (size > LIMITS.fileBytes) throw new ToolError(`It has ${size} bytes, and the limit is ${LIMITS.fileBytes}.`);
  const bytes = await readFile(path);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

export const NOT_TEXT = 'It is not UTF-8 text. If it is text in another encoding, convert it to UTF-8 first.';

/** Writes a whole file beside its place and then moves it there, so that no reader or crash sees half of it. */
async function publish(path: string, text: string, replaced: Stats | undefined): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  const file = await open(draft, 'wx', replaced ? 0o600 : 0o666);
  try {
    await file.writeFile(text);
    if (replaced) {
      // Only root may give a file away. Anyone else becomes its owner, as with any editor that saves this way.
      await file.chown(replaced.uid, replaced.gid).catch(() => {});
      await file.chmod(replaced.mode);
    }
    await file.sync();
    // Unlike a rename, a link fails if the name has been taken.
    await (replaced ? rename : link)(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

export async function replaceFile(path: string, text: string): Promise<void> {
  await publish(path, text, await stat(path));
}

export async function createFile(path: string, text: string): Promise<void> {
  const firstMade = await mkdir(dirname(path), { recursive: true });
  try {
    await publish(path, text, undefined);
  } catch (error) {
    for (let folder = dirname(path); firstMade && isInside(firstMade, folder); folder = dirname(folder)) {
      await rmdir(folder);
    }
    throw error;
  }
}

/** What went wrong with a file. Anything that is not about the file is thrown again. */
export function problemOf(error: unknown): string {
  if (error instanceof ToolError) return error.message;
  if (codeOf(error) === 'ENOENT') return 'It does not exist.';
  const known = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  if (!known) throw error;
  return `The system refused: ${known[1]} (${known[0]}).`;
}
