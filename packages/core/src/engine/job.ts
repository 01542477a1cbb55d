// What the pipeline works on, and all that it needs of whoever asks for a call.
import type { SideEffects } from '../journal/entries.ts';
import { identityOf } from '../journal/outcomes.ts';
import { type Call, stepNameOf } from '../journal/view.ts';
import type { ToolContext } from '../tools/context.ts';
import type { CallSite, LocalTool } from '../tools/tool.ts';
import type { MaybePromise } from '../util/json.ts';
import type { Progress } from './execution.ts';
import type { ToolEvent } from './lifecycle.ts';
import type { Scope } from './scope.ts';

/** A model's turn or a script. They differ only in this. */
export interface CallHost {
  readonly scope: Scope;
  /** The call's tool, or what to tell the model instead. */
  resolve(call: Call): MaybePromise<LocalTool | string>;
  siteFor(callId: string): CallSite;
  /** A last gate before the call starts. */
  passGate?: ((call: Call) => Progress) | undefined;
}

/** A call on its way through the pipeline. */
export interface Job {
  host: CallHost;
  scope: Scope;
  call: Call;
  tool: LocalTool;
  ctx: ToolContext;
}

/** How an attempt at a call ended. `source` says where a result came from, if not from running the tool. */
export type Attempt =
  | { ended: 'returned'; value: unknown; source?: { signal: string } | { reconciled: true } }
  | { ended: 'threw'; error: unknown }
  | { ended: 'timed_out'; problem?: string }
  | { ended: 'paused' };

export const PAUSED_ATTEMPT: Attempt = { ended: 'paused' };

/** `json` is what is saved and shown; `value` is what the tool gets. `changed` says that they are not the model's. */
export interface Arguments {
  json: unknown;
  value: unknown;
  changed: boolean;
  problem?: undefined;
}

/** A nested agent continues from the journal, so running it again repeats nothing. */
export const sideEffectsOf = (tool: LocalTool): SideEffects =>
  tool.role === 'agent' ? 'idempotent' : (tool.options.sideEffects ?? 'unsafe');

/** A call as lifecycle events name it. */
export function toolEventOf(call: Call): ToolEvent {
  const step = stepNameOf(call);
  return step === undefined ? identityOf(call) : { ...identityOf(call), step };
}
