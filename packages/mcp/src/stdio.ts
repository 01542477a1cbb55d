import { type ChildProcess, execFile } from 'node:child_process';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import pTimeout from 'p-timeout';
import { MCP_LIMITS } from './limits.ts';
import type { McpStdioOptions } from './options.ts';
import type { Wire } from './transport.ts';

/** More than is quoted, so that a secret is hidden before the text is cut. */
const KEPT_STDERR = 4 * MCP_LIMITS.quotedLength;
const EXIT_MS = 2_000;

/** The processes below one. A launcher such as npx or a shell is the child, and the server is further down. */
async function descendantsOf(pid: number): Promise<number[]> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { timeout: EXIT_MS });
  const rows = Array.from(stdout.matchAll(/(\d+) +(\d+)/g), (row) => ({ pid: Number(row[1]), parent: Number(row[2]) }));
  const children = Map.groupBy(rows, (row) => row.parent);
  const family = new Set([pid]);
  for (const member of family) for (const child of children.get(member) ?? []) family.add(child.pid);
  return [...family].slice(1);
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself, as most do.
  }
}

/** The SDK asks a subclass for its protocol on the one process. For its own class it starts the server twice. */
class ChildTransport extends StdioClientTransport {
  onLine: ((line: string) => void) | undefined;

  override async start(): Promise<void> {
    await super.start();
    // The SDK has no public way to the text. Should this field go, large numbers are withheld rather than rounded.
    const { _process: child } = this as unknown as { _process?: ChildProcess };
    const decoder = new TextDecoder();
    let partial = '';
    child?.stdout?.prependListener('data', (chunk: Buffer) => {
      const lines = decoder.decode(chunk, { stream: true }).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      // The SDK ends a connection that sends so much.
      if (partial.length > MCP_LIMITS.messageBytes) partial = '';
      for (const line of lines) this.onLine?.(line);
    });
  }
}

export function stdioWire({ command, args = [], env = {}, cwd, onStderr }: McpStdioOptions): Wire {
  const transport = new ChildTransport({
    command,
    args: [...args],
    env: Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined)),
    cwd,
    stderr: 'pipe',
    maxBufferSize: MCP_LIMITS.messageBytes,
  });
  let stderr = '';
  (transport.stderr as Readable).setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-KEPT_STDERR);
    onStderr?.(text);
  });
  const ended = new Promise<void>((resolve) => (transport.onclose = resolve));

  // The SDK closes the input, then sends SIGTERM, then SIGKILL, but only to its own child and without waiting for
  // the last. It also closes by itself after a failed handshake, so the whole ending takes the place of its own.
  const closeChild = transport.close.bind(transport);
  async function end(): Promise<void> {
    const { pid } = transport;
    if (pid === null) return closeChild();
    const others = await descendantsOf(pid).catch(() => []);
    await closeChild();
    others.forEach(kill);
    await pTimeout(ended, { milliseconds: EXIT_MS, message: false });
  }
  let ending: Promise<void> | undefined;
  transport.close = () => (ending ??= end());

  const wire: Wire = { transport, close: () => transport.close(), stderr: () => stderr };
  transport.onLine = (line) => wire.onText?.(line);
  return wire;
}
