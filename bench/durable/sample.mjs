// One sample of one durable contestant, in a process of its own.
import assert from 'node:assert/strict';
import { subscribe } from 'node:diagnostics_channel';
import { cpuMs, finish, job, size, timed } from '../lib/child.mjs';
import { ANSWER, promptFor, toolOutput } from '../lib/fixtures.mjs';
import { openContestant } from './contestants.mjs';
import { countStatements, writesSoFar } from './storage.mjs';
import workloads, { warmUpFor } from './workloads.mjs';

const workload = workloads(size)[job.workload];
const statements = countStatements();
let executions = 0;

async function execute() {
  executions++;
  return toolOutput();
}

/** The count of statements when the newest request to the model began. */
let statementsAtRequest;
for (const channel of ['http.client.request.start', 'undici:request:create'])
  subscribe(channel, () => (statementsAtRequest = statements()));

const contestant = await openContestant(job, { name: 'lookup', description: 'Look up an order.', execute });

/** Gives the figures of each run. Its statements are its own only if no other run overlaps it. */
async function drive({ runs, calls, atOnce = 1, session }, name) {
  const each = [];
  let next = 0;
  async function lane() {
    while (next < runs) {
      const index = next++;
      const before = statements();
      const input = { id: `${name}-${index}`, prompt: promptFor('lookup', calls), session };
      const ms = await timed(async () => assert.equal(await contestant.run(input), ANSWER));
      each[index] = { ms, statements: statements() - before, startStatements: statementsAtRequest - before };
    }
  }
  await Promise.all(Array.from({ length: atOnce }, lane));
  return each;
}

await drive(warmUpFor(workload), 'warm-up');
const writesBefore = job.databaseUrl && (await writesSoFar(job.databaseUrl));
const [statementsBefore, cpuBefore, start] = [statements(), cpuMs(), performance.now()];
const each = await drive(workload, 'run');
const figures = { wallMs: performance.now() - start, cpuMs: cpuMs() - cpuBefore };

if (workload.atOnce) figures.runsPerSecond = workload.runs / (figures.wallMs / 1000);
if (job.databaseUrl) {
  figures.statementsPerRun = (statements() - statementsBefore) / workload.runs;
  const { commits, walKB } = await writesSoFar(job.databaseUrl);
  // The server's own upkeep commits now and then, which rounding leaves out.
  figures.commitsPerRun = Number(((commits - writesBefore.commits) / workload.runs).toFixed(1));
  figures.walKB = walKB - writesBefore.walKB;
}
if (workload.session) {
  const [early, late] = [each.slice(0, workload.ends), each.slice(-workload.ends)];
  const mean = (runs, key) => runs.reduce((sum, run) => sum + run[key], 0) / runs.length;
  figures.earlyMessageMs = mean(early, 'ms');
  figures.lateMessageMs = mean(late, 'ms');
  if (job.databaseUrl) {
    figures.lateMessageStatements = mean(late, 'statements');
    figures.mostStatementsToStart = Math.max(...each.map((run) => run.startStatements));
  }
}
finish({ figures, executions });
