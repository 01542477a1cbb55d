// The one tool pipeline: resolve, parse, input guardrails, approval, execute, output guardrails, format.
import { messageOf, ToolError, TurnloopError } from '../errors.ts';
import type { Item } from '../items.ts';
import type { CallStatus, Decision } from '../journal/entries.ts';
import type { Call } from '../journal/view.ts';
import { isSameJson } from '../json.ts';
import type { Outcome } from '../tools/call-kind.ts';
import { kindOf } from '../tools/calls.ts';
import { safetyChecksOf } from '../tools/computer.ts';
import type { HandoffTool } from '../tools/handoff.ts';
import type { LocalTool, SideEffects, ToolContext } from '../tools/tool.ts';
import { askApproval, decideHere, whatChanged } from './approval.ts';
import { claimOnce } from './claims.ts';
import { type Frame, PAUSED } from './frame.ts';
import { guard } from './guardrails.ts';
import { type Attempt, invoke } from './invoke.ts';
import { identityOf, nameOfCall, resolve } from './resolve.ts';
import { type Arguments, guardArguments, needsApproval, parseArguments, pinned, type Screened } from './screen.ts';

/** A call on its way through the pipeline. */
interface Job {
  frame: Frame;
  call: Call;
  tool: LocalTool;
  ctx: ToolContext;
}

export interface Clearance {
  args: Screened;
  ask: boolean | string;
}

const MODEL_FAILURES = /^(provider_error|response_\w+|invalid_output|max_turns)$/;
const MAY_HAVE_ACTED = 'It may still have taken effect, so check before you try it again.';

/** A nested agent continues from the journal, so running it again repeats nothing. */
const sideEffectsOf = (tool: LocalTool): SideEffects =>
  tool.role === 'agent' ? 'idempotent' : (tool.options.sideEffects ?? 'unsafe');

/** Takes a call as far as it can go now. With `hold`, that stops short of running it. */
export async function processCall(frame: Frame, call: Call, hold: boolean): Promise<void> {
  frame.signal.throwIfAborted();
  if (!settleByDecision(frame, call)) {
    const tool = await resolve(frame, call);
    if (typeof tool === 'string') finish(frame, call, 'failed', { problem: tool });
    else {
      const job: Job = { frame, call, tool, ctx: frame.toolContext(call.id, tool.name) };
      const args = await authorise(job);
      const slots = tool.role === 'agent' ? undefined : frame.run.toolSlots;
      if (args && !hold) await (slots ? slots.use(() => execute(job, args)) : execute(job, args));
    }
  }
  await frame.run.journal.commit();
}

/** Everything that is asked of a new call before it may run. It records nothing about the call. */
export async function clear(frame: Frame, tool: LocalTool, item: Item, ctx: ToolContext): Promise<Clearance> {
  const args = await guardArguments(frame, tool, item, await parseArguments(tool, item), ctx);
  return {
    args,
    ask:
      args.problem === undefined && (safetyChecksOf(item).length > 0 || (await needsApproval(frame, tool, args, ctx))),
  };
}

/** Follows the call's phases until it may run, which gives its arguments, or has finished, or must wait. */
async function authorise(job: Job): Promise<Arguments | undefined> {
  const { frame, call, tool, ctx } = job;
  if (call.phase === 'proposed') {
    const { args, ask } = await (frame.headStarts.get(call.id)?.clearance ?? clear(frame, tool, call.item, ctx));
    if (!usable(job, args) || !ask) return usableOnly(args);
    await askApproval(frame, tool, call, args, ctx, ask === true ? undefined : ask);
  } else if (call.phase === 'started') {
    // It started in an earlier execution and left no outcome.
    const args = await parseArguments(tool, call.item, call.arguments);
    if (call.sideEffects !== 'unsafe' && sideEffectsOf(tool) !== 'unsafe') return usable(job, args) ? args : undefined;
    const reason =
      'The call started but left no outcome, and a stalled process could still be running it. Find out whether it took effect: then respond with its result, approve to run it again, or reject.';
    frame.interrupt({
      kind: 'unknown_outcome',
      ...identityOf(call),
      idempotencyKey: ctx.idempotencyKey,
      arguments: call.arguments ?? usableOnly(args)?.json,
      reason,
    });
  } else {
    const change = await whatChanged(tool, call.question!);
    if (change && !(await askAgain(job, change, await editedArguments(job)))) return undefined;
  }

  if (call.phase === 'waiting') await decideHere(frame, tool, call, ctx);
  return call.phase === 'decided' && !settleByDecision(frame, call) ? approvedArguments(job) : undefined;
}

