import type { JsonSchema } from 'turnloop/core';
import { isPattern, refTarget } from 'turnloop/internal';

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
    return key === 'pattern' ? !isPattern(value) : key === '$ref' && refTarget(root, value) === undefined;
  };
  const schema = JSON.parse(JSON.stringify(root), (key, value: unknown) =>
    isBroken(key, value) ? undefined : value,
  ) as JsonSchema;
  return { ...schema, type: 'object' };
}
