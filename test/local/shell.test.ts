import { execFile } from 'node:child_process';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Runner } from 'turnloop';
import { localShell } from 'turnloop/local';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { folderWith, hasBubblewrap, processesWith, read, shellCall, uniqueSleep } from './support.ts';

const exit = (exit_code) => ({ type: 'exit', exit_code });
const eventually = (value) => expect.poll(value, { timeout: 30_000 });

describe.for([true, false])('with sandbox: %s', (sandbox) => {
  const it = test.skipIf(sandbox && !hasBubblewrap);
  const open = (options = {}) => {
    const cwd = folderWith();
    const shell = localShell({ cwd, sandbox, ...options });
    const run = async (command, action = {}, ctx = {}) => (await shell.run({ commands: [command], ...action }, ctx))[0];
    return { cwd, shell, run };
  };

  it('progress keeps the order of the two streams', async () => {
    const streams = [];
    // No timer ends a batch, so all three lines are in one.
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    await open().run(
      'echo a; sleep 0.3; echo b >&2; sleep 0.3; echo c',
      {},
      { progress: (it) => streams.push(it.stream) },
    );
    expect(streams).toEqual(['stdout', 'stderr', 'stdout']);
  });

  it('each command gets its own result, in order, whatever the one before did', async () => {
    const { cwd, shell } = open();
    const commands = ['echo é > note; echo oops >&2; exit 3', 'cat note -', 'pwd', 'kill -TERM $$', '-x'];
    expect(await shell.run({ commands })).toMatchObject([
      { stdout: '', stderr: 'oops\n', outcome: exit(3) },
      { stdout: 'é\n', stderr: '', outcome: exit(0) },
      { stdout: `${cwd}\n` },
      { outcome: exit(143) },
      { outcome: exit(127) },
    ]);
  });

  it('a timeout gives the output so far and ends a child that holds the pipe', async () => {
    const { run } = open();
    const sleep = uniqueSleep();
    // On a busy machine, 200 ms may pass before the command has started.
    await eventually(() => run(`trap '' TERM; ${sleep} & echo started; wait`, { timeout_ms: 200 })).toEqual({
      stdout: 'started\n',
      stderr: '',
      outcome: { type: 'timeout' },
    });
    await eventually(() => processesWith(sleep)).toEqual([]);
  });

  it('a timeout also ends children in other groups and sessions', async () => {
    const { run } = open();
    const sleep = uniqueSleep();
    const command = `timeout 300 ${sleep} & (setsid ${sleep} &); set -m; env -i ${sleep} & echo started; wait`;
    await eventually(() => run(command, { timeout_ms: 300 })).toMatchObject({ stdout: 'started\n' });
    await eventually(() => processesWith(sleep)).toEqual([]);
  });

  it('a command that exits leaves no child in another group', async () => {
    const sleep = uniqueSleep();
    await open().run(`timeout 300 sh -c 'touch started; ${sleep}' & until [ -e started ]; do :; done`);
    await eventually(() => processesWith(sleep)).toEqual([]);
  });

  it('output streams while the command runs', async () => {
    const { cwd, shell } = open();
    const first = 'echo one; until [ -e seen ]; do sleep 0.02; done';
    const { agent } = await serve([shellCall(first, 'echo two >&2'), 'Done.']);
    const seen = [];
    for await (const event of Runner.runStreamed(agent().shell({ shell, needsApproval: false }).build(), 'Go.')) {
      if (event.type !== 'tool_progress_event') continue;
      seen.push(event.data);
      writeFileSync(join(cwd, 'seen'), '');
    }
    expect(seen).toEqual([
      { index: 0, stream: 'stdout', text: 'one\n' },
      { index: 1, stream: 'stderr', text: 'two\n' },
    ]);
  });

  it('a command that exits does not wait for its children, and leaves none', async () => {
    const sleep = uniqueSleep();
    expect(await open().run(`${sleep} & echo done`)).toMatchObject({ stdout: 'done\n', outcome: exit(0) });
    await eventually(() => processesWith(sleep)).toEqual([]);
  });

  it('a child that leaves the group cannot hold the call open', async () => {
    const { cwd, run } = open();
    const result = await run(`setsid sh -c 'echo $$ > pid; exec sleep 300' & until [ -s pid ]; do :; done; echo done`);
    if (!sandbox) process.kill(Number(read(cwd, 'pid')));
    expect(result).toMatchObject({ stdout: 'done\n', outcome: exit(0) });
  });

  it("the application's timeout bounds the model's", async () => {
    expect((await open({ timeoutMs: 50 }).run('sleep 300', { timeout_ms: 2 ** 40 })).outcome.type).toBe('timeout');
  });

  it('endless output is capped while it is read', async () => {
    const { stdout, outcome } = await open().run('yes | head -c 600000000', { max_output_length: 100 });
    expect(outcome).toEqual(exit(0));
    expect(stdout).toMatch(/^[y\n]+\[truncated: 5999999\d\d characters\][y\n]+$/);
    expect(stdout).toHaveLength(100);
    expect((await open().run('yes', { timeout_ms: 200 })).stdout.length).toBeLessThanOrEqual(50_000);
  });

  it('the cap keeps the start, the end and the errors', async () => {
    const { stdout, stderr } = await open({ maxOutputLength: 200 }).run('seq 100000; echo failed >&2', {
      max_output_length: 9999,
    });
    expect(stdout).toMatch(/^1\n2\n.*truncated.*\n100000\n$/s);
    expect(stderr).toBe('failed\n');
    expect(stdout.length + stderr.length).toBe(200);
  });

  it('characters that span two reads stay whole', async () => {
    expect((await open().run(String.raw`printf '\303'; sleep 0.05; printf '\251'`)).stdout).toBe('é');
  });

  it('an abort ends the command, and no other starts', async () => {
    const { cwd, shell } = open();
    const [sleep, controller] = [uniqueSleep(), new AbortController()];
    const { agent } = await serve([shellCall(`touch started; ${sleep}`, 'touch second')]);
    const coder = agent().shell({ shell, needsApproval: false }).build();
    const failure = failureOf(Runner.run(coder, 'Go.', { signal: controller.signal }));
    await eventually(() => existsSync(join(cwd, 'started'))).toBe(true);
    expect(processesWith(sleep)).not.toEqual([]);
    controller.abort();
    expect((await failure).code).toBe('aborted');
    await eventually(() => processesWith(sleep)).toEqual([]);
    expect(existsSync(join(cwd, 'second'))).toBe(false);
  });

  it('a command does not outlive an application that exits', async () => {
    const [cwd, sleep] = [folderWith(), uniqueSleep()];
    const application = `
      import { existsSync } from 'node:fs';
      import { localShell } from 'turnloop/local';
      const [cwd, sleep] = process.argv.slice(1);
      localShell({ cwd, sandbox: ${sandbox} }).run({ commands: [sleep + ' & touch started; wait'] });
      setInterval(() => existsSync(cwd + '/started') && process.exit(), 10);`;
    await promisify(execFile)(process.execPath, ['-e', application, cwd, sleep], { cwd: import.meta.dirname });
    await eventually(() => processesWith(sleep)).toEqual([]);
  });

  it('commands get the variables that were given, and no keys', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'marker-key');
    onTestFinished(() => vi.unstubAllEnvs());
    const { stdout } = await open({ env: { STAGE: 'a b' } }).run(sandbox ? 'env; cat /proc/*/environ' : 'env');
    expect(stdout).toContain('STAGE=a b\n');
    expect(stdout).not.toContain('marker-key');
  });

  it('CPU time is limited', async () => {
    const { outcome } = await open({ limits: { cpuSeconds: 1 } }).run('while :; do :; done');
    expect([exit(137), exit(152)]).toContainEqual(outcome);
  });

  it('memory is limited, and Node.js still starts', async () => {
    const { run } = open({ limits: { memoryBytes: 1e9 } });
    expect((await run('node -p "Buffer.alloc(1e6).length"')).stdout).toContain('1000000');
    expect((await run('node -p "Buffer.alloc(2e9).length"')).stderr).toMatch(/allocat/i);
  });

  it('file size is limited', async () => {
    const { cwd, run } = open({ limits: { fileSizeBytes: 4096 } });
    expect((await run('head -c 100000 /dev/zero > big')).outcome).toEqual(exit(153));
    expect(statSync(join(cwd, 'big')).size).toBe(4096);
  });
});

