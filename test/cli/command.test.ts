import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, Runner, RunState } from 'turnloop';
import { postgresStore } from 'turnloop/postgres';
import { scriptedModel } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, hasPostgres, startPostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/serve.ts';
import { CONTROLS, newStore, pausedRefund, RAW_CONTROL, root, turnloop, turnloopInShell } from './support.ts';

const talker = (text = 'Hello.') =>
  Agent.builder('talker')
    .model(scriptedModel(() => text))
    .build();

describe('deciding', () => {
  test('an edited approval is saved, runs nothing, and takes effect on resumeReady', async () => {
    const { cli, runner, agent, paid, runId, id } = await pausedRefund();
    const pending = JSON.parse((await cli('pending', '--json')).stdout);
    expect(pending).toMatchObject([{ runId, id, toolName: 'refund', arguments: { cents: 9000 } }]);

    const { code, stdout } = await cli(
      'approve',
      runId,
      id,
      '--arguments',
      '{"order":"17","cents":45}',
      '--by',
      'finance',
    );
    expect(code).toBe(0);
    expect(stdout).toContain('runner.resumeReady([agent])');
    expect(paid).toEqual([]);
    expect((await cli('pending')).stdout).toBe('Nothing waits for a decision.\n');

    await runner.resumeReady([agent]);
    expect(paid).toEqual([{ order: '17', cents: 45 }]);
    expect((await cli('show', runId)).stdout).toMatch(/ran with: {"order":"17","cents":45}[^]*approved by finance/);
  });

  test('the command that pending prints can be pasted, whatever the run is called', async () => {
    const { cli, runner, runId } = await pausedRefund(newStore(), {}, "the customer's $HOME order");
    const command = /turnloop approve .*/.exec((await cli('pending')).stdout)[0];
    expect((await turnloopInShell(command)).code).toBe(0);
    expect((await runner.runs.get(runId)).status).toBe('ready');
  });

  test('arguments come from a file as editors save it', async () => {
    const { cli, dir, runner, agent, paid, runId, id } = await pausedRefund();
    writeFileSync(join(dir, 'edit.json'), '\ufeff{\r\n "order": "café",\r\n "cents": 1\r\n}');
    await cli('approve', runId, id, '--arguments', `@${join(dir, 'edit.json')}`);
    await runner.resumeReady([agent]);
    expect(paid).toEqual([{ order: 'café', cents: 1 }]);
  });

  test.each([
    ['reject', '--reason', 'Paid last week.'],
    ['respond', '--output', 'Paid last week.'],
  ])('%s reaches the model, and the tool does not run', async (command, ...option) => {
    const { cli, runner, agent, paid, runId, id } = await pausedRefund();
    expect(JSON.parse((await cli(command, runId, id, ...option, '--json')).stdout).status).toBe('ready');
    const [{ result }] = await runner.resumeReady([agent]);
    expect(result.finalOutput).toContain('Paid last week.');
    expect(paid).toEqual([]);
  });

  test('a decision can be repeated but not reversed', async () => {
    const { cli, runId, id } = await pausedRefund();
    await cli('approve', runId, id);
    expect((await cli('approve', runId, id)).code).toBe(0);
    const { code, stdout, stderr } = await cli('reject', runId, id, '--json');
    expect([code, stdout, JSON.parse(stderr).error.code]).toEqual([1, '', 'already_decided']);
  });

  test('cancel ends a waiting run, and fails on a completed one', async () => {
    const { cli, runner, runId } = await pausedRefund();
    expect((await cli('cancel', runId, '--reason', 'Withdrawn.')).code).toBe(0);
    expect((await cli('show', runId)).stdout).toMatch(/refund {2}not run[^]*Run cancelled by tester[^]*Withdrawn\./);
    const done = await runner.run(talker(), 'Hi');
    expect(await cli('cancel', done.runId)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has completed'),
    });
  });
});

