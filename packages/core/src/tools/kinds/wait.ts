import { configError } from '../../util/errors.ts';
import { checkOptions, isId, type Rule, rule } from '../../util/options.ts';

/** What a tool returns to make its call wait. Make one with `waitFor` or `sleepUntil`. */
export class WaitRequest {
  /** `nested` is a call whose agent or workflow waits for something of its own. */
  readonly until: { key: string; timeoutMs: number | undefined } | { time: number } | 'nested';

  constructor(until: WaitRequest['until']) {
    this.until = until;
  }
}

/**
 * Return this from a tool, and its call waits for `runs.signal(runId, key, value)`. The value becomes its result.
 * The run holds no process meanwhile.
 *
 * @example
 * execute: async ({ order }) => waitFor(`parcel:${await ship(order)}`, { timeoutMs: 3 * 86_400_000 })
 */
export function waitFor(key: string, options: { timeoutMs?: number } = {}): WaitRequest {
  checkOptions('waitFor', { key }, { key: isId }, ['key']);
  const { timeoutMs } = checkOptions('waitFor', options, { timeoutMs: isDuration });
  return new WaitRequest({ key, timeoutMs: timeoutMs === Infinity ? undefined : timeoutMs });
}

/** Return this from a tool, and its call waits until that time. The run holds no process meanwhile. */
export function sleepUntil(date: Date | number): WaitRequest {
  const time = date instanceof Date || typeof date === 'number' ? new Date(date).getTime() : NaN;
  if (Number.isNaN(time)) throw configError('sleepUntil needs a valid Date, or milliseconds since the epoch.');
  return new WaitRequest({ time });
}

/** Keeps a deadline within what a Date can hold. */
const MAX_WAIT_MS = 1e15;

export const isDuration: Rule = rule(
  'a number of milliseconds, 0 or more',
  (ms) => typeof ms === 'number' && ms >= 0 && (ms <= MAX_WAIT_MS || ms === Infinity),
);
