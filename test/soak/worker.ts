// One worker of the soak, written as an application would write it.
import { Agent, functionTool, openaiResponses, Runner, waitFor } from 'turnloop';
import { temporalWorker } from 'turnloop/temporal';
import { z } from 'zod';
import { openStore } from './store.ts';

const { database, address, modelUrl, ledgerUrl, leaseMs } = JSON.parse(process.argv[2]);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

async function post(path, { order }, { context, idempotencyKey }) {
  const body = JSON.stringify({ order, reference: idempotencyKey, pid: process.pid });
  return (await fetch(`${context.ledgerUrl}${path}`, { method: 'POST', body })).text();
}

const pay = functionTool({
  name: 'pay',
  description: 'Pay for an order.',
  parameters: z.object({ order: z.string() }),
  needsApproval: true,
  // It ignores its signal, as careless tools do.
  async execute(args, ctx) {
    await post('/quote', args, ctx);
    return post('/pay', args, ctx);
  },
  async reconcile(args, ctx) {
    const receipt = await post('/find', args, ctx);
    return receipt ? { output: receipt } : undefined;
  },
});
const track = functionTool({
  name: 'track',
  description: 'Wait for the next parcel.',
  parameters: z.object({}),
  sideEffects: 'none',
  execute: () => waitFor('parcel'),
});
const lookUp = functionTool({
  name: 'look_up',
  description: "Find an order's receipt.",
  parameters: z.object({ order: z.string() }),
  sideEffects: 'none',
  execute: (args, ctx) => post('/order', args, ctx),
});
const model = openaiResponses('gpt-5.5', { baseURL: modelUrl, apiKey: 'soak' });
const teller = Agent.builder('teller').model(model).tool(pay).build();
const agents = [
  Agent.builder('cashier').model(model).tool(pay).tool(track).build(),
  Agent.builder('manager').model(model).tool(teller.asTool()).tool(lookUp).tool(track).build(),
];
const runner = new Runner({ store: openStore(database), leaseMs, maxTurns: 50 });
const context = () => ({ ledgerUrl });

if (address) {
  const { DefaultLogger, NativeConnection, Runtime } = await import('@temporalio/worker');
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' } } },
  });
  const connection = await NativeConnection.connect({ address });
  const worker = await temporalWorker({ runner, agents, context, connection });
  process.send('ready');
  await worker.run();
} else {
  // A worker that wakes from a freeze is expected to have lost its runs.
  const onError = (error, run) => error.code === 'lease_lost' || console.error(`${run?.runId}: ${error.message}`);
  const worker = runner.work(agents, { context, onError });
  process.on('SIGTERM', () => void worker.stop().then(() => process.exit(0)));
  process.send('ready');
}
