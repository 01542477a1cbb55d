// The unknown outcomes that a session's earlier runs left: looking them up, and telling the model once they are decided.
import { Agent, type AnyAgent } from '../agent/agent.ts';
import type { Decision, EarlierOutcome } from '../journal/entries.ts';
import { describeSettlement } from '../journal/outcomes.ts';
import { isModelsDoing } from '../journal/view.ts';
import { openSibling } from '../store/sessions.ts';
import { WaitRequest } from '../tools/kinds/wait.ts';
import { type LocalTool, namesOf } from '../tools/tool.ts';
import { hasCode, TurnloopError } from '../util/errors.ts';
import { type MaybePromise, own } from '../util/json.ts';
import { keyOfCall, nameOfCall } from '../wire/calls.ts';
import { toText } from '../wire/output.ts';
import { decideUnlessDecided, isRepeatOf } from './calls/approval.ts';
import { finishCall } from './calls/finish.ts';
import { reconcile } from './calls/outcomes.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';
import type { Arguments, Job } from './job.ts';
import type { Scope } from './scope.ts';

/** Every agent that this one can hand off to or call, as far as that is known without a run. */
function agentsWithin(first: AnyAgent): Set<AnyAgent> {
  const agents = new Set([first]);
  for (const agent of agents) {
    for (const other of agent.team.values()) agents.add(other);
    for (const tool of agent.config.tools.flatMap((it) =>
      it.kind === 'group' && Array.isArray(it.tools) ? (it.tools as LocalTool[]) : it,
    ))
      if (tool.kind === 'local' && tool.target instanceof Agent) agents.add(tool.target);
  }
  return agents;
}

/** The tool of an earlier call, among those of the run's agents. */
async function toolOf(
  frame: Frame,
  { interruption: { agent: name }, item }: EarlierOutcome,
): Promise<LocalTool | undefined> {
  const isItsAgent = ({ config }: AnyAgent): boolean => config.name === name || config.formerNames.includes(name);
  for (const { toolbox } of [...agentsWithin(frame.first)].filter(isItsAgent)) {
    const catalog = toolbox.fixed ?? (await toolbox.catalogFor(frame));
    const listed = catalog.find(keyOfCall(item!));
    const tool =
      (listed?.isFallback ? undefined : listed) ??
      catalog.tools.flatMap((it) => (it.kind === 'local' && it.inner?.(nameOfCall(item!))) || [])[0];
    if (tool) return tool;
  }
  return undefined;
}

async function lookUp(
  scope: Scope,
  tool: LocalTool,
  { runId, interruption, item }: EarlierOutcome,
): Promise<Decision | undefined> {
  const { id, callId, idempotencyKey } = interruption;
  if (!callId || !idempotencyKey) return undefined;
  const ctx = { ...scope.toolContext(callId, tool.name), runId, idempotencyKey };
  const found = await reconcile(scope, tool, item!, interruption.arguments, ctx);
  if (!found) return undefined;
  const guardrails = tool.options.outputGuardrails ?? [];
  const output = await guard(scope, 'tool_output', guardrails, found.output, ctx)
    .then(
      ({ value, rejection }) =>
        rejection ?? (value instanceof WaitRequest ? 'It ran, and had begun to wait.' : toText(value)),
    )
    .catch((error: unknown) => {
      // It would be the same in every later run of the session. A guardrail that failed is asked again.
      if (error instanceof TurnloopError && error.code !== 'guardrail_blocked') throw error;
      scope.signal.throwIfAborted();
      return 'It ran, but its result was withheld.';
    });
  return { id, decision: 'respond', output, by: 'reconcile' };
}

interface Tools {
  /** Whether this is the moment to look the outcome up. */
  cover(outcome: EarlierOutcome): boolean;
  find(outcome: EarlierOutcome): MaybePromise<LocalTool | undefined>;
}

/** A run is pruned only once its outcomes are decided. They come back if the run that was told of that is deleted. */
function unlessPruned(error: unknown): undefined {
  if (!hasCode(error, 'run_not_found')) throw error;
}

/** Their runs are read once in each execution, and again for a lookup, or when a decision is posted for one. */
async function settle(scope: Scope, tools: Tools): Promise<void> {
  const { view, journal, considered } = scope.run;
  if (!journal.lease) return;
  const lookUpKey = ({ interruption }: EarlierOutcome): string => `reconcile ${interruption.id}`;
  const mayLookUp = (it: EarlierOutcome): boolean =>
    Boolean(it.item) && !considered.has(lookUpKey(it)) && tools.cover(it);
  for (const [runId, outcomes] of Map.groupBy(view.earlier, (outcome) => outcome.runId)) {
    const isNew = outcomes.some((it) => !considered.has(it.interruption.id) || mayLookUp(it));
    if (!isNew && !journal.inbox?.unread('decision', runId).length) continue;
    const earlier = await openSibling(journal.lease, runId).catch(unlessPruned);
    for (const outcome of outcomes) {
      const { id } = outcome.interruption;
      if (!earlier) {
        journal.record({ type: 'outcome_settled', id, text: describeSettlement(outcome, undefined) });
        continue;
      }
      if (mayLookUp(outcome)) {
        const tool = own(earlier.view.waits, id) && (await tools.find(outcome));
        const found = tool && (await lookUp(scope, tool, outcome));
        considered.add(lookUpKey(outcome));
        if (found) await decideUnlessDecided(earlier, id, found);
      }
      considered.add(id);
      // The earlier run has the decision first. If we stop before our own entry, the next execution finds it there.
      await earlier.commit();
      const decision = own(earlier.view.decided, id)?.decision;
      if (!decision) continue;
      journal.record({ type: 'outcome_settled', id, text: describeSettlement(outcome, decision) });
    }
  }
  await scope.run.onEarlierOutcomes?.();
}

/** Before an agent's request. */
export const settleEarlierOutcomes = (frame: Frame): Promise<void> =>
  settle(frame, { cover: () => true, find: (outcome) => toolOf(frame, outcome) });

const isOf = (tool: LocalTool, { item }: EarlierOutcome): boolean =>
  item !== undefined && namesOf(tool).includes(nameOfCall(item));

/** Before a call in a workflow, whose tools are known only as it uses them. Each appends to the earlier runs, in turn. */
export const settleEarlierOutcomesOf = ({ scope, tool }: Job): Promise<void> =>
  scope.run.approvalSlot.use(() => settle(scope, { cover: (outcome) => isOf(tool, outcome), find: () => tool }));

/** An agent in a workflow has not seen the session. It hears of a settled outcome in place of the first call to repeat it. */
export async function refuseUntoldRepeat(job: Job, args: Arguments): Promise<boolean> {
  const { scope, call, tool } = job;
  const { view } = scope.run;
  if (call.state.phase !== 'proposed' || !isModelsDoing(view, call)) return false;
  for (const untold of view.untold) {
    const { outcome, text } = untold;
    if (!isOf(tool, outcome) || !(await isRepeatOf(outcome, job, args)) || !view.untold.includes(untold)) continue;
    const problem = `This call was not run. ${text} Call again only if you need another.`;
    finishCall(scope, call, 'rejected', { problem }, { repeats: outcome.interruption.id });
    return true;
  }
  return false;
}
