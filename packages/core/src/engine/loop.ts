import type { AnyAgent } from '../agent/agent.ts';
import { WaitRequest } from '../tools/kinds/wait.ts';
import type { CallSite, Script } from '../tools/tool.ts';
import { limitError, TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import type { Item } from '../wire/items.ts';
import { endWithResult, outputOf } from './answer.ts';
import { passBudgetGate, passRequestGates } from './budget.ts';
import { type HeadStarts, runCalls } from './calls/batch.ts';
import { resolveTool } from './calls/resolve.ts';
import { settleEarlierOutcomes } from './earlier-outcomes.ts';
import type { Progress } from './execution.ts';
import { Frame } from './frame.ts';
import { handOff } from './handoff.ts';
import { acceptInput, admitMessages, hasMessages } from './input.ts';
import type { CallHost } from './job.ts';
import { runScript } from './script/run.ts';
import { takeTurn } from './turn/turn.ts';

/** The one loop. It does the step that the journal's phase names until the thread is done or must wait. */
export async function advance(frame: Frame, script: Script | undefined = frame.agent.config.script): Promise<Progress> {
  const { thread } = frame;
  const host: CallHost = {
    scope: frame,
    resolve: (call) => resolveTool(frame, call),
    siteFor: (id) => siteOf(frame, id),
    // An agent alone is held to its budget before each request. Many under one workflow would overshoot that.
    passGate: frame.isRoot || frame.run.view.steps === 0 ? undefined : () => passBudgetGate(frame),
  };
  const headStarts: HeadStarts = new Map();
  for (;;) {
    const saving = save(frame);
    if (saving) await saving;
    const { state } = thread;
    if (state.phase === 'done') return 'done';
    frame.signal.throwIfAborted();
    switch (state.phase) {
      case 'input':
        await acceptInput(frame);
        break;
      case 'model':
        if (script)
          frame.record({ type: 'script_started', inputWithDefaults: await script.completeInput?.(thread.input) });
        else if ((hasNews(frame) ? await takeInNews(frame) : passGates(frame)) === 'paused') return 'paused';
        else await takeTurn(frame, host, headStarts);
        break;
      case 'tools':
        if ((await runCalls(frame, host, headStarts)) === 'paused') return 'paused';
        break;
      case 'handoff':
        await handOff(frame, state);
        break;
      case 'ending':
        await endWithResult(frame, state);
        break;
      case 'script':
        if (!script)
          throw new TurnloopError(
            'agent_missing',
            `"${thread.agent}" was a workflow when this run began. Resume it with that workflow.`,
          );
        if ((await runScript(frame, state, script, (id) => siteOf(frame, id))) === 'paused') return 'paused';
        break;
    }
  }
}

/** Input is not saved before its guardrails could redact it. A response is saved together with its calls' starts. */
function save({ run, thread }: Frame): Promise<unknown> | undefined {
  const { phase } = thread.state;
  if (phase === 'tools') run.commitSoon();
  if (phase === 'tools' || phase === 'input' || !run.journal.isOpen) return undefined;
  if (thread === run.view.root) run.hasRunTool = false;
  return run.journal.commit()?.then(() => run.yieldIfBusy()) ?? run.yieldIfBusy();
}

const mustStop = ({ run, isRoot }: Frame): boolean => run.isDraining || (run.view.isPreempted && !isRoot);

const passGates = (frame: Frame): Progress => (mustStop(frame) ? 'paused' : passRequestGates(frame));

/** Whether there may be something that the model has yet to be told. */
const hasNews = ({ run, thread }: Frame): boolean =>
  thread.held.length > 0 || run.journal.inbox !== undefined || run.view.earlier.length > 0;

/** Takes that in, and passes the gates before a request. */
async function takeInNews(frame: Frame): Promise<Progress> {
  const { thread, run } = frame;
  if (mustStop(frame)) return 'paused';
  // A message that no request would follow stays in the inbox, where it can start the next run.
  if (frame.isRoot && hasMessages(frame, 'all') && passRequestGates(frame) === 'done')
    await run.inboxSlot.use(() => admitMessages(frame, 'all'));
  if (frame.isRoot && run.view.earlier.length > 0 && !thread.pendingResponse) await settleEarlierOutcomes(frame);
  if (passRequestGates(frame) === 'paused') return 'paused';
  // A response that is being picked up answers the history as it was.
  if (thread.held.length > 0 && (!thread.pendingResponse || (run.view.isPreempted && !thread.openRequest))) {
    frame.record({ type: 'held_joined' });
    await run.journal.commit();
  }
  return 'done';
}

/** A nested agent, workflow or code is the same loop on another thread of the same journal. */
function siteOf(frame: Frame, callId: string): CallSite {
  const { run, depth, thread } = frame;
  const nest = async (
    agent: AnyAgent,
    input: Item[],
    signal: AbortSignal,
    maxTurns?: number,
    script?: Script,
  ): Promise<unknown> => {
    if (depth >= LIMITS.agentDepth)
      throw limitError(`Agents are nested more than ${LIMITS.agentDepth} deep. Use a handoff instead of asTool().`);
    const isStep = own(run.view.calls, callId)?.asker.kind === 'run';
    if (!own(run.view.threads, callId)) {
      // A step beside this one may save the entry at any moment. A model's call holds its own input anyway.
      const isHeldBack = isStep && agent.config.inputGuardrails.length > 0;
      run.journal.record({ type: 'agent_started', agent: agent.name, input: isHeldBack ? [] : input }, callId);
      if (script) run.journal.record({ type: 'script_started' }, callId);
    }
    const nested = new Frame(run, run.view.threads[callId]!, agent, signal, depth + 1, maxTurns);
    if (isStep && nested.thread.input.length === 0) nested.unsavedInput = input;
    return (await advance(nested, script)) === 'done' ? outputOf(nested) : new WaitRequest('nested');
  };
  return {
    loadTools: (query, ctx) =>
      frame.catalog!.load(query, ctx, frame.discovered, (message, error) => frame.warn(message, error)),
    items: () => thread.newItems.concat(thread.history),
    delegate: (agent, input, signal, maxTurns) => nest(agent as AnyAgent, input, signal, maxTurns),
    runScript: (script, signal) => nest(frame.agent, [], signal, undefined, script),
  };
}
