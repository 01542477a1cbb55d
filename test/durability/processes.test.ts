import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runner } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { sqliteStore } from 'turnloop/sqlite';
import { toolCall } from 'turnloop/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasPostgres, startPostgres } from '../support/postgres.ts';
import { approve, scratchDir, serve } from '../support/serve.ts';

const LEASE_MS = 1500;

function realProcesses(newDatabase, open) {
  async function setUp(script) {
    const { server, outputs } = await serve(script);
    const [ledger, database] = [`${scratchDir()}/ledger`, await newDatabase()];
    /** A process that has loaded, and waits for the word to go. */
    async function launch(job) {
      const child = fork(
        `${import.meta.dirname}/support/worker.ts`,
        [JSON.stringify({ baseURL: server.url, database, ledger, leaseMs: LEASE_MS, ...job })],
        { execArgv: ['--no-warnings'] },
      );
      onTestFinished(() => void child.kill('SIGKILL'));
      await once(child, 'message');
      const next = async () => (await once(child, 'message'))[0];
      return { child, next, go: () => (child.send('go'), next()) };
    }
    async function attempt(job) {
      const outcome = await (await launch(job)).go();
      return outcome.code === 'run_busy' ? sleep(LEASE_MS / 3).then(() => attempt(job)) : outcome;
    }
    function runs() {
      const store = open(database);
      onTestFinished(() => store.close());
      return new Runner({ store }).runs;
    }
    const lines = () => readFileSync(ledger, 'utf8').trim().split('\n');
    return { launch, attempt, outputs, runs, lines, effects: () => lines().map((line) => line.split(' ')[0]) };
  }

  test('after SIGKILL in an unsafe tool, nothing is repeated and the outcome is asked for', async () => {
    const { launch, attempt, effects, lines, outputs } = await setUp([toolCall('mail'), toolCall('pay'), 'done']);
    const victim = await launch({ start: true, hangOn: 'pay' });
    expect(await victim.go()).toBe('hanging');
    victim.child.kill('SIGKILL');

    const { interruptions } = await attempt({});
    expect(interruptions).toMatchObject([
      { kind: 'unknown_outcome', toolName: 'pay', idempotencyKey: lines()[1].split(' ')[1] },
    ]);
    const done = await attempt({
      decisions: [{ id: interruptions[0].id, decision: 'respond', output: 'paid, says the bank' }],
    });
    expect([done.finalOutput, effects(), outputs()]).toEqual([
      'done',
      ['mail', 'pay'],
      ['mail done', 'paid, says the bank'],
    ]);
  });

  test('after SIGKILL in an idempotent tool, it runs again with the same key', async () => {
    const { launch, attempt, lines } = await setUp([toolCall('sync'), 'done']);
    const victim = await launch({ start: true, hangOn: 'sync' });
    await victim.go();
    victim.child.kill('SIGKILL');
    expect((await attempt({ start: true })).finalOutput).toBe('done');
    expect(lines()).toEqual([lines()[0], lines()[0]]);
  });

  test("six processes race to resume a nested agent's approval, and one pays", async () => {
    const { launch, attempt, effects } = await setUp([
      toolCall('clerk', { input: 'refund it' }),
      toolCall('refund'),
      'refunded',
      'done',
    ]);
    const { interruptions } = await attempt({ start: true });
    expect(interruptions).toMatchObject([{ agent: 'clerk', toolName: 'refund' }]);
    const racers = await Promise.all(
      Array.from({ length: 6 }, () => launch({ leaseMs: 60_000, decisions: [approve(interruptions[0])] })),
    );
    const outcomes = (await Promise.all(racers.map((racer) => racer.go()))).map((it) => it.finalOutput ?? it.code);
    expect(outcomes).toContain('done');
    expect([outcomes.filter((it) => it !== 'done' && it !== 'run_busy'), effects()]).toEqual([[], ['refund']]);
  });

  test('six processes start one run id on a new database, and it runs once', async () => {
    const { launch, effects } = await setUp([toolCall('pay'), 'done']);
    const racers = await Promise.all(Array.from({ length: 6 }, () => launch({ start: true, leaseMs: 60_000 })));
    const outcomes = (await Promise.all(racers.map((racer) => racer.go()))).map((it) => it.finalOutput ?? it.code);
    expect([outcomes.filter((it) => it !== 'done' && it !== 'run_busy'), effects()]).toEqual([[], ['pay']]);
  });

  test('a slow tool keeps its lease, and a frozen process is fenced out', async () => {
    const { launch, attempt, effects } = await setUp([toolCall('pay'), toolCall('mail')]);
    const [slow, rival] = [await launch({ start: true, hangOn: 'pay', leaseMs: 3000 }), await launch({})];
    await slow.go();
    await sleep(4000);
    expect((await rival.go()).code).toBe('run_busy');

    slow.child.kill('SIGSTOP');
    expect((await attempt({})).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    slow.child.kill('SIGCONT');
    expect([(await slow.go()).code, effects()]).toEqual(['lease_lost', ['pay']]);
  });

  test('another process cancels a run in the middle of a tool', async () => {
    const { launch, attempt, runs } = await setUp([toolCall('pay')]);
    const worker = await launch({ start: true, hangOn: 'pay', leaseMs: 60_000 });
    await worker.go();
    const [outcome, summary] = await Promise.all([worker.next(), runs().cancel('run')]);
    expect([outcome.code, summary.status, (await attempt({})).code]).toEqual(['cancelled', 'cancelled', 'cancelled']);
  });
}

describe('on SQLite', () => realProcesses(() => `${scratchDir()}/runs.db`, sqliteStore));

describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
  let postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres.stop());
  realProcesses(() => postgres.createDatabase(), postgresStore);
});
