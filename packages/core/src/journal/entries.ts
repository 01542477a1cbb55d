import type { ErrorCode, GuardrailStage } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import type { Item, ToolDefinition } from '../wire/items.ts';
import type { SafetyCheck } from '../wire/kinds/kind.ts';
import type { Price, TokenUsage } from '../wire/usage.ts';

/** The version of the saved format. docs/journal.md describes it, and test/fixtures holds a sample of each. */
export const FORMAT_VERSION = 2;

/** A question that a run cannot go past by itself. */
export interface Interruption {
  id: string;
  kind: 'approval' | 'safety_check' | 'unknown_outcome' | 'budget';
  agent: string;
  toolName?: string;
  namespace?: string;
  /** What the tool would run with, as JSON. For `budget`, the limits that were reached. */
  arguments?: unknown;
  /** The JSON Schema that edited arguments must fit. It is absent for one of more than 20,000 characters. */
  schema?: JsonObject;
  /** The call's `ctx.callId` and `ctx.idempotencyKey`, for looking it up in the service that it calls. */
  callId?: string;
  idempotencyKey?: string;
  /** The call has not run, but repeats this one, whose outcome is unknown. `idempotencyKey` is then that call's. */
  repeats?: { runId: string; callId?: string | undefined };
  /** Why it is asked, or asked again, where that is not plain from its kind. */
  reason?: string;
  /** What the call would change, where the tool can tell. */
  preview?: string;
  safetyChecks?: SafetyCheck[];
  /** Milliseconds since the epoch. */
  expiresAt?: number;
}

export type ApprovalAnswer =
  | { decision: 'approve'; arguments?: unknown; always?: boolean; by?: string }
  | { decision: 'reject'; reason?: string; always?: boolean; by?: string }
  | { decision: 'respond'; output: unknown; by?: string };

export type Decision = ApprovalAnswer & { id: string };

/** Limits on a run and all the agents nested in it. They are checked before each request. */
export interface Budget {
  tokens?: number;
  toolCalls?: number;
  cost?: number;
  /** By model name. `cost` needs a price for every model that the run uses, here or in the runner's `prices`. */
  prices?: Record<string, Price>;
}

/** Digests of what an approver was shown about a tool. An approval holds only while they match. */
export interface Fingerprint {
  description: string;
  schema: string;
  /** The schema's digest covers the values of its defaults. */
  withDefaults?: true;
}

/** A new history, as ranges `[start, end)` of the old one and new items. Its size does not grow with the history. */
export type HistoryEdit = ([number, number] | Item)[];

/** What may be done with a call that started and left no outcome: only `'unsafe'` calls are not run again. */
export type SideEffects = 'none' | 'idempotent' | 'unsafe';

export type CallStatus = 'completed' | 'failed' | 'rejected' | 'timed_out' | 'responded';

/** A run's first entry. */
export interface RunStarted {
  type: 'run_started';
  version: number;
  runId: string;
  agent: string;
  input: Item[];
  /** Its input is these posts, which stay in the inbox until guardrails have passed them. */
  messages?: string[];
  /** The run before this one failed, perhaps on some of the same messages. */
  retry?: true;
  /** With `retry`: the newest post in the inbox when this run was made. */
  newestPost?: string;
  /** Tells a repeated start from a different run under the same id. */
  inputDigest?: string;
  session?: string;
  /** The run before this one in its session. */
  after?: string;
  /** It begins with the agent that the session's last run ended with. */
  keepAgent?: true;
  previousResponseId?: string;
  conversationId?: string;
  maxTurns?: number;
  budget?: Budget;
  metadata?: Record<string, string>;
  /** Saved for a worker to pick up, not begun. */
  queued?: true;
  driver?: RunDriver;
}

/** What advances a run in place of `runner.work`. */
export type RunDriver = 'temporal';

/** Who wrote an item of a history. A string is the `origin` of a model, whose private data only that origin can read. */
export type ItemAuthor = string | typeof FROM_OUTSIDE | typeof FROM_RUNTIME | typeof FROM_SUMMARY;
/** The user, the application or a tool. */
export const FROM_OUTSIDE = 0;
export const FROM_RUNTIME = 1;
export const FROM_SUMMARY = 2;

export interface LoadedTool {
  /** Its qualified name. */
  key: string;
  definition: ToolDefinition;
  namespace?: string | undefined;
  /** The arguments of the search that loaded it. */
  search?: unknown;
}

/** A call of an ended run that may or may not have taken effect, as its session remembers it. */
export interface EarlierOutcome {
  runId: string;
  interruption: Interruption;
  /** The call as the model wrote it. A request that may have run hosted calls has none. */
  item?: Item | undefined;
}

/** What a session's next run takes over from the view of the run before it. */
export interface SessionBase {
  history: Item[];
  authors: ItemAuthor[];
  loaded: LoadedTool[];
  seen: number;
  contextTokens: number;
  agent: string;
  undecided: EarlierOutcome[];
  announced: string[];
}

/** What a workflow's step is: its own function, a tool's call, an agent's run, a timer or a signal. */
export type StepKind = 'step' | 'call' | 'run' | 'sleep' | 'wait';

/** A summary that is written in parts: of the text with this digest, up to `offset`, in parts of `size`. */
export interface SummaryProgress {
  digest: string;
  offset: number;
  size: number;
  summary: string;
}

/** What one request used. `cost` is there if its price was known. */
export interface Spending {
  usage: TokenUsage;
  cost?: number | undefined;
}

