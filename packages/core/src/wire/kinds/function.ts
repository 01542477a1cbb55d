import { messageOf } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { parseExactJson } from '../../util/parse-json.ts';
import type { Item } from '../items.ts';
import { toOutput } from '../output.ts';
import { type CallKind, reply } from './kind.ts';

export function boundedText(text: unknown): string {
  if (typeof text !== 'string') throw new TypeError('they are not text');
  if (text.length > LIMITS.argumentsLength) throw new RangeError(`they exceed ${LIMITS.argumentsLength} characters`);
  return text;
}

export function jsonArguments(call: Item): unknown {
  const text = boundedText(call.arguments ?? '');
  try {
    const value = text.trim() === '' ? null : parseExactJson(text);
    // Some models write `null` or `[]` for a tool without arguments.
    return value === null || (Array.isArray(value) && value.length === 0) ? {} : value;
  } catch (error) {
    const message = error instanceof RangeError ? error.message : `not valid JSON (${messageOf(error)})`;
    throw new SyntaxError(`they are ${message}`, { cause: error });
  }
}

export const functionCalls: CallKind = {
  callType: 'function_call',
  namedType: 'function',
  isPortable: true,
  outputType: 'function_call_output',
  target: ({ name = '', namespace }) => ({
    name,
    namespace: namespace === name ? undefined : (namespace ?? undefined),
  }),
  arguments: jsonArguments,
  answer: (call, outcome) => [reply('function_call_output', call, { output: toOutput(outcome) })],
};
