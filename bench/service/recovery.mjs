// From kill -9 of a worker in mid-payment until a second worker, which is already running, has taken the run over.
import { Runner } from '../../packages/turnloop/dist/index.js';
import { finish, job, timed } from '../lib/child.mjs';
import { storeOf } from '../lib/durable-turnloop.mjs';
import { promptFor } from '../lib/fixtures.mjs';
import { startWorker } from './start-worker.mjs';

/** The lease is shorter than the default only to save time. */
const TIMING = { leaseMs: 3000, pollMs: 250 };

const { runs } = new Runner({ store: await storeOf(job) });
const first = await startWorker({ ...job, ...TIMING });
await Promise.all([first.next('paying'), runs.send('chat', promptFor('pay', 1), { agent: 'support' })]);
const second = await startWorker({ ...job, ...TIMING });
const recoveryMs = await timed(() => Promise.all([first.kill(), second.next('unknown_outcome')]));
await second.kill();
finish({ recoveryMs, leaseAndPollMs: TIMING.leaseMs + TIMING.pollMs });
