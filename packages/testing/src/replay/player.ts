// Stands in for the model, the tools and the approvers, with what a recording says that they did.
import { IncompleteResponseError, type LocalTool, type Middleware, type Model, ProviderError } from 'turnloop/core';
import { type ApprovalCallback, type ModelResponse, type ResumeOptions, ToolError, waitFor } from 'turnloop/core';
import { assistantMessage, NATIVE_FEATURES, SUMMARY_INSTRUCTIONS } from 'turnloop/internal';
import type { Outline } from './outline.ts';
import { endingOf, problemOf, resultOf, returnedBy } from './results.ts';
import type { StepOrder } from './step-order.ts';

const END = 'end_of_recording';
const NO_USAGE = { inputTokens: 0, outputTokens: 0 };

/** The journal holds every call in native form, whichever model wrote it. */
export const absentModel: Model = {
  name: 'replay',
  provider: 'replay',
  origin: 'replay',
  features: NATIVE_FEATURES,
  respond: () => Promise.reject(new Error('A replay never asks a model.')),
};

export const isEndOfRecording = (error: unknown): boolean =>
  error instanceof IncompleteResponseError && error.reason === END;

/** These tools only decide something in this process, so today's code can decide it again. */
const isPure = (tool: LocalTool): boolean =>
  tool.callType === 'mcp_approval_request' || ('hasOwnSearch' in tool && !tool.hasOwnSearch);

/** What `codeTool` needs to give code the random numbers and the clock of its recording. */
const recordingOf = (recorded: Outline, name: string): object => ({
  callId: recorded.calls.get(name)!.id,
  startedAt: recorded.scriptStarts.get(name),
  finishedAt(step: string): number | undefined {
    const state = recorded.calls.get(`${name} > step ${JSON.stringify(step)}`)?.state;
    return state?.phase === 'finished' ? state.at : undefined;
  },
});

/** `played` follows the replay's own journal, and so says where in the recording each request and call belongs. */
export function playerOptions(
  recorded: Outline,
  played: Outline,
  order: StepOrder,
  sendMessages: (turn: string) => Promise<void>,
): ResumeOptions {
  const model: Middleware['model'] = async ({ request, parentCallId }): Promise<ModelResponse> => {
    const turn = played.turnName(parentCallId);
    const summary = recorded.summaries.get(turn)?.[played.summaries.get(turn)?.length ?? 0];
    if (request.instructions === SUMMARY_INSTRUCTIONS)
      return { items: [assistantMessage(summary ?? '(The recording has no summary here.)')], usage: NO_USAGE };
    if (summary !== undefined) {
      const details = { provider: 'replay', contextOverflow: true, unprocessed: true };
      throw new ProviderError('The recording summarises the history here, and this agent does not.', details);
    }
    // A message that is sent during a request joins before the next one.
    await sendMessages(played.turnName(parentCallId, 1));
    // An incomplete response, unlike an error, lets parallel guardrails finish first.
    return structuredClone(recorded.responses.get(turn)) ?? { items: [], usage: NO_USAGE, incomplete: END };
  };

  const tool: Middleware['tool'] = async ({ tool, ctx }, next) => {
    const name = played.callName(ctx.callId);
    const call = recorded.calls.get(name);
    const { asker } = played.calls.get(name)!;
    const result = call && resultOf(call);
    const isSettled = result && result.status !== 'completed';
    // A recorded failure is final, and retrying it would only wait. A step's tool is made for that one step.
    if (tool.retries) Object.assign(tool, { retries: 0 });
    if (tool.inner && call) Object.assign(ctx, { recording: recordingOf(recorded, name) });
    if ((tool.role === 'agent' && call) || (isPure(tool) && !isSettled)) {
      try {
        const value = await next();
        if (!isSettled) return await order.turnOf(name).then(() => value);
      } catch (error) {
        // The other calls may have more to play.
        if (!isEndOfRecording(error)) throw error;
      }
    }
    // Code could catch an error and go on, so where its recording ends it is left waiting.
    if (!result && ('name' in asker || call?.state.phase === 'waiting')) return waitFor(END);
    if (!result || (call.attempts === 0 && !recorded.preempted.has(name)))
      throw new ToolError('The recording has no result for this call.');
    await order.turnOf(name);
    if (recorded.endings.has(name)) return endingOf(call, recorded.endings.get(name));
    if (result.status === 'completed' || result.status === 'responded') return returnedBy(call, tool, ctx);
    if (result.status === 'timed_out' && asker.kind === 'wait') return undefined;
    throw new ToolError(problemOf(call));
  };

  // A tool's own callback may prompt or notify a person, so the mark keeps it from being called.
  const answer: ApprovalCallback = async (_interruption, { callId }) => {
    const name = played.callName(callId);
    const given = recorded.answers.get(name);
    if (given && given.decision !== 'approve') await order.turnOf(name);
    // A call that was kept from running may never have been asked about. Its recorded result stands in for it.
    return given ?? (recorded.preempted.has(name) ? { decision: 'approve' } : undefined);
  };
  const onApproval = Object.assign(answer, { decidesAlone: true });

  return { model: absentModel, middleware: [{ model, tool: Object.assign(tool, { seesWaits: true }) }], onApproval };
}
