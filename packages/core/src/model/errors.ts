import { TurnloopError } from '../util/errors.ts';
import { headOf } from '../util/text.ts';
import type { TokenUsage } from '../wire/usage.ts';

export interface ProviderErrorDetails {
  provider: string;
  status?: number;
  providerCode?: string;
  requestId?: string;
  /** Whether sending the same request again may succeed. */
  retryable?: boolean;
  retryAfterMs?: number;
  /** True only when the provider certainly did no work, so no hosted tool can have run. */
  unprocessed?: boolean;
  /** The request did not fit the model's context window. */
  contextOverflow?: boolean;
  /** The provider accepted the request and then reported that the response failed. */
  failed?: boolean;
  /** What the failed attempt was billed for. It counts towards the run's usage and cost. */
  usage?: TokenUsage;
}

/** A request to a model failed. The runner has done what retrying and falling back it could. */
export class ProviderError extends TurnloopError {
  override name = 'ProviderError';
  readonly provider: string;
  readonly status: number | undefined;
  readonly providerCode: string | undefined;
  readonly requestId: string | undefined;
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;
  readonly unprocessed: boolean;
  readonly contextOverflow: boolean;
  readonly usage: TokenUsage | undefined;

  constructor(message: string, details: ProviderErrorDetails, options?: ErrorOptions) {
    super(details.failed ? 'response_failed' : 'provider_error', message, options);
    this.provider = details.provider;
    this.status = details.status;
    this.providerCode = details.providerCode;
    this.requestId = details.requestId;
    this.retryable = details.retryable ?? false;
    this.retryAfterMs = details.retryAfterMs;
    this.unprocessed = details.unprocessed ?? false;
    this.contextOverflow = details.contextOverflow ?? false;
    this.usage = details.usage;
  }
}

/** The model declined to answer. */
export class RefusalError extends TurnloopError {
  override name = 'RefusalError';
  readonly refusal: string;

  constructor(refusal: string) {
    super('response_refused', `The model refused: ${refusal}`);
    this.refusal = refusal;
  }
}

/** The model stopped before it had finished. None of its calls ran. */
export class IncompleteResponseError extends TurnloopError {
  override name = 'IncompleteResponseError';
  /** `max_output_tokens`, `content_filter`, `empty`, or another reason from the provider. */
  readonly reason: string;
  /** The text written before the model stopped. Output guardrails have not seen it. */
  readonly partialText: string;

  constructor(reason: string, partialText: string) {
    const remedy = reason === 'max_output_tokens' ? 'Raise maxOutputTokens and resume' : 'Change the input, or resume';
    super('response_incomplete', `The model's response is incomplete (${reason}). ${remedy} to try again.`);
    this.reason = reason;
    this.partialText = partialText;
  }
}

/** The model's answer is not what the agent's output schema asks for. */
export class InvalidOutputError extends TurnloopError {
  override name = 'InvalidOutputError';
  /** The text that did not fit. It is empty if the agent has output guardrails, since they have not seen it. */
  readonly text: string;
  /** What is wrong with it, as the model is told. */
  readonly problem: string;

  constructor(owner: string, problem: string, text: string, options?: ErrorOptions) {
    const quoted = text && ` It was: ${JSON.stringify(headOf(text, 200))}.`;
    super('invalid_output', `${owner} ${problem}.${quoted} Resume the run to ask the model again.`, options);
    this.text = text;
    this.problem = problem;
  }
}
