import { type Agent, type AnyAgent, checkAgent } from '../agent/agent.ts';
import { checkMiddleware, type Middleware } from '../agent/middleware.ts';
import type { Channel } from '../engine/channel.ts';
import { abortError, Execution, type Host } from '../engine/execution.ts';
import { Lifecycle, LIFECYCLE_NAMES, type LifecycleEvent, type LifecycleName } from '../engine/lifecycle.ts';
import type { LiveOptions } from '../engine/options.ts';
import { RunState } from '../journal/state.ts';
import type { Journal } from '../store/journal.ts';
import { DEFAULT_LEASE_MS, STORE_GRACE_MS } from '../store/lease.ts';
import { openExisting, openNew } from '../store/open.ts';
import { RecentSessions } from '../store/recent-sessions.ts';
import { asInputGuardrail, checkGuardrail, type Guardrail, type InputGuardrail } from '../tools/guardrail.ts';
import { configError } from '../util/errors.ts';
import { isSameJson } from '../util/json.ts';
import { checkOptions, is, isId } from '../util/options.ts';
import { withGrace } from '../util/time.ts';
import type { RunInput } from '../wire/items.ts';
import type { NotWorkflow } from '../workflow/flow.ts';
import { Workflow } from '../workflow/workflow.ts';
import { checkAgents, optionsOver, type RunnerCore, withTeams } from './core.ts';
import { drive } from './drive.ts';
import {
  type OptionsFor,
  RESUME_RULES,
  type ResumeOptions,
  RUN_RULES,
  RUNNER_RULES,
  type RunnerOptions,
  type RunOptions,
} from './options.ts';
import { type BlockedRun, checkRuns } from './preflight.ts';
import {
  type ContextOfAgents,
  type ContextOption,
  type OptionsWithContext,
  type ResumedRun,
  resumeReady,
  type ResumeReadyOptions,
} from './ready.ts';
import type { RunResult } from './result.ts';
import { Runs } from './runs.ts';
import { startFrom } from './start.ts';
import { StreamedRun } from './streamed-run.ts';
import { type RunWorker, startWorker, type WorkOptions } from './worker.ts';

export type RunArguments<C, O> = [
  agent: Agent<C, O> & NotWorkflow,
  input: RunInput,
  ...OptionsFor<NoInfer<C>, RunOptions<NoInfer<C>>>,
];
export type WorkflowArguments<C, O, I> = [
  workflow: Workflow<I, O, C>,
  input: NoInfer<I>,
  ...OptionsFor<NoInfer<C>, RunOptions<NoInfer<C>>>,
];
export type ResumeArguments<C, O> = [
  agent: Agent<C, O>,
  run: RunState | string,
  ...OptionsFor<NoInfer<C>, ResumeOptions<NoInfer<C>>>,
];

type StartArguments = [agent: AnyAgent, input: unknown, options?: unknown];

const sharedRunners = new WeakMap<typeof Runner, Runner>();
const cores = new WeakMap<Runner, RunnerCore>();

function shared(kind: typeof Runner): Runner {
  if (!sharedRunners.has(kind)) sharedRunners.set(kind, new kind());
  return sharedRunners.get(kind)!;
}

/** For Temporal's worker and client. */
export const coreOf = (runner: Runner): RunnerCore => cores.get(runner)!;

/**
 * Runs agents and workflows. The static methods use one runner with no store.
 *
 * @example
 * const runner = new Runner({ store: sqliteStore('runs.db') });
 * const result = await runner.run(agent, 'Refund order 17.', { session: 'chat-1' });
 */
export class Runner {
  /** Lists, decides, follows, cancels and deletes the runs in the store, and sends them messages and signals. */
  readonly runs: Runs;
  readonly #core: RunnerCore;

