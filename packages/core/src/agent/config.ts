// What an agent is made of, and the checks on it.
import type { Model } from '../model/model.ts';
import type { RunContext } from '../tools/context.ts';
import { checkGuardrail, type Guardrail, type InputGuardrail, type TextGuardrail } from '../tools/guardrail.ts';
import type { Script, Tool } from '../tools/tool.ts';
import { configError } from '../util/errors.ts';
import { isObject, type MaybePromise } from '../util/json.ts';
import { checkOptions, is, type Rule, rule, type Rules } from '../util/options.ts';
import type { ModelSettings } from '../wire/settings.ts';
import { checkMiddleware, type Middleware } from './middleware.ts';
import type { OutputSchema } from './output-schema.ts';

/** Text, or a function that is asked before each turn. What it gives is saved in the journal. */
export type Instructions<Context = unknown> = string | ((ctx: RunContext<Context>) => MaybePromise<string>);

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
  readonly handoffs: readonly (() => { readonly config: AgentConfig })[];
  readonly output?: OutputSchema;
  readonly inputGuardrails: readonly InputGuardrail[];
  readonly outputGuardrails: readonly Guardrail<unknown>[];
  readonly compaction: CompactionOptions | false;
  readonly middleware: readonly Middleware[];
  /** Results of more characters than this are offloaded. */
  readonly offloadOver?: number;
  /** A workflow has this in place of a model. */
  readonly script?: Script;
}

/** Parts of an agent that belong together, for `builder.use(plugin)`. */
export interface Plugin<Context = unknown> {
  name: string;
  /** They follow the agent's own instructions. */
  instructions?: Instructions<Context>;
  tools?: readonly Tool<Context>[];
  inputGuardrails?: readonly (InputGuardrail<Context> | TextGuardrail<Context>)[];
  outputGuardrails?: readonly Guardrail<unknown, Context>[];
  /** Wraps this agent's requests and tools, inside the runner's middleware. */
  middleware?: Middleware | readonly Middleware[];
}

export const isModel: Rule = rule(
  (it) =>
    isObject(it) && 'doGenerate' in it
      ? 'wrapped: use fromAiSdk(model), from "turnloop/ai-sdk"'
      : 'a model name, or a model such as openaiResponses(…)',
  (it) => is.text(it) || (isObject(it) && typeof it.respond === 'function'),
);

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

const isInstructions = rule('text or a function', (it) => typeof it === 'string' || typeof it === 'function');

export function checkPlugin(plugin: Plugin): Plugin {
  const lists = { tools: is.list, inputGuardrails: is.list, outputGuardrails: is.list };
  const rules: Rules<Plugin> = { name: is.text, instructions: isInstructions, middleware: is.anything, ...lists };
  checkOptions(`Plugin "${plugin?.name}"`, plugin, rules, ['name']);
  for (const middleware of [plugin.middleware ?? []].flat())
    checkMiddleware(`The middleware of plugin "${plugin.name}"`, middleware);
  return plugin;
}

export function checkConfig(config: AgentConfig): void {
  const { name, models, instructions, settings, tools, inputGuardrails, outputGuardrails, compaction } = config;
  if (typeof name !== 'string' || name.trim() === '')
    throw configError("An agent needs a name: Agent.builder('support').");
  const where = `Agent "${name}"`;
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
  const names = config.plugins.map((plugin) => plugin.name);
  const twice = names.find((it, index) => names.indexOf(it) < index);
  if (twice) throw configError(`${where} uses two plugins named "${twice}". Use it once, or rename one.`);
}

export function emptyConfig(name: string): AgentConfig {
  const lists = { formerNames: [], models: [], tools: [], plugins: [], handoffs: [], middleware: [] };
  return { name, settings: {}, compaction: {}, inputGuardrails: [], outputGuardrails: [], ...lists };
}
