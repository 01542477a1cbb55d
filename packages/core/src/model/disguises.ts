import type { Item, ToolDefinition } from '../items.ts';
import { isObject, type JsonObject } from '../json.ts';
import { is } from '../options.ts';
import { isPatchOperation, PATCH_PARAMETERS } from '../tools/patch.ts';
import { queryOf, SEARCH_PARAMETERS } from '../tools/search.ts';
import { SHELL_PARAMETERS } from '../tools/shell.ts';
import type { ModelFeatures } from './model.ts';
import type { Target } from './wire-names.ts';

/** How one native kind of tool maps to a function and back. */
export interface Disguise {
  feature: keyof ModelFeatures;
  callType: string;
  outputType: string;
  parameters(definition: ToolDefinition): JsonObject;
  toArguments(call: Item): unknown;
  /** The native fields of a call, or nothing when the arguments do not fit. */
  fromArguments(args: JsonObject): Item | undefined;
  toOutput(output: Item, nameOf: (target: Target) => string): unknown;
}

function describeInput({ format }: ToolDefinition): string {
  if (!isObject(format) || format.type !== 'grammar') return 'The raw input.';
  return `The raw input. It must match this ${String(format.syntax)} grammar:\n${String(format.definition)}`;
}

/** The named tools in a search's output. */
export function loadedBy(output: Item): Target[] {
  return ((output.tools ?? []) as ToolDefinition[]).flatMap(({ type, name, tools = [] }): Target[] => {
    if (type === 'namespace')
      return tools.map((member) => ({ type: member.type, name: member.name!, namespace: name }));
    return name ? [{ type, name }] : [];
  });
}

const isLimit = (value: unknown): boolean => value === null || Number.isInteger(value);

export const DISGUISES: Record<string, Disguise> = {
  custom: {
    feature: 'customTools',
    callType: 'custom_tool_call',
    outputType: 'custom_tool_call_output',
    parameters: (it) => ({
      type: 'object',
      properties: { input: { type: 'string', description: describeInput(it) } },
      required: ['input'],
    }),
    toArguments: (call) => ({ input: call.input }),
    fromArguments: ({ input }) => (typeof input === 'string' ? { input } : undefined),
    toOutput: (item) => item.output,
  },
  shell: {
    feature: 'shell',
    callType: 'shell_call',
    outputType: 'shell_call_output',
    parameters: () => SHELL_PARAMETERS,
    toArguments: (call) => call.action,
    fromArguments: ({ commands, timeout_ms = null, max_output_length = null }) =>
      !is.strings(commands) && isLimit(timeout_ms) && isLimit(max_output_length)
        ? { action: { commands, timeout_ms, max_output_length } }
        : undefined,
    toOutput: (item) => JSON.stringify(item.output),
  },
  apply_patch: {
    feature: 'applyPatch',
    callType: 'apply_patch_call',
    outputType: 'apply_patch_call_output',
    parameters: () => PATCH_PARAMETERS,
    toArguments: (call) => call.operation,
    fromArguments({ type, path, diff }) {
      const operation = type === 'delete_file' ? { type, path } : { type, path, diff };
      return isPatchOperation(operation) ? { operation, status: 'completed' } : undefined;
    },
    toOutput: (item) => JSON.stringify({ status: item.status, output: item.output }),
  },
  tool_search: {
    feature: 'toolSearch',
    callType: 'tool_search_call',
    outputType: 'tool_search_output',
    parameters: () => SEARCH_PARAMETERS,
    toArguments: (call) => ({ query: queryOf(call.arguments) }),
    fromArguments: (args) => ({ arguments: args, execution: 'client', status: 'completed' }),
    toOutput(item, nameOf) {
      const names = loadedBy(item).map(nameOf);
      return names.length > 0 ? `Loaded, and now callable: ${names.join(', ')}` : 'No tools matched. Try other words.';
    },
  },
};
