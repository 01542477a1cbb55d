import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { sqliteStore } from 'turnloop/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { failureOf, scratchDir } from '../support/serve.ts';
import { holdRun, message, note } from '../support/stores.ts';

function open(options, path = `${scratchDir()}/runs.db`) {
  const store = sqliteStore(path, { synchronous: 'normal', ...options });
  onTestFinished(() => store.close());
  const files = () => readdirSync(dirname(path)).map((name) => readFileSync(join(dirname(path), name), 'latin1'));
  return { path, store, bytes: () => files().join() };
}

test('nothing that was erased stays in any file of an open store, however its rows were interleaved', async () => {
  const { store, bytes } = open();
  let seed = 1;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const secret = (name) => `<${name}>`.repeat(1 + random([20, 20, 250, 250, 3_000][random(5)]));
  const secretsLeft = () => new Set(bytes().match(/<(run|post)\d+>/g));
  const runs = [];
  for (let n = 0; n < 120; n++) {
    const run = await holdRun(store, { session: `s${n}`, metadata: { user: `<run${n}>` } });
    runs.push({ ...run, name: `run${n}`, posts: [] });
  }
  for (let step = 0; step < 1_500; step++) {
    const { name, key, posts, save } = runs[step < runs.length ? step : random(runs.length)];
    const change = { interruptions: [{ id: 'i', arguments: secret(name) }] };
    const taken = random(4) === 0 ? posts.splice(0) : [];
    await save({ entries: [note(secret(name))], change, snapshot: secret(name), inbox: { taken } });
    if (random(2) === 0) continue;
    posts.push(`post${step}`);
    await store.post(key, [message(posts.at(-1), { body: secret(posts.at(-1)) })], 99);
  }
  const secretsKept = () => new Set(runs.flatMap((run) => [run.name, ...run.posts]).map((name) => `<${name}>`));
  while (runs.length > 0) {
    if (runs.length % 20 === 0) expect(secretsLeft()).toEqual(secretsKept());
    const [{ runId, key }] = runs.splice(random(runs.length), 1);
    await store.delete(runId);
    await store.deleteInbox(key);
  }
  expect(secretsLeft()).toEqual(new Set());
});

test('a run that schema 1 saved is erased too', async () => {
  const path = `${scratchDir()}/runs.db`;
  copyFileSync(join(import.meta.dirname, '../fixtures/sqlite-v1.sqlite'), path);
  const { store, bytes } = open({}, path);
  expect(bytes()).toContain('arrived broken');
  await store.delete('refund');
  expect(bytes()).not.toContain('arrived broken');
});

test('the space of deleted runs is used again', async () => {
  const { path, store } = open();
  const sizes = [];
  for (let round = 0; round < 10; round++) {
    const { runId, save } = await holdRun(store, { runId: `run${round}` });
    await save({ entries: [note(String(round).repeat(500_000 + round)), note('x'.repeat(9_000))] });
    await store.delete(runId);
    sizes.push(statSync(path).size);
  }
  expect(new Set(sizes).size).toBe(1);
});

test('a reader that holds the log fails a deletion but not a batch, and the log is cleared once it leaves', async () => {
  const { path, store, bytes } = open({ busyTimeoutMs: 20 });
  const { runId, key, save } = await holdRun(store, { session: 's' });
  await store.post(key, [message('m', { body: '"a secret"' })], 9);
  using reader = new DatabaseSync(path);
  reader.exec('BEGIN; SELECT * FROM posts');
  expect(await save({ entries: [note('a secret')], inbox: { taken: ['m'] } })).toBe('held');
  const error = await failureOf(store.delete(runId));
  expect(error).toMatchObject({
    code: 'store_failed',
    message: expect.stringMatching(/write-ahead log.*delete again/),
  });
  reader.exec('COMMIT');
  await expect.poll(() => bytes().includes('a secret'), { timeout: 30_000 }).toBe(false);
});
