import type { HandoffTool, HistoryFilter } from '../agent/handoff.ts';
import { toEdit } from '../journal/history.ts';
import { type Handoff, usesServerState } from '../journal/view.ts';
import { configError } from '../util/errors.ts';
import { isFromModel, keyOfCall } from '../wire/calls.ts';
import { toItems } from '../wire/input.ts';
import type { Item } from '../wire/items.ts';
import { detach, repairHistory } from '../wire/repair.ts';
import type { Frame } from './frame.ts';

async function filtered(frame: Frame, filter: HistoryFilter): Promise<Item[]> {
  const { history } = frame.thread;
  if (usesServerState(frame.run.view, frame.thread)) {
    throw configError(
      'A handoff filter cannot edit a history that the server holds. Use a session instead of previousResponseId or conversationId.',
    );
  }
  const chosen = await frame.callUser('The handoff filter', () => filter(structuredClone(history), frame.ctx));
  if (!Array.isArray(chosen)) throw configError('A handoff filter must return an array of items.');
  // The filter works on copies. Those that it left alone are traced back, to keep their origin and their pairing.
  const originals = new Map<string, Item[]>();
  for (const item of history.toReversed()) {
    const text = JSON.stringify(item);
    if (!originals.get(text)?.push(item)) originals.set(text, [item]);
  }
  // An item of the model's that the filter rewrote is no longer the one that its id stands for.
  const traced = (item: Item): Item | undefined =>
    originals.get(JSON.stringify(item))?.pop() ?? (item.id && isFromModel(item) ? detach(item) : item);
  return repairHistory(
    toItems(chosen).flatMap<Item>((item) => traced(item) ?? []),
    history,
  );
}

/** The step for the `handoff` phase. */
export async function handOff(frame: Frame, { to, call }: Handoff): Promise<void> {
  const { thread } = frame;
  const catalog = frame.catalog ?? (await frame.refreshCatalog());
  const filter = (catalog.find(keyOfCall(frame.run.view.calls[call]!.item)) as HandoffTool | undefined)?.filter;
  const history = filter && toEdit(thread.history, await filtered(frame, filter));
  frame.notify('handoff', { from: frame.agent.name, to });
  frame.takeOver(to);
  frame.record({ type: 'handed_off', history });
}
