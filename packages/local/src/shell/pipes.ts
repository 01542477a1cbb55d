// Node gives a child sockets for its output, and a socket cannot be opened as /dev/stdout or /dev/stderr.
import { execFile } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface Pipe {
  reader: Socket;
  /** The descriptor for the child. Close it once the child has started. */
  writer: number;
}

function open(path: string): Pipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}

/** A pipe for each of the two output streams. Nothing where none can be made, as without a temporary folder. */
export async function outputPipes(): Promise<[Pipe, Pipe] | undefined> {
  const folder = await mkdtemp(join(tmpdir(), 'turnloop-')).catch(() => undefined);
  if (!folder) return undefined;
  const [out, err] = [join(folder, 'out'), join(folder, 'err')];
  try {
    await promisify(execFile)('mkfifo', [out, err], { env: { PATH: '/usr/bin:/bin' } });
    return [open(out), open(err)];
  } catch {
    return undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
