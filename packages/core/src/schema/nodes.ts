import { isObject, type JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { JsonSchema } from './schema.ts';

export const typesOf = (node: JsonObject): unknown[] => [node.type ?? []].flat();

export const branchesOf = (node: JsonObject): unknown[] | undefined =>
  (node.anyOf ?? node.oneOf) as unknown[] | undefined;

export const propertiesOf = (node: JsonObject): JsonObject => (isObject(node.properties) ? node.properties : {});

export const requiredOf = (node: JsonObject): string[] => (Array.isArray(node.required) ? node.required : []);

/** The node that a local `$ref` points to. */
export function target(root: JsonSchema, ref: unknown): unknown {
  if (typeof ref !== 'string' || !ref.startsWith('#')) return undefined;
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
    const next = node.$ref ? [target(root, node.$ref)] : (branchesOf(node) ?? []);
    for (const other of next) seen.add(other);
    if (next.length === 0 || node.properties) found.push(node);
  }
  return found;
}

export function acceptsNull(root: JsonSchema, start: unknown): boolean {
  return alternatives(root, start).some((node) => {
    if (Array.isArray(node.enum)) return node.enum.includes(null);
    if ('const' in node) return node.const === null;
    return node.type === undefined ? !node.allOf : typesOf(node).includes('null');
  });
}
