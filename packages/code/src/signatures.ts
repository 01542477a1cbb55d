// Shows tools to the model as TypeScript, made from their JSON Schemas.
import type { JsonObject, LocalTool } from 'turnloop/core';
import { isObject, refTarget } from 'turnloop/internal';

/** What a type cannot say, and a caller must still know. */
const CONSTRAINTS = [
  'default',
  'format',
  'pattern',
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];

const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);
// A bare `new` would declare a constructor.
const keyOf = (name: string): string => (isIdentifier(name) && name !== 'new' ? name : JSON.stringify(name));
const comment = (text: string | undefined): string => (text ? `/** ${text.trim().replaceAll('*/', '*\\/')} */ ` : '');
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const grouped = (type: string): string => (/ [|&] /.test(type) ? `(${type})` : type);
const union = (types: string[]): string => [...new Set(types)].join(' | ') || 'never';

function notesOf(schema: unknown): string {
  if (!isObject(schema)) return '';
  // zod gives every integer the bounds of a safe one.
  const stated = CONSTRAINTS.filter(
    (key) => key in schema && Math.abs(Number(schema[key])) !== Number.MAX_SAFE_INTEGER,
  );
  const notes = stated.map((key) => `@${key} ${JSON.stringify(schema[key])}`);
  return [schema.description, schema.type === 'integer' && '@integer', ...notes].filter(Boolean).join(' ');
}

/** Writes types. What a `$ref` points to is written once, as an alias, so recursion ends and sharing stays short. */
class Types {
  readonly aliases: string[] = [];
  readonly #names = new Map<unknown, string>();

  of(schema: unknown, root: JsonObject): string {
    if (!isObject(schema)) return schema === false ? 'never' : 'unknown';
    if ('const' in schema) return JSON.stringify(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
    const each = (list: unknown): string[] => listOf(list).map((member) => this.of(member, root));
    const implied = schema.properties ? 'object' : schema.items ? 'array' : [];
    const own = [schema.type ?? implied].flat().map((type) => this.#ofType(type, schema, root));
    const parts = [
      ...(typeof schema.$ref === 'string' ? [this.#aliasFor(schema.$ref, root)] : []),
      ...[own, each(schema.anyOf), each(schema.oneOf)].filter((types) => types.length > 0).map(union),
      ...each(schema.allOf),
    ].filter((type) => type !== 'unknown');
    const type = parts.length > 1 ? parts.map(grouped).join(' & ') : (parts[0] ?? 'unknown');
    return schema.nullable === true ? `${type} | null` : type;
  }

  #ofType(type: unknown, schema: JsonObject, root: JsonObject): string {
    if (type === 'object') return this.#ofObject(schema, root);
    if (type === 'integer') return 'number';
    if (type !== 'array') return ['string', 'number', 'boolean', 'null'].find((it) => it === type) ?? 'unknown';
    const tuple = listOf(schema.prefixItems ?? schema.items).map((item) => this.of(item, root));
    const list = `${grouped(this.of(schema.items, root))}[]`;
    return tuple.length > 0 ? `[${[...tuple, ...(isObject(schema.items) ? [`...${list}`] : [])].join(', ')}]` : list;
  }

  #ofObject({ properties, required, additionalProperties: others }: JsonObject, root: JsonObject): string {
    const needed = new Set(listOf(required));
    const fields = Object.entries(isObject(properties) ? properties : {}).map(
      ([name, field]) =>
        `${comment(notesOf(field))}${keyOf(name)}${needed.has(name) ? '' : '?'}: ${this.of(field, root)}`,
    );
    if (others ?? !properties) fields.push(`[key: string]: ${this.of(others, root)}`);
    return fields.length > 0 ? `{ ${fields.join('; ')} }` : '{}';
  }

  #aliasFor(ref: string, root: JsonObject): string {
    const target = refTarget(root, ref);
    if (!isObject(target)) return 'unknown';
    if (!this.#names.has(target)) {
      const name = `${/[A-Za-z]\w*$/.exec(ref.slice(-40))?.[0] ?? 'Args'}_${this.#names.size + 1}`;
      this.#names.set(target, name);
      this.aliases.push(`${comment(notesOf(target))}type ${name} = ${this.of(target, root)};`);
    }
    return this.#names.get(target)!;
  }
}

function methodOf({ name, description, callType, parameters = {} }: LocalTool, types: Types): string {
  const root = parameters as JsonObject;
  const isOptional = ['required', '$ref', 'anyOf', 'oneOf', 'allOf'].every(
    (key) => [root[key] ?? []].flat().length === 0,
  );
  const args =
    callType === 'custom_tool_call' ? 'input: string' : `args${isOptional ? '?' : ''}: ${types.of(root, root)}`;
  return `${comment(description)}${keyOf(name)}(${args}): Promise<unknown>;`;
}

/** The declaration of `tools`, with these as its members. */
export async function declarationOf(tools: readonly LocalTool[]): Promise<string> {
  // Some schemas have no JSON form until their definition has been made.
  for (const tool of tools) await tool.definition();
  const types = new Types();
  const lines = [...Map.groupBy(tools, (tool) => tool.namespace)].flatMap(([namespace, members]) => {
    const methods = members.map((tool) => `  ${methodOf(tool, types)}`);
    if (namespace === undefined) return methods;
    const opening = `  ${comment(members[0]!.namespaceDescription)}${keyOf(namespace)}: {`;
    return [opening, ...methods.map((method) => `  ${method}`), '  };'];
  });
  return [...types.aliases, 'declare const tools: {', ...lines, '};'].join('\n');
}
