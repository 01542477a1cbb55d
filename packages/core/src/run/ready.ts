import type { AnyAgent } from '../agent/agent.ts';
import { TurnloopError } from '../errors.ts';
import { hasExpired } from '../journal/decisions.ts';
import type { MaybePromise } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { RunQuery, RunSummary } from '../stores/store.ts';
import type { RunResult } from './result.ts';
import type { Runs } from './runs.ts';

export interface ResumeReadyOptions<Context = unknown> {
  /** Gives each run its context. */
  context?: (run: RunSummary) => MaybePromise<Context>;
  /** How many runs go on at once. Default 8. */
  concurrency?: number;
  signal?: AbortSignal;
}

/** The context that satisfies every one of these agents. */
export type ContextOfAgents<Agents extends readonly AnyAgent[]> =
  NonNullable<Agents[number]['~types']> extends (context: infer Context) => unknown ? Context : unknown;

/** `context` is required when the agents are known to need one. */
export type ResumeReadyArguments<Context> = [Context] extends [never]
  ? [options?: ResumeReadyOptions]
  : undefined extends Context
    ? [options?: ResumeReadyOptions<Context>]
    : [options: ResumeReadyOptions<Context> & Required<Pick<ResumeReadyOptions<Context>, 'context'>>];

/** One run's failure does not stop the others. */
export type ResumedRun = { runId: string } & (
  { result: RunResult<unknown>; error?: undefined } | { result?: undefined; error: unknown }
);

async function listAll(runs: Runs, query: RunQuery): Promise<RunSummary[]> {
  const all: RunSummary[] = [];
  for (;;) {
    const page = await runs.list({ ...query, before: all.at(-1)?.runId, limit: LIMITS.pageSize });
    all.push(...page);
    if (page.length < LIMITS.pageSize) return all.reverse();
  }
}

/** The runs of these agents that can go on, oldest first: those with decisions in, and those with an expired approval. */
export async function readyRuns(runs: Runs, agents: readonly AnyAgent[]): Promise<[RunSummary, AnyAgent][]> {
  const expired = (await listAll(runs, { status: 'interrupted' })).filter((run) =>
    run.interruptions.some((it) => hasExpired(it, Date.now())),
  );
  return [...(await listAll(runs, { status: 'ready' })), ...expired].flatMap((run): [RunSummary, AnyAgent][] => {
    const agent =
      agents.find(({ name }) => name === run.agent) ??
      agents.find(({ config }) => config.formerNames.includes(run.agent));
    return agent ? [[run, agent]] : [];
  });
}

export const isBusy = (error: unknown): boolean => error instanceof TurnloopError && error.code === 'run_busy';
