import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import {
  type AnyAgent,
  type Decision,
  type RunInput,
  Runner,
  type RunSummary,
  type Schedule,
  type SendOptions,
  type StartOptions,
  TurnloopError,
  type Workflow,
} from 'turnloop/core';
import {
  checkOptions,
  coreOf,
  createRun,
  dispatch,
  inStore,
  is,
  isObject,
  isServiceStore,
  leaseKeyOf,
  publicSummary,
  rule,
  type Rule,
  type Rules,
  sendMessage,
} from 'turnloop/internal';
import { DEFAULT_TASK_QUEUE, DEFAULT_TIMING } from './protocol.ts';
import { deleteSchedule, saveSchedule } from './schedules.ts';
import type { SdkClient } from './sdk.ts';
import { type Placement, wakeWorkflow } from './starting.ts';
import { awaitRun, type TemporalResult } from './waiting.ts';

export interface TemporalClientOptions {
  /** A runner on the store that the workers use. It needs no agent and no model. */
  runner: Runner;
  /** A `Client` from `@temporalio/client`. */
  client: SdkClient;
  /** Default `'turnloop'`. */
  taskQueue?: string;
  /** How long a worker may be silent before its runs go to another. Default 15,000, as `leaseMs`. */
  heartbeatTimeoutMs?: number;
  /** The longest wait between looks at a paused run, for posts that bypass this client. Default 30,000. */
  recheckMs?: number;
}

export interface TemporalClient {
  /** Saves a run and hands it to the workers. With a `runId` of your own, it is safe to repeat. */
  start<Input>(
    workflow: Workflow<Input, unknown, never>,
    input: NoInfer<Input>,
    options?: StartOptions,
  ): Promise<RunSummary>;
  start(name: string, input: RunInput | object | number | boolean, options?: StartOptions): Promise<RunSummary>;
  start(agent: AnyAgent | string, input: RunInput, options?: StartOptions): Promise<RunSummary>;
  /** As `runs.send`, and hands the session's run to the workers at once. With an `id`, it is safe to repeat. */
  send(session: string, input: RunInput, options: SendOptions): Promise<{ id: string }>;
  /** As `runs.signal`, and wakes the run at once. With an `id`, it is safe to repeat. */
  signal(runId: string, key: string, value?: unknown, options?: { id?: string }): Promise<{ id: string }>;
  /** Waits until the run pauses or completes. Throws when it fails or is cancelled. `signal` ends only the wait. */
  wait(runId: string, options?: { signal?: AbortSignal }): Promise<TemporalResult>;
  /** As `wait`, but it waits through pauses too. */
  result(runId: string, options?: { signal?: AbortSignal }): Promise<TemporalResult>;
  /** Records decisions in the journal, also while the run is at work, and wakes it. It is safe to repeat. */
  decide(runId: string, decisions: readonly Decision[]): Promise<RunSummary>;
  cancel(runId: string, options?: { by?: string; reason?: string }): Promise<RunSummary>;
  /** Hands the workers a run that is in the store already: one that failed, or that began without Temporal. */
  resume(runId: string): Promise<RunSummary>;
  /** Creates a schedule in Temporal, or replaces the one with this name. Its input stays in the store. */
  schedule(schedule: Schedule): Promise<void>;
  /** Removes a schedule and its input, if there is one. The runs that it has started go on. */
  unschedule(name: string): Promise<void>;
}

/** Long enough for a dead process's lease to expire. */
const BUSY_WAIT_MS = 30_000;
const POLL_MS = 100;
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

