import type { JsonObject } from '../../util/json.ts';
import { type Item, runtimeNote, type ToolDefinition } from '../items.ts';
import type { Outcome } from '../output.ts';

export interface SafetyCheck {
  id: string;
  code?: string | null;
  message?: string | null;
}

/** A tool under its own name. */
export interface Target {
  /** The `type` of the tool's native definition. */
  type: string;
  name: string;
  namespace?: string | undefined;
}

/** How a kind of tool is shown as an ordinary function to a model that lacks it, and how such a call is read back. */
export interface EmulatedCall {
  /** The `type` of the tool's native definition. */
  toolType: string;
  feature: 'customTools' | 'shell' | 'applyPatch' | 'toolSearch';
  parameters(definition: ToolDefinition): JsonObject;
  toArguments(call: Item): unknown;
  /** The native fields of a call, or nothing when the arguments do not fit. */
  fromArguments(args: JsonObject): Item | undefined;
  toOutput(output: Item, nameOf: (target: Target) => string): unknown;
}

/** The wire knowledge about one type of call. It is pure, so the fold can use it without any tool at hand. */
export interface CallKind {
  callType: string;
  outputType: string;
  /** Users choose the names of its tools, whose definitions have this `type`. */
  namedType?: 'function' | 'custom';
  /** Calls of such kinds share state, so they run one at a time and in order. */
  isOrdered?: boolean;
  /** Its items still make sense without their ids, to another model or without their reasoning. */
  isPortable?: boolean;
  /** It does not count against a budget's `toolCalls`. */
  isFree?: boolean;
  /** The provider runs it as it was asked for, so an approver cannot edit it. */
  hasFixedArguments?: boolean;
  /** The names of its stream events, where they are not `tool_called` and `tool_output`. */
  events?: { call: 'tool_search_called'; output: 'tool_search_output_created' };
  /** Which tool a call is for. */
  target(call: Item): { name: string; namespace?: string | undefined };
  /** The call's arguments as a fresh JSON value. Throws when they cannot be read. */
  arguments(call: Item): unknown;
  /** The output item, followed by any message that carries what the output item cannot. Throws on a bad value. */
  answer(call: Item, outcome: Outcome): Item[];
  /** The id that ties a call to its output, where that is not `call_id`. */
  pairId?: (item: Item) => string;
  /** Whether the provider ran this call, or wrote this output, itself. */
  isHosted?: (item: Item, response: readonly Item[]) => boolean;
  /** What the provider wants a person to accept first, and how the output then says that they did. */
  safetyChecks?: { of(call: Item): SafetyCheck[]; acknowledge(output: Item, call: Item): void };
  /** One of the provider's own items, without the credentials that it may echo. */
  withoutSecrets?: (item: Item) => Item;
  emulated?: EmulatedCall;
}

/** An output item for a call. The output of a program's call must name the same caller. */
export const reply = (type: string, call: Item, fields: Item): Item =>
  call.caller
    ? { type, call_id: call.call_id, ...fields, caller: call.caller }
    : { type, call_id: call.call_id, ...fields };

export const notes = (...texts: (string | undefined)[]): Item[] =>
  texts.flatMap((text) => (text ? [runtimeNote(text)] : []));
