import type { Agent } from '../agent/agent.ts';
import type { Item } from '../items.ts';
import type { CallStatus, Interruption } from '../journal/entries.ts';
import { settledHistory } from '../journal/history.ts';
import type { RunState } from '../journal/state.ts';
import { type Call, pendingOf, type RunView } from '../journal/view.ts';
import { copyOf } from '../json.ts';
import type { Usage } from '../model/model.ts';
import { isCall, kindOf } from '../tools/calls.ts';
import { jsonArguments } from '../tools/function.ts';
import type { Frame } from './frame.ts';
import { hostedAnswers, type HostedResults, hostedResults } from './hosted-results.ts';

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
}

interface ResultFields<Output, Context> extends HostedResults {
  runId: string;
  /** What the outermost agents and their tools added, over the whole run. */
  newItems: Item[];
  /** The conversation, ready to be the input of another run. */
  history: Item[];
  interruptions: Interruption[];
  state: RunState;
  /** Over the whole run, with resumes and nested agents. */
  usage: Usage;
  /** The agent that answered or paused. Run it next to stay with the agent that took a handoff. */
  lastAgent: Agent<Context, Output>;
  lastResponseId: string | undefined;
  toolCalls: ToolCall[];
}

export type RunResult<Output = string, Context = never> = ResultFields<Output, Context> &
  ({ status: 'completed'; finalOutput: Output } | { status: 'interrupted'; finalOutput: undefined });

/** The arguments of a call of any type, or their raw form when they cannot be read. */
export function argumentsOf(item: Item): unknown {
  try {
    if (isCall(item)) return kindOf(item).arguments(item);
    return item.type === 'mcp_call' ? jsonArguments(item) : (item.action ?? item.queries ?? item.code);
  } catch {
    return item.arguments;
  }
}

function localCall(call: Call, error: unknown): ToolCall {
  const { item, id, status = 'pending' } = call;
  const { name, namespace } = kindOf(item).target(item);
  const answer = call.output?.[0];
  const output = answer?.output ?? answer?.tools;
  const described: ToolCall = {
    type: item.type!,
    name,
    namespace,
    hosted: false,
    callId: id,
    arguments: call.arguments ?? argumentsOf(item),
    status,
    output,
    item,
  };
  if (error !== undefined) described.error = error;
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
  const local = new Map<Item, Call>();
  for (const call of view.calls.values()) local.set(call.item, call);
  const answers = hostedAnswers(view.root.newItems);
  return view.root.newItems.flatMap((item) => {
    const call = local.get(item);
    if (call) return localCall(call, errors.get(call.id));
    return item.type?.endsWith('_call') || item.type === 'program' ? hostedCall(item, answers.get(item)) : [];
  });
}

const nestedItems = ({ calls }: RunView): Item[] => [...calls.values()].flatMap((call) => call.child?.newItems ?? []);

export function resultOf<Output, Context>(frame: Frame, finalOutput: unknown): RunResult<Output, Context> {
  const { view, journal, toolErrors } = frame.run;
  const { root } = view;
  const partial = root.phase === 'tools' ? root.calls.flatMap((call) => call.output ?? []) : [];
  const { newItems, history, interruptions, toolCalls } = copyOf({
    newItems: root.newItems.concat(partial),
    history: settledHistory(root),
    interruptions: pendingOf(view),
    toolCalls: toolCallsOf(view, toolErrors),
  });
  return {
    status: root.phase === 'done' ? 'completed' : 'interrupted',
    runId: view.start.runId,
    finalOutput,
    newItems,
    history,
    interruptions,
    state: journal.state(),
    usage: view.usage,
    lastAgent: frame.agent,
    lastResponseId: root.lastResponseId,
    toolCalls,
    ...hostedResults(newItems, nestedItems(view)),
  } as RunResult<Output, Context>;
}
