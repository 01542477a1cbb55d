import { type Agent, type AnyAgent, checkAgent } from '../agent/agent.ts';
import { configError } from '../errors.ts';
import type { RunInput } from '../items.ts';
import type { Journal } from '../journal/journal.ts';
import { openExisting, openNew, type Storage } from '../journal/open.ts';
import { RunState } from '../journal/state.ts';
import { isSameJson } from '../json.ts';
import { checkOptions, is } from '../options.ts';
import { DEFAULT_LEASE_MS } from '../stores/lease.ts';
import type { Channel } from './channel.ts';
import { drive } from './drive.ts';
import { abortError, Execution, type Host, Slots } from './execution.ts';
import { Lifecycle, LIFECYCLE_NAMES, type LifecycleEvent, type LifecycleName } from './lifecycle.ts';
import {
  isId,
  type LiveOptions,
  type Middleware,
  type OptionsFor,
  RESUME_RULES,
  type ResumeOptions,
  RUN_RULES,
  RUNNER_RULES,
  type RunnerOptions,
  type RunOptions,
  type SharedOptions,
} from './options.ts';
import {
  type ContextOfAgents,
  isBusy,
  readyRuns,
  type ResumedRun,
  type ResumeReadyArguments,
  type ResumeReadyOptions,
} from './ready.ts';
import type { RunResult } from './result.ts';
import { Runs, startFrom } from './runs.ts';
import { StreamedRun } from './streamed-run.ts';

type RunArguments<C, O> = [agent: Agent<C, O>, input: RunInput, ...OptionsFor<NoInfer<C>, RunOptions<NoInfer<C>>>];
type ResumeArguments<C, O> = [
  agent: Agent<C, O>,
  run: RunState | string,
  ...OptionsFor<NoInfer<C>, ResumeOptions<NoInfer<C>>>,
];

const sharedRunners = new WeakMap<typeof Runner, Runner>();

function shared(kind: typeof Runner): Runner {
  if (!sharedRunners.has(kind)) sharedRunners.set(kind, new kind());
  return sharedRunners.get(kind)!;
}

/** Runs agents. The static methods use one runner with no store. */
export class Runner {
  /** Lists, decides, follows, cancels and deletes the runs in the store. */
  readonly runs: Runs;
  readonly #defaults: SharedOptions;
  readonly #storage: Storage;
  readonly #host: Host;

