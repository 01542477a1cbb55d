import { onAbort } from 'turnloop/internal';

export const DEFAULT_RETRIES = 2;
export const FIRST_DELAY_MS = 500;

/** Waits before another try, twice as long each time up to `maxMs`. An abort ends the wait, and throws. */
export async function backOff(tries: number, firstMs: number, maxMs: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(end, Math.min(Math.max(firstMs, 1) * 2 ** tries, maxMs));
    const stopListening = onAbort(signal, end);
  });
  signal.throwIfAborted();
}
