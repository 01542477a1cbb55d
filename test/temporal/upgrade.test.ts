import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Worker } from '@temporalio/worker';
import { Agent, functionTool } from 'turnloop';
import { scriptedModel } from 'turnloop/testing';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { hasRelease, RELEASE_TIMEOUT_MS, releaseDir } from '../support/release.ts';
import { approve } from '../support/serve.ts';
import { hasServers, useFleet } from './setup.ts';

/** Leaves one run paused, one waiting for a retry, and one cut short in a payment, and then shuts down. */
const FIRST_RELEASE = `
  import { setTimeout as sleep } from 'node:timers/promises';
  import { Client } from '@temporalio/client';
  import { DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
  import { Agent, functionTool, Runner } from 'turnloop';
  import { postgresStore } from 'turnloop/postgres';
  import { temporalClient, temporalWorker } from 'turnloop/temporal';
  import { scriptedModel, toolCall } from 'turnloop/testing';
  import { z } from 'zod';

  const [url, address, taskQueue] = process.argv.slice(1);
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const paying = Promise.withResolvers();
  const execute = () => new Promise(() => paying.resolve());
  const agentOf = (name, reply) =>
    Agent.builder(name)
      .model(scriptedModel(() => reply, { maxRetries: 0 }))
      .tool(functionTool({ name: 'pay', parameters: z.object({}), needsApproval: name === 'paused', execute }))
      .build();
  const agents = [agentOf('paused', toolCall('pay')), agentOf('retrying', { status: 503 }), agentOf('cut', toolCall('pay'))];
  const runner = new Runner({ store: postgresStore(url) });
  const connection = await NativeConnection.connect({ address });
  const workerOptions = { shutdownGraceTime: 1, stickyQueueScheduleToStartTimeout: '1s' };
  const worker = await temporalWorker({ runner, agents, connection, taskQueue, workerOptions });
  const temporal = new Client({ connection });
  const client = temporalClient({ runner, client: temporal, taskQueue });
  const hasFailedOnce = async (runId) =>
    (await temporal.workflow.getHandle('turnloop:' + runId).describe()).raw.pendingActivities[0]?.lastFailure;
  await worker.runUntil(async () => {
    for (const { name } of agents) await client.start(name, 'Pay.', { runId: name });
    await paying.promise;
    while (!(await hasFailedOnce('paused')) || !(await hasFailedOnce('retrying'))) await sleep(100);
  });
  process.exit(0);`;

describe.skipIf(!hasServers || !hasRelease)('workflows that the first release left in flight', () => {
  const fleet = useFleet();
  beforeAll(releaseDir, RELEASE_TIMEOUT_MS);

  test('replay, and go on to their ends', { timeout: 240_000 }, async () => {
    const { client, work, workflow, workflowBundle, postgres, temporal, taskQueue } = fleet();
    const args = ['--input-type=module', '-e', FIRST_RELEASE, postgres.url, temporal.address, taskQueue];
    const child = spawn(process.execPath, args, { cwd: await releaseDir(), stdio: 'inherit' });
    onTestFinished(() => void child.kill('SIGKILL'));
    expect(await once(child, 'exit')).toEqual([0, null]);

    const names = ['paused', 'retrying', 'cut'];
    for (const name of names) await Worker.runReplayHistory({ workflowBundle }, await workflow(name).fetchHistory());
    const execute = vi.fn(() => 'paid');
    const agentOf = (name) =>
      Agent.builder(name)
        .model(scriptedModel(({ input }) => input.at(-1).output ?? 'Back.'))
        .tool(functionTool({ name: 'pay', parameters: z.object({}), needsApproval: name === 'paused', execute }))
        .build();
    await work(names.map(agentOf));

    expect((await client.result('retrying')).finalOutput).toBe('Back.');
    await client.decide('paused', [approve((await client.wait('paused')).interruptions[0])]);
    expect((await client.result('paused')).finalOutput).toBe('paid');
    const [unknown] = (await client.wait('cut')).interruptions;
    await client.decide('cut', [{ id: unknown.id, decision: 'respond', output: 'It is in the ledger.' }]);
    expect((await client.result('cut')).finalOutput).toBe('It is in the ledger.');
    expect(execute).toHaveBeenCalledOnce();
  });
});
