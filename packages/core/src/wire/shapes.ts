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
const definition: Test = (value) => isObject(value) && maybe(listOf(definition))(value.tools);
const parts = listOf(fits({ annotations: maybe(listOf(isObject)) }));
/** What comes from a caller or a provider is checked too, so that nothing is saved that would not open again. */
export const isItem: Test = fits({
  type: optionalText,
  id: optionalText,
  name: optionalText,
  content: maybe((value) => isText(value) || parts(value)),
  tools: maybe(listOf(definition)),
});
