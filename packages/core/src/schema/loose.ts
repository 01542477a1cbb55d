// A schema outside strict mode: as it was written, but for what providers refuse even there.
import { isObject, type JsonObject } from '../util/json.ts';
import { DATE_MARK } from './convert.ts';
import { branchesOf, eachNode, propertiesOf, refTarget, requiredOf, typesOf } from './nodes.ts';
import type { JsonSchema } from './types.ts';

function normaliseNode(node: JsonObject): void {
  delete node[DATE_MARK];
  if (Array.isArray(node.items)) {
    node.prefixItems = node.items;
    node.items = node.additionalItems;
    delete node.additionalItems;
  }
  if (typesOf(node).includes('array')) node.items ||= {};
}

interface Fields {
  /** Each field's possible schemas, by their text. */
  variants: Map<string, Map<string, unknown>>;
  seen: Set<unknown>;
}

/** Gathers the fields of a node and of its members. Gives those that are required whichever member is meant. */
function gather(root: JsonSchema, node: unknown, fields: Fields): string[] {
  if (!isObject(node)) return [];
  if (fields.seen.has(node)) return requiredOf(node);
  fields.seen.add(node);
  for (const [key, property] of Object.entries(propertiesOf(node))) {
    if (!fields.variants.has(key)) fields.variants.set(key, new Map());
    fields.variants.get(key)!.set(JSON.stringify(property), property);
  }
  const parts = [node.allOf ?? [], refTarget(root, node.$ref)].flat().flatMap((part) => gather(root, part, fields));
  const [first = [], ...others] = (branchesOf(node) ?? []).map((member) => gather(root, member, fields));
  return [...requiredOf(node), ...parts, ...first.filter((key) => others.every((other) => other.includes(key)))];
}

function describeMember(root: JsonSchema, member: unknown): string {
  const fields: Fields = { variants: new Map(), seen: new Set() };
  const required = gather(root, member, fields);
  const names = [...new Set([...fields.variants.keys(), ...required])].map((key) => {
    const [property] = fields.variants.get(key)?.values() ?? [];
    const value = isObject(property) && 'const' in property ? `: ${JSON.stringify(property.const)}` : '';
    return `${key}${required.includes(key) ? '' : '?'}${value}`;
  });
  return `{${names.join(', ')}}`;
}

/** Providers refuse a union or an intersection at the root, so its members' fields go side by side in one object. */
function flatten(root: JsonSchema): JsonSchema {
  const fields: Fields = { variants: new Map(), seen: new Set() };
  const required = [...new Set(gather(root, root, fields))];
  const properties = Array.from(fields.variants, ([key, variants]) => {
    const anyOf = [...variants.values()];
    return [key, anyOf.length === 1 ? anyOf[0] : { anyOf }];
  });
  const members = branchesOf(root)?.map((member) => describeMember(root, member));
  const description = [root.description, members && `One of: ${members.join(' or ')}`].filter(Boolean).join('\n');
  const { anyOf: _any, oneOf: _one, allOf: _all, ...rest } = root;

  const flat = { ...rest, ...(description && { description }), properties: Object.fromEntries(properties), required };
  // A reference into a member must still lead somewhere.
  const text = JSON.stringify({ ...flat, $defs: { ...(root.$defs as object), root_: root } });
  const redirected = text.replace(/"\$ref":"#\/(?=(any|one|all)Of\/)/g, '"$ref":"#/$$defs/root_/');
  return redirected === text ? flat : (JSON.parse(redirected) as JsonSchema);
}

export function looseForm(root: JsonSchema): JsonSchema {
  const { $schema: _dialect, not: _not, enum: _enum, ...schema } = JSON.parse(JSON.stringify(root)) as JsonSchema;
  eachNode(schema, (node) => {
    normaliseNode(node);
    if (typeof node.$ref === 'string') node.$ref = node.$ref.replace(/\/items(?=\/\d)/g, '/prefixItems');
  });
  return { properties: {}, ...(branchesOf(schema) || schema.allOf ? flatten(schema) : schema), type: 'object' };
}
