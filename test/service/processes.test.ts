// Real workers are killed, frozen and drained while this process sends, signals, decides and prunes.
// ORDERS=600 SEED=7 makes a longer or another trial.
import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { encrypted, Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/serve.ts';
import { linesOf } from './support.ts';

const ORDERS = Number(process.env.ORDERS ?? 60);
const TIMEOUT_MS = 60_000 + ORDERS * 1_500;
/** Each session's messages have one mode, so that they must keep their order. */
const MODES = ['steer', 'steer', 'queue', 'interrupt'];

function seeded(seed) {
  return (below) => ((seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) >>> 8) % below;
}

async function trial(database, plain, key) {
  onTestFinished(() => plain.close());
  const dir = scratchDir();
  for (const file of ['ledger', 'notices', 'errors']) writeFileSync(`${dir}/${file}`, '');
  const lines = (file) => readFileSync(`${dir}/${file}`, 'utf8').split('\n').filter(Boolean);
  const { runs } = new Runner({ store: key ? encrypted(plain, { keyFor: () => key }) : plain, leaseMs: 2_000 });
  const pick = seeded(Number(process.env.SEED ?? 1));
  const sessions = MODES.map((mode, index) => ({ session: `chat-${index}`, mode, orders: [] }));

  async function launch() {
    const job = JSON.stringify({ database, dir, key: key?.toString('hex') });
    const child = fork(`${import.meta.dirname}/mortal-worker.ts`, [job], { execArgv: ['--no-warnings'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child, 'message');
    return child;
  }
  const workers = await Promise.all([launch(), launch()]);

  let isSending = true;
  async function harm() {
    for (let round = 0; isSending; round++) {
      const [at, signal] = [pick(2), ['SIGKILL', 'SIGSTOP', 'SIGKILL', 'SIGTERM'][round % 4]];
      await sleep(200 + pick(400));
      workers[at].kill(signal);
      if (signal === 'SIGSTOP') await sleep(1_000).then(() => workers[at].kill('SIGCONT'));
      else workers[at] = await launch();
    }
  }

  const orderIn = (text) => Number(/\d+$/.exec(text)[0]);
  const unless =
    (...codes) =>
    (error) =>
      codes.includes(error.code) ? undefined : Promise.reject(error);
  const rejected = new Set();
  /** The manager and the carrier. The manager answers only what a worker has announced. */
  async function serveOnce() {
    const told = new Set(lines('notices'));
    for (const { runId, id, kind, arguments: args } of (await runs.pending()).filter((it) => told.has(it.id))) {
      const isPaid = kind === 'unknown_outcome' && lines('ledger').includes(String(args.order));
      const decision = isPaid ? 'respond' : kind === 'approval' && args.order % 4 !== 0 ? 'approve' : 'reject';
      if (kind === 'unknown_outcome' && !isPaid) rejected.add(args.order);
      await runs
        .decide(runId, [{ id, decision, ...(isPaid && { output: `paid ${args.order}` }) }])
        .catch(unless('already_decided', 'invalid_decision', 'run_not_found'));
    }
    const all = await runs.list({ limit: 1_000 });
    for (const { runId, waits } of all)
      for (const { key: id } of waits)
        await runs.signal(runId, id, `delivered ${orderIn(id)}`, { id }).catch(unless('run_ended', 'run_not_found'));
    const latest = sessions.map(({ session }) => all.find((run) => run.session === session)?.createdAt ?? 0);
    await runs.prune({ before: Math.min(...latest) });
  }
  async function serveWhileSending() {
    for (; isSending; await sleep(100)) await serveOnce();
  }
  async function send() {
    for (let order = 1; order <= ORDERS; order++) {
      const { session, mode, orders } = sessions[pick(sessions.length)];
      orders.push(order);
      for (const it of [order, orders[pick(orders.length)]])
        await runs.send(session, String(it), { agent: 'support', id: `order-${it}`, mode });
      await sleep(pick(150));
    }
  }
  await Promise.all([send().finally(() => (isSending = false)), harm(), serveWhileSending()]);

  await vi.waitFor(
    async () => {
      await serveOnce();
      const unfinished = (await runs.list({ limit: 1_000 })).filter((run) => run.status !== 'completed');
      const seen = `Announced: ${lines('notices').slice(-5).join()}. Errors: ${lines('errors').slice(-5).join()}`;
      expect(unfinished, `At ${Date.now()}. ${seen}`).toEqual([]);
      for (const { session } of sessions) expect(await runs.inbox(session)).toEqual([]);
    },
    { timeout: TIMEOUT_MS / 2, interval: 100 },
  );

  const ledger = lines('ledger').map(Number);
  expect(ledger).toEqual([...new Set(ledger)]);
  expect(ledger.filter((order) => order % 12 === 0)).toEqual([]);
  for (const { session, mode, orders } of sessions) {
    const history = linesOf(await runs.history(session));
    const found = (pattern) => history.filter((line) => pattern.test(line)).map(orderIn);
    // A frozen worker may pay after the manager has found nothing in the ledger.
    const settled = orders.filter((order) => !rejected.has(order));
    expect([found(/^user: \d+$/), history.at(-1)]).toEqual([orders, 'assistant: Done.']);
    expect(found(/^result: paid/).filter((it) => !rejected.has(it))).toEqual(
      settled.filter((it) => ledger.includes(it)),
    );
    if (mode === 'interrupt') continue;
    expect(found(/^result: delivered/)).toEqual(orders.filter((order) => order % 5 === 0));
    expect(settled.filter((order) => order % 12 !== 0 && !ledger.includes(order))).toEqual([]);
  }
  expect(lines('errors').filter((line) => !/^(lease_lost|store_failed)/.test(line))).toEqual([]);
}

test('on SQLite, nothing is lost, repeated or stranded', { timeout: TIMEOUT_MS }, async () => {
  const file = `${scratchDir()}/runs.db`;
  await trial(file, sqliteStore(file));
});

test.skipIf(!hasPostgres)('nor on PostgreSQL, encrypted', { timeout: TIMEOUT_MS }, async () => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  await trial(server.url, postgresStore(server.url), randomBytes(32));
});
