import { TurnloopError } from '../errors.ts';
import { checkOptions, is } from '../options.ts';
import { inStore } from '../stores/lease.ts';
import type { RunStore, RunSummary } from '../stores/store.ts';
import type { Entry } from './entries.ts';
import { eventsOf, type JournalEvent } from './events.ts';
import { apply, fold } from './fold.ts';
import { summaryOf } from './journal.ts';
import { readRun } from './open.ts';

export interface FollowOptions {
  /** The `cursor` of the last event that was received. Default 0, the start. */
  cursor?: number;
  /** Keeps following through pauses and failures, until the run completes or is cancelled. */
  wait?: boolean;
  /** The wait between reads of the store. Default 200. */
  pollMs?: number;
  /** Ends the following, not the run. */
  signal?: AbortSignal;
}

/** `cursor` counts a run's events from 1, the same for every reader. */
export type FollowedEvent = JournalEvent & { cursor: number };

/** How many empty polls go by between checks that the run still exists. */
const POLLS_PER_CHECK = 10;

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    signal?.addEventListener('abort', done);
  });
}

/** The entries after `last`, which is read again to show that this is still the same run. */
async function readAfter(store: RunStore, runId: string, position: number, last: Entry): Promise<Entry[]> {
  const [known, ...fresh] = await inStore(() => store.read(runId, position - 1));
  if (known?.type === last.type && known.at === last.at) return fresh;
  throw new TurnloopError('run_not_found', `Run "${runId}" was deleted while it was being followed.`);
}

export async function* follow(
  store: RunStore,
  runId: string,
  options: FollowOptions,
): AsyncGenerator<FollowedEvent, RunSummary> {
  const rules = { cursor: is.integer(0), wait: is.boolean, pollMs: is.integer(1, 3_600_000), signal: is.object };
  const { cursor: seen = 0, wait = false, pollMs = 200, signal } = checkOptions('runs.follow', options, rules);
  const saved = await readRun(store, runId);
  // Folding it whole first reports a corrupt journal as such.
  fold(saved);
  const view = fold(saved.slice(0, 1));
  const endings = wait ? ['completed', 'cancelled'] : ['completed', 'cancelled', 'interrupted', 'failed'];
  let entries = saved.slice(1);
  let last = saved[0]!;
  for (let position = saved.length, cursor = 0, polls = 0; ; position += entries.length) {
    for (last of entries) {
      apply(view, last);
      // The view keeps these items and reads them later, so a reader gets copies.
      for (const event of eventsOf(view, last))
        if (++cursor > seen && !signal?.aborted) yield { ...structuredClone(event), cursor };
    }
    if (endings.includes(view.status) || signal?.aborted) return summaryOf(view);
    await pause(pollMs, signal);
    // The last entry may be a large result, so an idle poll leaves it out.
    const isIdle = ++polls % POLLS_PER_CHECK > 0 && (await inStore(() => store.read(runId, position))).length === 0;
    entries = isIdle ? [] : await readAfter(store, runId, position, last);
  }
}
