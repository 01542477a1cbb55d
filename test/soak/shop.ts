// One part of the soak. Orders each pay once and take messages and signals, while workers and the database fail.
import { setTimeout as sleep } from 'node:timers/promises';
import { Runner } from 'turnloop';
import { temporalClient } from 'turnloop/temporal';
import { mockServer } from 'turnloop/testing';
import { planFaults } from './faults.ts';
import { createFleet } from './fleet.ts';
import { startLedger } from './ledger.ts';
import { audit, isDone, play, POSTS_PER_ORDER, sendPosts } from './order.ts';
import { startServers } from './servers.ts';
import { openStore } from './store.ts';

const { part, total, isCalm } = JSON.parse(process.argv[2]);
const WORKERS = 3;
const leaseMs = part === 'temporal' ? 15_000 : 3_000;
const DEADLINE_MS = Math.max(600_000, total * 5_000);
/** A message or a worker's late result can close a question between the listing and the decision. */
const OVERTAKEN = ['already_decided', 'invalid_decision'];

const log = (text) => console.log(`${(performance.now() / 1000).toFixed(1).padStart(6)} s  ${text}`);
const orders = Array.from({ length: total }, (_, index) => `order-${index + 1}`);
const problems = [];
const ending = Promise.withResolvers();
const abandon = (error) => ending.resolve(problems.push(error.message));
setTimeout(() => abandon(new Error('Time ran out.')), DEADLINE_MS).unref();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => abandon(new Error(`Stopped by ${signal}.`)));

const { database, postgres, temporal, stop } = await startServers(part);
const model = await mockServer(play);
const ledger = await startLedger(onStage);
const settings = { database, address: temporal?.address, modelUrl: model.url, ledgerUrl: ledger.url, leaseMs };
const fleet = createFleet(settings, abandon);
const runner = new Runner({ store: openStore(database), leaseMs });
const { runs } = runner;
const client = temporal && temporalClient({ runner, client: temporal.client });
/** On Temporal, the posts of one order in ten go straight to the store, as the command line's do. */
const posterFor = (order) => (client && (isCalm || !order.endsWith('7')) ? client : runs);

const faults = isCalm ? [] : planFaults({ fleet, ledger, postgres, temporal, leaseMs });
/** The orders that may be approved, each with its place in line. */
const admitted = new Map();
const admissions = new Map(orders.map((order) => [order, Promise.withResolvers()]));
const leftToPerson = new Set();
let struck = 0;
let healed = 0;
let finished = 0;

/** How many orders may be approved until a fault has struck, so that no fault comes too late to matter. */
const allowance = (index) => (index < faults.length ? Math.ceil((total * (index + 1)) / (faults.length + 1)) : total);

function onStage(stage, call) {
  const fault = faults[struck];
  if (struck > healed || fault?.stage !== stage || !fleet.pids().includes(call.pid)) return;
  // It strikes in the middle of its share of the orders, when others are in flight.
  if (admitted.get(call.order) < Math.floor((allowance(struck - 1) + allowance(struck)) / 2)) return;
  log(`fault ${++struck} of ${faults.length}: ${fault.name} (${ledger.payments.length} paid)`);
  fault.strike(call).then(() => healed++, abandon);
}

function admit(order) {
  if (!admitted.has(order) && admitted.size < allowance(healed)) {
    admitted.set(order, admitted.size);
    admissions.get(order).resolve();
  }
  return admitted.has(order);
}

/** `reconcile` has not found the payment. Since a frozen worker may yet send it, a person has it voided. */
function decisionOn({ id, kind, idempotencyKey }) {
  if (kind === 'approval') return { id, decision: 'approve', by: 'soak' };
  leftToPerson.add(idempotencyKey);
  const receipt = ledger.receiptOrVoid(idempotencyKey);
  return receipt ? { id, decision: 'respond', output: receipt } : { id, decision: 'reject', reason: 'It was voided.' };
}

async function answerQuestions() {
  const deciding = new Set();
  for (; ; await sleep(200)) {
    for (const { runId, session, interruptions } of await runs.list({ pending: true, limit: 1000 })) {
      if (deciding.has(runId) || !admit(session)) continue;
      deciding.add(runId);
      void posterFor(session)
        .decide(runId, interruptions.map(decisionOn))
        .catch((error) => OVERTAKEN.includes(error.code) || abandon(error))
        .finally(() => deciding.delete(runId));
    }
  }
}

/** One order in five pays from a nested agent. Its posts come while it is being paid. */
async function place(order, index) {
  const agent = index % 5 === 0 ? 'manager' : 'cashier';
  const start = [agent, `Pay ${order}.`, { runId: order, session: order }];
  await (client ? client.start(...start) : runs.create(...start));
  await admissions.get(order).promise;
  await sendPosts(posterFor(order), order, agent);
  while (!(await isDone(runs, order))) await sleep(1_000);
  if (++finished % 50 === 0) log(`${finished} orders finished`);
}

await Promise.race([ending.promise, Promise.all(Array.from({ length: WORKERS }, fleet.add))]);
log(`${WORKERS} workers are up. Placing ${total} orders.`);
const began = performance.now();
answerQuestions().catch(abandon);
await Promise.race([ending.promise, Promise.all(orders.map(place)).catch(abandon)]);
const seconds = (performance.now() - began) / 1000;
fleet.stop();

const paid = Map.groupBy(ledger.payments, (payment) => payment.order);
const found = [];
for (const order of orders) found.push(...(await audit(runs, order, paid.get(order) ?? [])));
const count = (kind, isLoss) => found.filter((it) => it.kind === kind && it.isLoss === isLoss).length;
if (healed < faults.length) problems.push(`Only ${healed} of ${faults.length} faults ran their course.`);
if (!isCalm && ledger.found.size === 0) problems.push('reconcile found no payment, so nothing was shown.');
if (!isCalm && leftToPerson.size === 0) problems.push('No outcome was left to a person, so nothing was shown.');
problems.push(...model.refusals, ...found.map(({ text }) => text));

const postsLine = (kind, sent) =>
  `${kind}s: ${sent * admitted.size}, lost: ${count(kind, true)}, repeated: ${count(kind, false)}`;
const report = [
  ...problems.slice(0, 20).map((problem) => `PROBLEM: ${problem}`),
  `${seconds.toFixed(1)} s, ${(finished / seconds).toFixed(1)} orders a second, ${model.requests.length} model requests`,
  `faults: ${healed}`,
  `orders finished: ${finished}, lost: ${count('order', true)}`,
  `payments: ${ledger.payments.length}, repeated: ${ledger.payments.length - paid.size}`,
  postsLine('message', POSTS_PER_ORDER.messages),
  postsLine('signal', POSTS_PER_ORDER.signals),
  `unknown outcomes settled by reconcile: ${ledger.found.size}, left to a person: ${leftToPerson.size}`,
  `payments sent late and refused: ${ledger.refused()}`,
];
const exitCode = problems.length > 0 ? 1 : 0;
await stop();
process.stdout.write(`\n${report.join('\n')}\n`, () => process.exit(exitCode));