  constructor(options: RunnerOptions = {}) {
    const {
      store,
      leaseMs = DEFAULT_LEASE_MS,
      provider,
      ...defaults
    } = checkOptions('new Runner', options, RUNNER_RULES);
    this.#defaults = defaults;
    this.#storage = { store, leaseMs };
    this.#host = { lifecycle: new Lifecycle(), provider };
    this.runs = new Runs(this.#storage);
  }

  static run<C, O>(...args: RunArguments<C, O>): Promise<RunResult<O, C>> {
    return shared(this).run<C, O>(...args);
  }

  static runStreamed<C, O>(...args: RunArguments<C, O>): StreamedRun<O, C> {
    return shared(this).runStreamed<C, O>(...args);
  }

  static resume<C, O>(...args: ResumeArguments<C, O>): Promise<RunResult<O, C>> {
    return shared(this).resume<C, O>(...args);
  }

  static resumeStreamed<C, O>(...args: ResumeArguments<C, O>): StreamedRun<O, C> {
    return shared(this).resumeStreamed<C, O>(...args);
  }

  /** Runs until the agent answers or an interruption needs a decision. */
  run<C, O>(...[agent, input, options]: RunArguments<C, O>): Promise<RunResult<O, C>> {
    return this.#start(agent, input, options as RunOptions);
  }

  runStreamed<C, O>(...[agent, input, options]: RunArguments<C, O>): StreamedRun<O, C> {
    return new StreamedRun((channel) => this.#start(agent, input, options as RunOptions, channel));
  }

  /** Continues a run that paused, failed, was aborted or crashed. Pass the agent that it started with. */
  resume<C, O>(...[agent, run, options]: ResumeArguments<C, O>): Promise<RunResult<O, C>> {
    return this.#resume(agent, run, options as ResumeOptions);
  }

  resumeStreamed<C, O>(...[agent, run, options]: ResumeArguments<C, O>): StreamedRun<O, C> {
    return new StreamedRun((channel) => this.#resume(agent, run, options as ResumeOptions, channel));
  }

  /** Resumes every stored run of these agents whose decisions are in. Runs that another process has are left to it. */
  async resumeReady<Agents extends readonly AnyAgent[]>(
    agents: Agents,
    ...[options = {}]: ResumeReadyArguments<ContextOfAgents<Agents>>
  ): Promise<ResumedRun[]> {
    checkOptions('resumeReady', { agents }, { agents: is.list }, ['agents']);
    const rules = { context: is.function, concurrency: is.integer(1), signal: RESUME_RULES.signal };
    const { context, concurrency = 8, signal } = checkOptions<ResumeReadyOptions>('resumeReady', options, rules);
    const slots = new Slots(concurrency);
    const ready = await readyRuns(
      this.runs,
      agents.map((agent) => checkAgent(agent, 'resumeReady')),
    );
    const resuming = ready.map(([run, agent]) =>
      slots
        .use(async () => this.#resume(agent, run.runId, { context: await context?.(run), signal }))
        .then(
          (result): ResumedRun[] => [{ runId: run.runId, result }],
          (error: unknown): ResumedRun[] => (isBusy(error) ? [] : [{ runId: run.runId, error }]),
        ),
    );
    return (await Promise.all(resuming)).flat();
  }

  /** Wraps the model requests and tool executions of every later run. Gives a function that removes the wrapping. */
  use(middleware: Middleware): () => void {
    const added = { ...checkOptions('use', middleware, { model: is.function, tool: is.function }) };
    this.#defaults.middleware = [...(this.#defaults.middleware ?? []), added];
    return () => {
      this.#defaults.middleware = this.#defaults.middleware?.filter((other) => other !== added);
    };
  }

  /** Observes every run of this runner. Gives a function that stops the listening. */
  on<Name extends LifecycleName>(name: Name, listener: (event: LifecycleEvent<Name>) => unknown): () => void {
    if (!LIFECYCLE_NAMES.includes(name))
      throw configError(`There is no event "${name}". Use one of: ${LIFECYCLE_NAMES.join(', ')}.`);
    return this.#host.lifecycle.observe(name, listener);
  }

  async #start<C, O>(
    agent: AnyAgent,
    input: RunInput,
    given: RunOptions = {},
    channel?: Channel,
  ): Promise<RunResult<O, C>> {
    checkAgent(agent, 'run');
    if (input instanceof RunState)
      throw configError('run starts a new run. To continue one, use resume(agent, state).');
    const options = this.#withDefaults(checkOptions('run', given, RUN_RULES));
    const start = startFrom(agent.name, input, options);
    // Starting a runId again resumes it. Only limits that differ from the first start's are new.
    const asResume = ({ isNew, view }: Journal): ResumeOptions | undefined =>
      isNew
        ? undefined
        : {
            maxTurns: start.maxTurns === view.start.maxTurns ? undefined : given.maxTurns,
            budget: isSameJson(start.budget, view.start.budget) ? undefined : given.budget,
          };
    return this.#execute(agent, () => openNew(this.#storage, start), options, asResume, channel);
  }

  async #resume<C, O>(
    agent: AnyAgent,
    run: RunState | string,
    given: ResumeOptions = {},
    channel?: Channel,
  ): Promise<RunResult<O, C>> {
    checkAgent(agent, 'resume');
    // Text is only ever an id. Ids often come from a request, which must not be able to smuggle in a forged state.
    if (!(run instanceof RunState) && isId(run)) {
      throw configError('resume needs a run id or a RunState. Load saved text with RunState.fromString(text).');
    }
    const options = this.#withDefaults(checkOptions('resume', given, RESUME_RULES));
    return this.#execute(
      agent,
      () => openExisting(this.#storage, run),
      options,
      () => given,
      channel,
    );
  }

  #withDefaults<Options extends LiveOptions>(given: Options): Options {
    const options = { ...this.#defaults } as Options;
    for (const key in given) if (given[key] !== undefined) options[key] = given[key];
    if (this.#defaults.middleware && given.middleware)
      options.middleware = [...this.#defaults.middleware, ...given.middleware];
    if (this.#defaults.budget && given.budget) options.budget = { ...this.#defaults.budget, ...given.budget };
    return options;
  }

  async #execute<C, O>(
    agent: AnyAgent,
    open: () => Promise<Journal>,
    options: LiveOptions,
    asResume: (journal: Journal) => ResumeOptions | undefined,
    channel: Channel | undefined,
  ): Promise<RunResult<O, C>> {
    if (options.signal?.aborted) throw abortError(options.signal.reason);
    const opening = open().then((journal) => new Execution(journal, this.#host, options, channel));
    const result = opening.then((run) => drive<O, C>(run, agent, asResume(run.journal)));
    if (channel) {
      channel.onAbandoned = () =>
        Promise.allSettled([opening.then((run) => run.stop(abortError('The stream was left.'))), result]);
    }
    return result;
  }
}
