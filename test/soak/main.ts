// Drives runs that each pay once, on real servers, while workers and the database fail under them.
// Options: --runs 500, and --calm, which measures throughput: no faults, and every decision signalled.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { temporalClient } from 'turnloop/temporal';
import { mockServer, toolCall } from 'turnloop/testing';
import { hasPostgres, sql, startPostgres } from '../support/postgres.ts';
import { hasTemporal, startTemporal } from '../support/temporal.ts';
import { createFleet } from './fleet.ts';
import { startLedger } from './ledger.ts';

const WORKERS = 3;
const LEASE_MS = 15_000;
const DEADLINE_MS = 9 * 60_000;

const { values: flags } = parseArgs({
  options: { runs: { type: 'string', default: '500' }, calm: { type: 'boolean' } },
});
const total = Number(flags.runs);
if (!Number.isInteger(total) || total < 20) throw new Error('--runs takes a whole number of 20 or more.');
if (!hasPostgres || !hasTemporal)
  throw new Error('The soak needs both servers. docs/deployment.md says how to get them.');

const log = (text) => console.log(`${(performance.now() / 1000).toFixed(1).padStart(6)} s  ${text}`);
const orders = Array.from({ length: total }, (_, index) => `order-${index + 1}`);
const answers = new Map();
const unknownOutcomes = new Map();
const problems = [];
const ending = Promise.withResolvers();
const abandon = (error) => ending.resolve(problems.push(error.message));
setTimeout(() => abandon(new Error('Time ran out.')), DEADLINE_MS).unref();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => abandon(new Error(`Stopped by ${signal}.`)));

/** The model asks for the payment, asks again only when told that it was not made, and repeats the receipt. */
function play({ input, tools }) {
  const [order] = JSON.stringify(input[0]).match(/order-\d+/);
  const { output } = input.at(-1);
  if (output !== undefined && !/voided|did not run/.test(output)) return output;
  return tools[0].name === 'pay' ? toolCall('pay', { order }) : toolCall('cashier', { input: `Pay ${order}.` });
}

const kill = (stage) => ({
  stage,
  name: `SIGKILL ${stage === 'paid' ? 'just after' : 'just before'} a payment`,
  strike: ({ pid }) => fleet.replace(pid),
});
const freeze = {
  stage: 'quoted',
  name: 'a freeze past the lease, just before a payment',
  async strike({ pid, reference }) {
    fleet.signal(pid, 'SIGSTOP');
    await sleep(LEASE_MS);
    // It wakes only when another worker has had its run, and then sends its payment all the same.
    while (!unknownOutcomes.has(reference)) await sleep(100);
    fleet.signal(pid, 'SIGCONT');
  },
};
const restart = { stage: 'paid', name: 'a crash and restart of PostgreSQL', strike: () => postgres.restart(2_000) };
const faults = flags.calm ? [] : [kill('paid'), restart, freeze, kill('quoted'), kill('paid')];
/** The orders that have been approved, each with its place in line. */
const admitted = new Map();
let struck = 0;
let healed = 0;

function onStage(stage, call) {
  const fault = faults[struck];
  if (struck > healed || fault?.stage !== stage || !fleet.has(call.pid)) return;
  // It strikes in the middle of its share of the orders, when many others are in flight.
  if (admitted.get(call.order) < Math.floor((allowance(struck - 1) + allowance(struck)) / 2)) return;
  log(`fault ${++struck} of ${faults.length}: ${fault.name} (${ledger.payments.length} paid)`);
  fault.strike(call).then(() => healed++, abandon);
}

/** How many orders may be approved until a fault has struck, so that no fault comes too late to matter. */
const allowance = (index) => (index < faults.length ? Math.ceil((total * (index + 1)) / (faults.length + 1)) : total);

function decisionOn({ id, kind, idempotencyKey }) {
  if (kind === 'approval') return { id, decision: 'approve', by: 'soak' };
  const receipt = ledger.receiptOrVoid(idempotencyKey);
  unknownOutcomes.set(idempotencyKey, receipt);
  return receipt ? { id, decision: 'respond', output: receipt } : { id, decision: 'reject', reason: 'It was voided.' };
}

