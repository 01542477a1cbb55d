import type {
  Item,
  JsonObject,
  ModelEvent,
  ModelResponse,
  ModelStream,
  TokenUsage,
  ToolDefinition,
} from 'turnloop/core';
import { isObject } from 'turnloop/internal';
import { isMessage, textOf, ThinkTags, withoutRoundedNumbers } from 'turnloop/model-kit';
import type { Caller } from '../http/attempt.ts';
import { billed, Failure, reportedFailure } from '../http/errors.ts';
import type { ReplyReader } from '../http/exchange.ts';
import { redact, secretsOf } from '../http/secrets.ts';
import { parseWithoutEcho } from './echo.ts';
import { withoutNulls } from './nulls.ts';
import { itemFromWire } from './reserved-names.ts';

interface WireResponse {
  id?: string;
  status?: string;
  background?: boolean;
  error?: unknown;
  output?: Item[];
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    output_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

/** A count of tokens, whatever the server put there. */
export const tokens = (count: unknown): number => (Number.isFinite(count) ? (count as number) : 0);

/** An MCP server's error comes inside an item, which is saved, and it may quote the credentials that it refused. */
function withSafeError(item: Item, tools: readonly ToolDefinition[]): Item {
  if (!item.error) return item;
  const secrets = secretsOf(tools);
  const clean = (_key: string, value: unknown): unknown => (typeof value === 'string' ? redact(value, secrets) : value);
  return { ...item, error: JSON.parse(JSON.stringify(item.error, clean)) };
}

/** Some servers send a call's arguments as an object. */
const withArgumentsAsText = (item: Item): Item =>
  item.type === 'function_call' && isObject(item.arguments)
    ? { ...item, arguments: withoutRoundedNumbers(JSON.stringify(item.arguments)) }
    : item;

const readUsage = (usage: WireResponse['usage']): TokenUsage => ({
  inputTokens: tokens(usage?.input_tokens),
  outputTokens: tokens(usage?.output_tokens),
  cachedInputTokens: tokens(usage?.input_tokens_details?.cached_tokens) || undefined,
  cacheWriteTokens: tokens(usage?.input_tokens_details?.cache_write_tokens) || undefined,
  reasoningTokens: tokens(usage?.output_tokens_details?.reasoning_tokens) || undefined,
});

const isUnfinished = (status: unknown): boolean => status === 'queued' || status === 'in_progress';

/** Whether the server is still at work on this response. */
export const isRunning = ({ incomplete }: ModelResponse): boolean => isUnfinished(incomplete);

function failureOf({ error, output, usage }: WireResponse): Failure {
  const failure = reportedFailure(error ?? 'the server gave no reason', readUsage(usage));
  // In the background, an image that cannot be read fails the response where it would otherwise get the request refused.
  const isBadImage = failure.details.providerCode?.includes('image') && !output?.length;
  return isBadImage ? new Failure(failure.message, { ...failure.details, status: 400 }) : failure;
}

/** A message that starts with reasoning in tags, as reasoning and a message. */
function withoutThinkTags(item: Item): Item[] {
  const [first, ...rest] = isMessage(item) && Array.isArray(item.content) ? item.content : [];
  if (typeof first?.text !== 'string') return [item];
  const tags = new ThinkTags();
  tags.add(first.text);
  const { thought, answer } = tags.finish();
  if (answer === first.text) return [item];
  const reasoning = thought.trim() ? [{ type: 'reasoning', summary: [{ type: 'summary_text', text: thought }] }] : [];
  return answer || rest.length > 0
    ? [...reasoning, { ...item, content: [{ ...first, text: answer }, ...rest] }]
    : reasoning;
}

/** Events that repeat the request are never passed on, since its tools may hold credentials. */
function toModelEvent(event: JsonObject): ModelEvent | undefined {
  switch (event.type) {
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

interface ReaderOptions {
  /** The model may write its reasoning in `<think>` tags. */
  mayHaveTags?: boolean;
  /** The request asked for a background response. A reply may also say so itself. */
  isBackground?: boolean;
}

/** Reads one response, which may come over several connections when it runs in the background. */
export class ResponsesReader implements ReplyReader<ModelResponse> {
  /** Hears the response's id when the server says that it runs in the background. */
  follower: { onAccepted(id: string): void } | undefined;
  /** The `sequence_number` of the last event. */
  lastEvent: number | undefined;
  /** The response itself has failed. An `error` event alone may be about no more than its connection. */
  hasFailed = false;
  readonly #stream: ModelStream | undefined;
  readonly #tools: readonly ToolDefinition[];
  readonly #mayHaveTags: boolean;
  readonly #isBackground: boolean;
  readonly #items: Item[] = [];
  #isAccepted = false;
  #tags: ThinkTags | undefined;
  /** The text of the deltas so far, in a response whose stream may break off for good. */
  #streamedText = '';

  constructor({ stream, tools }: Caller, { mayHaveTags = false, isBackground = false }: ReaderOptions = {}) {
    this.#tools = tools;
    this.#stream = stream;
    this.#mayHaveTags = mayHaveTags;
    this.#isBackground = isBackground;
  }

  parse(text: string): JsonObject {
    return parseWithoutEcho(text, this.#tools);
  }

  json(body: JsonObject): ModelResponse {
    if (isUnfinished(body.status)) this.#accept(body);
    const response = this.#response(body);
    if (this.#streamedText && !isRunning(response)) this.#streamRest(response);
    return response;
  }

  event(event: JsonObject): ModelResponse | undefined {
    if (typeof event.sequence_number === 'number') {
      // A server may start a resumed stream from its beginning.
      if (this.#isAccepted && event.sequence_number <= (this.lastEvent ?? -1)) return undefined;
      this.lastEvent = event.sequence_number;
    }
    if (event.type !== 'response.output_text.delta') return this.#otherEvent(event);
    if (typeof event.delta !== 'string' || !this.#stream) return undefined;
    if (this.#mayHaveTags) (this.#tags ??= new ThinkTags({ push: (it) => this.#push(it) })).add(event.delta);
    else this.#push({ type: 'output_text_delta', delta: event.delta });
    return undefined;
  }

  #otherEvent(event: JsonObject): ModelResponse | undefined {
    if (isObject(event.item)) event.item = this.#item(event.item);
    switch (event.type) {
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
      case 'response.cancelled':
        this.#endText();
        return this.#response(isObject(event.response) ? { status: event.type.slice(9), ...event.response } : {});
      case 'error':
      case undefined:
        if (event.type ?? event.error) throw reportedFailure(event);
        break;
      case 'response.created':
      case 'response.queued':
        if (isObject(event.response) && (this.#isBackground || event.response.background)) this.#accept(event.response);
        break;
      case 'response.output_item.done':
        this.#endText();
        if (isObject(event.item)) this.#items.push(event.item);
    }
    const passed = toModelEvent(event);
    if (passed) this.#pass(passed);
    return undefined;
  }

  end(): undefined {
    return undefined;
  }

  #accept({ id }: WireResponse): void {
    if (this.#isAccepted || typeof id !== 'string') return;
    this.#isAccepted = true;
    this.follower?.onAccepted(id);
  }

  #pass(event: ModelEvent): void {
    if (!this.#stream) return;
    if (this.#mayHaveTags && event.type === 'output_item_done')
      for (const item of withoutThinkTags(event.item)) this.#push({ ...event, item });
    else this.#push(event);
  }

  #push(event: ModelEvent): void {
    if (this.#isAccepted && event.type === 'output_text_delta') this.#streamedText += event.delta;
    this.#stream?.push(event);
  }

  #endText(): void {
    this.#tags?.finish();
    this.#tags = undefined;
  }

  /** Passes on the text that a broken stream never brought. */
  #streamRest({ items }: ModelResponse): void {
    const text = items.map((item) => (isMessage(item) ? textOf(item.content) : '')).join('');
    const delta = text.startsWith(this.#streamedText) && text.slice(this.#streamedText.length);
    if (delta) this.#push({ type: 'output_text_delta', delta });
  }

  #item(item: Item): Item {
    return itemFromWire(withSafeError(withArgumentsAsText(withoutNulls(item)), this.#tools));
  }

  #response(body: WireResponse): ModelResponse {
    const { id, status, error, usage, incomplete_details: details } = body;
    this.hasFailed = status === 'failed' || status === 'cancelled';
    if (error || status === 'failed') throw failureOf(body);
    if (status === 'cancelled') {
      const spent = billed(readUsage(usage));
      throw new Failure('The response was cancelled on the server.', { failed: true, usage: spent });
    }
    const output = body.output ?? (isUnfinished(status) || this.#items.length > 0 ? [] : undefined);
    if (!Array.isArray(output) || !output.every(isObject))
      throw new Failure(
        'The reply is not a Responses API response. For a Chat Completions server, use openaiChat.',
        {},
      );
    // The final list is the truth. Only where a server leaves it empty do the streamed items stand in.
    const items = output.length > 0 ? output.map((item) => this.#item(item)) : this.#items;
    return {
      id: id ?? undefined,
      items: this.#mayHaveTags ? items.flatMap(withoutThinkTags) : items,
      usage: readUsage(usage),
      incomplete: (status ?? 'completed') === 'completed' ? undefined : (details?.reason ?? status),
    };
  }
}
