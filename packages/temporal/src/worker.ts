import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { NativeConnection } from '@temporalio/worker';
import { Agent, type AnyAgent, type Runner, type RunSummary, TurnloopError } from 'turnloop/core';
import { checkOptions, configError, importPeer, is, type MaybePromise, rule, type Rules } from 'turnloop/internal';
import { createActivities } from './activities.ts';
import { isRunner } from './client.ts';
import { DEFAULT_TASK_QUEUE } from './protocol.ts';
import type { SdkConnection, TemporalWorker } from './sdk.ts';

export interface TemporalWorkerOptions<Context = unknown> {
  /** A runner on the shared store. Its defaults, middleware and listeners apply to every run. */
  runner: Runner;
  /** The agents that runs start with. Those that they hand off to or nest need not be listed. */
  agents: readonly Agent<Context, unknown>[];
  /** Makes a run's `context`, each time a worker picks it up. The run's `metadata` can say whose it is. */
  context?: (run: RunSummary) => MaybePromise<Context>;
  /** A `NativeConnection` from `@temporalio/worker`. */
  connection: SdkConnection;
  namespace?: string;
  /** Default `'turnloop'`. */
  taskQueue?: string;
  /** How many failures that may pass, such as a provider's outage, end a run between two pauses. Default 10. */
  maxAttempts?: number;
  /** For Temporal's `Worker.create`, such as `maxConcurrentActivityTaskExecutions`. */
  workerOptions?: Record<string, unknown>;
}

/** For Temporal's `bundleWorkflowCode`. A bundle made at build time saves each worker from making its own. */
export const workflowsPath: string = fileURLToPath(new URL(`./workflow${extname(import.meta.url)}`, import.meta.url));

/** Makes `context` required when an agent needs one. */
type NeedsContext<Context> = undefined extends Context ? unknown : { context: unknown };

const PEERS = '@temporalio/worker @temporalio/workflow @temporalio/activity';
const RULES: Rules<TemporalWorkerOptions> = {
  runner: isRunner,
  agents: rule(
    'an array of one or more built agents',
    (it) => Array.isArray(it) && it.length > 0 && it.every((agent) => agent instanceof Agent),
  ),
  context: is.function,
  connection: is.object,
  namespace: is.text,
  taskQueue: is.text,
  maxAttempts: is.integer(1),
  workerOptions: is.object,
};

function directoryOf(agents: readonly AnyAgent[]): (name: string) => AnyAgent {
  const names = agents.map((agent) => agent.name);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw configError(`temporalWorker has two agents named "${repeated}". Rename one.`);
  return (name) => {
    const agent = agents[names.indexOf(name)] ?? agents.find(({ config }) => config.formerNames.includes(name));
    if (agent) return agent;
    const message = `The worker has no agent "${name}", only: ${names.join(', ')}. Add it to "agents", then resume the run.`;
    throw new TurnloopError('agent_missing', message);
  };
}

/** A Temporal worker that advances runs. Start it with `run()`, and as many more as you need. */
export async function temporalWorker<Context = unknown>(
  options: TemporalWorkerOptions<Context> & NeedsContext<Context>,
): Promise<TemporalWorker> {
  checkOptions('temporalWorker', options, RULES, ['runner', 'agents', 'connection']);
  const { runner, agents, context, connection, namespace, taskQueue = DEFAULT_TASK_QUEUE, maxAttempts = 10 } = options;
  const agentNamed = directoryOf(agents);
  const [{ Worker }, activitySdk] = await importPeer('temporalWorker', PEERS, () =>
    Promise.all([import('@temporalio/worker'), import('@temporalio/activity')]),
  );
  // A worker that cannot reach the store must not take runs.
  await runner.runs.list({ limit: 1 });
  return Worker.create({
    // A tool that is cut short leaves an unknown outcome, so a worker that shuts down first lets its runs finish.
    shutdownGraceTime: '30s',
    maxHeartbeatThrottleInterval: '5s',
    ...options.workerOptions,
    connection: connection as NativeConnection,
    namespace,
    taskQueue,
    workflowsPath: options.workerOptions?.workflowBundle ? undefined : workflowsPath,
    activities: createActivities(activitySdk, { runner, agentNamed, context, maxAttempts }),
  });
}
