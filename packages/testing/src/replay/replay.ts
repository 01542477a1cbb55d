import {
  type Agent,
  type Entry,
  memoryStore,
  Runner,
  type RunnerOptions,
  type RunState,
  type RunStore,
  TurnloopError,
} from 'turnloop/core';
import { checkOptions, configError, fold, is, rule, type Rules, stepNameOf } from 'turnloop/internal';
import { clip, diff, printable } from './diff.ts';
import { inheritedBy } from './fork.ts';
import { Outline, type Step } from './outline.ts';
import { absentModel, isEndOfRecording, playerOptions } from './player.ts';
import { baseOf, type Entries, isStore, load, type SavedRun, saveNew, startOfCopy } from './saved.ts';
import { StepOrder } from './step-order.ts';

/** The guardrails are those of the runner that made the recording. */
export interface ReplayOptions<Context = unknown> extends Pick<RunnerOptions, 'inputGuardrails' | 'outputGuardrails'> {
  /** For instructions, guardrails and predicates. A journal never holds it. */
  context?: Context;
  /** Where to find the run by its id, and the earlier runs of its session. It is only read. */
  store?: RunStore;
  /** The earlier runs of its session, in any order, when there is no store. */
  earlier?: readonly SavedRun[];
  /** What may differ from the recording: the text of the instructions, or the list of tools on offer. */
  ignore?: readonly ('instructions' | 'tools')[];
  signal?: AbortSignal;
}

export interface ReplayResult<Output = string> {
  /** What today's code made of the recorded answer, if the run got that far. */
  finalOutput: Output | undefined;
  /** The replay's own journal. */
  state: RunState;
}

const RULES: Rules<ReplayOptions> = {
  context: is.anything,
  store: isStore,
  earlier: is.list,
  ignore: rule(
    'a list of "instructions" and "tools"',
    (it) => Array.isArray(it) && it.every((topic) => topic === 'instructions' || topic === 'tools'),
  ),
  signal: is.object,
  inputGuardrails: is.list,
  outputGuardrails: is.list,
};

const NEVER = '(this does not happen)';

function matches({ lines, compare }: Step, now: Step | undefined): boolean {
  if (!now || (compare === 'all' && now.lines.length !== lines.length)) return false;
  return lines.every((line, index) => line === now.lines[index]);
}

function explain(name: string, step: Step, now: Step | undefined, failure: TurnloopError | undefined): string {
  return [
    `The replay diverged at ${printable(name)}.`,
    '',
    '--- recorded',
    '+++ now',
    ...diff(step.lines, now?.lines ?? [NEVER]),
    ...(step.detail ? ['', `Recorded: ${clip(step.detail)}`] : []),
    ...(now?.detail ? ['', `Now: ${clip(now.detail)}`] : []),
    ...(failure ? ['', `The replay ended with: ${clip(failure.message)}`] : []),
    '',
    step.topic
      ? `If this change is meant, record the run again, or pass ignore: ['${step.topic}'].`
      : 'If this change is meant, record the run again.',
  ].join('\n');
}

/** A store for the replay alone, which shows each entry as it is saved. */
async function scratchStore(opening: Entries, onEntry: (entry: Entry) => void): Promise<RunStore> {
  const store = memoryStore();
  await saveNew(store, opening);
  return {
    ...store,
    async append(lease, batch) {
      const status = await store.append(lease, batch);
      if (status !== 'lost') for (const entry of structuredClone(batch.entries)) onEntry(entry);
      return status;
    },
  };
}

/** A step that today's code asks for, though the recording went as far as it could without it. */
function addedStep(recorded: Outline, played: Outline): string | undefined {
  const { status } = recorded.view;
  if (status !== 'completed' && status !== 'interrupted') return undefined;
  for (const [name, call] of played.calls) {
    const owner = recorded.calls.get(played.ownerOf(call)!);
    const wasCutShort = owner?.state.phase === 'finished' ? owner.state.status !== 'completed' : owner?.attempts === 0;
    if (stepNameOf(call) !== undefined && !recorded.calls.has(name) && !wasCutShort) return name;
  }
  return undefined;
}

