import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { localShell } from 'turnloop/local';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { folderWith, hasBubblewrap, listing, read } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

const run = async (options, command, action = {}) =>
  (await localShell(options).run({ commands: [command], ...action }))[0];

/** A folder that holds one program. */
function programIn(name, script) {
  const folder = folderWith({ [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

describe.skipIf(!hasBubblewrap)('bubblewrap', () => {
  test('a workspace inside the home folder is writable, and the rest of home is hidden', async () => {
    const home = folderWith({ '.ssh/id': 'private', 'code/app/a.txt': 'a', 'code/other/b.txt': 'private' });
    vi.stubEnv('HOME', home);
    const { stdout } = await run(
      { cwd: join(home, 'code/app') },
      `cat a.txt ~/.ssh/id ${home}/.ssh/id ../other/b.txt; touch made ../stray ~/stray`,
    );
    expect(stdout).toBe('a');
    expect(listing(home).filter((path) => /made|stray/.test(path))).toEqual(['code/app/made']);
  });

  test('a home folder inside the workspace is hidden too', async () => {
    const cwd = folderWith({ 'me/id': 'private', 'a.txt': 'a' });
    vi.stubEnv('HOME', join(cwd, 'me'));
    expect((await run({ cwd }, 'cat a.txt me/id')).stdout).toBe('a');
  });

  test('system folders are read-only, and those with sockets are absent', async () => {
    const command = 'for d in / /usr /etc /run /var /tmp .; do test -w $d && echo $d; done; ls -d /run /var';
    expect((await run({ cwd: folderWith() }, command)).stdout).toBe('/tmp\n.\n');
  });

  test('the Node.js that runs the application is there, wherever it is installed', async () => {
    vi.stubEnv('PATH', '/usr/local/bin:/usr/bin:/bin');
    expect((await run({ cwd: folderWith() }, 'node --version')).stdout).toBe(`${process.version}\n`);
  });

  test('more folders can be made readable or writable', async () => {
    const [docs, cache] = [folderWith({ 'a.txt': 'a' }), folderWith()];
    const sandbox = { readable: [docs], writable: [cache] };
    const { stderr } = await run({ cwd: folderWith(), sandbox }, `cp ${docs}/a.txt ${cache}; touch ${docs}/b`);
    expect(stderr).toContain('Read-only');
    expect([listing(docs), listing(cache)]).toEqual([['a.txt'], ['a.txt']]);
  });

  test('every folder that lives in memory has a size', async () => {
    const cwd = folderWith();
    expect((await run({ cwd }, 'df -B1 --output=size /tmp')).stdout).toContain(String(2 ** 30));
    const command = 'for d in /tmp ~ /dev/shm /dev /usr/src; do head -c 2000000 /dev/zero > $d/big && echo $d; done';
    const { stdout, stderr } = await run({ cwd, sandbox: { tmpBytes: 2 ** 20 } }, command);
    expect(stdout).toBe('');
    expect(stderr).toContain('No space left');
  });

  test('the number of processes has a limit that a command cannot raise', async () => {
    const cwd = folderWith();
    expect((await run({ cwd }, 'ulimit -Hu')).stdout).toBe('2048\n');
    expect((await run({ cwd, sandbox: { maxProcesses: 20 } }, 'ulimit -u 21; ulimit -u')).stdout).toBe('20\n');
  });

  test('there is no network unless it is asked for', async () => {
    const server = createServer((_request, response) => response.end('reached')).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const command = `node -e "fetch('${url}').then((r) => r.text(), (e) => e.cause.code).then(console.log)"`;
    expect((await run({ cwd: folderWith() }, command)).stdout).toBe('ECONNREFUSED\n');
    expect((await run({ cwd: folderWith(), sandbox: { network: true } }, command)).stdout).toBe('reached\n');
  });
});

describe('without a sandbox, localShell refuses and names the remedies', () => {
  const refusal = (why) =>
    expect.objectContaining({
      code: 'sandbox_unavailable',
      message: expect.stringMatching(new RegExp(`${why}.*container.*sandbox: false`)),
    });

  test('when bubblewrap is missing', () => {
    vi.stubEnv('PATH', folderWith());
    expect(() => localShell({ cwd: folderWith() })).toThrow(refusal('"bwrap" is not on PATH'));
  });

  test('when it may not create namespaces', () => {
    vi.stubEnv('PATH', programIn('bwrap', 'echo "No permissions to create new namespace" >&2; exit 1'));
    expect(() => localShell({ cwd: folderWith() })).toThrow(refusal('No permissions'));
  });

  test('when the only bwrap is one that a command could have written', () => {
    const cwd = programIn('bwrap', ': > ran');
    vi.stubEnv('PATH', cwd);
    expect(() => localShell({ cwd })).toThrow(refusal('outside the workspace'));
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  });
});

describe('a container, through a stand-in for the engine that logs its arguments', () => {
  function open(options = {}) {
    const folder = programIn(
      'engine',
      `echo "$*" >> "$0.log"; [ "$1" = run ] || exit 0; until [ "$1" = app:1 ]; do shift; done; shift; exec sh "$@"`,
    );
    const cwd = folderWith();
    const shell = localShell({ cwd, sandbox: { image: 'app:1', engine: join(folder, 'engine') }, ...options });
    return { cwd, shell, calls: () => read(folder, 'engine.log').trim().split('\n') };
  }

  test('gets the workspace, no network, and variables by name only', async () => {
    const { cwd, shell, calls } = open({ env: { TOKEN: 'marker' } });
    expect(await shell.run({ commands: ['echo $TOKEN'] })).toMatchObject([{ stdout: 'marker\n' }]);
    const flags = calls().at(-1).split(' ');
    const mounts = flags.filter((flag) => flag.startsWith('--mount'));
    expect(mounts).toEqual([`--mount=type=bind,"source=${cwd}","target=${cwd}"`]);
    expect(flags).toEqual(expect.arrayContaining(['--network=none', '--read-only', '--cap-drop=ALL', '--env=TOKEN']));
    expect(flags.join()).not.toContain('marker');
  });

  test('is removed after a timeout', async () => {
    const { shell, calls } = open();
    await shell.run({ commands: ['sleep 300'], timeout_ms: 50 });
    expect(calls().at(-1)).toMatch(/^rm --force turnloop-/);
  });
});
