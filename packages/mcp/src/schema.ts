// Servers publish schemas that no validator has seen. What cannot be checked here is left out; the server checks it.
import type { JsonObject, JsonSchema } from 'turnloop/core';
import { isObject, isPattern, refTarget } from 'turnloop/internal';

type Test = (value: unknown) => boolean;

const TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

const isString = (value: unknown): value is string => typeof value === 'string';
const isBoolean: Test = (value) => typeof value === 'boolean';
const isNumber: Test = (value) => typeof value === 'number';
const isCount: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const isSchema: Test = (value) => isObject(value) || isBoolean(value);
const isNames: Test = (value) => Array.isArray(value) && value.every(isString);
const listOf = (test: Test, value: unknown): boolean => Array.isArray(value) && value.length > 0 && value.every(test);
const mapOf = (test: Test, value: unknown): boolean => isObject(value) && Object.values(value).every(test);
const each = (keywords: string, test: Test): [string, Test][] => keywords.split(' ').map((it) => [it, test]);

const ONE_SCHEMA =
  'additionalProperties additionalItems unevaluatedProperties unevaluatedItems contains propertyNames not if then else';
const SCHEMA_LISTS = 'allOf anyOf oneOf prefixItems';
const SCHEMA_MAPS = 'properties patternProperties dependentSchemas $defs definitions';
const HOLDS_SCHEMAS = new Set(`${ONE_SCHEMA} ${SCHEMA_LISTS} items`.split(' '));
const NAMES_SCHEMAS = new Set(`${SCHEMA_MAPS} dependencies`.split(' '));

/** What each keyword's value must be, in any draft from 4 to 2020-12. */
const KEYWORDS = new Map<string, Test>([
  ...each(ONE_SCHEMA, isSchema),
  ...each(SCHEMA_LISTS, (value) => listOf(isSchema, value)),
  ...each(SCHEMA_MAPS, isObject),
  ...each('title description format $schema $ref', isString),
  ...each('minimum maximum', isNumber),
  ...each('exclusiveMinimum exclusiveMaximum', (value) => isNumber(value) || isBoolean(value)),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains', isCount),
  ...each('uniqueItems nullable', isBoolean),
  ...each('const default', () => true),
  // They would move the base of references, and two that are equal stop the validator.
  ...each('id $id $anchor $recursiveRef $recursiveAnchor', () => false),
  ['type', (value) => listOf((type) => TYPES.has(type), [value].flat())],
  ['items', (value) => isSchema(value) || listOf(isSchema, value)],
  ['enum', (value) => listOf(() => true, value)],
  ['examples', Array.isArray],
  ['required', isNames],
  ['multipleOf', (value) => isNumber(value) && (value as number) > 0],
  ['pattern', (value) => isString(value) && isPattern(value)],
  ['dependentRequired', (value) => mapOf(isNames, value)],
  ['dependencies', (value) => mapOf((it) => isNames(it) || isSchema(it), value)],
]);

function targetOf(root: JsonSchema, ref: unknown): unknown {
  try {
    return refTarget(root, ref);
  } catch {
    // Its percent-encoding is broken.
    return undefined;
  }
}

/** Every schema in the root, also those that only a reference leads to. `visit` may change what is below a node. */
function nodesOf(root: JsonSchema, visit: (node: JsonObject) => void): Set<JsonObject> {
  const nodes = new Set([root]);
  for (const node of nodes) {
    visit(node);
    const children = Object.entries(node).flatMap(([key, value]) =>
      NAMES_SCHEMAS.has(key) ? Object.values(value as JsonObject) : HOLDS_SCHEMAS.has(key) ? value : [],
    );
    for (const child of [...children, targetOf(root, node.$ref)]) if (isObject(child)) nodes.add(child);
  }
  return nodes;
}

