// What every way of confining a command has in common.
import { randomUUID } from 'node:crypto';
import { delimiter, isAbsolute, join } from 'node:path';
import { TurnloopError } from 'turnloop/core';
import { checkOptions, configError, is } from 'turnloop/internal';
import { isInside, realPathOf } from '../paths.ts';
import type { Launch } from './job.ts';

export interface SandboxOptions {
  /** Lets commands use the network. Default `false`. */
  network?: boolean;
  /** More files and folders that commands may read, such as a toolchain in your home. */
  readable?: readonly string[];
  /** More files and folders that commands may change, such as a package cache. */
  writable?: readonly string[];
  /** Runs each command in a new container of this image, instead of in bubblewrap. */
  image?: string;
  /** The program that runs `image`. Default `docker`; `podman` takes the same arguments. */
  engine?: string;
  /** The size of a command's `/tmp`, which holds its home folder and lives in memory. Default 1 GiB. */
  tmpBytes?: number;
  /** The most processes and threads of one command, where the system can enforce it. Default 2,048. */
  maxProcesses?: number;
}

/** What a command may reach. Paths are real, and `writable` starts with the workspace. */
export interface Confinement {
  cwd: string;
  network: boolean;
  readable: string[];
  writable: string[];
  env: Readonly<Record<string, string>>;
  tmpBytes: number;
  maxProcesses: number;
}

export interface Sandbox {
  /** Turns a program and its arguments into what must be started to run them confined. */
  launch(argv: Launch['argv']): Launch;
  /** Makes one closed network for all that is launched from now on, and gives the function that gives it up. */
  shareNetwork?: (() => Promise<() => unknown>) | undefined;
}

const RULES = {
  network: is.boolean,
  readable: is.strings,
  writable: is.strings,
  image: is.text,
  engine: is.text,
  tmpBytes: is.integer(4096, Number.MAX_SAFE_INTEGER),
  maxProcesses: is.integer(8, 2 ** 22),
};

export function confinementOf(cwd: string, env: Confinement['env'], options: SandboxOptions): Confinement {
  const where = 'The sandbox of localShell';
  checkOptions(where, options, RULES, options.engine ? ['image'] : []);
  const real = (path: string): string => {
    const found = realPathOf(path);
    if (found) return found;
    throw configError(`${where} names ${JSON.stringify(path)}, which does not exist. Create it or leave it out.`);
  };
  const readable = (options.readable ?? []).map(real);
  const writable = [...new Set([cwd, ...(options.writable ?? []).map(real)])];
  // A command could replace such a path with a link, and the next command would be given what the link leads to.
  const nested = [...readable, ...writable].find((path) => writable.some((it) => it !== path && isInside(it, path)));
  if (nested)
    throw configError(`${where}: ${JSON.stringify(nested)} lies in a writable folder. Name only one of them.`);
  const { network = false, tmpBytes = 2 ** 30, maxProcesses = 2048 } = options;
  return { cwd, env, network, readable, writable, tmpBytes, maxProcesses };
}

export function unavailable(why: string): TurnloopError {
  return new TurnloopError(
    'sandbox_unavailable',
    `localShell has no sandbox: ${why} On Linux, install bubblewrap and let it create user namespaces. ` +
      "Or give a container to run in, with sandbox: {image: 'node:24'}. Or run unconfined, with sandbox: false.",
  );
}

/** Looks on PATH, but never where commands can write: npm puts a project's node_modules/.bin first. */
export function findProgram(name: string, { writable }: Confinement): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const isTrusted = (path: string): boolean => {
    const reals = [realPathOf(path), realPathOf(join(path, '..'))];
    return reals.every((real) => real && !writable.some((folder) => isInside(folder, real)));
  };
  const found = (isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name))).find(isTrusted);
  if (found) return found;
  throw unavailable(`"${name}" is not on PATH, outside the workspace.`);
}

/** The only variables of this process that commands get. */
export const baseEnv = (): NodeJS.ProcessEnv => ({
  PATH: process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin',
  LANG: process.env.LANG ?? 'C.UTF-8',
  TERM: 'dumb',
});

/**
 * Kills what a command left outside its process group, as `timeout` and job control do. That is the rest of its session,
 * `$1`. Unless the command ended by itself, it is also every daemon that inherited the variable `$2`. A process may fork
 * while the list is read, so this looks again until the list is empty.
 */
const REAPER = `
read -r ending
kill -KILL "-$1"
for round in 1 2 3 4 5 6 7 8 9 10; do
  files=$(
    grep -lE "\\) [^ZX] [0-9]+ [0-9]+ $1 [^)]*$" /proc/[0-9]*/stat
    [ "$ending" = exited ] || grep -lzxF "$2=1" /proc/[0-9]*/environ
  )
  [ -n "$files" ] || break
  for file in $files; do
    pid=\${file#/proc/}
    kill -KILL "\${pid%/*}"
  done
done`;

export function unconfined(env: Confinement['env']): Sandbox {
  const { HOME, USER, TMPDIR } = process.env;
  return {
    launch(argv) {
      const marker = `TURNLOOP_${randomUUID().replaceAll('-', '')}`;
      return {
        argv,
        env: { ...baseEnv(), HOME, USER, TMPDIR, ...env, [marker]: '1' },
        reaper: (pid) => ({
          argv: ['/bin/sh', '-c', REAPER, 'sh', String(pid), marker],
          env: { PATH: `/usr/bin:/bin:${baseEnv().PATH}`, LC_ALL: 'C' },
        }),
      };
    },
  };
}
