import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { configError } from 'turnloop/internal';

/** Whether `path` is `folder` or lies below it. It compares names only, so give it real paths. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The real path of a folder that an option names. */
export function folderOption(where: string, option: string, path: string): string {
  const real = realPathOf(path);
  if (real && statSync(real).isDirectory()) return real;
  throw configError(`${where}: "${option}" must be a folder, and ${JSON.stringify(path)} is not one. Create it first.`);
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;
