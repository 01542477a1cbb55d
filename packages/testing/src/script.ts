// A script says what the model does on each turn. The scripted model and the mock server play the same scripts.
import type { Item, MaybePromise, TokenUsage, ToolDefinition } from 'turnloop/core';
import { assistantMessage, configError } from 'turnloop/internal';

/** What a script can see of a request. */
export interface ScriptRequest {
  instructions?: string | undefined;
  input: readonly Item[];
  tools: readonly ToolDefinition[];
}

/** Text stands for a message. */
export type Step = string | Item;

export interface Reply {
  output?: Step | readonly Step[];
  usage?: TokenUsage;
  /** The response's id. By default one is made up. */
  id?: string;
  /** Ends the response as incomplete, for this reason. */
  incomplete?: string;
  /** Ends the response as failed, with this message. The runner does not ask this model again. */
  failed?: string;
  /** Refuses the request with this HTTP status. */
  status?: number;
  error?: { message?: string; code?: string };
  headers?: Record<string, string>;
  /** Breaks the reply off before its end: the connection is cut, closed cleanly, or left silent. */
  fault?: 'cut' | 'eof' | 'stall';
  /** With a fault: the server's conversation keeps the output all the same. */
  keep?: boolean;
  delayMs?: number;
  /** The wait between the items of a stream. */
  gapMs?: number;
  /** The mock server sends this as it is: a JSON body, or the text of an event stream. */
  raw?: { body?: unknown; sse?: string };
}

export type Turn = Step | readonly Step[] | Reply;
export type TurnMaker = (request: ScriptRequest, index: number) => MaybePromise<Turn>;
/** One turn for each request, in order, or a function that makes them. */
export type Script = readonly (Turn | TurnMaker)[] | TurnMaker;

/**
 * A call to a function tool, or to `shell` or `apply_patch`. Write `namespace.name` for a member of a namespace. Text
 * is sent as the raw arguments.
 */
export function toolCall(name: string, args: unknown = {}, fields: Item = {}): Item {
  return {
    type: 'function_call',
    ...nameFields(name),
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
    ...fields,
  };
}

/** A scripted call to a custom tool, whose input is free text. */
export function customToolCall(name: string, input: string, fields: Item = {}): Item {
  return { type: 'custom_tool_call', ...nameFields(name), input, ...fields };
}

/** A search for these namespaces or tools, in whichever form the request offers: hosted, client or emulated. */
export function toolSearch(...paths: string[]): Item {
  return { type: 'tool_search_call', arguments: { paths } };
}

function nameFields(qualified: string): Item {
  const dot = qualified.indexOf('.');
  return dot < 0 ? { name: qualified } : { name: qualified.slice(dot + 1), namespace: qualified.slice(0, dot) };
}

const ID_PREFIXES: Record<string, string> = {
  message: 'msg',
  reasoning: 'rs',
  function_call: 'fc',
  custom_tool_call: 'ctc',
  mcp_approval_request: 'mcpr',
};
const NEEDS_CALL_ID = /^(function|custom_tool|shell|apply_patch|computer|tool_search)_call$/;

function searchItems(item: Item, tools: readonly ToolDefinition[]): Item[] {
  const { paths } = item.arguments as { paths: string[] };
  const query = paths.join(' ');
  const search = tools.find((tool) => tool.type === 'tool_search');
  if (!search) return [toolCall('tool_search', { query })];
  if (search.execution === 'client') return [{ ...item, execution: 'client', arguments: { query } }];
  const found = tools.flatMap((tool) => {
    const name = tool.name ?? (tool.server_label as string);
    // A name that OpenAI reserves is sent with an underscore at its end.
    const has = (member: string): boolean => [name, name?.replace(/_$/, '')].some((it) => paths.includes(it + member));
    const isWanted = has('');
    if (tool.type !== 'namespace') return isWanted && tool.defer_loading ? [tool] : [];
    const members = tool.tools!.filter((member) => member.defer_loading && (isWanted || has(`.${member.name}`)));
    return members.length > 0 ? [{ ...tool, tools: members }] : [];
  });
  const hosted = { call_id: null, execution: 'server' };
  return [
    { ...item, ...hosted },
    { type: 'tool_search_output', ...hosted, tools: found },
  ];
}

