// The one retry layer: attempts, waits and fallback models, for any kind of model.
import { untilAborted } from '../abort.ts';
import { ProviderError } from '../errors.ts';
import { isItem } from '../journal/shapes.ts';
import { mayTryNextModel } from '../model/failures.ts';
import type { Model, ModelRequest, ModelResponse } from '../model/model.ts';
import type { Frame } from './frame.ts';

const DEFAULT_RETRIES = 2;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 8_000;
/** A server that asks for a longer wait than this gets the usual backoff. */
const MAX_RETRY_AFTER_MS = 60_000;

export interface RequestPlan {
  models: readonly Model[];
  requestFor(model: Model): Promise<ModelRequest>;
  /** The request may make the provider act, so it is repeated only when it was certainly not processed. */
  mayAct?: boolean;
  discard?(reason: string): void;
}

function delayFor(model: Model, attempt: number, { retryAfterMs }: ProviderError): number {
  if (retryAfterMs !== undefined && retryAfterMs <= MAX_RETRY_AFTER_MS) return retryAfterMs;
  return Math.min((model.retryDelayMs ?? FIRST_DELAY_MS) * 2 ** attempt, MAX_DELAY_MS) * (1 - Math.random() / 4);
}

async function wait(frame: Frame, ms: number): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const waiting = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  await untilAborted(waiting, frame.signal).finally(() => clearTimeout(timer));
}

async function attempt(frame: Frame, model: Model, request: ModelRequest, mayAct: boolean): Promise<ModelResponse> {
  frame.signal.throwIfAborted();
  if (mayAct) {
    frame.record({ type: 'request_started' });
    await frame.run.journal.commit();
  }
  let send = (): Promise<ModelResponse> => model.respond(request);
  for (const { model: wrap } of frame.run.options.middleware?.toReversed() ?? []) {
    const next = send;
    if (wrap) send = () => wrap({ model, request, ctx: frame.ctx, parentCallId: frame.thread.id }, next);
  }
  frame.notify('model_start', { model: model.name });
  const response = await frame.ask(`The model "${model.name}"`, send);
  for (const message of response?.warnings ?? []) frame.notify('warning', { message });
  if (Array.isArray(response?.items) && response.items.every(isItem)) return response;
  const message = `The model "${model.name}" gave a response with malformed items. Check that its server speaks this API.`;
  throw new ProviderError(message, { provider: model.provider });
}

export async function requestModel(
  frame: Frame,
  plan: RequestPlan,
): Promise<{ model: Model; response: ModelResponse }> {
  const { models, mayAct = false } = plan;
  for (let index = 0, failures = 0; ;) {
    const model = models[index]!;
    try {
      return { model, response: await attempt(frame, model, await plan.requestFor(model), mayAct) };
    } catch (error) {
      if (!(error instanceof ProviderError) || frame.signal.aborted) throw error;
      if (error.usage) frame.record({ type: 'attempt_discarded', model: model.name, usage: error.usage });
      if (mayAct && !error.unprocessed) throw error;
      if (mayAct) frame.record({ type: 'request_refused' });
      const again = error.retryable && failures < (model.maxRetries ?? DEFAULT_RETRIES);
      if (!again && (!mayTryNextModel(error) || ++index === models.length)) throw error;
      const delayMs = again ? delayFor(model, failures, error) : 0;
      failures = again ? failures + 1 : 0;
      plan.discard?.(error.message);
      frame.notify('model_retry', { model: model.name, error, delayMs });
      await wait(frame, delayMs);
    }
  }
}
