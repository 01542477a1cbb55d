import type { Middleware } from '../agent/middleware.ts';
import type { Budget } from '../journal/entries.ts';
import type { Model } from '../model/model.ts';
import type { ApprovalCallback } from '../tools/tool.ts';

export const DEFAULT_MAX_TURNS = 25;

/** Options that a runner can hold as defaults. */
export interface SharedOptions<Context = unknown> {
  /** How many requests each agent may make, counted across resumes. Default 25. */
  maxTurns?: number;
  budget?: Budget;
  /** Decides approvals and safety checks that the tool's own callback leaves open. Return nothing to pause. */
  onApproval?: ApprovalCallback<Context>;
  /** For tools that set none: an approval that nobody decides within this time is rejected. */
  approvalTtlMs?: number;
  /** How many tools may run at once. With 1, they run in the order of their calls. A workflow runs as many agents at once. */
  toolConcurrency?: number;
  /** Streams text before output guardrails have passed it. A `response_discarded` event follows if they do not. */
  provisionalText?: boolean;
  /** Used by every agent in the run instead of its own models. */
  model?: string | Model;
  /** The first is outermost. A run's own middleware goes inside the runner's. */
  middleware?: readonly Middleware[];
}

export interface LiveOptions<Context = unknown> extends SharedOptions<Context> {
  /** Passed to tools, guardrails and instructions. It is never saved, so give it again on resume. */
  context?: Context;
  signal?: AbortSignal;
}

/** A limit as JSON can hold it. */
export const finite = (limit: number | undefined): number | undefined =>
  limit && Math.min(limit, Number.MAX_SAFE_INTEGER);
