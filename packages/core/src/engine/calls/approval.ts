// The approval stage: asking, asking again after a change, and deciding without a pause where that is possible.
import { hasExpired } from '../../journal/decisions.ts';
import type { ApprovalAnswer, EarlierOutcome, Fingerprint, Interruption } from '../../journal/entries.ts';
import { identityOf } from '../../journal/outcomes.ts';
import { type Question, questionOf, standingDecision } from '../../journal/view.ts';
import { eachNode } from '../../schema/nodes.ts';
import { isSameValue } from '../../schema/values.ts';
import { decideAsHolder } from '../../store/decide.ts';
import type { Journal } from '../../store/journal.ts';
import type { ToolContext } from '../../tools/context.ts';
import { type LocalTool, namesOf } from '../../tools/tool.ts';
import { hasCode, TurnloopError } from '../../util/errors.ts';
import { digest, isObject, isSameJson, own } from '../../util/json.ts';
import { argumentsOf, nameOfCall, safetyChecksOf } from '../../wire/calls.ts';
import { qualifiedName } from '../../wire/items.ts';
import type { Arguments, Job } from '../job.ts';
import { finite } from '../options.ts';
import type { Scope } from '../scope.ts';
import { type CheckedArguments, guardArguments, parseArguments, usable, withDefaults } from './arguments.ts';
import { finishByDecision } from './finish.ts';

/** Key order means nothing in a schema, so it must not count as a change. */
const sorted = (key: string, value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : key === 'required' && Array.isArray(value)
      ? (value as string[]).toSorted()
      : value;

/** How strict mode tells of a default, at the end of a description. */
const DEFAULT_NOTE = /\(default: (?:"(?:[^"\\]|\\.)*"|[^()"])*\)$/;

/** A default may differ in every process, such as a new id. Its value counts only if the question does not hold it. */
async function fingerprintOf(tool: LocalTool, countsDefaults: true | undefined): Promise<Fingerprint> {
  const { name: _name, description = '', ...schema } = structuredClone(await tool.definition());
  eachNode(countsDefaults ? undefined : schema.parameters, (node) => {
    if ('default' in node) node.default = true;
    if (typeof node.description === 'string') node.description = node.description.replace(DEFAULT_NOTE, '(default)');
  });
  return {
    description: digest(description),
    schema: digest(JSON.stringify(schema, sorted)),
    withDefaults: countsDefaults,
  };
}

/** Why a question no longer describes the tool, if it does not. */
export async function whatChanged(tool: LocalTool, { fingerprint }: Question): Promise<string | undefined> {
  if (!fingerprint) return undefined;
  const now = await fingerprintOf(tool, fingerprint.withDefaults);
  const parts = (['schema', 'description'] as const).filter((part) => now[part] !== fingerprint[part]);
  return parts.length > 0 ? `The tool's ${parts.join(' and ')} changed after approval was asked for.` : undefined;
}

/** A longer schema is left out of a question, which is rewritten with every summary. */
const MAX_SCHEMA_LENGTH = 20_000;

/** Why a call may not simply run. */
export interface Objection {
  kind: 'approval' | 'safety_check' | 'unknown_outcome';
  reason: string | undefined;
  /** It is to arguments that middleware gave. */
  rewritten?: true;
  repeats?: EarlierOutcome;
}

/** The session's undecided outcomes of this tool. */
function earlierOutcomesOf({ scope, call, tool }: Job): EarlierOutcome[] {
  const { earlier } = scope.run.view;
  if (earlier.length === 0) return earlier;
  const names = [nameOfCall(call.item), ...namesOf(tool)];
  return earlier.filter(({ item }) => item && names.includes(nameOfCall(item)));
}

/** Whether the arguments are those that the earlier call ran with, or those that the model had asked for then. */
export async function isRepeatOf(
  { interruption, item }: EarlierOutcome,
  { tool, call }: Job,
  args: Arguments,
): Promise<boolean> {
  for (const json of [interruption.arguments, argumentsOf(item!)]) {
    if (isSameJson(json, args.json)) return true;
    const earlier = await parseArguments(tool, call.item, json);
    if (
      earlier.problem === undefined &&
      (isSameJson(earlier.json, args.json) || isSameValue(earlier.value, args.value))
    )
      return true;
  }
  return false;
}

