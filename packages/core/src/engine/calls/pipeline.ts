// The one tool pipeline. A model's call, a workflow's step and a call from model-written code all pass through it.
import type { CallStatus } from '../../journal/entries.ts';
import { callsWithin, describeInnerCalls } from '../../journal/history.ts';
import {
  type Call,
  childOf,
  isCode,
  isFinished,
  isModelsDoing,
  isUnaccountedFor,
  openCallsIn,
  questionOf,
  stepNameOf,
} from '../../journal/view.ts';
import { ProviderError } from '../../model/errors.ts';
import { mayTryNextModel } from '../../model/failures.ts';
import { isSameValue } from '../../schema/values.ts';
import { WaitRequest } from '../../tools/kinds/wait.ts';
import type { LocalTool } from '../../tools/tool.ts';
import { type ErrorCode, hasCode, ToolError, TurnloopError } from '../../util/errors.ts';
import { isSameJson, toJson } from '../../util/json.ts';
import { LIMITS } from '../../util/limits.ts';
import { nameOfCall, safetyChecksOf } from '../../wire/calls.ts';
import type { Item } from '../../wire/items.ts';
import { type Outcome, truncate } from '../../wire/output.ts';
import { refuseUntoldRepeat, settleEarlierOutcomesOf } from '../earlier-outcomes.ts';
import { guard } from '../guardrails.ts';
import { type Arguments, type Attempt, type CallHost, type Job, PAUSED_ATTEMPT, sideEffectsOf } from '../job.ts';
import type { Scope } from '../scope.ts';
import { invoke, performStep, type Recheck } from '../step.ts';
import { approve, askApproval, decideUnlessDecided, type Objection, objectionTo } from './approval.ts';
import { type CheckedArguments, guardArguments, parseArguments, replaceArguments, usable } from './arguments.ts';
import { finishByDecision, finishCall, MAY_HAVE_ACTED, subjectOf } from './finish.ts';
import {
  askAboutAbandoned,
  askForResult,
  beginWait,
  earlierAttempt,
  hasUnknownOutcome,
  isAskedAbout,
  settleOrAsk,
} from './outcomes.ts';

interface Checks {
  args: CheckedArguments;
  objection: Objection | undefined;
}

/** The stages of one call, begun while its response was still streaming. The pipeline takes their results up. */
export interface HeadStart {
  checks: Promise<Checks>;
  attempt: Promise<Attempt | undefined>;
}

/** Takes a call as far as it can go now. With `hold`, that stops short of running it. */
export async function runCall(host: CallHost, call: Call, hold: boolean = false, headStart?: HeadStart): Promise<void> {
  const { scope } = host;
  const { view, journal } = scope.run;
  scope.signal.throwIfAborted();
  const isWorthTrying = !view.isPreempted || call.attempts > 0;
  try {
    if (!finishByDecision(scope, call) && isWorthTrying) await runStages(host, call, hold, headStart);
  } catch (error) {
    if (!scope.signal.aborted && view.steps > 0) scope.run.failedCalls.push(call.id);
    throw error;
  }
  if (view.isPreempted && !isFinished(call)) await dropForMessage(scope, call);
  await journal.commit();
}

