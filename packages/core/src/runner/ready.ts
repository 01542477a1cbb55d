import type { AnyAgent } from '../agent/agent.ts';
import { abortError, Execution } from '../engine/execution.ts';
import { hasExpired } from '../journal/decisions.ts';
import { isBusy } from '../store/lease.ts';
import { needStore, openExisting } from '../store/open.ts';
import { inStore, isServiceStore, type RunSummary, type StoredSummary } from '../store/store.ts';
import { publicSummary } from '../store/summary.ts';
import type { MaybePromise } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is } from '../util/options.ts';
import { Slots } from '../util/slots.ts';
import { mayResume } from './attempt.ts';
import { agentNamed, checkAgents, listAll, optionsOver, type RunnerCore } from './core.ts';
import { drive } from './drive.ts';
import { RESUME_RULES } from './options.ts';
import { dispatch } from './posting.ts';
import type { RunResult } from './result.ts';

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
export type OptionsWithContext<Context, Options> = [Context] extends [never]
  ? [options?: Options & ContextOption<unknown>]
  : undefined extends Context
    ? [options?: Options & ContextOption<Context>]
    : [options: Options & Required<ContextOption<Context>>];

export interface ContextOption<Context> {
  /** Gives each run its context. */
  context?: (run: RunSummary) => MaybePromise<Context>;
}

/** One run's failure does not stop the others. */
export type ResumedRun = { runId: string } & (
  { result: RunResult<unknown>; error?: undefined } | { result?: undefined; error: unknown }
);

/** The runs that can go on, oldest first: those that are ready, and those whose approval or wait is due. */
async function readyRuns({ storage }: RunnerCore, agents: readonly AnyAgent[]): Promise<StoredSummary[]> {
  const store = needStore(storage, 'runner.runs');
  const now = Date.now();
  const names = agents.flatMap(({ name, config }) => [name, ...config.formerNames]);
  const idle = isServiceStore(store)
    ? await inStore(() => store.due({ agents: names, now, limit: LIMITS.pageSize, except: [] }))
    : undefined;
  // A session that is busy has someone to read its messages.
  for (const session of idle?.sessions ?? []) await dispatch(storage, session).catch(() => {});
  const isDue = ({ interruptions, waits = [] }: RunSummary): boolean =>
    interruptions.some((it) => hasExpired(it, now)) || waits.some(({ until = Infinity }) => until <= now);
  const due = (await listAll(store, { status: 'interrupted' })).filter(isDue);
  const runs = new Map([...(await listAll(store, { status: 'ready' })), ...due].map((run) => [run.runId, run]));
  return [...runs.values()].filter((run) => names.includes(run.agent));
}

export async function resumeReady(
  core: RunnerCore,
  given: readonly AnyAgent[],
  options: ResumeReadyOptions,
): Promise<ResumedRun[]> {
  const agents = checkAgents(given, 'resumeReady');
  const rules = { context: is.function, concurrency: is.integer(1), signal: RESUME_RULES.signal };
  const { context, concurrency = 8, signal } = checkOptions('resumeReady', options, rules);
  const slots = new Slots(concurrency);

  async function resume(run: StoredSummary): Promise<ResumedRun[]> {
    const { runId } = run;
    try {
      if (signal?.aborted) throw abortError(signal.reason);
      const live = optionsOver(core, { context: await context?.(publicSummary(run)), signal });
      const journal = await openExisting(core.storage, runId);
      // Another poller may have had the run since it was listed. A guardrail's block, for one, must stand.
      if (!mayResume(journal) || journal.view.block) {
        await journal.close();
        return [];
      }
      const execution = new Execution(journal, core.host, live, undefined);
      return [{ runId, result: await drive(execution, agentNamed(agents, run.agent)!, {}, { releasesOnAbort: true }) }];
    } catch (error) {
      return isBusy(error) ? [] : [{ runId, error }];
    }
  }
  return (await Promise.all((await readyRuns(core, agents)).map((run) => slots.use(() => resume(run))))).flat();
}
