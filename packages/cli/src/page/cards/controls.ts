// The controls of the arguments' form, and what typing in one does to the arguments.
import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { readJson } from '../../decisions/json.ts';
import { isRequired, listedKeys, nodesAt, shapesOf, valueAt } from '../../decisions/schema.ts';
import { spelledOut, visibleJson } from '../../text.ts';

/** Beyond these, a form is harder to read than JSON. */
const MAX_CONTROLS = 40;
const MAX_DEPTH = 3;

export interface Control {
  path: string[];
  /** A `text` holds the string itself. The others hold JSON. */
  kind: 'text' | 'number' | 'choice' | 'json';
  choices: unknown[];
  isOptional: boolean;
  description: string | undefined;
}

export interface Edit {
  /** What is sent. */
  json: string;
  /** What `json` last stood for. */
  value: unknown;
  /** What was typed into the form, by control. It may not be readable yet, as `4.` is not. */
  typed: Record<string, { kind: Control['kind']; text: string; problem?: string | undefined }>;
  /** Why `json` cannot be read. */
  problem?: string | undefined;
}

export const keyOf = ({ path }: Control): string => JSON.stringify(path);

function choicesOf(shape: JsonObject): unknown[] | undefined {
  if (Array.isArray(shape.enum)) return shape.enum as unknown[];
  if ('const' in shape) return [shape.const];
  return shape.type === 'boolean' ? [true, false] : shape.type === 'null' ? [null] : undefined;
}

/** A value gets a plain control only if that shows it exactly. Otherwise it is JSON, where nothing is invisible. */
function kindOf(shapes: JsonObject[], value: unknown): Pick<Control, 'kind' | 'choices'> {
  const typed = shapes.filter((shape) => shape.type !== undefined || choicesOf(shape));
  const choices = [...new Set(typed.flatMap((shape) => choicesOf(shape) ?? []))];
  if (typed.length > 0 && typed.every(choicesOf) && (value === undefined || choices.includes(value)))
    return { kind: 'choice', choices };
  const types = typed.flatMap((shape) => shape.type).filter((type) => type !== 'null');
  const isAll = (...names: string[]): boolean =>
    types.length > 0 && types.every((type) => names.includes(type as string));
  const isPlainText = value === undefined || (typeof value === 'string' && spelledOut(value) === value);
  if (isAll('string') && isPlainText) return { kind: 'text', choices };
  return { kind: isAll('number', 'integer') ? 'number' : 'json', choices };
}

function controlsWithin(root: JsonObject, shapes: JsonObject[], value: JsonObject, path: string[]): Control[] {
  return [...new Set([...listedKeys(shapes), ...Object.keys(value)])].flatMap((key) => {
    const part = valueAt(value, [key]);
    const inner = shapesOf(root, nodesAt(shapes, key), part);
    if (isObject(part) && listedKeys(inner).length > 0 && path.length + 1 < MAX_DEPTH)
      return controlsWithin(root, inner, part, [...path, key]);
    const description = inner.map((shape) => shape.description).find((text) => typeof text === 'string');
    return { path: [...path, key], ...kindOf(inner, part), isOptional: !isRequired(shapes, key), description };
  });
}

/** Every field that the schema lists or the value has. There are none where only JSON will do. */
export function controlsOf(schema: JsonObject | undefined, value: unknown): Control[] {
  if (!schema || !isObject(value)) return [];
  const shapes = shapesOf(schema, [schema], value);
  const controls = listedKeys(shapes).length > 0 ? controlsWithin(schema, shapes, value, []) : [];
  return controls.length > MAX_CONTROLS ? [] : controls;
}

/** Beside a form, the JSON takes as little room as it can. */
export const editOf = (value: unknown, hasForm: boolean): Edit => ({
  json: hasForm ? visibleJson(value, 1).replace(/\n */g, ' ') : visibleJson(value, 2),
  value,
  typed: {},
});

export function withJson(edit: Edit, json: string): Edit {
  const { value, problem } = readJson(json);
  return { json, value: problem ? edit.value : value, typed: {}, problem: problem && `The arguments are ${problem}.` };
}

function withPart(value: unknown, [key, ...rest]: string[], part: unknown): unknown {
  if (key === undefined) return part;
  const { [key]: _old, ...others } = value as JsonObject;
  const next = withPart(valueAt(value, [key]), rest, part);
  return next === undefined ? others : { ...(value as JsonObject), [key]: next };
}

/** An empty control leaves its field out, unless it is a required text. */
export function withTyped(edit: Edit, control: Control, text: string): Edit {
  const { path, kind, isOptional } = control;
  const isLeftOut = kind === 'text' ? text === '' && isOptional : text.trim() === '';
  const read: { value?: unknown; problem?: string | undefined } = isLeftOut
    ? {}
    : kind === 'text'
      ? { value: text }
      : readJson(text);
  const why =
    kind === 'number' && read.problem?.startsWith('not JSON') ? 'not a number such as 4500 or 0.5' : read.problem;
  const typed = { ...edit.typed, [keyOf(control)]: { kind, text, problem: why && `${path.join('.')} is ${why}.` } };
  return why ? { ...edit, typed } : { ...editOf(withPart(edit.value, path, read.value), true), typed };
}

/** Why the arguments cannot be sent as they are typed. */
export const problemOf = ({ problem, typed }: Edit): string | undefined =>
  problem ?? Object.values(typed).find((it) => it.problem)?.problem;
