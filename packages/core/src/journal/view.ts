import type { Item, ToolDefinition } from '../items.ts';
import type { Usage } from '../model/model.ts';
import type { SideEffects } from '../tools/tool.ts';
import type { Budget, CallStatus, Decision, EntryOf, Fingerprint, Interruption } from './entries.ts';

/** `ready` means that a run can go on but no process has it: it is queued, or its decisions are in. */
export type RunStatus = 'running' | 'interrupted' | 'ready' | 'completed' | 'failed' | 'cancelled';

export interface Question {
  interruption: Interruption;
  fingerprint: Fingerprint | undefined;
  decision: Decision | undefined;
}

export interface Call {
  id: string;
  thread: Thread;
  item: Item;
  phase: 'proposed' | 'waiting' | 'decided' | 'started' | 'finished';
  isHandoff: boolean;
  /** Present when the model could see a search result that loaded the tool. */
  loaded: LoadedTool | undefined;
  /** The latest question about this call. */
  question: Question | undefined;
  /** The arguments that it last started with, when they are not the model's. */
  arguments: unknown;
  /** The arguments that were first asked about, once an approver has given others. */
  editedFrom: unknown;
  /** An approver accepted its safety checks. */
  acknowledged: boolean;
  attempts: number;
  sideEffects: SideEffects;
  status: CallStatus | undefined;
  output: Item[] | undefined;
  child: Thread | undefined;
}

export interface LoadedTool {
  definition: ToolDefinition;
  namespace: string | undefined;
  /** The arguments of the search that loaded it. */
  search: unknown;
}

/** One agent's conversation, across handoffs. A run has one, and one more for each nested agent. */
export interface Thread {
  id: string | undefined;
  phase: 'input' | 'model' | 'tools' | 'handoff' | 'done';
  agent: string;
  /** The input, until it is accepted. */
  input: Item[];
  /** The length of the history before an input whose parallel guardrails have not passed yet. */
  uncheckedFrom: number | undefined;
  /** What the model sees. It only grows; a handoff filter or a summary puts a new array in its place. */
  history: Item[];
  newItems: Item[];
  /** How much of the history the model had seen, or written, by its last response. */
  seen: number;
  loaded: Map<string, LoadedTool>;

  /** The calls of the latest response. */
  calls: Call[];
  turns: number;
  /** Turns since the current agent took over. */
  agentTurns: number;
  contextTokens: number;
  instructions: string;
  tools: string[];
  model: string;
  origin: string;
  lastResponseId: string | undefined;
  /** A request that may have made the provider act has no outcome. */
  requestOpen: boolean;
  pendingResponse?: { id: string; origin: string } | undefined;
  requestQuestion: Question | undefined;
  /** The provider refused the last request for something in it. */
  contentRefused: boolean;
  handoff: { to: string; call: Call } | undefined;
  answer: string | undefined;
  output: unknown;
}

/** Everything that a journal says. */
export interface RunView {
  start: EntryOf<'run_started'>;
  status: RunStatus;
  updatedAt: number;
  root: Thread;
  calls: Map<string, Call>;
  /** Every question ever asked, and those that still need an answer. */
  questions: Map<string, Question>;
  pending: Map<string, Question>;
  budgetQuestion: Question | undefined;
  /** Decisions made with `always`, by agent and tool. */
  standing: Map<string, Question>;
  /** Which models can read each item's private data. */
  origins: Map<Item, string>;
  usage: Usage;
  usageByModel: Map<string, Usage>;
  toolCalls: number;
  maxTurns: number | undefined;
  budget: Budget | undefined;
  /** Why the run failed or was cancelled. */
  ending: EntryOf<'run_failed' | 'run_cancelled'> | undefined;
}

export const noUsage = (): Usage => ({
  requests: 0,
  inputTokens: 0,
  outputTokens: 0,
  totalTokens: 0,
  cachedInputTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
});

export const newThread = (id: string | undefined, agent: string, input: Item[]): Thread => ({
  id,
  phase: 'input',
  agent,
  input,
  uncheckedFrom: undefined,
  history: [],
  newItems: [],
  seen: 0,
  loaded: new Map(),

  calls: [],
  turns: 0,
  agentTurns: 0,
  contextTokens: 0,
  instructions: '',
  tools: [],
  model: '',
  origin: '',
  lastResponseId: undefined,
  requestOpen: false,
  requestQuestion: undefined,
  contentRefused: false,
  handoff: undefined,
  answer: undefined,
  output: undefined,
});

export const newCall = (
  id: string,
  thread: Thread,
  item: Item,
  isHandoff: boolean,
  loaded: LoadedTool | undefined,
): Call => ({
  id,
  thread,
  item,
  phase: 'proposed',
  isHandoff,
  loaded,
  question: undefined,
  arguments: undefined,
  editedFrom: undefined,
  acknowledged: false,
  attempts: 0,
  sideEffects: 'unsafe',
  status: undefined,
  output: undefined,
  child: undefined,
});

/** What an `always` covers: one tool of one agent. Nested agents may share a name, so the way to them counts too. */
export function standingKey({ calls }: RunView, { agent, namespace, toolName, callId }: Interruption): string {
  const key = [agent, namespace, toolName];
  const parentOf = (call: Call | undefined): Call | undefined => calls.get(call?.thread.id ?? '');
  for (let call = parentOf(calls.get(callId!)); call; call = parentOf(call))
    key.push(call.item.namespace, call.item.name);
  return JSON.stringify(key);
}

export const pendingOf = (view: RunView): Interruption[] => Array.from(view.pending.values(), (it) => it.interruption);

export const usesServerState = ({ start }: RunView, thread: Thread): boolean =>
  thread.id === undefined && Boolean(start.previousResponseId ?? start.conversationId);