/** Waits until the worker has read the decisions in a run's inbox, or is seen to be gone. */
async function untilDecisionsAreRead(runner: Runner, { runId, session }: RunSummary): Promise<void> {
  const store = coreOf(runner).storage.store!;
  if (!isServiceStore(store)) return;
  const key = leaseKeyOf({ runId, session });
  const others: string[] = [];
  for (const deadline = performance.now() + BUSY_WAIT_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    const posts = await inStore(() => store.readInbox(key, others));
    const rest = posts.filter((post) => post.kind !== 'decision' || post.runId !== runId);
    if (rest.length === posts.length) return;
    others.push(...rest.map(({ id }) => id));
    const { status, stalled } = await runner.runs.get(runId);
    if (status !== 'running' || stalled) return;
  }
}

/**
 * A run that is at work gets decisions through its inbox, and drops one whose question has closed meanwhile. So the
 * decisions are made again once it has read them, which gives the journal's answer.
 */
async function recordDecisions(runner: Runner, runId: string, decisions: readonly Decision[]): Promise<RunSummary> {
  // On a store with no inbox, a decision has to wait for the lease.
  const decide = (): Promise<RunSummary> => whenFree(() => runner.runs.decide(runId, decisions));
  const run = await decide();
  if (run.status !== 'running') return run;
  await untilDecisionsAreRead(runner, run);
  return decide();
}

/**
 * Starts runs that Temporal workers advance, and sends them messages, signals and decisions.
 *
 * @example
 * const runs = temporalClient({ runner: new Runner({ store }), client: new Client({ connection }) });
 * const { runId } = await runs.start('support', 'Refund order 17.');
 * const { finalOutput } = await runs.result(runId);
 */
export function temporalClient(options: TemporalClientOptions): TemporalClient {
  checkOptions('temporalClient', options, RULES, ['runner', 'client']);
  const { runner, client } = options;
  const placement: Placement = {
    taskQueue: options.taskQueue ?? DEFAULT_TASK_QUEUE,
    heartbeatTimeoutMs: options.heartbeatTimeoutMs ?? DEFAULT_TIMING.heartbeatTimeoutMs,
    recheckMs: options.recheckMs ?? DEFAULT_TIMING.recheckMs,
  };
  const { runs } = runner;
  const { storage } = coreOf(runner);

  async function wake(run: RunSummary, resumedFrom?: number): Promise<RunSummary> {
    await wakeWorkflow(client, run.runId, placement, resumedFrom);
    return run;
  }
  const wakeIfActive = async (run: RunSummary): Promise<RunSummary> =>
    run.status === 'ready' || run.status === 'running' ? wake(run) : run;

  return {
    async start(agent: AnyAgent | string, input: unknown, startOptions: StartOptions = {}) {
      const run = publicSummary(await createRun(storage, agent, input, startOptions, 'temporal'));
      return run.status === 'ready' ? wake(run) : run;
    },
    async send(session, input, sendOptions) {
      const sent = await sendMessage(storage, session, input, sendOptions, 'temporal');
      const reader = await whenFree(() => dispatch(storage, session));
      if (reader) await wakeIfActive(reader);
      return sent;
    },
    async signal(runId, key, value, signalOptions) {
      const sent = await runs.signal(runId, key, value, signalOptions);
      await wakeIfActive(await runs.get(runId));
      return sent;
    },
    wait: (runId, waitOptions = {}) => awaitRun(runs, client, runId, 'wait', waitOptions),
    result: (runId, waitOptions = {}) => awaitRun(runs, client, runId, 'result', waitOptions),
    decide: async (runId, decisions) => wakeIfActive(await recordDecisions(runner, runId, decisions)),
    cancel: async (runId, cancelOptions) => wake(await runs.cancel(runId, cancelOptions)),
    async resume(runId) {
      const run = await runs.get(runId);
      // A failure that is still to come, even within this millisecond, is not one that the caller has seen.
      return wake(run, run.status === 'running' ? undefined : run.updatedAt);
    },
    schedule: (schedule) => saveSchedule(runner, client as Client, placement, schedule),
    async unschedule(name) {
      checkOptions('unschedule', { name }, { name: is.text }, ['name']);
      await deleteSchedule(runner, client as Client, name);
    },
  };
}
