import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
import { Runner } from 'turnloop';
import { temporalClient, temporalWorker, workflowsPath } from 'turnloop/temporal';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { open, usePostgres } from '../postgres/setup.ts';
import { hasPostgres } from '../support/postgres.ts';
import { hasTemporal, startTemporal } from '../support/temporal.ts';

export const hasServers = hasPostgres && hasTemporal;
export const SOON = { timeout: 50_000 };

/** Both servers for the enclosing suite. Gives a function that makes one test a task queue and a client. */
export function useFleet() {
  const postgres = usePostgres();
  const logger = new DefaultLogger('ERROR');
  let temporal, connection, workflowBundle;
  beforeAll(async () => {
    Runtime.install({ logger, shutdownSignals: [] });
    temporal = await startTemporal();
    connection = await NativeConnection.connect({ address: temporal.address });
    workflowBundle = await bundleWorkflowCode({ workflowsPath, logger });
  });
  afterAll(async () => {
    await connection?.close();
    await temporal?.stop();
  });

  return (clientOptions = {}) => {
    const taskQueue = crypto.randomUUID();
    const runner = new Runner({ store: open(postgres.url) });
    const workflow = (runId) => temporal.client.workflow.getHandle(`turnloop:${runId}`);
    return {
      runner,
      workflow,
      workflowBundle,
      taskQueue,
      postgres,
      temporal,
      client: temporalClient({ runner, client: temporal.client, taskQueue, ...clientOptions }),
      /** Starts a worker with connections of its own, and gives a function that shuts it down. */
      work: async (agents, { workerOptions, ...options } = {}) => {
        const worker = await temporalWorker({
          runner: new Runner({ store: open(postgres.url) }),
          agents,
          connection,
          taskQueue,
          workerOptions: {
            workflowBundle,
            shutdownGraceTime: 1,
            stickyQueueScheduleToStartTimeout: '1s',
            ...workerOptions,
          },
          ...options,
        });
        const running = worker.run();
        const stop = () => (worker.getState() === 'RUNNING' && worker.shutdown(), running);
        onTestFinished(stop);
        return stop;
      },
    };
  };
}

/** Every payload and message in a workflow's history, as text. */
export function textIn(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object'
    ? Object.values(value ?? {})
        .map(textIn)
        .join(' ')
    : String(value);
}
