// The default sandbox. It starts from an empty file system and adds what programs need, because a read-only view of
// everything would still show other people's files and let commands connect to the sockets in /run.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { homedir, release } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { isInside, realPathOf } from '../paths.ts';
import { closedNetwork } from './network.ts';
import { baseEnv, type Confinement, findProgram, type Sandbox } from './sandbox.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix/store'];
/** Where system folders hold secrets that root could read. Images often keep the application in /usr/src. */
const SECRETS = [
  '/usr/src',
  ...'environment gshadow gshadow- letsencrypt secrets shadow shadow- ssh ssl/private'
    .split(' ')
    .map((name) => `/etc/${name}`),
];
const HOME = '/tmp/home';

type Mount = [...flags: string[], target: string];

/** The Node.js that runs this process, with its npm. Version managers keep it in the home folder. */
function nodePaths(): string[] {
  const prefix = join(process.execPath, '../..');
  return existsSync(join(prefix, 'include/node')) ? [join(prefix, 'bin'), join(prefix, 'lib')] : [process.execPath];
}

/** Bubblewrap can size a folder in memory from version 0.7 on, unless it is installed setuid. */
const canSizeFolders = (program: string): boolean =>
  spawnSync(program, ['--size', '4096', '--tmpfs', '/tmp', '--version'], { env: {}, timeout: 60_000 }).status === 0;

/**
 * What to put before a command to cap its processes. Before Linux 5.14 the limit would count all of the user's, also
 * those outside the sandbox. Bash calls the limit -u and dash -p, and a lower limit that is in force stays.
 */
function processCap({ maxProcesses }: Confinement): string[] {
  if (release().localeCompare('5.14', 'en', { numeric: true }) < 0) return [];
  return ['/bin/sh', '-c', `{ ulimit -u ${maxProcesses} || ulimit -p ${maxProcesses}; } 2>/dev/null; exec "$@"`, 'sh'];
}

function mountsOf({ network, readable, writable, tmpBytes }: Confinement, isSized: boolean): Mount[] {
  const inMemory = (path: string, bytes: number): Mount => [
    ...(isSized ? ['--size', String(bytes)] : []),
    '--tmpfs',
    path,
  ];
  const named = [...readable, ...writable];
  const isIn = (folders: readonly string[], path: string): boolean => folders.some((it) => isInside(it, path));
  // With systemd, resolv.conf is a link into /run.
  const needed = [...nodePaths(), ...(network ? ['/etc/resolv.conf'] : [])].flatMap((path) => realPathOf(path) ?? []);
  // Some service accounts have a system folder, such as /usr/sbin, for a home.
  const hidden = [homedir(), ...SECRETS]
    .flatMap((path) => realPathOf(path) ?? [])
    .filter((path) => isIn([...SYSTEM, ...named], path) && !named.includes(path) && !/^\/(usr\/s?bin)?$/.test(path));
  const mounts: Mount[] = [
    ['--dev', '/dev'],
    ['--proc', '/proc'],
    // Root may change kernel settings without any capability.
    ['--ro-bind', '/proc/sys', '/proc/sys'],
    inMemory('/tmp', tmpBytes),
    inMemory('/dev/shm', tmpBytes),
    ['--dir', HOME],
    ...SYSTEM.map((path): Mount => ['--ro-bind-try', path, path]),
    ...hidden.map((path): Mount =>
      statSync(path).isFile() ? ['--ro-bind', '/dev/null', path] : inMemory(path, Math.min(tmpBytes, 2 ** 20)),
    ),
    ...[...needed.filter((path) => !isIn(writable, path)), ...readable].map((path): Mount => ['--ro-bind', path, path]),
    ...writable.map((path): Mount => ['--bind', path, path]),
  ];
  // A mount covers what was mounted below it before, so outer folders go first.
  return mounts.sort((a, b) => a.at(-1)!.length - b.at(-1)!.length);
}

export function bubblewrap(confinement: Confinement): Sandbox {
  const program = findProgram('bwrap', confinement);
  // There is no --new-session: the process is detached already, and must stay in the group that gets killed.
  const flags = [
    ['--die-with-parent', '--cap-drop', 'ALL'],
    ...mountsOf(confinement, canSizeFolders(program)),
    // Both are held in memory, and have no size.
    ['--remount-ro', '/', '--remount-ro', '/dev'],
    ['--chdir', confinement.cwd, '--', ...processCap(confinement)],
  ].flat();
  const base = baseEnv();
  const nodeFolder = dirname(process.execPath);
  const PATH = base.PATH!.split(delimiter).includes(nodeFolder) ? base.PATH : `${nodeFolder}${delimiter}${base.PATH}`;
  // Commands can read the environment of bwrap itself in /proc, so it gets the clean one too.
  const env = { ...base, PATH, HOME, ...confinement.env };
  let enter: readonly [string, ...string[]] | undefined;

  async function shareNetwork(): Promise<() => void> {
    const network = await closedNetwork(program, confinement);
    enter = network.enter;
    return network.close;
  }

  return {
    launch(argv) {
      const keepNetwork = confinement.network || enter ? ['--share-net'] : [];
      const confined = [program, '--unshare-all', ...keepNetwork, ...flags, ...argv] as const;
      return { argv: enter ? [...enter, ...confined] : confined, env };
    },
    shareNetwork: confinement.network ? undefined : shareNetwork,
  };
}
