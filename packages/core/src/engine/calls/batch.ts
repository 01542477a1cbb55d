// The step for the `tools` phase: the calls of one response.
import { type Call, callsOf, isFinished } from '../../journal/view.ts';
import { keyOfCall, kindOf } from '../../wire/calls.ts';
import type { Item } from '../../wire/items.ts';
import type { Progress } from '../execution.ts';
import type { Frame } from '../frame.ts';
import type { CallHost } from '../job.ts';
import { Lanes } from '../wait.ts';
import { finishCall } from './finish.ts';
import { type HeadStart, runCall } from './pipeline.ts';

/** Calls that began while their response was still streaming, by the runtime's id. */
export type HeadStarts = Map<string, HeadStart>;

type Process = (call: Call, hold?: boolean) => Promise<void>;

const isOpen = (call: Call): boolean => !isFinished(call);

export async function runCalls(frame: Frame, host: CallHost, headStarts: HeadStarts): Promise<Progress> {
  const { thread, run } = frame;
  if (!frame.catalog) await frame.refreshCatalog();
  const process: Process = (call, hold) => {
    const headStart = headStarts.get(call.id);
    if (headStart) headStarts.delete(call.id);
    return runCall(host, call, hold, headStart);
  };
  const { state } = thread;
  const calls = callsOf(run.view, thread);
  const work = calls.filter((call) => call.state.phase !== 'finished' && call.asker.kind !== 'handoff');
  await (work.length === 1 ? process(work[0]!) : runSideBySide(frame, work, process));
  if (thread.state !== state) return 'done';
  if (work.some(isOpen)) return 'paused';

  // Handoffs come last, and the first that succeeds wins.
  for (const call of calls.filter(isOpen)) {
    const next = state.phase === 'tools' ? state.next : undefined;
    const where = next?.phase === 'handoff' ? `is going to "${next.to}"` : 'has ended';
    if (next) finishCall(frame, call, 'rejected', { problem: `Ignored: the conversation ${where}.` });
    else await process(call);
    if (isOpen(call)) return 'paused';
  }
  return 'done';
}

export const isOrderedCall = ({ catalog }: Frame, item: Item): boolean =>
  Boolean(kindOf(item).isOrdered ?? catalog!.find(keyOfCall(item))?.isOrdered);

function runSideBySide(frame: Frame, calls: readonly Call[], process: Process): Promise<void> {
  const hasOrder = calls.some(({ item }) => isOrderedCall(frame, item));
  const isOrdered = ({ item }: Call): boolean =>
    hasOrder && (isOrderedCall(frame, item) || Boolean(frame.catalog!.find(keyOfCall(item))?.followsOrder));
  const serial = calls.filter((call) => frame.run.options.toolConcurrency === 1 || isOrdered(call));
  const lanes = new Lanes(frame);
  if (serial.length < calls.length)
    for (const call of calls) if (!isOrdered(call)) lanes.add([call], () => process(call));
  lanes.add(serial, () => runInOrder(serial, isOrdered, process));
  return lanes.settle();
}

/** Behind an ordered call that waits, others of its kind are asked about but not run. */
async function runInOrder(calls: readonly Call[], isOrdered: (call: Call) => boolean, process: Process): Promise<void> {
  let isBlocked = false;
  for (const call of calls) {
    if (isOpen(call)) await process(call, isOrdered(call) && isBlocked);
    isBlocked ||= isOrdered(call) && isOpen(call);
  }
}
