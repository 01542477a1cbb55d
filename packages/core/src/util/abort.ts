// A run waits on its signal several times a turn. A plain set costs a fraction of an event listener each time.
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Makes `onAbort` cheap on a signal of our own. It leaves one listener there for good. */
export function watched(signal: AbortSignal): AbortSignal {
  const callbacks = new Set<() => void>();
  watchers.set(signal, callbacks);
  signal.addEventListener('abort', () => callbacks.forEach((callback) => callback()));
  return signal;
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
