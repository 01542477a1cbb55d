// The sandbox for machines without bubblewrap: a new container for each command, with the same confinement.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { configError } from 'turnloop/internal';
import { type Confinement, findProgram, type Sandbox } from './sandbox.ts';

const FLAGS = [
  '--rm',
  '--pull=never',
  '--stop-timeout=0',
  '--read-only',
  '--tmpfs=/tmp:exec',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
];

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
  const { cwd, network, readable, writable, env } = confinement;
  const program = findProgram(engine, confinement);
  // Values travel in the engine's environment, where other users cannot list them. These two would mislead it.
  const { HOME = '/tmp', PATH, ...passed } = env;
  const flags = [
    ...FLAGS,
    ...userFlags(program),
    ...(network ? [] : ['--network=none']),
    ...readable.map((path) => mount(path, 'readonly')),
    ...writable.map((path) => mount(path)),
    `--workdir=${cwd}`,
    ...[`HOME=${HOME}`, ...(PATH ? [`PATH=${PATH}`] : []), ...Object.keys(passed)].map((entry) => `--env=${entry}`),
  ];
  return ([file, ...args]) => {
    const name = `turnloop-${randomUUID()}`;
    return {
      argv: [program, 'run', `--name=${name}`, ...flags, `--entrypoint=${file}`, image, ...args],
      env: { ...process.env, ...passed },
      // The engine keeps a container running when its client is killed.
      stop: () => new Promise((done) => execFile(program, ['rm', '--force', name], { timeout: 10_000 }, () => done())),
    };
  };
}