describe('reading', () => {
  test('list pages through runs, and says when there are more', async () => {
    const { cli, runner, db } = await pausedRefund();
    for (const runId of ['a', 'b']) await runner.run(talker(), 'Hi', { runId });
    const first = await cli('list', '--limit', '2');
    expect(first.stdout).toMatch(/^RUN.*\nb +talker +completed.*\na .*\nThere are more.*--before a\n$/);
    expect((await cli('list', '--before', 'a')).stdout).toMatch(/^RUN.*\nrefund-17 +support +interrupted .* refund\n$/);
    const { stdout } = await turnloop(['list', '--status', 'interrupted', '--json'], { env: { TURNLOOP_DB: db } });
    expect(JSON.parse(stdout).map((run) => run.runId)).toEqual(['refund-17']);
  });

  test('an export is the same journal, and resumes without the store', async () => {
    const { cli, runner, agent, paid, runId, id } = await pausedRefund(newStore(), { order: `a\r\n${CONTROLS}` });
    const state = RunState.fromString((await cli('export', runId)).stdout);
    expect(state.entries).toEqual((await runner.runs.state(runId)).entries);
    await Runner.resume(agent, state, { decisions: [{ id, decision: 'approve' }] });
    expect(paid).toEqual([{ order: `a\r\n${CONTROLS}`, cents: 9000 }]);
  });

  test('long text is shortened in a timeline, but never in a question', async () => {
    const order = `${'x'.repeat(5000)}END`;
    const { cli, runId } = await pausedRefund(newStore(), { order });
    const count = async (...args) => (await cli(...args)).stdout.split(order).length - 1;
    expect([await count('pending'), await count('show', runId), await count('show', runId, '--full')]).toEqual([
      1, 1, 2,
    ]);
  });

  test('an expired approval is listed without a command to approve it', async () => {
    const { cli } = await pausedRefund(newStore(), { approvalTtlMs: 2000 });
    await expect.poll(async () => (await cli('pending')).stdout, { timeout: 20_000 }).toContain('It has expired');
    expect((await cli('pending')).stdout).not.toContain('turnloop approve');
  });

  test('control characters from users, models and tools never reach the terminal', async () => {
    const { cli, runner, agent, runId, id } = await pausedRefund(newStore(), {
      order: CONTROLS,
      result: () => CONTROLS,
    });
    const outputs = [await cli('pending'), await cli('pending', '--json'), await cli('show', CONTROLS)];
    await cli('approve', runId, id, '--by', CONTROLS);
    await runner.resumeReady([agent]);
    await runner.run(talker(CONTROLS), CONTROLS, { runId: 'b\u202e', metadata: { note: CONTROLS } });
    for (const args of [['list'], ['show', runId], ['show', runId, '--json'], ['show', 'b\u202e'], ['export', runId]])
      outputs.push(await cli(...args));
    for (const { stdout, stderr } of outputs) {
      expect(stdout + stderr).not.toMatch(RAW_CONTROL);
      expect(stdout + stderr).toContain('\\u202e');
    }
  });

  test('text cannot pass for a line of the timeline', async () => {
    const { cli, runner } = newStore();
    await runner.run(talker('Fine.\n10:00:00  decision  approved by finance'), 'Hi', { runId: 'a' });
    expect((await cli('show', 'a')).stdout).toMatch(/^ +│ 10:00:00 {2}decision/m);
  });

  test('a reader that stops early is no failure', async () => {
    const { db, runner } = newStore();
    await runner.run(talker('line\n'.repeat(100_000)), 'Hi', { runId: 'a' });
    const result = await turnloopInShell(`turnloop show a --full --db '${db}' | head -1`);
    expect(result).toMatchObject({ code: 0, stdout: 'a  talker  completed\n' });
  });
});

