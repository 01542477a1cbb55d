import { type Entry, RunState, type RunStore, TurnloopError } from 'turnloop/core';
import { checkOptions, configError, type EntryOf, fold, is, type Rules } from 'turnloop/internal';
import { baseOf, type Entries, isStore, load, type SavedRun, saveNew, startOf, startOfCopy } from './saved.ts';

export interface ForkOptions {
  /** The outermost agent's turn that is to be taken again, counted from 1. */
  turn?: number;
  /** For a workflow, in place of `turn`: the name of the step that is to be taken again. */
  step?: string;
  /** Where to find the run by its id, and where the fork is saved. A run that continues a session needs it. */
  store?: RunStore;
  /** The fork's labels, besides `forkedFrom`. It inherits none, since they may say who can read it. */
  metadata?: Record<string, string>;
}

const RULES: Rules<ForkOptions> = {
  turn: is.integer(1),
  step: is.text,
  store: isStore,
  metadata: is.labels,
};

/** The entries that make up the history. Questions, decisions and starts are left behind. */
const HISTORY = new Set<Entry['type']>([
  'agent_kept',
  'input_accepted',
  'message_received',
  'correction_added',
  'outcome_settled',
  'held_joined',
  'history_edited',
  'script_started',
  'step_requested',
  'configured',
  'model_responded',
  'call_finished',
  'handed_off',
  'compacted',
]);

/** The entries that a fork began with. Any other run has none. */
export function inheritedBy(entries: Entries): Entries {
  if (!startOf(entries).queued) return [];
  const rest = entries.slice(1).filter((entry) => entry.type !== 'base_saved');
  const end = rest.findIndex((entry) => !HISTORY.has(entry.type));
  return end < 0 ? rest : rest.slice(0, end);
}

const isTurn = (entry: Entry): boolean => entry.type === 'model_responded' && !entry.withheld;

const isGrant = (entry: Entry): boolean =>
  entry.type === 'call_finished' &&
  entry.items[0]!.type === 'mcp_approval_response' &&
  entry.items[0]!.approve === true;

const survivesGrant = (entry: Entry): boolean =>
  entry.type === 'message_received' || (entry.type === 'call_finished' && !isGrant(entry));

const historyOf = (entries: Entries): Entry[] =>
  entries.filter((entry) => entry.thread === undefined && HISTORY.has(entry.type));

/** The history before a turn. A grant for a hosted MCP call acts only in the next request, so it is asked for again. */
function historyBefore(entries: Entries, turn: number): Entry[] {
  const own = historyOf(entries);
  if (turn > 1 && own.some((entry) => entry.type === 'script_started'))
    throw configError('fork: a workflow has steps, not turns. Pass "step", or turn: 1 to start it again.');
  const turns = own.flatMap((entry, index) => (isTurn(entry) ? index : []));
  const last = Math.max(1, turns.length + (fold(entries).root.state.phase === 'model' ? 1 : 0));
  if (turn > last) throw configError(`fork: this run has no turn ${turn}. Choose a turn from 1 to ${last}.`);
  if (turn === 1) return [];
  const from = turns[turn - 2]! + 1;
  const latest = own.slice(from, turns[turn - 1]);
  const kept = latest.some(isGrant) ? latest.filter(survivesGrant) : latest;
  return [...own.slice(0, from), ...kept];
}

/** The finished steps that were asked for before this one had its result, and so cannot depend on it. */
function stepsBefore(entries: Entries, step: string): Entry[] {
  const own = historyOf(entries);
  const requests = own.filter((entry) => entry.type === 'step_requested');
  const target = requests.find(({ name }) => name === step);
  if (!target) {
    const names = requests.slice(0, 20).map(({ name }) => JSON.stringify(name));
    const remedy = names.length > 0 ? `Choose one such as ${names.join(', ')}.` : 'Pass "turn" instead.';
    throw configError(`fork: this run has no step ${JSON.stringify(step)}. ${remedy}`);
  }
  const ends = new Map(own.flatMap((entry, index) => (entry.type === 'call_finished' ? [[entry.call, index]] : [])));
  const kept = new Set(
    own
      .slice(0, ends.get(target.call))
      .flatMap((it) => (it.type === 'step_requested' && it !== target && ends.has(it.call) ? it.call : [])),
  );
  return own.filter((entry) => !('call' in entry) || kept.has(entry.call!));
}

/** A fork has no inbox to take its input from. One that starts anew is given the messages that its original began with. */
function ownInput(entries: Entries, isAnew: boolean): EntryOf<'run_started'> {
  const { messages, ...start } = startOfCopy(entries);
  if (!messages || !isAnew) return start;
  const end = entries.findIndex((entry) => entry.type === 'model_responded');
  const input = entries
    .slice(0, end < 0 ? undefined : end)
    .flatMap((entry) => (entry.type === 'message_received' ? entry.items : []));
  if (input.length > 0) return { ...start, input };
  throw configError('fork: this run has no input yet, or a guardrail dropped it. Fork a run that has begun.');
}

/** The posts that an entry used up, and the work that a message cut short, were the original's. */
function detached(entry: Entry, at: number): Entry {
  if (entry.type === 'input_accepted') return { ...entry, at, posts: undefined };
  if (entry.type === 'call_finished') return { ...entry, at, signal: undefined };
  return entry.type === 'message_received' ? { ...entry, at, interrupts: undefined } : { ...entry, at };
}

/**
 * A new run with another's history up to a turn, or a workflow's up to a step. Resume it with any agent of the same
 * name, or another model: from there on it is a real run. It has no approvals, standing decisions or idempotency keys
 * of the original.
 *
 * @example
 * const result = await Runner.resume(agent, await fork(saved, { turn: 3 }), { model: 'gpt-4.1' });
 */
export async function fork(run: SavedRun, options: ForkOptions): Promise<RunState> {
  const { turn, step, store, metadata } = checkOptions('fork', options, RULES, options?.step ? [] : ['turn']);
  if (turn !== undefined && step !== undefined) throw configError('fork takes "turn" or "step". Remove one of them.');
  const entries = await load(run, store);
  const original = startOf(entries);
  if (original.conversationId) {
    const message =
      'A run with a conversationId cannot be forked: the server holds its history. Use a session instead.';
    throw new TurnloopError('unsupported_feature', message);
  }
  const base = await baseOf(entries, [], store);
  const history = step === undefined ? historyBefore(entries, turn!) : stepsBefore(entries, step);
  // A fork has its own copy of the history. Only the original session may settle its unknown outcomes.
  const ownBase: Entry[] = base ? [{ type: 'base_saved', base: { ...base, undecided: [] }, at: 0 }] : [];

  const runId = `run_${crypto.randomUUID()}`;
  const start: Entry = {
    ...ownInput(entries, history.length === 0),
    runId,
    inputDigest: undefined,
    // A session of its own, so that the original conversation goes on undisturbed.
    session: store && original.session !== undefined ? runId : undefined,
    metadata: { ...metadata, forkedFrom: original.runId },
    queued: true,
  };
  const at = Date.now();
  const forked = structuredClone([start, ...ownBase, ...history]).map((entry) => detached(entry, at));
  if (store) await saveNew(store, forked);
  return new RunState(forked);
}
