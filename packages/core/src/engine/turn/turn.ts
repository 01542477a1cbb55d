// The step for the `model` phase: one request, and its response or answer recorded.
import type { Instructions } from '../../agent/config.ts';
import { usesServerState } from '../../journal/view.ts';
import { IncompleteResponseError, InvalidOutputError, ProviderError } from '../../model/errors.ts';
import type { Model, ModelRequest } from '../../model/model.ts';
import { checkSupport } from '../../model/transcript.ts';
import { configError, TurnloopError } from '../../util/errors.ts';
import { toJson } from '../../util/json.ts';
import { isCallOutput, keyOfCall } from '../../wire/calls.ts';
import { assistantMessage, type Item } from '../../wire/items.ts';
import { toText } from '../../wire/output.ts';
import { correctionOf, recordAnswer } from '../answer.ts';
import { passRequestGates, spendingOf } from '../budget.ts';
import type { HeadStarts } from '../calls/batch.ts';
import { Halted } from '../execution.ts';
import type { Frame } from '../frame.ts';
import { guard } from '../guardrails.ts';
import { checkInParallel } from '../input.ts';
import type { CallHost } from '../job.ts';
import { compact, compactAfterOverflow, isAtThreshold, serverThreshold } from './compaction.ts';
import { EarlyStarts } from './early-start.ts';
import { leaveOutRefused } from './refused-content.ts';
import { Relay } from './relay.ts';
import { type Reply, requestModel, type RequestPlan } from './request.ts';
import { actionsOf, checkResponse, finalText, localCallsIn, spokenText, usableItems, withAnswer } from './response.ts';

export async function takeTurn(frame: Frame, host: CallHost, headStarts: HeadStarts): Promise<void> {
  const { run, thread } = frame;
  await configure(frame);
  const isUnchecked = (): boolean => thread.uncheckedFrom !== undefined;
  let relay: Relay | undefined;
  let early: EarlyStarts | undefined;
  const discard = (reason: string): void => {
    early?.discard();
    relay?.discard(reason);
  };
  try {
    if (!thread.pendingResponse && isAtThreshold(frame)) {
      const progress = await compact(frame, isUnchecked() ? () => checkInParallel(frame) : undefined);
      // A summary is a request too, so the budget is checked again after it.
      if (progress && passRequestGates(frame) === 'paused') return;
    }

    const holdsAnswer = frame.outputGuardrails.length > 0 && !run.options.provisionalText;
    early = run.channel && !isUnchecked() ? new EarlyStarts(frame, host, headStarts) : undefined;
    relay = run.channel && new Relay(frame, run.channel, isUnchecked() || holdsAnswer, (item) => early?.offer(item));
    const inputChecks = isUnchecked() ? checkInParallel(frame) : undefined;
    inputChecks?.then(
      () => holdsAnswer || relay?.release(),
      (error: unknown) => frame.signal.aborted || run.stop(error),
    );
    const reply = await respond(frame, planOf(frame, relay, early, discard), inputChecks);
    if (inputChecks) await inputChecks;
    if (reply) await accept(frame, reply, relay, early);
  } catch (error) {
    if (error instanceof Halted && !frame.signal.aborted) return discard(INTERRUPTED);
    discard(error instanceof TurnloopError ? error.code : 'failed');
    throw error;
  }
}

/** The reason of a `response_discarded` event whose request is not simply sent again. */
export const INTERRUPTED = 'interrupted';

async function instructionsOf(frame: Frame, given: Instructions, owner: string): Promise<string> {
  const text =
    typeof given === 'string' ? given : await frame.callUser(`The instructions of "${owner}"`, () => given(frame.ctx));
  if (typeof text !== 'string') throw configError(`The instructions function of "${owner}" must return text.`);
  return text;
}

/** Asks for the instructions and the tools of this turn, and records them if they changed. */
async function configure(frame: Frame): Promise<void> {
  const { thread, agent } = frame;
  const given = agent.config.instructions ?? '';
  let instructions = typeof given === 'string' ? given : await instructionsOf(frame, given, agent.name);
  for (const plugin of agent.config.plugins)
    instructions = [instructions, await instructionsOf(frame, plugin.instructions ?? '', plugin.name)]
      .filter(Boolean)
      .join('\n\n');
  const catalog = agent.toolbox.fixed ?? (await frame.refreshCatalog());
  for (const model of frame.models) checkSupport(model, catalog, usesServerState(frame.run.view, thread));

  const { names } = catalog;
  const sameTools =
    names === thread.tools ||
    (names.length === thread.tools.length && names.every((name, i) => name === thread.tools[i]));
  const sameInstructions = instructions === thread.instructions;
  if (sameTools && sameInstructions) return;
  frame.record({
    type: 'configured',
    instructions: sameInstructions ? undefined : instructions,
    tools: sameTools ? undefined : names,
  });
}