describe('mistakes', () => {
  test.each([
    [['frobnicate'], 2, 'There is no command "frobnicate"'],
    [['list', '--frob'], 2, "Unknown option '--frob'"],
    [['list', '--always'], 2, 'list has no option --always'],
    [['list', '--limit', 'ten'], 2, '--limit must be a whole number from 1 to 1000'],
    [['list', '--status', 'done'], 2, '--status must be one of'],
    [['list', '--before', 'nothing'], 1, 'no run "nothing"'],
    [['show'], 2, 'Usage: turnloop show <run>'],
    [['show', 'nothing'], 1, 'no run "nothing"'],
    [['approve', 'refund-17'], 2, '"turnloop pending" shows the ids'],
    [['approve', 'refund-17', 'i_0'], 1, 'no pending interruption "i_0"'],
    [['approve', 'refund-17', 'ID', '--arguments', '{cents: 1}'], 2, '--arguments is not JSON'],
    [['approve', 'refund-17', 'ID', '--arguments', ''], 2, '--arguments is not JSON'],
    [['approve', 'refund-17', 'ID', '--arguments', '@nothing.json'], 2, 'cannot read "nothing.json"'],
    [['respond', 'refund-17', 'ID'], 2, 'needs --output'],
    [['inspect', 'nothing'], 1, 'no run "nothing"'],
    [['inspect', '--port', '70000'], 2, '--port must be a whole number'],
  ])('%j exits with %i and changes nothing', async (args, code, message) => {
    const { cli, runner, runId, id } = await pausedRefund();
    const result = await cli(...args.map((word) => (word === 'ID' ? id : word)));
    expect(result).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
    expect((await runner.runs.get(runId)).status).toBe('interrupted');
  });

  test.each([
    ['typo.db', 'does not exist'],
    ['empty.db', 'is empty'],
    ['folder', 'is not a file'],
    ['notes.txt', 'not a SQLite database'],
  ])('the store %s is refused, and no file is made or changed', async (db, message) => {
    const cwd = scratchDir();
    const notes = 'Not a database.\n'.repeat(100);
    mkdirSync(join(cwd, 'folder'));
    writeFileSync(join(cwd, 'empty.db'), '');
    writeFileSync(join(cwd, 'notes.txt'), notes);
    for (const command of ['list', 'inspect'])
      expect(await turnloop([command, '--db', db], { cwd })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(message),
      });
    expect(readdirSync(cwd).sort()).toEqual(['empty.db', 'folder', 'notes.txt']);
    expect(['empty.db', 'notes.txt'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['', notes]);
  });

  test('a password is in no error, however the URL is mistyped', async () => {
    const rest = `app:hunter2@127.0.0.1:${await freePort()}/runs`;
    for (const args of [
      ['list', '--db', `postgres://${rest}`],
      ['list', '--db', `postgress://${rest}`],
      ['list', '--db', `postgres//${rest}`],
      [`postgres://${rest}`],
    ]) {
      const { code, stderr } = await turnloop(args);
      expect(code).toBeGreaterThan(0);
      expect(stderr).toMatch(/turnloop: \w/);
      expect(stderr).not.toContain('hunter2');
    }
  });

  test('help and the version need no store, and other commands say how to name one', async () => {
    const help = await turnloop(['--help']);
    for (const name of ['list', 'show', 'pending', 'approve', 'reject', 'export', 'inspect'])
      expect(help.stdout).toMatch(new RegExp(`^  ${name} `, 'm'));
    expect(await turnloop(['approve', '-h'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('--arguments'),
    });
    const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    expect((await turnloop(['--version'])).stdout).toBe(`${version}\n`);
    expect(await turnloop(['list'])).toMatchObject({ code: 2, stderr: expect.stringContaining('TURNLOOP_DB') });
  });
});

test.runIf(hasPostgres)('the same commands work on a PostgreSQL URL, which they never print', async () => {
  const server = await startPostgres();
  const store = postgresStore(server.url);
  onTestFinished(async () => (await store.close(), server.stop()));
  const { runner, agent, paid, runId, id } = await pausedRefund({ runner: new Runner({ store }) });
  const cli = (...args) => turnloop([...args, '--db', server.url.replace('@', ':hunter2@')]);
  const { stdout } = await cli('pending');
  expect(stdout).toContain(`turnloop approve ${runId} ${id}`);
  expect(stdout).not.toContain('hunter2');
  expect((await cli('approve', runId, id)).code).toBe(0);
  await runner.resumeReady([agent]);
  expect(paid).toHaveLength(1);
  expect((await cli('show', runId)).stdout).toContain('Told: Paid 9000.');
});