/**
 * Plays a saved run's model replies, tool results and decisions against today's agent. No model is asked and no tool
 * is run. It fails with `replay_diverged` at the first step that the agent now takes differently.
 *
 * @example
 * const { finalOutput } = await replay(agent, readFileSync('refund-17.json', 'utf8'));
 */
export async function replay<Context, Output>(
  agent: Agent<Context, Output>,
  run: SavedRun,
  options: ReplayOptions<NoInfer<Context>> = {},
): Promise<ReplayResult<Output>> {
  const { context, store, earlier = [], ignore = [], signal, ...guardrails } = checkOptions('replay', options, RULES);
  if (typeof agent?.find !== 'function') throw configError('replay needs a built agent, and then the saved run.');
  const entries = await load(run, store);
  const base = await baseOf(entries, await Promise.all(earlier.map((it) => load(it, undefined))), store);
  // Folding it whole first reports a corrupt journal as such.
  fold(entries);
  const inherited = inheritedBy(entries);
  const recorded = new Outline([entries[0]!, ...inherited], base);
  const rest = entries.filter((entry) => entry.type !== 'base_saved').slice(1 + inherited.length);
  for (const entry of rest) recorded.add(entry);

  // Limits belong to the caller and not to the agent, and the recording ends by itself.
  const start = { ...startOfCopy(entries), agent: agent.name, budget: undefined, maxTurns: Number.MAX_SAFE_INTEGER };
  // A default in a workflow's input, such as a new id, may differ each time that it is filled in.
  if (rest.some((entry) => entry.type === 'script_started' && entry.thread === undefined && entry.inputWithDefaults))
    start.input = recorded.view.root.input;
  // Without the session's unknown outcomes, no tool's `reconcile` is asked about them.
  const ownBase: Entry[] = base ? [{ type: 'base_saved', base: { ...base, undecided: [] }, at: start.at }] : [];
  const played = new Outline([start, ...inherited], base);
  const order = new StepOrder(recorded, played);
  const scratch = await scratchStore([start, ...ownBase, ...inherited], (entry) => {
    played.add(entry);
    order.onEntry(entry);
  });
  const runner = new Runner({ store: scratch, provider: () => absentModel, ...guardrails });
  const sendMessages = async (turn: string): Promise<void> => {
    for (const { id, items } of recorded.messages.get(turn) ?? [])
      if (!inherited.some((entry) => entry.type === 'message_received' && entry.id === id))
        await runner.runs.send(start.session!, items, { agent, id });
  };
  await sendMessages(played.turnName(undefined));
  let finalOutput: Output | undefined;
  let failure: TurnloopError | undefined;
  try {
    const live = { ...playerOptions(recorded, played, order, sendMessages), context, signal };
    ({ finalOutput } = await runner.resume(agent as Agent<unknown, Output>, start.runId, live));
  } catch (error) {
    if (!(error instanceof TurnloopError) || !error.state || signal?.aborted) throw error;
    if (!isEndOfRecording(error)) failure = error;
  } finally {
    order.close();
  }

  const state = await runner.runs.state(start.runId);
  const added = addedStep(recorded, played);
  for (const [name, step] of recorded.steps) {
    const now = played.steps.get(name);
    if (step.compare === 'nothing' || ignore.includes(step.topic!) || matches(step, now)) continue;
    // The code is held at a step that has no recording, so what is missing after it follows from that.
    if (added && !now) break;
    throw new TurnloopError('replay_diverged', explain(name, step, now, failure), { cause: failure });
  }
  if (added) {
    const message = explain(added, { lines: [NEVER], compare: 'all' }, played.steps.get(`${added}, kind`), failure);
    throw new TurnloopError('replay_diverged', message, { cause: failure });
  }
  // An answer that a guardrail replaced is not compared, but there must still be one.
  if (recorded.view.status === 'completed' && played.view.status !== 'completed') {
    const message = explain('the end', { lines: ['the run completes'], compare: 'all' }, undefined, failure);
    throw new TurnloopError('replay_diverged', message, { cause: failure });
  }
  return { finalOutput, state };
}
