import type { ErrorCode, GuardrailStage } from '../errors.ts';
import type { Item } from '../items.ts';
import type { TokenUsage } from '../model/model.ts';
import type { SideEffects } from '../tools/tool.ts';

/** The version of the saved format. docs/journal.md describes it, and test/fixtures holds a sample of each. */
export const FORMAT_VERSION = 1;

export interface SafetyCheck {
  id: string;
  code?: string | null;
  message?: string | null;
}

/** A question that a run cannot go past by itself. */
export interface Interruption {
  id: string;
  kind: 'approval' | 'safety_check' | 'unknown_outcome' | 'budget';
  agent: string;
  toolName?: string;
  namespace?: string;
  /** What the tool would run with, as JSON. For `budget`, the limits that were reached. */
  arguments?: unknown;
  /** The call's `ctx.callId` and `ctx.idempotencyKey`, for looking it up in the service that it calls. */
  callId?: string;
  idempotencyKey?: string;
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

/** Per million tokens, in any one currency. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

/** Gives the price of one request, or nothing if it is unknown. Long requests may cost more, so it gets the usage. */
export type PriceFunction = (model: string, request: { provider: string; usage: TokenUsage }) => Price | undefined;

/** Limits on a run and all the agents nested in it. They are checked before each request. */
export interface Budget {
  tokens?: number;
  toolCalls?: number;
  cost?: number;
  /** By model name. `cost` needs one for every model that the run uses. */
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

export type CallStatus = 'completed' | 'failed' | 'rejected' | 'timed_out' | 'responded';

export interface RunStarted {
  type: 'run_started';
  version: number;
  runId: string;
  agent: string;
  input: Item[];
  /** Tells a repeated start from a different run under the same id. */
  inputDigest?: string;
  session?: string;
  /** The run before this one in its session. */
  after?: string;
  previousResponseId?: string;
  conversationId?: string;
  maxTurns?: number;
  budget?: Budget;
  metadata?: Record<string, string>;
  /** Saved for a worker to pick up, not begun. */
  queued?: true;
}

export type EntryBody =
  | RunStarted
  | { type: 'run_resumed' }
  | { type: 'run_paused' }
  /** `contentRefused` means that the provider refused the request for something in the history's newest items. */
  | { type: 'run_failed'; code: ErrorCode; message: string; contentRefused?: true }
  | { type: 'run_cancelled'; by?: string; reason?: string; supersededBy?: string }
  | { type: 'limits_set'; maxTurns?: number; budget?: Budget }
  /** A call starts a nested agent. The call's id becomes the `thread` of that agent's entries. */
  | { type: 'agent_started'; agent: string; input: Item[] }
  | {
      type: 'guardrail_checked';
      stage: GuardrailStage;
      name: string;
      verdict: 'allow' | 'block' | 'replace' | 'reject';
      call?: string;
    }
  /** `unchecked` means that parallel guardrails are still to pass. */
  | { type: 'input_accepted'; replacement?: Item[]; unchecked?: true }
  | { type: 'configured'; instructions?: string; tools?: string[] }
  /** Only for a request that may make the provider act, and only until its fate is known. */
  | { type: 'request_started' | 'request_refused' }
  | {
      type: 'model_responded';
      /** `model` and `origin` are left out while they stay the same. */
      model?: string;
      origin?: string;
      responseId?: string;
      items: Item[];
      usage: TokenUsage;
      /** The runtime's id for each item that awaits an answer, in order. */
      calls?: string[];
      handoffs?: string[];
      /** The response was unusable. `items` then holds only what the provider had already done. */
      withheld?: ErrorCode;
    }
  | { type: 'response_pending'; id?: string; origin: string }
  | { type: 'attempt_discarded'; model: string; usage: TokenUsage }
  | { type: 'interrupted'; interruption: Interruption; fingerprint?: Fingerprint }
  | { type: 'decided'; decision: Decision }
  /** `arguments` is present when they differ from the model's, and `sideEffects` when the call is not unsafe. */
  | { type: 'call_started'; call: string; sideEffects?: SideEffects; arguments?: unknown }
  /** The run stopped between saving a start and running the tool. */
  | { type: 'call_withdrawn'; call: string }
  /** `status` is left out when it is `completed`. */
  | { type: 'call_finished'; call: string; status?: CallStatus; items: Item[]; handoff?: string }
  | { type: 'handed_off'; history?: HistoryEdit }
  | { type: 'summary_written'; model: string; usage: TokenUsage }
  /** The summary goes into the new history at `position`, or first. */
  | { type: 'compacted'; summary: Item; history: HistoryEdit; position?: number }
  /** `output` is present for structured output. */
  | { type: 'answered'; output?: unknown };

/** `at` is in milliseconds since the epoch. `thread` is absent for the outermost agent. */
export type Entry = EntryBody & { at: number; thread?: string };
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
