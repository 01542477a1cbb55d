import { isObject, type JsonObject } from '../util/json.ts';
import { DATE_MARK } from './convert.ts';
import { acceptsNull, alternatives, propertiesOf, requiredOf, typesOf } from './nodes.ts';
import type { JsonSchema } from './types.ts';

/** Undoes what the wire form did to a value. */
export interface Restorer {
  /** Strict mode sends null for a field that was left out. This removes those, in place. */
  dropNulls(value: unknown): void;
  /** A copy with a `Date` wherever the schema wants one. */
  withDates(value: unknown): unknown;
  /** Fills in `default`s, in place. */
  fillDefaults(value: unknown): unknown;
}

type Visit = (value: unknown, node: JsonObject) => unknown;

/** How far into a value we look to tell the members of a union apart. */
const LOOKAHEAD = 3;
const LOOKS_LIKE_DATE = /^\d{4}-\d\d-\d\d/;

/** `Date` would guess at other text, and would take 30 February for a day in March. */
function isIsoDate(value: unknown): value is string {
  const day = typeof value === 'string' && LOOKS_LIKE_DATE.exec(value)?.[0];
  return typeof day === 'string' && new Date(day).toJSON()?.startsWith(day);
}

function hasNull(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === null;
  return Object.values(value).some(hasNull);
}

export function createRestorer(root: JsonSchema): Restorer {
  const known = new Map<unknown, JsonObject[]>();
  const choicesOf = (start: unknown): JsonObject[] =>
    known.get(start) ?? known.set(start, alternatives(root, start)).get(start)!;
  const fitsAny = (start: unknown, value: unknown, room: number): boolean =>
    !isObject(start) ||
    choicesOf(start).some((node) => (room === 0 && !node.enum && !('const' in node)) || fits(node, value, room - 1));

  function fits(node: JsonObject, value: unknown, room: number): boolean {
    if (Array.isArray(node.enum)) return node.enum.includes(value);
    if ('const' in node) return node.const === value;
    if (node[DATE_MARK]) return typeof value === 'string' && LOOKS_LIKE_DATE.test(value);
    const types = typesOf(node).map((type) => (type === 'integer' ? 'number' : type));
    const type = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
    if (types.length > 0 && !types.includes(type)) return false;
    if (Array.isArray(value)) return value.every((element) => fitsAny(node.items, element, room));
    if (!isObject(value) || node.allOf) return true;
    const properties = propertiesOf(node);
    const agrees = ([key, field]: [string, unknown]): boolean =>
      Object.hasOwn(properties, key)
        ? field === null || fitsAny(properties[key], field, room)
        : Boolean(node.additionalProperties) || node.properties === undefined;
    return requiredOf(node).every((key) => key in value) && Object.entries(value).every(agrees);
  }

  /** `within` holds the intersections that this same value is already being walked for. */
  function walk(value: unknown, start: unknown, visit: Visit, within: readonly unknown[] = []): unknown {
    const choices = choicesOf(start);
    const best = choices.length === 1 ? choices[0] : choices.find((choice) => fits(choice, value, LOOKAHEAD));
    // A wrong value is restored as its nearest member, so that the error names what is really wrong.
    const node = best ?? choices.find((choice) => fits(choice, value, 0));
    if (!node || within.includes(node)) return value;
    if (Array.isArray(node.allOf)) for (const part of node.allOf) value = walk(value, part, visit, [...within, node]);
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
  const reviveDate: Visit = (value, node) => (node[DATE_MARK] && isIsoDate(value) ? new Date(value) : value);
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
    dropNulls(value) {
      if (hasNull(value)) walk(value, root, dropNulls);
    },
    withDates: (value) => (hasDates ? walk(structuredClone(value), root, reviveDate) : value),
    fillDefaults: (value) => walk(value, root, fillDefaults),
  };
}
