import type * as ActivitySdk from '@temporalio/activity';
import {
  type AnyAgent,
  type ErrorCode,
  type Interruption,
  type Runner,
  type RunSummary,
  TurnloopError,
} from 'turnloop/core';
import {
  agentNamed,
  attemptRun,
  coreOf,
  createRun,
  fold,
  hasCode,
  INFRASTRUCTURE_FAILURES,
  inStore,
  isTransient,
  scheduledRunId,
} from 'turnloop/internal';
import { Failures } from './failures.ts';
import type { Activities, Progress, ScheduleInput } from './protocol.ts';
import { readTemplate } from './schedules.ts';
import { adoptNextRun } from './sessions.ts';
import { startWorkflowOnce } from './starting.ts';

export interface Work {
  runner: Runner;
  agents: readonly AnyAgent[];
  context: ((run: RunSummary) => unknown) | undefined;
  onInterruption: ((interruption: Interruption, run: RunSummary) => unknown) | undefined;
  maxAttempts: number;
  /** Aborts when the worker begins to shut down. */
  drain: AbortSignal;
}

/** Temporal refuses a very distant timer, so a longer wait is taken in parts. */
const MAX_TIMER_MS = 365 * 86_400_000;
/** Version 0.1 did not save whether a provider's error was transient. */
const PROVIDER_FAILURES: readonly ErrorCode[] = ['provider_error', 'response_failed'];

export function createActivities(sdk: typeof ActivitySdk, work: Work): Activities {
  const { runner, agents, context, onInterruption, maxAttempts, drain } = work;
  const { runs } = runner;
  const core = coreOf(runner);
  const failures = new Failures(sdk, maxAttempts);
  const subjectOf = (runId: string): string => `Run "${runId}"`;

  function missingAgent(name: string): TurnloopError {
    const names = agents.map((agent) => agent.name).join(', ');
    const message = `The worker has no agent "${name}", only: ${names}. Add it to "agents", then resume the run.`;
    return new TurnloopError('agent_missing', message);
  }

  /** A worker of version 0.1 saved no time for a retry. Gives the time of such a failure, if it is worth one. */
  async function failureToRetry({ runId, status }: RunSummary): Promise<number> {
    if (status !== 'failed') return 0;
    const { start, ending, updatedAt } = fold((await runs.state(runId)).entries);
    if (start.version > 1 || ending?.type !== 'run_failed') return 0;
    return PROVIDER_FAILURES.includes(ending.code) || isTransient(new TurnloopError(ending.code, '')) ? updatedAt : 0;
  }

  /** Messages that a run left unread have made the session's next run, which needs a workflow of its own. */
  async function handOn(run: RunSummary): Promise<void> {
    const { client, info } = sdk.Context.current();
    // The worker's sweep makes up for a failure here, which must not change how this run ended.
    await adoptNextRun({ runner, agents, client, taskQueue: info.taskQueue }, run).catch((error: unknown) =>
      failures.log(`Starting the run after "${run.runId}"`, error),
    );
  }

  async function advance(runId: string, resumedFrom: number = 0): Promise<Progress> {
    const subject = subjectOf(runId);
    const before = await runs.get(runId);
    const { run, error } = await attemptRun(core, runId, {
      agents,
      context,
      maxAttempts,
      driver: 'temporal',
      // Temporal's JSON turns an absent argument into null.
      resumedFrom: Math.max(resumedFrom ?? 0, await failureToRetry(before)),
      signal: sdk.Context.current().cancellationSignal,
      drain,
      onInterruption,
      onError: (it) => failures.log(subject, it),
    }).catch((thrown: unknown) => {
      throw hasCode(thrown, 'agent_missing') ? missingAgent(before.agent) : thrown;
    });
    // The run may have stopped without managing to save its cancellation.
    if (hasCode(error, 'cancelled')) return cancel(runId);
    if (error && INFRASTRUCTURE_FAILURES.includes(error.code)) throw error;
    if (error) failures.log(subject, error);

    const dueInMs = run.work?.dueAt === undefined ? undefined : Math.max(1, run.work.dueAt - Date.now());
    switch (run.status) {
      case 'completed':
      case 'cancelled':
        await handOn(run);
        return { status: run.status };
      case 'interrupted':
        return { status: 'interrupted', expiresInMs: dueInMs && Math.min(dueInMs, MAX_TIMER_MS) };
      case 'failed':
        // A worker that is shutting down has not looked at the run, and the store may not have taken its failure.
        if (drain.aborted && !error) break;
        if (dueInMs === undefined && (await runs.get(runId)).status !== 'failed') break;
        if (dueInMs === undefined) await handOn(run);
        throw failures.report(subject, error ?? run.error!, dueInMs);
      case 'ready':
      case 'running':
    }
    throw failures.notYet('aborted');
  }

  async function cancel(runId: string): Promise<Progress> {
    const run = await runs.cancel(runId);
    if (run.status !== 'completed' && run.status !== 'cancelled') throw failures.notYet('run_busy');
    await handOn(run);
    return { status: run.status };
  }

  /** The time is checked too, since someone may have resumed the run outside Temporal and left it with a new deadline. */
  async function checkDecided(runId: string): Promise<void> {
    const stored = await inStore(async () => core.storage.store!.get?.(runId));
    const { status } = stored ?? (await runs.get(runId));
    if (status === 'interrupted' && (stored?.work?.dueAt ?? Infinity) > Date.now())
      throw failures.notYet('awaiting_decision');
  }

  async function fire({ name, ...timing }: ScheduleInput, instant: number): Promise<string> {
    const { client, info } = sdk.Context.current();
    const runId = scheduledRunId(name, new Date(instant));
    const { agent: agentName, input, metadata } = await readTemplate(runner, name);
    const agent = agentNamed(agents, agentName);
    if (!agent) throw missingAgent(agentName);
    // The schedule's input may have been changed since an earlier attempt saved this firing.
    await createRun(core.storage, agent, input, { runId, metadata }, 'temporal').catch((error: unknown) => {
      if (!hasCode(error, 'run_exists')) throw error;
    });
    await startWorkflowOnce(client, runId, { ...timing, taskQueue: info.taskQueue });
    return runId;
  }

  return {
    advance: (runId, resumedFrom) => failures.during(subjectOf(runId), () => advance(runId, resumedFrom)),
    checkDecided: (runId) => failures.during(subjectOf(runId), () => checkDecided(runId)),
    cancel: (runId) => failures.during(subjectOf(runId), () => cancel(runId)),
    fire: (schedule, instant) => failures.during(`Schedule "${schedule.name}"`, () => fire(schedule, instant)),
  };
}
