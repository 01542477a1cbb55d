import type { Agent } from '../agent/agent.ts';
import { costOf } from '../engine/budget.ts';
import type { Frame } from '../engine/frame.ts';
import type { CallStatus, Interruption } from '../journal/entries.ts';
import type { RunWait } from '../journal/events.ts';
import { isSettled, settledHistory } from '../journal/history.ts';
import type { RunState } from '../journal/state.ts';
import { type Call, callsOf, pendingOf, type RunView } from '../journal/view.ts';
import { waitsOf } from '../store/summary.ts';
import { copyJson } from '../util/json.ts';
import { argumentsOf, kindOf } from '../wire/calls.ts';
import { hostedAnswers, type HostedResults, hostedResults } from '../wire/hosted-results.ts';
import type { Item } from '../wire/items.ts';
import type { Usage } from '../wire/usage.ts';

export interface ToolCall {
  /** The type of the wire item, such as `function_call` or `web_search_call`. */
  type: string;
  name: string;
  namespace: string | undefined;
  /** Whether the provider ran it. */
  hosted: boolean;
  /** The runtime's id, or the provider's for a hosted call. */
  callId: string | undefined;
  /** What it ran with. `item` has what the model asked for. */
  arguments: unknown;
  status: CallStatus | 'pending';
  /** What the model was given. */
  output: unknown;
  /** What the tool threw, in full, if that was in this process. For a hosted call, the provider's error. */
  error?: unknown;
  item: Item;
  /** The name of the step, in a workflow's result. */
  step?: string;
}

export interface ResultFields<Output, Context> extends HostedResults {
  runId: string;
  /** What the outermost agents and their tools added, over the whole run. */
  newItems: Item[];
  /** The conversation, ready to be the input of another run. */
  history: Item[];
  interruptions: Interruption[];
  /** The signals and times that the run waits for. */
  waits: RunWait[];
  state: RunState;
  /** Over the whole run, with resumes and nested agents. */
  usage: Usage;
  /** In the money of the runner's `prices`, or `undefined` when a price is unknown. */
  cost: number | undefined;
  /** The agent that answered or paused. To stay with it, and keep the first agent's guardrails, use `keepAgent`. */
  lastAgent: Agent<Context, Output>;
  lastResponseId: string | undefined;
  toolCalls: ToolCall[];
}

export type RunResult<Output = string, Context = never> = ResultFields<Output, Context> &
  ({ status: 'completed'; finalOutput: Output } | { status: 'interrupted'; finalOutput: undefined });

function localCall(call: Call, error: unknown): ToolCall {
  const { item, id, state } = call;
  const { name, namespace } = kindOf(item).target(item);
  const answer = state.phase === 'finished' ? state.output[0] : undefined;
  const described: ToolCall = {
    type: item.type!,
    name,
    namespace,
    hosted: false,
    callId: id,
    arguments: copyJson(call.arguments ?? argumentsOf(item)),
    status: state.phase === 'finished' ? state.status : 'pending',
    output: answer?.output ?? answer?.tools,
    item,
  };
  if (error !== undefined) described.error = error;
  if ('name' in call.asker) described.step = call.asker.name;
  return described;
}

function hostedCall(item: Item, answer: Item = item): ToolCall {
  const error = item.error ?? answer.error;
  const hasFailed = error || item.status === 'failed' || answer.status === 'incomplete';
  return {
    type: item.type!,
    name: item.name ?? item.type!.replace(/_call$/, ''),
    namespace: item.server_label as string | undefined,
    hosted: true,
    callId: item.id,
    arguments: copyJson(argumentsOf(item)),
    status: hasFailed ? 'failed' : answer.type === 'program' ? 'pending' : 'completed',
    output:
      answer.output ??
      answer.outputs ??
      answer.results ??
      (answer.type === 'program_output' ? answer.result : answer.tools),
    ...(error ? { error } : {}),
    item,
  };
}

