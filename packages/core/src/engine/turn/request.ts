// The one retry layer: attempts, waits and fallback models, for any kind of model.
import { ProviderError } from '../../model/errors.ts';
import { mayTryNextModel } from '../../model/failures.ts';
import type { Model, ModelRequest, ModelResponse } from '../../model/model.ts';
import { configError } from '../../util/errors.ts';
import { copyOf } from '../../util/json.ts';
import { sleep } from '../../util/time.ts';
import { isItem } from '../../wire/shapes.ts';
import { spendingOf } from '../budget.ts';
import { claimOnce, releaseClaim } from '../claims.ts';
import { Halted } from '../execution.ts';
import type { Frame } from '../frame.ts';
import { callbackError } from '../scope.ts';
import { tidyItem } from './response.ts';

const DEFAULT_RETRIES = 2;
const FIRST_DELAY_MS = 500;
const MAX_BACKOFF_MS = 8_000;
/** A server that asks for a longer wait than this gets the usual backoff. */
const MAX_RETRY_AFTER_MS = 60_000;

export interface RequestPlan {
  models: readonly Model[];
  requestFor(model: Model, signal: AbortSignal): Promise<ModelRequest>;
  /** The request may make the provider act, so it is repeated only when it was certainly not processed. */
  mayAct?: boolean;
  discard?(reason: string): void;
}

function delayFor(model: Model, attempt: number, { retryAfterMs }: ProviderError): number {
  if (retryAfterMs !== undefined && retryAfterMs <= MAX_RETRY_AFTER_MS) return retryAfterMs;
  return Math.min((model.retryDelayMs ?? FIRST_DELAY_MS) * 2 ** attempt, MAX_BACKOFF_MS) * (1 - Math.random() / 4);
}

/**
 * A request that middleware may change without touching the journal. The history and the tools are copied only if
 * they are looked at, since an adapter can reuse its work on the same arrays.
 */
function copyOfRequest(request: ModelRequest): { copy: ModelRequest; current: () => ModelRequest } {
  const { input, tools, signal, stream, pending, ...small } = request;
  const lists = { input, tools };
  const copy = { ...copyOf(small), signal, stream, pending } as ModelRequest;
  for (const field of ['input', 'tools'] as const) {
    const set = (value: never): unknown => (lists[field] = value);
    const get = (): unknown => (lists[field] === request[field] ? set(copyOf(request[field]) as never) : lists[field]);
    Object.defineProperty(copy, field, { get, set, enumerable: true });
  }
  const current = (): ModelRequest => {
    const fields = Object.keys(copy).filter((key) => !(key in lists)) as (keyof ModelRequest)[];
    return { ...Object.fromEntries(fields.map((key) => [key, copy[key]])), ...lists } as ModelRequest;
  };
  return { copy, current };
}

function throughMiddleware(frame: Frame, model: Model): (request: ModelRequest) => Promise<ModelResponse> {
  const fromModel = new Set<unknown>();
  let chain = async (request: ModelRequest): Promise<ModelResponse> => {
    try {
      return await model.respond(request);
    } catch (error) {
      fromModel.add(error);
      throw error;
    }
  };
  for (const { model: wrap } of frame.middleware.toReversed()) {
    const inner = chain;
    if (!wrap) continue;
    chain = async (request) => {
      const { copy, current } = copyOfRequest(request);
      const changed = (other: ModelRequest): Promise<ModelResponse> => {
        if (!Array.isArray(other?.input))
          throw configError('next.with needs a whole request: next.with({ ...request, instructions }).');
        return inner(other);
      };
      const next = Object.assign(() => inner(current()), { with: changed });
      return copyOf(await wrap({ model, request: copy, ctx: frame.ctx, parentCallId: frame.thread.id }, next));
    };
  }
  // A provider's refusal of a run that middleware started must not pass for a refusal of this request.
  const blame = (error: unknown): never => {
    throw !fromModel.has(error) && frame.isAnothers(error) ? callbackError('Model middleware', error) : error;
  };
  return (request) => chain(request).catch(blame);
}

