import { messageOf, parseExactJson } from 'turnloop/internal';

const STRING_OR_KEY = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;

function countKeys(json: string): number {
  let keys = 0;
  for (const [, colon] of json.matchAll(STRING_OR_KEY)) if (colon) keys++;
  return keys;
}

/**
 * JSON that a person typed. It is refused where reading it would change what it says. The problem is worded to follow
 * "is" or "are".
 */
export function readJson(
  text: string,
): { value: unknown; problem?: undefined } | { value?: undefined; problem: string } {
  try {
    const value = parseExactJson(text);
    if (countKeys(text) === countKeys(JSON.stringify(value))) return { value };
    return { problem: 'ambiguous: an object has the same key twice. Remove one' };
  } catch (error) {
    return { problem: error instanceof RangeError ? error.message : `not JSON: ${messageOf(error)}` };
  }
}