function planOf(
  frame: Frame,
  relay: Relay | undefined,
  early: EarlyStarts | undefined,
  discard: (reason: string) => void,
): RequestPlan {
  const { thread, agent } = frame;
  const { view, journal } = frame.run;
  const requestFor = async (model: Model, signal: AbortSignal): Promise<ModelRequest> => {
    const transcript = frame.transcriptFor(model) ?? (await frame.newTranscript(model));
    if (early) early.emulation = transcript.emulation;
    const chosen = agent.toolbox.settingsFor(frame.catalog!, thread.agentTurns === 0);
    const toolChoice = transcript.emulation?.choice(chosen.toolChoice) ?? chosen.toolChoice;
    const isOnServer = usesServerState(view, thread);
    const { previousResponseId, conversationId } = view.start;
    const save = async (id: string | undefined): Promise<void> => {
      if (signal.aborted && (view.isPreempted || !journal.isOpen)) return;
      frame.record({ type: 'response_pending', id, origin: model.origin });
      await journal.commit();
    };
    return {
      instructions: thread.instructions || undefined,
      input: transcript.input(thread, isOnServer ? thread.seen : undefined),
      tools: await transcript.tools(thread),
      settings: toolChoice === chosen.toolChoice ? chosen : { ...chosen, toolChoice },
      output: agent.config.output && (await agent.config.output.wire()),
      previousResponseId: isOnServer && previousResponseId ? (thread.lastResponseId ?? previousResponseId) : undefined,
      conversationId: isOnServer ? conversationId : undefined,
      compactAt: serverThreshold(frame, model),
      signal,
      stream:
        relay &&
        (signal === frame.signal
          ? relay
          : { push: (event) => signal.aborted || relay.push(event), ready: () => relay.ready() }),
      pending: { id: thread.pendingResponse?.origin === model.origin ? thread.pendingResponse.id : undefined, save },
    };
  };
  const mayAct =
    frame.models.some((model) => model.mayAct) ||
    frame.catalog!.hosted.some((tool) => tool.mayAct?.(thread.history.slice(thread.seen)));
  return { models: frame.models, requestFor, mayAct, discard };
}

/** Sends the request, and shortens the history for as long as that helps a request that does not fit. */
async function respond(
  frame: Frame,
  plan: RequestPlan,
  inputChecks: Promise<void> | undefined,
): Promise<Reply | undefined> {
  for (let overflows = 0; ; overflows++) {
    try {
      return await requestModel(frame, plan);
    } catch (error) {
      if (leaveOutRefused(frame, error)) continue;
      const mayShorten = error instanceof ProviderError && error.contextOverflow && !frame.thread.openRequest;
      if (!mayShorten || !(await compactAfterOverflow(frame, overflows, () => inputChecks))) throw error;
      plan.discard?.(error.message);
      if (passRequestGates(frame) === 'paused') return undefined;
    }
  }
}

/** The final output, after its schema and its guardrails, with the items that say it. */
async function checkAnswer(frame: Frame, items: Item[], text: string): Promise<{ value: unknown; items: Item[] }> {
  const { output } = frame.agent.config;
  const guardrails = frame.outputGuardrails;
  const parsed = output ? await output.parse(text, guardrails.length > 0) : text;
  if (guardrails.length === 0) return { value: parsed, items };
  const { value, replaced } = await guard(frame, 'output', guardrails, parsed, frame.ctx);
  if (!replaced) return { value, items };
  return { value, items: withAnswer(items, assistantMessage(output ? await output.toText(value) : toText(value))) };
}

/** Records what the model is to be told of a response that was of no use. Gives whether to ask it again now. */
function correct(frame: Frame, error: unknown): boolean {
  if (error instanceof InvalidOutputError) {
    frame.record({ type: 'correction_added', text: correctionOf(error) });
    return frame.corrections++ < frame.agent.config.output!.repairs;
  }
  // Some models say nothing after a tool's result, and say nothing again for as long as the request is the same.
  const last = frame.thread.history.at(-1);
  if (!(error instanceof IncompleteResponseError && error.reason === 'empty' && last && isCallOutput(last)))
    return false;
  frame.record({ type: 'correction_added', text: 'Your last reply was empty. Go on, or give the user your answer.' });
  return true;
}

/** Records a response. An answer is checked first, so that one which fails never enters the journal as an answer. */
async function accept(
  frame: Frame,
  { model, response }: Reply,
  relay: Relay | undefined,
  early: EarlyStarts | undefined,
): Promise<void> {
  const { run, thread } = frame;
  const { emulation } = frame.transcriptFor(model)!;
  const decoded = emulation ? response.items.map((item) => emulation.decode(item)) : response.items;
  const received = usableItems(decoded, () => run.newId('c'));
  const entry = {
    type: 'model_responded' as const,
    model: model.name === thread.model ? undefined : model.name,
    origin: model.origin === thread.origin ? undefined : model.origin,
    ...spendingOf(frame, model, response.usage),
  };

  const calls = localCallsIn(received);
  const text =
    calls.length === 0 && !response.continues ? finalText(received, Boolean(frame.agent.config.output)) : undefined;
  let answer: { value: unknown; items: Item[] } | undefined;
  try {
    checkResponse(response, received, calls, frame.outputGuardrails.length > 0);
    if (text !== undefined) answer = await checkAnswer(frame, received, text);
  } catch (error) {
    const code = error instanceof TurnloopError ? error.code : 'aborted';
    frame.record({ ...entry, items: actionsOf(received), withheld: code });
    frame.notify('model_end', { model: model.name, response: { ...response, items: [] } });
    if (!correct(frame, error)) throw error;
    early?.discard();
    return relay?.discard(code);
  }

  const items = answer?.items ?? received;
  if (items !== received) relay?.discard('replaced');
  relay?.finish(spokenText(items));
  const ids = calls.map((call) => early?.adopt(call) ?? run.newId('c'));
  early?.discard();
  const handoffs = ids.filter((_, index) => frame.catalog!.find(keyOfCall(calls[index]!))?.role === 'handoff');
  frame.record({ ...entry, responseId: response.id, items, calls: nonEmpty(ids), handoffs: nonEmpty(handoffs) });
  frame.notify('model_end', { model: model.name, response: { ...response, items } });
  if (answer) await recordAnswer(frame, answer.value, frame.agent.config.output && toJson(answer.value));
}

const nonEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
