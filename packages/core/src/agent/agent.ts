import type { Model } from '../model/model.ts';
import type { Infer, Schema } from '../schema/types.ts';
import { asInputGuardrail, type Guardrail, type InputGuardrail, type TextGuardrail } from '../tools/guardrail.ts';
import { computerTool, type ComputerToolOptions } from '../tools/kinds/computer.ts';
import { customTool, type CustomToolOptions } from '../tools/kinds/custom.ts';
import { functionTool, type FunctionToolOptions } from '../tools/kinds/function.ts';
import { type Connector, type HostedMcpOptions, hostedMcpTool } from '../tools/kinds/hosted-mcp.ts';
import {
  codeInterpreterTool,
  type ContainerOptions,
  type FileSearchOptions,
  fileSearchTool,
  type ImageGenerationOptions,
  imageGenerationTool,
  type WebSearchOptions,
  webSearchTool,
} from '../tools/kinds/hosted.ts';
import { applyPatchTool, type ApplyPatchToolOptions } from '../tools/kinds/patch.ts';
import { shellTool, type ShellToolOptions } from '../tools/kinds/shell.ts';
import { readResultTool } from '../tools/offload.ts';
import type { ContextOf, LocalTool, Tool } from '../tools/tool.ts';
import { configError, TurnloopError } from '../util/errors.ts';
import { checkOptions, is } from '../util/options.ts';
import type { ModelSettings } from '../wire/settings.ts';
import { agentTool, type AgentToolOptions } from './as-tool.ts';
import {
  type AgentConfig,
  checkConfig,
  checkPlugin,
  type CompactionOptions,
  emptyConfig,
  type Instructions,
  type Plugin,
} from './config.ts';
import { HANDOFF_RULES, type HandoffOptions, handoffTool } from './handoff.ts';
import { OutputSchema } from './output-schema.ts';
import { Toolbox } from './toolbox.ts';

/** An agent of any context and output. */
export type AnyAgent = Agent<never, unknown>;

/**
 * A model with its instructions, tools and guardrails. It holds no state, so one agent serves any number of runs.
 *
 * @example
 * const agent = Agent.builder('support').model('gpt-5.5').instructions('Help with orders.').tool(refund).build();
 */
export class Agent<in Context = unknown, out Output = string> {
  declare readonly '~types'?: (context: Context) => Output;
  readonly name: string;
  /** For the runtime. Its shape may change between releases. */
  readonly config: AgentConfig;
  /** For the runtime. Its shape may change between releases. */
  readonly toolbox: Toolbox;
  #team: Map<string, AnyAgent> | undefined;

  /** Starts an agent. Saved runs refer to it by this name. */
  static builder<Context = unknown>(name: string): AgentBuilder<Context, string> {
    return new AgentBuilder(emptyConfig(name));
  }

  /** For the runtime. Agents are made with `Agent.builder(name)`. */
  constructor(config: AgentConfig) {
    if (typeof config !== 'object' || !('handoffs' in config && 'models' in config)) {
      throw configError("Agents are made with a builder: Agent.builder('name').model(…).build().");
    }
    this.name = config.name;
    this.config = config;
    this.toolbox = new Toolbox(config);
  }

  /** This agent as another's tool. It runs in the caller's journal, so its approvals pause the whole run. */
  asTool<S extends Schema, C = Context>(options: AgentToolOptions<S, C> = {}): LocalTool<Context & C> {
    return agentTool(this, options as AgentToolOptions);
  }

  /** An agent holds functions and may hold credentials, so a logged or returned result shows only its name. */
  toJSON(): { name: string } {
    return { name: this.name };
  }

