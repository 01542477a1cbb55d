// Reading a tool's JSON Schema: which part of it describes which part of a value. The page's form and the check share it.
import type { Interruption, JsonObject } from 'turnloop/core';
import { isObject, refTarget } from 'turnloop/internal';

const BUDGET: JsonObject = {
  type: 'object',
  minProperties: 1,
  properties: {
    tokens: { type: 'number', minimum: 0, description: 'The new limit for the whole run' },
    toolCalls: { type: 'number', minimum: 0, description: 'The new limit for the whole run' },
    cost: { type: 'number', minimum: 0, description: 'The new limit for the whole run' },
  },
};

/** What an edit must fit. A question has none if version 0.1 saved it, or if the schema is very large. */
export const schemaOf = (question: Interruption): JsonObject | undefined =>
  question.kind === 'budget' ? BUDGET : question.schema;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const propertiesOf = (node: JsonObject): JsonObject => (isObject(node.properties) ? node.properties : {});

export const isRequired = (shapes: readonly JsonObject[], key: string): boolean =>
  shapes.some((shape) => listOf(shape.required).includes(key));

/** False for a member of a tagged union whose tag the value does not have. */
function agreesWithTag(root: JsonObject, branch: unknown, value: unknown): boolean {
  const node = isObject(branch) && branch.$ref ? refTarget(root, branch.$ref) : branch;
  if (!isObject(node) || !isObject(value)) return true;
  return Object.entries(propertiesOf(node)).every(([key, property]) => {
    const allowed = !isObject(property) ? undefined : 'const' in property ? [property.const] : property.enum;
    return !Array.isArray(allowed) || !Object.hasOwn(value, key) || allowed.includes(value[key]);
  });
}

/**
 * Every node that may describe the value, with references followed and unions and intersections flattened. `narrow`
 * may rule out more members of a union than its tag does.
 */
export function shapesOf(
  root: JsonObject,
  nodes: readonly unknown[],
  value: unknown,
  narrow = (members: unknown[]) => members,
): JsonObject[] {
  const found = new Set(nodes);
  for (const node of found) {
    if (!isObject(node)) continue;
    const branches = listOf(node.anyOf ?? node.oneOf);
    const tagged = branches.filter((branch) => agreesWithTag(root, branch, value));
    const conditional = [node.then, node.else, ...Object.values(node.dependentSchemas ?? {})];
    for (const next of [refTarget(root, node.$ref), ...listOf(node.allOf), ...conditional]) found.add(next);
    for (const branch of narrow(tagged.length > 0 ? tagged : branches)) found.add(branch);
  }
  return [...found].filter(isObject);
}

/** Schema libraries read an object as one member of a union, and drop the keys that only the others have. */
export function membersFor(root: JsonObject, members: unknown[], value: object): unknown[] {
  const complete = members.filter((member) => {
    const node = isObject(member) && member.$ref ? refTarget(root, member.$ref) : member;
    return isObject(node) && listOf(node.required).every((key) => Object.hasOwn(value, key as string));
  });
  const shapes = complete.map((member) => shapesOf(root, [member], value));
  const whole = complete.filter((_, at) => Object.keys(value).every((key) => nodesAt(shapes[at]!, key).length > 0));
  const first = complete.find((_, at) => listedKeys(shapes[at]!).length > 0);
  return whole.length > 0 ? whole : first ? [first] : members;
}

/** The nodes for one field or element. A field that the schema has no place for has none. */
export function nodesAt(shapes: readonly JsonObject[], key: string | number): unknown[] {
  const nodeOf = (shape: JsonObject): unknown => {
    if (typeof key === 'number') return listOf(shape.prefixItems ?? shape.items)[key] ?? shape.items;
    if (Object.hasOwn(propertiesOf(shape), key)) return propertiesOf(shape)[key];
    const patterned = Object.entries(shape.patternProperties ?? {}).find(([pattern]) =>
      new RegExp(pattern, 'u').test(key),
    );
    return patterned?.[1] ?? shape.additionalProperties ?? shape.unevaluatedProperties;
  };
  return shapes.map(nodeOf).filter(Boolean);
}

export const listedKeys = (shapes: readonly JsonObject[]): string[] => [
  ...new Set(shapes.flatMap((shape) => Object.keys(propertiesOf(shape)))),
];

export const valueAt = (value: unknown, path: readonly (string | number)[]): unknown =>
  path.reduce(
    (part, key) =>
      typeof part === 'object' && part && Object.hasOwn(part, key) ? (part as JsonObject)[key] : undefined,
    value,
  );