const describeEarlier = ({ runId, interruption }: EarlierOutcome): string =>
  `An earlier call to "${interruption.toolName}" (${interruption.callId} in run ${runId}) may or may not have taken effect, and nobody has decided that yet.`;

const SAME_CALL = 'This is the same call again. Approve to run it, respond with the earlier result, or reject.';
/** A step has no arguments to compare. */
const SAME_STEP =
  "This step has the same name, but may be for something else, so compare the two workflows' inputs. Respond with the earlier result only if both are for the same thing. Otherwise approve to run it, or reject.";

/** Gives the reason where the tool has one. */
async function needsApproval(
  scope: Scope,
  tool: LocalTool,
  args: Arguments,
  ctx: ToolContext,
): Promise<boolean | string> {
  const { onApproval, needsApproval: test = onApproval !== undefined } = tool.options;
  if (typeof test === 'boolean') return test;
  const answer: unknown = await scope.callUser(`needsApproval of "${qualifiedName(tool)}"`, () =>
    test(args.value, ctx),
  );
  // A predicate that forgot to answer must not let the call through.
  return (answer as { reason?: string } | undefined)?.reason || Boolean(answer ?? true);
}

export async function objectionTo(job: Job, args: Arguments): Promise<Objection | undefined> {
  const { scope, call, tool, ctx } = job;
  const earlier = earlierOutcomesOf(job);
  const warning = earlier[0] && describeEarlier(earlier[0]);
  if (safetyChecksOf(call.item).length > 0) return { kind: 'safety_check', reason: warning };
  for (const outcome of earlier) {
    const reason = `${describeEarlier(outcome)} ${call.asker.kind === 'step' ? SAME_STEP : SAME_CALL}`;
    if (await isRepeatOf(outcome, job, args)) return { kind: 'unknown_outcome', reason, repeats: outcome };
  }
  const need = await needsApproval(scope, tool, args, ctx);
  if (!need) return undefined;
  return {
    kind: 'approval',
    reason: [need === true ? undefined : need, warning].filter(Boolean).join(' ') || undefined,
  };
}

export async function askApproval(job: Job, args: Arguments, objection: Objection): Promise<void> {
  const { kind, reason, rewritten, repeats } = objection;
  const { scope, call, tool, ctx } = job;
  const isRepeat = kind === 'unknown_outcome';
  const ttl = isRepeat ? undefined : finite(tool.options.approvalTtlMs ?? scope.run.options.approvalTtlMs);
  const preview =
    tool.preview && (await scope.callUser(`The preview of "${tool.name}"`, () => tool.preview!(args.value, ctx)));
  const whole = await withDefaults(tool, call.item, args);
  const fingerprint = await fingerprintOf(tool, whole ? undefined : true);
  const schema =
    !isRepeat && tool.parameters && JSON.stringify(tool.parameters).length <= MAX_SCHEMA_LENGTH
      ? tool.parameters
      : undefined;
  const fields = {
    kind,
    safetyChecks: kind === 'safety_check' ? safetyChecksOf(call.item) : undefined,
    ...identityOf(call),
    // No service has seen a repeat's own key, so looking that up would invite a second payment.
    idempotencyKey: repeats?.interruption.idempotencyKey ?? ctx.idempotencyKey,
    repeats: repeats && { runId: repeats.runId, callId: repeats.interruption.callId },
    arguments: (whole ?? args).json,
    schema,
    reason,
    preview,
    expiresAt: ttl && Date.now() + ttl,
  };
  scope.interrupt(fields, { fingerprint: isRepeat ? undefined : fingerprint, rewritten });
}

/** An earlier `always` for this tool. An approval holds only while the tool is the same. */
async function standingAnswer({ scope, tool }: Job, interruption: Interruption): Promise<ApprovalAnswer | undefined> {
  const earlier = standingDecision(scope.run.view, interruption);
  if (!earlier) return undefined;
  const { decision, question } = earlier;
  if (decision.decision === 'reject') return { decision: 'reject', reason: decision.reason, by: decision.by };
  return (await whatChanged(tool, question)) ? undefined : { decision: 'approve', by: decision.by };
}

