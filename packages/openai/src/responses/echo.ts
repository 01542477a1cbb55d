// Every response repeats its request's tools, and a stream does so three times. That is most of a typical reply, and
// nothing reads it. So its text is learned from the first reply, and left unparsed in later ones.
import type { JsonObject, ToolDefinition } from 'turnloop/core';
import { isObject, isTooDeep } from 'turnloop/internal';
import { parseObject } from '../http/exchange.ts';

const KEY = '"tools":';

/** For each list of tools, its echo as servers write it: compact, and indented as a field of the outermost object. */
const echoes = new WeakMap<readonly ToolDefinition[], string[]>();

const toolsIn = ({ response, object, tools }: JsonObject): unknown =>
  isObject(response) ? response.tools : object === 'response' && tools;

/** The text with 0 in place of the first such list, if it has one. */
function withoutList(text: string, forms: readonly string[]): string | undefined {
  for (let at = text.indexOf(KEY); at >= 0; at = text.indexOf(KEY, at + 1)) {
    const start = at + KEY.length;
    for (const form of forms)
      if (text.slice(start, start + form.length) === form)
        return `${text.slice(0, start)}0${text.slice(start + form.length)}`;
  }
  return undefined;
}

/** Parses a reply or an event. The response in it may lack its `tools`. */
export function parseWithoutEcho(text: string, tools: readonly ToolDefinition[]): JsonObject {
  const forms = echoes.get(tools);
  const shorter = forms && text.length > forms[0]!.length ? withoutList(text, forms) : undefined;
  const guess = shorter && parseObject(shorter);
  // An item may hold the same list, as the result of a search does, and must keep it.
  if (guess && toolsIn(guess) === 0) return guess;
  const body = parseObject(text);
  const echo = forms ? undefined : toolsIn(body);
  if (Array.isArray(echo) && echo.length > 0 && !isTooDeep(echo))
    echoes.set(tools, [JSON.stringify(echo), ` ${JSON.stringify(echo, null, 2).replaceAll('\n', '\n  ')}`]);
  return body;
}
