import type { Item } from '../items.ts';

/** How a call ended, before it is put in wire form. */
export type Outcome = ({ value: unknown; problem?: undefined } | { problem: string }) & {
  /** Something that the model must know besides the result. */
  note?: string | undefined;
  maxLength?: number | undefined;
};

/** The wire knowledge about one type of call. It is pure, so the fold can use it without any tool at hand. */
export interface CallKind {
  outputType: string;
  /** Calls of such kinds share state, so they run one at a time and in order. */
  ordered?: boolean;
  /** Which tool a call is for. */
  target(call: Item): { name: string; namespace?: string | undefined };
  /** The call's arguments as a fresh JSON value. Throws when they cannot be read. */
  arguments(call: Item): unknown;
  /** The output item, followed by any message that carries what the output item cannot. Throws on a bad value. */
  answer(call: Item, outcome: Outcome): Item[];
}

/** An output item for a call. The output of a program's call must name the same caller. */
export const reply = (type: string, call: Item, fields: Item): Item =>
  call.caller
    ? { type, call_id: call.call_id, ...fields, caller: call.caller }
    : { type, call_id: call.call_id, ...fields };

export const notes = (...texts: (string | undefined)[]): Item[] =>
  texts.filter(Boolean).map((content) => ({ role: 'user', content: `[Runtime note] ${content}` }));