async function callbackAnswer(
  { scope, tool, ctx }: Job,
  interruption: Interruption,
): Promise<ApprovalAnswer | undefined> {
  const { options, journal, considered } = scope.run;
  if (considered.has(interruption.id)) return undefined;
  const { onApproval } = options;
  // A replay marks its callback, since a tool's own may prompt or notify someone.
  const callbacks = onApproval && 'decidesAlone' in onApproval ? [onApproval] : [tool.options.onApproval, onApproval];
  for (const callback of callbacks) {
    if (!callback) continue;
    await journal.commit();
    const answer = await scope.callUser('onApproval', () => callback(structuredClone(interruption), ctx));
    if (answer === undefined || answer === null) continue;
    if (isObject(answer)) return answer;
    throw new TurnloopError(
      'invalid_decision',
      "onApproval must return a decision such as {decision: 'approve'}, or nothing to pause.",
    );
  }
  return undefined;
}

/** Records the runtime's own decision, unless a person's has come first. */
export async function decideUnlessDecided(journal: Journal, id: string, answer: ApprovalAnswer): Promise<void> {
  try {
    await decideAsHolder(journal, [{ ...answer, id }], 0);
  } catch (error) {
    if (!hasCode(error, 'already_decided')) throw error;
  }
}

/**
 * Decides a question by expiry, an earlier `always`, or a callback. Whatever touches an unknown outcome is left to a
 * person: a callback that approves everything would repeat the payment.
 */
async function decideHere(job: Job, { interruption }: Question): Promise<void> {
  const { scope } = job;
  const { run } = scope;
  if (interruption.kind !== 'unknown_outcome') {
    await run.approvalSlot.use(async () => {
      const isLate = (): boolean => hasExpired(interruption, Date.now());
      const isForPerson =
        isLate() || run.view.isPreempted || !own(run.view.waits, interruption.id) || earlierOutcomesOf(job).length > 0;
      let answer = isForPerson
        ? undefined
        : ((await standingAnswer(job, interruption)) ?? (await callbackAnswer(job, interruption)));
      if (isLate()) answer = { decision: 'reject', reason: 'The request for approval expired.', by: 'expiry' };
      if (answer) await decideUnlessDecided(run.journal, interruption.id, answer);
    });
  }
  run.considered.add(interruption.id);
}

async function editedArguments({ call, tool }: Job): Promise<CheckedArguments | undefined> {
  const { state } = call;
  const edit =
    state.phase === 'decided' && state.decision.decision === 'approve' ? state.decision.arguments : undefined;
  return edit === undefined ? undefined : parseArguments(tool, call.item, edit);
}

/** For a call that has an objection or a question. Gives the arguments that may run, or nothing if the call has finished or must wait. */
export async function approve(
  job: Job,
  checked: CheckedArguments,
  objection: Objection | undefined,
): Promise<Arguments | undefined> {
  const { scope, call, tool, ctx } = job;
  const asked = questionOf(call);
  if (!asked) await askApproval(job, checked as Arguments, objection!);

  /** What the approver wrote, after the same checks as the model's arguments, or else what the approver saw. */
  const editedOrShown = async (edit: CheckedArguments | undefined): Promise<CheckedArguments> => {
    if (edit && edit.problem === undefined) return guardArguments(scope, tool, call.item, edit, ctx);
    const question = questionOf(call);
    return question === asked ? checked : parseArguments(tool, call.item, question?.interruption.arguments);
  };
  // The new question shows an approver's edit, if that still fits, so that a plain approval does not undo it.
  const askAgain = async (reason: string, edit: CheckedArguments | undefined): Promise<void> => {
    const args = await editedOrShown(edit);
    const kind = safetyChecksOf(call.item).length > 0 ? 'safety_check' : 'approval';
    if (usable(job, args)) await askApproval(job, args, { kind, reason });
  };

  const change = asked && (await whatChanged(tool, asked));
  if (change) await askAgain(change, await editedArguments(job));
  if (call.state.phase === 'waiting' && call.state.wait.kind === 'question') await decideHere(job, call.state.wait);
  if (call.state.phase !== 'decided' || finishByDecision(scope, call)) return undefined;

  const edit = await editedArguments(job);
  if (edit?.problem !== undefined) {
    await askAgain(`The edited arguments were refused. ${edit.problem}`, edit);
    return undefined;
  }
  const args = await editedOrShown(edit);
  return usable(job, args) ? args : undefined;
}
