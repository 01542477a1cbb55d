import { setTimeout as sleep } from 'node:timers/promises';
import {
  Agent,
  type AnyAgent,
  type Decision,
  type RunInput,
  Runner,
  type RunSummary,
  type StartOptions,
  TurnloopError,
} from 'turnloop/core';
import { checkOptions, is, isObject, rule, type Rule, type Rules } from 'turnloop/internal';
import { DEFAULT_TASK_QUEUE, WAKE_SIGNAL, WORKFLOW, type WorkflowInput } from './protocol.ts';
import type { SdkClient } from './sdk.ts';
import { awaitRun, type TemporalResult, temporalError, workflowIdOf } from './waiting.ts';

export interface TemporalClientOptions {
  /** A runner on the store that the workers use. It needs no agent and no model. */
  runner: Runner;
  /** A `Client` from `@temporalio/client`. */
  client: SdkClient;
  /** Default `'turnloop'`. */
  taskQueue?: string;
  /** How long a worker may be silent before its runs go to another. Default 15,000, as `leaseMs`. */
  heartbeatTimeoutMs?: number;
  /** The longest wait between looks at a paused run, for decisions that bypass this client. Default 30,000. */
  recheckMs?: number;
}

export interface TemporalClient {
  /** Saves a run and hands it to the workers. With a `runId` of your own, it is safe to repeat. */
  start(agent: AnyAgent | string, input: RunInput, options?: StartOptions): Promise<RunSummary>;
  /** Waits until the run pauses or completes. Throws when it fails or is cancelled. `signal` ends only the wait. */
  wait(runId: string, options?: { signal?: AbortSignal }): Promise<TemporalResult>;
  /** As `wait`, but it waits through pauses too. */
  result(runId: string, options?: { signal?: AbortSignal }): Promise<TemporalResult>;
  /** Records decisions, and wakes the run. It is safe to repeat. */
  decide(runId: string, decisions: readonly Decision[]): Promise<RunSummary>;
  cancel(runId: string, options?: { by?: string; reason?: string }): Promise<RunSummary>;
  /** Hands the workers a run that is in the store already: one that failed, or that began without Temporal. */
  resume(runId: string): Promise<RunSummary>;
}

/** Long enough for a worker to finish pausing, or for a dead one's lease to expire. */
const BUSY_WAIT_MS = 30_000;
const DAY_MS = 86_400_000;

export const isRunner: Rule = rule('a Runner with a store: new Runner({ store })', (it) => it instanceof Runner);
const RULES: Rules<TemporalClientOptions> = {
  runner: isRunner,
  client: rule('a Client from @temporalio/client', (it) => isObject(it) && isObject(it.workflow)),
  taskQueue: is.text,
  heartbeatTimeoutMs: is.integer(1_000, DAY_MS),
  recheckMs: is.integer(100, DAY_MS),
};

async function whenFree<T>(work: () => Promise<T>): Promise<T> {
  for (let deadline = performance.now() + BUSY_WAIT_MS, delay = 10; ; delay = Math.min(delay * 2, 500)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TurnloopError && error.code === 'run_busy') || performance.now() >= deadline) throw error;
      await sleep(delay);
    }
  }
}

/** Starts, awaits, decides and cancels runs that Temporal workers advance. */
export function temporalClient(options: TemporalClientOptions): TemporalClient {
  checkOptions('temporalClient', options, RULES, ['runner', 'client']);
  const { runner, client, taskQueue = DEFAULT_TASK_QUEUE, heartbeatTimeoutMs = 15_000, recheckMs = 30_000 } = options;
  const { runs } = runner;

  /** Signals the run's workflow, and starts one if it has none. The store always hears first, so nothing is lost. */
  async function wake(run: RunSummary, resumedFrom?: number): Promise<RunSummary> {
    const { runId } = run;
    const input: WorkflowInput = { runId, heartbeatTimeoutMs, recheckMs, resumedFrom };
    const start = { workflowId: workflowIdOf(runId), taskQueue, args: [input], signal: WAKE_SIGNAL };
    await client.workflow.signalWithStart(WORKFLOW, start).catch((error: unknown) => {
      throw temporalError(error, `Run "${runId}" is saved. When Temporal is back, call resume() with its id.`);
    });
    return run;
  }

  return {
    async start(agent, input, startOptions) {
      const run = await runs.create(agent instanceof Agent ? agent.name : agent, input, startOptions);
      return run.status === 'ready' ? wake(run) : run;
    },
    wait: (runId, waitOptions = {}) => awaitRun(runs, client, runId, 'wait', waitOptions),
    result: (runId, waitOptions = {}) => awaitRun(runs, client, runId, 'result', waitOptions),
    async decide(runId, decisions) {
      const run = await whenFree(() => runs.decide(runId, decisions));
      return run.status === 'ready' || run.status === 'running' ? wake(run) : run;
    },
    cancel: async (runId, cancelOptions) => wake(await runs.cancel(runId, cancelOptions)),
    async resume(runId) {
      const run = await runs.get(runId);
      return wake(run, run.updatedAt);
    },
  };
}
