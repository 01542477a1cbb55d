import type {
  JSONSchema7,
  LanguageModelV4CallOptions,
  LanguageModelV4FunctionTool,
  LanguageModelV4ProviderTool,
  LanguageModelV4ToolChoice,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import type { JsonObject, ModelRequest, ToolChoice, ToolDefinition } from 'turnloop/core';
import { configError, isObject } from 'turnloop/internal';
import type { Profile } from './providers.ts';

/** The interface has no setting for this, so each provider that has one is told in its own words. */
const ONE_CALL_AT_A_TIME = { anthropic: { disableParallelToolUse: true }, openai: { parallelToolCalls: false } };

/** Streaming would otherwise add a field to each of Claude's tools, and reasoning is bound to the tools as they were. */
const SAME_TOOLS_IN_STREAMS = { anthropic: { toolStreaming: false } };

/** `strict` is not passed on: other providers' strict modes refuse schemas that OpenAI's takes. */
const toTool = ({ name, description, parameters }: ToolDefinition): LanguageModelV4FunctionTool => ({
  type: 'function',
  name: name!,
  description: description?.toWellFormed(),
  inputSchema: parameters as JSONSchema7,
});

function toChoice(choice: ToolChoice = 'auto'): LanguageModelV4ToolChoice {
  if (isObject(choice) && choice.name) return { type: 'tool', toolName: choice.name };
  return { type: (isObject(choice) ? choice.mode : choice) as 'auto' | 'none' | 'required' };
}

/** Options are keyed by provider. Fields that are not, which are meant for other kinds of model, are left out. */
function mergeOptions(...layers: (JsonObject | undefined)[]): SharedV4ProviderOptions | undefined {
  const merged = new Map<string, JsonObject>();
  for (const [provider, options] of layers.flatMap((layer) => Object.entries(layer ?? {})))
    if (isObject(options)) merged.set(provider, { ...merged.get(provider), ...options });
  return merged.size > 0 ? (Object.fromEntries(merged) as SharedV4ProviderOptions) : undefined;
}

/** All of a call but its prompt. */
export function callOptions(
  { tools, settings, output }: ModelRequest,
  providerOptions: JsonObject | undefined,
  providerTools: readonly LanguageModelV4ProviderTool[],
  { bindsReasoning }: Profile,
): Omit<LanguageModelV4CallOptions, 'prompt'> {
  const { toolChoice } = settings;
  const allowed = isObject(toolChoice) ? (toolChoice.tools as ToolDefinition[] | undefined) : undefined;
  const names = allowed && new Set(allowed.map((tool) => tool.name));
  const offered = names ? tools.filter((tool) => names.has(tool.name)) : tools;
  const isSerial = offered.length > 0 && settings.parallelToolCalls === false;
  const taken = providerTools.find(({ name }) => tools.some((tool) => tool.name === name));
  if (taken) throw configError(`"${taken.name}" names both a tool of the agent and one in providerTools. Rename one.`);
  const all = [...(names ? [] : providerTools), ...offered.map(toTool)];
  return {
    ...(all.length > 0 && { tools: all, toolChoice: toChoice(toolChoice) }),
    maxOutputTokens: settings.maxOutputTokens,
    temperature: settings.temperature,
    topP: settings.topP,
    reasoning: settings.reasoning?.effort as LanguageModelV4CallOptions['reasoning'],
    responseFormat: output && { type: 'json', name: 'output', schema: output.schema as JSONSchema7 },
    providerOptions: mergeOptions(
      bindsReasoning ? SAME_TOOLS_IN_STREAMS : undefined,
      isSerial ? ONE_CALL_AT_A_TIME : undefined,
      providerOptions,
      settings.providerOptions,
    ),
  };
}

/** Whether the provider itself may call an MCP server, whose tools can have side effects. */
export function mayAct({
  tools = [],
  providerOptions = {},
}: Pick<LanguageModelV4CallOptions, 'tools'> & {
  providerOptions?: Record<string, Record<string, unknown>> | undefined;
}): boolean {
  const hasServers = Object.values(providerOptions).some(
    ({ mcpServers }) => Array.isArray(mcpServers) && mcpServers.length > 0,
  );
  return hasServers || tools.some((tool) => 'id' in tool && /\.mcp/.test(tool.id));
}
