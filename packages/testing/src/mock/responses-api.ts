import type { Item, JsonObject, ToolDefinition } from 'turnloop/core';
import { isMessage, textOf } from 'turnloop/internal';
import { deltasOf, type Played } from '../script.ts';
import type { Accepted, MockApi, SocketMemory } from './api.ts';
import { refuse } from './refusal.ts';
import { checkResponsesRequest, type Issued } from './responses-rules.ts';

function envelope(body: JsonObject, { id, items, usage, incomplete, failed, error }: Played): JsonObject {
  return {
    id,
    object: 'response',
    model: body.model,
    background: body.background,
    status: failed ? 'failed' : incomplete ? 'incomplete' : 'completed',
    error: failed ? { code: error?.code ?? 'server_error', message: failed } : null,
    incomplete_details: incomplete ? { reason: incomplete } : null,
    output: items,
    tools: body.tools ?? [],
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedInputTokens ?? 0, cache_write_tokens: usage.cacheWriteTokens },
      output_tokens: usage.outputTokens,
      output_tokens_details: { reasoning_tokens: usage.reasoningTokens ?? 0 },
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
}

function itemEvents(item: Item, output_index: number): JsonObject[] {
  const at = { item_id: item.id, output_index };
  const deltas = isMessage(item)
    ? deltasOf(textOf(item.content)).map((delta) => ({
        type: 'response.output_text.delta',
        ...at,
        content_index: 0,
        delta,
      }))
    : item.type === 'function_call'
      ? [{ type: 'response.function_call_arguments.delta', ...at, delta: item.arguments }]
      : [];
  const begun = isMessage(item) ? { ...item, content: [], status: 'in_progress' } : item;
  return [
    { type: 'response.output_item.added', output_index, item: begun },
    ...deltas,
    { type: 'response.output_item.done', output_index, item },
  ];
}

function frames(body: JsonObject, reply: Played): string[][] {
  const response = envelope(body, reply);
  const groups = [
    [
      {
        type: 'response.created',
        response: { ...response, status: 'in_progress', output: [], error: null, usage: null },
      },
    ],
    ...reply.items.map(itemEvents),
    [{ type: `response.${response.status as string}`, response }],
  ];
  let sequence_number = 0;
  const frame = (event: JsonObject): string =>
    `event: ${event.type as string}\ndata: ${JSON.stringify({ ...event, sequence_number: sequence_number++ })}\n\n`;
  return groups.map((events) => events.map(frame));
}

/** The Responses API, with its stored responses and conversations. */
export class ResponsesApi implements MockApi {
  readonly #issued = new Map<string, Issued>();
  readonly #responses = new Map<unknown, { before: unknown; items: Item[] }>();
  readonly #conversations = new Map<unknown, Item[]>();

  /** Drops stored responses, as a server does in time. */
  forget(): void {
    this.#responses.clear();
  }

  #chain(last: unknown): Item[] {
    const parts: Item[][] = [];
    for (let id = last; id;) {
      const stored =
        this.#responses.get(id) ??
        refuse(`Previous response with id '${id as string}' not found.`, 400, 'previous_response_not_found');
      parts.push(stored.items);
      id = stored.before;
    }
    return parts.reverse().flat();
  }

  accept(body: JsonObject, memory?: SocketMemory): Accepted {
    const input =
      typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : ((body.input ?? []) as Item[]);
    const { conversation, previous_response_id: before } = body;
    const remembered = before && memory?.last?.id === before ? memory.last.history : undefined;
    const earlier = conversation ? (this.#conversations.get(conversation) ?? []) : (remembered ?? this.#chain(before));
    checkResponsesRequest(body, input, earlier, this.#issued);
    return {
      request: {
        instructions: body.instructions as string | undefined,
        input: [...earlier, ...input],
        tools: (body.tools ?? []) as ToolDefinition[],
      },
      commit: ({ id, items }) => {
        let reasoning: string | undefined;
        for (const [index, item] of items.entries()) {
          if (item.type === 'reasoning') reasoning = item.id;
          this.#issued.set(item.id!, {
            item,
            follower: items[index + 1]?.id,
            reasoning: item.type === 'compaction' ? undefined : reasoning,
          });
        }
        if (body.store !== false) this.#responses.set(id, { before, items: [...input, ...items] });
        if (memory) memory.last = { id, history: [...earlier, ...input, ...items] };
        if (conversation) this.#conversations.set(conversation, [...earlier, ...input, ...items]);
      },
      json: (reply) => envelope(body, reply),
      frames: (reply) => frames(body, reply),
    };
  }
}
