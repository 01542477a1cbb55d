// Reads a tool's result back from the wire form in which the journal holds it.
import type { ContentPart, LocalTool, ShellResult, ToolContext, ToolDefinition } from 'turnloop/core';
import { type Call, digest, isObject, qualifiedName, stepNameOf, textOf } from 'turnloop/internal';

export const resultOf = ({ state }: Call): Extract<Call['state'], { phase: 'finished' }> | undefined =>
  state.phase === 'finished' ? state : undefined;

/** The output without the note about edited arguments, which the pipeline puts back. */
function bareOutput(call: Call): unknown {
  const { editedFrom } = call;
  const { type, output, tools } = resultOf(call)!.output[0]!;
  if (type === 'tool_search_output') return tools;
  if (type === 'computer_call_output') return (output as ContentPart).image_url;
  const isNoted = editedFrom !== undefined && textOf(output).startsWith('An approver changed');
  if (!isNoted) return output;
  return typeof output === 'string'
    ? output.replace(/^An approver changed[^\n]*\n?/, '')
    : (output as unknown[])?.slice(1);
}

/** What the model was told about a call that did not complete. */
export function problemOf(call: Call): string {
  const [first, ...notes] = resultOf(call)!.output;
  if (first!.type === 'shell_call_output') return (first!.output as ShellResult[]).map((it) => it.stderr).join('');
  if (notes.length > 0) return textOf(notes.at(-1)!.content);
  return textOf(first!.reason ?? bareOutput(call));
}

function parsedExactly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value !== 'string' && JSON.stringify(value) === text ? value : text;
  } catch {
    return text;
  }
}

/**
 * What the tool returned. A value and its JSON text are saved alike, and only output guardrails can tell them apart:
 * they get the value, unless they cannot take it.
 */
export async function returnedBy(call: Call, { options }: LocalTool, ctx: ToolContext): Promise<unknown> {
  const output = bareOutput(call);
  if (stepNameOf(call) !== undefined) return output === '' ? undefined : JSON.parse(output as string);
  const value = typeof output === 'string' && options.outputGuardrails ? parsedExactly(output) : output;
  if (value === output) return structuredClone(output);
  try {
    for (const guardrail of options.outputGuardrails!) await guardrail.check(structuredClone(value), ctx);
    return value;
  } catch {
    return output;
  }
}

/** What a tool with `endsRun` returned. Text that the model would have seen in quotes came from a value such as a date. */
export function endingOf(call: Call, output: unknown): unknown {
  const wasQuoted = typeof output === 'string' && bareOutput(call) === JSON.stringify(output);
  return wasQuoted ? { toJSON: () => output } : structuredClone(output);
}

const namesIn = (tools: ToolDefinition[]): string[] =>
  tools.flatMap(({ name, tools: members }) =>
    members ? members.map((member) => qualifiedName({ name: member.name, namespace: name })) : String(name),
  );

/** Media is named by a digest, which keeps a diff readable. */
const withoutMedia = (_key: string, value: unknown): unknown =>
  typeof value === 'string' && value.startsWith('data:') ? `(media ${digest(value)})` : value;

export function describeResult(call: Call): string[] {
  const { status } = resultOf(call)!;
  if (status !== 'completed' && status !== 'responded') return problemOf(call).split('\n');
  const output = bareOutput(call);
  if (call.item.type === 'tool_search_call') return namesIn(output as ToolDefinition[]).toSorted();
  const shown = withoutMedia('', output);
  const text = isObject(shown) || Array.isArray(shown) ? JSON.stringify(shown, withoutMedia, 2) : textOf(shown);
  // How much was cut off is known only to the first run.
  return text.replaceAll(/\[truncated: \d+ more characters\]/g, '[truncated]').split('\n');
}
