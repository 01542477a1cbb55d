import { setMaxListeners } from 'node:events';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { NativeConnection } from '@temporalio/worker';
import {
  Agent,
  type AnyAgent,
  type Interruption,
  type MaybePromise,
  type Runner,
  type RunSummary,
} from 'turnloop/core';
import {
  checkOptions,
  configError,
  DEFAULT_MAX_ATTEMPTS,
  importPeer,
  is,
  messageOf,
  rule,
  type Rules,
  withTeams,
} from 'turnloop/internal';
import { createActivities } from './activities.ts';
import { isRunner } from './client.ts';
import { DEFAULT_TASK_QUEUE } from './protocol.ts';
import type { SdkConnection, TemporalWorker } from './sdk.ts';
import { sweepSessions } from './sessions.ts';

export interface TemporalWorkerOptions<Context = unknown> {
  /** A runner on the shared store. Its defaults, middleware and listeners apply to every run. */
  runner: Runner;
  /** The agents and workflows that runs start with. Those that they hand off to or nest need not be listed. */
  agents: readonly Agent<Context, unknown>[];
  /** Makes a run's `context`, each time a worker picks it up. The run's `metadata` can say whose it is. */
  context?: (run: RunSummary) => MaybePromise<Context>;
  /** Called at least once for each interruption of the runs that the workers advance. If it throws, it is called again. */
  onInterruption?: (interruption: Interruption, run: RunSummary) => unknown;
  /** A `NativeConnection` from `@temporalio/worker`. */
  connection: SdkConnection;
  namespace?: string;
  /** Default `'turnloop'`. */
  taskQueue?: string;
  /** After this many attempts with no new response or outcome, a run stays `failed`. Default 10. */
  maxAttempts?: number;
  /** For Temporal's `Worker.create`, such as `maxConcurrentActivityTaskExecutions`. */
  workerOptions?: Record<string, unknown>;
}

/** For Temporal's `bundleWorkflowCode`. A bundle made at build time saves each worker from making its own. */
export const workflowsPath: string = fileURLToPath(new URL(`./workflow${extname(import.meta.url)}`, import.meta.url));

/** Makes `context` required when an agent needs one. */
export type NeedsContext<Context> = undefined extends Context ? unknown : { context: unknown };

const PEERS = '@temporalio/worker @temporalio/workflow @temporalio/activity';
const RULES: Rules<TemporalWorkerOptions> = {
  runner: isRunner,
  agents: rule(
    'an array of one or more built agents',
    (it) => Array.isArray(it) && it.length > 0 && it.every((agent) => agent instanceof Agent),
  ),
  context: is.function,
  onInterruption: is.function,
  connection: is.object,
  namespace: is.text,
  taskQueue: is.text,
  maxAttempts: is.integer(1),
  workerOptions: is.object,
};

function checkNames(agents: readonly AnyAgent[]): void {
  const names = agents.map((agent) => agent.name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw configError(`temporalWorker has two agents named "${repeated}". Rename one.`);
}

/**
 * A Temporal worker that advances runs. Start it with `run()`, and as many more as you need.
 *
 * @example
 * const worker = await temporalWorker({ runner, agents: [support], connection: await NativeConnection.connect() });
 * await worker.run();
 */
export async function temporalWorker<Context = unknown>(
  options: TemporalWorkerOptions<Context> & NeedsContext<Context>,
): Promise<TemporalWorker> {
  checkOptions('temporalWorker', options, RULES, ['runner', 'agents', 'connection']);
  const { runner, context, onInterruption, connection, namespace } = options;
  const { taskQueue = DEFAULT_TASK_QUEUE, maxAttempts = DEFAULT_MAX_ATTEMPTS } = options;
  checkNames(options.agents);
  const agents = withTeams(options.agents);
  const [{ Runtime, Worker }, activitySdk] = await importPeer('temporalWorker', PEERS, () =>
    Promise.all([import('@temporalio/worker'), import('@temporalio/activity')]),
  );
  // A worker that cannot reach the store must not take runs.
  await runner.runs.list({ limit: 1 });
  const stopping = new AbortController();
  const drain = stopping.signal;
  // Every run at work listens for it.
  setMaxListeners(0, drain);
  const worker = await Worker.create({
    // A tool that is cut short leaves an unknown outcome, so a worker that shuts down first lets its tools finish.
    shutdownGraceTime: '30s',
    maxHeartbeatThrottleInterval: '5s',
    ...options.workerOptions,
    connection: connection as NativeConnection,
    namespace,
    taskQueue,
    workflowsPath: options.workerOptions?.workflowBundle ? undefined : workflowsPath,
    activities: createActivities(activitySdk, { runner, agents, context, onInterruption, maxAttempts, drain }),
  });

  // The SDK has no event for the start of a shutdown, but its signal handlers and `runUntil` call these methods.
  const [run, shutdown] = [worker.run.bind(worker), worker.shutdown.bind(worker)];
  const warn = (error: unknown): void =>
    Runtime.instance().logger.warn("Looking for sessions' new runs failed", { cause: messageOf(error) });
  return Object.assign(worker, {
    run(): Promise<void> {
      if (worker.getState() !== 'INITIALIZED') return run();
      void sweepSessions({ runner, agents, client: worker.client!, taskQueue }, drain, warn);
      return run().finally(() => stopping.abort());
    },
    shutdown(): void {
      shutdown();
      stopping.abort();
    },
  });
}
