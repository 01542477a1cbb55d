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
    arguments: call.arguments ?? argumentsOf(item),
    status: state.phase === 'finished' ? state.status : 'pending',
    output: answer?.output ?? answer?.tools,
    item,
  };
  if (error !== undefined) described.error = error;
  if ('name' in call.asker) described.step = call.asker.name;
  return described;
}

function hostedCall(item: Item, answer: Item = item): ToolCall {
  const hasFailed = item.error || item.status === 'failed' || answer.status === 'incomplete';
  return {
    type: item.type!,
    name: item.name ?? item.type!.replace(/_call$/, ''),
    namespace: item.server_label as string | undefined,
    hosted: true,
    callId: item.id,
    arguments: argumentsOf(item),
    status: hasFailed ? 'failed' : answer.type === 'program' ? 'pending' : 'completed',
    output:
      answer.output ??
      answer.outputs ??
      answer.results ??
      (answer.type === 'program_output' ? answer.result : answer.tools),
    ...(item.error ? { error: item.error } : {}),
    item,
  };
}

function toolCallsOf(view: RunView, errors: ReadonlyMap<string, unknown>): ToolCall[] {
  const { newItems } = view.root;
  const local: Call[] = [];
  const steps: ToolCall[] = [];
  for (const call of Object.values(view.calls)) {
    if (call.thread !== undefined) continue;
    if ('position' in call.asker) local[call.asker.position] = call;
    else steps.push(localCall(call, errors.get(call.id)));
  }
  let answers: Map<Item, Item> | undefined;
  const calls: ToolCall[] = [];
  newItems.forEach((item, position) => {
    const call = local[position];
    if (call) calls.push(localCall(call, errors.get(call.id)));
    else if (item.type?.endsWith('_call') || item.type === 'program')
      calls.push(hostedCall(item, (answers ??= hostedAnswers(newItems)).get(item)));
  });
  return calls.concat(steps);
}

export function resultOf<Output, Context>(frame: Frame, finalOutput: unknown): RunResult<Output, Context> {
  const { view, journal, toolErrors } = frame.run;
  const { root } = view;
  const calls = root.state.phase === 'tools' ? callsOf(view, root) : [];
  // The caller gets copies, so that changing them changes no run. An item is the same copy in each list.
  const copies = new Map<Item, Item>();
  const copy = (item: Item): Item => copies.get(item) ?? copies.set(item, copyJson(item)).get(item)!;
  const partial = calls.flatMap(({ state }) => (state.phase === 'finished' ? state.output : []));
  const newItems = root.newItems.concat(partial).map(copy);
  const history = (isSettled(root) ? root.history : settledHistory(view, root).map(([item]) => item)).map(copy);
  const toolCalls = toolCallsOf(view, toolErrors);
  for (const call of toolCalls) {
    call.item = copy(call.item);
    call.arguments = copyJson(call.arguments);
    call.output = copyJson(call.output);
  }
  return {
    status: root.state.phase === 'done' ? 'completed' : 'interrupted',
    runId: view.start.runId,
    finalOutput,
    newItems,
    history,
    interruptions: copyJson(pendingOf(view)),
    waits: waitsOf(view),
    state: journal.state(),
    usage: view.usage,
    cost: costOf(frame),
    lastAgent: frame.agent,
    lastResponseId: root.lastResponseId,
    toolCalls,
    ...hostedResults(
      newItems,
      Object.values(view.threads).flatMap((thread) => thread.newItems),
    ),
  } as RunResult<Output, Context>;
}
