import { type Item, type JsonObject, type Model, ProviderError } from 'turnloop/core';
import { adaptRequests, type ReplyCheck, type Setting } from '../dialects/adapt.ts';
import type { Endpoint } from '../http/endpoint.ts';
import { exchange } from '../http/exchange.ts';
import { ChatReader } from './reply.ts';
import { ChatRequests } from './request.ts';
import type { ChatTarget } from './target.ts';

/** Groq and Gemini check the model's calls themselves, and fail the request over a bad one. */
const BAD_CALL_CODES = ['tool_use_failed', 'malformed_function_call'];

function sender(endpoint: Endpoint, target: ChatTarget, requests: ChatRequests, check: ReplyCheck): Model['respond'] {
  const corrections = new WeakMap<readonly Item[], { at: number; note: string }>();
  return async (request) => {
    const { input } = request;
    const correction = corrections.get(input);
    const body = requests.encode(request, correction?.at === input.length ? correction.note : undefined);
    try {
      const message = { path: '/chat/completions', body, model: target.model };
      const reader = new ChatReader(target, request.stream);
      return await exchange(endpoint, message, request, reader, (reply) => check(request, reply));
    } catch (error) {
      if (!(error instanceof ProviderError) || !BAD_CALL_CODES.includes(error.providerCode!)) throw error;
      // The next attempt says what was wrong.
      const { message, provider, status, providerCode, requestId, usage } = error;
      const problem = message.slice(message.indexOf(' ') + 1);
      const note = `[Runtime note] Your last reply was refused, and no tool ran. ${problem}`;
      corrections.set(input, { at: input.length, note });
      const details = { provider, status, providerCode, requestId, usage };
      throw new ProviderError(message, { ...details, retryable: true, failed: !status });
    }
  };
}

/** `fields` go into every request. */
export function connect(setting: Setting, origin: string, fields: JsonObject | undefined): Model['respond'] {
  const { model, facts, endpoint } = setting;
  return adaptRequests(setting, 'chat', (dialect, check) => {
    const target = { model, origin, facts, dialect };
    return sender(endpoint, target, new ChatRequests(target, fields), check);
  });
}
