// Where a replay or a fork finds its journals, and how it puts one in a store.
import { type Entry, Runner, RunState, type RunStore, type SessionBase, TurnloopError } from 'turnloop/core';
import { baseAfter, configError, type EntryOf, fold, isObject, leaseKeyOf, rule, type Rule } from 'turnloop/internal';
import { savedBaseOf, storedSummaryOf } from 'turnloop/internal';

/** A string is a run's id when there is a store, and otherwise the text of a state. It is never guessed at. */
export type SavedRun = RunState | string;
export type Entries = readonly Entry[];

export const isStore: Rule = rule('a store', (it) => isObject(it) && typeof it.append === 'function');

export const startOf = (entries: Entries): EntryOf<'run_started'> => entries[0] as EntryOf<'run_started'>;

export async function load(run: SavedRun, store: RunStore | undefined): Promise<Entries> {
  if (run instanceof RunState) return run.entries;
  if (typeof run !== 'string')
    throw configError('A saved run is a RunState, the text of one, or a run id together with "store".');
  return (store ? await new Runner({ store }).runs.state(run) : RunState.fromString(run)).entries;
}

const previousRunOf = (entries: Entries): string | undefined =>
  savedBaseOf(entries) ? undefined : startOf(entries).after;

/** What a run took over from the earlier runs of its session. */
export async function baseOf(
  entries: Entries,
  given: readonly Entries[],
  store: RunStore | undefined,
): Promise<SessionBase | undefined> {
  const byId = new Map(given.map((run) => [startOf(run).runId, run]));
  const chain = new Map<string, Entries>();
  for (let after = previousRunOf(entries); after !== undefined && !chain.has(after);) {
    const run = byId.get(after) ?? (store && (await load(after, store)));
    if (!run) {
      const message = `This run continues run "${after}" of its session. Pass the "store" that has it, or, to replay, the session's saved runs as "earlier".`;
      throw new TurnloopError('run_not_found', message);
    }
    chain.set(after, run);
    after = previousRunOf(run);
  }
  return [...chain.values()].reduceRight((base, run) => baseAfter(fold(run, base)), savedBaseOf(entries));
}

/** The first entry for a copy of a run. An input that came through the inbox is in a later entry, and is put back. */
export function startOfCopy(entries: Entries): EntryOf<'run_started'> {
  const start = { ...startOf(entries), driver: undefined };
  const accepted = entries.find((entry): entry is EntryOf<'input_accepted'> => entry.type === 'input_accepted');
  return start.messages && accepted?.replacement
    ? { ...start, input: accepted.replacement, messages: undefined }
    : start;
}

export async function saveNew(store: RunStore, entries: Entries): Promise<void> {
  const summary = storedSummaryOf(fold(entries));
  const key = leaseKeyOf(summary);
  const lease = { key, owner: crypto.randomUUID(), ms: 60_000 };
  try {
    if ((await store.acquire(lease)) && (await store.append(lease, { position: 0, entries, summary })) !== 'lost')
      return;
    throw new TurnloopError('run_exists', `Run "${summary.runId}" already exists. Choose a new runId.`);
  } finally {
    await store.release(lease);
  }
}
