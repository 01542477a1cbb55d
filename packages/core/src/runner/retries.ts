// Which failures a run is tried again after, and when. `runner.work` and Temporal share this table.
import { ProviderError } from '../model/errors.ts';
import { type ErrorCode, hasCode, type TurnloopError } from '../util/errors.ts';

/** Not the run's doing. */
export const INFRASTRUCTURE_FAILURES: readonly ErrorCode[] = ['run_busy', 'lease_lost', 'store_failed', 'aborted'];
/** They may be transient, or be particular to one worker in the middle of a deployment. */
const WORTH_RETRYING: readonly ErrorCode[] = [
  'callback_failed',
  'mcp_failed',
  'agent_missing',
  'tool_missing',
  'newer_format',
];
const MAX_WAIT_MS = 60_000;

export const DEFAULT_MAX_ATTEMPTS = 10;

export const isTransient = (error: TurnloopError): boolean =>
  error instanceof ProviderError ? error.retryable : hasCode(error, ...WORTH_RETRYING, ...INFRASTRUCTURE_FAILURES);

/** The wait after a number of attempts that got nowhere. */
export function retryDelayMs(attempts: number, error?: TurnloopError): number {
  const asked = error instanceof ProviderError ? error.retryAfterMs : undefined;
  return Math.max(asked ?? 0, Math.min(500 * 2 ** attempts, MAX_WAIT_MS));
}