async function runStages(host: CallHost, call: Call, hold: boolean, headStart: HeadStart | undefined): Promise<void> {
  const { scope } = host;

  // 1. Resolve.
  const tool = await host.resolve(call);
  if (typeof tool === 'string') return finishCall(scope, call, 'failed', { problem: tool });
  const job: Job = { host, scope, call, tool, ctx: scope.toolContext(call.id, tool.name) };

  const { view } = scope.run;
  if (view.earlier.length > 0 && view.root.state.phase === 'script') await settleEarlierOutcomesOf(job);

  const isNew = call.state.phase === 'proposed';
  const beganUnknown = !isNew && hasUnknownOutcome(view, [call]);
  let attempt = isNew ? undefined : await earlierAttempt(job);
  let args: Arguments | undefined;
  if (!attempt) {
    // 2. Parse, and 3. input guardrails.
    const checks = await (headStart?.checks ?? checkCall(job));
    if (view.untold.length > 0 && checks.args.problem === undefined && (await refuseUntoldRepeat(job, checks.args)))
      return;
    // 4. Approval.
    if (checks.objection || questionOf(call)) args = await approve(job, checks.args, checks.objection);
    else if (usable(job, checks.args)) args = checks.args;
    if (!args || hold) return;
    // 5. Execute.
    attempt = await execute(job, args, headStart);
  }
  if (!isPlainResult(job, attempt)) attempt = await pastWaits(job, attempt, beganUnknown);
  if (attempt.ended === 'paused') return;
  if (attempt.ended === 'threw') scope.run.toolErrors.set(call.id, attempt.error);
  const source = attempt.ended === 'returned' ? attempt.source : undefined;

  try {
    // 6. Output guardrails.
    const { status, outcome }: Verdict =
      attempt.ended === 'returned' && !tool.options.outputGuardrails
        ? { status: 'completed', outcome: { value: attempt.value } }
        : await verdictOn(job, attempt);
    // 7. Format.
    const ranWith = args?.json ?? call.arguments;
    if (call.editedFrom !== undefined && !isSameJson(call.editedFrom, ranWith))
      outcome.note = `An approver changed the arguments. The call ran with: ${JSON.stringify(ranWith)}`;
    outcome.maxLength = tool.options.maxOutputLength;
    if (status !== 'completed') addInnerCalls(outcome, job);
    outcome.isData = source && 'signal' in source;
    const next = status === 'completed' && call.asker.kind !== 'call' ? nextPhaseOf(tool) : undefined;
    // Code would take an error about the result for a call that did not act, and would try it again.
    const mustSave =
      stepNameOf(call) !== undefined && sideEffectsOf(tool) !== 'none' && !(source && 'signal' in source);
    const onUnsaved = mustSave ? (problem: string) => askForResult(scope, call, problem) : undefined;
    finishCall(scope, call, status, outcome, source ? { ...source, ...next } : next, onUnsaved);
  } catch (error) {
    // A guardrail or a formatter ended the run, but the call has happened and must not happen again.
    // Code would take that for a call that did not act, so unless its own result was blocked, it is left unknown.
    const isBlocked = hasCode(error, 'guardrail_blocked');
    if (
      stepNameOf(call) === undefined ? isBlocked || isUnaccountedFor(call) : isBlocked && error !== scope.signal.reason
    )
      finishCall(scope, call, 'rejected', { problem: 'The call ran, but its result was withheld.' }, source);
    throw error;
  }
}

/** Everything that is asked of a call's arguments. A call that got past this before is not asked again. */
async function checkCall(job: Job): Promise<Checks> {
  const { scope, call, tool, ctx } = job;
  const parsed = await parseArguments(
    tool,
    call.item,
    questionOf(call)?.interruption.arguments ?? (call.attempts > 0 ? call.arguments : undefined),
  );
  if (call.state.phase !== 'proposed') return { args: parsed, objection: undefined };
  const args = tool.options.inputGuardrails ? await guardArguments(scope, tool, call.item, parsed, ctx) : parsed;
  return { args, objection: args.problem === undefined && mayAsk(job) ? await objectionTo(job, args) : undefined };
}

/** Whether anything could make this call a question for a person. */
const mayAsk = ({ scope, call, tool: { options } }: Job): boolean =>
  Boolean(options.needsApproval ?? options.onApproval) ||
  scope.run.view.earlier.length > 0 ||
  safetyChecksOf(call.item).length > 0;

/** Arguments from middleware pass the same stages as the model's. */
async function recheckArguments(job: Job, from: Arguments, value: unknown): ReturnType<Recheck> {
  const { scope, call, tool, ctx } = job;
  try {
    const replaced = await replaceArguments(tool, call.item, toJson(from.json), value, 'Middleware');
    if (replaced.problem === undefined && isSameValue(replaced.value, from.value)) return { args: from };
    if (call.approved)
      throw new ToolError('This call did not run: middleware changed the arguments that were approved.');
    const args = await guardArguments(scope, tool, call.item, replaced, ctx);
    if (args.problem !== undefined) throw new ToolError(args.problem);
    const objection = await objectionTo(job, args);
    return { args, ask: objection && (() => askApproval(job, args, { ...objection, rewritten: true })) };
  } catch (error) {
    // A guardrail's block is the run's failure, whatever the middleware makes of it.
    if (!(error instanceof ToolError) || scope.run.callbackErrors.has(error)) scope.run.stop(error);
    throw error;
  }
}

