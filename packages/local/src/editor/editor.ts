import { access, constants, lstat, unlink } from 'node:fs/promises';
import { relative } from 'node:path';
import { type PatchOperation, type ToolContext, ToolError } from 'turnloop/core';
import { checkOptions, is } from 'turnloop/internal';
import { applyDiff, describeDiff } from '../diff/apply.ts';
import { quote } from '../diff/parse.ts';
import { LIMITS } from '../limits.ts';
import { folderOption } from '../paths.ts';
import { startOf } from '../text.ts';
import { createFile, locate, NOT_TEXT, problemOf, readText, replaceFile, statFile } from './files.ts';

export interface LocalEditorOptions {
  /** The folder that holds every file the model may change. */
  root: string;
}

/** An `Editor` that can also be called outside a run. */
export interface LocalEditor {
  apply(operation: PatchOperation, ctx?: Partial<ToolContext>): Promise<string>;
  preview(operation: PatchOperation): Promise<string>;
}

/** An operation that has passed every check and has written nothing yet. */
interface Change {
  describe(): string;
  commit(): Promise<string>;
}

async function prepare(root: string, operation: PatchOperation): Promise<Change> {
  const { entry, target } = await locate(root, operation.path);
  const name = relative(root, operation.type === 'delete_file' ? entry : target);
  // A name must not be able to pose as lines of the preview.
  const label = /\p{C}/u.test(name) ? JSON.stringify(name) : name;
  switch (operation.type) {
    case 'create_file': {
      if (await lstat(entry).catch(() => false))
        throw new ToolError('It already exists. Use update_file to change it.');
      const text = applyDiff('', operation.diff, 'create');
      return {
        describe: () => `--- /dev/null\n+++ ${label}\n${describeDiff('', operation.diff)}`,
        commit: () => createFile(target, text).then(() => `Created ${label}`),
      };
    }
    case 'update_file': {
      const before = await readText(target);
      if (before === undefined) throw new ToolError(NOT_TEXT);
      // Replacing a file needs no permission on the file itself, but a read-only one is meant to stay.
      await access(target, constants.W_OK);
      const after = applyDiff(before, operation.diff);
      return {
        describe: () => `--- ${label}\n+++ ${label}\n${describeDiff(before, operation.diff)}`,
        async commit() {
          if (after === before) return `The diff changes nothing in ${label}`;
          await replaceFile(target, after);
          return `Updated ${label}`;
        },
      };
    }
    case 'delete_file': {
      const { size } = await statFile(target);
      return {
        // A preview is saved with the run, so it holds no text that the model has not seen.
        describe: () => `Deletes ${label} (${entry === target ? `${size} bytes` : 'a link; its target stays'})`,
        commit: () => unlink(entry).then(() => `Deleted ${label}`),
      };
    }
    default:
      throw new ToolError('The type must be create_file, update_file or delete_file.');
  }
}

/** Changes take turns across all editors, so that two runs that patch one file cannot undo each other. */
let lastChange: Promise<unknown> | undefined;

/** An editor for `applyPatchTool` that works on the files below `root`, and never outside it. */
export function localEditor(options: LocalEditorOptions): LocalEditor {
  checkOptions('localEditor', options, { root: is.text }, ['root']);
  const root = folderOption('localEditor', 'root', options.root);

  async function apply(operation: PatchOperation, signal: AbortSignal | undefined): Promise<string> {
    try {
      const change = await prepare(root, operation);
      signal?.throwIfAborted();
      return await change.commit();
    } catch (error) {
      throw new ToolError(`${quote(operation.path)} was not changed. ${problemOf(error)}`, { cause: error });
    }
  }

  return {
    apply(operation, ctx) {
      const result = Promise.resolve(lastChange).then(() => apply(operation, ctx?.signal));
      lastChange = result.catch(() => {});
      return result;
    },
    async preview(operation) {
      try {
        const text = (await prepare(root, operation)).describe();
        const start = startOf(text, LIMITS.previewLength);
        return start === text ? text : `${start}\n[truncated: ${text.length - start.length} more characters]`;
      } catch (error) {
        return `As the files are now, this would fail for ${quote(operation.path)}. ${problemOf(error)}`;
      }
    },
  };
}
