// The events that exist only while a run is live.
import type { EventOrigin, JournalEvent } from '../journal/events.ts';
import type { ModelEvent } from '../model/model.ts';

export interface RawModelStreamEvent extends EventOrigin {
  type: 'raw_model_stream_event';
  data: ModelEvent;
}

export interface ToolProgressEvent extends EventOrigin {
  type: 'tool_progress_event';
  callId: string;
  toolName: string;
  data: unknown;
}

export type RunStreamEvent = JournalEvent | RawModelStreamEvent | ToolProgressEvent;
