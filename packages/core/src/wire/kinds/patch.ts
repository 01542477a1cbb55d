import { isObject } from '../../util/json.ts';
import type { Item } from '../items.ts';
import { toText, truncate } from '../output.ts';
import { type CallKind, reply } from './kind.ts';

export type PatchOperation =
  { type: 'create_file' | 'update_file'; path: string; diff: string } | { type: 'delete_file'; path: string };

const PATCH_PARAMETERS = {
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

export const patchCalls: CallKind = {
  callType: 'apply_patch_call',
  isPortable: true,
  outputType: 'apply_patch_call_output',
  isOrdered: true,
  target: () => ({ name: 'apply_patch' }),
  arguments: (call) => structuredClone(call.operation),
  answer(call, outcome): Item[] {
    const text = truncate(outcome.problem ?? toText(outcome.value), outcome.maxLength);
    const output = [outcome.note, text].filter(Boolean).join('\n');
    const status = outcome.problem === undefined ? 'completed' : 'failed';
    return [reply('apply_patch_call_output', call, output ? { status, output } : { status })];
  },
  emulated: {
    toolType: 'apply_patch',
    feature: 'applyPatch',
    parameters: () => PATCH_PARAMETERS,
    toArguments: (call) => call.operation,
    fromArguments({ type, path, diff }) {
      const operation = type === 'delete_file' ? { type, path } : { type, path, diff };
      return isPatchOperation(operation) ? { operation, status: 'completed' } : undefined;
    },
    toOutput: (item) => JSON.stringify({ status: item.status, output: item.output }),
  },
};
