// What the model is told when its code has ended.
import type { CallStatus, LocalTool } from 'turnloop/core';
import { headOf, isObject, type SavedStep } from 'turnloop/internal';
import type { Ending } from './sandbox/protocol.ts';

export interface Limits {
  timeoutMs: number;
  memoryBytes: number;
  maxCalls: number;
}

export interface UnawaitedCall {
  call: Pick<SavedStep, 'tool' | 'args'>;
  problem: string | undefined;
}

export const TOTAL_ARGUMENTS_LENGTH = 50_000_000;

const MESSAGE_LENGTH = 4_000;
const QUOTE_LENGTH = 200;
/** Of calls without side effects. Any other is always listed, since the model must not make it twice. */
const LISTED_READS = 20;

const OUTCOMES: Record<CallStatus, string> = {
  completed: 'completed',
  responded: 'completed',
  failed: 'failed',
  timed_out: 'timed out, and may have taken effect',
  rejected: 'was started, and may have taken effect',
};
/** Of an agent or a workflow, which makes calls of its own. */
const FAILED_PARTWAY = 'failed, and the calls that it had made may have taken effect';

const shortened = (text: string, length: number): string => (text.length > length ? `${headOf(text, length)}…` : text);
const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [[heading, ...lines].join('\n')] : [];

export const describeCall = ({ tool, args }: Pick<SavedStep, 'tool' | 'args'>): string =>
  `${tool}(${shortened(args, QUOTE_LENGTH)})`;

export function describeEnding(ending: Exclude<Ending, { kind: 'returned' }>, code: string, limits: Limits): string {
  if (ending.kind === 'limit') {
    return {
      time: `The code timed out: it computed for more than ${limits.timeoutMs} ms. Look for an endless loop, or do less at once.`,
      memory: `The code ran out of memory: it may use ${limits.memoryBytes} bytes. Keep less data at once.`,
      calls: `The code was stopped: it may make at most ${limits.maxCalls} tool calls (maxCalls). Do less at once.`,
      arguments: `The code was stopped: the arguments of all its calls may have at most ${TOTAL_ARGUMENTS_LENGTH} characters. Do less at once.`,
    }[ending.limit];
  }
  const lines = code.split('\n');
  // An unclosed bracket is noticed only after the last line.
  const line = ending.line && Math.min(ending.line, lines.length);
  return [
    `The code failed${line ? ` at line ${line}` : ''}: ${shortened(ending.message, MESSAGE_LENGTH)}`,
    ...(line ? [`${line} | ${shortened(lines[line - 1]!.trim(), QUOTE_LENGTH)}`] : []),
    ...(ending.missing ? [`There is no tool "${shortened(ending.missing, QUOTE_LENGTH)}".`] : []),
  ].join('\n');
}

/** The code goes on as if its own arguments had been used, and so would the model. */
const editNotes = (steps: readonly SavedStep[]): string[] =>
  section(
    'An approver changed the arguments of these calls:',
    steps.flatMap((step) =>
      step.editedArgs === undefined
        ? []
        : `- ${describeCall(step)} ran with ${shortened(step.editedArgs, MESSAGE_LENGTH)}`,
    ),
  );

export function failureReport(
  problem: string,
  steps: readonly SavedStep[],
  logs: readonly string[],
  tools: ReadonlyMap<string, LocalTool>,
): string {
  const isRead = (name: string): boolean => tools.get(name)?.options.sideEffects === 'none';
  const outcomeOf = ({ tool, status = 'rejected' }: SavedStep): string =>
    status === 'failed' && tools.get(tool)?.role === 'agent' ? FAILED_PARTWAY : OUTCOMES[status];
  const ran = steps.filter(({ started, status }) => started || status === 'responded');
  let reads = 0;
  const lines = ran
    .filter(({ tool }) => !isRead(tool) || ++reads <= LISTED_READS)
    .map((step) => `- ${describeCall({ ...step, args: step.editedArgs ?? step.args })}: ${outcomeOf(step)}`);
  if (reads > LISTED_READS) lines.push(`- ${reads - LISTED_READS} more without side effects`);
  const calls = ran.length > 0 ? section('These calls already ran, and are not undone:', lines) : ['No tool had run.'];
  return [problem, ...calls, ...editNotes(steps), ...section('Logs:', logs)].join('\n\n');
}

/** QuickJS does not tell of an exception in a function that nobody awaits, so the model is told what is known. */
function unawaitedNotes(calls: readonly UnawaitedCall[]): string[] {
  const failed = calls.flatMap(({ call, problem }) =>
    problem === undefined ? [] : `- ${describeCall(call)}: ${shortened(problem, QUOTE_LENGTH)}`,
  );
  const completed = calls.filter(({ problem }) => problem === undefined).map(({ call }) => `- ${describeCall(call)}`);
  return [
    ...section(
      'These calls completed after the code had returned. An error in a function that was not awaited is not shown:',
      completed,
    ),
    ...section('These calls were not awaited, and failed:', failed),
  ];
}

export const isMedia = (value: unknown): boolean =>
  isObject(value) && (value.type === 'input_image' || value.type === 'input_file');

/**
 * Text, with any images and files that the code passed on from its tools. One that the code made up stays text, or
 * the provider would fetch its URL on the code's behalf.
 */
export function successReport(
  json: string | undefined,
  logs: readonly string[],
  unawaited: readonly UnawaitedCall[],
  media: ReadonlySet<string>,
  steps: readonly SavedStep[],
): unknown {
  const value: unknown = json === undefined ? undefined : JSON.parse(json);
  const isFromTool = (part: unknown): boolean => isMedia(part) && media.has(JSON.stringify(part));
  const parts = [value].flat().filter(isFromTool);
  const rest = parts.length > 0 ? JSON.stringify([value].flat().filter((part) => !isFromTool(part))) : json;
  const result = typeof value === 'string' ? value : (rest ?? 'The code returned nothing.');
  const notes = [...editNotes(steps), ...unawaitedNotes(unawaited), ...section('Logs:', logs)];
  const text = [...(rest === '[]' && parts.length > 0 ? [] : [result]), ...notes].join('\n\n');
  return parts.length > 0 ? [...(text ? [text] : []), ...parts] : text;
}
