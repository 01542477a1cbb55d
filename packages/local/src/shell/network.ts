// One network namespace for several bubblewrap sandboxes. It has a loopback, on which they reach each other, and no more.
import { closeSync, openSync } from 'node:fs';
import { ToolError } from 'turnloop/core';
import { startHolder } from './job.ts';
import { type Confinement, findProgram } from './sandbox.ts';

interface ClosedNetwork {
  /** What to put before a program to run it in this network. */
  enter: readonly [string, ...string[]];
  close: () => void;
}

function findNsenter(confinement: Confinement): string {
  try {
    return findProgram('nsenter', confinement);
  } catch (cause) {
    throw new ToolError('Processes in a sandbox need "nsenter" on PATH. Install util-linux.', { cause });
  }
}

/** The shell prints its own pid. It has no namespace for pids, so that is the one that this process sees. */
const HOLDER = '--unshare-user --unshare-net --die-with-parent --ro-bind / / -- /bin/sh -c'.split(' ');

/**
 * Bubblewrap makes the namespaces and brings the loopback up. Open files then keep them, so that they last exactly as
 * long as this process, and no pid that could pass to another process is relied on.
 */
export async function closedNetwork(bwrap: string, confinement: Confinement): Promise<ClosedNetwork> {
  const nsenter = findNsenter(confinement);
  const { job, stdout } = await startHolder({ argv: [bwrap, ...HOLDER, 'echo $$; read -r never'], env: {} }, '/', /\n/);
  try {
    const files = ['user', 'net'].map((kind) => ({ kind, fd: openSync(`/proc/${Number(stdout)}/ns/${kind}`, 'r') }));
    const flags = files.map(({ kind, fd }) => `--${kind}=/proc/${process.pid}/fd/${fd}`);
    return {
      enter: [nsenter, ...flags, '--preserve-credentials', '--'],
      close: () => files.forEach(({ fd }) => closeSync(fd)),
    };
  } finally {
    await job.kill();
  }
}