  /** This agent and all that handoffs lead to. */
  get team(): ReadonlyMap<string, AnyAgent> {
    return (this.#team ??= teamOf(this));
  }

  /** The agent with this name, now or formerly, among this one and those that handoffs lead to. */
  find(name: string): AnyAgent {
    const found = memberOf(this.team, name);
    if (found) return found;
    throw new TurnloopError(
      'agent_missing',
      `The run is with the agent "${name}", which "${this.name}" neither is nor hands off to. ` +
        `Resume with the agent that started the run; after a rename, declare .formerNames('${name}').`,
    );
  }
}

export const memberOf = (team: ReadonlyMap<string, AnyAgent>, name: string): AnyAgent | undefined =>
  team.get(name) ?? [...team.values()].find((agent) => agent.config.formerNames.includes(name));

function teamOf(first: AnyAgent): Map<string, AnyAgent> {
  const team = new Map([[first.name, first]]);
  for (const agent of team.values()) {
    for (const other of agent.config.handoffs.map((get) => get() as AnyAgent)) {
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

function checkHandoffTarget(given: unknown): AnyAgent {
  const agent = checkAgent(given, 'A handoff');
  if (!agent.config.script) return agent;
  throw configError(
    `"${agent.name}" is a workflow, which cannot take over a conversation. Use .tool(workflow.asTool()).`,
  );
}

export function checkAgent(agent: unknown, where: string): AnyAgent {
  if (agent instanceof Agent) return agent;
  throw configError(`${where} needs an agent${agent instanceof AgentBuilder ? ': call .build() on the builder' : ''}.`);
}

/** Every method returns a new builder, so one can be the base of many agents. */
export class AgentBuilder<Context = unknown, Output = string> {
  readonly #config: AgentConfig;

  /** Start one with `Agent.builder(name)`. */
  constructor(config: AgentConfig) {
    this.#config = config;
  }

  #with<C = Context, O = Output>(change: Partial<AgentConfig>): AgentBuilder<C, O> {
    return new AgentBuilder({ ...this.#config, ...change });
  }

  #add<C = Context>(...tools: Tool<never>[]): AgentBuilder<C, Output> {
    return this.#with({ tools: [...this.#config.tools, ...(tools as Tool[])] });
  }

  /** The model, and any that take over in turn when a request to the one before fails. */
  model(model: string | Model, ...fallbacks: (string | Model)[]): AgentBuilder<Context, Output> {
    return this.#with({ models: [model, ...fallbacks] });
  }

  /** Text, or a function that is asked before each turn. */
  instructions<C = Context>(instructions: Instructions<C>): AgentBuilder<Context & C, Output> {
    return this.#with({ instructions: instructions as Instructions });
  }

  /** Merged over the settings given so far. */
  modelSettings(settings: ModelSettings): AgentBuilder<Context, Output> {
    return this.#with({ settings: { ...this.#config.settings, ...settings } });
  }

  tool<Tools extends Tool<never>[]>(...tools: Tools): AgentBuilder<Context & ContextOf<Tools>, Output> {
    return this.#add(...tools);
  }

  /** Takes a tool from `functionTool`, or the options to make one. */
  functionTool<S extends Schema, C = Context, Returned = unknown>(
    tool: FunctionToolOptions<S, C, Returned> | LocalTool<C>,
  ): AgentBuilder<Context & C, Output> {
    return this.#add('kind' in tool ? tool : functionTool(tool));
  }

  /** Takes a tool from `customTool`, or the options to make one. */
  customTool<C = Context>(tool: CustomToolOptions<C> | LocalTool<C>): AgentBuilder<Context & C, Output> {
    return this.#add('kind' in tool ? tool : customTool(tool));
  }

  /** Lets the model pass the conversation on. Give a function to name an agent that is defined later. */
  handoff<C = Context, O = Output, S extends Schema = Schema>(
    agent: Agent<C, O> | (() => Agent<C, O>),
    options: HandoffOptions<S, Context & C> = {},
  ): AgentBuilder<Context & C, Output | O> {
    checkOptions('A handoff', options, HANDOFF_RULES);
    let target: AnyAgent | undefined;
    let tools: LocalTool[] | undefined;
    const get = (): AnyAgent => (target ??= checkHandoffTarget(typeof agent === 'function' ? agent() : agent));
    const list = (): LocalTool[] => (tools ??= [handoffTool(get(), options as HandoffOptions)]);
    const group: Tool = { kind: 'group', tools: typeof agent === 'function' ? list : list() };
    return this.#with({ tools: [...this.#config.tools, group], handoffs: [...this.#config.handoffs, get] });
  }

  /** `repairs` is how often the model is shown an answer that does not fit, and asked again. Default 0. */
  outputSchema<S extends Schema>(schema: S, options: { repairs?: number } = {}): AgentBuilder<Context, Infer<S>> {
    const { repairs = 0 } = checkOptions('outputSchema', options, { repairs: is.integer(0, 100) });
    return this.#with({ output: new OutputSchema(schema, this.#config.name, repairs) });
  }

  inputGuardrail<C = Context>(guardrail: InputGuardrail<C> | TextGuardrail<C>): AgentBuilder<Context & C, Output> {
    return this.#with({
      inputGuardrails: [...this.#config.inputGuardrails, asInputGuardrail(guardrail as InputGuardrail)],
    });
  }

  outputGuardrail<C = Context>(guardrail: Guardrail<Output, C>): AgentBuilder<Context & C, Output> {
    return this.#with({ outputGuardrails: [...this.#config.outputGuardrails, guardrail as Guardrail<unknown>] });
  }

  /** Adds a plugin's instructions, tools, guardrails and middleware. */
  use<C = Context>(plugin: Plugin<C>): AgentBuilder<Context & C, Output> {
    const { tools = [], inputGuardrails = [], outputGuardrails = [], middleware = [] } = checkPlugin(plugin as Plugin);
    const config = this.#config;
    return this.#with({
      plugins: [...config.plugins, plugin as Plugin],
      tools: [...config.tools, ...tools],
      inputGuardrails: [...config.inputGuardrails, ...inputGuardrails.map(asInputGuardrail)],
      outputGuardrails: [...config.outputGuardrails, ...outputGuardrails],
      middleware: config.middleware.concat(middleware),
    });
  }

  /** The model sees the start and end of a result of more than `over` characters, and reads the rest with a tool. */
  offload(options: { over: number }): AgentBuilder<Context, Output> {
    return this.#with({ offloadOver: checkOptions('offload', options, { over: is.integer(1) }, ['over']).over });
  }

  /** How a long conversation is shortened. `false` lets a context-length error end the run. */
  compaction(options: CompactionOptions | false): AgentBuilder<Context, Output> {
    return this.#with({ compaction: options });
  }

  /** Earlier names of this agent, so that runs saved before a rename can continue. */
  formerNames(...names: string[]): AgentBuilder<Context, Output> {
    return this.#with({ formerNames: [...this.#config.formerNames, ...names] });
  }

  webSearch(options?: WebSearchOptions): AgentBuilder<Context, Output> {
    return this.#add(webSearchTool(options));
  }

  fileSearch(options: FileSearchOptions): AgentBuilder<Context, Output> {
    return this.#add(fileSearchTool(options));
  }

  codeInterpreter(options?: ContainerOptions): AgentBuilder<Context, Output> {
    return this.#add(codeInterpreterTool(options));
  }

  imageGeneration(options?: ImageGenerationOptions): AgentBuilder<Context, Output> {
    return this.#add(imageGenerationTool(options));
  }

  mcp<C = Context>(options: HostedMcpOptions<C>): AgentBuilder<Context & C, Output> {
    return this.#add(hostedMcpTool(options));
  }

  mcpConnector<C = Context>(
    options: Omit<HostedMcpOptions<C>, 'url'> & { connector: Connector },
  ): AgentBuilder<Context & C, Output> {
    return this.#add(hostedMcpTool(options));
  }

  computerUse<C = Context>(options: ComputerToolOptions<C>): AgentBuilder<Context & C, Output> {
    return this.#add(computerTool(options));
  }

  shell<C = Context>(options: ShellToolOptions<C>): AgentBuilder<Context & C, Output> {
    return this.#add(shellTool(options));
  }

  applyPatch<C = Context>(options: ApplyPatchToolOptions<C>): AgentBuilder<Context & C, Output> {
    return this.#add(applyPatchTool(options));
  }

  /** Checks the whole configuration. An error names what is wrong and how to fix it. */
  build(): Agent<Context, Output> {
    checkConfig(this.#config);
    const { tools, offloadOver } = this.#config;
    return new Agent(offloadOver ? { ...this.#config, tools: [...tools, readResultTool(offloadOver)] } : this.#config);
  }
}
