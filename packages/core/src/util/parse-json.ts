// JSON that a model or a person wrote. `JSON.parse` alone would round large integers, and has no limits.
import { LIMITS } from './limits.ts';

const LONG_INTEGER = /^(-?\d{16,})(\.0*)?$/;
const MAY_BE_INEXACT = /[\d.]{16}|\de\+?\d{3}/i;
const TOKEN = /[[\]{},"]|-?\d[\d.eE+-]*/g;

const significantDigits = (literal: string): string => literal.replace(/e.*|\D/gi, '').replace(/^0+|(?<!0)0+$/g, '');

/** Whether the number, once parsed and written again, is still the one that was written. */
function isExact(literal: string): boolean {
  const value = Number(literal);
  if (!Number.isFinite(value)) return false;
  const digits = LONG_INTEGER.exec(literal)?.[1];
  if (digits !== undefined) return String(value) === digits && String(BigInt(value)) === digits;
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER || significantDigits(literal) === significantDigits(String(value));
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text[at - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return at + 1;
  }
  return text.length;
}

function scan(text: string): void {
  TOKEN.lastIndex = 0;
  for (let depth = 0, values = 0, token; (token = TOKEN.exec(text)?.[0]);) {
    if (token === '"') TOKEN.lastIndex = endOfString(text, TOKEN.lastIndex);
    else if (token === ']' || token === '}') depth--;
    else if (token === ',' || token === '[' || token === '{') {
      if (token !== ',' && ++depth > LIMITS.jsonDepth)
        throw new RangeError(`nested more than ${LIMITS.jsonDepth} levels deep`);
      if (++values > LIMITS.jsonValues) throw new RangeError(`made of more than ${LIMITS.jsonValues} values`);
    } else if (token.length > 4 && !isExact(token)) {
      const number = token.slice(0, 40);
      throw new RangeError(`not usable: the number ${number} is too large to keep exactly. Give it as a string`);
    }
  }
}

/**
 * Throws a `SyntaxError`, or a `RangeError` for a value that is too deep, too large or would be rounded. The message
 * of that one follows "it is" or "they are".
 */
export function parseExactJson(text: string): unknown {
  if (text.length > LIMITS.jsonDepth || MAY_BE_INEXACT.test(text)) scan(text);
  return JSON.parse(text);
}

/** Whether a parsed value holds an integer that parsing may have rounded. */
export function hasUnsafeInteger(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasUnsafeInteger);
}
