import { once } from 'node:events';
import { startChild } from '../lib/harness.mjs';

/** Starts worker.mjs. `next(word)` waits for its next message, which must be that word. */
export async function startWorker(job) {
  const { child, ended } = startChild('service/worker.mjs', job);
  async function next(word) {
    const [message] = await Promise.race([once(child, 'message'), ended.then(({ error }) => [error ?? 'its exit'])]);
    if (message !== word) throw new Error(`Expected "${word}" from the worker, but got: ${message}`);
  }
  await next('started');
  return {
    next,
    kill() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}
