// Checks on the shape of JSON that comes from outside.
import { isObject } from '../util/json.ts';

export type Test = (value: unknown) => boolean;
export type Shape = Record<string, Test>;

export const isText: Test = (value) => typeof value === 'string';
export const maybe =
  (test: Test): Test =>
  (value) =>
    value === undefined || value === null || test(value);
export const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
export const oneOf =
  (...allowed: unknown[]): Test =>
  (value) =>
    allowed.includes(value);
export const fits =
  (shape: Shape): Test =>
  (value) =>
    isObject(value) && wrongField(value, shape) === undefined;

export function wrongField(value: Record<string, unknown>, shape: Shape): string | undefined {
  for (const field in shape) if (!shape[field]!(value[field])) return field;
  return undefined;
}

export const optionalText = maybe(isText);
const definitions: Test = maybe(listOf((value) => isObject(value) && definitions(value.tools)));
const annotations = maybe(listOf(isObject));
const parts = listOf((part) => isObject(part) && annotations(part.annotations));

/** What comes from a caller or a provider is checked too, so that nothing is saved that would not open again. */
export function isItem(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { type, id, name, content, tools } = value;
  return (
    typeof (type ?? '') === 'string' &&
    typeof (id ?? '') === 'string' &&
    typeof (name ?? '') === 'string' &&
    (typeof (content ?? '') === 'string' || parts(content)) &&
    (tools === undefined || definitions(tools))
  );
}
