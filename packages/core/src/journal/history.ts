// The part of the fold that keeps a thread's history, and what of it a later run takes over.
import { own, textLength } from '../util/json.ts';
import { isCallOutput, isFromModel, kindOf, nameOfCall } from '../wire/calls.ts';
import { type ContentPart, isMessage, type Item, qualifiedName } from '../wire/items.ts';
import { revokeGrant } from '../wire/kinds/mcp-approval.ts';
import { isSearchCall, toolsLoadedBy } from '../wire/kinds/search.ts';
import { type ItemAuthor, FROM_OUTSIDE, FROM_RUNTIME, FROM_SUMMARY, type HistoryEdit } from './entries.ts';
import { type Call, callsOf, childOf, type HeldItem, isWaitingForEvent, type RunView, type Thread } from './view.ts';

export function noteLoaded(thread: Thread, item: Item): void {
  const tools = toolsLoadedBy(item);
  if (tools.length === 0) return;
  const isItsCall = (other: Item): boolean => isSearchCall(other) && other.call_id === item.call_id;
  const search = item.execution === 'client' ? thread.history.findLast(isItsCall)?.arguments : undefined;
  for (const { definition, namespace } of tools) {
    const key = qualifiedName({ name: definition.name, namespace });
    const known = thread.loaded.findIndex((tool) => tool.key === key);
    thread.loaded[known < 0 ? thread.loaded.length : known] = { key, definition, namespace, search };
  }
}

export function addToHistory(thread: Thread, item: Item, author: ItemAuthor): void {
  // What the server compacted away is out of the model's sight, search results included.
  if (item.type === 'compaction') thread.loaded = [];
  if (item.tools) noteLoaded(thread, item);
  thread.history.push(item);
  thread.authors.push(author);
}

export type Authored = [item: Item, author: ItemAuthor];

const authoredOf = ({ history, authors }: Thread): Authored[] => history.map((item, at) => [item, authors[at]!]);

export function replaceHistory(thread: Thread, items: readonly Authored[]): void {
  Object.assign(thread, { history: [], authors: [], loaded: [], seen: 0, contextTokens: 0 });
  for (const [item, author] of items) addToHistory(thread, item, author);
}

