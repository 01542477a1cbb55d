import { configError } from '../../util/errors.ts';
import { isObject, type MaybePromise } from '../../util/json.ts';
import { rule } from '../../util/options.ts';
import { isPatchOperation, type PatchOperation } from '../../wire/kinds/patch.ts';
import type { ToolContext } from '../context.ts';
import { type LocalTool, TOOL_RULES, type ToolOptions, toolOptions } from '../tool.ts';

export interface Editor<Context = unknown> {
  /** Gives optional text for the model. Throw a `ToolError` to tell it what did not match. */
  apply(operation: PatchOperation, ctx: ToolContext<Context>): MaybePromise<string | undefined | void>;
  /** What the operation would change, for approvers. It must change nothing. */
  preview?(operation: PatchOperation, ctx: ToolContext<Context>): MaybePromise<string>;
}

export interface ApplyPatchToolOptions<Context = unknown> extends ToolOptions<PatchOperation, Context> {
  editor: Editor<Context>;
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
