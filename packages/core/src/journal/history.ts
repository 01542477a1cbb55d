import { assistantMessage, isFromModel, isMessage, isSummary, type Item, type ToolDefinition } from '../items.ts';
import { isCall, isCallOutput, kindOf, pairId } from '../tools/calls.ts';
import { withdrawGrant } from '../tools/hosted-mcp.ts';
import { qualifiedName } from '../tools/tool.ts';
import type { HistoryEdit } from './entries.ts';
import type { Call, Thread } from './view.ts';

/** Notes the tools that an item loads. */
export function noteLoaded(thread: Thread, item: Item): void {
  if (item.type !== 'tool_search_output' && item.type !== 'additional_tools') return;
  const isItsCall = (it: Item): boolean => it.type === 'tool_search_call' && it.call_id === item.call_id;
  const search = item.execution === 'client' ? thread.history.findLast(isItsCall)?.arguments : undefined;
  for (const tool of (item.tools as ToolDefinition[] | undefined) ?? []) {
    const namespace = tool.type === 'namespace' ? tool.name : undefined;
    for (const definition of namespace ? (tool.tools ?? []) : [tool]) {
      thread.loaded.set(qualifiedName({ name: definition.name, namespace }), { definition, namespace, search });
    }
  }
}

export function extend(thread: Thread, items: readonly Item[]): void {
  for (const item of items) {
    // What the server compacted away is out of the model's sight, search results included.
    if (item.type === 'compaction') thread.loaded = new Map();
    noteLoaded(thread, item);
    thread.history.push(item);
  }
}

export function replaceHistory(thread: Thread, items: readonly Item[]): void {
  thread.history = [];
  thread.loaded = new Map();
  thread.seen = thread.contextTokens = 0;
  extend(thread, items);
}

/** Outputs in call order, then notes: some servers refuse a message between a call and its output. */
export function inWireOrder(outputs: readonly Item[][]): Item[] {
  return [...outputs.map((items) => items[0]!), ...outputs.flatMap((items) => items.slice(1))];
}

function unfinished(call: Call): Item[] {
  const problem =
    call.attempts > 0 ? 'This call was interrupted. It may or may not have taken effect.' : 'This call was not run.';
  return kindOf(call.item).answer(call.item, { problem });
}

/** Without the input and the tool results that the provider refused, which would fail every later request too. */
function withoutRefused({ history, newItems }: Thread): Item[] {
  const start = history.findLastIndex(isFromModel) + 1;
  const output =
    "The provider refused a request that held this call's result, so it is left out. The call may have acted.";
  const newest = history.slice(start).flatMap((item): Item[] => {
    if (item.role === 'user') return isSummary(item) || newItems.includes(item) ? [item] : [];
    return /^(function|custom_tool)_call_output$/.test(item.type ?? '') ? [{ ...item, output }] : [item];
  });
  return history.slice(0, start).concat(newest);
}

export const isSettled = ({ phase, uncheckedFrom, requestOpen, contentRefused }: Thread): boolean =>
  phase !== 'tools' && uncheckedFrom === undefined && !requestOpen && !contentRefused;

/** The history as input for another run: every call is answered, and input that never passed its checks is left out. */
export function settledHistory(thread: Thread): Item[] {
  const { seen, calls } = thread;
  const history = thread.contentRefused ? withoutRefused(thread) : thread.history;
  const owed = thread.phase === 'tools' ? inWireOrder(calls.map((call) => call.output ?? unfinished(call))) : [];
  const items = history.slice(0, thread.uncheckedFrom).concat(owed);
  // A grant that may have reached the provider must not be sent again, or the call could run twice.
  return thread.requestOpen ? items.map((item, index) => (index < seen ? item : withdrawGrant(item))) : items;
}

const PORTABLE = /^(function_call|custom_tool_call|tool_search_(call|output)|shell_call(_output)?|apply_patch_call)$/;

/** An item without the id and private data that tie it to its response, or nothing when it cannot do without them. */
export function detach(item: Item): Item | undefined {
  if (item.type === 'mcp_call') {
    const result = JSON.stringify(item.output ?? item.error);
    return assistantMessage(
      `I called ${String(item.server_label)}.${item.name} with ${String(item.arguments)}: ${result}`,
    );
  }
  if (!isMessage(item) && !PORTABLE.test(item.type!)) return undefined;
  const { id: _id, provider_data: _data, caller: _caller, ...rest } = item;
  return rest;
}

const grantsUsedBy = (items: readonly Item[]): Set<unknown> =>
  new Set(items.filter((item) => item.type === 'mcp_call').map((item) => item.approval_request_id));

/** A grant that has lost its hosted MCP call looks unused, and the provider would run the call again. */
function withoutSpentGrants(items: readonly Item[], original: readonly Item[]): Item[] {
  const [spent, shown] = [grantsUsedBy(original), grantsUsedBy(items)];
  return items.filter(
    (item) => item.type !== 'mcp_approval_response' || !spent.has(pairId(item)) || shown.has(pairId(item)),
  );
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
export function mend(kept: readonly Item[], original: readonly Item[] = kept): Item[] {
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
    const mended = backwards.reverse().flatMap<Item>((item) => (isOrphan(item) ? (detach(item) ?? []) : [item]));
    if (mended.length === items.length && mended.every((item, index) => item === items[index])) return mended;
    items = mended;
  }
}

/** Mends an input that the caller may have cut. One that opens with the model's own items may have lost their reasoning. */
export function mendInput(items: readonly Item[]): Item[] {
  const start = items.findIndex((item) => item.role !== 'system' && item.role !== 'developer');
  return mend(items, start < 0 ? items : items.toSpliced(start, 0, { type: 'reasoning' }));
}

export function toEdit(before: readonly Item[], after: readonly Item[]): HistoryEdit {
  const positions = new Map(before.map((item, index) => [item, index]));
  const edit: HistoryEdit = [];
  for (const item of after) {
    const at = positions.get(item);
    const last = edit.at(-1);
    if (at === undefined) edit.push(item);
    else if (Array.isArray(last) && last[1] === at) last[1]++;
    else edit.push([at, at + 1]);
  }
  return edit;
}

export const applyEdit = (before: readonly Item[], edit: HistoryEdit): Item[] =>
  edit.flatMap((part) => (Array.isArray(part) ? before.slice(...part) : [part]));
