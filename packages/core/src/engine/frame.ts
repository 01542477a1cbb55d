import type { AnyAgent } from '../agent/agent.ts';
import { originOf } from '../journal/events.ts';
import type { Thread } from '../journal/view.ts';
import type { Model } from '../model/model.ts';
import { Transcript } from '../model/transcript.ts';
import type { Catalog } from '../tools/catalog.ts';
import type { Guardrail, InputGuardrail } from '../tools/guardrail.ts';
import type { LocalTool } from '../tools/tool.ts';
import { configError } from '../util/errors.ts';
import type { Item } from '../wire/items.ts';
import type { Execution } from './execution.ts';
import { DEFAULT_MAX_TURNS } from './options.ts';
import { Scope } from './scope.ts';

/** A scope together with the live agent that is working on its thread. */
export class Frame extends Scope {
  /** The agent that the thread began with. */
  readonly first: AnyAgent;
  readonly depth: number;
  readonly isRoot: boolean;
  agent!: AnyAgent;
  catalog: Catalog | undefined;
  /** Tools that a custom search supplied. */
  discovered!: Map<string, LocalTool>;
  /** The input of a workflow's agent, which enters the journal only as its guardrails leave it. */
  unsavedInput: Item[] | undefined;
  /** The final output, when it was produced in this execution. */
  output: { value: unknown } | undefined;
  /** The agent's instructions and tools are recorded, and cannot change. */
  isConfigured = false;
  /** How often in a row the model has been shown a mistake in this execution. */
  corrections = 0;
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
    super(run, thread, signal);
    this.depth = depth;
    this.isRoot = thread.id === undefined;
    this.first = first;
    this.#maxTurns = maxTurns;
    this.takeOver();
  }

  /** Finds the live agent for the one that the journal names. */
  takeOver(name: string = this.thread.agent): void {
    const { thread, run } = this;
    this.agent = this.first.find(name);
    const { name: agent, config, toolbox } = this.agent;
    this.ctx = { context: run.options.context, signal: this.signal, runId: run.journal.runId, agent };
    this.origin = Object.assign(originOf(run.view, thread), { agent });
    this.middleware = run.options.middleware?.concat(config.middleware) ?? config.middleware;
    this.catalog = toolbox.fixed;
    this.discovered = new Map();
    this.corrections = 0;
    this.isConfigured = false;
    this.#models = undefined;
  }

  /** Whoever is at work by now, what comes in must also pass the guardrails of the agent that it was sent to. */
  get inputGuardrails(): readonly InputGuardrail[] {
    const { inputGuardrails } = this.agent.config;
    if (!this.isRoot || (this.first === this.agent && this.run.host.inputGuardrails.length === 0))
      return inputGuardrails;
    const others =
      this.first === this.agent ? [] : this.first.config.inputGuardrails.filter((it) => !inputGuardrails.includes(it));
    return [...this.run.host.inputGuardrails, ...others, ...inputGuardrails];
  }

  get outputGuardrails(): readonly Guardrail<unknown>[] {
    const { outputGuardrails } = this.agent.config;
    return this.isRoot && this.run.host.outputGuardrails.length > 0
      ? [...outputGuardrails, ...this.run.host.outputGuardrails]
      : outputGuardrails;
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

  /** Of these models, the one whose response the provider is still working on, or else another that can fetch it. */
  pendingModel(models: readonly Model[]): Model | undefined {
    const pending = this.thread.pendingResponse;
    const able = pending && models.filter(({ origin }) => origin === pending.origin);
    return able?.find(({ name }) => name === pending!.model) ?? able?.[0];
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
    const transcript = await Transcript.create(model, this.catalog!, this.thread, this.agent.config.offloadOver);
    this.#transcripts.set(model, transcript);
    return transcript;
  }
}