async function execute(job: Job, args: Arguments, headStart: HeadStart | undefined): Promise<Attempt> {
  const { scope, call, tool } = job;
  const step = (): Promise<Attempt> =>
    performStep(job, args, (from, value) => recheckArguments(job, from, value), headStart?.attempt);
  const slots = tool.role === 'agent' ? undefined : scope.run.toolSlots;
  const attempt = await (slots ? slots.use(step) : step());
  // Middleware changed the arguments to ones that need approval, which a callback may give at once.
  const question = attempt.ended === 'paused' && call.state.phase === 'waiting' && questionOf(call);
  if (question) {
    const shown = await parseArguments(tool, call.item, question.interruption.arguments);
    const approved = await approve(job, shown, undefined);
    return approved ? execute(job, approved, undefined) : attempt;
  }
  if (attempt.ended === 'threw' && failsRun(job, attempt.error)) throw attempt.error;
  return attempt;
}

/** It asks for no wait, and has no nested calls that could have left something unknown. */
const isPlainResult = ({ scope, call }: Job, attempt: Attempt): boolean =>
  attempt.ended === 'returned' && !(attempt.value instanceof WaitRequest) && !childOf(scope.run.view, call);

/** Follows an attempt that is not yet an outcome: one that asks to wait, or that leaves something unknown. */
async function pastWaits(job: Job, attempt: Attempt, beganUnknown: boolean): Promise<Attempt> {
  const { scope, call } = job;
  const { view } = scope.run;
  if (attempt.ended === 'returned' && attempt.value instanceof WaitRequest) {
    if (attempt.value.until === 'nested') return PAUSED_ATTEMPT;
    beginWait(job, attempt.value.until);
    return earlierAttempt(job)!;
  }
  const child = childOf(view, call);
  const isFromCode = stepNameOf(call) !== undefined;
  // Like any tool's timeout, a nested agent's is for its model to deal with. It cannot withdraw a question, though,
  // nor what a crash left unknown.
  const isModelsToHandle =
    attempt.ended === 'timed_out' &&
    !isFromCode &&
    !beganUnknown &&
    !isCode(view, call) &&
    !openCallsIn(view, [call]).some(isAskedAbout);
  if (attempt.ended !== 'paused' && child && !isModelsToHandle && hasUnknownOutcome(view, [call])) {
    askAboutAbandoned(scope, [call]);
    return PAUSED_ATTEMPT;
  }
  // A model is told that a call which timed out may have acted. Code would just try it again.
  if (attempt.ended !== 'timed_out' || !isFromCode || call.state.phase !== 'started') return attempt;
  const mayHaveActed = isUnaccountedFor(call) || callsWithin(view, call).some(({ mayAct }) => mayAct);
  return mayHaveActed ? pastWaits(job, await settleOrAsk(job), beganUnknown) : attempt;
}

const LASTING_FAILURES: readonly ErrorCode[] = [
  'response_refused',
  'response_incomplete',
  'invalid_output',
  'max_turns',
];

/**
 * A nested agent's failure is the run's, and resuming continues inside it. `formatError` can take its model's
 * failures instead, and a workflow gets those that neither waiting nor another key would cure.
 */
function failsRun({ scope, tool, call }: Job, error: unknown): boolean {
  if (tool.role !== 'agent') return false;
  if (scope.run.callbackErrors.has(error)) return true;
  if (error instanceof ToolError) return false;
  if (call.asker.kind === 'run' && scope.run.fatalErrors.has(error)) return true;
  const isLasting = hasCode(error, ...LASTING_FAILURES);
  if (tool.options.formatError && call.asker.kind !== 'run') return !isLasting && !(error instanceof ProviderError);
  return (
    call.asker.kind !== 'run' ||
    !(isLasting || (error instanceof ProviderError && !error.retryable && !mayTryNextModel(error)))
  );
}

interface Verdict {
  status: CallStatus;
  outcome: Outcome;
}

