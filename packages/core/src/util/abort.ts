import { Attached } from './attached.ts';

// A run waits on its signal several times a turn. A plain set costs a fraction of an event listener each time.
const watchers = new Attached<AbortSignal, Set<() => void>>();

/** An abort controller on whose signal `onAbort` is cheap. */
export class WatchedController {
  readonly #controller = new AbortController();
  readonly #callbacks = new Set<() => void>();
  readonly signal: AbortSignal = this.#controller.signal;

  constructor() {
    watchers.set(this.signal, this.#callbacks);
  }

  abort(reason?: unknown): void {
    if (this.signal.aborted) return;
    this.#controller.abort(reason);
    for (const callback of this.#callbacks) callback();
  }
}

/** Gives a function that stops the listening. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const callbacks = watchers.get(signal);
  if (callbacks) {
    callbacks.add(callback);
    return () => callbacks.delete(callback);
  }
  signal.addEventListener('abort', callback);
  return () => signal.removeEventListener('abort', callback);
}

/** Stops waiting when the signal aborts, whether or not the work heeds it. */
export const untilAborted = <T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> =>
  new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      stop();
      reject(error);
    };
    const stop = onAbort(signal, () => fail(signal.reason));
    if (signal.aborted) fail(signal.reason);
    work.then((value) => {
      stop();
      resolve(value);
    }, fail);
  });
