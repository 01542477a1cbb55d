// A schema as one provider takes it. The runner still validates against the whole schema, so leaving out is safe.
import type { JsonObject, JsonSchema } from 'turnloop/core';
import { digest, isObject } from 'turnloop/internal';
import { wellFormed } from './turns.ts';

/** What a provider refuses in a JSON Schema. What is left off the wire is told to the model in a description. */
export interface SchemaRules {
  /** A `pattern` whose text matches this is left off. */
  refusedPatterns?: RegExp;
  /** In a strict schema, an `enum` or a `const` with a string that matches this is left off. */
  refusedLiterals?: RegExp;
  /** Keywords that match this are left off. */
  refusedKeywords?: RegExp;
  /** A property whose name does not match this is renamed on the wire, and gets its name back in the reply. */
  propertyNames?: RegExp;
}

export interface AdaptedSchema {
  schema: JsonSchema;
  /** The wire name of each property that was renamed. */
  renamed: Map<string, string>;
}

const HOLDS_SCHEMAS =
  /^(items|prefixItems|additional(Items|Properties)|unevaluated\w+|contains|propertyNames|not|if|then|else|(all|any|one)Of)$/;
const NAMES_SCHEMAS = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;

/** Every schema within a schema, and itself. */
export function nodesOf(root: JsonObject): JsonObject[] {
  const nodes = [root];
  for (const node of nodes) {
    for (const [key, value] of Object.entries(node)) {
      const isNamed = NAMES_SCHEMAS.test(key) && isObject(value);
      const children = isNamed ? Object.values(value) : HOLDS_SCHEMAS.test(key) ? [value].flat() : [];
      for (const child of children) if (isObject(child)) nodes.push(child);
    }
  }
  return nodes;
}

/** The digest keeps it apart from every other key, also in a free-form object, so mapping it back is never a guess. */
export function wireName(name: string): string {
  const readable = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/\W+/g, '_')
    .replace(/^[\d_]+|_$/g, '');
  return `${readable.slice(0, 55) || 'field'}_${digest(name).slice(0, 8)}`;
}

function describe(node: JsonObject, label: string, value: unknown): void {
  const said = typeof node.description === 'string' ? `${node.description} ` : '';
  node.description = `${said}(${label}: ${typeof value === 'string' ? value : JSON.stringify(value)})`;
}

function leaveOff(node: JsonObject, keyword: string): void {
  // A Unicode class that a provider refuses is kept out of the request altogether, descriptions included.
  if (!keyword.startsWith('$') && !/\\p\{/i.test(JSON.stringify(node[keyword])))
    describe(node, keyword, keyword === 'const' ? JSON.stringify(node.const) : node[keyword]);
  delete node[keyword];
}

const jsonTypeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

function leaveOffLiterals(node: JsonObject, refused: RegExp): void {
  for (const keyword of ['enum', 'const']) {
    const values = keyword === 'enum' && Array.isArray(node.enum) ? node.enum : [node[keyword]];
    if (!values.some((it) => typeof it === 'string' && refused.test(it))) continue;
    const types = [...new Set(values.map(jsonTypeOf))];
    node.type ??= types.length === 1 ? types[0] : types;
    leaveOff(node, keyword);
  }
}

function leaveOffPatterns(node: JsonObject, refused: RegExp): void {
  if (typeof node.pattern === 'string' && refused.test(node.pattern)) leaveOff(node, 'pattern');
  if (!isObject(node.patternProperties) || !Object.keys(node.patternProperties).some((it) => refused.test(it))) return;
  leaveOff(node, 'patternProperties');
  // It would now forbid the keys that the patterns allowed.
  delete node.additionalProperties;
}

function renameProperties(node: JsonObject, allowed: RegExp, renamed: Map<string, string>): void {
  if (!isObject(node.properties)) return;
  const entries = Object.entries(node.properties).map(([name, property]) => {
    if (allowed.test(name)) return [name, property];
    renamed.set(name, wireName(name));
    // Strict modes take nothing beside a reference.
    if (isObject(property) && !property.$ref) describe(property, 'stands for', name);
    return [wireName(name), property];
  });
  node.properties = Object.fromEntries(entries);
}

/** A reference may lead through a property that was renamed. */
function followRenames(node: JsonObject, renamed: ReadonlyMap<string, string>): void {
  if (Array.isArray(node.required)) node.required = node.required.map((name: string) => renamed.get(name) ?? name);
  if (typeof node.$ref !== 'string') return;
  node.$ref = node.$ref.replace(/(?<=\/properties\/)[^/]+/g, (step) => {
    const name = step.replace(/(%[\da-f]{2})+/gi, decodeURIComponent).replaceAll('~1', '/');
    return renamed.get(name.replaceAll('~0', '~')) ?? step;
  });
}

export function adaptSchema(given: JsonSchema, isStrict: boolean, rules: SchemaRules): AdaptedSchema {
  const { refusedPatterns, refusedLiterals, refusedKeywords, propertyNames } = rules;
  // Through JSON, so that a node which is used twice becomes two nodes, and each is changed once.
  const json = JSON.stringify(given);
  const schema = (json.includes('\\ud') ? wellFormed(JSON.parse(json)) : JSON.parse(json)) as JsonSchema;
  const renamed = new Map<string, string>();
  const nodes = nodesOf(schema);
  for (const node of nodes) {
    if (refusedPatterns) leaveOffPatterns(node, refusedPatterns);
    if (refusedLiterals && isStrict) leaveOffLiterals(node, refusedLiterals);
    if (refusedKeywords) for (const key of Object.keys(node)) if (refusedKeywords.test(key)) leaveOff(node, key);
    if (propertyNames) renameProperties(node, propertyNames, renamed);
  }
  if (renamed.size > 0) for (const node of nodes) followRenames(node, renamed);
  return { schema, renamed };
}

/** Works on the text, since parsing it and writing it again would round large numbers and hide repeated keys. */
export function renameKeys(json: string, names: ReadonlyMap<string, string>): string {
  return json.replace(/([{,]\s*)"((?:[^"\\]|\\.){0,500})"(?=\s*:)/g, (whole, before: string, key: string) => {
    const name = names.get(key.replace(/\\(["\\/])/g, '$1').replaceAll('\\n', '\n'));
    return name === undefined ? whole : before + JSON.stringify(name);
  });
}

export const inverse = (names: ReadonlyMap<string, string>): Map<string, string> =>
  new Map(Array.from(names, ([from, to]) => [to, from]));
