import type { RunState } from './journal/state.ts';
import type { TokenUsage } from './model/model.ts';

/** Stable identifiers for everything that can go wrong. Messages may change; these do not. */
export type ErrorCode =
  | 'invalid_config'
  | 'invalid_input'
  | 'invalid_state'
  | 'newer_format'
  | 'limit_exceeded'
  | 'missing_api_key'
  | 'missing_dependency'
  | 'unsupported_feature'
  | 'provider_error'
  | 'response_failed'
  | 'response_incomplete'
  | 'response_refused'
  | 'invalid_output'
  | 'guardrail_blocked'
  | 'callback_failed'
  | 'tool_error'
  | 'max_turns'
  | 'budget_exceeded'
  | 'aborted'
  | 'cancelled'
  | 'stream_unreadable'
  | 'text_restarted'
  | 'invalid_decision'
  | 'already_decided'
  | 'approval_expired'
  | 'already_resumed'
  | 'agent_missing'
  | 'tool_missing'
  | 'run_not_found'
  | 'run_exists'
  | 'run_busy'
  | 'session_paused'
  | 'session_moved_on'
  | 'lease_lost'
  | 'store_failed'
  | 'sandbox_unavailable'
  | 'mcp_failed'
  | 'temporal_failed'
  | 'replay_diverged';

export class TurnloopError extends Error {
  override name = 'TurnloopError';
  readonly code: ErrorCode;
  /** Set once the run has begun. Pass it to `resume` to continue from the finished work. */
  declare state?: RunState;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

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

export class RefusalError extends TurnloopError {
  override name = 'RefusalError';
  readonly refusal: string;

  constructor(refusal: string) {
    super('response_refused', `The model refused: ${refusal}`);
    this.refusal = refusal;
  }
}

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

export type GuardrailStage = 'input' | 'output' | 'tool_input' | 'tool_output';

export class GuardrailError extends TurnloopError {
  override name = 'GuardrailError';
  readonly guardrail: string;
  readonly stage: GuardrailStage;
  readonly reason: string;

  constructor(guardrail: string, stage: GuardrailStage, reason: string) {
    super('guardrail_blocked', `The ${stage.replace('_', ' ')} guardrail "${guardrail}" blocked the run: ${reason}`);
    this.guardrail = guardrail;
    this.stage = stage;
    this.reason = reason;
  }
}

/** Throw this from a tool to tell the model exactly what went wrong. Other errors reach it only in general terms. */
export class ToolError extends TurnloopError {
  override name = 'ToolError';

  constructor(message: string, options?: ErrorOptions) {
    super('tool_error', message, options);
  }
}

export const configError = (message: string): TurnloopError => new TurnloopError('invalid_config', message);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
