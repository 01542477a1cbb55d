// One seed's story: a storm of operations and faults in random order, then calm, in which everything must come to rest.
import {
  type AnyAgent,
  type Decision,
  type Entry,
  type Interruption,
  Runner,
  type RunState,
  TurnloopError,
} from 'turnloop/core';
import { actAs, elapsed, OUTSIDE, type Role, sleep } from './clock.ts';
import { receiptOf } from './ledger.ts';
import type { Operation } from './plot.ts';
import { LEASE_MS, Process, type World } from './process.ts';
import { seeded } from './random.ts';
import { buildShop, type Plan } from './shop.ts';

const SESSIONS = ['ann', 'bob'];
/** Longer than a worker's longest wait between two attempts. */
const CALM_MS = 150_000;

/** What a caller may rightly be told when others work on the same runs, and the store or the model fails. */
const EXPECTED_ERRORS = [
  'store_failed',
  'lease_lost',
  'run_busy',
  'aborted',
  'cancelled',
  'provider_error',
  'guardrail_blocked',
  'session_paused',
  'session_moved_on',
  'run_not_found',
  'run_ended',
  'already_decided',
  'too_many_attempts',
  'approval_expired',
];

export class Story {
  readonly #world: World;
  readonly #plans = new Map<string, Plan>();
  readonly #shop: AnyAgent;
  readonly #claim: AnyAgent;
  readonly #tools: readonly string[];
  readonly #processes: Process[] = [];
  /** The latest `error.state` that a caller has kept of each run. */
  readonly #states = new Map<string, RunState>();
  /** When the runs began that a caller still has a state of, or is working on. */
  readonly #inUse = new Set<{ since: number }>();
  #errands = 0;
  #ids = 0;

  constructor(world: World) {
    this.#world = world;
    const { shop, claim } = buildShop(world, this.#plans, (runId, key) => this.#ship(runId, key));
    [this.#shop, this.#claim] = [shop, claim];
    this.#tools = ['pay', ...world.plot.tools];
  }

  #anyProcess(): Process {
    const alive = this.#processes.filter((it) => !it.isDead);
    if (alive.length >= 3) return this.#world.random.pick(alive);
    this.#processes.push(new Process(`p${this.#processes.length}`, this.#world));
    return this.#processes.at(-1)!;
  }

  #expect(error: unknown): void {
    const { ledger } = this.#world;
    if (!(error instanceof TurnloopError)) return ledger.fail('error', String((error as Error)?.stack ?? error));
    ledger.note(`error ${error.code}`, error.message);
    // A question is gone if `reconcile` or the tool's own result came first, and cannot be approved once its run has ended.
    const isTooLate = error.code === 'invalid_decision' && /no pending interruption|run has ended/.test(error.message);
    if (!isTooLate && !EXPECTED_ERRORS.includes(error.code)) ledger.fail('error', `${error.code}: ${error.message}`);
  }

  /** Begins work in some process. Gives whether it succeeded, which is false too if the process died. */
  #attempt(work: (runner: Runner, process: Process) => Promise<unknown>, role: Role = 'caller'): Promise<boolean> {
    const process = this.#anyProcess();
    const working = process.act(role, () => work(process.runner, process));
    const outcome = working.then(
      () => true,
      (error: unknown) => (this.#expect(error), false),
    );
    return Promise.race([outcome, process.death.then(() => false)]);
  }

