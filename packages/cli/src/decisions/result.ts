// The result that a person supplies for a call. A model reads it as text, but code needs the value.
import { type Interruption, TurnloopError } from 'turnloop/core';
import { type RunView, stepNameOf } from 'turnloop/internal';
import { readJson } from './json.ts';

/** Whether a workflow or model-written code made the call. */
export function isFromCode({ calls }: RunView, { callId }: Interruption): boolean {
  const call = callId === undefined ? undefined : calls[callId];
  return call !== undefined && stepNameOf(call) !== undefined;
}

/** JSON gives its value, and prose stays text. What was plainly meant as JSON, and is faulty, is refused. */
export function valueForCode(text: string): unknown {
  const { value, problem } = readJson(text);
  if (problem === undefined) return value;
  if (problem.startsWith('not JSON') && !/^\s*[{["]/.test(text)) return text;
  throw new TurnloopError('invalid_decision', `Nothing was saved. Code reads this result, and it is ${problem}.`);
}
