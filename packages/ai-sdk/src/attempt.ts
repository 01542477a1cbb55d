// One call of an AI SDK model, within its time limit.
import type { LanguageModelV4, LanguageModelV4CallOptions, LanguageModelV4StreamPart } from '@ai-sdk/provider';
import pTimeout from 'p-timeout';
import { type ModelRequest, type ModelResponse, type ModelStream, ProviderError, type TokenUsage } from 'turnloop/core';
import { withoutFetchTimeouts } from 'turnloop/model-kit';
import { toProviderError } from './errors.ts';
import { cutShort, type Exchange, StreamReader, toResponse } from './reply.ts';
import { readUsage } from './spec.ts';

export interface Timeouts {
  timeoutMs: number;
  stallTimeoutMs: number;
}

/** Waits for the provider, until it has been silent too long or the run is stopped. */
type Wait = <T>(work: PromiseLike<T>) => Promise<T>;
type Parts = ReadableStreamDefaultReader<LanguageModelV4StreamPart>;

/** How long the rest of a failed stream is waited for. */
const LAST_PART_MS = 250;

/** A stream that reports an error may still end with what it was billed for. */
async function usageAfterError(parts: Parts): Promise<TokenUsage | undefined> {
  const drain = async (): Promise<TokenUsage | undefined> => {
    for (let next = await parts.read(); !next.done; next = await parts.read())
      if (next.value.type === 'finish') return readUsage(next.value.usage, next.value.providerMetadata);
    return undefined;
  };
  return pTimeout(drain(), { milliseconds: LAST_PART_MS }).catch(() => undefined);
}

async function readStream(parts: Parts, exchange: Exchange, stream: ModelStream, wait: Wait): Promise<ModelResponse> {
  const reader = new StreamReader(exchange, stream);
  let usage: TokenUsage | undefined;
  try {
    for (let next = await wait(parts.read()); !next.done; next = await wait(parts.read())) {
      if (next.value.type === 'error') usage = await usageAfterError(parts);
      const response = reader.read(next.value);
      if (response) return response;
      await stream.ready();
    }
    throw cutShort(exchange.profile);
  } catch (error) {
    throw toProviderError(exchange.profile.provider, error, { isMidStream: true, usage });
  } finally {
    // A stream that is read to its end leaves its connection fit for the next turn, but that is not waited for.
    pTimeout(parts.read(), { milliseconds: 1_000 })
      .catch(() => {})
      .then(() => parts.cancel())
      .catch(() => {});
  }
}

export async function attempt(
  options: LanguageModelV4CallOptions,
  exchange: Exchange,
  { signal, stream }: ModelRequest,
  timeouts: Timeouts,
): Promise<ModelResponse> {
  const model = exchange.model as LanguageModelV4;
  const { provider } = exchange.profile;
  const option = stream ? 'stallTimeoutMs' : 'timeoutMs';
  const limit = timeouts[option];
  // A keep-alive comment gives no part, but it shows that the server is there.
  let heardAt = -Infinity;
  const onData = (): void => {
    if (stream) heardAt = performance.now();
  };
  function wait<T>(work: PromiseLike<T>, milliseconds: number = limit): Promise<T> {
    const fallback = (): Promise<T> => {
      const left = heardAt + limit - performance.now();
      if (left >= 1) return wait(work, left);
      const message = `${provider}: The server sent nothing for ${limit} ms. If it needs longer, raise ${option}.`;
      throw new ProviderError(message, { provider, retryable: true });
    };
    return pTimeout(work, { milliseconds, signal, fallback });
  }

  const controller = new AbortController();
  const call = { ...options, abortSignal: controller.signal };
  try {
    signal.throwIfAborted();
    if (!stream) return toResponse(await wait(withoutFetchTimeouts(() => model.doGenerate(call), onData)), exchange);
    // Raw chunks make a part of every event, pings included.
    const reply = await wait(withoutFetchTimeouts(() => model.doStream({ ...call, includeRawChunks: true }), onData));
    return await readStream(reply.stream.getReader(), exchange, stream, wait);
  } catch (error) {
    controller.abort();
    signal.throwIfAborted();
    throw toProviderError(provider, error, {});
  }
}
