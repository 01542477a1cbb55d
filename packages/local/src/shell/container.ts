// The sandbox for machines without bubblewrap: a new container for each command, with the same confinement.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { configError } from 'turnloop/internal';
import { type Launch, startHolder } from './job.ts';
import { type Confinement, findProgram, type Sandbox } from './sandbox.ts';

const FLAGS = [
  '--rm',
  '--interactive',
  '--pull=never',
  '--stop-timeout=0',
  '--read-only',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
];

/** The engine keeps a container running when its client is killed. */
const REAPER = 'read -r ending; [ "$ending" = exited ] || exec "$@"';

/** The value of --mount is a line of CSV. */
function mount(path: string, ...more: string[]): string {
  const fields = [`source=${path}`, `target=${path}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=${['type=bind', ...fields, ...more].join(',')}`;
}

/** Files that a command makes in the workspace must belong to this user. */
function userFlags(program: string): string[] {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  if (!uid) return [];
  return [basename(program) === 'podman' ? '--userns=keep-id' : `--user=${uid}:${gid}`];
}

export function container(confinement: Confinement, image: string, engine: string = 'docker'): Sandbox {
  if (image.startsWith('-')) throw configError('The sandbox of localShell: "image" must be the name of an image.');
  const { cwd, network, readable, writable, env, tmpBytes, maxProcesses } = confinement;
  const program = findProgram(engine, confinement);
  // Values travel in the engine's environment, where other users cannot list them. These two would mislead it.
  const { HOME = '/tmp', PATH, ...passed } = env;
  const flags = [
    ...FLAGS,
    ...userFlags(program),
    `--tmpfs=/tmp:exec,size=${tmpBytes}`,
    `--pids-limit=${maxProcesses}`,
    ...readable.map((path) => mount(path, 'readonly')),
    ...writable.map((path) => mount(path)),
    `--workdir=${cwd}`,
    ...[`HOME=${HOME}`, ...(PATH ? [`PATH=${PATH}`] : []), ...Object.keys(passed)].map((entry) => `--env=${entry}`),
  ];
  const newName = (): string => `turnloop-${randomUUID()}`;
  let networkFlags = network ? [] : ['--network=none'];

  const launch = ([file, ...args]: Launch['argv'], name: string = newName()): Launch => ({
    argv: [program, 'run', `--name=${name}`, ...flags, ...networkFlags, `--entrypoint=${file}`, image, ...args],
    env: { ...process.env, ...passed },
    reaper: () => ({ argv: ['/bin/sh', '-c', REAPER, 'sh', program, 'rm', '--force', name], env: process.env }),
  });

  /** An idle container has the network, and the others join it. */
  async function shareNetwork(): Promise<() => unknown> {
    const name = newName();
    const { job } = await startHolder(launch(['/bin/sh', '-c', 'echo; read -r never'], name), cwd, /\n/);
    networkFlags = [`--network=container:${name}`];
    return job.kill;
  }

  return { launch, shareNetwork: network ? undefined : shareNetwork };
}
