// The step for the `model` phase: one request, and its response or answer recorded.
import type { Instructions } from '../../agent/config.ts';
import type { EntryBody } from '../../journal/entries.ts';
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
import { INTERRUPTED, Relay } from './relay.ts';
import { type Reply, requestModel, type RequestPlan } from './request.ts';
import { actionsOf, checkResponse, finalText, localCallsIn, spokenText, usableItems, withAnswer } from './response.ts';

export async function takeTurn(frame: Frame, host: CallHost, headStarts: HeadStarts): Promise<void> {
  const { run, thread } = frame;
  if (!frame.isConfigured) await configure(frame);
  const isUnchecked = (): boolean => thread.uncheckedFrom !== undefined;
  let relay: Relay | undefined;
  let early: EarlyStarts | undefined;
  const discard = (reason: string): void => {
    early?.discard();
    relay?.discard(reason);
  };
  try {
    if (frame.agent.config.compaction && !thread.pendingResponse && isAtThreshold(frame)) {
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
    const plan: RequestPlan = {
      models: frame.models,
      requestFor: (model, signal) => requestFor(frame, model, signal, relay, early),
      mayAct: mayAct(frame),
      discard,
    };
    let reply: Reply | undefined;
    try {
      reply = await requestModel(frame, plan);
    } catch (error) {
      reply = await respondWithLess(frame, plan, error, inputChecks).catch((last: unknown) => {
        if (frame.isRoot) run.requestError = last;
        throw last;
      });
    }
    if (inputChecks) await inputChecks;
    if (reply) await accept(frame, reply, relay, early);
  } catch (error) {
    if (error instanceof Halted && !frame.signal.aborted) return discard(INTERRUPTED);
    discard(error instanceof TurnloopError ? error.code : 'failed');
    throw error;
  }
}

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
  frame.isConfigured =
    catalog === agent.toolbox.fixed &&
    [agent.config, ...agent.config.plugins].every((it) => typeof it.instructions !== 'function');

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

/** What a model is sent this turn. */
async function requestFor(
  frame: Frame,
  model: Model,
  signal: AbortSignal,
  relay: Relay | undefined,
  early: EarlyStarts | undefined,
): Promise<ModelRequest> {
  const { thread, agent } = frame;
  const { view, journal } = frame.run;
  const transcript = frame.transcriptFor(model) ?? (await frame.newTranscript(model));
  if (early) early.emulation = transcript.emulation;
  const chosen = agent.toolbox.settingsFor(frame.catalog!, thread.agentTurns === 0);
  const toolChoice = chosen.toolChoice && (transcript.emulation?.choice(chosen.toolChoice) ?? chosen.toolChoice);
  const isOnServer = usesServerState(view, thread);
  const { previousResponseId, conversationId } = view.start;
  const save = async (id: string | undefined): Promise<void> => {
    if (signal.aborted && (view.isPreempted || !journal.isOpen)) return;
    frame.record({ type: 'response_pending', id, origin: model.origin, model: model.name });
    await journal.commit();
  };
  return {
    instructions: thread.instructions || undefined,
    input: transcript.input(thread, isOnServer ? thread.seen : undefined),
    tools: transcript.knownTools(thread) ?? (await transcript.listTools(thread)),
    settings: toolChoice === chosen.toolChoice ? chosen : { ...chosen, toolChoice },
    output: agent.config.output && (await agent.config.output.wire()),
    previousResponseId: isOnServer && previousResponseId ? (thread.lastResponseId ?? previousResponseId) : undefined,
    conversationId: isOnServer ? conversationId : undefined,
    compactAt: agent.config.compaction ? serverThreshold(frame, model) : undefined,
    signal,
    stream:
      relay &&
      (signal === frame.signal
        ? relay
        : { push: (event) => signal.aborted || relay.push(event), ready: () => relay.ready() }),
    pending: { id: thread.pendingResponse?.origin === model.origin ? thread.pendingResponse.id : undefined, save },
  };
}

function mayAct({ models, catalog, thread }: Frame): boolean {
  for (const model of models) if (model.mayAct) return true;
  return catalog!.hosted.some((tool) => tool.mayAct?.(thread.history.slice(thread.seen)));
}

/** Sends a refused request again, with less of the history, for as long as that may help. */
async function respondWithLess(
  frame: Frame,
  plan: RequestPlan,
  refusal: unknown,
  inputChecks: Promise<void> | undefined,
): Promise<Reply | undefined> {
  for (let overflows = 0, error = refusal; ; overflows++) {
    if (!leaveOutRefused(frame, error)) {
      const mayShorten = error instanceof ProviderError && error.contextOverflow && !frame.thread.openRequest;
      if (!mayShorten || !(await compactAfterOverflow(frame, overflows, () => inputChecks))) throw error;
      plan.discard?.((error as ProviderError).message);
      if (passRequestGates(frame) === 'paused') return undefined;
    }
    try {
      return await requestModel(frame, plan);
    } catch (again) {
      error = again;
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

type Responded = Extract<EntryBody, { type: 'model_responded' }>;

/** The entry for a response. Which calls it has, or why it was withheld, is for the caller to add. */
function entryFor(frame: Frame, { model, response }: Reply, items: Item[]): Responded {
  const { thread } = frame;
  const { usage, cost } = spendingOf(frame, model, response.usage);
  const entry: Responded = { type: 'model_responded', items, usage };
  if (cost !== undefined) entry.cost = cost;
  if (model.name !== thread.model) entry.model = model.name;
  if (model.origin !== thread.origin) entry.origin = model.origin;
  return entry;
}

/** Records a response. An answer is checked first, so that one which fails never enters the journal as an answer. */
async function accept(
  frame: Frame,
  reply: Reply,
  relay: Relay | undefined,
  early: EarlyStarts | undefined,
): Promise<void> {
  const { run, agent } = frame;
  const { model, response } = reply;
  const { emulation } = frame.transcriptFor(model)!;
  const decoded = emulation ? response.items.map((item) => emulation.decode(item)) : response.items;
  const received = usableItems(decoded, () => run.newId('c'));
  const calls = localCallsIn(received);
  const { output } = agent.config;
  const isGuarded = frame.outputGuardrails.length > 0;
  const text = calls.length === 0 && !response.continues ? finalText(received, Boolean(output)) : undefined;
  let answer: { value: unknown; items: Item[] } | undefined;
  try {
    checkResponse(response, received, calls, isGuarded);
    if (text !== undefined)
      answer = output || isGuarded ? await checkAnswer(frame, received, text) : { value: text, items: received };
  } catch (error) {
    const code = error instanceof TurnloopError ? error.code : 'aborted';
    frame.record({ ...entryFor(frame, reply, actionsOf(received)), withheld: code });
    frame.notify('model_end', { model: model.name, response: { ...response, items: [] } });
    if (!correct(frame, error)) throw error;
    early?.discard();
    return relay?.discard(code);
  }

  const items = answer?.items ?? received;
  if (items !== received) relay?.discard('replaced');
  relay?.finish(spokenText(items));
  const entry = entryFor(frame, reply, items);
  entry.responseId = response.id;
  for (const call of calls) {
    const id = early?.adopt(call) ?? run.newId('c');
    (entry.calls ??= []).push(id);
    if (frame.catalog!.find(keyOfCall(call))?.role === 'handoff') (entry.handoffs ??= []).push(id);
  }
  early?.discard();
  frame.record(entry);
  if (frame.listeners.model_end) frame.notify('model_end', { model: model.name, response: { ...response, items } });
  if (!answer) return;
  frame.corrections = 0;
  await recordAnswer(frame, answer.value, output && toJson(answer.value));
}
