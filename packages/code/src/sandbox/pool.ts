// Sandboxes run on worker threads, so that no code can hold up the event loop, and with it leases and aborts.
import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { configError, importPeer } from 'turnloop/internal';
import type { Advance, Progress, ThreadReply, ThreadRequest } from './protocol.ts';

/** Up to this many sandboxes have a thread each. More than that share them. */
const MAX_THREADS = 8;
/** How long an unused thread is kept. The last one is kept for good. */
const IDLE_MS = 10_000;
/** Room for the WebAssembly frames of the deepest recursion that QuickJS allows. */
const STACK_MB = 32;

const threads = new Set<Thread>();
let lastId = 0;

function threadFile(): URL {
  const file = import.meta.filename && new URL(`thread${extname(import.meta.filename)}`, import.meta.url);
  if (file && existsSync(file)) return file;
  throw configError('codeTool cannot find the file of its worker thread. Mark "turnloop" as external in your bundler.');
}

class Thread {
  readonly sandboxes = new Set<number>();
  readonly running = new Map<number, PromiseWithResolvers<Progress>>();
  readonly #worker: Worker;
  #failure: Error | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor() {
    // The process's own flags, such as --input-type, are not meant for this file.
    this.#worker = new Worker(threadFile(), {
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MB },
    });
    this.#worker.on('message', ({ id, progress }: ThreadReply) => {
      this.running.get(id)?.resolve(progress);
      this.running.delete(id);
    });
    this.#worker.on('error', (error: Error) => this.#end(error));
    this.#worker.on('exit', () => this.#end(new Error('The thread of the sandbox has ended.')));
    threads.add(this);
  }

  #end(failure: Error): void {
    threads.delete(this);
    this.#failure ??= failure;
    for (const { reject } of this.running.values()) reject(this.#failure);
    this.running.clear();
  }

  #stop(): void {
    threads.delete(this);
    void this.#worker.terminate();
  }

  open(id: number): void {
    clearTimeout(this.#idleTimer);
    this.sandboxes.add(id);
    this.#worker.ref();
  }

  async advance(id: number, advance: Advance): Promise<Progress> {
    if (this.#failure) throw this.#failure;
    const reply = Promise.withResolvers<Progress>();
    this.running.set(id, reply);
    this.#worker.postMessage({ id, advance } satisfies ThreadRequest);
    return reply.promise;
  }

  close(id: number): void {
    this.sandboxes.delete(id);
    this.#worker.postMessage({ id } satisfies ThreadRequest);
    if (this.sandboxes.size > 0) return;
    if (this.running.size > 0) return this.#stop();
    this.#worker.unref();
    this.#idleTimer = setTimeout(() => threads.size > 1 && this.#stop(), IDLE_MS).unref();
  }
}

function leastBusyThread(): Thread {
  const [best] = [...threads].sort((a, b) => a.running.size - b.running.size || a.sandboxes.size - b.sandboxes.size);
  return best && (best.sandboxes.size === 0 || threads.size >= MAX_THREADS) ? best : new Thread();
}

export interface Sandbox {
  /** One at a time. */
  advance(advance: Advance): Promise<Progress>;
  close(): void;
}

export function openSandbox(): Sandbox {
  const id = ++lastId;
  const thread = leastBusyThread();
  thread.open(id);
  return {
    // It is the thread that imports QuickJS, so a missing package shows as its failure.
    advance: (advance) => importPeer('codeTool', 'quickjs-emscripten', () => thread.advance(id, advance)),
    close: () => thread.close(id),
  };
}
