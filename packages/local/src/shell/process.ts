// Runs one command as a process group of its own, and leaves nothing of that group behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { ShellResult } from 'turnloop/core';
import { Capture, share } from './capture.ts';

export interface Launch {
  argv: readonly [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** Stops what killing the process group does not reach. */
  stop?(): Promise<void>;
}

interface Bounds {
  cwd: string;
  timeoutMs: number;
  maxOutputLength: number;
  signal: AbortSignal | undefined;
}

/** How long to wait for the pipes to close. Only a process that has left the group can keep them open. */
const DRAIN_MS = 200;

/** The groups that are running. They are detached, so they would outlive this process. */
const groups = new Set<number>();

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

const killGroups = (): void => groups.forEach(killGroup);

export async function runProcess(launch: Launch, bounds: Bounds): Promise<ShellResult> {
  const { cwd, timeoutMs, maxOutputLength, signal } = bounds;
  signal?.throwIfAborted();
  const [file, ...args] = launch.argv;
  const child = spawn(file, args, { cwd, env: launch.env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const [stdout, stderr] = [new Capture(maxOutputLength), new Capture(maxOutputLength)];
  child.stdout.setEncoding('utf8').on('data', stdout.add);
  child.stderr.setEncoding('utf8').on('data', stderr.add);
  const closed = new Promise((resolve) => child.once('close', resolve));

  if (groups.add(pid).size === 1) process.on('exit', killGroups);
  const { promise: ended, resolve: end } = Promise.withResolvers<ShellResult['outcome']>();
  const giveUp = (): void => end({ type: 'timeout' });
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener('abort', giveUp);
  child.once('exit', (code, cause) => end({ type: 'exit', exit_code: code ?? 128 + constants.signals[cause!] }));

  const outcome = await ended;
  clearTimeout(timer);
  signal?.removeEventListener('abort', giveUp);
  killGroup(pid);
  groups.delete(pid);
  if (groups.size === 0) process.off('exit', killGroups);
  if (outcome.type === 'timeout') await launch.stop?.();

  // On a busy machine the timer can fire with output still unread. One more turn of the event loop reads it.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
  child.stdout.destroy();
  child.stderr.destroy();
  signal?.throwIfAborted();
  return { ...share(stdout, stderr, maxOutputLength), outcome };
}
