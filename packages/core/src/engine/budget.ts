// What a run has spent, and the gates before a request or a step.
import type { Budget, Spending } from '../journal/entries.ts';
import { UNKNOWN_REQUEST } from '../journal/outcomes.ts';
import type { Model } from '../model/model.ts';
import { configError, messageOf, TurnloopError } from '../util/errors.ts';
import { own } from '../util/json.ts';
import { costAt, meanOf, noUsage, type Price, type TokenUsage } from '../wire/usage.ts';
import type { Progress } from './execution.ts';
import type { Frame } from './frame.ts';
import type { Scope } from './scope.ts';

const MEASURES = ['tokens', 'cost', 'toolCalls'] as const;
type Measure = (typeof MEASURES)[number];

function priceOf(scope: Scope, model: string, provider: string, usage: TokenUsage): Price | undefined {
  const { prices } = scope.run.host;
  const ofBudget = own(scope.run.view.budget?.prices ?? {}, model);
  if (ofBudget) return ofBudget;
  if (typeof prices !== 'function') return own(prices ?? {}, model);
  try {
    const price = prices(model, { provider, usage: { ...usage } });
    if (!price || costAt(price, usage) >= 0) return price || undefined;
    throw new TypeError('a price is {input, output}, as numbers of 0 or more');
  } catch (error) {
    // The response is paid for, so it must be saved whatever its price.
    scope.warn(`The prices function failed for "${model}": ${messageOf(error)}`, error);
    return undefined;
  }
}

/** The fields with which a request's usage is recorded. */
export function spendingOf(scope: Scope, model: Model, usage: TokenUsage): Spending {
  const { run } = scope;
  const price =
    run.host.prices || run.view.budget?.prices ? priceOf(scope, model.name, model.provider, usage) : undefined;
  if (usage.inputTokens + usage.outputTokens === 0 && (price ?? run.view.budget?.tokens) !== undefined)
    scope.warn(`The model "${model.name}" reported no usage, so its request adds nothing to the cost or the budget.`);
  const cost = price && costAt(price, usage);
  return Number.isFinite(cost) ? { usage, cost } : { usage };
}

/** What was spent without a known price is priced now, if it can be. */
export function costOf(scope: Scope): number | undefined {
  const { run } = scope;
  if (!run.host.prices && !run.view.budget?.prices && run.view.models.some(({ unpriced }) => unpriced.requests > 0))
    return undefined;
  let { cost } = run.view;
  for (const { model, unpriced } of run.view.models) {
    if (unpriced.requests === 0) continue;
    // Long requests may cost more by the token, so the sum must not pass for one request.
    const price = priceOf(scope, model, '', meanOf(unpriced));
    if (!price) return undefined;
    cost += costAt(price, unpriced);
  }
  return run.view.models.length > 0 || run.host.prices ? cost : undefined;
}

const noPrice = (model: string): TurnloopError =>
  configError(
    `The budget limits cost, but has no price for "${model}". Add prices: {"${model}": {input, output}}, per million tokens.`,
  );

function spent(scope: Scope, measure: Measure): number {
  const { usage, toolCalls, models, budget } = scope.run.view;
  if (measure !== 'cost') return measure === 'tokens' ? usage.totalTokens : toolCalls;
  // A budget's own table prices everything anew, so that correcting it corrects the past too.
  const prices = models.map(({ model }) => own(budget?.prices ?? {}, model));
  if (prices.every(Boolean)) return models.reduce((sum, it, at) => sum + costAt(prices[at]!, it.usage), 0);
  const cost = costOf(scope);
  if (cost === undefined)
    throw noPrice(
      models.find(({ model, unpriced }) => unpriced.requests > 0 && !priceOf(scope, model, '', unpriced))!.model,
    );
  return cost;
}

/** Asks for more when the budget is spent, and applies the answer. `models` are those about to be asked. */
export function passBudgetGate(scope: Scope, models: readonly Model[] = []): Progress {
  const { run } = scope;
  const { budget, budgetQuestion, decided, start } = run.view;
  if (!budget) return 'done';
  const unpriced =
    budget.cost !== undefined && models.find(({ name, provider }) => !priceOf(scope, name, provider, noUsage()));
  if (unpriced) throw noPrice(unpriced.name);
  const reached = MEASURES.filter(
    (measure) => budget[measure] !== undefined && spent(scope, measure) >= budget[measure],
  );
  if (reached.length === 0) return 'done';

  const limits = (limitOf: (measure: Measure) => number): Budget =>
    Object.fromEntries(reached.map((it) => [it, limitOf(it)]));
  const reason = reached.map((measure) => `${measure}: ${spent(scope, measure)} of ${budget[measure]} used`).join(', ');
  const decision = own(decided, budgetQuestion)?.decision;
  if (!budgetQuestion) scope.interrupt({ kind: 'budget', reason, arguments: limits((measure) => budget[measure]!) });
  if (run.view.budgetQuestion) run.considered.add(run.view.budgetQuestion);
  if (!decision) return 'paused';
  if (decision.decision !== 'approve')
    throw new TurnloopError(
      'budget_exceeded',
      `The budget is spent (${reason}) and was not raised. Resume with a larger budget to go on.`,
    );
  // A bare approval grants the first budget once more.
  const again = limits((measure) => spent(scope, measure) + (start.budget?.[measure] ?? budget[measure]!));
  scope.record({ type: 'limits_set', budget: (decision.arguments as Budget | undefined) ?? again });
  run.tellNews();
  return passBudgetGate(scope, models);
}

/** A request that may have made the provider act is sent again only on a decision. Picking one up repeats nothing. */
function passRepeatGate(frame: Frame): Progress {
  const { thread, run } = frame;
  const { openRequest } = thread;
  if (!openRequest || (!openRequest.question && frame.pendingModel(frame.models))) return 'done';
  if (!openRequest.question) frame.interrupt({ kind: 'unknown_outcome', reason: UNKNOWN_REQUEST });
  const decision = own(run.view.decided, openRequest.question)?.decision;
  if (decision?.decision === 'reject')
    throw new TurnloopError('cancelled', 'The run was cancelled: a request was not to be sent again.');
  return decision ? 'done' : 'paused';
}

export function passRequestGates(frame: Frame): Progress {
  const { thread, maxTurns } = frame;
  if (thread.turns >= maxTurns) {
    const remedy = frame.hasOwnMaxTurns
      ? 'Raise the maxTurns of its asTool(), and resume'
      : 'Resume with a larger maxTurns';
    throw new TurnloopError(
      'max_turns',
      `Agent "${frame.agent.name}" reached the limit of ${maxTurns} turns. ${remedy} to go on.`,
    );
  }
  return passBudgetGate(frame, frame.run.view.budget && frame.models) === 'done' ? passRepeatGate(frame) : 'paused';
}
