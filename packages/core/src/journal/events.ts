import { own } from '../util/json.ts';
import { isCallOutput, isLocalCall, kindOf } from '../wire/calls.ts';
import { type ContentPart, isMessage, type Item, type ToolDefinition } from '../wire/items.ts';
import type { CallStatus, Entry, Interruption } from './entries.ts';
import { threadOf } from './fold.ts';
import { mayHaveActed } from './history.ts';
import { type Call, type RunView, stepNameOf, type Thread } from './view.ts';

/** Who an event comes from. */
export interface EventOrigin {
  /** The name of the agent or workflow at work. */
  agent: string;
  /** Present on the events of a nested agent, workflow or code: the call that runs it. */
  parentCallId?: string;
  /** The name of the workflow's step that the event belongs to. */
  step?: string;
}

export interface ItemEventFields extends EventOrigin {
  type: 'run_item_stream_event';
  item: Item;
  /** The runtime's id, on the events of a call that runs here. */
  callId?: string;
  /** How such a call ended, on the event of its output. */
  status?: CallStatus;
  /** The call is `rejected`, but had started: its result was withheld, its wait ended, or its outcome stayed unknown. */
  mayHaveActed?: true;
  interruption?: Interruption;
  wait?: RunWait;
  /** The id of a message from `runs.send`. */
  messageId?: string;
}

/** A signal, a time, or a signal with a deadline. `until` is in milliseconds since the epoch. */
export interface RunWait {
  key?: string;
  until?: number;
}

/** What each kind of item event is sure to have. */
export interface ItemEvents {
  message_output_created: { item: { role: string; content: string | ContentPart[] } };
  reasoning_item_created: unknown;
  tool_called: { item: { type: string } };
  tool_output: { item: { type: string } };
  tool_search_called: unknown;
  tool_search_output_created: { item: { tools: ToolDefinition[] } };
  tool_approval_requested: { callId: string; interruption: Interruption };
  tool_waiting: { callId: string; wait: RunWait };
  handoff_requested: { callId: string; item: { name: string } };
  handoff_occurred: { callId: string };
  compaction_item_created: unknown;
  message_received: { messageId: string };
}

export type RunItemEventName = keyof ItemEvents;

/** Checking `name` narrows the other fields. */
export type RunItemStreamEvent = {
  [Name in RunItemEventName]: ItemEventFields & { name: Name } & ItemEvents[Name];
}[RunItemEventName];

export interface AgentUpdatedStreamEvent extends EventOrigin {
  type: 'agent_updated_stream_event';
}

/** The events that a journal holds, as opposed to those that exist only while a run is live. */
export type JournalEvent = RunItemStreamEvent | AgentUpdatedStreamEvent;

function eventNameOf(item: Item): RunItemEventName {
  if (isMessage(item)) return 'message_output_created';
  if (item.type === 'reasoning') return 'reasoning_item_created';
  if (item.type === 'compaction') return 'compaction_item_created';
  const isOutput = isCallOutput(item) || item.type === 'mcp_list_tools' || item.type!.endsWith('_output');
  const names = kindOf(item)?.events;
  return isOutput ? (names?.output ?? 'tool_output') : (names?.call ?? 'tool_called');
}

export function originOf(view: RunView, { id, agent }: Thread): EventOrigin {
  if (id === undefined) return { agent };
  for (let call = own(view.calls, id); call; call = own(view.calls, call.thread))
    if (stepNameOf(call) !== undefined) return { agent, parentCallId: id, step: stepNameOf(call) };
  return { agent, parentCallId: id };
}

export const publicWait = ({ key, until }: { key?: string; until?: number | undefined }): RunWait => ({
  ...(key != null && { key }),
  ...(until != null && { until }),
});

/** The events of an entry that has just been applied. Live streams and followers both get theirs from here. */
export function eventsOf(view: RunView, entry: Entry): JournalEvent[] {
  const thread = threadOf(view, entry);
  const event = (name: RunItemEventName, item: Item, call?: Call, more?: Partial<ItemEventFields>): JournalEvent => {
    const step = call && stepNameOf(call);
    const ofCall = call && { callId: call.id, ...(step !== undefined && { step }) };
    return { type: 'run_item_stream_event', name, item, ...originOf(view, thread), ...ofCall, ...more } as JournalEvent;
  };
  switch (entry.type) {
    case 'model_responded': {
      let next = 0;
      return entry.items.map((item) => {
        const call = isLocalCall(item, entry.items) ? own(view.calls, entry.calls?.[next++]) : undefined;
        return event(call?.asker.kind === 'handoff' ? 'handoff_requested' : eventNameOf(item), item, call);
      });
    }
    case 'step_requested':
      return [event('tool_called', entry.item, view.calls[entry.call])];
    case 'interrupted': {
      const { interruption } = entry;
      const call = own(view.calls, interruption.callId);
      return call ? [event('tool_approval_requested', call.item, call, { interruption })] : [];
    }
    case 'call_waiting':
      return [event('tool_waiting', view.calls[entry.call]!.item, view.calls[entry.call], { wait: publicWait(entry) })];
    case 'call_finished': {
      const { items, status = 'completed', handoff } = entry;
      const call = view.calls[entry.call]!;
      const doubt = status === 'rejected' && mayHaveActed(view, call) && { mayHaveActed: true as const };
      return handoff === undefined ? [event(eventNameOf(items[0]!), items[0]!, call, { status, ...doubt })] : [];
    }
    case 'handed_off': {
      const call = view.calls[thread.handedOffBy!]!;
      const output = call.state.phase === 'finished' ? call.state.output[0]! : call.item;
      return [
        event('handoff_occurred', output, call),
        { type: 'agent_updated_stream_event', ...originOf(view, thread) },
      ];
    }
    case 'compacted':
      return [event('compaction_item_created', entry.summary)];
    case 'message_received':
      return entry.items.map((item) => event('message_received', item, undefined, { messageId: entry.id }));
    default:
      return [];
  }
}
