import { configError, TurnloopError } from '../errors.ts';
import type { RunInput } from '../items.ts';
import type { MaybePromise } from '../json.ts';
import type { Model, ModelSettings } from '../model/model.ts';
import type { Schema } from '../schema/schema.ts';
import { agentTool, type AgentToolOptions } from '../tools/agent-tool.ts';
import type { LocalTool, RunContext, Tool } from '../tools/tool.ts';
import { AgentBuilder } from './builder.ts';
import type { Guardrail } from './guardrail.ts';
import type { OutputSchema } from './output-schema.ts';
import type { Plugin } from './plugin.ts';
import { Toolbox } from './toolbox.ts';

export type Instructions<Context = unknown> = string | ((ctx: RunContext<Context>) => MaybePromise<string>);

/** Checks the run's input: its text when it is one text message, and otherwise its items. */
export interface InputGuardrail<Context = unknown> extends Guardrail<RunInput, Context> {
  /** Runs beside the first request instead of before it. Local tools and text still wait for it; hosted tools do not. */
  parallel?: boolean;
}

export interface CompactionOptions {
  /** Compacts once the context reaches this many tokens. Without it, only a context-length error does. */
  threshold?: number;
  /** `'auto'` (the default) compacts on the server where the model can. `'summary'` always asks for a summary. */
  mode?: 'auto' | 'summary';
  /** The model that writes summaries. By default, the agent's own. */
  model?: string | Model;
  /** About how many of the latest items stay word for word beside a summary. Default 6. */
  keepItems?: number;
}

export interface AgentConfig {
  readonly name: string;
  readonly formerNames: readonly string[];
  readonly models: readonly (string | Model)[];
  readonly instructions?: Instructions;
  readonly settings: ModelSettings;
  readonly tools: readonly Tool[];
  readonly plugins: readonly Plugin[];
  readonly handoffs: readonly (() => AnyAgent)[];
  readonly output?: OutputSchema;
  readonly inputGuardrails: readonly InputGuardrail[];
  readonly outputGuardrails: readonly Guardrail<unknown>[];
  readonly compaction: CompactionOptions | false;
}

/** An agent of any context and output. */
export type AnyAgent = Agent<never, unknown>;

export class Agent<in Context = unknown, out Output = string> {
  declare readonly '~types'?: (context: Context) => Output;
  readonly name: string;
  /** For the runtime. Its shape may change between releases. */
  readonly config: AgentConfig;
  /** For the runtime. Its shape may change between releases. */
  readonly toolbox: Toolbox;
  #team: Map<string, AnyAgent> | undefined;

  static builder<Context = unknown>(name: string): AgentBuilder<Context, string> {
    return AgentBuilder.start(name, (config) => new Agent(config));
  }

  private constructor(config: AgentConfig) {
    if (typeof config !== 'object' || !('handoffs' in config && 'models' in config)) {
      throw configError("Agents are made with a builder: Agent.builder('name').model(…).build().");
    }
    this.name = config.name;
    this.config = config;
    this.toolbox = new Toolbox(config);
  }

  /** This agent as another's tool. It runs in the caller's journal, so its approvals pause the whole run. */
  asTool<S extends Schema>(options: AgentToolOptions<S, never> = {}): LocalTool<Context> {
    return agentTool(this, options as AgentToolOptions);
  }

  /** An agent holds functions and may hold credentials, so a logged or returned result shows only its name. */
  toJSON(): { name: string } {
    return { name: this.name };
  }

  /** The agent with this name, now or formerly, among this one and those that handoffs lead to. */
  find(name: string): AnyAgent {
    const team = (this.#team ??= teamOf(this));
    const found = team.get(name) ?? [...team.values()].find((agent) => agent.config.formerNames.includes(name));
    if (found) return found;
    throw new TurnloopError(
      'agent_missing',
      `The run is with the agent "${name}", which "${this.name}" neither is nor hands off to. ` +
        `Resume with the agent that started the run; after a rename, declare .formerNames('${name}').`,
    );
  }
}

function teamOf(first: AnyAgent): Map<string, AnyAgent> {
  const team = new Map([[first.name, first]]);
  for (const agent of team.values()) {
    for (const other of agent.config.handoffs.map((get) => get())) {
      if ((team.get(other.name) ?? other) !== other) {
        throw configError(
          `Two different agents are named "${other.name}". Saved runs refer to agents by name: rename one.`,
        );
      }
      team.set(other.name, other);
    }
  }
  return team;
}

export function checkAgent(agent: unknown, where: string): AnyAgent {
  if (agent instanceof Agent) return agent;
  throw configError(`${where} needs an agent${agent instanceof AgentBuilder ? ': call .build() on the builder' : ''}.`);
}
