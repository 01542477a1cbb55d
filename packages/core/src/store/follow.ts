import type { Entry } from '../journal/entries.ts';
import { eventsOf, type JournalEvent } from '../journal/events.ts';
import { applySaved, fold } from '../journal/fold.ts';
import { isEnded, type RunView } from '../journal/view.ts';
import { TurnloopError } from '../util/errors.ts';
import { copyJson, mapStrings } from '../util/json.ts';
import { checkOptions, is } from '../util/options.ts';
import { Slots } from '../util/slots.ts';
import { sleep } from '../util/time.ts';
import { isCall } from '../wire/calls.ts';
import { PAYLOAD_LENGTH } from './payloads.ts';
import { inStore, readRun, type RunStore, type RunSummary } from './store.ts';
import { summaryOf } from './summary.ts';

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

/** Followers of one store take turns to read, so that many do not hold a large journal at once. */
const readers = new WeakMap<RunStore, Slots>();

/** A follower's view needs calls whole, for the events about them. Other long strings it need not keep. */
function withoutPayloads(entry: Entry): Entry {
  const shorten = <T>(value: T): T => mapStrings(value, (text) => (text.length < PAYLOAD_LENGTH ? text : ''));
  if (entry?.type !== 'model_responded')
    return ['step_requested', 'interrupted'].includes(entry?.type) ? entry : shorten(entry);
  return Array.isArray(entry.items)
    ? { ...entry, items: entry.items.map((it) => (it && isCall(it) ? it : shorten(it))) }
    : entry;
}

/** One reader's place in a run. */
class Follower {
  view: RunView | undefined;
  #cursor = 0;
  #last: { type: string; at: number } | undefined;

  /** The events after `seen` of the entries that are new. The last one is read again, to show that the run is the same. */
  async read(store: RunStore, runId: string, seen: number): Promise<FollowedEvent[]> {
    const { view } = this;
    const entries = await (view ? inStore(() => store.read(runId, view.length - 1)) : readRun(store, runId));
    if (view && (entries[0]?.type !== this.#last!.type || entries[0].at !== this.#last!.at))
      throw new TurnloopError('run_not_found', `Run "${runId}" was deleted while it was being followed.`);
    this.view ??= fold([withoutPayloads(entries[0]!)]);
    const events: FollowedEvent[] = [];
    for (const entry of entries.slice(1)) {
      applySaved(this.view, withoutPayloads(entry));
      // The view keeps these items and reads them later, so a reader gets copies.
      for (const event of eventsOf(this.view, entry))
        if (++this.#cursor > seen) events.push({ ...copyJson(event), cursor: this.#cursor });
    }
    this.#last = { type: entries.at(-1)!.type, at: entries.at(-1)!.at };
    return events;
  }
}

export async function* follow(
  store: RunStore,
  runId: string,
  options: FollowOptions,
): AsyncGenerator<FollowedEvent, RunSummary> {
  const rules = { cursor: is.integer(0), wait: is.boolean, pollMs: is.integer(1, 3_600_000), signal: is.object };
  const { cursor: seen = 0, wait = false, pollMs = 200, signal } = checkOptions('runs.follow', options, rules);
  const slots = readers.get(store) ?? readers.set(store, new Slots(4)).get(store)!;
  const follower = new Follower();
  for (let polls = 0; ; polls++) {
    // The last entry may be a large result, so an idle poll leaves it out.
    const mayBeIdle = polls % POLLS_PER_CHECK > 0;
    const events = await slots.use(async () =>
      mayBeIdle && (await inStore(() => store.read(runId, follower.view!.length))).length === 0
        ? []
        : follower.read(store, runId, seen),
    );
    for (events.reverse(); events.length > 0 && !signal?.aborted;) yield events.pop()!;
    const { status } = follower.view!;
    if (isEnded(status) || (!wait && (status === 'interrupted' || status === 'failed')) || signal?.aborted)
      return summaryOf(follower.view!);
    await sleep(pollMs, signal);
  }
}
