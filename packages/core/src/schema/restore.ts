import { isObject, type JsonObject } from '../json.ts';
import { DATE_MARK } from './convert.ts';
import { acceptsNull, alternatives, propertiesOf, requiredOf, typesOf } from './nodes.ts';
import type { JsonSchema } from './schema.ts';

/** Undoes what the wire form did to a value. */
export interface Restorer {
  /** Strict mode sends null for a field that was left out. This removes those, in place. */
  dropNulls(value: unknown): void;
  /** A copy with a `Date` wherever the schema wants one. */
  withDates(value: unknown): unknown;
  /** Fills in `default`s, in place. */
  withDefaults(value: unknown): unknown;
}

type Visit = (value: unknown, node: JsonObject) => unknown;

function fits(node: JsonObject, value: unknown): boolean {
  if (Array.isArray(value)) return typesOf(node).includes('array');
  if (!isObject(value)) return typesOf(node).includes(typeof value);
  const properties = propertiesOf(node);
  const required = requiredOf(node);
  const agrees = ([key, field]: [string, unknown]): boolean => {
    const property = properties[key];
    if (!isObject(property)) return Boolean(node.additionalProperties);
    if (field === null) return true;
    if (Array.isArray(property.enum)) return property.enum.includes(field);
    return !('const' in property) || property.const === field;
  };
  return required.every((key) => key in value) && Object.entries(value).every(agrees);
}

export function createRestorer(root: JsonSchema): Restorer {
  const known = new Map<unknown, JsonObject[]>();

  function walk(value: unknown, start: unknown, visit: Visit): unknown {
    if (!known.has(start)) known.set(start, alternatives(root, start));
    const choices = known.get(start)!;
    const node = choices.length === 1 ? choices[0] : choices.find((choice) => fits(choice, value));
    if (!node) return value;
    const result = visit(value, node);
    if (Array.isArray(value)) {
      const leading = (node.prefixItems ?? (Array.isArray(node.items) ? node.items : [])) as unknown[];
      value.forEach((element, index) => (value[index] = walk(element, leading[index] ?? node.items, visit)));
    } else if (isObject(value)) {
      const properties = propertiesOf(node);
      for (const key of Object.keys(value)) {
        const property = Object.hasOwn(properties, key) ? properties[key] : node.additionalProperties;
        value[key] = walk(value[key], property, visit);
      }
    }
    return result;
  }

  const dropNulls: Visit = (value, node) => {
    if (!isObject(value)) return value;
    const properties = propertiesOf(node);
    for (const key in properties) {
      if (value[key] === null && !requiredOf(node).includes(key) && !acceptsNull(root, properties[key]))
        delete value[key];
    }
    return value;
  };
  const reviveDate: Visit = (value, node) => (node[DATE_MARK] && typeof value === 'string' ? new Date(value) : value);
  const fillDefaults: Visit = (value, node) => {
    if (!isObject(value)) return value;
    for (const [key, property] of Object.entries(propertiesOf(node))) {
      const fallback = isObject(property) ? property.default : undefined;
      if (fallback != null && !Object.hasOwn(value, key)) value[key] = structuredClone(fallback);
    }
    return value;
  };

  const hasDates = JSON.stringify(root).includes(DATE_MARK);
  return {
    dropNulls: (value) => void walk(value, root, dropNulls),
    withDates: (value) => (hasDates ? walk(structuredClone(value), root, reviveDate) : value),
    withDefaults: (value) => walk(value, root, fillDefaults),
  };
}
