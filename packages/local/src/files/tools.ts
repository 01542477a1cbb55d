import {
  functionTool,
  type JsonObject,
  type LocalTool,
  type ToolGroup,
  toolNamespace,
  type ToolOptions,
} from 'turnloop/core';
import { checkOptions, is, TOOL_RULES } from 'turnloop/internal';
import { parameters } from '../parameters.ts';
import { folderOption } from '../paths.ts';
import { FILE_LIMITS } from './limits.ts';
import { listFiles } from './list.ts';
import { RANGE_PARAMETERS, readBelow } from './read.ts';
import { searchFiles } from './search.ts';

/** The root, and any of the usual tool options, which hold for all three tools. `timeoutMs` is 30,000 by default. */
export interface FileToolsOptions<Context = unknown> extends ToolOptions<JsonObject, Context> {
  /** The folder that holds every file the model may see. */
  root: string;
}

const RULES = { ...TOOL_RULES, root: is.text };

const text = (description: string): JsonObject => ({ type: 'string', description });

/**
 * The namespace `files`, with which a model reads, lists and searches the files below `root`. The tools change
 * nothing, so they need no approval, run in parallel and may start while the response still streams.
 *
 * @example
 * const agent = Agent.builder('reviewer').model('gpt-5.5').tool(fileTools({ root: '/srv/checkout' })).build();
 */
export function fileTools<Context = unknown>(
  options: FileToolsOptions<Context>,
): ToolGroup<Context> & { readonly tools: readonly LocalTool<Context>[] } {
  checkOptions('fileTools', options as FileToolsOptions, RULES, ['root']);
  const { root: folder, timeoutMs = FILE_LIMITS.timeoutMs, sideEffects = 'none', ...rest } = options;
  const root = folderOption('fileTools', 'root', folder);
  const shared = { ...rest, timeoutMs, sideEffects };

  const read = functionTool<JsonObject, Context>({
    ...shared,
    name: 'read',
    description:
      'Reads a text file, an image or a PDF. Each line of text comes after its number and a tab, which are not part of the file.',
    parameters: parameters({ path: text('Relative to the workspace.') }, RANGE_PARAMETERS),
    execute: ({ path, ...range }, { signal }) => readBelow(root, path as string, range, signal),
  });
  const list = functionTool<JsonObject, Context>({
    ...shared,
    name: 'list',
    description: 'Lists the files that match a glob, except those that .gitignore names.',
    parameters: parameters({
      pattern: text('Such as "src/**/*.ts", or a folder. Without a "/" it matches names at any depth.'),
    }),
    execute: ({ pattern }, { signal }) => listFiles(root, pattern as string, signal),
  });
  const search = functionTool<JsonObject, Context>({
    ...shared,
    name: 'search',
    description:
      'Finds the lines that match a pattern, as path:line:text. ' +
      `It skips binary files, files over ${FILE_LIMITS.scannedBytes / 1e6} MB, and those that .gitignore names.`,
    parameters: parameters(
      { pattern: text('A regular expression as in ripgrep, for one line. Start it with (?i) to ignore case.') },
      { path: text('A file or a folder. Default: the whole workspace.') },
    ),
    execute: ({ pattern, path = '.' }, { signal }) => searchFiles(root, pattern as string, path as string, signal),
  });

  const description = 'Read, list and search the files of the workspace.';
  const tools = [read, list, search].map((tool) => Object.assign(tool, { followsOrder: true }));
  return toolNamespace({ name: 'files', description, tools: tools as LocalTool[] });
}
