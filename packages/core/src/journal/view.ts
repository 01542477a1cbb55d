// Everything that a journal says, as plain JSON. Only the fold changes it.
import type { GuardrailStage } from '../util/errors.ts';
import { own } from '../util/json.ts';
import type { Item } from '../wire/items.ts';
import type { Usage } from '../wire/usage.ts';
import type {
  ItemAuthor,
  Budget,
  CallStatus,
  Decision,
  RunDriver,
  EarlierOutcome,
  EntryOf,
  Fingerprint,
  Interruption,
  LoadedTool,
  SideEffects,
  StepKind,
  SummaryProgress,
} from './entries.ts';

/** `ready` means that a run can go on but no process has it: it is queued, or what it waited for has come. */
export type RunStatus = 'running' | 'interrupted' | 'ready' | 'completed' | 'failed' | 'cancelled';

/** An approval, a safety check, an unknown outcome or a spent budget: a wait for a person. */
export interface Question {
  kind: 'question';
  interruption: Interruption;
  fingerprint?: Fingerprint | undefined;
}

export interface SignalWait {
  kind: 'signal';
  call: string;
  key: string;
  until?: number | undefined;
}

export interface TimerWait {
  kind: 'timer';
  call: string;
  until: number;
}

/** All that a run can wait for. */
export type Wait = Question | SignalWait | TimerWait;

export interface DecidedQuestion {
  question: Question;
  decision: Decision;
}

export type CallState =
  | { phase: 'proposed' }
  | { phase: 'waiting'; wait: Wait }
  | ({ phase: 'decided' } & DecidedQuestion)
  /** `before` is the state that a withdrawn start goes back to. */
  | { phase: 'started'; sideEffects: SideEffects; before?: CallState | undefined }
  | { phase: 'finished'; status: CallStatus; output: Item[]; at: number };

export interface Call {
  id: string;
  /** The id of its thread. The outermost thread has none. */
  thread?: string | undefined;
  item: Item;
  state: CallState;
  /** Who asked for it: a model, with the item's place in the thread's `newItems`, or code. */
  asker: { kind: 'model' | 'handoff'; position: number } | { kind: StepKind; name: string };
  /** Present when the model could see a search result that loaded the tool. */
  loaded?: { search?: unknown } | undefined;
  attempts: number;
  /** It has started, as a call with side effects. */
  mayAct?: boolean;
  /** The arguments that it last started with, when they are not the model's. */
  arguments?: unknown;
  rewritten?: true | undefined;
  /** The arguments that were first asked about, once an approver has given others. */
  editedFrom?: unknown;
  /** Someone approved it, and so its arguments can no longer change. */
  approved?: true;
  /** An approver accepted its safety checks. */
  acknowledged?: true;
}

export type ThreadState =
  | { phase: 'input' }
  | { phase: 'model' }
  /** `open` counts the unfinished calls. `next` is where a finished one has decided that the thread goes. */
  | { phase: 'tools'; calls: string[]; open: number; next?: Handoff | Ending }
  | Handoff
  | Ending
  /** `steps` has each step's call by its name behind a `#`, and `finished` the calls in the order of their results. */
  | { phase: 'script'; steps: Record<string, string>; finished: string[]; startedAt: number }
  | { phase: 'done'; output?: unknown };

export interface Handoff {
  phase: 'handoff';
  to: string;
  call: string;
}

/** A tool with `endsRun` has given the final output, which has yet to pass its guardrails. */
export interface Ending {
  phase: 'ending';
  call: string;
  output?: unknown;
}

export interface HeldItem {
  item: Item;
  kind: 'message' | 'note' | 'correction';
}

