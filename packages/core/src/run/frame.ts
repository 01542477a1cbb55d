import pTimeout from 'p-timeout';
import { untilAborted } from '../abort.ts';
import type { AnyAgent } from '../agent/agent.ts';
import { configError, messageOf, ProviderError, TurnloopError } from '../errors.ts';
import type { EntryBody, Fingerprint, Interruption } from '../journal/entries.ts';
import type { EventSource } from '../journal/events.ts';
import type { Thread } from '../journal/view.ts';
import { copyOf, isThenable, type MaybePromise } from '../json.ts';
import type { Model } from '../model/model.ts';
import { Transcript } from '../model/transcript.ts';
import type { Catalog } from '../tools/catalog.ts';
import type { LocalTool, RunContext, ToolContext } from '../tools/tool.ts';
import type { HeadStart } from './early-start.ts';
import type { Execution } from './execution.ts';
import type { LifecycleName, LifecyclePayload } from './lifecycle.ts';
import { DEFAULT_MAX_TURNS } from './options.ts';

/** What a built-in tool can reach of the loop that calls it. */
export interface CallSite {
  frame: Frame;
  /** Runs a nested agent, or continues it. Gives its output, or `PAUSED`. */
  delegate(agent: AnyAgent, input: string, signal: AbortSignal, maxTurns: number | undefined): Promise<unknown>;
}

/** How long a stopped run waits for a tool to wind down, or for a result that would otherwise be lost. */
export const GRACE_MS = 200;

export const PAUSED: unique symbol = Symbol('paused');

/** One thread of a run, together with the live agent that is working on it. */
export class Frame {
  readonly run: Execution;
  readonly thread: Thread;
  readonly signal: AbortSignal;
  readonly depth: number;
  agent!: AnyAgent;
  ctx!: RunContext;
  source!: EventSource;
  catalog: Catalog | undefined;
  /** Tools that a custom search supplied. */
  discovered!: Map<string, LocalTool>;
  /** Calls that began while their response was still streaming, by the runtime's id. */
  readonly headStarts: Map<string, HeadStart> = new Map();
  /** The final output, when it was produced in this execution. */
  output: { value: unknown } | undefined;
  /** The agent that the thread began with. */
  readonly first: AnyAgent;
  readonly #maxTurns: number | undefined;
  readonly #transcripts = new Map<Model, Transcript>();
  #models: Model[] | undefined;

  constructor(
    run: Execution,
    thread: Thread,
    first: AnyAgent,
    signal: AbortSignal,
    depth: number = 0,
    maxTurns?: number,
  ) {
    this.run = run;
    this.thread = thread;
    this.signal = signal;
    this.depth = depth;
    this.first = first;
    this.#maxTurns = maxTurns;
    this.takeOver();
  }

  /** Finds the live agent for the one that the journal names. */
  takeOver(name: string = this.thread.agent): void {
    const { thread, run } = this;
    this.agent = this.first.find(name);
    const agent = this.agent.name;
    this.ctx = { context: run.options.context, signal: this.signal, runId: run.view.start.runId, agent };
    this.source = thread.id ? { agent, parentCallId: thread.id } : { agent };
    this.catalog = this.agent.toolbox.fixed;
    this.discovered = new Map();
    this.#models = undefined;
  }

  get hasOwnMaxTurns(): boolean {
    return this.#maxTurns !== undefined;
  }

  get maxTurns(): number {
    return this.#maxTurns ?? this.run.view.maxTurns ?? DEFAULT_MAX_TURNS;
  }

  get models(): Model[] {
    if (this.#models) return this.#models;
    const given = this.run.options.model ? [this.run.options.model] : this.agent.config.models;
    if (given.length === 0)
      throw configError(`Agent "${this.agent.name}" has no model. Add .model('gpt-5.5') before .build().`);
    return (this.#models = given.map((model) => this.run.resolveModel(model)));
  }

  async refreshCatalog(): Promise<Catalog> {
    return (this.catalog = this.agent.toolbox.fixed ?? (await this.agent.toolbox.catalogFor(this)));
  }

  /** The transcript for a model, if it has one for the current catalog. */
  transcriptFor(model: Model): Transcript | undefined {
    const known = this.#transcripts.get(model);
    return known?.catalog === this.catalog ? known : undefined;
  }

  async newTranscript(model: Model): Promise<Transcript> {
    const transcript = await Transcript.create(model, this.catalog!, this.run.view.origins);
    this.#transcripts.set(model, transcript);
    return transcript;
  }

  toolContext(callId: string, toolName: string, signal: AbortSignal = this.signal): ToolContext {
    const { context, runId, agent } = this.ctx;
    const progress = (data: unknown): void =>
      this.run.channel?.push({ type: 'tool_progress_event', callId, toolName, data, ...this.source });
    return { context, signal, runId, agent, callId, idempotencyKey: `${runId}:${callId}`, progress };
  }

  record(body: EntryBody): void {
    this.run.journal.record(body, this.thread.id);
  }

  interrupt(fields: Omit<Interruption, 'id' | 'agent'>, fingerprint?: Fingerprint): void {
    const interruption = JSON.parse(
      JSON.stringify({ id: this.run.newId('i'), agent: this.agent.name, ...fields }),
    ) as Interruption;
    this.record({ type: 'interrupted', interruption, fingerprint });
    this.notify('interruption', { interruption });
  }

  notify<Name extends LifecycleName>(name: Name, payload: LifecyclePayload<Name>): void {
    const { lifecycle } = this.run.host;
    if (lifecycle.listenerCount(name) === 0) return;
    lifecycle.emit<LifecycleName>(name, {
      runId: this.ctx.runId,
      agent: this.agent.name,
      parentCallId: this.thread.id,
      ...copyOf(payload),
    });
  }

  /** Calls the application's code. An error there fails the run, which can be resumed. A stopped run waits `graceMs` for it. */
  async ask<T>(what: string, callback: () => MaybePromise<T>, graceMs: number = 0): Promise<T> {
    if (!graceMs) this.signal.throwIfAborted();
    try {
      const answer = callback();
      if (!isThenable(answer)) return answer;
      const racing = untilAborted(answer, this.signal);
      return await (graceMs ? racing.catch(() => pTimeout(answer, { milliseconds: graceMs })) : racing);
    } catch (error) {
      this.signal.throwIfAborted();
      // The cancellation or the limit of another run, which the callback started, says nothing about this one.
      const isAnothers = error instanceof TurnloopError && (error.state?.runId ?? this.ctx.runId) !== this.ctx.runId;
      if (error instanceof ProviderError || (error instanceof TurnloopError && !isAnothers)) throw error;
      throw new TurnloopError('callback_failed', `${what} failed: ${messageOf(error)}`, { cause: error });
    }
  }
}
