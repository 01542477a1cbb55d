import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { Agent, imagePart, Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, scratchDir } from '../support/serve.ts';
import { holdRun, message, note } from '../support/stores.ts';
import { spyTool } from '../support/tools.ts';

test('a screenshot is stored once, and goes with the last run that uses it', async () => {
  const path = `${scratchDir()}/runs.db`;
  const store = sqliteStore(path);
  const runner = new Runner({ store });
  const shot = imagePart({ data: 'A'.repeat(1_000_000), mediaType: 'image/png' });
  const model = scriptedModel(({ input }) => (input.length < 10 ? toolCall('shoot') : 'done'));
  const agent = Agent.builder('a')
    .model(model)
    .tool(spyTool('shoot', { execute: () => shot }))
    .build();
  const results = [await runner.run(agent, 'go'), await runner.run(agent, 'go')];
  expect(String(await runner.runs.state(results[0].runId))).toBe(String(results[0].state));
  for (const { runId } of results) await runner.runs.delete(runId);
  store.close();
  expect(statSync(path).size).toBeLessThan(1_300_000);
  using db = new DatabaseSync(path);
  expect(db.prepare('SELECT (SELECT count(*) FROM payloads) + (SELECT count(*) FROM entries) AS n').get().n).toBe(0);
  expect(db.prepare('PRAGMA journal_mode').get().journal_mode).toBe('wal');
});

test('a locked file is a clear error, and the tool does not run', async () => {
  const path = `${scratchDir()}/runs.db`;
  const runner = new Runner({ store: sqliteStore(path, { busyTimeoutMs: 50 }) });
  using other = new DatabaseSync(path);
  const pay = spyTool('pay', {
    needsApproval() {
      other.exec('BEGIN IMMEDIATE');
      return false;
    },
  });
  const error = await failureOf(
    runner.run(
      Agent.builder('a')
        .model(scriptedModel([toolCall('pay')]))
        .tool(pay)
        .build(),
      'go',
    ),
  );
  expect([error.code, error.message, pay.runs]).toEqual([
    'store_failed',
    expect.stringMatching(/locked.*busyTimeoutMs/),
    [],
  ]);
});

test('a file that cannot grow is a clear error, and every tool that ran has its start saved', async () => {
  const path = `${scratchDir()}/runs.db`;
  const program = `
    import { Agent, functionTool, Runner } from 'turnloop';
    import { sqliteStore } from 'turnloop/sqlite';
    import { scriptedModel, toolCall } from 'turnloop/testing';
    process.on('SIGXFSZ', () => {});
    let ran = 0;
    const agent = Agent.builder('a').model(scriptedModel(() => toolCall('pay'))).tool(functionTool({ name: 'pay', execute: () => ++ran })).build();
    const error = await new Runner({ store: sqliteStore(process.argv[1]) }).run(agent, 'go', { runId: 'run', maxTurns: 9999 }).catch((error) => error);
    console.log(JSON.stringify({ ran, code: error.code, message: error.message }));`;
  const limited = [
    '-c',
    'ulimit -f 1000 && exec "$@"',
    'sh',
    process.execPath,
    '--no-warnings',
    '--input-type=module',
    '-e',
    program,
    path,
  ];
  const { ran, code, message } = JSON.parse(
    execFileSync('sh', limited, { cwd: import.meta.dirname, encoding: 'utf8' }),
  );
  expect([code, message]).toEqual(['store_failed', expect.stringMatching(/disk (may be|is) full/)]);
  expect(ran).toBeGreaterThan(0);
  expect((await sqliteStore(path).read('run')).filter((entry) => entry.type === 'call_started')).toHaveLength(ran);
});

test.each([
  ['a missing folder', (path) => `${path}/missing/runs.db`, 'store_failed', /folder exists/],
  ['a text file', (path) => (writeFileSync(path, 'text '.repeat(99)), path), 'store_failed', /not a SQLite database/],
  [
    "another program's database",
    (path) => (new DatabaseSync(path).exec('CREATE TABLE t (a)'), path),
    'store_failed',
    /another program/,
  ],
  [
    'a newer schema',
    (path) => (sqliteStore(path).close(), new DatabaseSync(path).exec('PRAGMA user_version = 99'), path),
    'newer_format',
    /Upgrade turnloop/,
  ],
])('%s is refused', (_name, prepare, code, message) => {
  const path = prepare(`${scratchDir()}/runs.db`);
  expect(() => sqliteStore(path)).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});

test('appends at the same moment share a commit, and one that fails takes no other with it', async () => {
  const path = `${scratchDir()}/runs.db`;
  const store = sqliteStore(path);
  const runs = await Promise.all(Array.from({ length: 50 }, () => holdRun(store)));
  await store.delete('empties the log');
  await Promise.all(runs.map((run) => run.save()));
  // Each commit writes at least one page to the log.
  expect(statSync(`${path}-wal`).size).toBeLessThan(runs.length * 4096);

  const unwritable = { inbox: { added: [message('m', { at: 1n })] } };
  const outcomes = await Promise.allSettled(runs.map((run, index) => run.save(index === 7 ? unwritable : {})));
  for (const [index, { runId }] of runs.entries()) {
    const found = [outcomes[index].status, (await store.read(runId)).length];
    expect(found).toEqual(index === 7 ? ['rejected', 1] : ['fulfilled', 2]);
  }
  store.close();
});

test('closing saves the appends that were under way', async () => {
  const path = `${scratchDir()}/runs.db`;
  const store = sqliteStore(path);
  const { runId, save } = await holdRun(store);
  const saving = save();
  store.close();
  expect(await saving).toBe('held');
  expect(await sqliteStore(path).read(runId)).toEqual([note('a')]);
});

test("an append does not wait for a test's fake timers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { save } = await holdRun(sqliteStore(`${scratchDir()}/runs.db`));
  expect(await save()).toBe('held');
});
