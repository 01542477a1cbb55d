// The fold from entries to a view. It has no I/O, clock, randomness or user code.
import { messageOf, TurnloopError } from '../errors.ts';
import { answerOf } from '../items.ts';
import type { TokenUsage } from '../model/model.ts';
import { isCall, isServerCall, keyOfCall } from '../tools/calls.ts';
import { type Entry, type EntryOf, FORMAT_VERSION } from './entries.ts';
import { callOf, decided, expect, finished, interrupted, started, withdraw, withdrawn } from './fold-calls.ts';
import { applyEdit, extend, isSettled, noteLoaded, replaceHistory, settledHistory } from './history.ts';
import { checkShape } from './shapes.ts';
import { newCall, newThread, noUsage, type RunView, type Thread } from './view.ts';

export function checkVersion(version: unknown): void {
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new TurnloopError(
      'newer_format',
      `This run was saved in format version ${version}, which is newer than this turnloop reads (${FORMAT_VERSION}). Upgrade turnloop.`,
    );
  }
}

/** `previous` is the view of the run before this one in its session. The new view takes its history over. */
export function begin(start: EntryOf<'run_started'>, previous?: RunView): RunView {
  const root = newThread(undefined, start.agent, start.input);
  if (previous) {
    if (isSettled(previous.root)) Object.assign(root, { history: previous.root.history, loaded: previous.root.loaded });
    else replaceHistory(root, settledHistory(previous.root));
    root.seen = Math.min(previous.root.seen, root.history.length);
    root.contextTokens = previous.root.contextTokens;
  }
  return {
    start,
    status: start.queued ? 'ready' : 'running',
    updatedAt: start.at,
    root,
    calls: new Map(),
    questions: new Map(),
    pending: new Map(),
    budgetQuestion: undefined,
    standing: new Map(),
    origins: previous?.origins ?? new Map(),
    usage: noUsage(),
    usageByModel: new Map(),
    toolCalls: 0,
    maxTurns: start.maxTurns,
    budget: start.budget,
    ending: undefined,
  };
}

/** Folds saved entries, which may be damaged. */
export function fold(entries: readonly Entry[], previous?: RunView): RunView {
  let position = 0;
  try {
    const [start] = entries;
    expect(start?.type === 'run_started', 'it does not begin with the start of a run');
    checkVersion(start.version);
    expect(start.version === FORMAT_VERSION, 'it has no version');
    checkShape(start);
    const view = begin(start, previous);
    while (++position < entries.length) {
      checkShape(entries[position]);
      apply(view, entries[position]!);
    }
    return view;
  } catch (error) {
    if (error instanceof TurnloopError) throw error;
    const message = `The saved run is corrupt at entry ${position}: ${messageOf(error)}. Restore an unchanged copy.`;
    throw new TurnloopError('invalid_state', message, { cause: error });
  }
}

export function threadOf(view: RunView, entry: Entry): Thread {
  const thread = entry.thread === undefined ? view.root : callOf(view, entry.thread).child;
  expect(thread, 'it names an agent that never started');
  return thread;
}

