import type { SessionBase } from '../journal/entries.ts';
import { baseAfter } from '../journal/snapshot.ts';
import type { RunView } from '../journal/view.ts';
import { copyJson, textLength } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import type { StoredSummary } from './store.ts';

/** What a run takes over from its session, and how many of the runs before it the session's snapshot lacks. */
export interface LoadedBase {
  base: SessionBase | undefined;
  runsSinceSnapshot: number;
}

/** Marks a store whose sessions are not to be kept in memory. */
export const NEVER_KEPT: unique symbol = Symbol('never kept');

/** What an item takes in memory beside its text, roughly, in characters. */
const ITEM_SIZE = 200;

interface Recent extends LoadedBase {
  endedUnder: string;
  size: number;
}

/** How a runner's latest sessions ended. A next message in the same process need not read its history again. */
export class RecentSessions {
  /** Oldest first. */
  readonly #sessions = new Map<string, Recent>();
  #size = 0;

  has(session: string | undefined): boolean {
    return this.#sessions.has(session!);
  }

  /** Nothing, unless the store's latest run of the session is still the one that ended here. */
  get({ session, work }: StoredSummary): LoadedBase | undefined {
    const recent = this.#sessions.get(session!);
    return recent?.endedUnder === work?.endedUnder ? recent : undefined;
  }

  keep(view: RunView, endedUnder: string, before: SessionBase | undefined, runsSinceSnapshot: number): void {
    const { session } = view.start;
    const base = baseAfter(view);
    // The run's own items are also in its state, which the application holds.
    base.history = base.history.map((item, position) => (item === before?.history[position] ? item : copyJson(item)));
    const size = textLength(base.history) + (base.history.length + 1) * ITEM_SIZE;
    this.forget(session!);
    if (size > LIMITS.recentSessionsLength) return;
    this.#sessions.set(session!, { base, runsSinceSnapshot, endedUnder, size });
    this.#size += size;
    for (const oldest of this.#sessions.keys()) {
      if (this.#size <= LIMITS.recentSessionsLength) break;
      this.forget(oldest);
    }
  }

  forget(session: string): void {
    this.#size -= this.#sessions.get(session)?.size ?? 0;
    this.#sessions.delete(session);
  }
}
