// The unknown outcomes that a session's earlier runs left: looking them up, and telling the model once they are decided.
import { Agent, type AnyAgent } from '../agent/agent.ts';
import type { Decision, EarlierOutcome } from '../journal/entries.ts';
import { describeSettlement } from '../journal/outcomes.ts';
import { openSibling } from '../store/sessions.ts';
import { WaitRequest } from '../tools/kinds/wait.ts';
import type { LocalTool } from '../tools/tool.ts';
import { own } from '../util/json.ts';
import { keyOfCall, nameOfCall } from '../wire/calls.ts';
import { toText } from '../wire/output.ts';
import { decideUnlessDecided } from './calls/approval.ts';
import { reconcile } from './calls/outcomes.ts';
import type { Frame } from './frame.ts';
import { guard } from './guardrails.ts';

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

async function lookUp(frame: Frame, { runId, interruption, item }: EarlierOutcome): Promise<Decision | undefined> {
  const { id, agent: name, callId, idempotencyKey } = interruption;
  if (!item || !callId || !idempotencyKey) return undefined;
  const isItsAgent = ({ config }: AnyAgent): boolean => config.name === name || config.formerNames.includes(name);
  for (const { toolbox } of [...agentsWithin(frame.first)].filter(isItsAgent)) {
    const catalog = toolbox.fixed ?? (await toolbox.catalogFor(frame));
    const listed = catalog.find(keyOfCall(item));
    const tool =
      (listed?.isFallback ? undefined : listed) ??
      catalog.tools.flatMap((it) => (it.kind === 'local' && it.inner?.(nameOfCall(item))) || [])[0];
    if (!tool) continue;
    const ctx = { ...frame.toolContext(callId, tool.name), runId, idempotencyKey };
    const found = await reconcile(frame, tool, item, interruption.arguments, ctx);
    if (!found) return undefined;
    const { value, rejection } = await guard(
      frame,
      'tool_output',
      tool.options.outputGuardrails ?? [],
      found.output,
      ctx,
    );
    const output = rejection ?? (value instanceof WaitRequest ? 'It ran, and had begun to wait.' : toText(value));
    return { id, decision: 'respond', output, by: 'reconcile' };
  }
  return undefined;
}

/** Their runs are read once in each execution, and again when a decision is posted for one. */
export async function settleEarlierOutcomes(frame: Frame): Promise<void> {
  const { view, journal, considered } = frame.run;
  if (!journal.lease) return;
  for (const [runId, outcomes] of Map.groupBy(view.earlier, (outcome) => outcome.runId)) {
    const isNew = outcomes.some(({ interruption }) => !considered.has(interruption.id));
    if (!isNew && !journal.inbox?.unread('decision', runId).length) continue;
    const earlier = await openSibling(journal.lease, runId);
    for (const outcome of outcomes) {
      const { id } = outcome.interruption;
      const found = own(earlier.view.waits, id) && !considered.has(id) ? await lookUp(frame, outcome) : undefined;
      considered.add(id);
      if (found) await decideUnlessDecided(earlier, id, found);
      // The earlier run has the decision first. If we stop before our own entry, the next execution finds it there.
      await earlier.commit();
      const decision = own(earlier.view.decided, id)?.decision;
      if (decision) frame.record({ type: 'outcome_settled', id, text: describeSettlement(outcome, decision) });
    }
  }
  await frame.run.onEarlierOutcomes?.();
}
