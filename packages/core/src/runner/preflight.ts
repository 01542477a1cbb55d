import type { AnyAgent } from '../agent/agent.ts';
import { whatChanged } from '../engine/calls/approval.ts';
import { parseArguments } from '../engine/calls/arguments.ts';
import { resolveTool, toolMissing } from '../engine/calls/resolve.ts';
import { Execution } from '../engine/execution.ts';
import { Frame } from '../engine/frame.ts';
import type { Decision } from '../journal/entries.ts';
import { fold } from '../journal/fold.ts';
import { type Call, callsOf, childOf, isFinished, questionOf } from '../journal/view.ts';
import { Journal } from '../store/journal.ts';
import { needStore } from '../store/open.ts';
import { readRun, type RunSummary } from '../store/store.ts';
import { publicSummary } from '../store/summary.ts';
import type { LocalTool } from '../tools/tool.ts';
import { type ErrorCode, hasCode, messageOf, TurnloopError } from '../util/errors.ts';
import type { MaybePromise } from '../util/json.ts';
import { nameOfCall } from '../wire/calls.ts';
import { agentNamed, listAll, optionsOver, type RunnerCore } from './core.ts';

/**
 * Checks that today's agents can continue a run, and that edited arguments fit, before anything is recorded.
 * A resume that fails here leaves the run exactly as it was.
 */
export async function preflight(frame: Frame, decisions: readonly Decision[]): Promise<void> {
  const { thread, agent } = frame;
  const { state } = thread;
  if (state.phase === 'handoff') frame.first.find(state.to);
  const wasWorkflow = state.phase === 'script' || (state.phase === 'input' || thread.turns === 0 ? undefined : false);
  if (wasWorkflow !== undefined && wasWorkflow !== Boolean(agent.config.script)) {
    const was = wasWorkflow ? 'a workflow' : 'an agent';
    throw new TurnloopError(
      'agent_missing',
      `"${agent.name}" was ${was} when this run began. Resume it with that one, and give the new one another name.`,
    );
  }
  // It throws if the saved input no longer fits the workflow's schema.
  if (state.phase === 'script') await agent.config.script?.completeInput?.(thread.input);
  if (state.phase !== 'tools') return;
  await frame.refreshCatalog();
  await checkCalls(frame, decisions, (call) => resolveTool(frame, call));
}

/** The tool for a call from code. */
function innerTool(owner: LocalTool, call: Call): LocalTool {
  const name = nameOfCall(call.item);
  const tool = owner.inner!(name);
  if (tool) return tool;
  throw toolMissing(name, `"${owner.name}"`);
}

async function checkCalls(
  frame: Frame,
  decisions: readonly Decision[],
  resolve: (call: Call) => MaybePromise<LocalTool | string>,
): Promise<void> {
  const { thread, run } = frame;
  const byId = new Map(decisions.map((decision) => [decision.id, decision]));
  for (const call of callsOf(run.view, thread)) {
    if (call.state.phase === 'proposed' || isFinished(call)) continue;
    const question = questionOf(call);
    const fresh = question && byId.get(question.interruption.id);
    const decision = fresh ?? (call.state.phase === 'decided' ? call.state.decision : undefined);
    if (decision && decision.decision !== 'approve') continue;
    const tool = await resolve(call);
    if (typeof tool === 'string') continue;
    const child = childOf(run.view, call);
    if (child && tool.role === 'agent' && tool.target)
      await preflight(new Frame(run, child, tool.target as AnyAgent, frame.signal), decisions);
    else if (child && tool.inner)
      await checkCalls(new Frame(run, child, frame.agent, frame.signal), decisions, (it) => innerTool(tool, it));
    if (!question || fresh?.decision !== 'approve' || fresh.arguments === undefined) continue;
    if (await whatChanged(tool, question)) continue;
    const { problem } = await parseArguments(tool, call.item, fresh.arguments);
    if (problem)
      throw new TurnloopError(
        'invalid_decision',
        `The edited arguments were refused, and the approval is still pending. ${problem}`,
      );
  }
}

/** A run that could not be resumed, and why. */
export interface BlockedRun {
  runId: string;
  agent: string;
  code: ErrorCode;
  reason: string;
}

export async function checkRuns(
  core: RunnerCore,
  agents: readonly AnyAgent[],
  context: ((run: RunSummary) => unknown) | undefined,
): Promise<BlockedRun[]> {
  const store = needStore(core.storage, 'runner.check');
  const blocked = new Map<string, BlockedRun>();
  for (const status of ['running', 'ready', 'interrupted', 'failed'] as const) {
    for (const summary of await listAll(store, { status })) {
      const { runId, agent: name } = summary;
      try {
        const agent = agentNamed(agents, name);
        if (!agent)
          throw new TurnloopError(
            'agent_missing',
            `There is no agent "${name}". Add it, or give its successor .formerNames('${name}').`,
          );
        const entries = await readRun(store, runId);
        const journal = new Journal(entries, fold(entries), entries.length);
        const run = new Execution(
          journal,
          core.host,
          optionsOver(core, { context: await context?.(publicSummary(summary)) }),
          undefined,
        );
        await preflight(new Frame(run, journal.view.root, agent, run.signal), []);
      } catch (error) {
        if (hasCode(error, 'store_failed')) throw error;
        const code = error instanceof TurnloopError ? error.code : 'callback_failed';
        if (code !== 'run_not_found') blocked.set(runId, { runId, agent: name, code, reason: messageOf(error) });
      }
    }
  }
  return [...blocked.values()];
}
