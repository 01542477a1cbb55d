import { TurnloopError } from '../errors.ts';
import type { Decision } from '../journal/entries.ts';
import type { AgentTool } from '../tools/agent-tool.ts';
import { whatChanged } from './approval.ts';
import { Frame } from './frame.ts';
import { resolve } from './resolve.ts';
import { parseArguments } from './screen.ts';

/**
 * Checks that today's agents can continue a run, and that edited arguments fit, before anything is recorded.
 * A resume that fails here leaves the run exactly as it was.
 */
export async function preflight(frame: Frame, decisions: readonly Decision[]): Promise<void> {
  const { thread, run } = frame;
  if (thread.phase === 'handoff') frame.first.find(thread.handoff!.to);
  if (thread.phase !== 'tools') return;
  await frame.refreshCatalog();
  for (const call of thread.calls) {
    if (call.phase === 'proposed' || call.phase === 'finished') continue;
    const fresh = decisions.find(({ id }) => id === call.question?.interruption.id);
    const decision = fresh ?? (call.phase === 'decided' ? call.question!.decision : undefined);
    if (decision && decision.decision !== 'approve') continue;
    const tool = await resolve(frame, call);
    if (typeof tool === 'string') continue;
    if (call.child && tool.role === 'agent') {
      await preflight(new Frame(run, call.child, (tool as AgentTool).target, frame.signal), decisions);
    }
    if (fresh?.decision !== 'approve' || fresh.arguments === undefined || (await whatChanged(tool, call.question!)))
      continue;
    const { problem } = await parseArguments(tool, call.item, fresh.arguments);
    if (problem)
      throw new TurnloopError(
        'invalid_decision',
        `The edited arguments were refused, and the approval is still pending. ${problem}`,
      );
  }
}
