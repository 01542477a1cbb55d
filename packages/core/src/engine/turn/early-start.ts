import type { Emulation } from '../../model/emulation.ts';
import { LIMITS } from '../../util/limits.ts';
import { isCall, keyOfCall, kindOf } from '../../wire/calls.ts';
import type { Item } from '../../wire/items.ts';
import { type HeadStarts, isOrderedCall } from '../calls/batch.ts';
import { type HeadStart, startEarly } from '../calls/pipeline.ts';
import type { Frame } from '../frame.ts';
import type { CallHost } from '../job.ts';
import { signatureOf } from './response.ts';

interface Begun extends HeadStart {
  id: string;
  item: Item;
  controller: AbortController;
}

/** Starts tools without side effects as soon as their call is complete, while the rest of the response streams in. */
export class EarlyStarts {
  emulation: Emulation | undefined;
  readonly #frame: Frame;
  readonly #host: CallHost;
  readonly #adopted: HeadStarts;
  readonly #begun = new Map<unknown, Begun>();
  #hasOrderedCall = false;

  constructor(frame: Frame, host: CallHost, adopted: HeadStarts) {
    this.#frame = frame;
    this.#host = host;
    this.#adopted = adopted;
  }

  offer(streamed: Item): void {
    const frame = this.#frame;
    const item = this.emulation?.decode(streamed) ?? streamed;
    if (!isCall(item)) return;
    this.#hasOrderedCall ||= isOrderedCall(frame, item);
    if (!kindOf(item).namedType) return;
    const key = keyOfCall(item);
    const tool = frame.catalog!.find(key);
    if (tool?.options.sideEffects !== 'none' || tool.role || tool.callType !== item.type || tool.options.allowedCallers)
      return;
    const isCallable =
      frame.catalog!.isEnabled(tool) && (!tool.deferLoading || frame.thread.loaded.some((it) => it.key === key));
    if (!isCallable || frame.run.toolSlots || item.status === 'incomplete' || this.#begun.has(item.call_id)) return;
    if (this.#begun.size >= LIMITS.callsPerResponse || frame.run.isHalted) return;
    if (tool.followsOrder && this.#hasOrderedCall) return;

    const id = frame.run.newId('c');
    const controller = new AbortController();
    const headStart = startEarly(this.#host, id, item, tool, AbortSignal.any([frame.signal, controller.signal]));
    this.#begun.set(item.call_id, { id, item, controller, ...headStart });
  }

  /** The id of the head start for a call of the finished response, if that is still the call that was streamed. */
  adopt(call: Item): string | undefined {
    const begun = this.#begun.get(call.call_id);
    if (!begun || signatureOf(begun.item) !== signatureOf(call)) return undefined;
    this.#begun.delete(call.call_id);
    this.#adopted.set(begun.id, begun);
    return begun.id;
  }

  /** Drops whatever was not adopted. */
  discard(): void {
    for (const { controller } of this.#begun.values()) controller.abort();
    this.#begun.clear();
    this.#hasOrderedCall = false;
  }
}
