import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../support/serve.ts';
import { hasServers, useFleet } from './setup.ts';

const root = join(import.meta.dirname, '../..');

const WORKER = `
  import { appendFileSync } from 'node:fs';
  import { DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
  import { Agent, functionTool, Runner } from 'turnloop';
  import { postgresStore } from 'turnloop/postgres';
  import { temporalWorker } from 'turnloop/temporal';
  import { scriptedModel, toolCall } from 'turnloop/testing';

  const [url, address, taskQueue] = process.argv.slice(2);
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const execute = () => (appendFileSync('ledger', 'paid\\n'), process.kill(process.pid, 'SIGKILL'));
  const agent = Agent.builder('cashier')
    .model(scriptedModel(({ input }) => input.at(-1).output ?? toolCall('pay')))
    .tool(functionTool({ name: 'pay', parameters: { type: 'object', properties: {} }, execute }))
    .build();
  const runner = new Runner({ store: postgresStore(url), leaseMs: 2000 });
  const connection = await NativeConnection.connect({ address });
  await (await temporalWorker({ runner, agents: [agent], connection, taskQueue })).run();`;

/** An application whose node_modules has turnloop's built files, and none of its sources. */
function application() {
  const dir = scratchDir();
  const installed = join(dir, 'node_modules/turnloop');
  for (const name of readdirSync(join(root, 'packages')).filter((it) =>
    /core|openai|turnloop|testing|postgres|temporal/.test(it),
  ))
    cpSync(join(root, 'packages', name, 'dist'), join(installed, 'packages', name, 'dist'), { recursive: true });
  cpSync(join(root, 'package.json'), join(installed, 'package.json'));
  for (const name of readdirSync(join(root, 'node_modules')).filter((it) => !/^(\.|turnloop$)/.test(it)))
    symlinkSync(join(root, 'node_modules', name), join(dir, 'node_modules', name));
  writeFileSync(join(dir, 'worker.mjs'), WORKER);
  return dir;
}

describe.skipIf(!hasServers)('workers from the installed package', () => {
  const fleet = useFleet();

  test('one is killed in a payment, and the next asks instead of paying again', { timeout: 180_000 }, async () => {
    const { client, postgres, temporal, taskQueue } = fleet({ heartbeatTimeoutMs: 5_000 });
    const cwd = application();
    function startWorker() {
      const args = ['worker.mjs', postgres.url, temporal.address, taskQueue];
      const child = spawn(process.execPath, args, { cwd, stdio: 'inherit' });
      onTestFinished(() => void child.kill('SIGKILL'));
      return child;
    }
    const { runId } = await client.start('cashier', 'Pay.');
    expect(await once(startWorker(), 'exit')).toEqual([null, 'SIGKILL']);
    startWorker();
    const [unknown] = (await client.wait(runId)).interruptions;
    expect(unknown).toMatchObject({ kind: 'unknown_outcome', toolName: 'pay' });
    await client.decide(runId, [{ id: unknown.id, decision: 'respond', output: 'It is in the ledger.' }]);
    expect((await client.result(runId)).finalOutput).toBe('It is in the ledger.');
    expect(readFileSync(join(cwd, 'ledger'), 'utf8')).toBe('paid\n');
  });
});
