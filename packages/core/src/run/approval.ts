// The approval stage: asking, asking again after a change, and deciding without a pause where that is possible.
import { TurnloopError } from '../errors.ts';
import { hasExpired, newDecisions } from '../journal/decisions.ts';
import type { ApprovalAnswer, Decision, Fingerprint, Interruption } from '../journal/entries.ts';
import { type Call, type Question, standingKey } from '../journal/view.ts';
import { digest, isObject } from '../json.ts';
import { eachNode } from '../schema/nodes.ts';
import { safetyChecksOf } from '../tools/computer.ts';
import type { LocalTool, ToolContext } from '../tools/tool.ts';
import type { Frame } from './frame.ts';
import { finite } from './options.ts';
import { identityOf } from './resolve.ts';
import { type Arguments, pinned } from './screen.ts';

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
async function fingerprintOf(tool: LocalTool, withDefaults: true | undefined): Promise<Fingerprint> {
  const { name: _name, description = '', ...schema } = structuredClone(await tool.definition());
  eachNode(withDefaults ? undefined : schema.parameters, (node) => {
    if ('default' in node) node.default = true;
    if (typeof node.description === 'string') node.description = node.description.replace(DEFAULT_NOTE, '(default)');
  });
  return { description: digest(description), schema: digest(JSON.stringify(schema, sorted)), withDefaults };
}

/** Why a question no longer describes the tool, if it does not. */
export async function whatChanged(tool: LocalTool, { fingerprint }: Question): Promise<string | undefined> {
  if (!fingerprint) return undefined;
  const now = await fingerprintOf(tool, fingerprint.withDefaults);
  const parts = (['schema', 'description'] as const).filter((part) => now[part] !== fingerprint[part]);
  return parts.length > 0 ? `The tool's ${parts.join(' and ')} changed after approval was asked for.` : undefined;
}

export async function askApproval(
  frame: Frame,
  tool: LocalTool,
  call: Call,
  args: Arguments,
  ctx: ToolContext,
  reason?: string,
): Promise<void> {
  const safetyChecks = safetyChecksOf(call.item);
  const ttl = finite(tool.options.approvalTtlMs ?? frame.run.options.approvalTtlMs);
  const preview =
    tool.preview && (await frame.ask(`The preview of "${tool.name}"`, () => tool.preview!(args.value, ctx)));
  const whole = await pinned(tool, call.item, args);
  const fields = {
    ...identityOf(call),
    idempotencyKey: ctx.idempotencyKey,
    arguments: (whole ?? args).json,
    reason,
    preview,
    expiresAt: ttl && Date.now() + ttl,
  };
  const kind =
    safetyChecks.length > 0 ? ({ kind: 'safety_check', safetyChecks } as const) : ({ kind: 'approval' } as const);
  frame.interrupt({ ...kind, ...fields }, await fingerprintOf(tool, whole ? undefined : true));
}

export function recordDecision(frame: Frame, decision: Decision): void {
  frame.run.journal.record({ type: 'decided', decision });
  frame.notify('decision', { decision });
}

/** An earlier `always` for this tool. An approval holds only while the tool is the same. */
async function standingAnswer(
  frame: Frame,
  tool: LocalTool,
  interruption: Interruption,
): Promise<ApprovalAnswer | undefined> {
  const { view } = frame.run;
  const earlier = interruption.kind === 'approval' ? view.standing.get(standingKey(view, interruption)) : undefined;
  const decision = earlier?.decision;
  if (decision?.decision === 'reject') return { decision: 'reject', reason: decision.reason, by: decision.by };
  return decision && !(await whatChanged(tool, earlier)) ? { decision: 'approve', by: decision.by } : undefined;
}

async function callbackAnswer(
  frame: Frame,
  tool: LocalTool,
  interruption: Interruption,
  ctx: ToolContext,
): Promise<ApprovalAnswer | undefined> {
  const { onApproval } = frame.run.options;
  // A replay marks its callback, since a tool's own may prompt or notify someone.
  const callbacks = onApproval && 'decidesAlone' in onApproval ? [onApproval] : [tool.options.onApproval, onApproval];
  for (const callback of callbacks) {
    if (!callback) continue;
    await frame.run.journal.commit();
    const answer = await frame.ask('onApproval', () => callback(structuredClone(interruption), ctx));
    if (answer === undefined || answer === null) continue;
    if (isObject(answer)) return answer;
    throw new TurnloopError(
      'invalid_decision',
      "onApproval must return a decision such as {decision: 'approve'}, or nothing to pause.",
    );
  }
  return undefined;
}

/**
 * Decides a waiting call by expiry, an earlier `always`, or a callback. An unknown outcome is never decided here:
 * a callback that approves everything would repeat the payment.
 */
export async function decideHere(frame: Frame, tool: LocalTool, call: Call, ctx: ToolContext): Promise<void> {
  const { interruption } = call.question!;
  if (interruption.kind === 'unknown_outcome') return;
  const { run } = frame;
  await run.approvalSlot.use(async () => {
    const isLate = (): boolean => hasExpired(interruption, Date.now());
    let answer = isLate()
      ? undefined
      : ((await standingAnswer(frame, tool, interruption)) ?? (await callbackAnswer(frame, tool, interruption, ctx)));
    if (isLate()) answer = { decision: 'reject', reason: 'The request for approval expired.', by: 'expiry' };
    if (answer) recordDecision(frame, newDecisions(run.view, [{ ...answer, id: interruption.id }], 0)[0]!);
  });
}
