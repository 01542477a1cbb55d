import type * as ActivitySdk from '@temporalio/activity';
import {
  type AnyAgent,
  type ErrorCode,
  ProviderError,
  type Runner,
  type RunSummary,
  TurnloopError,
} from 'turnloop/core';
import { fold, messageOf, summaryOf } from 'turnloop/internal';
import type { Activities, Progress } from './protocol.ts';

export interface Work {
  runner: Runner;
  agentNamed: (name: string) => AnyAgent;
  context: ((run: RunSummary) => unknown) | undefined;
  maxAttempts: number;
}

type Body<T> = (runId: string, resumedFrom?: number) => Promise<T>;

/** Not the run's doing, so they are retried for as long as it takes. */
const INFRASTRUCTURE: readonly ErrorCode[] = ['run_busy', 'lease_lost', 'store_failed', 'aborted'];
/** They may pass, or be particular to one worker in the middle of a deployment. */
const WORTH_RETRYING: readonly ErrorCode[] = [
  'callback_failed',
  'mcp_failed',
  'agent_missing',
  'tool_missing',
  'newer_format',
];
/** Other messages may quote the conversation, which must stay out of Temporal. */
const SAFE_TO_QUOTE: readonly ErrorCode[] = [
  ...INFRASTRUCTURE,
  'agent_missing',
  'tool_missing',
  'newer_format',
  'run_not_found',
  'invalid_config',
  'missing_api_key',
  'missing_dependency',
];
const MAX_BACKOFF_MS = 60_000;

const mayPass = (error: TurnloopError): boolean =>
  error instanceof ProviderError ? error.retryable : WORTH_RETRYING.includes(error.code);

export function createActivities(sdk: typeof ActivitySdk, work: Work): Activities {
  const { ApplicationFailure, Context } = sdk;
  const { runner, agentNamed, context, maxAttempts } = work;
  const notYet = (type: string): Error => ApplicationFailure.create({ type, message: type, category: 'BENIGN' });

  /** Keeps the heartbeat going, and tells Temporal whether and when to try again. */
  function activity<T>(body: Body<T>): Body<T> {
    return async (runId, resumedFrom) => {
      const ctx = Context.current();
      // Temporal's own count of attempts includes failovers, so the run's failures are counted in the heartbeat.
      let failures = (ctx.info.heartbeatDetails as number | undefined) ?? 0;
      const { heartbeatTimeoutMs } = ctx.info;
      const timer = heartbeatTimeoutMs ? setInterval(() => ctx.heartbeat(failures), heartbeatTimeoutMs / 4) : undefined;
      try {
        return await body(runId, resumedFrom);
      } catch (thrown) {
        if (thrown instanceof ApplicationFailure) throw thrown;
        const error =
          thrown instanceof TurnloopError ? thrown : new TurnloopError('callback_failed', messageOf(thrown));
        const { code: type } = error;
        const message = SAFE_TO_QUOTE.includes(type)
          ? error.message
          : `Run "${runId}" failed with ${type}. The worker's log has the cause.`;
        if (INFRASTRUCTURE.includes(type)) {
          throw ApplicationFailure.create({ type, message, category: type === 'store_failed' ? undefined : 'BENIGN' });
        }
        ctx.log.warn(`Run "${runId}" failed`, { code: type, cause: error.message });
        ctx.heartbeat(++failures);
        const asked = error instanceof ProviderError ? error.retryAfterMs : undefined;
        const nextRetryDelay = Math.max(asked ?? 0, Math.min(500 * 2 ** failures, MAX_BACKOFF_MS));
        const nonRetryable = !mayPass(error) || failures >= maxAttempts;
        throw ApplicationFailure.create({ type, message, nonRetryable, nextRetryDelay });
      } finally {
        clearInterval(timer);
      }
    };
  }

  async function advance(runId: string, resumedFrom: number = 0): Promise<Progress> {
    const { cancellationSignal: signal } = Context.current();
    const view = fold((await runner.runs.state(runId)).entries);
    const { status, ending, start } = view;
    if (status === 'completed' || status === 'cancelled') return { status };
    // A resume goes on past a guardrail's block, so neither a lost report nor a late signal may cause one.
    if (ending?.type === 'run_failed' && ending.at > resumedFrom) {
      const { code, message } = ending;
      if (![...INFRASTRUCTURE, ...WORTH_RETRYING, 'provider_error', 'response_failed'].includes(code))
        throw new TurnloopError(code, message);
    }
    const agent = agentNamed(start.agent);
    const options = { signal, context: (await context?.(summaryOf(view))) as never };
    const startedAt = Date.now();
    try {
      const result = await runner.resume(agent, runId, options);
      if (result.status === 'completed') return { status: 'completed' };
      // An expiry that this resume has had the chance to settle is not waited for again.
      const expiries = result.interruptions.flatMap(({ expiresAt = 0 }) => (expiresAt > startedAt ? expiresAt : []));
      const expiresInMs = expiries.length > 0 ? Math.max(1, Math.min(...expiries) - Date.now()) : undefined;
      return { status: 'interrupted', expiresInMs };
    } catch (error) {
      // The run may have stopped without managing to save its cancellation.
      if (error instanceof TurnloopError && error.code === 'cancelled') return cancel(runId);
      throw error;
    }
  }

  async function cancel(runId: string): Promise<Progress> {
    const { status } = await runner.runs.cancel(runId);
    if (status === 'completed' || status === 'cancelled') return { status };
    throw notYet('run_busy');
  }

  return {
    advance: activity(advance),
    checkDecided: activity(async (runId) => {
      if ((await runner.runs.get(runId)).status === 'interrupted') throw notYet('awaiting_decision');
    }),
    cancel: activity(cancel),
  };
}