function recordRefusal(frame: Frame): void {
  frame.record({ type: 'request_refused' });
  releaseClaim(frame.run);
}

/** The last checks before a request is sent. One that may make the provider act is saved as started. */
function begin(frame: Frame, plan: RequestPlan, { signal, pending }: ModelRequest): Promise<void> | undefined {
  signal.throwIfAborted();
  // A response whose hosted calls may have run is picked up even after an interrupt.
  const isOwed = plan.mayAct && pending?.id !== undefined && !frame.run.isDraining;
  if (frame.run.isHalted && !isOwed) throw new Halted();
  if (!plan.mayAct) return undefined;
  if (pending?.id === undefined) claimOnce(frame.run);
  frame.record({ type: 'request_started', execution: frame.run.inherited && frame.run.id });
  return Promise.resolve(frame.run.journal.commit()).then(() => {
    // A cancellation comes back with the commit, and the request is then certain not to have been sent.
    if (signal.aborted && !pending?.id) recordRefusal(frame);
  });
}

function send(frame: Frame, model: Model, request: ModelRequest): Promise<ModelResponse> {
  frame.notify('model_start', { model: model.name });
  const respond = frame.middleware.length > 0 ? throughMiddleware(frame, model) : undefined;
  const ask = (): Promise<ModelResponse> => (respond ? respond(request) : model.respond(request));
  return frame.callUser(`The model "${model.name}"`, ask, { isModel: true });
}

function tidied(frame: Frame, model: Model, response: ModelResponse): ModelResponse {
  const items = Array.isArray(response?.items) ? response.items.map(tidyItem) : undefined;
  if (response?.warnings) for (const message of response.warnings) frame.warn(message);
  if (items?.every(isItem)) return { ...response, items };
  const message = `The model "${model.name}" gave a response with malformed items. Check that its server speaks this API.`;
  throw new ProviderError(message, { provider: model.provider });
}

export interface Reply {
  model: Model;
  response: ModelResponse;
}

/** Throws `Halted` if the run halts first, unless the request may make the provider act. */
export function requestModel(frame: Frame, plan: RequestPlan): Promise<Reply> {
  const { run, signal } = frame;
  return run.mayHalt && !plan.mayAct
    ? run.droppable(signal, (itsOwn) => tryModels(frame, plan, itsOwn))
    : tryModels(frame, plan, signal);
}

async function tryModels(frame: Frame, plan: RequestPlan, signal: AbortSignal): Promise<Reply> {
  const { models, mayAct = false } = plan;
  let index = Math.max(0, models.indexOf(frame.pendingModel(models)!));
  for (let failures = 0; ;) {
    // A response that is picked up is the work of the model that began it, and has that one's price.
    const owner = frame.pendingModel(models);
    const model = owner?.origin === models[index]!.origin ? owner : models[index]!;
    try {
      const request = await plan.requestFor(model, signal);
      const saving = begin(frame, plan, request);
      if (saving) await saving;
      const response = await send(frame, model, request);
      signal.throwIfAborted();
      return { model, response: tidied(frame, model, response) };
    } catch (error) {
      if (!(error instanceof ProviderError) || signal.aborted) throw error;
      if (error.usage)
        frame.record({ type: 'attempt_discarded', model: model.name, ...spendingOf(frame, model, error.usage) });
      const again = error.retryable && failures < (model.maxRetries ?? DEFAULT_RETRIES);
      // A response that the provider is still working on can be picked up again, but not asked of another model.
      const isPending = frame.thread.pendingResponse?.origin === model.origin;
      if (mayAct && (isPending ? !again : !error.unprocessed)) throw error;
      if (mayAct && !isPending) recordRefusal(frame);
      if (!again && (!mayTryNextModel(error) || ++index === models.length)) throw error;
      const delayMs = again ? delayFor(model, failures, error) : 0;
      failures = again ? failures + 1 : 0;
      plan.discard?.(error.message);
      frame.notify('model_retry', { model: model.name, error, delayMs });
      await sleep(delayMs, signal);
      signal.throwIfAborted();
    }
  }
}
