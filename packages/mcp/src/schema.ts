import type { JsonSchema } from 'turnloop/core';
import type { JsonObject } from 'turnloop/internal';

function isRegExp(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

function resolves(root: JsonSchema, ref: string): boolean {
  const [start, ...steps] = ref.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const follow = (node: unknown, step: string): unknown => (node as JsonObject | undefined)?.[decodeURIComponent(step)];
  return start === '#' && steps.reduce(follow, root) !== undefined;
}

/**
 * A server's schema without what would make every call invalid here, or make a provider refuse the request:
 * patterns in another language's syntax, references that lead nowhere, and keywords of the wrong type.
 * The server still checks what is left out.
 */
export function usableSchema(root: JsonSchema): JsonSchema {
  const isBroken = (key: string, value: unknown): boolean => {
    if (value === null) return /^(type|properties|required|items|enum|description|additionalProperties)$/.test(key);
    if (key === 'required') return typeof value === 'boolean';
    if (typeof value !== 'string') return false;
    return key === 'pattern' ? !isRegExp(value) : key === '$ref' && !resolves(root, value);
  };
  const schema = JSON.parse(JSON.stringify(root), (key, value: unknown) =>
    isBroken(key, value) ? undefined : value,
  ) as JsonSchema;
  return { ...schema, type: 'object' };
}