/** Answers whatever is pending. One decision in ten goes straight to the store, as the command line's do. */
async function approver() {
  for (; ; await sleep(200)) {
    const paused = await runner.runs.list({ status: 'interrupted', limit: 1000 });
    const allowed = allowance(struck > healed ? struck - 1 : struck);
    const due = paused.filter(
      ({ runId }) => admitted.has(runId) || (admitted.size < allowed && admitted.set(runId, admitted.size)),
    );
    const decide = ({ runId, interruptions }) =>
      (!flags.calm && runId.endsWith('7') ? runner.runs : client)
        .decide(runId, interruptions.map(decisionOn))
        .catch((error) => {
          if (error.code !== 'run_busy') throw error;
        });
    await Promise.all(due.map(decide));
  }
}

/** One run in five pays from a nested agent. */
async function drive(runId, index) {
  try {
    await client.start(index % 5 === 0 ? 'manager' : 'cashier', `Pay ${runId}.`, { runId });
    answers.set(runId, (await client.result(runId)).finalOutput);
    if (answers.size % 100 === 0) log(`${answers.size} runs finished`);
  } catch (error) {
    problems.push(`${runId}: ${error.message}`);
  }
}

const postgres = await startPostgres();
const temporal = await startTemporal();
const model = await mockServer(play);
const ledger = await startLedger(onStage);
const settings = { database: postgres.url, address: temporal.address, modelUrl: model.url, ledgerUrl: ledger.url };
const fleet = createFleet({ ...settings, leaseMs: LEASE_MS }, abandon);
const runner = new Runner({ store: postgresStore(postgres.url), leaseMs: LEASE_MS });
const client = temporalClient({ runner, client: temporal.client });

await Promise.race([ending.promise, Promise.all(Array.from({ length: WORKERS }, fleet.add))]);
log(`PostgreSQL, Temporal, the model and ${WORKERS} workers are up. Starting ${total} runs.`);
const began = performance.now();
approver().catch(abandon);
await Promise.race([ending.promise, Promise.all(orders.map(drive))]);
const seconds = (performance.now() - began) / 1000;

// A run is lost unless it completed, its order is paid, and its answer is that payment's receipt.
const paid = Map.groupBy(ledger.payments, (payment) => payment.order);
const lost = orders.filter((order) => !paid.get(order)?.some(({ receipt }) => receipt === answers.get(order)));
const repeated = ledger.payments.length - paid.size;
const raised = await sql(postgres.url, `SELECT FROM turnloop_entries WHERE body LIKE '%"kind":"unknown_outcome"%'`);
const wereMade = [...unknownOutcomes.values()].filter(Boolean).length;
if (healed < faults.length) problems.push(`Only ${healed} of ${faults.length} faults ran their course.`);
if (!flags.calm && raised.length === 0) problems.push('No fault hit a payment, so nothing was shown.');
problems.push(...model.refusals, ...lost.map((order) => `${order} is lost. Its answer: ${answers.get(order)}`));

const report = [
  ...problems.slice(0, 20).map((problem) => `PROBLEM: ${problem}`),
  `${seconds.toFixed(1)} s, ${(answers.size / seconds).toFixed(1)} runs a second, ${model.requests.length} model requests`,
  `settled from the ledger: ${wereMade} paid, ${unknownOutcomes.size - wereMade} voided; sent late and refused: ${ledger.refused()}`,
  `runs finished: ${answers.size}`,
  `runs lost: ${lost.length}`,
  `payments repeated: ${repeated}`,
  `unknown outcomes raised: ${raised.length}`,
];
const exitCode = problems.length > 0 || repeated > 0 ? 1 : 0;
fleet.stop();
await Promise.all([temporal.stop(), postgres.stop()]);
process.stdout.write(`\n${report.join('\n')}\n`, () => process.exit(exitCode));