/** One agent's conversation, across handoffs, or one function's steps. A run has one, and one for each nested call. */
export interface Thread {
  /** The call that runs it. */
  id?: string | undefined;
  state: ThreadState;
  agent: string;
  input: Item[];
  /** Where the input is in the history, while its parallel guardrails have not passed. */
  uncheckedFrom?: number | undefined;
  /** What the model sees. It only grows; a handoff filter or a summary puts a new array in its place. */
  history: Item[];
  /** One for each item of the history. */
  authors: ItemAuthor[];
  /** What enters the history before the next request. */
  held: HeldItem[];
  newItems: Item[];
  /** How much of the history the model had seen, or written, by its last response. */
  seen: number;
  loaded: LoadedTool[];

  turns: number;
  /** Turns since the current agent took over. */
  agentTurns: number;
  contextTokens: number;
  instructions: string;
  tools: string[];
  model: string;
  origin: string;
  lastResponseId?: string | undefined;
  pendingResponse?: { id: string; origin: string; model?: string | undefined } | undefined;
  /** A request that may have made the provider act has no outcome. `question` is the id of the one about it. */
  openRequest?: { question?: string } | undefined;
  summaryProgress?: SummaryProgress | undefined;
  /** The provider refused the last request for something in it. */
  contentRefused?: boolean | 'attachments';
  /** The call that the latest handoff came from. */
  handedOffBy?: string;
  answer?: string | undefined;
}

export interface ModelSpending {
  model: string;
  usage: Usage;
  /** The part of `usage` whose price was not known when it was spent. */
  unpriced: Usage;
}

export interface RunView {
  start: EntryOf<'run_started'>;
  status: RunStatus;
  updatedAt: number;
  /** How many entries it was folded from. */
  length: number;
  root: Thread;
  /** The nested threads, by the call that runs each. */
  threads: Record<string, Thread>;
  calls: Record<string, Call>;
  /** What is still waited for, oldest first: questions by their id, and other waits by their call's. */
  waits: Record<string, Wait>;
  decided: Record<string, DecidedQuestion>;
  budgetQuestion?: string | undefined;
  /** The ids of the decisions made with `always`, by agent and tool. */
  standing: Record<string, string>;
  /** The session's unknown outcomes from before this run. */
  earlier: EarlierOutcome[];
  /** Those that were settled while a workflow ran, and that none of its agents has heard of. */
  untold: { outcome: EarlierOutcome; text: string }[];
  /** The agent that the session's last run ended with. */
  previousAgent?: string | undefined;
  /** A message with the mode `interrupt` is held, so nothing new may start. */
  isPreempted: boolean;
  usage: Usage;
  models: ModelSpending[];
  /** Of the requests whose price was known. */
  cost: number;
  toolCalls: number;
  steps: number;
  /** How many unsafe calls have started and have no outcome. */
  unsafeCalls: number;
  /** How many threads have an open request. */
  openRequests: number;
  maxTurns?: number | undefined;
  budget?: Budget | undefined;
  /** Why the run failed or was cancelled. */
  ending?: EntryOf<'run_failed' | 'run_cancelled'> | undefined;
  /** The calls that last failed the run, until it has paused without failing. */
  failedCalls?: string[] | undefined;
  /** A guardrail has blocked the run, and the failure that follows is not in the journal yet. */
  block?: { name: string; stage: GuardrailStage } | undefined;
  driver?: RunDriver | undefined;
  resumedAt: number;
  /** How often a worker has taken the run up since it last got anywhere. */
  attempts: number;
  announced: string[];
  announcing?: { at: number; failures: number } | undefined;
}

export const isEnded = (status: RunStatus): boolean => status === 'completed' || status === 'cancelled';

/** The first release did not say whether a caller was still waiting for a run, so no worker takes such a one up. */
export const isLeftByFirstRelease = ({ status, start }: Pick<RunView, 'status' | 'start'>): boolean =>
  status === 'running' && start.version === 1;

export const isFinished = (call: Call): boolean => call.state.phase === 'finished';

/** It waits for a signal or a time, and not for a person. */
export const isWaitingForEvent = ({ state }: Call): boolean =>
  state.phase === 'waiting' && state.wait.kind !== 'question';

