import { type Item, type ModelRequest, type ToolChoice, type ToolDefinition, TurnloopError } from 'turnloop/core';
import { isObject, type JsonObject } from 'turnloop/internal';
import { assemble, toolsEncoder } from '../http/body.ts';
import type { ChatTarget } from './dialect.ts';
import { MessageEncoder } from './messages.ts';

const utf8 = new TextEncoder();
const encodeTools = toolsEncoder<ToolDefinition>(({ name, description, parameters, strict }) => ({
  type: 'function',
  function: { name, description, parameters, strict },
}));

function wireChoice(choice: ToolChoice | undefined): unknown {
  if (!isObject(choice)) return choice;
  if (!Array.isArray(choice.tools)) return { type: 'function', function: { name: choice.name } };
  return { type: 'allowed_tools', allowed_tools: { mode: choice.mode, tools: choice.tools.map(wireChoice) } };
}

/** From gpt-5.4 on, this API takes tools only without reasoning, and from 5.6 on it must be told so. */
function effortFor(model: string, { tools, settings }: ModelRequest): string | undefined {
  const effort = settings.reasoning?.effort;
  const [, major = 0, minor = 0] = /^gpt-(\d)(?:\.(\d+))?(?!\d)/.exec(model)?.map((part) => Number(part ?? 0)) ?? [];
  const version = major * 100 + minor;
  if (tools.length === 0 || version < 504) return effort;
  if (effort === undefined || effort === 'none') return version >= 506 ? 'none' : effort;
  throw new TurnloopError(
    'unsupported_feature',
    `The model "${model}" cannot combine tools with reasoning on Chat Completions. ` +
      `Use openaiResponses('${model}'), or set the reasoning effort to "none".`,
  );
}

/** Writes the requests of one model. Each history item and each tool list is encoded once. */
export class ChatRequests {
  readonly #target: ChatTarget;
  readonly #fields: JsonObject | undefined;
  readonly #histories = new WeakMap<readonly Item[], MessageEncoder>();

  /** `fields` go into every request. */
  constructor(target: ChatTarget, fields: JsonObject | undefined) {
    this.#target = target;
    this.#fields = fields;
  }

  #head(request: ModelRequest): JsonObject {
    const { model, dialect } = this.#target;
    const { settings, tools, output, stream } = request;
    const given = { ...this.#fields, ...settings.providerOptions };
    return {
      model,
      stream: stream && true,
      stream_options: stream && { include_usage: true },
      temperature: settings.temperature,
      top_p: settings.topP,
      [dialect === 'openai' ? 'max_completion_tokens' : 'max_tokens']: settings.maxOutputTokens,
      reasoning_effort: 'reasoning_effort' in given ? undefined : effortFor(model, request),
      verbosity: settings.verbosity,
      response_format: output && { type: 'json_schema', json_schema: { name: 'output', ...output } },
      // Not storing is this API's default, and most other servers know neither field.
      store: settings.store || undefined,
      metadata: settings.store ? settings.metadata : undefined,
      prompt_cache_key: settings.promptCacheKey,
      service_tier: settings.serviceTier,
      parallel_tool_calls: tools.length > 0 ? settings.parallelToolCalls : undefined,
      ...given,
    };
  }

  /** `note` is a last message, for this request alone. */
  encode(request: ModelRequest, note: string | undefined): Uint8Array[] {
    const { input, instructions, tools, settings } = request;
    const head = this.#head(request);
    if (!this.#histories.has(input)) this.#histories.set(input, new MessageEncoder(this.#target));
    const history = this.#histories.get(input)!.encode(input);
    const system = instructions ? JSON.stringify({ role: 'system', content: instructions }) : '';
    const before = system && history.length > 0 ? `${system},` : system;
    const after = note ? `,${JSON.stringify({ role: 'user', content: note })}` : '';
    const tail = { tool_choice: tools.length > 0 ? wireChoice(settings.toolChoice) : undefined };
    return assemble(head, encodeTools(tools), 'messages', history, tail).flatMap((part) =>
      part === history ? [utf8.encode(before), history, utf8.encode(after)] : [part],
    );
  }
}
