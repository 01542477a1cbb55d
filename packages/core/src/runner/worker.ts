import type { AnyAgent } from '../agent/agent.ts';
import type { Interruption } from '../journal/entries.ts';
import { ANY_KEY, onPost } from '../store/inbox.ts';
import { STORE_GRACE_MS } from '../store/lease.ts';
import { needStore } from '../store/open.ts';
import {
  type DueWork,
  inStore,
  leaseKeyOf,
  needServiceStore,
  type RunSummary,
  type ServiceStore,
  type StoredSummary,
} from '../store/store.ts';
import { publicSummary } from '../store/summary.ts';
import { isDuration } from '../tools/kinds/wait.ts';
import { untilAborted, WatchedController } from '../util/abort.ts';
import { configError, hasCode, TurnloopError } from '../util/errors.ts';
import type { MaybePromise } from '../util/json.ts';
import { LIMITS } from '../util/limits.ts';
import { checkOptions, is, type Rules } from '../util/options.ts';
import { MAX_DELAY_MS, nextTask, sleep, withGrace } from '../util/time.ts';
import { type AttemptOptions, attemptRun } from './attempt.ts';
import { agentNamed, checkAgents, type RunnerCore, withTeams } from './core.ts';
import { dispatch } from './posting.ts';
import { DEFAULT_MAX_ATTEMPTS, INFRASTRUCTURE_FAILURES } from './retries.ts';
import { checkSchedules, followSchedule, type Schedule } from './schedules.ts';
import { createRun } from './start.ts';

export interface WorkOptions<Context = unknown> {
  /** Gives each run its context. Keep what it needs, such as a tenant's id, in the run's `metadata`. */
  context?: (run: RunSummary) => MaybePromise<Context>;
  /** How many runs go on at once. Default 8. */
  concurrency?: number;
  /** After this many attempts with no new response or outcome, a run stays `failed`. Default 10. */
  maxAttempts?: number;
  /** The wait between looks at the store. Default 200. */
  pollMs?: number;
  schedules?: readonly Schedule[];
  /** Called at least once for each interruption of the runs that this worker drives. If it throws, it is called again, by that run or the session's next. */
  onInterruption?: (interruption: Interruption, run: RunSummary) => unknown;
  /** Told of each failure, with its run if it has one. By default they are logged. */
  onError?: (error: unknown, run: RunSummary | undefined) => unknown;
}

/** What `runner.work` gives. */
export interface RunWorker {
  /**
   * Starts nothing new, lets started tools finish, and leaves its runs `ready` for the next worker. A tool that is
   * still running after `graceMs` (default 30,000) is aborted, and its outcome is unknown.
   */
  stop(options?: { graceMs?: number }): Promise<void>;
}

const RULES: Rules<WorkOptions> = {
  context: is.function,
  concurrency: is.integer(1),
  maxAttempts: is.integer(1),
  pollMs: is.integer(1, 3_600_000),
  schedules: is.list,
  onInterruption: is.function,
  onError: is.function,
};

/** How long a run that this worker cannot open is left alone, as when its key or its format is unknown here. */
const UNREADABLE_MS = 60_000;

class PollingWorker {
  readonly #core: RunnerCore;
  readonly #store: ServiceStore;
  readonly #agents: AnyAgent[];
  readonly #options: WorkOptions;
  readonly #draining = new WatchedController();
  readonly #aborting = new AbortController();
  /** By lease key: the work in hand, and until when other work is passed over. */
  readonly #active = new Map<string, Promise<void>>();
  readonly #passedOver = new Map<string, number>();
  readonly #loops: Promise<unknown>;
  #alarm = new AbortController();

  constructor(core: RunnerCore, store: ServiceStore, agents: AnyAgent[], options: WorkOptions) {
    this.#core = core;
    this.#store = store;
    this.#agents = agents;
    this.#options = options;
    const { signal } = this.#draining;
    const report = (error: unknown): void => this.#report(error, undefined);
    const schedules = (options.schedules ?? []).map((schedule) => {
      const { agent, input, metadata } = schedule;
      const named = typeof agent === 'string' ? agentNamed(agents, agent)! : agent;
      return followSchedule(
        schedule,
        signal,
        (runId) => createRun(core.storage, named, input, { runId, metadata }),
        report,
      ).catch(report);
    });
    this.#loops = Promise.all([this.#poll(), ...schedules]);
  }