  constructor(options: RunnerOptions = {}) {
    const {
      store,
      leaseMs = DEFAULT_LEASE_MS,
      provider,
      prices,
      inputGuardrails = [],
      outputGuardrails = [],
      ...defaults
    } = checkOptions('new Runner', options, RUNNER_RULES);
    const host: Host = {
      lifecycle: new Lifecycle(),
      provider,
      prices,
      inputGuardrails: inputGuardrails.map((it) =>
        checkGuardrail(asInputGuardrail(it as InputGuardrail), 'the runner', true),
      ),
      outputGuardrails: outputGuardrails.map((it) => checkGuardrail(it as Guardrail<unknown>, 'the runner')),
    };
    this.#core = { storage: { store, leaseMs, recent: new RecentSessions() }, host, defaults };
    this.runs = new Runs(this.#core.storage);
    cores.set(this, this.#core);
  }

  static run<C, O, I>(...args: WorkflowArguments<C, O, I>): Promise<RunResult<O, C>>;
  static run<C, O>(...args: RunArguments<C, O>): Promise<RunResult<O, C>>;
  static run<C, O>(...args: StartArguments): Promise<RunResult<O, C>> {
    return shared(this).run(...(args as unknown as RunArguments<C, O>));
  }

  static runStreamed<C, O, I>(...args: WorkflowArguments<C, O, I>): StreamedRun<O, C>;
  static runStreamed<C, O>(...args: RunArguments<C, O>): StreamedRun<O, C>;
  static runStreamed<C, O>(...args: StartArguments): StreamedRun<O, C> {
    return shared(this).runStreamed(...(args as unknown as RunArguments<C, O>));
  }

  static resume<C, O>(...args: ResumeArguments<C, O>): Promise<RunResult<O, C>> {
    return shared(this).resume<C, O>(...args);
  }

  static resumeStreamed<C, O>(...args: ResumeArguments<C, O>): StreamedRun<O, C> {
    return shared(this).resumeStreamed<C, O>(...args);
  }

  /** Runs until the agent answers, or must wait for a decision, a signal or a time. */
  run<C, O, I>(...args: WorkflowArguments<C, O, I>): Promise<RunResult<O, C>>;
  run<C, O>(...args: RunArguments<C, O>): Promise<RunResult<O, C>>;
  run<C, O>(...[agent, input, options]: StartArguments): Promise<RunResult<O, C>> {
    return this.#start(agent, input, options as RunOptions);
  }

  runStreamed<C, O, I>(...args: WorkflowArguments<C, O, I>): StreamedRun<O, C>;
  runStreamed<C, O>(...args: RunArguments<C, O>): StreamedRun<O, C>;
  runStreamed<C, O>(...[agent, input, options]: StartArguments): StreamedRun<O, C> {
    return new StreamedRun(agent, (channel) => this.#start(agent, input, options as RunOptions, channel));
  }

  /** Continues a run that paused, failed, was aborted or crashed. Pass the agent that it started with. */
  resume<C, O>(...[agent, run, options]: ResumeArguments<C, O>): Promise<RunResult<O, C>> {
    return this.#resume(agent, run, options as ResumeOptions);
  }

  resumeStreamed<C, O>(...[agent, run, options]: ResumeArguments<C, O>): StreamedRun<O, C> {
    return new StreamedRun(agent, (channel) => this.#resume(agent, run, options as ResumeOptions, channel));
  }

  /** Resumes, once, every stored run of these agents that is ready or due. Runs that another process has are left to it. */
  resumeReady<Agents extends readonly AnyAgent[]>(
    agents: Agents,
    ...[options]: OptionsWithContext<ContextOfAgents<Agents>, Omit<ResumeReadyOptions, 'context'>>
  ): Promise<ResumedRun[]> {
    return resumeReady(this.#core, agents, options ?? {});
  }

  /**
   * Keeps advancing the stored runs of these agents: those that are ready, due or crashed. It returns at once.
   *
   * @example
   * const worker = runner.work([support], { onInterruption: (question, run) => tellManager(run, question) });
   * process.on('SIGTERM', () => worker.stop());
   */
  work<Agents extends readonly AnyAgent[]>(
    agents: Agents,
    ...[options]: OptionsWithContext<ContextOfAgents<Agents>, Omit<WorkOptions, 'context'>>
  ): RunWorker {
    return startWorker(this.#core, agents, options ?? {});
  }

  /** Lists the unfinished runs that these agents could not resume, and why. It changes nothing. */
  async check(agents: readonly AnyAgent[], options: ContextOption<unknown> = {}): Promise<BlockedRun[]> {
    const { context } = checkOptions('runner.check', options, { context: is.function });
    return checkRuns(this.#core, withTeams(checkAgents(agents, 'runner.check')), context);
  }

  /** Wraps the model requests and tool executions of every later run. Gives a function that removes the wrapping. */
  use(middleware: Middleware): () => void {
    const { defaults } = this.#core;
    const added = { ...checkMiddleware('use', middleware) };
    defaults.middleware = [...(defaults.middleware ?? []), added];
    return () => {
      defaults.middleware = defaults.middleware?.filter((other) => other !== added);
    };
  }

  /** Observes every run of this runner. Gives a function that stops the listening. */
  on<Name extends LifecycleName>(name: Name, listener: (event: LifecycleEvent<Name>) => unknown): () => void {
    if (!LIFECYCLE_NAMES.includes(name))
      throw configError(`There is no event "${name}". Use one of: ${LIFECYCLE_NAMES.join(', ')}.`);
    return this.#core.host.lifecycle.observe(name, listener);
  }

  async #start<C, O>(
    agent: AnyAgent,
    input: unknown,
    given: RunOptions = {},
    channel?: Channel,
  ): Promise<RunResult<O, C>> {
    checkAgent(agent, 'run');
    if (input instanceof RunState)
      throw configError('run starts a new run. To continue one, use resume(agent, state).');
    const options = optionsOver(this.#core, checkOptions('run', given, RUN_RULES));
    const start = startFrom(agent, input, options);
    const open = (): Promise<Journal> => openNew(this.#core.storage, start);
    // Starting a runId again resumes it. Only limits that differ from the first start's are new.
    const asResume = ({ isNew, view }: Journal): ResumeOptions | undefined =>
      isNew
        ? undefined
        : {
            maxTurns: start.maxTurns === view.start.maxTurns ? undefined : given.maxTurns,
            budget: isSameJson(start.budget, view.start.budget) ? undefined : given.budget,
          };
    return this.#execute(
      agent,
      agent instanceof Workflow ? () => agent.checkInput(start.input).then(open) : open,
      options,
      asResume,
      channel,
    );
  }

  async #resume<C, O>(
    agent: AnyAgent,
    run: RunState | string,
    given: ResumeOptions = {},
    channel?: Channel,
  ): Promise<RunResult<O, C>> {
    checkAgent(agent, 'resume');
    // Text is only ever an id. Ids often come from a request, which must not be able to smuggle in a forged state.
    if (!(run instanceof RunState) && !isId(run))
      throw configError('resume needs a run id or a RunState. Load saved text with RunState.fromString(text).');
    const options = optionsOver(this.#core, checkOptions('resume', given, RESUME_RULES));
    return this.#execute(
      agent,
      () => openExisting(this.#core.storage, run),
      options,
      () => given,
      channel,
    );
  }

  #execute<C, O>(
    agent: AnyAgent,
    open: () => Promise<Journal>,
    options: LiveOptions,
    asResume: (journal: Journal) => ResumeOptions | undefined,
    channel: Channel | undefined,
  ): Promise<RunResult<O, C>> {
    const { signal } = options;
    if (signal?.aborted) throw abortError(signal.reason);
    const opening = signal && this.#core.storage.store ? unlessAborted(open(), signal) : open();
    let run: Execution;
    const result = opening.then((journal) => {
      run = new Execution(journal, this.#core.host, options, channel);
      return drive<O, C>(run, agent, asResume(journal));
    });
    channel?.whenAbandoned(() =>
      Promise.allSettled([opening.then(() => run.stop(abortError('The stream was left.'))), result]),
    );
    return result;
  }
}

/** A store that hangs must not defeat an abort. If it does answer later, the lease is given back. */
function unlessAborted(opening: Promise<Journal>, signal: AbortSignal): Promise<Journal> {
  return withGrace(opening, signal, STORE_GRACE_MS).catch((error: unknown) => {
    if (error !== signal.reason || !signal.aborted) throw error;
    opening.then((journal) => journal.close()).catch(() => {});
    throw abortError(signal.reason);
  });
}
