import type { JsonObject } from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { refuse } from './refusal.ts';

const REFUSED = [
  'allOf',
  'not',
  'if',
  'then',
  'else',
  'dependentRequired',
  'dependentSchemas',
  'dependencies',
  'oneOf',
];

function resolves(root: JsonObject, reference: string): boolean {
  const [start, ...steps] = reference.split('/');
  const keyOf = (step: string): string => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
  const target = steps.reduce<unknown>((node, step) => (node as JsonObject | undefined)?.[keyOf(step)], root);
  return start === '#' && isObject(target);
}

/** What OpenAI asks of a schema for a function or an output, and the more that it asks in strict mode. */
export function checkSchema(name: string, root: unknown, strict: boolean): void {
  const invalid = (why: string): never =>
    refuse(`Invalid schema for '${name}': ${why}.`, 400, 'invalid_function_parameters');
  if (!isObject(root) || root.type !== 'object') return invalid('the root must have type "object"');
  for (const keyword of ['anyOf', 'oneOf', 'allOf', 'enum', 'not'])
    if (keyword in root) invalid(`the root must not have '${keyword}'`);
  const used = { properties: 0, enumValues: 0, characters: 0 };

  const visit = (node: unknown, depth: number): void => {
    if (!isObject(node)) return;
    const types = [node.type].flat();
    const properties = (node.properties ?? {}) as JsonObject;
    const keys = Object.keys(properties);
    if (types.includes('array') && !node.items) invalid('an array is missing "items"');
    const pattern = typeof node.pattern === 'string' ? node.pattern.replaceAll('\\\\', '') : '';
    if (/(?<!\\)\(\?<?[=!]/.test(pattern)) invalid('regex lookaround is not supported');
    if (/\\p\{/i.test(pattern)) invalid(`'${pattern}' is not a 'regex'`);
    if (strict) {
      if ([node.enum, node.const].flat().some((it) => typeof it === 'string' && /["\n]/.test(it)))
        invalid('" and \\n are not allowed in string literals for structured outputs (strict=true)');
      for (const keyword of REFUSED) if (keyword in node) invalid(`'${keyword}' is not permitted`);
      if (!(node.type ?? node.anyOf ?? node.$ref ?? node.enum) && !('const' in node))
        invalid("a schema must have a 'type' key");
      if (types.includes('object') && node.additionalProperties !== false)
        invalid("'additionalProperties' must be false");
      if (keys.some((key) => !(node.required as string[] | undefined)?.includes(key)))
        invalid("'required' must list every key");
      if (typeof node.$ref === 'string' && !resolves(root, node.$ref)) invalid(`'${node.$ref}' refers to nothing`);
      if (types.includes('object') && depth >= 10) invalid('it is nested more than 10 levels deep');
    }
    const values = (node.enum ?? []) as unknown[];
    const definitions = { ...(node.definitions as JsonObject | undefined), ...(node.$defs as JsonObject | undefined) };
    used.properties += keys.length;
    used.enumValues += values.length;
    used.characters += [...keys, ...values, ...Object.keys(definitions), node.const].join('').length;
    for (const child of [...Object.values(properties), node.items]) visit(child, depth + 1);
    for (const branch of (node.anyOf ?? []) as unknown[]) visit(branch, depth);
    for (const definition of Object.values(definitions)) visit(definition, 0);
  };
  visit(root, 0);
  if (strict && (used.properties > 5000 || used.enumValues > 1000 || used.characters > 120_000))
    invalid('it is too large');
}
