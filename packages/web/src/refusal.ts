// All that a browser is ever told about an error. The texts are fixed, so nothing of the error itself gets out.
import { type ErrorCode, TurnloopError } from 'turnloop/core';

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const badRequest = (message: string): Refusal => new Refusal(400, 'bad_request', message);

const PUBLIC: Partial<Record<ErrorCode, [status: number, message: string]>> = {
  run_not_found: [404, 'There is no such run.'],
  run_busy: [409, 'This chat is still working. Wait for it, or cancel its run.'],
  run_exists: [409, 'A message that was sent cannot be changed. Send a new one.'],
  session_paused: [409, 'This chat is waiting for a decision. Make it, or cancel the run.'],
  session_moved_on: [409, 'The chat has gone on since. Send a new message.'],
  cancelled: [409, 'The run was cancelled.'],
  already_decided: [409, 'This was already decided otherwise.'],
  approval_expired: [409, 'The request for approval has expired. Reject it to go on.'],
  invalid_decision: [400, 'The run is not waiting for this decision.'],
  guardrail_blocked: [422, 'A guardrail stopped the run.'],
  response_refused: [422, 'The model declined to answer.'],
  max_turns: [422, 'The run reached its limit of turns.'],
  budget_exceeded: [422, 'The run reached its budget.'],
};

export function refusalFor(code: ErrorCode | undefined): Refusal {
  const known = code && PUBLIC[code];
  return known
    ? new Refusal(known[0], code, known[1])
    : new Refusal(500, 'internal', 'Something went wrong. Try again.');
}

export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return refusalFor(error instanceof TurnloopError ? error.code : undefined);
}