export const childOf = (view: RunView, call: Call): Thread | undefined => own(view.threads, call.id);

/** It runs a workflow or code that has begun. */
export const isCode = (view: RunView, call: Call): boolean => childOf(view, call)?.state.phase === 'script';

export const stepNameOf = ({ asker }: Call): string | undefined => ('name' in asker ? asker.name : undefined);

/** Whether a model asked for the call, itself or through code or a workflow that it started. */
export const isModelsDoing = (view: RunView, call: Call | undefined): boolean =>
  call !== undefined && (call.asker.kind === 'model' || isModelsDoing(view, own(view.calls, call.thread)));

/** Whether a thread runs inside a step, at any depth. */
export function isUnderCode(view: RunView, { id }: Pick<Thread, 'id'>): boolean {
  const call = own(view.calls, id);
  return call !== undefined && (stepNameOf(call) !== undefined || isUnderCode(view, { id: call.thread }));
}

/** The calls that a thread is working on: those of its latest response, or its steps. */
export function callsOf(view: RunView, { state }: Thread): Call[] {
  const ids = state.phase === 'tools' ? state.calls : state.phase === 'script' ? Object.values(state.steps) : [];
  return ids.map((id) => view.calls[id]!);
}

/** These calls and all that are nested in them, as far as they are unfinished. */
export function openCallsIn(view: RunView, calls: readonly Call[]): Call[] {
  return calls.flatMap((call) => {
    if (isFinished(call)) return [];
    const child = childOf(view, call);
    return child ? [call, ...openCallsIn(view, callsOf(view, child))] : call;
  });
}

/** The question that a call waits on, or that was last decided for it. */
export function questionOf({ state }: Call): Question | undefined {
  if (state.phase === 'decided') return state.question;
  return state.phase === 'waiting' && state.wait.kind === 'question' ? state.wait : undefined;
}

/** It started, may have acted, and nobody has been asked about it. */
export const isUnaccountedFor = ({ state }: Call): boolean =>
  state.phase === 'started' && state.sideEffects === 'unsafe';

/** What an `always` covers: one tool of one agent. Nested agents may share a name, so the way to them counts too. */
export function standingKey({ calls }: RunView, { agent, namespace, toolName, callId }: Interruption): string {
  const key = [agent, namespace, toolName];
  const parentOf = (call: Call | undefined): Call | undefined => own(calls, call?.thread);
  for (let call = parentOf(own(calls, callId)); call; call = parentOf(call))
    key.push(call.item.namespace, call.item.name);
  return JSON.stringify(key);
}

export const pendingOf = (view: RunView): Interruption[] =>
  Object.values(view.waits).flatMap((wait) => (wait.kind === 'question' ? wait.interruption : []));

export const deadlineOf = (wait: Wait): number | undefined =>
  wait.kind === 'question' ? wait.interruption.expiresAt : wait.until;

/** The earliest deadline after a time. */
export function nextDeadline(view: RunView, after: number): number | undefined {
  let next: number | undefined;
  for (const wait of Object.values(view.waits)) {
    const deadline = deadlineOf(wait);
    if (deadline !== undefined && deadline > after && deadline < (next ?? Infinity)) next = deadline;
  }
  return next;
}

export const usesServerState = ({ start }: RunView, thread: Thread): boolean =>
  thread.id === undefined && Boolean(start.previousResponseId ?? start.conversationId);

/** The saved output of a thread that is done. */
export const savedOutputOf = ({ state, turns, answer = '' }: Thread): unknown =>
  state.phase === 'done' && (state.output !== undefined || turns === 0) ? state.output : answer;

/** The decision with `always` that covers an approval. */
export const standingDecision = (view: RunView, interruption: Interruption): DecidedQuestion | undefined =>
  interruption.kind === 'approval' ? own(view.decided, view.standing[standingKey(view, interruption)]) : undefined;
