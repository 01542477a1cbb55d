// A call's arguments exist as JSON, which is saved and shown, and as the value that the schema makes of that JSON.
import { isPlainObject, isSameJson, type JsonObject } from '../json.ts';

/** `json` is what is saved and shown; `value` is what the tool gets. `changed` says that they are not the model's. */
export interface Arguments {
  json: unknown;
  value: unknown;
  changed: boolean;
  problem?: undefined;
}

const at = (value: unknown, key: string | number): unknown =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;

const haveSameForm = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) ? Array.isArray(b) : isPlainObject(a) && isPlainObject(b);

function mapParts(value: unknown, change: (part: unknown, key: string | number) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value as JsonObject).map(([key, part]) => [key, change(part, key)]));
}

/** The JSON with the fields of its value: defaults are written out, and what the schema dropped is gone. */
export function withFieldsOf(json: unknown, value: unknown): unknown {
  if (json === undefined) return value;
  return haveSameForm(json, value) ? mapParts(value, (part, key) => withFieldsOf(at(json, key), part)) : json;
}

/** JSON for an edited value. What the edit left alone comes from the old JSON, so that it is not transformed twice. */
export function jsonForEdit(json: unknown, before: unknown, after: unknown): unknown {
  if (isSameJson(before, after)) return json;
  if (!haveSameForm(before, after) || !haveSameForm(json, after)) return after;
  return mapParts(after, (part, key) => jsonForEdit(at(json, key), at(before, key), part));
}

/** Whether what an edit changed came through the schema as it was written. Fields may be dropped or filled in. */
export function keptEdit(before: unknown, after: unknown, result: unknown): boolean {
  if (result === undefined || after === undefined || isSameJson(before, after)) return true;
  if (!haveSameForm(after, result)) return isSameJson(after, result);
  return Object.keys(after as object).every((key) => keptEdit(at(before, key), at(after, key), at(result, key)));
}
