import { isModel } from '../agent/builder.ts';
import { configError } from '../errors.ts';
import type { Item } from '../items.ts';
import type { Budget, Decision } from '../journal/entries.ts';
import { isObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { Model, ModelRequest, ModelResponse } from '../model/model.ts';
import { checkOptions, is, rule, type Rules } from '../options.ts';
import type { RunStore } from '../stores/store.ts';
import type { ApprovalCallback, LocalTool, RunContext, ToolContext } from '../tools/tool.ts';

export const DEFAULT_MAX_TURNS = 25;

/** The two places where work can be wrapped or replaced. Everything else is observed through `runner.on`. */
export interface Middleware {
  /** Wraps each attempt at a request. */
  model?: (
    call: { model: Model; request: ModelRequest; ctx: RunContext; parentCallId: string | undefined },
    next: () => Promise<ModelResponse>,
  ) => Promise<ModelResponse>;
  /** Wraps each execution, after approval. What it throws counts as the tool's error. */
  tool?: (
    call: { tool: LocalTool; item: Item; args: unknown; ctx: ToolContext; parentCallId: string | undefined },
    next: () => Promise<unknown>,
  ) => Promise<unknown>;
}

/** Options that a runner can hold as defaults. */
export interface SharedOptions<Context = unknown> {
  /** How many requests each agent may make, counted across resumes. Default 25. */
  maxTurns?: number;
  budget?: Budget;
  /** Decides approvals and safety checks that the tool's own callback leaves open. Return nothing to pause. */
  onApproval?: ApprovalCallback<Context>;
  /** For tools that set none: an approval that nobody decides within this time is rejected. */
  approvalTtlMs?: number;
  /** How many tools may run at once. With 1, they run in the order of their calls. */
  toolConcurrency?: number;
  /** Streams text before output guardrails have passed it. A `response_discarded` event follows if they do not. */
  provisionalText?: boolean;
  /** Used by every agent in the run instead of its own models. */
  model?: string | Model;
  /** The first is outermost. A run's own middleware goes inside the runner's. */
  middleware?: readonly Middleware[];
}

export interface RunnerOptions extends SharedOptions {
  store?: RunStore;
  /** How long after a process dies another may take over its runs. Default 15,000. */
  leaseMs?: number;
  /** Turns a model name into a model. */
  provider?: (name: string) => Model;
}

export interface LiveOptions<Context = unknown> extends SharedOptions<Context> {
  /** Passed to tools, guardrails and instructions. It is never saved, so give it again on resume. */
  context?: Context;
  signal?: AbortSignal;
}

/** The options that are saved with a run. */
export interface StartOptions extends Pick<SharedOptions, 'maxTurns' | 'budget'> {
  /** Your own id. With a store, starting it again continues that run or gives its result. */
  runId?: string;
  /** Continues the conversation of earlier runs with this id. It needs a store. */
  session?: string;
  previousResponseId?: string;
  conversationId?: string;
  /** Your own labels, such as the user's id. They are listed with the run, and never sent to the model. */
  metadata?: Record<string, string>;
}

export interface RunOptions<Context = unknown> extends LiveOptions<Context>, StartOptions {}

export interface ResumeOptions<Context = unknown> extends LiveOptions<Context> {
  decisions?: readonly Decision[];
}

/** Makes the options, and their `context`, required when the agent needs a context. */
export type OptionsFor<Context, Options> = undefined extends Context
  ? [options?: Options]
  : [options: Options & { context: Context }];

const isAmount = rule('a finite number of 0 or more', (it) => Number.isFinite(it) && (it as number) >= 0);
export const isId = rule(
  `a string of 1 to ${LIMITS.idLength} characters, without control characters`,
  (id) => typeof id === 'string' && id !== '' && id.length <= LIMITS.idLength && !/[\p{Cc}\p{Cs}]/u.test(id),
);

function isBudget(budget: unknown): undefined {
  checkOptions('The budget', budget as Budget, {
    tokens: isAmount,
    toolCalls: isAmount,
    cost: isAmount,
    prices: is.object,
  });
  for (const [model, price] of Object.entries((budget as Budget).prices ?? {})) {
    checkOptions(`The price of "${model}"`, price, { input: isAmount, output: isAmount, cachedInput: isAmount }, [
      'input',
      'output',
    ]);
  }
}

const SHARED_RULES: Rules<SharedOptions> = {
  maxTurns: is.integer(1),
  budget: isBudget,
  onApproval: is.function,
  approvalTtlMs: is.positive,
  toolConcurrency: is.integer(1),
  provisionalText: is.boolean,
  model: isModel,
  middleware: is.list,
};
const LIVE_RULES: Rules<LiveOptions> = {
  ...SHARED_RULES,
  context: is.anything,
  signal: rule('an AbortSignal', (it) => isObject(it) && typeof it.addEventListener === 'function'),
};
export const START_RULES: Rules<StartOptions> = {
  maxTurns: SHARED_RULES.maxTurns,
  budget: isBudget,
  runId: isId,
  session: isId,
  previousResponseId: is.text,
  conversationId: is.text,
  metadata: rule('an object of strings', (it) => isObject(it) && !is.strings(Object.values(it))),
};
export const RUN_RULES: Rules<RunOptions> = { ...LIVE_RULES, ...START_RULES };
export const RESUME_RULES: Rules<ResumeOptions> = { ...LIVE_RULES, decisions: is.list };
export const RUNNER_RULES: Rules<RunnerOptions> = {
  ...SHARED_RULES,
  store: rule(
    'a store, such as memoryStore() or sqliteStore(path)',
    (it) => isObject(it) && typeof it.append === 'function',
  ),
  leaseMs: is.integer(1, 2 ** 31 - 1),
  provider: is.function,
};

export function checkOneHistory({ session, previousResponseId, conversationId }: StartOptions): void {
  if ([session, previousResponseId, conversationId].filter(Boolean).length > 1) {
    throw configError('"session", "previousResponseId" and "conversationId" each supply the history. Pass only one.');
  }
}

/** A limit as JSON can hold it. */
export const finite = (limit: number | undefined): number | undefined =>
  limit && Math.min(limit, Number.MAX_SAFE_INTEGER);
