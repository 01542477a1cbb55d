import { isObject } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import type { Item } from '../items.ts';
import { type Outcome, toText, truncate } from '../output.ts';
import { isText, listOf } from '../shapes.ts';
import { type CallKind, notes, reply } from './kind.ts';

export interface ShellAction {
  commands: string[];
  timeout_ms?: number | null;
  max_output_length?: number | null;
}

export interface ShellResult {
  stdout: string;
  stderr: string;
  outcome: { type: 'exit'; exit_code: number } | { type: 'timeout' };
}

export const SHELL_PARAMETERS = {
  type: 'object',
  properties: {
    commands: { type: 'array', items: { type: 'string' }, description: 'Shell commands, run one after another.' },
    timeout_ms: { type: ['integer', 'null'] },
    max_output_length: { type: ['integer', 'null'] },
  },
  required: ['commands'],
};

const isLimit = (value: unknown): boolean => value === null || Number.isInteger(value);

function resultsOf(outcome: Outcome): ShellResult[] {
  if (outcome.problem !== undefined)
    return [{ stdout: '', stderr: outcome.problem, outcome: { type: 'exit', exit_code: 1 } }];
  const { value } = outcome;
  if (Array.isArray(value) && value.every((result) => isObject(result) && isObject(result.outcome))) return value;
  return [{ stdout: toText(value), stderr: '', outcome: { type: 'exit', exit_code: 0 } }];
}

export const shellCalls: CallKind = {
  callType: 'shell_call',
  isPortable: true,
  outputType: 'shell_call_output',
  isOrdered: true,
  target: () => ({ name: 'shell' }),
  arguments: (call) => structuredClone(call.action),
  answer(call, outcome): Item[] {
    const asked = (call.action as ShellAction | undefined)?.max_output_length;
    const maxLength = outcome.maxLength ?? LIMITS.toolOutputLength;
    const output = resultsOf(outcome).map(({ stdout, stderr, outcome: end }) => ({
      stdout: truncate(toText(stdout), maxLength),
      stderr: truncate(toText(stderr), maxLength),
      outcome: end.type === 'timeout' ? { type: 'timeout' } : { type: 'exit', exit_code: end.exit_code ?? 1 },
    }));
    const fields = typeof asked === 'number' ? { output, max_output_length: asked } : { output };
    return [reply('shell_call_output', call, fields), ...notes(outcome.note)];
  },
  isHosted(item, response) {
    // The outputs of a hosted shell have ids, and ours never do.
    if (item.type === 'shell_call_output') return item.id !== undefined;
    if (isObject(item.environment) && item.environment.type !== 'local') return true;
    return response.some((other) => other.type === 'shell_call_output' && other.call_id === item.call_id);
  },
  emulated: {
    toolType: 'shell',
    feature: 'shell',
    parameters: () => SHELL_PARAMETERS,
    toArguments: (call) => call.action,
    fromArguments: ({ commands, timeout_ms = null, max_output_length = null }) =>
      listOf(isText)(commands) && isLimit(timeout_ms) && isLimit(max_output_length)
        ? { action: { commands, timeout_ms, max_output_length } }
        : undefined,
    toOutput: (item) => JSON.stringify(item.output),
  },
};
