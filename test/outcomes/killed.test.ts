// A real process is killed with SIGKILL inside an unsafe tool, and the customer writes again.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../support/serve.ts';
import { ask, bank, TRANSFER } from './support.ts';

const PATIENCE = { timeout: 30_000 };

async function afterTheKill(toolOptions = (_key: string) => ({})) {
  const dir = scratchDir();
  const [database, statement] = [join(dir, 'runs.db'), join(dir, 'statement')];
  const child = fork(join(import.meta.dirname, 'doomed-process.ts'), [database, statement, JSON.stringify(TRANSFER)], {
    execArgv: ['--no-warnings'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'message');
  child.kill('SIGKILL');
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);

  const store = sqliteStore(database);
  onTestFinished(() => store.close());
  const key = readFileSync(statement, 'utf8');
  const it = bank(toolOptions(key), { store });
  await expect.poll(async () => (await it.runs.get('first')).stalled, PATIENCE).toBe(true);
  return { ...it, key };
}

test('the next message pauses at the repeat, and a person settles both questions', async () => {
  const { agent, runner, runs, say, transfer, key, shown } = await afterTheKill(() => ({ needsApproval: true }));
  const paused = await say(ask());
  const [repeat, earlier] = await runs.pending();
  expect(earlier).toMatchObject({ runId: 'first', kind: 'unknown_outcome', idempotencyKey: key });
  expect(repeat).toMatchObject({ runId: paused.runId, kind: 'unknown_outcome' });

  await runs.decide('first', [{ id: earlier.id, decision: 'respond', output: 'reference T-5' }]);
  const result = await runner.resume(agent, paused.runId, { decisions: [{ id: repeat.id, decision: 'reject' }] });
  expect([result.status, transfer.runs, await runs.pending()]).toEqual(['completed', [], []]);
  expect(shown()).toContain('reference T-5');
});

const findsIt = (key: string) => ({
  reconcile: (_, ctx) => (ctx.idempotencyKey === key ? { output: 'reference T-6' } : undefined),
});

test('with reconcile, the next message needs no person', async () => {
  const { runs, say, transfer, shown } = await afterTheKill(findsIt);
  expect((await say('Hello?')).status).toBe('completed');
  expect([transfer.runs, await runs.pending()]).toEqual([[], []]);
  expect(shown()).toContain('reference T-6');
});

test('with reconcile, a worker finishes the killed run by itself', async () => {
  const { agent, runner, runs, transfer, shown } = await afterTheKill(findsIt);
  const worker = runner.work([agent], { pollMs: 10 });
  await expect.poll(async () => (await runs.get('first')).status, PATIENCE).toBe('completed');
  await worker.stop();
  expect(transfer.runs).toEqual([]);
  expect(shown()).toContain('reference T-6');
});