/** Removes a node's malformed keywords, and tells whether there were any. */
function removeMalformed(node: JsonObject): boolean {
  const malformed = Object.keys(node).filter((key) => KEYWORDS.get(key)?.(node[key]) === false);
  if (isObject(node.patternProperties) && !Object.keys(node.patternProperties).every(isPattern))
    malformed.push('patternProperties');
  // What is "additional" cannot be told without the keywords that list the rest.
  if (malformed.includes('patternProperties') || (malformed.includes('properties') && hasEntries(node.properties)))
    malformed.push('additionalProperties');
  if (malformed.includes('prefixItems')) malformed.push('items');
  for (const key of malformed) delete node[key];

  let hadBadMember = false;
  for (const key of SCHEMA_MAPS.split(' ')) {
    const members = (node[key] ?? {}) as JsonObject;
    for (const name of Object.keys(members).filter((it) => !isSchema(members[it]))) {
      members[name] = {};
      hadBadMember = true;
    }
  }
  return hadBadMember || malformed.length > 0;
}

const hasEntries = (value: unknown): boolean => Object.keys(value ?? {}).length > 0;

/** Removes references that lead nowhere, or back to themselves for the same value. Tells whether there were any. */
function removeBadReferences(root: JsonSchema, nodes: Set<JsonObject>): boolean {
  const [open, done] = [new Set<JsonObject>(), new Set<JsonObject>()];
  let hasRemoved = false;
  const follow = (node: unknown): void => {
    if (!isObject(node) || done.has(node) || open.has(node)) return;
    open.add(node);
    [node.allOf, node.anyOf, node.oneOf, node.not, node.if, node.then, node.else].flat().forEach(follow);
    if ('$ref' in node) {
      const target = targetOf(root, node.$ref);
      if (isSchema(target) && !open.has(target as JsonObject)) follow(target);
      else hasRemoved = delete node.$ref;
    }
    open.delete(node);
    done.add(node);
  };
  nodes.forEach(follow);
  return hasRemoved;
}

/** Under these keywords a schema that accepts more makes the whole accept less, so they go when anything else has. */
function removeNegations(node: JsonObject): void {
  if (node.oneOf) node.anyOf ??= node.oneOf;
  for (const key of ['oneOf', 'not', 'if', 'then', 'else', 'maxContains']) delete node[key];
}

/** A `default` would be written into the call. In the description, it informs the model and is the server's to apply. */
function describeDefault(node: JsonObject): void {
  if (node.default != null)
    node.description =
      `${(node.description as string | undefined) ?? ''} (default: ${JSON.stringify(node.default)})`.trim();
  delete node.default;
}

function hasOptionalField({ properties = {}, required = [] }: JsonObject): boolean {
  const names = new Set(required as string[]);
  return Object.keys(properties as JsonObject).some((name) => !names.has(name));
}

/**
 * The options of `functionTool` under which a call that the server would take is valid, and arrives unchanged.
 * Strict mode makes the model write every field, so it is off where a field may be left out.
 */
export function toolSchema(listed: JsonSchema): { parameters: JsonSchema; strict: false | undefined } {
  const root = { ...structuredClone(listed), type: 'object' };
  let hasRemoved = false;
  const nodes = nodesOf(root, (node) => {
    hasRemoved = removeMalformed(node) || hasRemoved;
  });
  hasRemoved = removeBadReferences(root, nodes) || hasRemoved;
  const referenced = new Set([...nodes].flatMap(({ $ref }) => (isString($ref) ? $ref.split('/') : [])));
  for (const node of nodes) {
    if (hasRemoved) removeNegations(node);
    describeDefault(node);
    // The validator takes an object under an unknown keyword, such as OpenAPI's `example`, for a schema.
    for (const key of Object.keys(node))
      if (!KEYWORDS.has(key) && isObject(node[key]) && !referenced.has(key)) delete node[key];
  }
  // A reference may have led into something that has just been removed.
  removeBadReferences(root, nodes);
  return { parameters: root, strict: [...nodes].some(hasOptionalField) ? false : undefined };
}