export function applyEdit(thread: Thread, edit: HistoryEdit): Authored[] {
  const before = authoredOf(thread);
  return edit.flatMap((part): Authored[] => (Array.isArray(part) ? before.slice(...part) : [[part, FROM_OUTSIDE]]));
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

/** Outputs in call order, then notes: some servers refuse a message between a call and its output. */
export function inWireOrder(outputs: readonly Item[][], add: (item: Item, author: ItemAuthor) => void): void {
  for (const items of outputs) add(items[0]!, FROM_OUTSIDE);
  for (const items of outputs) for (let at = 1; at < items.length; at++) add(items[at]!, FROM_RUNTIME);
}

export const authoredHeld = ({ item, kind }: HeldItem): Authored => [
  item,
  kind === 'message' ? FROM_OUTSIDE : FROM_RUNTIME,
];

const MAX_CALLS_NAMED = 50;

/** A call whose result a person gave has taken effect, and so has one that went on to wait. */
function progressOf(call: Call): string {
  const { state } = call;
  if (state.phase === 'finished') return state.status === 'responded' ? 'completed' : state.status;
  if (state.phase === 'decided' && state.decision.decision === 'respond') return 'completed';
  return isWaitingForEvent(call) ? 'ran, and was waiting' : 'unfinished';
}

interface InnerCall {
  name: string;
  progress: string;
  mayAct: boolean;
}

/** The calls that a nested agent, workflow or code has started, at any depth, with those that a provider ran for it. */
export function callsWithin(view: RunView, outer: Call): InnerCall[] {
  const isWithin = (call: Call | undefined): boolean =>
    call !== undefined && (call.thread === outer.id || isWithin(own(view.calls, call.thread)));
  const calls = childOf(view, outer) ? Object.values(view.calls).filter((it) => it.attempts > 0 && isWithin(it)) : [];
  const items = [outer, ...calls].flatMap((call) => childOf(view, call)?.newItems ?? []);
  return [
    ...calls.map((call) => ({
      name: nameOfCall(call.item),
      progress: progressOf(call),
      mayAct: call.mayAct === true && !childOf(view, call),
    })),
    ...items
      .filter(({ type }) => type === 'mcp_call')
      .map(({ server_label: server, name, error }) => ({
        name: `${String(server)}.${name}`,
        progress: error ? 'failed' : 'completed',
        mayAct: true,
      })),
  ];
}

/** A call that only runs other calls has acted if one of those has. */
export const mayHaveActed = (view: RunView, call: Call): boolean =>
  childOf(view, call)
    ? callsWithin(view, call).some(({ mayAct }) => mayAct)
    : call.attempts > 0 && call.mayAct === true;

/**
 * What a nested agent, workflow or code had done when its call was cut off or failed. Without this, a model would make
 * that call again. Results are left out, since they have not passed the nested thread's output guardrails.
 */
export function describeInnerCalls(view: RunView, outer: Call): string {
  const lines = callsWithin(view, outer).map(({ name, progress }) => `${name} (${progress})`);
  const counted = [...Map.groupBy(lines, String)].map(([line, { length }]) =>
    length > 1 ? `${length} × ${line}` : line,
  );
  if (counted.length > MAX_CALLS_NAMED) counted.splice(MAX_CALLS_NAMED, Infinity, 'and others');
  return counted.length > 0 ? ` It had called: ${counted.join(', ')}. A new call would make these again.` : '';
}

/** A call's output, or what stands for it when its run has ended first. */
function outputOrExcuse(view: RunView, call: Call): Item[] {
  const { item, state, attempts } = call;
  if (state.phase === 'finished') return state.output;
  const kind = kindOf(item);
  if (state.phase === 'decided' && state.decision.decision === 'respond' && kind.namedType)
    return kind.answer(item, { value: state.decision.output });
  if (isWaitingForEvent(call))
    return kind.answer(item, { problem: 'This call ran, and its run ended while it was waiting for its result.' });
  const problem =
    attempts > 0 ? 'This call was interrupted. It may or may not have taken effect.' : 'This call was not run.';
  return kind.answer(item, { problem: problem + describeInnerCalls(view, call) });
}

export const REFUSED_RESULT =
  "The provider refused a request that held this call's result, so it is left out. The call may have acted.";

const REFUSED_PART: ContentPart = {
  type: 'input_text',
  text: '[An attachment that the provider refused, so you cannot see it.]',
};

const isAttachment = ({ type }: ContentPart): boolean => type === 'input_image' || type === 'input_file';

export function withoutAttachments(item: Item): Item {
  const field = isMessage(item) ? 'content' : 'output';
  const parts = item[field];
  if (!Array.isArray(parts) || !parts.some(isAttachment)) return item;
  return { ...item, [field]: parts.map((part: ContentPart) => (isAttachment(part) ? { ...REFUSED_PART } : part)) };
}

/**
 * Where the items begin that the model has yet to answer. A summary stands for answers too. But if what was kept just
 * before it is longer than all after it, that counts as new, or a session that it makes too long could never go on.
 */
export function unansweredFrom(history: readonly Item[], authors: readonly ItemAuthor[]): number {
  const afterModel = history.findLastIndex(isFromModel) + 1;
  const summary = authors.lastIndexOf(FROM_SUMMARY);
  if (summary < afterModel) return afterModel;
  const isKeptLonger = textLength(history.slice(afterModel, summary)) > textLength(history.slice(summary + 1));
  return isKeptLonger ? afterModel : summary + 1;
}

/** Whether there is an image or a file among those. */
export const hasNewAttachments = ({ history, authors }: Thread): boolean =>
  history.slice(unansweredFrom(history, authors)).some((item) => withoutAttachments(item) !== item);

/** Without what the provider refused, which would fail every later request too: attachments, or input and results. */
function withoutRefused(items: Authored[], onlyAttachments: boolean): Authored[] {
  const start = unansweredFrom(
    items.map(([item]) => item),
    items.map(([, author]) => author),
  );
  const newest = items.slice(start).flatMap(([item, author]): Authored[] => {
    if (onlyAttachments) return [[withoutAttachments(item), author]];
    if (item.role === 'user' && author === FROM_OUTSIDE) return [];
    return [[isCallOutput(item) && kindOf(item).namedType ? { ...item, output: REFUSED_RESULT } : item, author]];
  });
  return items.slice(0, start).concat(newest);
}

export const isSettled = ({ state, uncheckedFrom, openRequest, contentRefused, held }: Thread): boolean =>
  state.phase !== 'tools' && uncheckedFrom === undefined && !openRequest && !contentRefused && held.length === 0;

/** The history of a thread that will go on. Its unfinished calls have no output yet, and unchecked input is left out. */
export function historySoFar(view: RunView, thread: Thread): Item[] {
  const finished = callsOf(view, thread).flatMap(({ state, asker }) =>
    state.phase === 'finished' && 'position' in asker ? state.output : [],
  );
  const { history, uncheckedFrom, input } = thread;
  return [
    ...(uncheckedFrom === undefined ? history : history.toSpliced(uncheckedFrom, input.length)),
    ...finished,
    ...thread.held.flatMap(({ item, kind }) => (kind === 'message' ? [item] : [])),
  ];
}

/** The history as input for another run: every call is answered, and input that never passed its checks is left out. */
export function settledHistory(view: RunView, thread: Thread): Authored[] {
  const { seen, uncheckedFrom, state } = thread;
  let items = authoredOf(thread);
  if (uncheckedFrom !== undefined) items.splice(uncheckedFrom, thread.input.length);
  if (thread.contentRefused) items = withoutRefused(items, thread.contentRefused === 'attachments');
  const outputs = state.phase === 'tools' ? callsOf(view, thread).map((call) => outputOrExcuse(view, call)) : [];
  inWireOrder(outputs, (item, author) => items.push([item, author]));
  // A grant that may have reached the provider must not be sent again, or the call could run twice.
  if (thread.openRequest) items = items.map(([item, author], at) => [at < seen ? item : revokeGrant(item), author]);
  return items.concat(thread.held.filter(({ kind }) => kind !== 'correction').map(authoredHeld));
}
