// The part of the fold that moves calls and their waits through their phases.
import { own } from '../util/json.ts';
import { kindOf } from '../wire/calls.ts';
import type { Item } from '../wire/items.ts';
import type { EntryOf } from './entries.ts';
import { addToHistory, inWireOrder } from './history.ts';
import {
  type Call,
  callsOf,
  type CallState,
  childOf,
  isFinished,
  isUnaccountedFor,
  openCallsIn,
  type Question,
  questionOf,
  type RunView,
  standingKey,
  type Thread,
  type Wait,
} from './view.ts';

export function expect(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function callOf(view: RunView, id: string | undefined): Call {
  const call = own(view.calls, id);
  expect(call, `it names a call that was never made`);
  return call;
}

export const threadOfCall = (view: RunView, call: Call): Thread => own(view.threads, call.thread) ?? view.root;

export function addCall(view: RunView, call: Call): void {
  expect(typeof call.id === 'string' && !(call.id in view.calls), 'a call has no id of its own');
  view.calls[call.id] = call;
}

const keyOfWait = (wait: Wait): string => (wait.kind === 'question' ? wait.interruption.id : wait.call);

/** Every change of a call's phase goes through here, which keeps the view's waits and counts in step with it. */
function moveTo(view: RunView, call: Call, state: CallState): void {
  if (call.state.phase === 'waiting') delete view.waits[keyOfWait(call.state.wait)];
  view.unsafeCalls -= Number(isUnaccountedFor(call));
  call.state = state;
  view.unsafeCalls += Number(isUnaccountedFor(call));
  if (state.phase === 'waiting') view.waits[keyOfWait(state.wait)] = state.wait;
}

export function setOpenRequest(view: RunView, thread: Thread, request: Thread['openRequest']): void {
  view.openRequests += Number(Boolean(request)) - Number(Boolean(thread.openRequest));
  thread.openRequest = request;
}

export function onInterrupted(
  view: RunView,
  thread: Thread,
  { interruption, fingerprint, rewritten }: EntryOf<'interrupted'>,
): void {
  const { id, kind, callId } = interruption;
  expect(!(id in view.waits), 'a question has no id of its own');
  const question: Question = { kind: 'question', interruption, fingerprint };
  if (kind === 'budget' || callId === undefined) {
    if (kind === 'budget') view.budgetQuestion = id;
    else setOpenRequest(view, thread, { question: id });
    view.waits[id] = question;
    return;
  }
  const call = callOf(view, callId);
  expect(!isFinished(call), 'a finished call is asked about');
  // The tool changed after this call's approval, so that approval's `always` no longer applies.
  const key = standingKey(view, interruption);
  if (kind === 'approval' && view.standing[key] === questionOf(call)?.interruption.id) delete view.standing[key];
  moveTo(view, call, { phase: 'waiting', wait: question });
  if (rewritten) call.rewritten = true;
}

export function onDecided(view: RunView, { decision }: EntryOf<'decided'>): void {
  const question = own(view.waits, decision.id);
  expect(question?.kind === 'question', 'a decision answers nothing');
  const { interruption } = question;
  delete view.waits[decision.id];
  view.decided[decision.id] = { question, decision };
  // A later run of the session has taken the history over as it was, and is told of the decision by itself.
  if (view.status === 'cancelled') return;
  // Deciding one call is no reason to go on past a guardrail's block of another.
  const isBlocked = view.ending?.type === 'run_failed' && view.ending.code === 'guardrail_blocked';
  if (view.status === 'interrupted' || (view.status === 'failed' && !isBlocked)) view.status = 'ready';
  view.attempts = 0;
  if (decision.decision !== 'respond' && decision.always) view.standing[standingKey(view, interruption)] = decision.id;
  if (interruption.callId === undefined) return;
  const call = callOf(view, interruption.callId);
  moveTo(view, call, { phase: 'decided', question, decision });
  if (decision.decision !== 'approve') return;
  call.approved = true;
  if (decision.arguments !== undefined) call.editedFrom ??= interruption.arguments;
  if (interruption.kind === 'safety_check') call.acknowledged = true;
}

/** Whether it counts against a budget's `toolCalls`. */
const isCounted = ({ asker, item }: Call): boolean =>
  (asker.kind === 'model' && !kindOf(item).isFree) || asker.kind === 'call';

export function onStarted(view: RunView, call: Call, entry: EntryOf<'call_started'>): void {
  const { state } = call;
  expect(state.phase !== 'finished' && state.phase !== 'waiting', 'a call starts out of turn');
  if (call.attempts++ === 0 && isCounted(call)) view.toolCalls++;
  const before = state.phase === 'started' ? { ...state, before: undefined } : state;
  moveTo(view, call, { phase: 'started', sideEffects: entry.sideEffects ?? 'unsafe', before });
  call.mayAct = entry.sideEffects !== 'none';
  call.arguments = entry.arguments;
  call.rewritten = entry.rewritten;
}

export function onWithdrawn(view: RunView, call: Call): void {
  expect(call.state.phase === 'started' && call.state.before, 'a start is taken back that was never made');
  moveTo(view, call, call.state.before);
  if (--call.attempts > 0) return;
  if (isCounted(call)) view.toolCalls--;
  if (!call.approved) call.rewritten = undefined;
}

export function onWaiting(view: RunView, call: Call, { key, until }: EntryOf<'call_waiting'>): void {
  expect(!isFinished(call) && (key ?? until) != null, 'a call waits out of turn');
  const wait: Wait =
    key == null ? { kind: 'timer', call: call.id, until: until! } : { kind: 'signal', call: call.id, key, until };
  moveTo(view, call, { phase: 'waiting', wait });
  if (view.status === 'interrupted') view.status = 'ready';
  view.attempts = 0;
}

/** Ends the waits of a thread that will not go on, and of all that is nested in it. */
export function closeWaits(view: RunView, thread: Thread): void {
  const calls = openCallsIn(view, callsOf(view, thread));
  for (const { state } of calls) if (state.phase === 'waiting') delete view.waits[keyOfWait(state.wait)];
  for (const it of [thread, ...calls.map((call) => childOf(view, call))])
    if (it?.openRequest?.question) delete view.waits[it.openRequest.question];
}

export function onFinished(view: RunView, call: Call, entry: EntryOf<'call_finished'>): void {
  expect(!isFinished(call), 'a call finishes twice');
  const child = childOf(view, call);
  if (child) closeWaits(view, child);
  moveTo(view, call, { phase: 'finished', status: entry.status ?? 'completed', output: entry.items, at: entry.at });
  if (entry.repeats) view.untold = view.untold.filter(({ outcome }) => outcome.interruption.id !== entry.repeats);
  // The result of a process that had lost its lease answers the question that the run paused with.
  if (view.status === 'interrupted') view.status = 'ready';
  view.attempts = 0;

  const thread = threadOfCall(view, call);
  const { state } = thread;
  if (state.phase === 'script') return void state.finished.push(call.id);
  expect(state.phase === 'tools', 'a call finishes out of turn');
  if (entry.handoff !== undefined) state.next = { phase: 'handoff', to: entry.handoff, call: call.id };
  // Of several results that would end the run, the first in the order of the calls does, whichever finishes first.
  const isFirst =
    state.next?.phase === 'ending' ? state.calls.indexOf(call.id) < state.calls.indexOf(state.next.call) : !state.next;
  if (entry.ends && isFirst) state.next = { phase: 'ending', call: call.id, output: entry.ends.output };
  if (--state.open > 0) return;
  const outputs = state.calls.map((id) => (view.calls[id]!.state as { output: Item[] }).output);
  inWireOrder(outputs, (item, author) => {
    addToHistory(thread, item, author);
    thread.newItems.push(item);
  });
  thread.state = state.next ?? { phase: 'model' };
}