async function verdictOn(
  { scope, call, tool, ctx }: Job,
  attempt: Exclude<Attempt, { ended: 'paused' }>,
): Promise<Verdict> {
  const { outputGuardrails = [], formatError, timeoutMs } = tool.options;
  if (attempt.ended === 'returned') {
    const { value, rejection } = await guard(scope, 'tool_output', outputGuardrails, attempt.value, ctx);
    return rejection === undefined
      ? { status: 'completed', outcome: { value } }
      : { status: 'rejected', outcome: { problem: rejection } };
  }
  if (attempt.ended === 'timed_out') {
    const warning = sideEffectsOf(tool) === 'none' ? '' : ` ${MAY_HAVE_ACTED}`;
    const problem = attempt.problem ?? `${subjectOf(call)} timed out after ${timeoutMs} ms.${warning}`;
    return { status: 'timed_out', outcome: { problem } };
  }
  const { error } = attempt;
  const formatted =
    formatError && (await scope.callUser(`formatError of "${nameOfCall(call.item)}"`, () => formatError(error, ctx)));
  const cause = call.asker.kind === 'run' && error instanceof TurnloopError ? error.code : 'an internal error';
  const problem =
    formatted ?? (error instanceof ToolError ? error.message : `${subjectOf(call)} failed with ${cause}.`);
  return { status: 'failed', outcome: { problem } };
}

/** A model that hears only that a workflow or an agent failed would call it again, and so repeat what did act. */
function addInnerCalls(outcome: Outcome, { scope, call, tool }: Job): void {
  const { view } = scope.run;
  const calls = tool.target && isModelsDoing(view, call) ? callsWithin(view, call) : [];
  // A workflow's failure is that of its step, and the model is told that already.
  const isWorkflow = isCode(view, call);
  if (!calls.some(({ mayAct, progress }) => mayAct && !(isWorkflow && progress === 'failed'))) return;
  outcome.problem =
    truncate(outcome.problem!, outcome.maxLength ?? LIMITS.toolOutputLength / 2) + describeInnerCalls(view, call);
  outcome.maxLength = undefined;
}

function nextPhaseOf({ role, target, options }: LocalTool): { handoff: string } | { ends: object } | undefined {
  if (role === 'handoff') return { handoff: target!.name };
  return options.endsRun ? { ends: {} } : undefined;
}

/** A message with the mode `interrupt` ends every call that is not running, but settles no unknown outcome. */
async function dropForMessage(scope: Scope, call: Call): Promise<void> {
  const { view } = scope.run;
  if (hasUnknownOutcome(view, [call])) return askAboutAbandoned(scope, [call]);
  const reason = 'The user sent a new message.';
  for (const { state } of openCallsIn(view, [call])) {
    if (state.phase === 'waiting' && state.wait.kind === 'question')
      await decideUnlessDecided(scope.run.journal, state.wait.interruption.id, {
        decision: 'reject',
        reason,
        by: 'a new message',
      });
  }
  if (finishByDecision(scope, call)) return;
  const problem =
    call.state.phase === 'waiting'
      ? 'This call ran, and its wait was ended early.'
      : call.attempts === 0
        ? 'This call was not run.'
        : `This call was stopped before it finished.${describeInnerCalls(view, call) || ` ${MAY_HAVE_ACTED}`}`;
  finishCall(scope, call, 'rejected', { problem: `${problem} ${reason}` });
}

/** Stages 2 to 5 for a call without side effects that is not in the journal yet. They record nothing about it. */
export function startEarly(host: CallHost, id: string, item: Item, tool: LocalTool, signal: AbortSignal): HeadStart {
  const { scope } = host;
  const call: Call = { id, item, state: { phase: 'proposed' }, asker: { kind: 'model', position: -1 }, attempts: 0 };
  const job: Job = { host, scope, call, tool, ctx: scope.toolContext(id, tool.name, signal) };
  const checks = checkCall(job);
  const attempt = checks.then(async ({ args, objection }) => {
    if (objection || args.problem !== undefined || signal.aborted) return undefined;
    // Changed arguments must be saved first, so such a call gives up its head start.
    let isChanged = false;
    const result = await invoke(job, args, () => ((isChanged = true), Promise.reject(new ToolError('Not yet.'))));
    return isChanged ? undefined : result;
  });
  // A failure is reported by the pipeline, if the response is kept.
  attempt.catch(() => {});
  return { checks, attempt };
}