const usableOnly = (args: Screened): Arguments | undefined => (args.problem === undefined ? args : undefined);

/** Finishes the call when its arguments are no good. */
function usable({ frame, call }: Job, args: Screened): args is Arguments {
  if (args.problem === undefined) return true;
  if (args.error !== undefined) frame.run.toolErrors.set(call.id, args.error);
  finish(frame, call, args.status, {
    problem:
      call.attempts > 0 ? `${args.problem}\nAn earlier attempt was interrupted. ${MAY_HAVE_ACTED}` : args.problem,
  });
  return false;
}

/** The new question shows an approver's edit, if that still fits, so that a plain approval does not undo it. */
async function askAgain(job: Job, reason: string, edit: Screened | undefined): Promise<boolean> {
  const { frame, call, tool, ctx } = job;
  const args = await editedOrShown(job, edit);
  if (usable(job, args)) await askApproval(frame, tool, call, args, ctx, reason);
  return call.phase === 'waiting';
}

async function approvedArguments(job: Job): Promise<Arguments | undefined> {
  const edit = await editedArguments(job);
  if (edit?.problem !== undefined) {
    await askAgain(job, `The edited arguments were refused. ${edit.problem}`, edit);
    return undefined;
  }
  const args = await editedOrShown(job, edit);
  return usable(job, args) ? args : undefined;
}

/** What the approver wrote, after the same checks as the model's arguments, or else what the approver saw. */
function editedOrShown({ frame, call, tool, ctx }: Job, edit: Screened | undefined): Promise<Screened> {
  return edit && edit.problem === undefined
    ? guardArguments(frame, tool, call.item, edit, ctx)
    : parseArguments(tool, call.item, call.question!.interruption.arguments);
}

async function editedArguments({ call, tool }: Job): Promise<Screened | undefined> {
  const { decision } = call.question!;
  const edit = decision?.decision === 'approve' ? decision.arguments : undefined;
  return edit === undefined ? undefined : parseArguments(tool, call.item, edit);
}

/** A rejection or a supplied result needs no tool. */
function settleByDecision(frame: Frame, call: Call): boolean {
  const decision: Decision | undefined = call.phase === 'decided' ? call.question!.decision : undefined;
  if (decision?.decision === 'respond') finish(frame, call, 'responded', { value: decision.output });
  if (decision?.decision === 'reject') {
    const what =
      call.attempts > 0
        ? `This call was interrupted and was not run again. ${MAY_HAVE_ACTED}`
        : 'This call was rejected and did not run.';
    finish(frame, call, 'rejected', { problem: decision.reason ? `${what} Reason: ${decision.reason}` : what });
  }
  return call.phase === 'finished';
}

/** Intent, effect, outcome: the start is saved before the tool runs. */
async function execute(job: Job, given: Arguments): Promise<void> {
  const { frame, call, tool, ctx } = job;
  const sideEffects = sideEffectsOf(tool);
  // One idempotency key must always go with the same arguments.
  const args = (sideEffects === 'idempotent' && !tool.role && (await pinned(tool, call.item, given))) || given;
  frame.signal.throwIfAborted();
  if (sideEffects === 'unsafe') claimOnce(frame.run, call);
  if (!call.child) {
    const changed = args.changed ? structuredClone(args.json) : undefined;
    frame.record({
      type: 'call_started',
      call: call.id,
      sideEffects: sideEffects === 'unsafe' ? undefined : sideEffects,
      arguments: changed,
    });
    const saving = frame.run.journal.commit();
    if (saving) await saving;
  }
  if (frame.signal.aborted && sideEffects === 'unsafe') frame.record({ type: 'call_withdrawn', call: call.id });
  frame.signal.throwIfAborted();

  frame.notify('tool_start', { ...identityOf(call), arguments: args.value });
  const headStart = frame.headStarts.get(call.id);
  frame.headStarts.delete(call.id);
  const attempt = (headStart && (await headStart.attempt)) ?? (await invoke(frame, tool, call.item, args.value, ctx));
  if (attempt.ended === 'returned' && attempt.value === PAUSED) return;
  if (attempt.ended === 'threw' && failsRun(tool, attempt.error)) throw attempt.error;
  const isEdited = call.editedFrom !== undefined && !isSameJson(call.editedFrom, args.json);
  const note = isEdited
    ? `An approver changed the arguments. The call ran with: ${JSON.stringify(args.json)}`
    : undefined;
  await conclude(job, attempt, note);
}

