// An idle worker's poll, and one tenant's page of runs, in a store where `job.waiting` runs of other tenants wait.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runner } from '../../packages/turnloop/dist/index.js';
import { finish, job, size, timed } from '../lib/child.mjs';
import { query } from '../lib/database.mjs';
import { storeOf } from '../lib/durable-turnloop.mjs';
import { ANSWER, promptFor } from '../lib/fixtures.mjs';
import { statsAt } from '../lib/harness.mjs';
import { median } from '../lib/measure.mjs';
import { serviceAgent, SIGNAL } from './agent.mjs';
import { copyRun } from './copy-run.mjs';

const POLL_MS = 20;
/** Fewer than a page holds, so that a query without an index has to read every run. */
const TENANT_RUNS = 20;
const MARKER = 'backlog-original';

const store = await storeOf(job);
const runner = new Runner({ store });
const agent = serviceAgent(job.baseURL);
const startWaiting = (runId, tenant) => runner.run(agent, promptFor('track', 1), { runId, metadata: { tenant } });

async function pageMs() {
  const times = [];
  const readPage = async () =>
    assert.equal((await runner.runs.list({ metadata: { tenant: 'acme' } })).length, TENANT_RUNS);
  for (let i = 0; i < size(200, 5); i++) times.push(await timed(readPage));
  return median(times);
}

/** The time that a poll spends in the store. Calls with no rest between them are one poll. */
async function pollMs() {
  const polls = [];
  let lastEnd = -Infinity;
  const timing =
    (method) =>
    (...args) => {
      const start = performance.now();
      if (start - lastEnd > POLL_MS / 2) polls.push(0);
      lastEnd = start;
      const poll = polls.length - 1;
      const result = method.apply(store, args);
      const note = () => void (polls[poll] += (lastEnd = performance.now()) - start);
      Promise.resolve(result).then(note, note);
      return result;
    };
  const watched = new Proxy(store, {
    get: (_, key) => (typeof store[key] === 'function' ? timing(store[key]) : store[key]),
  });
  const { requests } = await statsAt(job.baseURL);
  const worker = new Runner({ store: watched }).work([agent], { pollMs: POLL_MS });
  await sleep(size(2000, 500));
  await worker.stop();
  assert.equal((await statsAt(job.baseURL)).requests, requests, 'The worker was not idle.');
  assert(polls.length > 2, 'The worker hardly polled.');
  return median(polls);
}

await startWaiting(MARKER, MARKER);
await copyRun(store, MARKER, job.waiting - 1);
// Otherwise the server would do this by itself, in the middle of the measurement.
if (job.databaseUrl) await query(job.databaseUrl, 'VACUUM ANALYZE');
for (let i = 0; i < TENANT_RUNS; i++) await startWaiting(`acme-${i}`, 'acme');
const figures = { pageMs: await pageMs(), pollMs: await pollMs() };

// The copies count only if the store takes them for real runs.
const lastCopy = `${MARKER}-${job.waiting - 1}`;
assert.equal((await runner.runs.list({ metadata: { tenant: lastCopy }, waitingFor: SIGNAL }))[0]?.runId, lastCopy);
await runner.runs.signal(lastCopy, SIGNAL, 'Delivered.');
assert.equal((await runner.resume(agent, lastCopy)).finalOutput, ANSWER);
finish(figures);
