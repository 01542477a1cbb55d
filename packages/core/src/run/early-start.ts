import type { Item } from '../items.ts';
import { LIMITS } from '../limits.ts';
import type { Emulation } from '../model/emulation.ts';
import { keyOfCall } from '../tools/calls.ts';
import type { LocalTool, ToolContext } from '../tools/tool.ts';
import type { Frame } from './frame.ts';
import { type Attempt, invoke } from './invoke.ts';
import { clear, type Clearance } from './pipeline.ts';
import { isSameCall } from './response.ts';

/** The pipeline's stages for one call, begun ahead of time. The pipeline takes their results up where it would run them. */
export interface HeadStart {
  clearance: Promise<Clearance>;
  attempt: Promise<Attempt | undefined>;
}

interface Begun extends HeadStart {
  id: string;
  item: Item;
  controller: AbortController;
}

/** Starts tools without side effects as soon as their call is complete, while the rest of the response streams in. */
export class EarlyStarts {
  emulation: Emulation | undefined;
  readonly #frame: Frame;
  readonly #begun = new Map<unknown, Begun>();

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  offer(streamed: Item): void {
    const frame = this.#frame;
    const item = this.emulation?.decode(streamed) ?? streamed;
    if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return;
    const key = keyOfCall(item);
    const tool = frame.catalog!.find(key);
    if (tool?.options.sideEffects !== 'none' || tool.role || tool.callType !== item.type || tool.options.allowedCallers)
      return;
    const isCallable = frame.catalog!.isEnabled(tool) && (!tool.deferLoading || frame.thread.loaded.has(key));
    if (!isCallable || frame.run.toolSlots || item.status === 'incomplete' || this.#begun.has(item.call_id)) return;

    if (this.#begun.size >= LIMITS.callsPerResponse) return;

    const id = frame.run.newId('c');
    const controller = new AbortController();
    const ctx = frame.toolContext(id, tool.name, AbortSignal.any([frame.signal, controller.signal]));
    const clearance = clear(frame, tool, item, ctx);
    const attempt = this.#attempt(tool, item, ctx, clearance);
    // A failure is reported by the pipeline, if the response is kept.
    attempt.catch(() => {});
    this.#begun.set(item.call_id, { id, item, controller, clearance, attempt });
  }

  async #attempt(
    tool: LocalTool,
    item: Item,
    ctx: ToolContext,
    clearance: Promise<Clearance>,
  ): Promise<Attempt | undefined> {
    const { args, ask } = await clearance;
    if (ask || args.problem !== undefined || ctx.signal.aborted) return undefined;
    return invoke(this.#frame, tool, item, args.value, ctx);
  }

  /** The id of the head start for a call of the finished response, if that is still the call that was streamed. */
  adopt(call: Item): string | undefined {
    const begun = this.#begun.get(call.call_id);
    if (!begun || !isSameCall(begun.item, call)) return undefined;
    this.#begun.delete(call.call_id);
    this.#frame.headStarts.set(begun.id, begun);
    return begun.id;
  }

  /** Drops whatever was not adopted. */
  discard(): void {
    for (const { controller } of this.#begun.values()) controller.abort();
    this.#begun.clear();
  }
}
