import { isMessage, type Item } from '../items.ts';
import type { ModelEvent } from '../model/model.ts';
import type { CallStatus, Entry, Interruption } from './entries.ts';
import { threadOf } from './fold.ts';
import type { RunView } from './view.ts';

export interface EventSource {
  /** The name of the agent at work. */
  agent: string;
  /** Present on the events of a nested agent: the call that runs it. */
  parentCallId?: string;
}

export type RunItemEventName =
  | 'message_output_created'
  | 'reasoning_item_created'
  | 'tool_called'
  | 'tool_output'
  | 'tool_search_called'
  | 'tool_search_output_created'
  | 'tool_approval_requested'
  | 'handoff_requested'
  | 'handoff_occurred'
  | 'compaction_item_created';

export interface RunItemStreamEvent extends EventSource {
  type: 'run_item_stream_event';
  name: RunItemEventName;
  item: Item;
  /** The runtime's id, on the events of a call that runs here. */
  callId?: string;
  /** How such a call ended, on the event of its output. */
  status?: CallStatus;
  interruption?: Interruption;
}

export interface AgentUpdatedStreamEvent extends EventSource {
  type: 'agent_updated_stream_event';
}

export interface RawModelStreamEvent extends EventSource {
  type: 'raw_model_stream_event';
  data: ModelEvent;
}

export interface ToolProgressEvent extends EventSource {
  type: 'tool_progress_event';
  callId: string;
  toolName: string;
  data: unknown;
}

/** The events that a journal holds, as opposed to those that exist only while a run is live. */
export type JournalEvent = RunItemStreamEvent | AgentUpdatedStreamEvent;
export type RunStreamEvent = JournalEvent | RawModelStreamEvent | ToolProgressEvent;

function nameOf(item: Item): RunItemEventName {
  if (isMessage(item)) return 'message_output_created';
  if (item.type === 'reasoning') return 'reasoning_item_created';
  if (item.type === 'compaction') return 'compaction_item_created';
  if (item.type === 'tool_search_call') return 'tool_search_called';
  if (item.type === 'tool_search_output') return 'tool_search_output_created';
  return /_(output|response|list_tools)$/.test(item.type!) ? 'tool_output' : 'tool_called';
}

/** The events of an entry that has just been applied. Live streams and followers both get theirs from here. */
export function eventsOf(view: RunView, entry: Entry): JournalEvent[] {
  const thread = threadOf(view, entry);
  const source: EventSource = thread.id ? { agent: thread.agent, parentCallId: thread.id } : { agent: thread.agent };
  const event = (name: RunItemEventName, item: Item, callId?: string): RunItemStreamEvent => ({
    type: 'run_item_stream_event',
    name,
    item,
    ...source,
    ...(callId && { callId }),
  });
  switch (entry.type) {
    case 'model_responded':
      return entry.items.map((item) => {
        const call = thread.calls.find((it) => it.item === item);
        return event(call?.isHandoff ? 'handoff_requested' : nameOf(item), item, call?.id);
      });
    case 'interrupted': {
      const { interruption } = entry;
      const call = view.calls.get(interruption.callId!);
      return call ? [{ ...event('tool_approval_requested', call.item, call.id), interruption }] : [];
    }
    case 'call_finished': {
      const { items, call, status = 'completed', handoff } = entry;
      return handoff === undefined ? [{ ...event(nameOf(items[0]!), items[0]!, call), status }] : [];
    }
    case 'handed_off': {
      const { call } = thread.handoff!;
      return [event('handoff_occurred', call.output![0]!, call.id), { type: 'agent_updated_stream_event', ...source }];
    }
    case 'compacted':
      return [event('compaction_item_created', entry.summary)];
    default:
      return [];
  }
}
