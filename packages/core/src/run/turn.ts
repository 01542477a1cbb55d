import { configError, ProviderError, TurnloopError } from '../errors.ts';
import { assistantMessage, type Item } from '../items.ts';
import { usesServerState } from '../journal/view.ts';
import { toJson } from '../json.ts';
import type { Model, ModelRequest, ModelResponse } from '../model/model.ts';
import { checkSupport } from '../model/transcript.ts';
import { keyOfCall } from '../tools/calls.ts';
import { toText } from '../tools/output.ts';
import { mayRequest } from './allowance.ts';
import { compact, compactAfterOverflow, isAtThreshold, serverThreshold } from './compaction.ts';
import { EarlyStarts } from './early-start.ts';
import type { Frame } from './frame.ts';
import { checkInParallel, guard } from './guardrails.ts';
import { Relay } from './relay.ts';
import { requestModel, type RequestPlan } from './request.ts';
import { actionsOf, callsOf, checkResponse, finalText, spokenText, usableItems, withAnswer } from './response.ts';

/** The step for the `model` phase: one request, and its response or answer recorded. */
export async function takeTurn(frame: Frame): Promise<void> {
  const { run, thread } = frame;
  await configure(frame);
  if (isAtThreshold(frame)) {
    const inputChecks = thread.uncheckedFrom === undefined ? undefined : () => checkInParallel(frame);
    // A summary is a request too, so the budget is checked again after it.
    if ((await compact(frame, inputChecks)) && !mayRequest(frame)) return;
  }

  const isUnchecked = thread.uncheckedFrom !== undefined;
  const holdsAnswer = frame.agent.config.outputGuardrails.length > 0 && !run.options.provisionalText;
  const early = run.channel && !isUnchecked ? new EarlyStarts(frame) : undefined;
  const relay = run.channel && new Relay(frame, run.channel, isUnchecked || holdsAnswer, (item) => early?.offer(item));
  const discard = (reason: string): void => {
    early?.discard();
    relay?.discard(reason);
  };

  const inputChecks = isUnchecked ? checkInParallel(frame) : undefined;
  inputChecks?.then(
    () => holdsAnswer || relay?.release(),
    (error: unknown) => frame.signal.aborted || run.stop(error),
  );
  try {
    const reply = await respond(frame, planOf(frame, relay, early, discard), inputChecks);
    if (inputChecks) await inputChecks;
    if (reply) await accept(frame, reply.model, reply.response, relay, early);
  } catch (error) {
    discard(error instanceof TurnloopError ? error.code : 'failed');
    throw error;
  }
}

/** Asks for the instructions and the tools of this turn, and records them if they changed. */
async function configure(frame: Frame): Promise<void> {
  const { thread, agent } = frame;
  const given = agent.config.instructions ?? '';
  let instructions =
    typeof given === 'string' ? given : await frame.ask(`The instructions of "${agent.name}"`, () => given(frame.ctx));
  if (typeof instructions !== 'string')
    throw configError(`The instructions function of "${agent.name}" must return text.`);
  for (const { instructions: more } of agent.config.plugins) {
    if (more) instructions = `${instructions}\n\n${typeof more === 'string' ? more : await more(frame.ctx)}`.trim();
  }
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
  const { thread, agent, signal } = frame;
  const { view } = frame.run;
  const requestFor = async (model: Model): Promise<ModelRequest> => {
    const transcript = frame.transcriptFor(model) ?? (await frame.newTranscript(model));
    if (early) early.emulation = transcript.emulation;
    const chosen = agent.toolbox.settingsFor(frame.catalog!, thread.agentTurns === 0);
    const toolChoice = transcript.emulation?.choice(chosen.toolChoice) ?? chosen.toolChoice;
    const isOnServer = usesServerState(view, thread);
    const { previousResponseId, conversationId } = view.start;
    return {
      instructions: thread.instructions || undefined,
      input: transcript.input(isOnServer ? thread.history.slice(thread.seen) : thread.history),
      tools: await transcript.tools(thread),
      settings: toolChoice === chosen.toolChoice ? chosen : { ...chosen, toolChoice },
      output: agent.config.output && (await agent.config.output.wire()),
      previousResponseId: isOnServer && previousResponseId ? (thread.lastResponseId ?? previousResponseId) : undefined,
      conversationId: isOnServer ? conversationId : undefined,
      compactAt: serverThreshold(frame, model),
      signal,
      stream: relay,
      pending: {
        id: thread.pendingResponse?.origin === model.origin ? thread.pendingResponse.id : undefined,
        async save(id) {
          frame.record({ type: 'response_pending', id, origin: model.origin });
          await frame.run.journal.commit();
        },
      },
    };
  };
  const mayAct = frame.catalog!.hosted.some((tool) => tool.mayAct?.(thread.history.slice(thread.seen)));
  return { models: frame.models, requestFor, mayAct, discard };
}

