import { isModel } from '../agent/config.ts';
import type { LiveOptions, SharedOptions } from '../engine/options.ts';
import type { Budget, Decision } from '../journal/entries.ts';
import type { Model } from '../model/model.ts';
import { isRunStore, type RunStore } from '../store/store.ts';
import type { Guardrail, InputGuardrail, TextGuardrail } from '../tools/guardrail.ts';
import { configError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { checkOptions, is, isId, rule, type Rules } from '../util/options.ts';
import type { Price, Prices } from '../wire/usage.ts';

export interface RunnerOptions extends SharedOptions {
  store?: RunStore;
  /** How long after a process dies another may take over its runs. Default 15,000. */
  leaseMs?: number;
  /** Turns a model name into a model. */
  provider?: (name: string) => Model;
  /** Gives results and summaries their `cost`. */
  prices?: Prices;
  /** They hold for every run, whichever agent it starts with, and come before the agent's own. */
  inputGuardrails?: readonly (InputGuardrail<never> | TextGuardrail<never>)[];
  /** They hold for every run's final output, and come after the agent's own. */
  outputGuardrails?: readonly Guardrail<unknown, never>[];
}

/** The options that are saved with a run. */
export interface StartOptions extends Pick<SharedOptions, 'maxTurns' | 'budget'> {
  /** Your own id. With a store, starting it again continues that run or gives its result. */
  runId?: string;
  /** Continues the conversation of earlier runs with this id. It needs a store. */
  session?: string;
  /** Goes on with the agent that the session's last run handed off to. The given agent's input guardrails still hold. */
  keepAgent?: boolean;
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
const PRICE_RULES: Rules<Price> = { input: isAmount, output: isAmount, cachedInput: isAmount, cacheWrite: isAmount };

// These two throw for a fault inside the object, so that the error names the field.
const isPriceTable = rule(
  'an object of prices by model name',
  (prices) =>
    isObject(prices) &&
    Object.entries(prices).every(([model, price]) =>
      checkOptions(`The price of "${model}"`, price as Price, PRICE_RULES, ['input', 'output']),
    ),
);
const BUDGET_RULES: Rules<Budget> = { tokens: isAmount, toolCalls: isAmount, cost: isAmount, prices: isPriceTable };
const isBudget = rule('an object', (budget) => Boolean(checkOptions('The budget', budget as Budget, BUDGET_RULES)));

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
  keepAgent: is.boolean,
  previousResponseId: is.text,
  conversationId: is.text,
  metadata: is.labels,
};
export const RUN_RULES: Rules<RunOptions> = { ...LIVE_RULES, ...START_RULES };
export const RESUME_RULES: Rules<ResumeOptions> = { ...LIVE_RULES, decisions: is.list };
export const RUNNER_RULES: Rules<RunnerOptions> = {
  ...SHARED_RULES,
  store: isRunStore,
  leaseMs: is.integer(1, 2 ** 31 - 1),
  provider: is.function,
  prices: rule('an object of prices by model name, or a function', (it) => is.function(it) || isPriceTable(it)),
  inputGuardrails: is.list,
  outputGuardrails: is.list,
};

export function checkOneHistory({ session, previousResponseId, conversationId }: StartOptions): void {
  if (session ? (previousResponseId ?? conversationId) : previousResponseId && conversationId) {
    throw configError('"session", "previousResponseId" and "conversationId" each supply the history. Pass only one.');
  }
}