function toolCallsOf(view: RunView, errors: ReadonlyMap<string, unknown>): ToolCall[] {
  const { newItems } = view.root;
  const local: Call[] = [];
  const steps: ToolCall[] = [];
  for (const id in view.calls) {
    const call = view.calls[id]!;
    if (call.thread !== undefined) continue;
    if ('position' in call.asker) local[call.asker.position] = call;
    else steps.push(localCall(call, errors.get(id)));
  }
  let answers: Map<Item, Item> | undefined;
  const calls: ToolCall[] = [];
  newItems.forEach((item, position) => {
    const call = local[position];
    if (call) calls.push(localCall(call, errors.get(call.id)));
    else if ((item.type?.endsWith('_call') && !item.result_of) || item.type === 'program')
      calls.push(hostedCall(item, (answers ??= hostedAnswers(newItems)).get(item)));
  });
  return calls.concat(steps);
}

type Lists = Pick<ResultFields<unknown, unknown>, 'newItems' | 'history' | 'toolCalls'> & HostedResults;

/** The caller gets copies, so that changing them changes no run. An item is the same copy in each list. */
function listsOf(view: RunView, toolErrors: ReadonlyMap<string, unknown>): Lists {
  const { root } = view;
  const copies = new Map<Item, Item>();
  const copy = (item: Item): Item => {
    let known = copies.get(item);
    if (!known) copies.set(item, (known = copyJson(item)));
    return known;
  };
  const newItems = root.newItems.map(copy);
  if (root.state.phase === 'tools')
    for (const { state } of callsOf(view, root))
      if (state.phase === 'finished') newItems.push(...state.output.map(copy));
  const history = (isSettled(root) ? root.history : settledHistory(view, root).map(([item]) => item)).map(copy);
  const toolCalls = toolCallsOf(view, toolErrors);
  for (const call of toolCalls) {
    call.item = copy(call.item);
    call.output = copyJson(call.output);
  }
  const nested = Object.values(view.threads).flatMap((thread) => thread.newItems);
  const { citations, sources, images, codeExecutions } = hostedResults(newItems, nested);
  return { newItems, history, toolCalls, citations, sources, images, codeExecutions };
}

const LIST_NAMES = ['newItems', 'history', 'toolCalls', 'citations', 'sources', 'images', 'codeExecutions'] as const;
/** A longer history takes milliseconds to copy, and most callers read only the output. */
const MAX_COPIED_AT_ONCE = 200;

/** Gives a result its lists, which are made when the first of them is used. */
function addListsOnDemand(result: object, make: () => Lists): void {
  let lists: Lists | undefined;
  for (const name of LIST_NAMES) {
    const get = (): unknown => (lists ??= make())[name];
    const set = (value: never): void => void ((lists ??= make())[name] = value);
    Object.defineProperty(result, name, { get, set, enumerable: true, configurable: true });
  }
}

export function resultOf<Output, Context>(frame: Frame, finalOutput: unknown): RunResult<Output, Context> {
  const { view, journal, toolErrors } = frame.run;
  const { root } = view;
  const isDone = root.state.phase === 'done';
  const lists = root.history.length <= MAX_COPIED_AT_ONCE ? listsOf(view, toolErrors) : undefined;
  const result = {
    status: isDone ? 'completed' : 'interrupted',
    runId: view.start.runId,
    finalOutput,
    newItems: lists?.newItems,
    history: lists?.history,
    interruptions: isDone ? [] : copyJson(pendingOf(view)),
    waits: isDone ? [] : waitsOf(view),
    state: journal.state(),
    usage: view.usage,
    cost: costOf(frame),
    lastAgent: frame.agent,
    lastResponseId: root.lastResponseId,
    toolCalls: lists?.toolCalls,
    citations: lists?.citations,
    sources: lists?.sources,
    images: lists?.images,
    codeExecutions: lists?.codeExecutions,
  };
  if (!lists) addListsOnDemand(result, () => listsOf(view, toolErrors));
  return result as RunResult<Output, Context>;
}
