import type { Item, ModelEvent, ModelResponse, ModelStream, ToolDefinition } from 'turnloop/core';
import { isObject, type JsonObject } from 'turnloop/internal';
import { Failure, reportedFailure } from '../http/errors.ts';
import type { ReplyReader } from '../http/post.ts';

interface WireResponse {
  id?: string;
  status?: string;
  error?: unknown;
  output?: Item[];
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number } | null;
    output_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

/** A count of tokens, whatever the server put there. */
export const tokens = (count: unknown): number => (Number.isFinite(count) ? (count as number) : 0);

/** Every credential that these tools carry, in each form in which a server might quote it. */
export function secretsOf(tools: readonly ToolDefinition[]): string[] {
  return tools.flatMap(({ type, authorization = '', headers, server_url: address }) => {
    if (type !== 'mcp') return [];
    const values = [authorization, ...Object.values(headers ?? {})] as string[];
    const secrets = values.flatMap((value) => [value, value.split(' ').at(-1)!]);
    if (typeof address !== 'string') return secrets;
    const { username, password, pathname, search } = new URL(address);
    // Some services put the key in the path. Short segments, such as "mcp", are not keys.
    const segments = pathname.split('/').filter((segment) => segment.length >= 12);
    const query = search.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
    const parts = [username, password, ...segments, ...query];
    return [...secrets, ...parts, ...parts.map((part) => new URLSearchParams(`v=${part}`).get('v')!)];
  });
}

/** Very short values are left, since they would match ordinary words. */
export const redact = (text: string, secrets: readonly string[]): string =>
  secrets
    .filter((secret) => secret.length >= 6)
    .sort((a, b) => b.length - a.length)
    .reduce((safe, secret) => safe.replaceAll(secret, '[redacted]'), text);

/** An MCP server's error comes inside an item, which is saved, and it may quote the credentials that it refused. */
function withSafeError(item: Item, tools: readonly ToolDefinition[]): Item {
  if (!item.error) return item;
  const secrets = secretsOf(tools);
  const clean = (_key: string, value: unknown): unknown => (typeof value === 'string' ? redact(value, secrets) : value);
  return { ...item, error: JSON.parse(JSON.stringify(item.error, clean)) };
}

function readResponse(body: unknown, streamed: Item[], tools: readonly ToolDefinition[]): ModelResponse {
  const {
    id,
    status,
    error,
    output,
    usage,
    incomplete_details: details,
  } = (isObject(body) ? body : {}) as WireResponse;
  if (error || status === 'failed') throw reportedFailure(error ?? 'the server gave no reason');
  if (!Array.isArray(output) || !output.every(isObject)) {
    throw new Failure('The reply is not a Responses API response. For a Chat Completions server, use openaiChat.', {});
  }
  return {
    id,
    // The final list is the truth. Only where a server leaves it empty do the streamed items stand in.
    items: output.length > 0 ? output.map((item) => withSafeError(item, tools)) : streamed,
    usage: {
      inputTokens: tokens(usage?.input_tokens),
      outputTokens: tokens(usage?.output_tokens),
      cachedInputTokens: tokens(usage?.input_tokens_details?.cached_tokens) || undefined,
      reasoningTokens: tokens(usage?.output_tokens_details?.reasoning_tokens) || undefined,
    },
    incomplete: (status ?? 'completed') === 'completed' ? undefined : (details?.reason ?? status),
  };
}

/** Events that repeat the request are never passed on, since its tools may hold credentials. */
function toModelEvent(event: JsonObject): ModelEvent | undefined {
  switch (event.type) {
    case 'response.output_text.delta':
      return typeof event.delta === 'string' ? { type: 'output_text_delta', delta: event.delta } : undefined;
    case 'response.reasoning_summary_text.delta':
    case 'response.reasoning_text.delta':
      return typeof event.delta === 'string' ? { type: 'reasoning_delta', delta: event.delta } : undefined;
    case 'response.image_generation_call.partial_image':
      return {
        type: 'partial_image',
        index: event.partial_image_index as number,
        base64: event.partial_image_b64 as string,
      };
    case 'response.created':
      return { type: 'response_started' };
    default:
      if ('response' in event || (isObject(event.item) && event.item.type === 'tool_search_output')) return undefined;
      if (event.type === 'response.output_item.done' && isObject(event.item))
        return { type: 'output_item_done', item: event.item };
      return { type: 'provider_event', event };
  }
}

export class ResponsesReader implements ReplyReader<ModelResponse> {
  readonly #stream: ModelStream | undefined;
  readonly #tools: readonly ToolDefinition[];
  readonly #items: Item[] = [];

  constructor(stream: ModelStream | undefined, tools: readonly ToolDefinition[]) {
    this.#tools = tools;
    this.#stream = stream;
  }

  json(body: JsonObject): ModelResponse {
    return readResponse(body, [], this.#tools);
  }

  event(event: JsonObject): ModelResponse | undefined {
    if (isObject(event.item)) event.item = withSafeError(event.item, this.#tools);
    switch (event.type) {
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        return readResponse(
          isObject(event.response) && { status: event.type.slice(9), ...event.response },
          this.#items,
          this.#tools,
        );
      case 'error':
      case undefined:
        if (event.type ?? event.error) throw reportedFailure(event);
        break;
      case 'response.output_item.done':
        if (isObject(event.item)) this.#items.push(event.item);
    }
    const passed = toModelEvent(event);
    if (passed) this.#stream?.push(passed);
    return undefined;
  }

  end(): undefined {
    return undefined;
  }
}
