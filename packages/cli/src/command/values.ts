// Values on the command line that may also come from a file.
import { readFileSync, statSync } from 'node:fs';
import { configError, LIMITS, messageOf } from 'turnloop/internal';
import { readJson } from '../decisions/json.ts';

/** The value's own text or, after an `@`, that of a file. `what` names the value in an error. */
export function textOf(what: string, value: string): string {
  if (!value.startsWith('@')) return value;
  const path = value.slice(1);
  try {
    if (statSync(path).size > LIMITS.mediaLength) throw new Error(`it has more than ${LIMITS.mediaLength} bytes`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw configError(`${what} cannot read "${path}": ${messageOf(error)}. Name a UTF-8 file after the "@".`);
  }
}

export function jsonOf(what: string, given: string): unknown {
  const { value, problem } = readJson(textOf(what, given));
  if (problem === undefined) return value;
  const remedy = problem.startsWith('not JSON') ? ' Put it in single quotes, or use @file.' : '';
  throw configError(`${what} is ${problem}.${remedy}`);
}
