import type { Item, JsonObject, ModelResponse, ModelStream, TokenUsage } from 'turnloop/core';
import { isObject, LIMITS } from 'turnloop/internal';
import { assistantMessage, ThinkTags } from 'turnloop/model-kit';
import { billed, Failure, reportedFailure } from '../http/errors.ts';
import type { ReplyReader } from '../http/exchange.ts';
import { tokens } from '../responses/reply.ts';
import { CallAssembler, type PartialCall, stringOf } from './calls.ts';
import { type ChatTarget, withData } from './target.ts';
import { Increments } from './increments.ts';
import { Reasoning, textIn } from './reasoning.ts';

const INCOMPLETE = new Map([
  ['length', 'max_output_tokens'],
  ['model_length', 'max_output_tokens'],
  ['content_filter', 'content_filter'],
]);
/** A stream that never ends must not fill the memory. */
const MAX_LENGTH = 5 * LIMITS.argumentsLength;
/** The server gave up partway. */
const BROKEN_OFF = ['error', 'abort', 'insufficient_system_resource'];
/** Gemini could not parse the model's call, and sends nothing of it. */
const MALFORMED_CALL = /malformed_function_call/i;

const fieldsOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Gemini and xAI count reasoning in the total alone, though they bill it as output. */
function readUsage(usage: JsonObject): TokenUsage {
  const [input, completion] = [tokens(usage.prompt_tokens), tokens(usage.completion_tokens)];
  const uncounted = input > 0 ? Math.max(tokens(usage.total_tokens) - input - completion, 0) : 0;
  const cached = fieldsOf(usage.prompt_tokens_details).cached_tokens ?? usage.prompt_cache_hit_tokens;
  return {
    inputTokens: input,
    outputTokens: completion + uncounted,
    cachedInputTokens: tokens(cached) || undefined,
    cacheWriteTokens: tokens(fieldsOf(usage.prompt_tokens_details).cache_write_tokens) || undefined,
    reasoningTokens: tokens(fieldsOf(usage.completion_tokens_details).reasoning_tokens) || uncounted || undefined,
  };
}

/** Reads a reply. One that is not streamed is read as a stream of one chunk. */
export class ChatReader implements ReplyReader<ModelResponse> {
  readonly #target: ChatTarget;
  readonly #stream: ModelStream | undefined;
  readonly #reasoning = new Reasoning();
  readonly #announced = new Set<PartialCall>();
  readonly #calls = new CallAssembler((call) => this.#announce(call));
  #id = '';
  readonly #increments = new Increments();
  readonly #text: ThinkTags;
  #refusal = '';
  #finish = '';
  #extraContent: unknown;
  #usage: JsonObject = {};
  #length = 0;
  #hasBegun = false;
  #hasEnded = false;

  constructor(target: ChatTarget, stream: ModelStream | undefined) {
    this.#target = target;
    this.#stream = stream;
    this.#text = new ThinkTags(stream);
  }

  json(body: JsonObject): ModelResponse {
    this.#read(body, true);
    if (this.#hasBegun || Array.isArray(body.choices)) return this.#response();
    throw new Failure('The reply is not a chat completion. For a Responses API server, use openaiResponses.', {});
  }

  /** Usage may follow the finish reason, so no chunk is known to be the last. */
  event(chunk: JsonObject): undefined {
    this.#read(chunk, false);
  }

  end(sawDone: boolean): ModelResponse | undefined {
    return this.#hasBegun && (sawDone || this.#hasEnded) ? this.#response() : undefined;
  }

  #read(chunk: JsonObject, isWhole: boolean): void {
    this.#id ||= stringOf(chunk.id);
    const usage = chunk.usage ?? fieldsOf(chunk.x_groq).usage;
    if (isObject(usage)) this.#usage = usage;
    if (chunk.error || chunk.object === 'error') throw reportedFailure(chunk, readUsage(this.#usage));
    const choice = Array.isArray(chunk.choices) ? chunk.choices.filter(isObject).find((it) => !it.index) : undefined;
    if (!choice) {
      this.#hasEnded ||= this.#hasBegun && isObject(usage);
      return;
    }
    if (choice.error) throw reportedFailure(choice, readUsage(this.#usage));
    if (!this.#hasBegun) this.#stream?.push({ type: 'response_started' });
    this.#hasBegun = true;
    this.#add(fieldsOf(isWhole ? choice.message : (choice.delta ?? choice.message)), isWhole);
    if (!INCOMPLETE.has(this.#finish)) this.#finish = stringOf(choice.finish_reason) || this.#finish;
    this.#hasEnded ||= this.#finish !== '';
  }

  #add(delta: JsonObject, isWhole: boolean): void {
    const thought = this.#reasoning.add(delta, isWhole);
    if (thought) this.#stream?.push({ type: 'reasoning_delta', delta: thought });
    const text = textIn(delta.content);
    this.#text.add(this.#increments.add(text));
    this.#refusal += stringOf(delta.refusal);
    this.#extraContent = delta.extra_content ?? this.#extraContent;
    if (Array.isArray(delta.tool_calls)) this.#calls.add(delta.tool_calls, isWhole);
    this.#length += thought.length + text.length;
    if (this.#length + this.#refusal.length + this.#calls.length > MAX_LENGTH)
      throw new Failure(`The reply exceeds the limit of ${MAX_LENGTH} characters. Set maxOutputTokens.`, {});
  }

  #callItem({ id, name, arguments: args, extraContent }: PartialCall): Item {
    const item = { type: 'function_call', call_id: id, name, arguments: args.trim() || '{}', status: 'completed' };
    const call = {
      ...(id && !this.#target.dialect.callIds.test(id) && { id }),
      ...(isObject(extraContent) && { extra_content: extraContent }),
    };
    return Object.keys(call).length > 0 ? withData(item, this.#target, { call }) : item;
  }

  /** The runtime may start a call that it hears of, and finds that start again by the call's id. */
  #announce(call: PartialCall): void {
    if (!this.#stream || !call.id || this.#announced.has(call)) return;
    this.#announced.add(call);
    this.#stream.push({ type: 'output_item_done', item: this.#callItem(call) });
  }

  #response(): ModelResponse {
    const usage = readUsage(this.#usage);
    const failed = { retryable: true, failed: true, usage: billed(usage) };
    if (BROKEN_OFF.includes(this.#finish))
      throw new Failure(`The server broke the response off (${this.#finish}).`, failed);
    if (MALFORMED_CALL.test(this.#finish))
      throw new Failure('The call of a tool was malformed.', { ...failed, providerCode: 'malformed_function_call' });
    this.#text.add(this.#increments.flush());
    const { thought, answer } = this.#text.finish();
    this.#reasoning.addTagged(thought);
    const { calls } = this.#calls;
    const incomplete = INCOMPLETE.get(this.#finish);
    const message = assistantMessage(answer);
    if (this.#refusal) message.content = [{ type: 'refusal', refusal: this.#refusal }];
    const said = [...this.#reasoning.toItems(this.#target), ...(answer || this.#refusal ? [message] : [])];
    const items = [...said, ...calls.map((call) => this.#callItem(call))];
    const last = items.at(-1);
    if (last && isObject(this.#extraContent))
      items[items.length - 1] = withData(last, this.#target, { message: { extra_content: this.#extraContent } });
    if (!incomplete) {
      for (const item of said) this.#stream?.push({ type: 'output_item_done', item });
      for (const call of calls) this.#announce(call);
    }
    return { id: this.#id || undefined, items, usage, incomplete };
  }
}
