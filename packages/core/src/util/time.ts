import { onAbort } from './abort.ts';

/** The longest delay that `setTimeout` takes. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

/** Waits for `ms`, or until the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const done = (): void => {
      clearTimeout(timer);
      stop?.();
      resolve();
    };
    const timer = setTimeout(done, Math.min(ms, MAX_DELAY_MS));
    const stop = signal && onAbort(signal, done);
  });
}

/** Resolves after every pending promise callback has run, and gives timers and I/O their turn. */
export const nextTask = (): Promise<void> => new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));

/** Waits for the work, but no longer than `graceMs` after the signal aborts. */
export function withGrace<T>(work: Promise<T>, signal: AbortSignal, graceMs: number): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const giveUp = (): void => void (timer = setTimeout(() => reject(signal.reason), graceMs));
    const stop = onAbort(signal, giveUp);
    if (signal.aborted) giveUp();
    const done = (): void => {
      stop();
      clearTimeout(timer);
    };
    work.then(done, done);
    work.then(resolve, reject);
  });
}
