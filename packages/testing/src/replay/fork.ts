import { type Entry, RunState, type RunStore, TurnloopError } from 'turnloop/core';
import { checkOptions, configError, fold, is, isObject, rule, type Rules } from 'turnloop/internal';
import { earlierRuns, type Entries, isStore, load, type SavedRun, saveNew, startOf } from './saved.ts';

export interface ForkOptions {
  /** The outermost agent's turn that is to be taken again, counted from 1. */
  turn: number;
  /** Where to find the run by its id, and where the fork is saved. A run that continues a session needs it. */
  store?: RunStore;
  /** The fork's labels, besides `forkedFrom`. It inherits none, since they may say who can read it. */
  metadata?: Record<string, string>;
}

const RULES: Rules<ForkOptions> = {
  turn: is.integer(1),
  store: isStore,
  metadata: rule('an object of strings', (it) => isObject(it) && !is.strings(Object.values(it))),
};

/** The entries that make up the history. Questions, decisions and starts are left behind. */
const HISTORY = new Set<Entry['type']>([
  'input_accepted',
  'configured',
  'model_responded',
  'call_finished',
  'handed_off',
  'compacted',
]);

/** The entries that a fork began with. Any other run has none. */
export function inheritedBy(entries: Entries): Entries {
  if (!startOf(entries).queued) return [];
  const rest = entries.slice(1);
  const end = rest.findIndex((entry) => !HISTORY.has(entry.type));
  return end < 0 ? rest : rest.slice(0, end);
}

const isTurn = (entry: Entry): boolean => entry.type === 'model_responded' && !entry.withheld;

const isGrant = (entry: Entry): boolean =>
  entry.type === 'call_finished' &&
  entry.items[0]!.type === 'mcp_approval_response' &&
  entry.items[0]!.approve === true;

/** The history before a turn. A grant for a hosted MCP call acts only in the next request, so it is asked for again. */
function historyBefore(entries: Entries, turn: number): Entry[] {
  const own = entries.filter((entry) => entry.thread === undefined && HISTORY.has(entry.type));
  const turns = own.flatMap((entry, index) => (isTurn(entry) ? index : []));
  const last = Math.max(1, turns.length + (fold(entries).root.state.phase === 'model' ? 1 : 0));
  if (turn > last) throw configError(`fork: this run has no turn ${turn}. Choose a turn from 1 to ${last}.`);
  if (turn === 1) return [];
  const from = turns[turn - 2]! + 1;
  const latest = own.slice(from, turns[turn - 1]);
  const kept = latest.some(isGrant) ? latest.filter((it) => it.type === 'call_finished' && !isGrant(it)) : latest;
  return [...own.slice(0, from), ...kept];
}

/**
 * A new run with another's history up to a turn. Resume it with any agent of the same name, or another model: from
 * there on it is a real run. It has no approvals, standing decisions or idempotency keys of the original.
 */
export async function fork(run: SavedRun, options: ForkOptions): Promise<RunState> {
  const { turn, store, metadata } = checkOptions('fork', options, RULES, ['turn']);
  const entries = await load(run, store);
  const original = startOf(entries);
  if (original.conversationId) {
    const message =
      'A run with a conversationId cannot be forked: the server holds its history. Use a session instead.';
    throw new TurnloopError('unsupported_feature', message);
  }
  await earlierRuns(entries, [], store);

  const runId = `run_${crypto.randomUUID()}`;
  const start: Entry = {
    ...original,
    runId,
    inputDigest: undefined,
    // A session of its own, so that the original conversation goes on undisturbed.
    session: store && original.session !== undefined ? runId : undefined,
    metadata: { ...metadata, forkedFrom: original.runId },
    queued: true,
  };
  const at = Date.now();
  const forked = structuredClone([start, ...historyBefore(entries, turn)]).map((entry) => ({ ...entry, at }));
  if (store) await saveNew(store, forked);
  return new RunState(forked);
}
