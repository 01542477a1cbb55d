import { TurnloopError } from '../util/errors.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import type { JsonSchema } from './types.ts';

export const typesOf = (node: JsonObject): unknown[] => [node.type ?? []].flat();

export const branchesOf = (node: JsonObject): unknown[] | undefined =>
  (node.anyOf ?? node.oneOf) as unknown[] | undefined;

export const propertiesOf = (node: JsonObject): JsonObject => (isObject(node.properties) ? node.properties : {});

export const requiredOf = (node: JsonObject): string[] => (Array.isArray(node.required) ? node.required : []);

/** The node that a local `$ref` points to. */
export function refTarget(root: JsonSchema, ref: unknown): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  let node: unknown = root;
  for (const step of ref.split('/').slice(1)) {
    node = (node as JsonObject | undefined)?.[decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~')];
  }
  return node;
}

/** Every plain alternative of a node, with references followed and unions flattened. */
export function alternatives(root: JsonSchema, start: unknown): JsonObject[] {
  const seen = new Set<unknown>([start]);
  const found: JsonObject[] = [];
  for (const node of seen) {
    if (!isObject(node) || seen.size > LIMITS.schemaNodes) continue;
    const next = node.$ref ? [refTarget(root, node.$ref)] : (branchesOf(node) ?? []);
    for (const other of next) seen.add(other);
    if (next.length === 0 || node.properties) found.push(node);
  }
  return found;
}

export function acceptsNull(root: JsonSchema, start: unknown): boolean {
  return alternatives(root, start).some((node) => {
    if (Array.isArray(node.enum)) return node.enum.includes(null);
    if ('const' in node) return node.const === null;
    return node.type === undefined ? !node.allOf && !node.not : typesOf(node).includes('null');
  });
}

const HOLDS_SCHEMAS =
  /^(items|prefixItems|additional(Items|Properties)|unevaluated\w+|contains|propertyNames|not|if|then|else|(all|any|one)Of)$/;
const NAMES_SCHEMAS = /^(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions)$/;

/** Visits a schema and every schema within it, outermost first. The visitor may change the node. */
export function eachNode(node: unknown, visit: (node: JsonObject, path: string) => void, path: string = '#'): void {
  if (!isObject(node)) return;
  visit(node, path);
  for (const [key, value] of Object.entries(node)) {
    const isMany = Array.isArray(value) ? HOLDS_SCHEMAS.test(key) : isObject(value) && NAMES_SCHEMAS.test(key);
    if (isMany) {
      for (const [name, child] of Object.entries(value as object)) eachNode(child, visit, `${path}/${key}/${name}`);
    } else if (HOLDS_SCHEMAS.test(key)) eachNode(value, visit, `${path}/${key}`);
  }
}

export function checkSize(root: JsonSchema, owner: string): void {
  let nodes = 0;
  const visit = (node: unknown, depth: number): void => {
    if (typeof node !== 'object' || node === null) return;
    if (depth > LIMITS.schemaDepth || ++nodes > LIMITS.schemaNodes) {
      const limit = `${LIMITS.schemaDepth} levels or ${LIMITS.schemaNodes} nodes`;
      throw new TurnloopError(
        'limit_exceeded',
        `${owner} has a schema of more than ${limit}. Use $ref, or simplify it.`,
      );
    }
    for (const key in node) visit((node as JsonObject)[key], depth + 1);
  };
  visit(root, 0);
}

/** Providers want an object at the root, so any other schema travels as one field of an object. */
export function wrapSchema(inner: JsonSchema, field: string): JsonSchema {
  const moved = JSON.stringify({ ...inner, $schema: undefined }).replaceAll(
    '"$ref":"#',
    `"$ref":"#/properties/${field}`,
  );
  return { type: 'object', properties: { [field]: JSON.parse(moved) as unknown }, required: [field] };
}
