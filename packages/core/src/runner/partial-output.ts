import type { AnyAgent } from '../agent/agent.ts';
import { afterReasoning } from '../agent/output-schema.ts';
import type { Selector } from '../engine/channel.ts';
import type { JsonObject } from '../util/json.ts';

/** An output of which any part may be missing or cut short. */
export type PartialOutput<T> = T extends readonly (infer Element)[]
  ? PartialOutput<Element>[]
  : T extends Date
    ? string
    : T extends string
      ? string
      : T extends object
        ? { [K in keyof T]?: PartialOutput<T[K]> }
        : T;

/** The text of the answer so far, and whose it is. */
export interface GrowingAnswer {
  agent: string;
  text: string;
}

/** A long answer is read again only when it has grown by this part, so that reading it all stays linear. */
const GROWTH = 1 / 200;

export function answerSelector(): Selector<GrowingAnswer> {
  let text = '';
  let given = 0;
  return (event) => {
    if (event.parentCallId !== undefined) return undefined;
    const data = event.type === 'raw_model_stream_event' ? event.data : undefined;
    if (data?.type === 'output_text_delta') {
      text += data.delta;
      if (text.length - given < text.length * GROWTH) return undefined;
      given = text.length;
      return { agent: event.agent, text };
    }
    const isOver = data
      ? ['response_started', 'response_discarded', 'output_item_done'].includes(data.type)
      : 'name' in event && event.name === 'message_output_created';
    if (!isOver) return undefined;
    const rest = text.length > given && data?.type !== 'response_discarded' ? { agent: event.agent, text } : undefined;
    [text, given] = ['', 0];
    return rest;
  };
}

export async function* partialOutputs(first: AnyAgent, answers: AsyncIterable<GrowingAnswer>): AsyncGenerator {
  const { parse, Allow } = await import('partial-json');
  let last: string | undefined;
  for await (const { agent, text } of answers) {
    const schema = first.find(agent).config.output;
    const json = afterReasoning(text)
      .replace(/^[^{]*/, '')
      .replace(/\n`{1,3}$/, '');
    if (!schema || json === '') continue;
    let value: unknown;
    try {
      // A number is left out until it is whole, since its first digits are another number.
      value = parse(json, Allow.STR | Allow.COLLECTION);
    } catch {
      continue;
    }
    value = await schema.readPartial(value as JsonObject);
    const now = JSON.stringify(value);
    if (now !== undefined && now !== last) yield value;
    last = now;
  }
}
