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
  | 'call_waiting'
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
  | 'key_missing'
  | 'run_ended'
  | 'too_many_attempts'
  | 'replay_diverged';

/** Every error that turnloop throws. Branch on its `code`. */
export class TurnloopError extends Error {
  override name = 'TurnloopError';
  readonly code: ErrorCode;
  /** The callback, tool, step or field that failed. Unlike the message, it never quotes the conversation. */
  declare subject?: string;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export type GuardrailStage = 'input' | 'output' | 'tool_input' | 'tool_output';

/** A guardrail returned `{block}`. */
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

export const hasCode = (error: unknown, ...codes: ErrorCode[]): boolean =>
  error instanceof TurnloopError && codes.includes(error.code);

export const limitError = (message: string): TurnloopError => new TurnloopError('limit_exceeded', message);