/** Sends the request, and shortens the history for as long as that helps a request that does not fit. */
async function respond(
  frame: Frame,
  plan: RequestPlan,
  inputChecks: Promise<void> | undefined,
): Promise<{ model: Model; response: ModelResponse } | undefined> {
  for (let overflows = 0; ; overflows++) {
    try {
      return await requestModel(frame, plan);
    } catch (error) {
      const mayShorten = error instanceof ProviderError && error.contextOverflow && !frame.thread.requestOpen;
      if (!mayShorten || !(await compactAfterOverflow(frame, overflows, () => inputChecks))) throw error;
      plan.discard?.(error.message);
      if (!mayRequest(frame)) return undefined;
    }
  }
}

/** The final output, after its schema and its guardrails, with the items that say it. */
async function checkAnswer(frame: Frame, items: Item[], text: string): Promise<{ value: unknown; items: Item[] }> {
  const { output, outputGuardrails } = frame.agent.config;
  const parsed = output ? await output.parse(text) : text;
  if (outputGuardrails.length === 0) return { value: parsed, items };
  const { value, replaced } = await guard(frame, 'output', outputGuardrails, parsed, frame.ctx);
  if (!replaced) return { value, items };
  return { value, items: withAnswer(items, assistantMessage(output ? await output.toText(value) : toText(value))) };
}

/** Records a response. An answer is checked first, so that one which fails never enters the journal. */
async function accept(
  frame: Frame,
  model: Model,
  response: ModelResponse,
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
    usage: response.usage,
  };

  const calls = callsOf(received);
  const text =
    calls.length === 0 && !response.continues ? finalText(received, Boolean(frame.agent.config.output)) : undefined;
  let answer: { value: unknown; items: Item[] } | undefined;
  try {
    checkResponse(response, received, calls, frame.agent.config.outputGuardrails.length > 0);
    if (text !== undefined) answer = await checkAnswer(frame, received, text);
  } catch (error) {
    frame.record({
      ...entry,
      items: actionsOf(received),
      withheld: error instanceof TurnloopError ? error.code : 'aborted',
    });
    frame.notify('model_end', { model: model.name, response: { ...response, items: [] } });
    throw error;
  }

  const items = answer?.items ?? received;
  if (items !== received) relay?.discard('replaced');
  relay?.finish(spokenText(items));
  const ids = calls.map((call) => early?.adopt(call) ?? run.newId('c'));
  early?.discard();
  const handoffs = ids.filter((_, index) => frame.catalog!.find(keyOfCall(calls[index]!))?.role === 'handoff');
  frame.record({ ...entry, responseId: response.id, items, calls: nonEmpty(ids), handoffs: nonEmpty(handoffs) });
  frame.notify('model_end', { model: model.name, response: { ...response, items } });
  if (!answer) return;
  frame.output = answer;
  frame.record({ type: 'answered', output: frame.agent.config.output && toJson(answer.value) });
}

const nonEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);