export type EntryBody =
  | RunStarted
  /** `attempt` means that a worker took the run up by itself. */
  | { type: 'run_resumed'; attempt?: true; driver?: RunDriver }
  /** `announce` means that a worker has yet to report the open interruptions. */
  | { type: 'run_paused'; announce?: true }
  /** A worker was stopped, and left the run for another. */
  | { type: 'run_released' }
  | {
      type: 'run_failed';
      code: ErrorCode;
      message: string;
      subject?: string;
      /** The provider refused the request for something in the history's newest items. */
      contentRefused?: true;
      /** It named an image or a file, and those items have some. */
      attachmentsRefused?: true;
      /** In a run with steps, the calls that failed it. */
      calls?: string[];
      /** When a worker tries again. */
      retryAt?: number;
    }
  /** `undecided` has the ids of the unknown outcomes that stay open. */
  | { type: 'run_cancelled'; by?: string; reason?: string; supersededBy?: string; undecided?: string[] }
  | { type: 'limits_set'; maxTurns?: number; budget?: Budget }
  /** The runs before this one were pruned, and this is what it took over from them. */
  | { type: 'base_saved'; base: SessionBase }
  /** A call starts a nested agent, workflow or code. The call's id becomes the `thread` of its entries. */
  | { type: 'agent_started'; agent: string; input: Item[] }
  | { type: 'agent_kept'; agent: string }
  | {
      type: 'guardrail_checked';
      stage: GuardrailStage;
      name: string;
      verdict: 'allow' | 'block' | 'replace' | 'reject';
      call?: string;
    }
  /** `unchecked` means that parallel guardrails are still to pass. `posts` are those that the replacement came from. */
  | { type: 'input_accepted'; replacement?: Item[]; unchecked?: true; posts?: string[] }
  /** A message has passed its guardrails. It is held until `held_joined`. */
  | { type: 'message_received'; id: string; items: Item[]; interrupts?: true }
  /** A guardrail blocked a message or kept failing on it, or the run that was made for it was cancelled. */
  | { type: 'message_dropped'; id: string; guardrail?: string; reason: string }
  /** The model is to be told this about its last response, if it is asked again in this run. */
  | { type: 'correction_added'; text: string }
  /** An unknown outcome of an earlier run was decided, and the model is to be told. */
  | { type: 'outcome_settled'; id: string; text: string }
  /** The messages and notes that were held enter the history. */
  | { type: 'held_joined' }
  | { type: 'configured'; instructions?: string; tools?: string[] }
  /**
   * Only for a request that may make the provider act, and only until its fate is known. `execution` tells apart two
   * resumes of one state, where there is no store.
   */
  | { type: 'request_started'; execution?: string | undefined }
  | { type: 'request_refused' }
  /** The provider works on a response in the background. Without `id`, that response is given up. */
  | { type: 'response_pending'; id?: string; origin: string; model?: string }
  | ({ type: 'attempt_discarded'; model: string } & Spending)
  | ({
      type: 'model_responded';
      /** `model` and `origin` are left out while they stay the same. */
      model?: string;
      origin?: string;
      responseId?: string;
      items: Item[];
      /** The runtime's id for each item that awaits an answer, in order. */
      calls?: string[];
      handoffs?: string[];
      /** The response was unusable. `items` then holds only what the provider had already done. */
      withheld?: ErrorCode;
    } & Spending)
  /** Code, not a model, makes this thread's calls. A default may differ each time, so the input's are saved. */
  | { type: 'script_started'; inputWithDefaults?: Item[] }
  | { type: 'step_requested'; call: string; name: string; kind: StepKind; item: Item }
  | { type: 'interrupted'; interruption: Interruption; fingerprint?: Fingerprint; rewritten?: true }
  /** A worker reported these interruptions. With `retryAt`, it failed to report some others. */
  | { type: 'announced'; ids: string[]; retryAt?: number }
  | { type: 'decided'; decision: Decision }
  /**
   * `arguments` is present when they differ from the model's, and `rewritten` when middleware changed them.
   * `sideEffects` is present when the call is not unsafe.
   */
  | { type: 'call_started'; call: string; sideEffects?: SideEffects; arguments?: unknown; rewritten?: true }
  /** The run stopped between saving a start and running the tool. */
  | { type: 'call_withdrawn'; call: string }
  /** The tool's code is done, and its call waits for a signal, a time, or whichever comes first. */
  | { type: 'call_waiting'; call: string; key?: string; until?: number }
  | {
      type: 'call_finished';
      call: string;
      /** Left out when it is `completed`. */
      status?: CallStatus;
      items: Item[];
      handoff?: string;
      /** The post of the signal that gave the result. */
      signal?: string;
      /** The tool's `reconcile` gave the result. */
      reconciled?: true;
      /** The call was not run, since it repeats the earlier outcome with this id, which its model had not heard of. */
      repeats?: string;
      /** The result is the agent's final output. */
      ends?: { output?: unknown };
    }
  /** What the provider refused twice was taken out of the history. */
  | { type: 'history_edited'; history: HistoryEdit }
  | { type: 'handed_off'; history?: HistoryEdit }
  | ({ type: 'summary_written'; model: string; progress?: SummaryProgress } & Spending)
  /** The summary goes into the new history at `position`, or first. */
  | { type: 'compacted'; summary: Item; history: HistoryEdit; position?: number }
  /** `output` is present unless the output is the text of the last response. */
  | { type: 'answered'; output?: unknown };

/** `at` is in milliseconds since the epoch. `thread` is absent for the outermost agent. */
export type Entry = EntryBody & { at: number; thread?: string };
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
