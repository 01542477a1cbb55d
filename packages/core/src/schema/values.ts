// Arguments and answers exist as JSON, which is saved and shown, and as the value that the schema makes of that JSON.
import { isPlainObject, isSameJson, type JsonObject, toJson, toJsonText } from '../util/json.ts';

const at = (value: unknown, key: string | number): unknown =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;

const haveSameForm = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) ? Array.isArray(b) : isPlainObject(a) && isPlainObject(b);

function mapParts(value: unknown, change: (part: unknown, key: string | number) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value as JsonObject).map(([key, part]) => [key, change(part, key)]));
}

/** Whether two values are equal, with the dates, maps, sets and other instances that a transform can make. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (!haveSameForm(a, b)) {
    const contentsOf = (it: object): unknown[] =>
      Symbol.iterator in it ? [...(it as Iterable<unknown>)] : [toJsonText(it), String(it as Date)];
    return a.constructor === b.constructor && isSameValue(contentsOf(a), contentsOf(b));
  }
  return Object.keys({ ...a, ...b }).every((key) => isSameValue(at(a, key), at(b, key)));
}

/** The JSON with the fields of its value: defaults are written out, and what the schema dropped is gone. */
export function withFieldsOf(json: unknown, value: unknown): unknown {
  if (json === undefined) return value;
  return haveSameForm(json, value) ? mapParts(value, (part, key) => withFieldsOf(at(json, key), part)) : json;
}

/** JSON for an edited value. What the edit left alone comes from the old JSON, so that it is not transformed twice. */
export function jsonForEdit(json: unknown, before: unknown, after: unknown): unknown {
  if (isSameValue(before, after)) return json;
  if (!haveSameForm(before, after) || !haveSameForm(json, after)) return after;
  return mapParts(after, (part, key) => jsonForEdit(at(json, key), at(before, key), part));
}

/** Whether an edited value came through the schema as it was written. Fields may be dropped or filled in. */
export function cameThrough(edit: unknown, result: unknown): boolean {
  if (edit === undefined || result === undefined || isSameValue(edit, result)) return true;
  if (!haveSameForm(edit, result)) return result instanceof Date && result.getTime() === Date.parse(edit as string);
  return Object.keys(edit as object).every((key) => cameThrough(at(edit, key), at(result, key)));
}

/** A saved value, with the dates and other instances of a fresh reading wherever the two agree. */
export function withTypesOf(saved: unknown, fresh: unknown): unknown {
  if (haveSameForm(saved, fresh)) return mapParts(saved, (part, key) => withTypesOf(part, at(fresh, key)));
  return fresh !== undefined && isSameJson(toJson(fresh), saved) ? fresh : saved;
}
