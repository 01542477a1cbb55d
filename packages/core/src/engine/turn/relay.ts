import type { ModelEvent, ModelStream } from '../../model/model.ts';
import type { Item } from '../../wire/items.ts';
import type { Channel } from '../channel.ts';
import type { Frame } from '../frame.ts';

/** The reason of a `response_discarded` event whose request is not simply sent again. */
export const INTERRUPTED = 'interrupted';

/** Carries one turn's model events to the caller, and holds them back while a guardrail has yet to pass. */
export class Relay implements ModelStream {
  readonly #frame: Frame;
  readonly #channel: Channel;
  readonly #onItem: (item: Item) => void;
  #held: ModelEvent[] | undefined;
  #sent = false;
  /** The caller was told to expect this response again. */
  #isRetrying = false;
  #textLength = 0;
  #lastDelta = '';

  constructor(frame: Frame, channel: Channel, hold: boolean, onItem: (item: Item) => void) {
    this.#frame = frame;
    this.#channel = channel;
    this.#onItem = onItem;
    this.#held = hold ? [] : undefined;
  }

  push(data: ModelEvent): void {
    if (data.type === 'output_text_delta') this.#textLength += (this.#lastDelta = data.delta).length;
    else if (data.type === 'output_item_done') this.#onItem(data.item);
    if (this.#held) this.#held.push(data);
    else this.#send(data);
  }

  #send(data: ModelEvent): void {
    if (this.#frame.signal.aborted) return;
    this.#sent = data.type !== 'response_discarded';
    const { origin } = this.#frame;
    const type = 'raw_model_stream_event';
    this.#channel.push(origin.parentCallId ? { type, data, ...origin } : { type, data, agent: origin.agent });
  }

  ready(): Promise<void> | undefined {
    return this.#channel.ready();
  }

  release(): void {
    for (const data of this.#held ?? []) this.#send(data);
    this.#held = undefined;
  }

  /** Some servers, and a guardrail's replacement, give text, or its last message, without any deltas. */
  finish(text: string): void {
    const delta = text.endsWith(this.#lastDelta, this.#textLength) ? text.slice(this.#textLength) : '';
    if (delta) this.push({ type: 'output_text_delta', delta });
    this.release();
  }

  discard(reason: string): void {
    if (this.#sent || (this.#isRetrying && reason === INTERRUPTED)) {
      this.#send({ type: 'response_discarded', reason });
      this.#isRetrying = reason !== INTERRUPTED;
    }
    this.#held &&= [];
    this.#textLength = 0;
    this.#lastDelta = '';
  }
}
