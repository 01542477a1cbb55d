import type { Item, JsonObject, ModelRequest, ToolDefinition } from 'turnloop/core';
import { Attached } from 'turnloop/internal';
import type { Dialect } from '../dialects/servers.ts';
import { assemble, toolsEncoder } from '../http/body.ts';
import { standInsFor } from './expired.ts';
import { InputEncoder } from './input.ts';
import { lacksReasoning } from './repair.ts';
import { choiceForWire, toolForWire } from './reserved-names.ts';

/** The least `compact_threshold` in OpenAI's OpenAPI document. */
const MIN_COMPACT_AT = 1_000;
const encodeTools = toolsEncoder<ToolDefinition>(toolForWire);

/** Writes the requests of one model. Each history item and each tool list is encoded once. */
export class ResponsesRequests {
  readonly #dialect: Dialect;
  readonly #fields: JsonObject;
  readonly #inputs = new Attached<readonly Item[], InputEncoder>();

  /** `fields` start every request. With a `type`, the body is a WebSocket's event, whose reply is always a stream. */
  constructor(dialect: Dialect, fields: { type: string | undefined; model: string; background: true | undefined }) {
    this.#dialect = dialect;
    this.#fields = fields;
  }

  /** Leaves out of this history, from now on, what a refusal was about. Gives whether there was any such thing. */
  repair({ input, settings }: ModelRequest, error: unknown): boolean {
    const before = this.#inputs.get(input)?.repairs;
    if (!before) return false;
    const isCut = before.isCut || lacksReasoning(error);
    const added = standInsFor(error, input, before.standIns);
    if (isCut === before.isCut && added.size === 0) return false;
    const standIns = new Map([...before.standIns, ...added]);
    this.#inputs.set(input, new InputEncoder(this.#dialect, settings.store !== false, { isCut, standIns }));
    return true;
  }

  encode(request: ModelRequest): Uint8Array[] {
    const { settings, input, tools, output, compactAt } = request;
    const { verbosity, include } = settings;
    const stored = settings.store !== false;
    const needsReasoning = !stored && this.#dialect.takesEncryptedReasoning;
    const encoder = this.#inputs.get(input) ?? this.#inputs.set(input, new InputEncoder(this.#dialect, stored));
    const format = output && { type: 'json_schema', name: 'output', schema: output.schema, strict: output.strict };
    const { type, model, background } = this.#fields;
    const head = {
      type,
      model,
      background,
      instructions: request.instructions,
      stream: request.stream && !type ? true : undefined,
      store: settings.store,
      include: needsReasoning ? [...new Set([...(include ?? []), 'reasoning.encrypted_content'])] : include,
      temperature: settings.temperature,
      top_p: settings.topP,
      max_output_tokens: settings.maxOutputTokens,
      reasoning: settings.reasoning,
      text: (format ?? verbosity) && { format, verbosity },
      // llama.cpp ignores `text`, but hands fields that it does not know to its Chat Completions API.
      response_format:
        this.#dialect.name === 'llama.cpp' ? output && { type: 'json_schema', json_schema: output } : undefined,
      truncation: settings.truncation,
      prompt_cache_key: settings.promptCacheKey,
      service_tier: settings.serviceTier,
      metadata: settings.metadata,
      context_management: compactAt && [{ type: 'compaction', compact_threshold: Math.max(compactAt, MIN_COMPACT_AT) }],
      parallel_tool_calls: tools.length > 0 ? settings.parallelToolCalls : undefined,
      conversation: request.conversationId,
    };
    const whole = settings.providerOptions ? { ...head, ...settings.providerOptions } : head;
    const tail = {
      tool_choice: tools.length > 0 ? choiceForWire(settings.toolChoice) : undefined,
      previous_response_id: request.previousResponseId,
    };
    return assemble(whole, encodeTools(tools), 'input', encoder.encode(input), tail);
  }
}