const BUILT_IN_CALLS = new Map<unknown, (args: object) => Item>([
  ['shell', (args) => ({ type: 'shell_call', action: { timeout_ms: null, max_output_length: null, ...args } })],
  ['apply_patch', (operation) => ({ type: 'apply_patch_call', operation })],
]);

/** A step as a model would write it for these tools. */
function itemsOf(step: Step, tools: readonly ToolDefinition[]): Item[] {
  if (typeof step === 'string') return [assistantMessage(step)];
  if (step.type === 'tool_search_call' && !step.execution) return searchItems(step, tools);
  const builtIn = step.type === 'function_call' && !step.namespace && BUILT_IN_CALLS.get(step.name);
  if (builtIn && tools.some((tool) => tool.type === step.name)) {
    const { name: _name, arguments: text, ...fields } = step;
    return [{ ...fields, ...builtIn(JSON.parse(text as string) as object) }];
  }
  const { namespace, ...rest } = step;
  const flat = namespace ? `${namespace}__${step.name}` : step.name;
  const offers = (name: unknown): boolean => tools.some((tool) => tool.type === 'function' && tool.name === name);
  if (!offers(flat) && !(namespace && offers('tool_search'))) return [step];
  if (step.type !== 'custom_tool_call') return [{ ...rest, name: flat }];
  const { input, ...call } = rest;
  return [{ ...call, type: 'function_call', name: flat, arguments: JSON.stringify({ input }) }];
}

export interface Played extends Reply {
  id: string;
  items: Item[];
  usage: TokenUsage;
}

/** Plays a script. Ids depend only on the script and the request, so two plays give the same items. */
export function createPlayer(script: Script): (request: ScriptRequest) => Promise<Played> {
  if (!Array.isArray(script) && typeof script !== 'function')
    throw configError("A script is an array of turns, such as [toolCall('lookup'), 'Done.'], or a function.");
  let index = 0;
  return async (request) => {
    const at = index++;
    const next = typeof script === 'function' ? script : script[at];
    if (next === undefined)
      throw configError(`The script has ${at} turns, but the model was asked for another. Add a turn.`);
    const turn = typeof next === 'function' ? await next(request, at) : next;
    if (typeof turn !== 'string' && (typeof turn !== 'object' || turn === null))
      throw configError(`Turn ${at + 1} of the script is not text, an item, an array of those, or a reply.`);
    const reply = (
      typeof turn === 'string' || Array.isArray(turn) || 'type' in turn ? { output: turn } : turn
    ) as Reply;
    const serial = `${request.input.length}_${at}`;
    const steps = [reply.output ?? []].flat() as Step[];
    const items = steps
      .flatMap((step) => itemsOf(step, request.tools))
      .map((item, position): Item => ({
        id: `${ID_PREFIXES[item.type!] ?? 'item'}_${serial}_${position}`,
        ...(NEEDS_CALL_ID.test(item.type!) && { call_id: `call_${serial}_${position}` }),
        ...(item.type === 'reasoning'
          ? { summary: [] }
          : /^(message|\w+_call)$/.test(item.type!) && { status: 'completed' }),
        ...structuredClone(item),
      }));
    return {
      ...reply,
      id: reply.id ?? `resp_${serial}`,
      items,
      usage: reply.usage ?? { inputTokens: 10, outputTokens: 5 },
    };
  };
}

/** Text in the pieces that a stream sends: a word at a time. */
export const deltasOf = (text: string): string[] => text.match(/\s*\S+|\s+/g) ?? [];
