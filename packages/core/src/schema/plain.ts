// Plain JSON Schema, as people and their generators write it: brought into one dialect, checked, and validated.
import { configError } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { checkSize, eachNode, refTarget, typesOf } from './nodes.ts';
import type { JsonSchema, SchemaValidation } from './types.ts';

const TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

export function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** The validator compiles patterns in Unicode mode, which refuses needless escapes such as `\-` and `\_`. */
const forUnicodeMode = (pattern: string): string =>
  pattern
    .replace(/\\([ -~])/g, (escape, char: string) =>
      /[\da-z^$\\.*+?()[\]{}|/]/i.test(char) ? escape : `\\x${char.charCodeAt(0).toString(16)}`,
    )
    .replace(/(\[(?:[^\]\\]|\\.)*)\]|\\./g, (whole, open?: string) =>
      open ? `${open.replace(/(\\[wds])-/gi, '$1\\x2d')}]` : whole,
    );

/** OpenAPI's `nullable`, and draft 4's flags for exclusive bounds. */
function modernise(node: JsonObject): void {
  if (node.nullable === true && node.type) {
    node.type = [...new Set([...typesOf(node), 'null'])];
    if (Array.isArray(node.enum) && !node.enum.includes(null)) node.enum.push(null);
    delete node.nullable;
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof node[flag] !== 'boolean') continue;
    if (node[flag] && bound in node) node[flag] = node[bound];
    else delete node[flag];
  }
  if (typeof node.pattern === 'string' && !isPattern(node.pattern)) node.pattern = forUnicodeMode(node.pattern);
}

function problemOf(root: JsonSchema, node: JsonObject): string | undefined {
  const type = typesOf(node).find((it) => !TYPES.has(it));
  if (type !== undefined) return `${JSON.stringify(type)} is not a type. Use one of: ${[...TYPES].join(', ')}`;
  if (typeof node.pattern === 'string' && !isPattern(node.pattern))
    return 'its pattern is not a JavaScript regular expression in Unicode mode. Rewrite it';
  if (typeof node.$ref === 'string' && node.$ref.startsWith('#') && refTarget(root, node.$ref) === undefined)
    return `"${node.$ref}" refers to nothing. Add it to "$defs"`;
  return undefined;
}

function hasLibrarySchema(value: unknown, room: number): boolean {
  if (room === 0 || (typeof value !== 'object' && typeof value !== 'function') || value === null) return false;
  return '~standard' in value || Object.values(value).some((part) => hasLibrarySchema(part, room - 1));
}

/** A copy of the schema that the rest of the runtime can rely on. A mistake in it would otherwise fail every call. */
export function readPlainSchema(source: JsonSchema, owner: string): JsonSchema {
  if (hasLibrarySchema(source.properties, 4))
    throw configError(`${owner} has a zod or other library's schema inside JSON Schema. Use one kind throughout.`);
  checkSize(source, owner);
  const root = JSON.parse(JSON.stringify(source)) as JsonSchema;
  const anchors = new Map<unknown, string>();
  eachNode(root, (node, path) => {
    modernise(node);
    if (typeof node.$anchor === 'string') anchors.set(`#${node.$anchor}`, path);
  });
  eachNode(root, (node, path) => {
    if (anchors.has(node.$ref)) node.$ref = anchors.get(node.$ref);
    const problem = problemOf(root, node);
    if (problem) throw configError(`${owner} has an invalid schema at ${path}: ${problem}.`);
  });
  return root;
}

export async function plainValidator(schema: JsonSchema): Promise<(value: unknown) => SchemaValidation> {
  const { Validator } = await import('@cfworker/json-schema');
  const draft = /draft-0[467]/.test(String(schema.$schema)) ? '7' : '2020-12';
  const validator = new Validator(structuredClone(schema), draft, false);
  return (value) => {
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    const causes = errors.filter(({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword));
    const issues = (causes.length > 0 ? causes : errors).map(({ error, instanceLocation }) => ({
      message: error,
      path: instanceLocation.split('/').slice(1),
    }));
    return { issues };
  };
}
