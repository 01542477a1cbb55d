import { isObject } from '../../util/json.ts';
import type { ToolDefinition } from '../items.ts';
import { toOutput } from '../output.ts';
import { boundedText, functionCalls } from './function.ts';
import { type CallKind, reply } from './kind.ts';

function describeInput({ format }: ToolDefinition): string {
  if (!isObject(format) || format.type !== 'grammar') return 'The raw input.';
  return `The raw input. It must match this ${String(format.syntax)} grammar:\n${String(format.definition)}`;
}

export const customCalls: CallKind = {
  callType: 'custom_tool_call',
  namedType: 'custom',
  isPortable: true,
  outputType: 'custom_tool_call_output',
  target: (call) => functionCalls.target(call),
  arguments: (call) => boundedText(call.input ?? ''),
  answer: (call, outcome) => [reply('custom_tool_call_output', call, { output: toOutput(outcome) })],
  emulated: {
    toolType: 'custom',
    feature: 'customTools',
    parameters: (it) => ({
      type: 'object',
      properties: { input: { type: 'string', description: describeInput(it) } },
      required: ['input'],
    }),
    toArguments: (call) => ({ input: call.input }),
    fromArguments: ({ input }) => (typeof input === 'string' ? { input } : undefined),
    toOutput: (item) => item.output,
  },
};
