// The step for the `tools` phase: the calls of one response.
import { type Call, callsOf, isFinished } from '../../journal/view.ts';
import { kindOf } from '../../wire/calls.ts';
import type { Progress } from '../execution.ts';
import type { Frame } from '../frame.ts';
import type { CallHost } from '../job.ts';
import { Lanes } from '../wait.ts';
import { finishCall } from './finish.ts';
import { type HeadStart, runCall } from './pipeline.ts';

/** Calls that began while their response was still streaming, by the runtime's id. */
export type HeadStarts = Map<string, HeadStart>;

export async function runCalls(frame: Frame, host: CallHost, headStarts: HeadStarts): Promise<Progress> {
  const { thread, run } = frame;
  if (!frame.catalog) await frame.refreshCatalog();
  const process = (call: Call, hold?: boolean): Promise<void> => {
    const headStart = headStarts.get(call.id);
    headStarts.delete(call.id);
    return runCall(host, call, hold, headStart);
  };
  const isOrdered = (call: Call): boolean => Boolean(kindOf(call.item).isOrdered);
  /** Behind an ordered call that waits, others of its kind are asked about but not run. */
  const inOrder = async (calls: readonly Call[]): Promise<void> => {
    let isBlocked = false;
    for (const call of calls) {
      if (!isFinished(call)) await process(call, isOrdered(call) && isBlocked);
      isBlocked ||= isOrdered(call) && !isFinished(call);
    }
  };

  const { state } = thread;
  const open = callsOf(run.view, thread).filter((call) => !isFinished(call));
  const work = open.filter((call) => call.asker.kind !== 'handoff');
  if (work.length === 1) await process(work[0]!);
  else {
    const serial = work.filter((call) => run.options.toolConcurrency === 1 || isOrdered(call));
    const lanes = new Lanes(frame);
    if (serial.length < work.length)
      for (const call of work) if (!isOrdered(call)) lanes.add([call], () => process(call));
    lanes.add(serial, () => inOrder(serial));
    await lanes.settle();
  }
  if (!work.every(isFinished)) return 'paused';

  // Handoffs come last, and the first that succeeds wins.
  for (const call of open.filter((it) => !isFinished(it))) {
    const next = state.phase === 'tools' ? state.next : undefined;
    const where = next?.phase === 'handoff' ? `is going to "${next.to}"` : 'has ended';
    if (next) finishCall(frame, call, 'rejected', { problem: `Ignored: the conversation ${where}.` });
    else await process(call);
    if (!isFinished(call)) return 'paused';
  }
  return 'done';
}