  /** Something that a person or a service does beside the story, and that must be over before the story ends. */
  #errand(work: () => Promise<unknown>): void {
    this.#errands++;
    void actAs({ owner: OUTSIDE, role: 'caller' }, work)
      .catch((error: unknown) => this.#expect(error))
      .finally(() => this.#errands--);
  }

  /** Like a webhook's sender: it tries until it is acknowledged, and sometimes once more. */
  async #deliver(work: (runner: Runner) => Promise<unknown>): Promise<void> {
    while (!(await this.#attempt(work)) || this.#world.random.chance(0.2)) await sleep(50);
  }

  #ship(runId: string, key: string): void {
    const { random, ledger } = this.#world;
    this.#errand(async () => {
      await sleep(random.pick([1, 20, 200, 700]));
      await this.#deliver(async ({ runs }) => {
        try {
          await runs.signal(runId, key, 'delivered', { id: key });
          ledger.signalAcknowledged(key);
        } catch (error) {
          if (!['run_ended', 'run_not_found'].includes((error as TurnloopError).code)) throw error;
        }
      });
    });
  }

  #newMessage(tools: readonly string[] = this.#tools): { id: string; text: string } {
    const { random } = this.#world;
    const id = `m${++this.#ids}`;
    const several = <T>(most: number, make: () => T): T[] => Array.from({ length: random.between(1, most) }, make);
    this.#plans.set(
      id,
      several(2, () => several(3, () => random.pick(tools))),
    );
    return { id, text: `<${id}>${random.chance(0.06) ? ' abuse' : ''}` };
  }

  /** A signal that sometimes aborts. */
  #impatience(probability: number): AbortSignal {
    const { random, ledger, faults } = this.#world;
    const controller = new AbortController();
    if (faults.includes('abort') && random.chance(probability))
      setTimeout(() => (ledger.note('abort'), controller.abort()), random.between(5, 250));
    return controller.signal;
  }

  /** A call of `run` or `resume` whose caller keeps the state of its error. */
  async #call(work: (runner: Runner) => Promise<unknown>, since: number = Date.now()): Promise<void> {
    const use = { since };
    const returned: string[] = [];
    this.#inUse.add(use);
    await this.#attempt((runner) =>
      actAs({ returned }, () => work(runner)).catch((error: TurnloopError) => {
        if (error.state) this.#world.ledger.checkState(error.state, returned);
        if (error.state) this.#states.set(error.state.runId, error.state);
        throw error;
      }),
    );
    this.#inUse.delete(use);
  }

  #agentNamed(name: string): AnyAgent {
    return name === 'claim' ? this.#claim : this.#shop;
  }

  async #resumeState(state: RunState): Promise<void> {
    const { ledger } = this.#world;
    const [start] = state.entries;
    ledger.note('resume state', state.runId);
    const agent = this.#agentNamed(start!.type === 'run_started' ? start!.agent : '');
    let hasSettled = false;
    await this.#call(async (runner) => {
      try {
        await runner.resume(agent, state, { signal: this.#impatience(0.2) });
        ledger.checkResumed(state);
      } catch (error) {
        const { code, state: next } = error as TurnloopError;
        if (code === 'cancelled' || (code === 'session_moved_on' && next)) ledger.checkResumed(state);
        if (!next && code !== 'session_moved_on') this.#states.set(state.runId, state);
        throw error;
      } finally {
        hasSettled = true;
      }
    }, start!.at);
    if (!hasSettled) this.#states.set(state.runId, state);
  }

  /** A step is held back by any earlier one of its name. As its question says, the person compares their orders. */
  #isFor(order: string, { repeats, callId, reason }: Interruption): boolean {
    if (!repeats || !reason!.includes('same name')) return true;
    const isItsStep = (entry: Entry): boolean => entry.type === 'step_requested' && entry.call === callId;
    const { entries } = [...this.#world.ledger.runs.values()].find((run) => run.entries.some(isItsStep))!;
    const { thread } = entries.find(isItsStep)!;
    const ownOrder = JSON.stringify(entries.filter((it) => it.thread === thread && /_started|_accepted/.test(it.type)));
    return ownOrder.includes(`${order.replace(/\.\w+$/, '')}\\"`);
  }

  /** A person looks the payment up before answering, and sometimes has it made again all the same. */
  #answer(question: Interruption): Decision {
    const { random, ledger } = this.#world;
    const { id, kind, idempotencyKey } = question;
    const effect = ledger.effects.find(({ key }) => key === idempotencyKey);
    const decision: Decision =
      kind === 'unknown_outcome' && effect && this.#isFor(effect.order, question) && random.chance(0.8)
        ? { id, decision: 'respond', output: receiptOf(effect.order) }
        : { id, decision: random.chance(0.75) ? 'approve' : 'reject' };
    ledger.answered(question, decision);
    return decision;
  }

  #startWorker(process: Process): void {
    process.worker ??= process.runner.work([this.#shop, this.#claim], {
      pollMs: 150,
      onError: (error) => this.#expect(error),
      onInterruption: async ({ id }) => {
        await sleep(this.#world.random.between(1, 30));
        this.#world.ledger.announced.add(id);
      },
    });
  }

  #operations(): Record<Operation, () => Promise<unknown>> {
    const { random, ledger } = this.#world;
    const newRunId = (): string => `r${++this.#ids}`;
    const anyRun = async ({ runs }: Runner) =>
      random.pick((await runs.list()).filter(({ status }) => status !== 'completed' && status !== 'cancelled'));
    const start = () => ({
      runId: newRunId(),
      session: random.pick([...SESSIONS, undefined]),
      signal: this.#impatience(0.4),
    });
    return {
      run: () => this.#call((runner) => runner.run(this.#shop, this.#newMessage().text, start())),
      stream: () =>
        this.#call((runner) => Array.fromAsync(runner.runStreamed(this.#shop, this.#newMessage().text, start()))),
      create: () =>
        this.#attempt(({ runs }) => {
          const runId = newRunId();
          return this.#tools.includes('claim') && random.chance(0.5)
            ? runs.create(this.#claim, { order: runId }, { runId })
            : runs.create(this.#shop, this.#newMessage().text, { runId });
        }),
      send: () => {
        const { id, text } = this.#newMessage();
        const [session, mode] = [random.pick(SESSIONS), random.pick(['steer', 'queue', 'interrupt'] as const)];
        ledger.messageSent(id, session, mode);
        return this.#deliver(async ({ runs }) => {
          await runs.send(session, text, { agent: 'shop', id, mode });
          ledger.messageAcknowledged(id);
        });
      },
      decide: () =>
        this.#attempt(async ({ runs }) => {
          const question = random.pick(await runs.pending());
          if (question) await runs.decide(question.runId, [this.#answer(question)]);
        }),
      resume: () =>
        this.#call(async (runner) => {
          const run = await anyRun(runner);
          if (!run) return;
          const decisions = run.interruptions.filter(() => random.chance(0.7)).map((it) => this.#answer(it));
          await runner.resume(this.#agentNamed(run.agent), run.runId, { decisions, signal: this.#impatience(0.3) });
        }),
      retry: async () => {
        const state = random.pick([...this.#states.values()]);
        if (state && this.#states.delete(state.runId)) await this.#resumeState(state);
      },
      // A run that began without a store has a state that is ahead of the store.
      import: async () => {
        const { text } = this.#newMessage(['pay', 'payTraceably', 'read']);
        await new Runner().run(this.#shop, text, { runId: newRunId(), signal: this.#impatience(1) }).then(
          ({ state }) => this.#resumeState(state),
          ({ state }: TurnloopError) => state && this.#resumeState(state),
        );
      },
      cancel: () =>
        this.#attempt(async (runner) => {
          const run = await anyRun(runner);
          if (run) await runner.runs.cancel(run.runId, random.chance(0.5) ? { by: 'a manager' } : {});
        }),
      resumeReady: () => {
        const poll = async (runner: Runner): Promise<void> => {
          // While it fetches a run's context, another poller may take that run.
          const context = (): Promise<void> => sleep(random.pick([1, 100, LEASE_MS]));
          const options = { context, concurrency: random.pick([1, 4]), signal: this.#impatience(0.3) };
          for (const { error } of await runner.resumeReady([this.#shop, this.#claim], options))
            if (error) this.#expect(error);
        };
        return Promise.all([this.#attempt(poll, 'poller'), this.#attempt(poll, 'poller')]);
      },
      work: () => this.#attempt(async (_, process) => this.#startWorker(process), 'worker'),
      drain: () =>
        this.#attempt(async (_, process) => {
          const { worker } = process;
          process.worker = undefined;
          await worker?.stop(this.#world.faults.includes('abort') && random.chance(0.4) ? { graceMs: 10 } : {});
          this.#startWorker(process);
        }, 'worker'),
      // A state brings back a run that the store no longer has, so runs are kept for as long as a caller has one.
      prune: () =>
        this.#attempt(({ runs }) => {
          const kept = [...this.#states.values()].map((state) => state.entries[0]!.at);
          return runs.prune({ before: Math.min(Date.now(), ...kept, ...[...this.#inUse].map((it) => it.since)) });
        }),
    };
  }

  async #storm(): Promise<void> {
    const { plot, ledger } = this.#world;
    const operations = this.#operations();
    for (const { at, operation, seed } of plot.steps) {
      await sleep(at - elapsed());
      ledger.note(operation);
      actAs({ draw: seeded(seed) }, () => this.#errand(operations[operation]));
    }
    await sleep(LEASE_MS * 2);
  }

  /** Whether a worker took the run up last, so that no caller was told of its pause or failure. */
  #isUnwatched(runId: string): boolean {
    return Boolean(this.#world.ledger.runs.get(runId)!.entries.findLast((it) => it.type === 'run_resumed')?.attempt);
  }

  /** With one worker, and a person who answers the questions and ends the failures that someone was told of. */
  async #comeToRest({ runs }: Runner): Promise<void> {
    const { ledger, store } = this.#world;
    for (const deadline = Date.now() + CALM_MS; ; await sleep(300)) {
      const isQuiet = this.#errands === 0;
      const open = (await runs.list({ limit: 1000 })).filter(
        ({ status, interruptions }) => !['completed', 'cancelled'].includes(status) || interruptions.length > 0,
      );
      const unread = new Map<string | undefined, string[]>();
      for (const session of SESSIONS)
        unread.set(
          session,
          (await runs.inbox(session)).map(({ id }) => id),
        );
      const allUnread = [...unread.values()].flat();
      if (isQuiet && this.#errands === 0 && open.length === 0 && allUnread.length === 0) return;

      for (const { runId, session, status, error, interruptions } of open) {
        for (const question of interruptions) {
          if (status === 'interrupted' && this.#isUnwatched(runId) && !ledger.announced.has(question.id)) continue;
          await runs.decide(runId, [this.#answer(question)]).catch((it: unknown) => this.#expect(it));
        }
        if (status !== 'failed') continue;
        const isRetried = this.#isUnwatched(runId) && !['guardrail_blocked', 'too_many_attempts'].includes(error!.code);
        // Messages that came after the run began must go on without anyone's help.
        const own = ledger.runs.get(runId)!.entries.find((it) => it.type === 'run_started')!.messages;
        if (isRetried || unread.get(session)?.some((id) => !own?.includes(id))) continue;
        await runs.cancel(runId);
      }
      if (ledger.violations.length > 0) return;
      if (Date.now() < deadline) continue;
      for (const { runId } of open)
        ledger.fail('stranded', JSON.stringify(await this.#world.clock.during(() => store.get!(runId))));
      return ledger.fail('stranded', `${this.#errands} calls hang; unread: ${allUnread.join()}`);
    }
  }

  async play(): Promise<void> {
    const { ledger, plot } = this.#world;
    await this.#storm();

    this.#world.faults = [];
    ledger.note('calm');
    const office = new Process('office', this.#world);
    await office.act('worker', () => this.#startWorker(office));
    await sleep(LEASE_MS * 4);
    for (const state of Array.from(this.#states.values())) await this.#resumeState(state);
    await office.act('caller', () => this.#comeToRest(office.runner));
    if (ledger.violations.length > 0) return;

    for (const session of SESSIONS) ledger.checkHistory(session, await office.runner.runs.history(session));
    ledger.checkEnd();
    const hadCause =
      plot.faults.length > 0 || ['cancel requested', 'guardrail block'].some((it) => ledger.counts.has(it));
    if (!hadCause && ledger.counts.has('interrupted unknown_outcome'))
      ledger.fail('error', 'an outcome became unknown although nothing failed');
  }
}
