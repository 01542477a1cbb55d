import { configError } from '../util/errors.ts';
import { isObject, type JsonObject } from '../util/json.ts';
import { looseForm } from './loose.ts';
import { acceptsNull, branchesOf, checkSize, propertiesOf, refTarget, requiredOf, typesOf } from './nodes.ts';
import type { JsonSchema } from './types.ts';

export interface WireSchema {
  schema: JsonSchema;
  strict: boolean;
}

/** Keywords that shape a value in ways that strict mode cannot express. */
const INEXPRESSIBLE =
  /^(allOf|not|if|then|else|dependent\w+|dependencies|patternProperties|propertyNames|prefixItems|contains)$/;
/** Keywords that strict mode takes as they are. Others are left off the wire; validation still enforces them. */
const KEPT =
  /^(type|title|description|enum|const|multipleOf|(min|max)(imum|Items|Length)|exclusive(Minimum|Maximum)|pattern|format)$/;
const FORMATS = /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;
const LOOKAROUND = /\(\?<?[=!]|\\[1-9]/;
/** OpenAI's caps on a strict schema. */
const CAPS = { depth: 10, properties: 5000, enumValues: 1000, characters: 120_000 };

class NotStrict extends Error {}

/** zod 3 writes "or undefined" as a member that nothing fits. */
const isPossible = (member: unknown): boolean =>
  !(isObject(member) && isObject(member.not) && Object.keys(member.not).length === 0);

function strictForm(root: JsonSchema): JsonSchema {
  const definitions: JsonObject = {};
  const names = new Map<unknown, string>();
  const used = { properties: 0, enumValues: 0, characters: 0 };
  const giveUp = (path: string, why: string): never => {
    throw new NotStrict(`${path ? `"${path.slice(1)}"` : 'the root'} ${why}`);
  };

  // Strict mode follows references only to the root and into `$defs`.
  function reference(ref: unknown, path: string): string {
    if (ref === '#') return ref;
    if (!names.has(ref)) {
      const wanted = String(ref).split('/').at(-1)!.replace(/\W/g, '_');
      const name = wanted in definitions ? `${wanted}_${names.size}` : wanted;
      names.set(ref, name);
      definitions[name] = {};
      if (names.size > CAPS.properties / 5) giveUp(path, 'has too many references');
      definitions[name] = convert(refTarget(root, ref), path, 0);
    }
    return `#/$defs/${names.get(ref)}`;
  }

  function closeObject(node: JsonObject, path: string, depth: number): JsonObject {
    const entries = Object.entries(propertiesOf(node));
    const required = new Set(requiredOf(node));
    const closed = node.additionalProperties === false;
    const listed = entries.length > 0 || (path === '' && node.properties !== undefined);
    if (!closed && (node.additionalProperties !== undefined || !listed)) giveUp(path, 'accepts any keys');
    if (depth >= CAPS.depth) giveUp(path, `is nested more than ${CAPS.depth} levels deep`);
    if (entries.filter(([key]) => required.has(key)).length < required.size) giveUp(path, 'requires an unlisted key');
    used.properties += entries.length;
    const properties = entries.map(([key, property]) => {
      used.characters += key.length;
      const converted = convert(property, `${path}.${key}`, depth + 1);
      if (required.has(key) || acceptsNull(root, property)) return [key, converted];
      const { description, ...rest } = converted;
      const members = rest.anyOf && Object.keys(rest).length === 1 ? (rest.anyOf as unknown[]) : [rest];
      return [key, { ...(description !== undefined && { description }), anyOf: [...members, { type: 'null' }] }];
    });
    const keys = entries.map(([key]) => key);
    return {
      type: node.type ?? 'object',
      properties: Object.fromEntries(properties),
      required: keys,
      additionalProperties: false,
    };
  }

  function convert(node: unknown, path: string, depth: number): JsonObject {
    if (!isObject(node)) return giveUp(path, 'has no type');
    const out: JsonObject = {};
    for (const key in node) {
      if (INEXPRESSIBLE.test(key)) giveUp(path, `uses "${key}"`);
      if (KEPT.test(key)) out[key] = node[key];
    }
    if (typeof out.format === 'string' && !FORMATS.test(out.format)) delete out.format;
    if (typeof out.pattern === 'string' && LOOKAROUND.test(out.pattern)) delete out.pattern;
    if (node.default !== undefined) {
      out.description =
        `${(out.description as string | undefined) ?? ''} (default: ${JSON.stringify(node.default)})`.trim();
    }
    if (Array.isArray(node.enum)) {
      used.enumValues += node.enum.length;
      used.characters += node.enum.join('').length;
    }

    const branches = branchesOf(node);
    if ((node.$ref || branches) && (node.properties || (node.anyOf && node.oneOf))) giveUp(path, 'combines shapes');
    if (node.$ref) {
      const ref = { $ref: reference(node.$ref, path) };
      return out.description === undefined ? ref : { description: out.description, anyOf: [ref] };
    }
    if (branches) {
      delete out.type;
      return { ...out, anyOf: branches.filter(isPossible).map((branch) => convert(branch, path, depth)) };
    }
    const types = typesOf(node);
    if (types.includes('object') || node.properties) Object.assign(out, closeObject(node, path, depth));
    else if (types.length === 0 && !node.enum && !('const' in node)) giveUp(path, 'has no type');
    if (types.includes('array')) out.items = convert(node.items, `${path}[]`, depth + 1);
    return out;
  }

  const top = root.$ref ? refTarget(root, root.$ref) : root;
  if (!isObject(top) || branchesOf(top)) giveUp('', 'is a union');
  const schema = convert(top, '', 0);
  for (const [what, count] of Object.entries(used)) {
    if (count > CAPS[what as keyof typeof used]) giveUp('', `has too many ${what}`);
  }
  return names.size > 0 ? { ...schema, $defs: definitions } : schema;
}

/** Strict where the schema allows it, and otherwise marked as not strict. `demand` forces either form. */
export function toWireSchema(root: JsonSchema, owner: string, demand: boolean | undefined): WireSchema {
  checkSize(root, owner);
  if (root.type !== undefined && !typesOf(root).includes('object')) {
    throw configError(`${owner} needs an object schema. Wrap the value: z.object({ value: … }).`);
  }
  try {
    if (demand !== false) return { schema: strictForm(root), strict: true };
  } catch (error) {
    if (!(error instanceof NotStrict)) throw error;
    if (demand) throw configError(`${owner} cannot be strict: ${error.message}. Change it, or remove "strict: true".`);
  }
  return { schema: looseForm(root), strict: false };
}
