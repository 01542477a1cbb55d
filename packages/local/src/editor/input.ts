import { readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { type ContentPart, type Item, ToolError, TurnloopError } from 'turnloop/core';
import { checkOptions, is } from 'turnloop/internal';
import { LIMITS } from '../limits.ts';
import { folderOption } from '../paths.ts';
import { locate, NOT_TEXT, problemOf, readText } from './files.ts';

export interface FilesAsInputOptions {
  /** The folder that paths are relative to. Give the editor the same one. */
  root: string;
  /** Files and folders below `root`. */
  paths: readonly string[];
  /** The most text to take in all. Default 2,000,000. */
  maxLength?: number;
}

const RULES = { root: is.text, paths: is.strings, maxLength: is.integer(1) };

/** Hidden files often hold secrets, and dependencies are large. Either is taken only when it is named. */
const isLeftOut = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

function tooMuch(what: string, remedy = ''): TurnloopError {
  return new TurnloopError('limit_exceeded', `filesAsInput found over ${what}. Choose fewer paths${remedy}.`);
}

/** A user message that holds the text of the chosen files and folders, each under the path that the editor takes. */
export async function filesAsInput(options: FilesAsInputOptions): Promise<Item> {
  const { paths, maxLength = 2_000_000 } = checkOptions('filesAsInput', options, RULES, ['root', 'paths']);
  const root = folderOption('filesAsInput', 'root', options.root);
  const texts = new Map<string, string>();
  const leftOut = new Set<string>();
  let [length, entries] = [0, 0];

  async function addFile(path: string): Promise<boolean> {
    if (texts.has(path)) return true;
    // The editor puts a file's own byte-order mark and line endings back, so the model need not see them.
    const text = (await readText(path))?.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    if (text === undefined) return false;
    if ((length += text.length) > maxLength) throw tooMuch(`${maxLength} characters`, ', or raise "maxLength"');
    texts.set(path, text);
    return true;
  }

  async function addFolder(folder: string): Promise<void> {
    const children = await readdir(folder, { withFileTypes: true });
    if ((entries += children.length) > LIMITS.inputEntries) throw tooMuch(`${LIMITS.inputEntries} files and folders`);
    for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, child.name);
      const isReadable = child.isFile() && (await stat(path)).size <= LIMITS.fileBytes;
      if (isLeftOut(child.name)) leftOut.add(path);
      else if (child.isDirectory()) await addFolder(path);
      else if (!isReadable || !(await addFile(path))) leftOut.add(path);
    }
  }

  for (const path of paths) {
    try {
      const { target } = await locate(root, path);
      if ((await stat(target)).isDirectory()) await addFolder(target);
      else if (!(await addFile(target))) throw new ToolError(NOT_TEXT);
    } catch (error) {
      const message = `filesAsInput cannot read ${JSON.stringify(path)}. ${problemOf(error)}`;
      throw new TurnloopError('invalid_input', message, { cause: error });
    }
  }

  const nameOf = (path: string): string => JSON.stringify(relative(root, path));
  const parts = [...texts].map(([path, text]) => `File ${nameOf(path)}:\n${text}`);
  const missing = [...leftOut].filter((path) => !texts.has(path)).map(nameOf);
  if (missing.length > 0) parts.push(`Not shown: ${missing.join(', ')}`);
  if (parts.length === 0) parts.push('There are no files.');
  return { role: 'user', content: parts.map((text): ContentPart => ({ type: 'input_text', text })) };
}