/** A nested agent's failure is the run's, and resuming continues inside it. `formatError` can take its model's failures. */
function failsRun({ role, options }: LocalTool, error: unknown): boolean {
  if (role !== 'agent' || error instanceof ToolError) return false;
  return !(options.formatError && error instanceof TurnloopError && MODEL_FAILURES.test(error.code));
}

async function conclude(job: Job, attempt: Attempt, note: string | undefined): Promise<void> {
  const { frame, call, tool } = job;
  if (attempt.ended === 'threw') frame.run.toolErrors.set(call.id, attempt.error);
  try {
    const [status, outcome] = await outcomeOf(job, attempt);
    const handoff = status === 'completed' && tool.role === 'handoff' ? (tool as HandoffTool).target.name : undefined;
    finish(frame, call, status, { ...outcome, note, maxLength: tool.options.maxOutputLength }, handoff);
  } catch (error) {
    // A guardrail or a formatter ended the run, but the call has happened and must not happen again.
    const isBlock = error instanceof TurnloopError && error.code === 'guardrail_blocked';
    if (isBlock || call.sideEffects === 'unsafe')
      finish(frame, call, 'rejected', { problem: 'The call ran, but its result was withheld.' });
    throw error;
  }
}

async function outcomeOf({ frame, call, tool, ctx }: Job, attempt: Attempt): Promise<[CallStatus, Outcome]> {
  const { outputGuardrails, formatError, timeoutMs } = tool.options;
  if (attempt.ended === 'returned') {
    if (!outputGuardrails) return ['completed', { value: attempt.value }];
    const { value, rejection } = await guard(frame, 'tool_output', outputGuardrails, attempt.value, ctx);
    return rejection === undefined ? ['completed', { value }] : ['rejected', { problem: rejection }];
  }
  const name = nameOfCall(call);
  if (attempt.ended === 'timed_out') {
    const warning = call.sideEffects === 'none' ? '' : ` ${MAY_HAVE_ACTED}`;
    return ['timed_out', { problem: `The tool "${name}" timed out after ${timeoutMs} ms.${warning}` }];
  }
  const { error } = attempt;
  const formatted = formatError && (await frame.ask(`formatError of "${name}"`, () => formatError(error, ctx)));
  return [
    'failed',
    {
      problem:
        formatted ?? (error instanceof ToolError ? error.message : `The tool "${name}" failed with an internal error.`),
    },
  ];
}

/** Puts an outcome in wire form and records it. */
export function finish(frame: Frame, call: Call, status: CallStatus, outcome: Outcome, handoff?: string): void {
  const kind = kindOf(call.item);
  const { toolErrors } = frame.run;
  let items: Item[];
  try {
    items = kind.answer(call.item, outcome);
  } catch (error) {
    toolErrors.set(call.id, error);
    status = 'failed';
    items = kind.answer(call.item, {
      problem: `The tool "${nameOfCall(call)}" ran, but its result cannot be sent: ${messageOf(error).split('\n')[0]}`,
    });
  }
  if (call.acknowledged) items[0]!.acknowledged_safety_checks = safetyChecksOf(call.item);
  frame.record({
    type: 'call_finished',
    call: call.id,
    status: status === 'completed' ? undefined : status,
    items,
    handoff,
  });

  const output = outcome.problem ?? outcome.value;
  frame.notify('tool_end', { ...identityOf(call), status, output, error: toolErrors.get(call.id) });
}
