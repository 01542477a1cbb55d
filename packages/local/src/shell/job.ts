// A job is one command with all that it starts. It has a session of its own, and nothing of it is left when it ends.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from 'turnloop/core';
import { startOf } from '../text.ts';

export interface Launch {
  argv: readonly [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /**
   * A program that stops what killing the process group does not reach. It starts with the job and waits for a line,
   * `exited` or `killed`. If the application dies, even by SIGKILL, its input ends instead, and it acts then.
   */
  reaper?: (pid: number) => Launch;
}

export type StreamName = 'stdout' | 'stderr';

export interface JobOptions {
  cwd: string;
  /** A job in the background has an input, and does not keep the application alive. */
  background?: boolean;
  /** Gets whole characters only. */
  onOutput: (stream: StreamName, text: string) => void;
}

export interface Job {
  input: ChildProcess['stdin'];
  /** The exit code, or nothing if it was killed. It settles when the output is read and the processes are gone. */
  ended: Promise<number | undefined>;
  kill: () => Promise<unknown>;
}

/** How long to wait for the pipes to close. Only a process that has left the session can keep them open. */
const DRAIN_MS = 200;
const REAP_MS = 10_000;
const HOLDER_MS = 60_000;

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

/** Waits for `promise`, but no longer than `ms` or until an abort. The application stays alive meanwhile. */
export async function within(ms: number, promise: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  const timer = new AbortController();
  const either = signal ? AbortSignal.any([signal, timer.signal]) : timer.signal;
  await Promise.race([promise, sleep(ms, undefined, { signal: either }).catch(() => {})]);
  timer.abort();
}

function unref(child: ChildProcess): void {
  child.unref();
  for (const pipe of child.stdio) (pipe as Socket | null)?.unref();
}

/** Gives the function that tells the reaper how its job ended, and waits for it to finish. */
function startReaper({ argv: [file, ...args], env }: Launch): (ending: 'exited' | 'killed') => Promise<void> {
  const reaper = spawn(file, args, { env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const finished = once(reaper, 'exit').catch(() => {});
  reaper.stdin?.on('error', () => {});
  unref(reaper);
  return (ending) => {
    reaper.stdin?.end(`${ending}\n`);
    return within(REAP_MS, finished);
  };
}

export async function startJob(launch: Launch, { cwd, background, onOutput }: JobOptions): Promise<Job> {
  const [file, ...args] = launch.argv;
  const stdin = background ? 'pipe' : 'ignore';
  const child = spawn(file, args, { cwd, env: launch.env, detached: true, stdio: [stdin, 'pipe', 'pipe'] });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  if (groups.add(pid).size === 1) process.on('exit', killGroups);
  const reap = launch.reaper && startReaper(launch.reaper(pid));
  if (background) unref(child);
  // A process may close its input at any time. The writer sees that in `input.writable`.
  child.stdin?.on('error', () => {});
  const outputs = (['stdout', 'stderr'] as const).map((name) => {
    const decoder = new StringDecoder('utf8');
    const emit = (text: string): unknown => text && onOutput(name, text);
    child[name]!.on('data', (bytes: Buffer) => emit(decoder.write(bytes)));
    return () => emit(decoder.end());
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  const { promise: stopped, resolve: stop } = Promise.withResolvers<number | undefined>();
  child.once('exit', (code, cause) => stop(code ?? 128 + constants.signals[cause!]));

  const ended = stopped.then(async (code) => {
    killGroup(pid);
    groups.delete(pid);
    if (groups.size === 0) process.off('exit', killGroups);
    await reap?.(code === undefined ? 'killed' : 'exited');
    // On a busy machine the timer can fire with output still unread. One more turn of the event loop reads it.
    await within(DRAIN_MS, closed);
    await setImmediate();
    for (const pipe of child.stdio) pipe?.destroy();
    // A kill can come in the middle of a character, which is then left out.
    if (code !== undefined) for (const flush of outputs) flush();
    return code;
  });
  const kill = (): Promise<unknown> => {
    stop(undefined);
    return ended;
  };
  return { input: child.stdin, ended, kill };
}

/** Starts an idle job that holds a network for others, and waits until what it has printed matches `ready`. */
export async function startHolder(launch: Launch, cwd: string, ready: RegExp): Promise<{ job: Job; stdout: string }> {
  const printed = { stdout: '', stderr: '' };
  const { promise: isReady, resolve } = Promise.withResolvers<void>();
  const onOutput: JobOptions['onOutput'] = (stream, text) => {
    printed[stream] += text;
    if (ready.test(printed.stdout)) resolve();
  };
  const job = await startJob(launch, { cwd, background: true, onOutput });
  await within(HOLDER_MS, Promise.race([isReady, job.ended]));
  if (ready.test(printed.stdout)) return { job, stdout: printed.stdout };
  await job.kill();
  throw new ToolError(`The sandbox could not make a network for processes: ${startOf(printed.stderr.trim(), 500)}`);
}
