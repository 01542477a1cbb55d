import { configError } from '../errors.ts';
import type { Item } from '../items.ts';
import { isObject, type MaybePromise } from '../json.ts';
import { rule } from '../options.ts';
import { type CallKind, reply } from './call-kind.ts';
import { toText, truncate } from './output.ts';
import { type LocalTool, TOOL_RULES, type ToolContext, type ToolOptions, toolOptions } from './tool.ts';

export type PatchOperation =
  { type: 'create_file' | 'update_file'; path: string; diff: string } | { type: 'delete_file'; path: string };

export interface Editor<Context = unknown> {
  /** Gives optional text for the model. Throw a `ToolError` to tell it what did not match. */
  apply(operation: PatchOperation, ctx: ToolContext<Context>): MaybePromise<string | undefined | void>;
  /** What the operation would change, for approvers. It must change nothing. */
  preview?(operation: PatchOperation, ctx: ToolContext<Context>): MaybePromise<string>;
}

export interface ApplyPatchToolOptions<Context = unknown> extends ToolOptions<PatchOperation, Context> {
  editor: Editor<Context>;
}

export const PATCH_PARAMETERS = {
  type: 'object',
  properties: {
    type: { type: 'string', enum: ['create_file', 'update_file', 'delete_file'] },
    path: { type: 'string' },
    diff: {
      type: 'string',
      description:
        'For create_file: every line of the file, prefixed with "+". For update_file: hunks that each start with a ' +
        '"@@" line, followed by lines prefixed with " " (context), "-" or "+". No file headers or line numbers.',
    },
  },
  required: ['type', 'path'],
};

export function isPatchOperation(json: unknown): json is PatchOperation {
  if (!isObject(json) || typeof json.path !== 'string' || json.path === '') return false;
  if (json.type === 'delete_file') return true;
  return (json.type === 'create_file' || json.type === 'update_file') && typeof json.diff === 'string';
}

const RULES = {
  ...TOOL_RULES,
  editor: rule(
    'an object with an apply(operation, ctx) method',
    (it) => isObject(it) && typeof it.apply === 'function',
  ),
};

/** Lets the model create, update and delete files through an editor. It asks for approval unless told otherwise. */
export function applyPatchTool<Context = unknown>(config: ApplyPatchToolOptions<Context>): LocalTool<Context> {
  if (isObject(config) && 'apply' in config)
    throw configError('applyPatchTool takes options. Wrap the editor: { editor }.');
  const options = toolOptions('applyPatchTool', config, RULES, ['editor']);
  const editor = config.editor as Editor;
  options.needsApproval ??= true;
  return {
    kind: 'local',
    callType: 'apply_patch_call',
    name: 'apply_patch',
    description: 'Creates, updates or deletes one file.',
    options,
    definition: () => ({ type: 'apply_patch' }),
    parse: (json) =>
      isPatchOperation(json)
        ? { json, value: json }
        : { problem: 'expected a type, a path and (unless deleting) a diff' },
    preview: (operation, ctx) => editor.preview?.(operation as PatchOperation, ctx),
    run: (operation, ctx) => editor.apply(operation as PatchOperation, ctx),
  };
}

export const patchCalls: CallKind = {
  outputType: 'apply_patch_call_output',
  ordered: true,
  target: () => ({ name: 'apply_patch' }),
  arguments: (call) => structuredClone(call.operation),
  answer(call, outcome): Item[] {
    const text = truncate(outcome.problem ?? toText(outcome.value), outcome.maxLength);
    const output = [outcome.note, text].filter(Boolean).join('\n');
    const status = outcome.problem === undefined ? 'completed' : 'failed';
    return [reply('apply_patch_call_output', call, output ? { status, output } : { status })];
  },
};
