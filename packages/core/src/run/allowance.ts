// Whether a run may make its next request.
import { configError, TurnloopError } from '../errors.ts';
import type { Budget, Price } from '../journal/entries.ts';
import type { RunView } from '../journal/view.ts';
import type { Frame } from './frame.ts';

const MEASURES = ['tokens', 'cost', 'toolCalls'] as const;
type Measure = (typeof MEASURES)[number];

function priceOf({ prices }: Budget, model: string): Price {
  if (prices && Object.hasOwn(prices, model)) return prices[model]!;
  throw configError(
    `The budget limits cost, but has no price for "${model}". Add prices: {"${model}": {input, output}}, per million tokens.`,
  );
}

function spent(view: RunView, measure: Measure): number {
  if (measure !== 'cost') return measure === 'tokens' ? view.usage.totalTokens : view.toolCalls;
  let cost = 0;
  for (const [model, { inputTokens, cachedInputTokens, outputTokens }] of view.usageByModel) {
    const { input, output, cachedInput = input } = priceOf(view.budget!, model);
    cost += (inputTokens - cachedInputTokens) * input + cachedInputTokens * cachedInput + outputTokens * output;
  }
  return cost / 1e6;
}

function withinBudget(frame: Frame): boolean {
  const { view } = frame.run;
  const { budget, budgetQuestion } = view;
  if (!budget) return true;
  if (budget.cost !== undefined) for (const model of frame.models) priceOf(budget, model.name);
  const reached = MEASURES.filter(
    (measure) => budget[measure] !== undefined && spent(view, measure) >= budget[measure],
  );
  if (reached.length === 0) return true;

  const limits = (limitOf: (measure: Measure) => number): Budget =>
    Object.fromEntries(reached.map((it) => [it, limitOf(it)]));
  const reason = reached.map((measure) => `${measure}: ${spent(view, measure)} of ${budget[measure]} used`).join(', ');
  const decision = budgetQuestion?.decision;
  if (!budgetQuestion) frame.interrupt({ kind: 'budget', reason, arguments: limits((measure) => budget[measure]!) });
  if (!decision) return false;
  if (decision.decision !== 'approve') {
    throw new TurnloopError(
      'budget_exceeded',
      `The budget is spent (${reason}) and was not raised. Resume with a larger budget to go on.`,
    );
  }
  // A bare approval grants the first allowance once more.
  const again = limits((measure) => spent(view, measure) + (view.start.budget?.[measure] ?? budget[measure]!));
  frame.record({ type: 'limits_set', budget: (decision.arguments as Budget | undefined) ?? again });
  return withinBudget(frame);
}

/** A request that may have made the provider act is sent again only on a decision. */
function mayRepeatRequest(frame: Frame): boolean {
  const question = frame.thread.requestQuestion;
  const reason =
    'A request that may have run hosted MCP calls has no outcome. Approve to send it again, or reject to cancel the run.';
  if (!question) frame.interrupt({ kind: 'unknown_outcome', reason });
  if (question?.decision?.decision === 'reject')
    throw new TurnloopError('cancelled', 'The run was cancelled: a request was not to be sent again.');
  return question?.decision !== undefined;
}

export function mayRequest(frame: Frame): boolean {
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
  return withinBudget(frame) && (!thread.requestOpen || mayRepeatRequest(frame));
}
