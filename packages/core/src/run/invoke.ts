// The execution stage: one attempt at a tool, which settles whether or not the tool heeds its signal.
import pTimeout from 'p-timeout';
import { untilAborted } from '../abort.ts';
import type { Item } from '../items.ts';
import type { LocalTool, ToolContext } from '../tools/tool.ts';
import { type Frame, GRACE_MS } from './frame.ts';
import { siteOf } from './loop.ts';

export type Attempt =
  { ended: 'returned'; value: unknown } | { ended: 'threw'; error: unknown } | { ended: 'timed_out' };

const TIMED_OUT: Attempt = { ended: 'timed_out' };

/** Throws only when the run was stopped and the tool gave no result. */
export async function invoke(
  frame: Frame,
  tool: LocalTool,
  item: Item,
  args: unknown,
  outer: ToolContext,
): Promise<Attempt> {
  const { timeoutMs } = tool.options;
  const timeout = timeoutMs === undefined ? undefined : new AbortController();
  const ctx = timeout ? { ...outer, signal: AbortSignal.any([outer.signal, timeout.signal]) } : outer;
  let execute = async (): Promise<unknown> => tool.run(args, ctx, siteOf(frame, ctx.callId));
  for (const { tool: wrap } of frame.run.options.middleware?.toReversed() ?? []) {
    const next = execute;
    if (wrap) execute = async () => wrap({ tool, item, args, ctx, parentCallId: frame.thread.id }, next);
  }

  const running = execute().then(
    (value): Attempt => ({ ended: 'returned', value }),
    (error: unknown): Attempt => ({ ended: 'threw', error }),
  );
  // A nested agent writes to the journal, so it is always waited for. It settles promptly by itself.
  const windDown = (): Promise<Attempt> =>
    pTimeout(running, { milliseconds: tool.role === 'agent' ? Infinity : GRACE_MS, fallback: () => TIMED_OUT });
  const limited = timeoutMs
    ? pTimeout(running, { milliseconds: timeoutMs, signal: outer.signal, fallback: () => TIMED_OUT })
    : untilAborted(running, outer.signal);
  const attempt = await limited.catch(windDown);
  if (attempt.ended === 'returned') return attempt;
  outer.signal.throwIfAborted();
  if (attempt === TIMED_OUT) {
    timeout!.abort(new DOMException(`The tool timed out after ${timeoutMs} ms.`, 'TimeoutError'));
    if (tool.role === 'agent') await running;
  }
  return attempt;
}
