import type { AnyAgent } from '../agent/agent.ts';
import { TurnloopError } from '../errors.ts';
import { toItems } from '../items.ts';
import { LIMITS } from '../limits.ts';
import { withTypesOf } from '../schema/values.ts';
import { mayRequest } from './allowance.ts';
import { runCalls } from './calls.ts';
import { type CallSite, Frame, PAUSED } from './frame.ts';
import { acceptInput } from './guardrails.ts';
import { handOff } from './handoff.ts';
import { takeTurn } from './turn.ts';

/** The one loop. It does the step that the journal's phase names until the agent answers or must wait for someone. */
export async function advance(frame: Frame): Promise<'done' | 'paused'> {
  const { thread, run } = frame;
  for (;;) {
    // Input is not saved until its guardrails have had the chance to redact it.
    if (thread.phase !== 'input') await run.journal.commit();
    if (thread.phase === 'done') return 'done';
    frame.signal.throwIfAborted();
    switch (thread.phase) {
      case 'input':
        await acceptInput(frame);
        break;
      case 'model':
        if (!mayRequest(frame)) return 'paused';
        await takeTurn(frame);
        break;
      case 'tools':
        if (!(await runCalls(frame))) return 'paused';
        break;
      case 'handoff':
        await handOff(frame);
        break;
    }
  }
}

/** The output of a finished thread. After a restart it is the saved one, and reading the answer again restores its types. */
export async function outputOf(frame: Frame): Promise<unknown> {
  if (frame.output) return frame.output.value;
  const { answer = '', output } = frame.thread;
  if (output === undefined) return answer;
  return withTypesOf(output, await frame.agent.config.output?.parse(answer).catch(() => undefined));
}

/** A nested agent is the same loop on another thread of the same journal. */
export function siteOf(frame: Frame, callId: string): CallSite {
  const delegate = async (
    agent: AnyAgent,
    input: string,
    signal: AbortSignal,
    maxTurns: number | undefined,
  ): Promise<unknown> => {
    const { run, depth } = frame;
    if (depth >= LIMITS.agentDepth) {
      throw new TurnloopError(
        'limit_exceeded',
        `Agents are nested more than ${LIMITS.agentDepth} deep. Use a handoff instead of asTool().`,
      );
    }
    const call = run.view.calls.get(callId)!;
    if (!call.child) run.journal.record({ type: 'agent_started', agent: agent.name, input: toItems(input) }, callId);
    const nested = new Frame(run, call.child!, agent, signal, depth + 1, maxTurns);
    return (await advance(nested)) === 'done' ? outputOf(nested) : PAUSED;
  };
  return { frame, delegate };
}
