// The unknown outcomes that a session's earlier runs left: looking them up, and telling the model once they are decided.
import { Agent, type AnyAgent } from '../agent/agent.ts';
import type { Decision, EarlierOutcome } from '../journal/entries.ts';
import { describeSettlement } from '../journal/outcomes.ts';
import { openSibling } from '../store/sessions.ts';
import { WaitRequest } from '../tools/kinds/wait.ts';
import { type LocalTool, namesOf } from '../tools/tool.ts';
import { TurnloopError } from '../util/errors.ts';
import { type MaybePromise, own } from '../util/json.ts';
import { keyOfCall, nameOfCall } from '../wire/calls.ts';
import { toText } from '../wire/output.ts';
import { decideUnlessDecided } from './calls/approval.ts';
import { reconcile } from './calls/outcomes.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';
import type { Job } from './job.ts';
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
  onSettled?(outcome: EarlierOutcome, text: string): void;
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
    const earlier = await openSibling(journal.lease, runId);
    for (const outcome of outcomes) {
      const { id } = outcome.interruption;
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
      const text = describeSettlement(outcome, decision);
      journal.record({ type: 'outcome_settled', id, text });
      tools.onSettled?.(outcome, text);
    }
  }
  await scope.run.onEarlierOutcomes?.();
}

/** Before an agent's request. */
export const settleEarlierOutcomes = (frame: Frame): Promise<void> =>
  settle(frame, { cover: () => true, find: (outcome) => toolOf(frame, outcome) });

/** Before a call in a workflow, whose tools are known only as it uses them. Gives what is now known of this tool's. */
export async function settleEarlierOutcomesOf({ scope, tool }: Job): Promise<string> {
  const cover = ({ item }: EarlierOutcome): boolean => item !== undefined && namesOf(tool).includes(nameOfCall(item));
  const news: string[] = [];
  const onSettled = (outcome: EarlierOutcome, text: string): unknown => cover(outcome) && news.push(text);
  // Each appends to the earlier runs, so they take turns.
  await scope.run.approvalSlot.use(() => settle(scope, { cover, find: () => tool, onSettled }));
  return news.join(' ');
}
