// Code mode runs its sandboxes on real threads. Here they get one request at a time, and time stops until it is answered.
import { Worker } from 'node:worker_threads';
import { actAs, type Clock, OUTSIDE } from './clock.ts';

/** A request with nothing to `advance` closes the sandbox, and has no answer. */
interface Request {
  id: number;
  advance?: unknown;
}

export function paceThreads(clock: Clock): Disposable {
  const post = Reflect.get(Worker.prototype, 'postMessage');
  const terminate = Reflect.get(Worker.prototype, 'terminate');
  const ended = new WeakSet<Worker>();
  const sandboxes = new Map<number, Worker>();

  async function exchange(thread: Worker, request: Request): Promise<void> {
    if (ended.has(thread)) return;
    post.call(thread, request);
    if (!request.advance) return void sandboxes.delete(request.id);
    sandboxes.set(request.id, thread);
    thread.ref();
    await new Promise<void>((resolve) => {
      const done = (): void => (thread.off('message', done).off('exit', done), resolve());
      thread.on('message', done).on('exit', done);
    });
    thread.unref();
  }

  clock.replace(Worker.prototype, {
    postMessage(this: Worker, request: Request) {
      actAs({ owner: OUTSIDE }, () => setImmediate(() => void clock.during(() => exchange(this, request))));
    },
    terminate(this: Worker) {
      ended.add(this);
      return terminate.call(this);
    },
  });
  return {
    // A process that was killed never closed its sandboxes.
    [Symbol.dispose]() {
      for (const [id, thread] of sandboxes) void exchange(thread, { id });
    },
  };
}
