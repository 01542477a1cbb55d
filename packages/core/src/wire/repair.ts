// Keeps a history acceptable to a provider after parts of it were cut out.
import { isCall, isCallOutput, isFromModel, kindOf, pairId } from './calls.ts';
import { assistantMessage, isInstruction, isMessage, type Item } from './items.ts';
import { withoutSpentGrants } from './kinds/mcp-approval.ts';

/** Of the outputs, only those that a provider may have written are ever detached. */
const isPortable = (item: Item): boolean =>
  Boolean(isCall(item) ? kindOf(item).isPortable : isCallOutput(item) && kindOf(item).isHosted);

/** An item without the id and private data that tie it to its response, or nothing when it cannot do without them. */
export function detach(item: Item): Item | undefined {
  if (item.type === 'mcp_call') {
    const result = JSON.stringify(item.output ?? item.error);
    return assistantMessage(
      `I called ${String(item.server_label)}.${item.name} with ${String(item.arguments)}: ${result}`,
    );
  }
  if (!isMessage(item) && !isPortable(item)) return undefined;
  const { id: _id, provider_data: _data, caller: _caller, ...rest } = item;
  return rest;
}

function withoutHalfPairs(items: readonly Item[]): Item[] {
  const open = new Map<string, number[]>();
  const orphans = new Set<number>();
  for (const [index, item] of items.entries()) {
    if (isCall(item)) {
      const key = `${kindOf(item).outputType} ${pairId(item)}`;
      if (!open.get(key)?.push(index)) open.set(key, [index]);
    } else if (isCallOutput(item) && open.get(`${item.type} ${pairId(item)}`)?.pop() === undefined) orphans.add(index);
  }
  for (const unanswered of open.values()) for (const index of unanswered) orphans.add(index);
  return items.filter((_, index) => !orphans.has(index));
}

/**
 * Makes a cut-down history valid. A call goes with its output. Reasoning goes with the item that followed it in
 * `original`, and what is left of that response then loses its ids, since the server would look for the reasoning.
 */
export function repairHistory(kept: readonly Item[], original: readonly Item[] = kept): Item[] {
  const followers = new Map<Item, Item | undefined>();
  const owners = new Map<Item, Item>();
  let reasoning: Item | undefined;
  for (const [index, item] of original.entries()) {
    if (item.type === 'reasoning') followers.set((reasoning = item), original[index + 1]);
    else if (!isFromModel(item)) reasoning = undefined;
    else if (reasoning && item.type !== 'compaction') owners.set(item, reasoning);
  }

  for (let items = kept; ;) {
    const paired = withoutHalfPairs(withoutSpentGrants(items, original));
    const present = new Set<Item>();
    const backwards: Item[] = [];
    for (const item of paired.reverse()) {
      const next = backwards.at(-1);
      if (item.type === 'reasoning' && !(next && isFromModel(next) && next === (followers.get(item) ?? next))) continue;
      backwards.push(item);
      present.add(item);
    }
    const isOrphan = (item: Item): boolean => owners.has(item) && !present.has(owners.get(item)!);
    const repaired = backwards.reverse().flatMap<Item>((item) => (isOrphan(item) ? (detach(item) ?? []) : [item]));
    if (repaired.length === items.length && repaired.every((item, index) => item === items[index])) return repaired;
    items = repaired;
  }
}

/** Repairs an input that the caller may have cut. One that opens with the model's own items may have lost their reasoning. */
export function repairInput(items: readonly Item[]): Item[] {
  const start = items.findIndex((item) => !isInstruction(item));
  return repairHistory(items, start < 0 ? items : items.toSpliced(start, 0, { type: 'reasoning' }));
}