export function apply(view: RunView, entry: Entry): void {
  view.updatedAt = entry.at;
  if (entry.type === 'agent_started') {
    callOf(view, entry.thread).child = newThread(entry.thread, entry.agent, entry.input);
    return;
  }
  const thread = threadOf(view, entry);
  switch (entry.type) {
    case 'run_resumed':
      view.status = 'running';
      thread.contentRefused = false;
      view.ending = undefined;
      break;
    case 'run_paused':
      view.status = 'interrupted';
      break;
    case 'run_failed':
      view.status = 'failed';
      view.ending = entry;
      thread.contentRefused = entry.contentRefused ?? false;
      if (view.budgetQuestion?.decision?.decision === 'reject') view.budgetQuestion = undefined;
      break;
    case 'run_cancelled':
      view.status = 'cancelled';
      view.ending = entry;
      view.pending.clear();
      break;
    case 'limits_set':
      view.maxTurns = entry.maxTurns ?? view.maxTurns;
      if (entry.budget) setBudget(view, entry);
      break;
    case 'guardrail_checked':
      break;
    case 'input_accepted':
      expect(thread.phase === 'input', 'input is accepted twice');
      if (entry.unchecked) thread.uncheckedFrom = thread.history.length;
      extend(thread, entry.replacement ?? thread.input);
      thread.phase = 'model';
      break;
    case 'configured':
      thread.instructions = entry.instructions ?? thread.instructions;
      thread.tools = entry.tools ?? thread.tools;
      break;
    case 'request_started':
    case 'request_refused':
      thread.requestOpen = entry.type === 'request_started';
      thread.requestQuestion = undefined;
      break;
    case 'model_responded':
      responded(view, thread, entry);
      break;
    case 'interrupted':
      interrupted(view, thread, entry);
      break;
    case 'decided':
      decided(view, entry);
      break;
    case 'call_started':
      started(view, callOf(view, entry.call), entry);
      break;
    case 'call_withdrawn':
      withdrawn(view, callOf(view, entry.call));
      break;
    case 'call_finished':
      finished(view, callOf(view, entry.call), entry);
      break;
    case 'handed_off':
      expect(thread.phase === 'handoff', 'a handoff was not asked for');
      if (entry.history) replaceHistory(thread, applyEdit(thread.history, entry.history));
      thread.agent = thread.handoff!.to;
      thread.agentTurns = 0;
      thread.phase = 'model';
      break;
    case 'response_pending':
      thread.pendingResponse = entry.id === undefined ? undefined : { id: entry.id, origin: entry.origin };
      break;
    case 'attempt_discarded':
    case 'summary_written':
      spend(view, entry.model, entry.usage);
      break;
    case 'compacted':
      replaceHistory(thread, applyEdit(thread.history, entry.history).toSpliced(entry.position ?? 0, 0, entry.summary));
      thread.newItems.push(entry.summary);
      thread.uncheckedFrom = undefined;
      break;
    case 'answered':
      expect(thread.phase === 'model' && thread.turns > 0, 'an answer has no response');
      thread.phase = 'done';
      thread.output = entry.output;
      if (thread === view.root) view.status = 'completed';
      break;
    case 'run_started':
      expect(false, 'the run starts twice');
  }
}

function setBudget(view: RunView, { budget }: EntryOf<'limits_set'>): void {
  view.budget = { ...view.budget, ...budget };
  withdraw(view, view.budgetQuestion);
  view.budgetQuestion = undefined;
  if (view.status === 'interrupted') view.status = 'ready';
}

function spend(view: RunView, model: string, tokens: TokenUsage): void {
  expect(Number.isFinite(tokens.inputTokens + tokens.outputTokens), 'its usage is not numeric');
  if (!view.usageByModel.has(model)) view.usageByModel.set(model, noUsage());
  for (const usage of [view.usage, view.usageByModel.get(model)!]) {
    usage.requests++;
    usage.inputTokens += tokens.inputTokens;
    usage.outputTokens += tokens.outputTokens;
    usage.totalTokens += tokens.inputTokens + tokens.outputTokens;
    usage.cachedInputTokens += tokens.cachedInputTokens ?? 0;
    usage.cacheWriteTokens += tokens.cacheWriteTokens ?? 0;
    usage.reasoningTokens += tokens.reasoningTokens ?? 0;
  }
}

function responded(view: RunView, thread: Thread, entry: EntryOf<'model_responded'>): void {
  expect(thread.phase === 'model', 'a response comes out of turn');
  const { items, usage, calls: ids = [] } = entry;
  thread.model = entry.model ?? thread.model;
  thread.origin = entry.origin ?? thread.origin;
  spend(view, thread.model, usage);
  thread.calls = [];
  for (const item of items) {
    view.origins.set(item, thread.origin);
    thread.newItems.push(item);
    // A call is judged by what was loaded when the model wrote it, even if the response also compacts.
    noteLoaded(thread, item);
    if (!isCall(item) || isServerCall(item, items)) continue;
    const id = ids[thread.calls.length];
    expect(typeof id === 'string' && !view.calls.has(id), 'a call has no id of its own');
    const call = newCall(id, thread, item, entry.handoffs?.includes(id) ?? false, thread.loaded.get(keyOfCall(item)));
    thread.calls.push(call);
    view.calls.set(id, call);
  }
  extend(thread, items);
  thread.turns++;
  thread.contextTokens = usage.inputTokens + usage.outputTokens;
  thread.uncheckedFrom = thread.pendingResponse = thread.handoff = undefined;
  thread.requestOpen = false;
  // A conversation keeps a withheld response, whereas a chain of response ids can go around it.
  if (!entry.withheld || view.start.conversationId) thread.seen = thread.history.length;
  if (entry.withheld) return;
  thread.agentTurns++;
  thread.lastResponseId = entry.responseId;
  thread.answer = answerOf(items);
  if (thread.calls.length > 0) thread.phase = 'tools';
}
