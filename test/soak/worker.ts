// One worker of the soak, written as an application would write it.
import { DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
import { Agent, functionTool, openaiResponses, Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { temporalWorker } from 'turnloop/temporal';
import { z } from 'zod';

const { database, address, modelUrl, ledgerUrl, leaseMs } = JSON.parse(process.argv[2]);
Runtime.install({
  logger: new DefaultLogger('ERROR'),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' } } },
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

const pay = functionTool({
  name: 'pay',
  description: 'Pay for an order.',
  parameters: z.object({ order: z.string() }),
  needsApproval: true,
  // It ignores its signal, as careless tools do.
  async execute({ order }, { context, idempotencyKey }) {
    const body = JSON.stringify({ order, reference: idempotencyKey, pid: process.pid });
    const post = async (path) => (await fetch(`${context.ledgerUrl}${path}`, { method: 'POST', body })).text();
    await post('/quote');
    return post('/pay');
  },
});
const model = openaiResponses('gpt-5.5', { baseURL: modelUrl, apiKey: 'soak' });
const cashier = Agent.builder('cashier').model(model).tool(pay).build();
const manager = Agent.builder('manager').model(model).tool(cashier.asTool()).build();

const worker = await temporalWorker({
  runner: new Runner({ store: postgresStore(database), leaseMs }),
  agents: [cashier, manager],
  context: () => ({ ledgerUrl }),
  connection: await NativeConnection.connect({ address }),
});
process.send('ready');
await worker.run();
