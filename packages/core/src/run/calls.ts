import type { Call } from '../journal/view.ts';
import { kindOf } from '../tools/calls.ts';
import type { Frame } from './frame.ts';
import { finish, processCall } from './pipeline.ts';

const isOpen = (call: Call): boolean => call.phase !== 'finished';

/** Runs calls one after another. Behind an ordered call that waits, others of its kind are asked about but not run. */
async function inOrder(frame: Frame, calls: readonly Call[]): Promise<void> {
  let isBlocked = false;
  for (const call of calls) {
    const { ordered = false } = kindOf(call.item);
    await processCall(frame, call, ordered && isBlocked);
    isBlocked ||= ordered && isOpen(call);
  }
}

/** Waits for every lane. The first failure stops the run, which cancels the others. */
async function together(frame: Frame, lanes: Promise<void>[]): Promise<void> {
  const stop = (error: unknown): void => {
    if (!frame.signal.aborted) frame.run.stop(error);
  };
  await Promise.all(lanes.map((lane) => lane.catch(stop)));
  frame.signal.throwIfAborted();
}

/** The step for the `tools` phase. Gives false when some call must wait for a decision. */
export async function runCalls(frame: Frame): Promise<boolean> {
  const { thread } = frame;
  if (!frame.catalog) await frame.refreshCatalog();
  const work = thread.calls.filter((call) => isOpen(call) && !call.isHandoff);
  const isSerial = (call: Call): boolean =>
    frame.run.options.toolConcurrency === 1 || Boolean(kindOf(call.item).ordered);
  if (work.length === 1) await processCall(frame, work[0]!, false);
  else {
    const lanes = work.filter((call) => !isSerial(call)).map((call) => processCall(frame, call, false));
    await together(frame, [...lanes, inOrder(frame, work.filter(isSerial))]);
  }
  if (work.some(isOpen)) return false;

  // Handoffs come last, and the first that succeeds wins.
  for (const call of thread.calls.filter(isOpen)) {
    if (thread.handoff)
      finish(frame, call, 'rejected', { problem: `Ignored: the conversation is going to "${thread.handoff.to}".` });
    else await processCall(frame, call, false);
    if (isOpen(call)) return false;
  }
  return true;
}
