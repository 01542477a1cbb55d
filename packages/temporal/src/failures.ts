// What Temporal is told of a failure: its code, and whether and when to try again. Which ones are transient is the
// core's table, which `runner.work` uses too.
import type * as ActivitySdk from '@temporalio/activity';
import { type ErrorCode, TurnloopError } from 'turnloop/core';
import { INFRASTRUCTURE_FAILURES, isTransient, messageOf, retryDelayMs } from 'turnloop/internal';

/** Other messages may quote the conversation or a step's name, which must stay out of Temporal. */
const SAFE_TO_QUOTE: readonly ErrorCode[] = [
  'store_failed',
  'temporal_failed',
  'agent_missing',
  'tool_missing',
  'newer_format',
  'too_many_attempts',
  'run_not_found',
  'missing_api_key',
  'missing_dependency',
];

/** These say nothing about the run, so they use up none of its attempts. A newer worker can read a newer format. */
const RETRIED_WITHOUT_LIMIT: readonly ErrorCode[] = [...INFRASTRUCTURE_FAILURES, 'temporal_failed', 'newer_format'];

export class Failures {
  readonly #sdk: typeof ActivitySdk;
  readonly #maxAttempts: number;

  constructor(sdk: typeof ActivitySdk, maxAttempts: number) {
    this.#sdk = sdk;
    this.#maxAttempts = maxAttempts;
  }

  /** Nothing is wrong, and the activity's own retry policy says when to look again. */
  notYet(type: string): Error {
    return this.#sdk.ApplicationFailure.create({ type, message: type, category: 'BENIGN' });
  }

  /** Without a delay, the failure is final. */
  report(subject: string, { code, message }: { code: ErrorCode; message?: string }, retryInMs?: number): Error {
    const quoted = SAFE_TO_QUOTE.includes(code) ? message : undefined;
    return this.#sdk.ApplicationFailure.create({
      type: code,
      message: quoted ?? `${subject} failed with ${code}. The worker's log has the cause.`,
      nonRetryable: retryInMs === undefined,
      nextRetryDelay: retryInMs === undefined ? undefined : Math.max(1, retryInMs),
    });
  }

  log(subject: string, error: unknown): void {
    const { code } = Object(error) as Partial<TurnloopError>;
    this.#sdk.Context.current().log.warn(`${subject} failed`, { code, cause: messageOf(error) });
  }

  /** Runs an activity's body with a heartbeat, and reports what it throws: the failures that no journal has counted. */
  async during<T>(subject: string, body: () => Promise<T>): Promise<T> {
    const ctx = this.#sdk.Context.current();
    // Temporal's own count of attempts includes failovers, so these failures are counted in the heartbeat.
    let count = (ctx.info.heartbeatDetails as number | undefined) ?? 0;
    const { heartbeatTimeoutMs } = ctx.info;
    const timer = heartbeatTimeoutMs ? setInterval(() => ctx.heartbeat(count), heartbeatTimeoutMs / 4) : undefined;
    try {
      return await body();
    } catch (thrown) {
      if (thrown instanceof this.#sdk.ApplicationFailure) throw thrown;
      const error = thrown instanceof TurnloopError ? thrown : new TurnloopError('callback_failed', messageOf(thrown));
      const { code, message } = error;
      if (RETRIED_WITHOUT_LIMIT.includes(code))
        throw SAFE_TO_QUOTE.includes(code)
          ? this.#sdk.ApplicationFailure.create({ type: code, message })
          : this.notYet(code);
      this.log(subject, error);
      ctx.heartbeat(++count);
      // In the middle of a key's rotation, another worker may have the key.
      const mayRetry = (isTransient(error) || code === 'key_missing') && count < this.#maxAttempts;
      throw this.report(subject, error, mayRetry ? retryDelayMs(count, error) : undefined);
    } finally {
      clearInterval(timer);
    }
  }
}
