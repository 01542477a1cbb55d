// The fold from entries to a view. It has no I/O, clock, randomness or user code.
import { messageOf, TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { answerOf } from '../wire/answers.ts';
import { isLocalCall, keyOfCall } from '../wire/calls.ts';
import { type Item, runtimeNote } from '../wire/items.ts';
import { addRequest, noUsage } from '../wire/usage.ts';
import {
  type Entry,
  type EntryOf,
  FORMAT_VERSION,
  FROM_OUTSIDE,
  FROM_SUMMARY,
  type LoadedTool,
  type SessionBase,
  type Spending,
} from './entries.ts';
import {
  addCall,
  callOf,
  closeWaits,
  expect,
  onDecided,
  onFinished,
  onInterrupted,
  onStarted,
  onWaiting,
  onWithdrawn,
  setOpenRequest,
} from './fold-calls.ts';
import { addToHistory, applyEdit, authoredHeld, noteLoaded, replaceHistory } from './history.ts';
import { readEntry } from './read.ts';
import type { RunView, Thread } from './view.ts';

/** With no prototype, an engine keeps it as a hash table instead of making a new class for each id. */
const byId = <T>(): Record<string, T> => Object.create(null) as Record<string, T>;

const newThread = (id: string | undefined, agent: string, input: Item[]): Thread => ({
  id,
  state: { phase: 'input' },
  agent,
  input,
  history: [],
  authors: [],
  held: [],
  newItems: [],
  seen: 0,
  loaded: [],
  turns: 0,
  agentTurns: 0,
  contextTokens: 0,
  instructions: '',
  tools: [],
  model: '',
  origin: '',
  // A field that is added later would change the object's class, and undo what the engine has compiled for it.
  uncheckedFrom: undefined,
  pendingResponse: undefined,
  openRequest: undefined,
  lastResponseId: undefined,
  answer: undefined,
});

/** The view of a run that has only started. `base` is what it takes over from its session. */
export function begin(start: EntryOf<'run_started'>, base?: SessionBase): RunView {
  const root = newThread(undefined, start.agent, start.input);
  if (base) {
    const { history, authors, loaded, seen, contextTokens } = base;
    Object.assign(root, { history: [...history], authors: [...authors], loaded: [...loaded], seen, contextTokens });
  }
  return {
    start,
    status: start.queued ? 'ready' : 'running',
    updatedAt: start.at,
    length: 1,
    root,
    threads: byId(),
    calls: byId(),
    waits: byId(),
    decided: byId(),
    standing: byId(),
    earlier: base?.undecided ?? [],
    untold: [],
    previousAgent: base?.agent,
    isPreempted: false,
    usage: noUsage(),
    models: [],
    cost: 0,
    toolCalls: 0,
    steps: 0,
    unsafeCalls: 0,
    openRequests: 0,
    maxTurns: start.maxTurns,
    budget: start.budget,
    driver: start.driver,
    resumedAt: start.at,
    attempts: 0,
    announced: [...(base?.announced ?? [])],
  };
}

/** The base that pruning saved in a journal, which stands for the runs before it. */
export const savedBaseOf = (entries: readonly Entry[]): SessionBase | undefined =>
  entries.findLast((entry) => entry?.type === 'base_saved')?.base;

function asCorruption(error: unknown, position: number): TurnloopError {
  if (error instanceof TurnloopError) return error;
  const message = `The saved run is corrupt at entry ${position}: ${messageOf(error)}. Restore an unchanged copy.`;
  return new TurnloopError('invalid_state', message, { cause: error });
}

/** Applies an entry that was saved, and so may be old or damaged. */
export function applySaved(view: RunView, entry: Entry): void {
  const position = view.length;
  try {
    apply(view, readEntry(entry));
  } catch (error) {
    throw asCorruption(error, position);
  }
}

export function fold(entries: readonly Entry[], base?: SessionBase): RunView {
  let view: RunView;
  try {
    const start = readEntry(entries[0]);
    expect(start.type === 'run_started', 'it does not begin with the start of a run');
    expect(start.version === 1 || start.version === FORMAT_VERSION, 'it has no version');
    view = begin(start, savedBaseOf(entries) ?? base);
  } catch (error) {
    throw asCorruption(error, 0);
  }
  while (view.length < entries.length) applySaved(view, entries[view.length]!);
  return view;
}

export function threadOf(view: RunView, entry: Entry): Thread {
  const thread = entry.thread === undefined ? view.root : own(view.threads, entry.thread);
  expect(thread, 'it names an agent that never started');
  return thread;
}

export function apply(view: RunView, entry: Entry): void {
  view.length++;
  if (entry.type === 'base_saved') return;
  view.updatedAt = entry.at;
  if (entry.type === 'agent_started') {
    view.threads[callOf(view, entry.thread).id] = newThread(entry.thread, entry.agent, entry.input);
    return;
  }
  const thread = threadOf(view, entry);
  switch (entry.type) {
    case 'model_responded':
      return onResponded(view, thread, entry);
    case 'step_requested':
      return onStepRequested(view, thread, entry);
    case 'interrupted':
      return onInterrupted(view, thread, entry);
    case 'decided':
      return onDecided(view, entry);
    case 'call_started':
      return onStarted(view, callOf(view, entry.call), entry);
    case 'call_withdrawn':
      return onWithdrawn(view, callOf(view, entry.call));
    case 'call_waiting':
      return onWaiting(view, callOf(view, entry.call), entry);
    case 'call_finished':
      return onFinished(view, callOf(view, entry.call), entry);
    case 'summary_written':
      thread.summaryProgress = entry.progress;
      return spend(view, entry.model, entry);
    case 'attempt_discarded':
      return spend(view, entry.model, entry);
    default:
      applyToRun(view, entry);
      applyToThread(view, thread, entry);
  }
}

function applyToRun(view: RunView, entry: Entry): void {
  switch (entry.type) {
    case 'run_started':
      return expect(false, 'the run starts twice');
    case 'run_resumed':
      view.status = 'running';
      view.root.contentRefused = false;
      view.ending = undefined;
      view.resumedAt = entry.at;
      if (!entry.attempt) view.block = undefined;
      view.attempts = entry.attempt ? view.attempts + 1 : 0;
      view.driver = entry.driver ?? view.driver;
      return;
    case 'run_paused':
      view.status = 'interrupted';
      view.failedCalls = undefined;
      view.attempts = 0;
      view.announcing = entry.announce && { at: entry.at, failures: view.announcing?.failures ?? 0 };
      return;
    case 'run_released':
      view.status = 'ready';
      view.attempts = Math.max(0, view.attempts - 1);
      return;
    case 'run_failed':
      view.status = 'failed';
      view.failedCalls = entry.calls ?? view.failedCalls;
      view.ending = entry;
      view.block = undefined;
      view.root.contentRefused = entry.attachmentsRefused ? 'attachments' : (entry.contentRefused ?? false);
      if (own(view.decided, view.budgetQuestion)?.decision.decision === 'reject') view.budgetQuestion = undefined;
      return;
    case 'run_cancelled':
      // A second one only adds who asked and why.
      if (view.ending?.type === 'run_cancelled')
        return void (view.ending = { ...entry, undecided: view.ending.undecided });
      expect(
        entry.undecided?.every((id) => own(view.waits, id)?.kind === 'question'),
        'it keeps a question that is not open',
      );
      view.status = 'cancelled';
      view.ending = entry;
      for (const id in view.waits) if (!entry.undecided!.includes(id)) delete view.waits[id];
      return;
    case 'guardrail_checked':
      // Input is checked again on a resume, and a call that started early may never enter the journal.
      if (
        entry.verdict === 'block' &&
        entry.stage !== 'input' &&
        (entry.call === undefined || entry.call in view.calls)
      )
        view.block = { name: entry.name, stage: entry.stage };
      return;
    case 'limits_set':
      view.maxTurns = entry.maxTurns ?? view.maxTurns;
      if (!entry.budget) return;
      view.budget = { ...view.budget, ...entry.budget };
      if (view.budgetQuestion) delete view.waits[view.budgetQuestion];
      view.budgetQuestion = undefined;
      if (view.status === 'interrupted') view.status = 'ready';
      return;
    case 'announced':
      view.announced.push(...entry.ids);
      view.announcing = entry.retryAt
        ? { at: entry.retryAt, failures: (view.announcing?.failures ?? 0) + 1 }
        : undefined;
      return;
    default:
  }
}

function applyToThread(view: RunView, thread: Thread, entry: Entry): void {
  const { state } = thread;
  switch (entry.type) {
    case 'agent_kept':
      thread.agent = entry.agent;
      return;
    case 'input_accepted':
      expect(state.phase === 'input', 'input is accepted twice');
      if (entry.unchecked) thread.uncheckedFrom = thread.history.length;
      thread.input = entry.replacement ?? thread.input;
      for (const item of thread.input) if (!item.workflow_input) addToHistory(thread, item, FROM_OUTSIDE);
      thread.state = { phase: 'model' };
      return;
    case 'message_received':
      for (const item of entry.items) thread.held.push({ item, kind: 'message' });
      if (entry.interrupts) view.isPreempted = true;
      return;
    case 'correction_added':
      return void thread.held.push({ item: runtimeNote(entry.text), kind: 'correction' });
    case 'outcome_settled': {
      const outcome = view.earlier.find(({ interruption }) => interruption.id === entry.id);
      if (outcome && state.phase === 'script') view.untold.push({ outcome, text: entry.text });
      view.earlier = view.earlier.filter((it) => it !== outcome);
      return void thread.held.push({ item: runtimeNote(entry.text), kind: 'note' });
    }
    case 'held_joined':
      expect(state.phase === 'model' || state.phase === 'ending', 'messages join out of turn');
      for (const held of thread.held.splice(0)) addToHistory(thread, ...authoredHeld(held));
      thread.state = { phase: 'model' };
      thread.pendingResponse = undefined;
      if (thread === view.root) view.isPreempted = false;
      return;
    case 'configured':
      thread.instructions = entry.instructions ?? thread.instructions;
      thread.tools = entry.tools ?? thread.tools;
      return;
    case 'request_started':
    case 'request_refused':
      return setOpenRequest(view, thread, entry.type === 'request_started' ? {} : undefined);
    case 'response_pending':
      thread.pendingResponse =
        entry.id == null ? undefined : { id: entry.id, origin: entry.origin, model: entry.model };
      return;
    case 'script_started':
      expect(state.phase === 'input' || state.phase === 'model', 'code starts out of turn');
      thread.input = entry.inputWithDefaults ?? thread.input;
      thread.state = { phase: 'script', steps: byId(), finished: [], startedAt: entry.at };
      return;
    case 'handed_off':
      expect(state.phase === 'handoff', 'a handoff was not asked for');
      if (entry.history) replaceHistory(thread, applyEdit(thread, entry.history));
      Object.assign(thread, { agent: state.to, agentTurns: 0, handedOffBy: state.call, state: { phase: 'model' } });
      return;
    case 'history_edited':
      return replaceHistory(thread, applyEdit(thread, entry.history));
    case 'compacted':
      replaceHistory(
        thread,
        applyEdit(thread, entry.history).toSpliced(entry.position ?? 0, 0, [entry.summary, FROM_SUMMARY]),
      );
      thread.newItems.push(entry.summary);
      thread.uncheckedFrom = thread.pendingResponse = undefined;
      return;
    case 'answered':
      expect(
        state.phase === 'model' ? thread.turns > 0 : state.phase === 'script' || state.phase === 'ending',
        'an answer has no response',
      );
      if (state.phase === 'script') closeWaits(view, thread);
      if (state.phase !== 'model') thread.answer = undefined;
      thread.state = { phase: 'done', output: entry.output };
      if (thread !== view.root) return;
      view.status = 'completed';
      view.waits = {};
      return;
    default:
  }
}

function spend(view: RunView, model: string, { usage, cost }: Spending): void {
  expect(Number.isFinite(usage.inputTokens + usage.outputTokens), 'its usage is not numeric');
  let spent = view.models.find((it) => it.model === model);
  if (!spent) view.models.push((spent = { model, usage: noUsage(), unpriced: noUsage() }));
  addRequest(view.usage, usage);
  addRequest(spent.usage, usage);
  if (typeof cost === 'number') view.cost += cost;
  else addRequest(spent.unpriced, usage);
}

const loadedToolOf = ({ loaded }: Thread, key: string): LoadedTool | undefined => loaded.find((it) => it.key === key);

function onResponded(view: RunView, thread: Thread, entry: EntryOf<'model_responded'>): void {
  expect(thread.state.phase === 'model', 'a response comes out of turn');
  const { items, usage, calls: ids, handoffs } = entry;
  thread.model = entry.model ?? thread.model;
  thread.origin = entry.origin ?? thread.origin;
  spend(view, thread.model, entry);
  const calls: string[] = [];
  for (const item of items) {
    const position = thread.newItems.push(item) - 1;
    // A call is judged by what was loaded when the model wrote it, even if the response also compacts.
    if (item.tools) noteLoaded(thread, item);
    if (!isLocalCall(item, items)) continue;
    const id = ids?.[calls.length] as string;
    const tool = thread.loaded.length > 0 ? loadedToolOf(thread, keyOfCall(item)) : undefined;
    const asker = { kind: handoffs?.includes(id) ? ('handoff' as const) : ('model' as const), position };
    addCall(view, {
      id,
      thread: thread.id,
      item,
      state: { phase: 'proposed' },
      asker,
      loaded: tool && { search: tool.search },
      attempts: 0,
      mayAct: false,
      arguments: undefined,
      rewritten: undefined,
    });
    calls.push(id);
  }
  for (const item of items) addToHistory(thread, item, thread.origin);
  thread.turns++;
  thread.contextTokens = usage.inputTokens + usage.outputTokens;
  thread.uncheckedFrom = thread.pendingResponse = undefined;
  setOpenRequest(view, thread, undefined);
  // A conversation keeps a withheld response, whereas a chain of response ids can go around it.
  if (!entry.withheld || view.start.conversationId) thread.seen = thread.history.length;
  if (entry.withheld) return;
  view.attempts = 0;
  thread.agentTurns++;
  thread.lastResponseId = entry.responseId;
  thread.answer = answerOf(items);
  if (calls.length > 0) thread.state = { phase: 'tools', calls, open: calls.length };
}

function onStepRequested(
  view: RunView,
  thread: Thread,
  { call: id, name, kind, item }: EntryOf<'step_requested'>,
): void {
  expect(thread.state.phase === 'script' && !thread.state.steps[`#${name}`], 'a step comes out of turn');
  addCall(view, { id, thread: thread.id, item, state: { phase: 'proposed' }, asker: { kind, name }, attempts: 0 });
  thread.state.steps[`#${name}`] = id;
  view.steps++;
}
