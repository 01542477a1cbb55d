// The schema of a structured output as one provider takes it, and the answer back in the form that was asked for.
import type { JsonObject, JsonSchema, ModelRequest } from 'turnloop/core';
import { isObject, parseExactJson, refTarget } from 'turnloop/internal';
import { adaptSchema, inverse, nodesOf, renameKeys, type SchemaRules } from './schema.ts';

/** A schema that still breaks one of these limits is described in the instructions instead, and is not enforced there. */
export interface OutputRules extends SchemaRules {
  /** The most unions in a schema. Past it, fields that may be null become fields that may be left out. */
  maxUnions?: number;
  maxOptional?: number;
  /** Whether the provider can only enforce a schema in which every object lists all its keys. */
  strictOnly?: boolean;
  /** Whether the provider can enforce no schema at all. */
  unsupported?: boolean;
}

export interface AdaptedOutput {
  output: ModelRequest['output'];
  /** What to add to the instructions. */
  instructions?: string;
  restore?: (answer: string) => string;
  hasRenames?: boolean;
}

const isUnion = (node: JsonObject): boolean => Array.isArray(node.anyOf ?? node.oneOf) || Array.isArray(node.type);
const propertiesOf = (node: JsonObject): JsonObject => (isObject(node.properties) ? node.properties : {});
const requiredOf = (node: JsonObject): unknown[] => (Array.isArray(node.required) ? node.required : []);

/** The other member, for a union of one type and null. */
function withoutNull(property: unknown): JsonObject | undefined {
  if (!isObject(property)) return undefined;
  const types = Array.isArray(property.type) ? property.type.filter((type) => type !== 'null') : [];
  if (types.length === 1 && (property.type as unknown[]).length === 2) return { ...property, type: types[0] };
  if (!Array.isArray(property.anyOf) || property.anyOf.length !== 2) return undefined;
  const { anyOf, ...rest } = property;
  const others = (anyOf as JsonObject[]).filter((member) => member.type !== 'null');
  return others.length === 1 && !isUnion(others[0]!) ? { ...others[0], ...rest } : undefined;
}

/** Makes up to `count` nullable fields optional instead, and gives those that were required, by their object. */
function makeOptional(schema: JsonSchema, count: number): Map<JsonObject, string[]> {
  const changed = new Map<JsonObject, string[]>();
  let left = count;
  // Innermost first, since a changed field is a copy of its member.
  for (const node of nodesOf(schema).toReversed()) {
    const properties = propertiesOf(node);
    for (const [name, property] of Object.entries(properties)) {
      const plain = left > 0 ? withoutNull(property) : undefined;
      if (!plain) continue;
      left--;
      properties[name] = plain;
      if (!requiredOf(node).includes(name)) continue;
      node.required = requiredOf(node).filter((it) => it !== name);
      changed.set(properties, [...(changed.get(properties) ?? []), name]);
    }
  }
  return changed;
}

/** Puts null back where the model left out a field that was made optional. */
function fillNulls(root: JsonSchema, changed: Map<JsonObject, string[]>, answer: string): string {
  let isChanged = false;
  const fits = (node: JsonObject, value: JsonObject): boolean =>
    requiredOf(node).every((key) => Object.hasOwn(value, key as string)) &&
    Object.entries(value).every(([key, field]) => {
      const property = propertiesOf(node)[key];
      return isObject(property) && (!('const' in property) || property.const === field);
    });
  function fill(value: unknown, start: unknown): void {
    const members = new Set([start]);
    for (const node of members) {
      if (!isObject(node)) continue;
      for (const member of [node.anyOf ?? [], refTarget(root, node.$ref)].flat()) members.add(member);
      if (Array.isArray(value) && node.items) return value.forEach((element) => fill(element, node.items));
      if (!isObject(value) || !node.properties || !fits(node, value)) continue;
      for (const [key, field] of Object.entries(value)) fill(field, propertiesOf(node)[key]);
      const missing = changed.get(propertiesOf(node))?.filter((name) => !Object.hasOwn(value, name)) ?? [];
      for (const name of missing) value[name] = null;
      isChanged ||= missing.length > 0;
      return;
    }
  }
  try {
    const value = parseExactJson(answer);
    fill(value, root);
    return isChanged ? JSON.stringify(value) : answer;
  } catch {
    // The runner reports an answer that is not JSON, or that has a number which would be rounded.
    return answer;
  }
}

export function adaptOutput(given: NonNullable<ModelRequest['output']>, rules: OutputRules): AdaptedOutput {
  const { maxUnions = Infinity, maxOptional = Infinity } = rules;
  const { schema, renamed } = adaptSchema(given.schema, given.strict, rules);
  const changed = makeOptional(schema, nodesOf(schema).filter(isUnion).length - maxUnions);
  const nodes = nodesOf(schema);
  const optional = nodes.reduce((sum, it) => sum + Object.keys(propertiesOf(it)).length - requiredOf(it).length, 0);
  const isWithinLimits = nodes.filter(isUnion).length <= maxUnions && optional <= maxOptional;
  if (rules.unsupported || (rules.strictOnly && !given.strict) || !isWithinLimits) {
    const instructions = `Give your final answer as JSON alone, which fits this JSON Schema:\n${JSON.stringify(given.schema)}`;
    return { output: undefined, instructions };
  }
  const output = { schema, strict: given.strict };
  if (changed.size === 0 && renamed.size === 0) return { output };
  const names = inverse(renamed);
  return {
    output,
    hasRenames: renamed.size > 0,
    restore: (answer) => renameKeys(fillNulls(schema, changed, answer), names),
  };
}
