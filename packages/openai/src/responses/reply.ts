import type { Item, ModelEvent, ModelResponse, ModelStream } from 'turnloop/core';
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

function readResponse(body: unknown, streamed: Item[]): ModelResponse {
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
    items: output.length > 0 ? output : streamed,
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
  readonly #items: Item[] = [];

  constructor(stream: ModelStream | undefined) {
    this.#stream = stream;
  }

  json(body: JsonObject): ModelResponse {
    return readResponse(body, []);
  }

  event(event: JsonObject): ModelResponse | undefined {
    switch (event.type) {
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        return readResponse(
          isObject(event.response) && { status: event.type.slice(9), ...event.response },
          this.#items,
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