test('output is cut between characters, wherever the cap falls', async () => {
  const shell = localShell({ cwd: folderWith({ faces: '😀'.repeat(200) }), sandbox: false });
  for (const max_output_length of [1, 5, 80, 81, 82, 83]) {
    const [{ stdout }] = await shell.run({ commands: ['cat faces'], max_output_length });
    const [, start, missing, end] = /^(😀*)(?:\n\[truncated: (\d+) characters\]\n(😀+))?$/u.exec(stdout);
    expect(stdout.length).toBeLessThanOrEqual(max_output_length);
    expect(missing ? start.length + Number(missing) + end.length : 400).toBe(400);
  }
});

test('streamed output has a limit, and says so', async () => {
  const shell = localShell({ cwd: folderWith({ faces: `a${'😀'.repeat(600_000)}` }), sandbox: false });
  let streamed = '';
  await shell.run({ commands: ['cat faces'] }, { progress: ({ text }) => (streamed += text) });
  expect(streamed).toBe(`a${'😀'.repeat(499_999)}\n[truncated: no more output is streamed]\n`);
});

test.each([
  [['touch ran', 'x'.repeat(130_001)], 'at most 130000 bytes'],
  [['touch ran', 'a\0b'], 'NUL'],
  [Array(101).fill('touch ran'), 'at most 100'],
])('commands past a limit are refused before any runs (%#)', async (commands, message) => {
  const cwd = folderWith();
  await expect(localShell({ cwd, sandbox: false }).run({ commands })).rejects.toThrow(message);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test.each([
  [{ cwd: undefined }, 'needs the option "cwd"'],
  [{ cwd: import.meta.filename }, '"cwd" must be a folder'],
  [{ sandbox: 'no' }, '"sandbox" must be true, false or an object'],
  [{ sandbox: { net: true } }, 'unknown option "net"'],
  [{ sandbox: { engine: 'podman' } }, 'needs the option "image"'],
  [{ sandbox: { readable: [`${import.meta.dirname}/none`] } }, 'does not exist'],
  [{ cwd: import.meta.dirname, sandbox: { readable: [import.meta.filename] } }, 'lies in a writable folder'],
  [{ env: { PORT: 80 } }, '"env" must be'],
  [{ limits: { cpuSeconds: '1; true' } }, '"cpuSeconds" must be a whole number'],
  [{ policy: { allow: ['git *'] } }, 'without wildcards'],
  [{ policy: { deny: [''] } }, 'not the first words of one command'],
])('wrong options are refused at once (%#)', (options, message) => {
  expect(() => localShell({ cwd: folderWith(), ...options })).toThrow(message);
});
