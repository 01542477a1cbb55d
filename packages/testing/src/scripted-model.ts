import {
  type Model,
  type ModelFeatures,
  type ModelRequest,
  type ModelResponse,
  ProviderError,
  type RetryOptions,
} from 'turnloop/core';
import { isMessage, NATIVE_FEATURES, textOf } from 'turnloop/internal';
import { createPlayer, deltasOf, type Played, type Script } from './script.ts';

export interface ScriptedModelOptions extends RetryOptions {
  name?: string;
  features?: Partial<ModelFeatures>;
}

export interface ScriptedModel extends Model {
  /** Every request so far, as it was when it was sent. */
  readonly requests: Omit<ModelRequest, 'signal' | 'stream'>[];
}

function wait(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => resolve(signal.removeEventListener('abort', abort)), ms);
    signal.addEventListener('abort', abort, { once: true });
  });
}

async function streamItems({ items, gapMs }: Played, { stream, signal }: ModelRequest): Promise<void> {
  if (!stream) return;
  stream.push({ type: 'response_started' });
  for (const item of items) {
    for (const delta of isMessage(item) ? deltasOf(textOf(item.content)) : []) {
      stream.push({ type: 'output_text_delta', delta });
      await stream.ready();
      signal.throwIfAborted();
    }
    stream.push({ type: 'output_item_done', item });
    if (gapMs) await wait(gapMs, signal);
  }
}

/** A model that plays a script, with no network. The same script serves plain and streamed runs. */
export function scriptedModel(script: Script, options: ScriptedModelOptions = {}): ScriptedModel {
  const { name = 'scripted', features, maxRetries, retryDelayMs = 0 } = options;
  const play = createPlayer(script);
  const requests: ScriptedModel['requests'] = [];
  const provider = 'scripted';

  async function respond(request: ModelRequest): Promise<ModelResponse> {
    const { signal, stream: _stream, pending: _pending, ...rest } = request;
    const seen = { ...rest, input: [...request.input] };
    requests.push(seen);
    const reply = await play(seen);
    const { id, items, usage, incomplete, status, error, fault, failed } = reply;
    if (reply.delayMs) await wait(reply.delayMs, signal);
    if (status) {
      const contextOverflow = error?.code === 'context_length_exceeded';
      const details = { provider, status, providerCode: error?.code, contextOverflow, unprocessed: status < 500 };
      throw new ProviderError(`${status} ${error?.message ?? 'Scripted error.'}`, {
        ...details,
        retryable: status === 429 || status >= 500,
      });
    }
    await streamItems(reply, request);
    if (fault === 'stall') await wait(2 ** 31 - 1, signal);
    if (fault)
      throw new ProviderError('The stream ended before the response was complete.', { provider, retryable: true });
    if (failed) throw new ProviderError(`The response failed: ${failed}`, { provider, failed: true });
    return { id, items, usage, incomplete };
  }

  return {
    name,
    provider,
    origin: `scripted:${name}`,
    features: { ...NATIVE_FEATURES, ...features },
    maxRetries,
    retryDelayMs,
    requests,
    respond,
  };
}
