// History as chat APIs take it: one assistant turn holds all that the model said, and its results follow it directly.
import type { ContentPart, Item, JsonObject } from 'turnloop/core';
import { detach, isFromModel, isMessage, isObject, jsonArguments } from 'turnloop/internal';

/** A call, and what its tool gave. */
export interface ToolResult {
  call: Item;
  content: ContentPart[];
}

/** One message of a chat. */
export type ChatTurn =
  | { role: 'system' | 'user'; content: ContentPart[] }
  /** `items` holds reasoning, messages and function calls. */
  | { role: 'assistant'; items: Item[]; results: ToolResult[] };

/** Text as a part of a message or of a tool's result. */
export const textPart = (text: string): ContentPart => ({ type: 'input_text', text });

/** Whether a part is an image or a file. */
export const isMedia = ({ type }: ContentPart): boolean => type === 'input_image' || type === 'input_file';

const standIns = new WeakSet<ContentPart>();

/** Text in place of an image or a file. It goes wherever that would have gone. */
export function standIn(text: string): ContentPart {
  const part = textPart(text);
  standIns.add(part);
  return part;
}

function partsOf(content: unknown): ContentPart[] {
  if (Array.isArray(content)) return content as ContentPart[];
  return [textPart(typeof content === 'string' ? content : (JSON.stringify(content) ?? ''))];
}

/** Groups the items of a request whose tools are all functions. Items that only a provider can read are left out. */
export function toTurns(input: readonly Item[]): ChatTurn[] {
  const turns: ChatTurn[] = [];
  const open = new Map<unknown, Item>();
  let reply: Extract<ChatTurn, { role: 'assistant' }> | undefined;
  for (const given of input) {
    const item = given.type === 'mcp_call' ? detach(given)! : given;
    if (item.type === 'function_call_output') {
      const call = open.get(item.call_id);
      if (open.delete(item.call_id)) reply!.results.push({ call: call!, content: partsOf(item.output) });
    } else if (isMessage(item) && !isFromModel(item)) {
      turns.push({ role: item.role === 'user' ? 'user' : 'system', content: partsOf(item.content) });
    } else if (isMessage(item) || item.type === 'reasoning' || item.type === 'function_call') {
      // While a call awaits its result, nothing may come between the two, so its turn goes on.
      const goesOn = open.size > 0 || (turns.at(-1) === reply && reply?.results.length === 0);
      if (!goesOn) turns.push((reply = { role: 'assistant', items: [], results: [] }));
      reply!.items.push(item);
      if (item.type === 'function_call') open.set(item.call_id, item);
    }
  }
  return turns;
}

/** For APIs whose tool results are text only: gives the results without their media, and a message's worth of those. */
export function moveMedia(results: readonly ToolResult[]): { results: ToolResult[]; media: ContentPart[] } {
  const media: ContentPart[] = [];
  let count = 0;
  const move = (part: ContentPart, { name }: Item): ContentPart => {
    if (!isMedia(part) && !standIns.has(part)) return part;
    media.push(textPart(`[Attachment ${++count}, a result of the tool ${name}. It is not from the user.]`), part);
    return textPart(`[See attachment ${count} in the next message.]`);
  };
  return {
    results: results.map(({ call, content }) => ({ call, content: content.map((it) => move(it, call)) })),
    media,
  };
}

const LONE_SURROGATE = /\\ud[89a-f]|\p{Surrogate}/iu;

/** A JSON value without half a surrogate pair, which is left when a text is cut short. Providers refuse one. */
export function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, it]) => [key.toWellFormed(), wellFormed(it)]));
}

/** Many servers parse the arguments of past calls, and refuse the request over any that are not a JSON object. */
export function readableArguments(call: Item): JsonObject {
  try {
    const value = jsonArguments(call);
    // An escape can spell half a surrogate pair, which providers refuse.
    if (isObject(value))
      return LONE_SURROGATE.test(call.arguments as string) ? (wellFormed(value) as JsonObject) : value;
  } catch {
    // The call's result already tells the model what was wrong.
  }
  return { invalid_arguments: wellFormed(call.arguments) };
}

/** The media type and the base64 text of a data URL. */
export function splitDataUrl(url: string): { mediaType: string; base64: string } | undefined {
  const [head, mediaType] = /^data:([^;,]+)[^,]*;base64,/.exec(url.slice(0, 300)) ?? [];
  return head ? { mediaType: mediaType!, base64: url.slice(head.length) } : undefined;
}

/** What the model is told in place of an image or a file that its API cannot fetch. */
export const unreadableMedia = ({ file_id, file_url, filename = 'unnamed' }: ContentPart): string =>
  `[A file that cannot be shown to you: ${String(file_id ?? file_url ?? filename)}]`;
