import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Runner } from 'turnloop';
import { localShell, processTools } from 'turnloop/local';
import { describe, expect, onTestFinished, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { folderWith, hasBubblewrap, processesWith, read, uniqueSleep } from './support.ts';

const eventually = (value) => expect.poll(value, { timeout: 30_000 });
const processCall = (name, args) => ({
  type: 'function_call',
  namespace: 'process',
  name,
  arguments: JSON.stringify(args),
});
const fetchCommand = (port) =>
  `node -e "fetch('http://127.0.0.1:${port}').then((r) => r.text(), (e) => e.cause.code).then(console.log)"`;

function open(shellOptions, toolOptions = { needsApproval: false }) {
  const cwd = folderWith();
  const shell = localShell({ cwd, ...shellOptions });
  onTestFinished(() => shell.close());
  /** Plays one turn of calls through a run, and gives what the model was told of each, or else the interruptions. */
  async function turn(calls, options = {}) {
    const { agent, outputs } = await serve([calls, 'Done.']);
    const { interruptions } = await Runner.run(agent().tool(processTools(shell, toolOptions)).build(), 'Go.', options);
    return interruptions.length > 0 ? interruptions : outputs().map((it) => (it.startsWith('{') ? JSON.parse(it) : it));
  }
  const call = async (name, args, options) => (await turn([processCall(name, args)], options))[0];
  /** Reads on from a report until all the output matches. */
  async function outputUntil(pattern, { id, output }) {
    while (!pattern.test(output)) output += (await call('read', { id })).output;
    return output;
  }
  return { cwd, shell, turn, call, outputUntil };
}

describe.for([true, false])('with sandbox: %s', (sandbox) => {
  const it = test.skipIf(sandbox && !hasBubblewrap);

  it('a process does not read ~/.bashrc', async () => {
    const { call, outputUntil } = open({ sandbox, env: { HOME: '.' } });
    await outputUntil(/ok/, await call('start', { command: 'echo "echo rc" > .bashrc; echo ok' }));
    expect(await outputUntil(/own/, await call('start', { command: 'echo own' }))).toBe('own\n');
  });

  it('a process takes input, gives each piece of output once, and reports its end', async () => {
    const { call, outputUntil } = open({ sandbox });
    const started = await call('start', { command: 'echo ready >&2; while read -r l; do echo "got $l"; done; exit 3' });
    const { id } = started;
    expect(started.status).toBe('running');
    expect(await outputUntil(/\n/, started)).toBe('ready\n');
    expect(await outputUntil(/\n/, await call('write', { id, input: 'é😀\n' }))).toBe('got é😀\n');
    expect(await call('read', { id, waitMs: 0 })).toEqual({ id, status: 'running', output: '' });
    await call('write', { id, input: '', end: true });
    await eventually(() => call('read', { id })).toEqual({ id, status: 'exited', exitCode: 3, output: '' });
    expect(await call('write', { id, input: 'a\n' })).toContain('has exited');
  });

  it('later commands and processes reach its server', async () => {
    const { shell, call, outputUntil } = open({ sandbox });
    const serving = `http.createServer((_, r) => r.end('served')).listen(0, '127.0.0.1', function () { console.log('' + this.address().port) })`;
    const port = Number(await outputUntil(/\n/, await call('start', { command: `node -e "${serving}"` })));
    expect(await shell.run({ commands: [fetchCommand(port)] })).toMatchObject([{ stdout: 'served\n' }]);
    expect(await outputUntil(/\n/, await call('start', { command: fetchCommand(port) }))).toBe('served\n');
  });

  it('stop kills all that a process started', async () => {
    const { call, outputUntil } = open({ sandbox });
    const sleep = uniqueSleep();
    const started = await call('start', { command: `setsid ${sleep} & timeout 300 ${sleep} & echo up; wait` });
    await outputUntil(/up/, started);
    expect(await call('stop', { id: started.id })).toMatchObject({ status: 'stopped' });
    await eventually(() => processesWith(sleep)).toEqual([]);
    expect(await call('stop', { id: started.id })).toMatchObject({ status: 'stopped' });
  });

  it('close kills processes and commands, and nothing starts after it', async () => {
    const { cwd, shell, call } = open({ sandbox });
    const sleep = uniqueSleep();
    await call('start', { command: `echo up; ${sleep}` });
    const running = shell.run({ commands: [`touch started; ${sleep}`] }).catch((error) => error.message);
    await eventually(() => existsSync(join(cwd, 'started'))).toBe(true);
    await shell.close();
    expect(await running).toContain('The command was killed');
    await eventually(() => processesWith(sleep)).toEqual([]);
    expect(await call('start', { command: 'touch late' })).toContain('has closed this shell');
    await expect(shell.run({ commands: ['touch late'] })).rejects.toThrow('has closed this shell');
    expect(existsSync(join(cwd, 'late'))).toBe(false);
  });

  it.for(['ends', 'is killed'])('a process dies with an application that %s', async (ending) => {
    const [cwd, sleep] = [folderWith(), uniqueSleep()];
    const start = processCall('start', { command: `setsid ${sleep} & echo up; ${sleep}` });
    const application = `
      import { Agent, Runner } from 'turnloop';
      import { localShell, processTools } from 'turnloop/local';
      import { scriptedModel } from 'turnloop/testing';
      const tools = processTools(localShell({ cwd: process.env.CWD, sandbox: ${sandbox} }), { needsApproval: false });
      const model = scriptedModel([JSON.parse(process.env.CALL), 'Done.']);
      await Runner.run(Agent.builder('a').model(model).tool(tools).build(), 'Go.');
      console.log('done');
      process.stdin.resume();`;
    const env = { ...process.env, CWD: cwd, CALL: JSON.stringify(start) };
    const child = spawn(process.execPath, ['-e', application], { cwd: import.meta.dirname, env });
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    expect(processesWith(sleep)).not.toEqual([]);
    if (ending === 'ends') child.stdin.end();
    else child.kill('SIGKILL');
    await once(child, 'exit');
    await eventually(() => processesWith(sleep)).toEqual([]);
  });
});

test.skipIf(!hasBubblewrap)("the network that processes share is closed, and is no other shell's", async () => {
  const server = createServer((_request, response) => response.end('reached')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const command = fetchCommand(server.address().port);
  const [one, other] = [open({}), open({})];
  expect(await one.outputUntil(/\n/, await one.call('start', { command }))).toBe('ECONNREFUSED\n');
  await other.call('start', { command: 'true' });
  const commands = [command, 'readlink /proc/self/ns/net', 'grep CapEff /proc/self/status'];
  const [reached, network, capabilities] = await one.shell.run({ commands });
  expect(reached.stdout).toBe('ECONNREFUSED\n');
  expect(capabilities.stdout).toMatch(/\s0+\n/);
  expect((await other.shell.run({ commands: [commands[1]] }))[0].stdout).not.toBe(network.stdout);
});

test('containers join the network of an idle one, and close removes them, by a stand-in for the engine', async () => {
  const script = `echo "$*" >> "$0.log"; [ "$1" = run ] || exit 0; until [ "$1" = app:1 ]; do shift; done; shift; exec sh "$@"`;
  const folder = folderWith({ engine: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, 'engine'), 0o755);
  const { shell, call } = open({ sandbox: { image: 'app:1', engine: join(folder, 'engine') } });
  await call('start', { command: 'echo up; cat' });
  await shell.run({ commands: ['true'] });
  await shell.close();
  const [, holder, started, command, ...removals] = read(folder, 'engine.log').trim().split('\n');
  const nameOf = (line) => /--name=(\S+)/.exec(line)[1];
  expect(holder).toContain('--network=none');
  for (const line of [started, command]) expect(line).toContain(`--network=container:${nameOf(holder)} `);
  expect(command).toMatch(/--tmpfs=\/tmp:exec,size=1073741824 --pids-limit=2048/);
  expect(removals).toEqual([started, holder].map((line) => `rm --force ${nameOf(line)}`));
});

test('unread output keeps its start and its end', async () => {
  const { cwd, call } = open({ sandbox: false, maxOutputLength: 200 });
  const { id } = await call('start', {
    command: 'echo up; until [ -e go ]; do sleep 0.02; done; seq 200000; touch done',
  });
  await localShell({ cwd, sandbox: false }).run({ commands: ['touch go; until [ -e done ]; do sleep 0.02; done'] });
  const { output } = await call('stop', { id });
  expect(output).toMatch(/1\n2\n.*truncated.*\n200000\n$/s);
  expect(output).toHaveLength(200);
});

test('the number of processes is capped, also for calls in parallel, and a stop makes room', async () => {
  const { turn, call } = open({ sandbox: false }, { needsApproval: false, maxProcesses: 2 });
  const start = { command: 'echo up; cat' };
  const told = await turn([1, 2, 3].map(() => processCall('start', start)));
  expect(told.slice(0, 2)).toMatchObject([{ status: 'running' }, { status: 'running' }]);
  expect(told[2]).toContain(`At most 2 processes can run at once. Stop one of these first: ${told[0].id}`);
  await call('stop', { id: told[0].id });
  expect(await call('start', start)).toMatchObject({ status: 'running' });
});

test('input that a process does not read is bounded', async () => {
  const { call } = open({ sandbox: false });
  const { id } = await call('start', { command: 'while echo up; do sleep 0.05; done' });
  const input = 'x'.repeat(900_000);
  expect(await call('write', { id, input })).toMatchObject({ status: 'running' });
  expect(await call('write', { id, input })).toContain('Nothing was written: at most 1000000 bytes');
});

test('after a restart the model is told that its process is gone, and nobody is asked', async () => {
  const { id } = await open({ sandbox: false }).call('start', { command: 'echo up; cat' });
  const calls = [processCall('read', { id }), processCall('write', { id, input: 'a' }), processCall('stop', { id })];
  expect(await open({ sandbox: false }, {}).turn(calls)).toEqual(Array(3).fill(expect.stringContaining('is gone')));
});

describe("the shell's policy", () => {
  const policy = { allow: ['echo', 'cat'], ask: ['mkdir'], deny: ['touch'] };

  test.each([
    ['echo up', undefined, { status: expect.any(String) }],
    ['ls', undefined, { kind: 'approval', reason: 'No allow rule covers "ls".' }],
    ['ls', false, { status: expect.any(String) }],
    ['echo up', () => true, { kind: 'approval' }],
    ['mkdir a', false, { reason: '"mkdir a" matches the ask rule "mkdir".' }],
  ])('judges the start of %j, with needsApproval %s', async (command, needsApproval, expected) => {
    expect(await open({ sandbox: false, policy }, { needsApproval }).call('start', { command })).toMatchObject(
      expected,
    );
  });

  test('refuses a denied start without asking', async () => {
    const { cwd, call } = open({ sandbox: false, policy }, {});
    expect(await call('start', { command: 'touch a' })).toContain('does not permit "touch"');
    expect(existsSync(join(cwd, 'a'))).toBe(false);
  });

  test('judges what is written to a shell as commands, and takes other input as data', async () => {
    const { cwd, call, outputUntil } = open({ sandbox: false, policy: { ask: ['mkdir'], deny: ['touch'] } });
    const { id } = await call('start', { command: 'echo up; bash' });
    expect(await call('write', { id, input: 'touch a\n' })).toContain('does not permit "touch"');
    for (const input of ['tou', 'tou\\\n']) expect(await call('write', { id, input })).toContain('whole lines');
    expect(await call('write', { id, input: 'mkdir a\n' })).toMatchObject({ kind: 'approval' });
    expect(await outputUntil(/42/, await call('write', { id, input: 'echo $((6 * 7))\n' }))).toContain('42\n');
    expect(existsSync(join(cwd, 'a'))).toBe(false);
    const echo = await call('start', { command: 'echo up; cat' });
    expect(await outputUntil(/a/, await call('write', { id: echo.id, input: 'touch a' }))).toContain('touch a');
  });
});

test('without a policy, a start and a write ask, and a read and a stop do not', async () => {
  const { call } = open({ sandbox: false }, {});
  const start = { command: 'echo up; cat' };
  expect(await call('start', start)).toMatchObject({ kind: 'approval' });
  const { id } = await call('start', start, { onApproval: () => ({ decision: 'approve' }) });
  expect(await call('write', { id, input: 'a' })).toMatchObject({ kind: 'approval' });
  expect(await call('read', { id, waitMs: 0 })).toMatchObject({ status: 'running' });
  expect(await call('stop', { id })).toMatchObject({ status: 'stopped' });
});

test('bad input is refused with its cause', async () => {
  const { shell, call } = open({ sandbox: false });
  expect(await call('start', { command: 'a\0' })).toContain('NUL');
  expect(await call('read', { id: 'a', waitMs: 1e9 })).toContain('waitMs');
  expect(() => processTools({ shell })).toThrow('takes the shell that localShell() gave');
  expect(() => processTools(shell, { maxProcesses: 0 })).toThrow('"maxProcesses" must be');
});

test('calls on processes keep their order, so a stop and a start restart one', async () => {
  const { turn } = open({}, { needsApproval: false, maxProcesses: 1 });
  const start = processCall('start', { command: `echo up; ${uniqueSleep()}` });
  const [{ id }] = await turn([start]);
  expect((await turn([processCall('stop', { id }), start]))[1]).toMatchObject({ output: 'up\n' });
});

test('a read that runs again, since its result was not saved, gives the same output', async () => {
  const { cwd, shell, call } = open({ sandbox: false });
  const { id } = await call('start', { command: 'until [ -f go ]; do sleep 0.02; done; echo FAILED; sleep 300' });
  writeFileSync(join(cwd, 'go'), '');
  let checks = 0;
  const flaky = { name: 'flaky', check: () => (checks++ === 0 ? Promise.reject(new Error('down')) : undefined) };
  const { agent, outputs } = await serve([
    processCall('read', { id, waitMs: 30_000 }),
    processCall('read', { id, waitMs: 0 }),
    'Done.',
  ]);
  const built = agent()
    .tool(processTools(shell, { outputGuardrails: [flaky] }))
    .build();
  await Runner.resume(built, (await failureOf(Runner.run(built, 'Go.'))).state);
  expect(outputs().map((it) => JSON.parse(it).output)).toEqual(['FAILED\n', '']);
});

test('middleware that reads twice gets no output twice', async () => {
  const { cwd, call } = open({ sandbox: false });
  const { id } = await call('start', { command: 'until [ -f go ]; do sleep 0.02; done; echo once' });
  writeFileSync(join(cwd, 'go'), '');
  const tool = async (_, next) => ({ output: (await next()).output + (await next()).output });
  expect(await call('read', { id, waitMs: 30_000 }, { middleware: [{ tool }] })).toEqual({ output: 'once\n' });
});

test.each([
  ['bash -i', 'touch denied\r\n'],
  ['script -qc bash /dev/null', 'touch denied\n'],
])('the policy holds for input to %s', async (command, input) => {
  const { cwd, call } = open({ sandbox: false, env: { HOME: '.' }, policy: { deny: ['touch denied'] } });
  const { id } = await call('start', { command });
  expect(await call('write', { id, input })).toContain('does not permit');
  expect(existsSync(join(cwd, 'denied'))).toBe(false);
});

test('input to a shell is judged as if an earlier line had changed its folder', async () => {
  const { call } = open({ sandbox: false, policy: { deny: ['touch /srv/made'] } });
  const { id } = await call('start', { command: 'bash' });
  expect(await call('write', { id, input: 'touch made\n' })).toMatchObject({
    reason: expect.stringContaining('could match'),
  });
  expect(await call('write', { id, input: 'touch other\n' })).toMatchObject({ status: 'running' });
});
