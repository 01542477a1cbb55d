// Some APIs send a call's arguments as an object. Parsing the reply has then rounded any integer beyond 2^53, and the
// result may look exact: 9007199254740993 comes out as 9007199254740992.

const TOKEN = /\\.|"|-?\d[\d.e+-]*/gi;
/** Beyond any double, so the runner refuses the call and asks for a string. It has no wrong digits for a model to copy. */
const TOO_LARGE = '1e999';

/** From 1e21 on, numbers are written with an exponent, and a short one such as 6.02e+23 is a quantity, not an id. */
const mayBeRounded = (literal: string): boolean =>
  Math.abs(Number(literal)) > Number.MAX_SAFE_INTEGER && String(Number(literal)) === literal && /\d{15}/.test(literal);

/**
 * For a call's arguments that were parsed and written again. A number that this may have rounded is replaced by one
 * that the runner refuses, so the tool does not run with another id than the model gave.
 */
export function withoutRoundedNumbers(json: string): string {
  if (!/\d{15}/.test(json)) return json;
  let isInString = false;
  return json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && mayBeRounded(token) ? TOO_LARGE : token;
  });
}