  #report(error: unknown, run: StoredSummary | undefined): void {
    const log = (it: unknown): void =>
      console.error(
        `turnloop's worker${run ? `, in run ${JSON.stringify(run.runId)}` : ''}:`,
        it instanceof TurnloopError ? `${it.code}: ${it.message}` : it,
      );
    const { onError = log } = this.#options;
    (async () => onError(error, run && publicSummary(run)))().catch(log);
  }

  async #poll(): Promise<void> {
    const { concurrency = 8, pollMs = 200 } = this.#options;
    const agents = this.#agents.flatMap(({ name, config }) => [name, ...config.formerNames]);
    const stopListening = onPost(this.#store, ANY_KEY, () => this.#alarm.abort());
    for (let failures = 0; !this.#draining.signal.aborted;) {
      this.#alarm = new AbortController();
      const limit = Math.min(concurrency - this.#active.size, LIMITS.pageSize);
      const now = Date.now();
      for (const [key, until] of this.#passedOver) if (until <= now) this.#passedOver.delete(key);
      try {
        const except = [...this.#active.keys(), ...this.#passedOver.keys()];
        if (limit > 0)
          this.#takeUp(
            await untilAborted(
              inStore(() => this.#store.due({ agents, now, limit, except })),
              this.#draining.signal,
            ),
          );
        failures = 0;
      } catch (error) {
        if (this.#draining.signal.aborted) break;
        this.#report(error, undefined);
        await sleep(Math.min(pollMs * 2 ** failures++, 5_000), this.#draining.signal);
      }
      await sleep(pollMs, this.#alarm.signal);
      await nextTask();
    }
    stopListening();
  }

  #takeUp({ runs, sessions }: DueWork): void {
    const { context, maxAttempts = DEFAULT_MAX_ATTEMPTS, onInterruption } = this.#options;
    const options: AttemptOptions = {
      agents: this.#agents,
      context,
      maxAttempts,
      signal: this.#aborting.signal,
      drain: this.#draining.signal,
      onInterruption,
      onError: (error, run) => this.#report(error, run),
    };
    for (const listed of runs) {
      this.#begin(leaseKeyOf(listed), listed, async () => {
        // Each run has its own signal, since a shared one would warn of too many listeners.
        const { run, wasDue, error } = await attemptRun(this.#core, listed.runId, {
          ...options,
          signal: AbortSignal.any([options.signal]),
        });
        if (error && !hasCode(error, 'cancelled', 'aborted')) this.#report(error, run);
        return wasDue && !hasCode(error, 'store_failed');
      });
    }
    for (const session of sessions)
      this.#begin(leaseKeyOf({ session }), undefined, async () => Boolean(await dispatch(this.#core.storage, session)));
  }

  /** Work that gives false got nowhere, and is passed over for a poll so that the worker cannot spin on it. */
  #begin(key: string, run: StoredSummary | undefined, work: () => Promise<boolean>): void {
    if (this.#active.has(key) || this.#draining.signal.aborted) return;
    const pollMs = this.#options.pollMs ?? 200;
    const restFor = (error: unknown): number => {
      if (hasCode(error, 'run_busy', 'run_not_found')) return pollMs;
      this.#report(error, run);
      return hasCode(error, ...INFRASTRUCTURE_FAILURES) ? Math.max(pollMs, 1_000) : UNREADABLE_MS;
    };
    const done = work()
      .then((hasProgressed) => (hasProgressed ? 0 : pollMs), restFor)
      .then((ms) => {
        if (ms > 0) this.#passedOver.set(key, Date.now() + ms);
        this.#active.delete(key);
        this.#alarm.abort();
      });
    this.#active.set(key, done);
  }

  async stop(options: { graceMs?: number } = {}): Promise<void> {
    // It may be given straight to `process.on`, which passes a signal's name.
    const { graceMs = 30_000 } =
      typeof options === 'string' ? {} : checkOptions('stop', options, { graceMs: isDuration });
    this.#draining.abort();
    this.#alarm.abort();
    const timer = setTimeout(() => this.#aborting.abort(), Math.min(graceMs, MAX_DELAY_MS));
    await withGrace(
      Promise.all([this.#loops, ...this.#active.values()]),
      this.#aborting.signal,
      STORE_GRACE_MS * 5,
    ).catch(() => {});
    clearTimeout(timer);
  }
}

export function startWorker(core: RunnerCore, given: readonly AnyAgent[], options: WorkOptions): RunWorker {
  const agents = withTeams(checkAgents(given, 'runner.work'));
  if (agents.length === 0) throw configError('runner.work needs at least one agent or workflow.');
  checkOptions('runner.work', options, RULES);
  const store = needServiceStore(needStore(core.storage, 'runner.work'), 'runner.work');
  checkSchedules(options.schedules ?? [], agents);
  const worker = new PollingWorker(core, store, agents, options);
  return { stop: (stopOptions) => worker.stop(stopOptions) };
}
