// A worker in a process of its own. It tells its parent when it has started, when it pays and when a run pauses.
import { Runner } from '../../packages/turnloop/dist/index.js';
import { job } from '../lib/child.mjs';
import { storeOf } from '../lib/durable-turnloop.mjs';
import { serviceAgent } from './agent.mjs';

const runner = new Runner({ store: await storeOf(job), leaseMs: job.leaseMs });
await runner.runs.list();
runner.work([serviceAgent(job.baseURL, () => process.send('paying'))], {
  pollMs: job.pollMs,
  onInterruption: ({ kind }) => void process.send(kind),
});
process.send('started');
