// The part of the fold that moves calls and their questions through their phases.
import type { EntryOf } from './entries.ts';
import { extend, inWireOrder } from './history.ts';
import { type Call, type Question, type RunView, standingKey, type Thread } from './view.ts';

export function expect(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function callOf(view: RunView, id: string | undefined): Call {
  const call = view.calls.get(id!);
  expect(call, `it names a call that was never made`);
  return call;
}

export function withdraw(view: RunView, question: Question | undefined): void {
  if (question) view.pending.delete(question.interruption.id);
}

export function interrupted(
  view: RunView,
  thread: Thread,
  { interruption, fingerprint }: EntryOf<'interrupted'>,
): void {
  const question: Question = { interruption, fingerprint, decision: undefined };
  if (interruption.kind === 'budget') view.budgetQuestion = question;
  else if (interruption.callId === undefined) thread.requestQuestion = question;
  else {
    const call = callOf(view, interruption.callId);
    withdraw(view, call.question);
    // An `always` that did not hold for its own call must not answer the new question.
    const key = standingKey(view, interruption);
    if (interruption.kind === 'approval' && view.standing.get(key) === call.question) view.standing.delete(key);
    call.question = question;
    call.phase = 'waiting';
  }
  view.questions.set(interruption.id, question);
  view.pending.set(interruption.id, question);
}

export function decided(view: RunView, { decision }: EntryOf<'decided'>): void {
  const question = view.pending.get(decision.id);
  expect(question, 'a decision answers nothing');

  question.decision = decision;
  withdraw(view, question);
  const { interruption } = question;
  if (view.status === 'interrupted' || view.status === 'failed') view.status = 'ready';
  if (decision.decision !== 'respond' && decision.always) view.standing.set(standingKey(view, interruption), question);
  if (interruption.callId === undefined) return;
  const call = callOf(view, interruption.callId);
  call.phase = 'decided';
  if (decision.decision !== 'approve') return;
  if (decision.arguments !== undefined) call.editedFrom ??= interruption.arguments;
  call.acknowledged ||= interruption.kind === 'safety_check';
}

const isCounted = (call: Call): boolean => !call.isHandoff && call.item.type !== 'tool_search_call';

export function started(view: RunView, call: Call, entry: EntryOf<'call_started'>): void {
  expect(call.phase !== 'finished' && call.phase !== 'waiting', 'a call starts out of turn');
  if (call.attempts++ === 0 && isCounted(call)) view.toolCalls++;
  call.phase = 'started';
  call.sideEffects = entry.sideEffects ?? 'unsafe';
  call.arguments = entry.arguments;
}

export function withdrawn(view: RunView, call: Call): void {
  expect(call.phase === 'started', 'a start is taken back that was never made');
  if (--call.attempts === 0 && isCounted(call)) view.toolCalls--;
  call.phase = call.question ? 'decided' : 'proposed';
}

/** Drops the questions of a call that has ended, and those of any agent nested in it. */
function withdrawAll(view: RunView, call: Call): void {
  withdraw(view, call.question);
  withdraw(view, call.child?.requestQuestion);
  for (const nested of call.child?.calls ?? []) withdrawAll(view, nested);
}

export function finished(view: RunView, call: Call, entry: EntryOf<'call_finished'>): void {
  expect(call.phase !== 'finished', 'a call finishes twice');

  const { thread } = call;
  call.phase = 'finished';
  call.status = entry.status ?? 'completed';
  call.output = entry.items;
  withdrawAll(view, call);
  if (entry.handoff !== undefined) thread.handoff = { to: entry.handoff, call };
  if (thread.calls.some((other) => other.phase !== 'finished')) return;
  const outputs = inWireOrder(thread.calls.map((other) => other.output!));
  extend(thread, outputs);
  thread.newItems.push(...outputs);
  thread.phase = thread.handoff ? 'handoff' : 'model';
}
