import { configError } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Model, ModelSettings } from '../model/model.ts';
import { checkOptions, is, type Rule, rule, type Rules } from '../options.ts';
import type { Infer, Schema } from '../schema/schema.ts';
import { computerTool, type ComputerToolOptions } from '../tools/computer.ts';
import { customTool, type CustomToolOptions } from '../tools/custom.ts';
import { functionTool, type FunctionToolOptions } from '../tools/function.ts';
import { HANDOFF_RULES, type HandoffOptions, handoffTool } from '../tools/handoff.ts';
import { type Connector, type HostedMcpOptions, hostedMcpTool } from '../tools/hosted-mcp.ts';
import {
  codeInterpreterTool,
  type ContainerOptions,
  type FileSearchOptions,
  fileSearchTool,
  type ImageGenerationOptions,
  imageGenerationTool,
  type WebSearchOptions,
  webSearchTool,
} from '../tools/hosted.ts';
import { applyPatchTool, type ApplyPatchToolOptions } from '../tools/patch.ts';
import { shellTool, type ShellToolOptions } from '../tools/shell.ts';
import type { ContextOf, LocalTool, Tool } from '../tools/tool.ts';
import {
  type Agent,
  type AgentConfig,
  type AnyAgent,
  checkAgent,
  type CompactionOptions,
  type InputGuardrail,
  type Instructions,
} from './agent.ts';
import { checkGuardrail, type Guardrail } from './guardrail.ts';
import { OutputSchema } from './output-schema.ts';
import type { Plugin } from './plugin.ts';

export const isModel: Rule = (it) => {
  if ((typeof it === 'string' && it !== '') || (isObject(it) && typeof it.respond === 'function')) return undefined;
  return isObject(it) && 'doGenerate' in it
    ? 'wrapped: use fromAiSdk(model), from "turnloop/ai-sdk"'
    : 'a model name, or a model such as openaiResponses(…)';
};

function howToMakeTool(given: unknown): string {
  if (Array.isArray(given)) return 'Spread an array: .tool(...tools)';
  if (isObject(given) && 'asTool' in given) return 'For an agent, use .tool(agent.asTool()) or .handoff(agent)';
  return 'Make one by calling a factory, such as functionTool({name, parameters, execute}) or toolSearchTool()';
}

const SETTINGS_RULES: Rules<ModelSettings> = {
  toolChoice: rule('a string or an object', (choice) => typeof choice === 'string' || isObject(choice)),
  parallelToolCalls: is.boolean,
  temperature: is.number,
  topP: is.number,
  maxOutputTokens: is.integer(1),
  reasoning: is.object,
  verbosity: is.oneOf('low', 'medium', 'high'),
  store: is.boolean,
  truncation: is.oneOf('auto', 'disabled'),
  include: is.strings,
  promptCacheKey: is.text,
  serviceTier: is.text,
  metadata: is.object,
  providerOptions: is.object,
};

const COMPACTION_RULES: Rules<CompactionOptions> = {
  threshold: is.integer(1),
  mode: is.oneOf('auto', 'summary'),
  model: isModel,
  keepItems: is.integer(0),
};

/** Every method returns a new builder, so one can be the base of many agents. */
export class AgentBuilder<Context = unknown, Output = string> {
  readonly #config: AgentConfig;
  readonly #create: (config: AgentConfig) => AnyAgent;

  static start<Context>(name: string, create: (config: AgentConfig) => AnyAgent): AgentBuilder<Context, string> {
    const lists = {
      plugins: [],
      formerNames: [],
      models: [],
      tools: [],
      handoffs: [],
      inputGuardrails: [],
      outputGuardrails: [],
    };
    return new AgentBuilder({ name, settings: {}, compaction: {}, ...lists }, create);
  }

  private constructor(config: AgentConfig, create: (config: AgentConfig) => AnyAgent) {
    this.#config = config;
    this.#create = create;
  }

  #with<C = Context, O = Output>(change: Partial<AgentConfig>): AgentBuilder<C, O> {
    return new AgentBuilder({ ...this.#config, ...change }, this.#create);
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
  functionTool<S extends Schema, C = Context>(
    tool: FunctionToolOptions<S, C> | LocalTool<C>,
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
    const get = (): AnyAgent => (target ??= checkAgent(typeof agent === 'function' ? agent() : agent, 'A handoff'));
    const list = (): LocalTool[] => (tools ??= [handoffTool(get(), options as HandoffOptions)]);
    const group: Tool = { kind: 'group', tools: typeof agent === 'function' ? list : list() };
    return this.#with({ tools: [...this.#config.tools, group], handoffs: [...this.#config.handoffs, get] });
  }

  outputSchema<S extends Schema>(schema: S): AgentBuilder<Context, Infer<S>> {
    return this.#with({ output: new OutputSchema(schema, this.#config.name) });
  }

  inputGuardrail<C = Context>(guardrail: InputGuardrail<C>): AgentBuilder<Context & C, Output> {
    return this.#with({ inputGuardrails: [...this.#config.inputGuardrails, guardrail as InputGuardrail] });
  }

  outputGuardrail<C = Context>(guardrail: Guardrail<Output, C>): AgentBuilder<Context & C, Output> {
    return this.#with({ outputGuardrails: [...this.#config.outputGuardrails, guardrail as Guardrail<unknown>] });
  }

  /** Adds a plugin's instructions, tools, guardrails and middleware. */
  use<C = Context>(plugin: Plugin<C>): AgentBuilder<Context & C, Output> {
    const { tools = [], inputGuardrails = [], outputGuardrails = [] } = plugin as Plugin;
    const config = this.#config;
    return this.#with({
      plugins: [...config.plugins, plugin as Plugin],
      tools: [...config.tools, ...tools],
      inputGuardrails: [...config.inputGuardrails, ...inputGuardrails],
      outputGuardrails: [...config.outputGuardrails, ...outputGuardrails],
    });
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

  /** Checks the whole configuration. An error names what is wrong and how to mend it. */
  build(): Agent<Context, Output> {
    const { name, models, instructions, settings, tools, inputGuardrails, outputGuardrails, compaction } = this.#config;
    if (typeof name !== 'string' || name.trim() === '')
      throw configError("An agent needs a name: Agent.builder('support').");
    const where = `Agent "${name}"`;
    const isInstructions = rule('text or a function', (it) => typeof it === 'string' || typeof it === 'function');
    checkOptions(where, { instructions }, { instructions: isInstructions });
    for (const model of models) checkOptions(where, { model: model ?? null }, { model: isModel });
    checkOptions(`modelSettings of agent "${name}"`, settings, SETTINGS_RULES);
    if (compaction !== false) checkOptions(`compaction of agent "${name}"`, compaction, COMPACTION_RULES);
    for (const guardrail of inputGuardrails) checkGuardrail(guardrail, where, true);
    for (const guardrail of outputGuardrails) checkGuardrail(guardrail, where);
    for (const tool of tools) {
      if (!['local', 'hosted', 'group'].includes(tool?.kind))
        throw configError(`${where} was given something that is not a tool. ${howToMakeTool(tool)}.`);
    }
    return this.#create(this.#config) as Agent<Context, Output>;
  }
}
