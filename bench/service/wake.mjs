// From a message or a signal to the request that it causes, with a worker on its defaults in another process.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runner } from '../../packages/turnloop/dist/index.js';
import { finish, job, size } from '../lib/child.mjs';
import { storeOf } from '../lib/durable-turnloop.mjs';
import { promptFor } from '../lib/fixtures.mjs';
import { statsAt } from '../lib/harness.mjs';
import { median } from '../lib/measure.mjs';
import { SIGNAL } from './agent.mjs';
import { startWorker } from './start-worker.mjs';

const ROUNDS = size(11, 2);
/** Posts come after pauses of up to this length, so that they meet the worker at every point between two polls. */
const SPREAD_MS = 500;

const { runs } = new Runner({ store: await storeOf(job) });
const worker = await startWorker(job);

async function until(what, check) {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(25)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`Gave up waiting for ${what}.`);
}

/** The mock notes when each request arrives, so the time does not depend on how often it is asked. */
async function timeToRequest(round, post) {
  await sleep((SPREAD_MS * (round + 0.5)) / ROUNDS);
  const { requests } = await statsAt(job.baseURL);
  const start = Date.now();
  await post();
  return (await until('a request', async () => (await statsAt(job.baseURL)).log[requests])).at - start;
}

const [sends, signals] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  const session = `chat-${round}`;
  const runThatIs = (status) => until(`a run that is ${status}`, async () => (await runs.list({ session, status }))[0]);
  sends.push(await timeToRequest(round, () => runs.send(session, promptFor('track', 1), { agent: 'support' })));
  const { runId } = await runThatIs('interrupted');
  signals.push(await timeToRequest(round, () => runs.signal(runId, SIGNAL, 'Delivered.')));
  await runThatIs('completed');
}
await worker.kill();
finish({ sendMs: median(sends), signalMs: median(signals) });
