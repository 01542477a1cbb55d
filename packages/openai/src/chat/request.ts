import {
  type Item,
  type JsonObject,
  type ModelRequest,
  type ToolChoice,
  type ToolDefinition,
  TurnloopError,
} from 'turnloop/core';
import { Attached, isObject } from 'turnloop/internal';
import { assemble, toJson, toolsEncoder } from '../http/body.ts';
import type { ChatTarget } from './target.ts';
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

function effortFor({ model, facts: { chatTools } }: ChatTarget, { tools, settings }: ModelRequest): string | undefined {
  const effort = settings.reasoning?.effort;
  if (tools.length === 0 || chatTools === 'always') return effort;
  if (chatTools !== 'never' && (effort ?? 'none') === 'none') return chatTools === 'with effort none' ? 'none' : effort;
  const other = chatTools === 'never' ? '' : ', or set the reasoning effort to "none"';
  throw new TurnloopError(
    'unsupported_feature',
    `The model "${model}" cannot combine tools with reasoning on Chat Completions. Use openaiResponses('${model}')${other}.`,
  );
}

/** Writes the requests of one model. Each history item and each tool list is encoded once. */
export class ChatRequests {
  readonly #target: ChatTarget;
  readonly #fields: JsonObject | undefined;
  readonly #histories = new Attached<readonly Item[], MessageEncoder>();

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
      [dialect.tokenLimitField]: settings.maxOutputTokens,
      reasoning_effort: 'reasoning_effort' in given ? undefined : effortFor(this.#target, request),
      verbosity: settings.verbosity,
      response_format:
        output &&
        (dialect.hasJsonModeOnly
          ? { type: 'json_object' }
          : { type: 'json_schema', json_schema: { name: 'output', ...output } }),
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
    const encoder = this.#histories.get(input) ?? this.#histories.set(input, new MessageEncoder(this.#target));
    const history = encoder.encode(input);
    const system = instructions ? toJson({ role: 'system', content: instructions }) : '';
    const before = system && history.length > 0 ? `${system},` : system;
    const after = note ? `,${toJson({ role: 'user', content: note })}` : '';
    const tail = { tool_choice: tools.length > 0 ? wireChoice(settings.toolChoice) : undefined };
    return assemble(head, encodeTools(tools), 'messages', history, tail).flatMap((part) =>
      part === history ? [utf8.encode(before), history, utf8.encode(after)] : [part],
    );
  }
}
