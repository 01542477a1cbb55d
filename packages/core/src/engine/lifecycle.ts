import type { CallStatus, Decision, Interruption } from '../journal/entries.ts';
import type { RunWait } from '../journal/events.ts';
import type { ProviderError } from '../model/errors.ts';
import type { ModelResponse } from '../model/model.ts';
import type { MessageMode } from '../store/inbox.ts';
import type { GuardrailStage, TurnloopError } from '../util/errors.ts';
import type { Usage } from '../wire/usage.ts';

export interface ToolEvent {
  callId: string;
  toolName: string;
  namespace: string | undefined;
  /** The name of the workflow's step, if the call is one. */
  step?: string | undefined;
}

export interface LifecyclePayloads {
  /** Once for each `run` or `resume`. */
  run_start: { resumed: boolean; session: string | undefined };
  /** `usage` is the whole run's so far. `executionUsage` is what this `run` or `resume` added, and can be summed. */
  run_end: {
    status: 'completed' | 'interrupted' | 'failed';
    usage: Usage;
    executionUsage: Usage;
    error?: TurnloopError;
  };
  model_start: { model: string };
  model_end: { model: string; response: ModelResponse };
  /** An attempt failed, and another follows, on the same model or a fallback. */
  model_retry: { model: string; error: ProviderError; delayMs: number };
  tool_start: ToolEvent & { arguments: unknown };
  /** Also for calls that never started. `error` is what the tool threw, in full. */
  tool_end: ToolEvent & { status: CallStatus; output: unknown; error?: unknown };
  guardrail: {
    stage: GuardrailStage;
    name: string;
    verdict: 'allow' | 'block' | 'replace' | 'reject';
    durationMs: number;
    callId: string | undefined;
  };
  interruption: { interruption: Interruption };
  decision: { decision: Decision };
  /** A call has begun to wait for a signal or a time. */
  wait: ToolEvent & RunWait;
  /** A message from `runs.send` passed its guardrails, or was dropped by one. */
  message: { id: string; mode: MessageMode; status: 'received' | 'dropped'; reason?: string };
  handoff: { from: string; to: string };
  /** Something went wrong that the run can go on past, such as a setting that a provider ignored. */
  warning: { message: string; error?: unknown };
}

export type LifecycleName = keyof LifecyclePayloads;
export type LifecyclePayload<Name extends LifecycleName> = LifecyclePayloads[Name];
export type LifecycleEvent<Name extends LifecycleName> = LifecyclePayloads[Name] & {
  runId: string;
  agent: string;
  /** Present for a nested agent: the call that runs it. */
  parentCallId: string | undefined;
};

export const LIFECYCLE_NAMES: readonly LifecycleName[] = [
  'run_start',
  'run_end',
  'model_start',
  'model_end',
  'model_retry',
  'tool_start',
  'tool_end',
  'guardrail',
  'interruption',
  'decision',
  'wait',
  'message',
  'handoff',
  'warning',
];

type Listener = (event: never) => unknown;

export class Lifecycle {
  /** A list is replaced, never changed, so a listener may add or remove others while it is told. */
  readonly listeners: Partial<Record<LifecycleName, readonly Listener[]>> = {};

  /** Listeners only observe: one that throws is logged, and the run goes on. */
  observe<Name extends LifecycleName>(name: Name, listener: (event: LifecycleEvent<Name>) => unknown): () => void {
    const notify = async (event: LifecycleEvent<Name>): Promise<unknown> => listener(event);
    const guarded = (event: LifecycleEvent<Name>): void => {
      notify(event).catch((error: unknown) => console.error(`A turnloop listener for "${name}" failed:`, error));
    };
    this.listeners[name] = [...(this.listeners[name] ?? []), guarded];
    return () => {
      const others = this.listeners[name]?.filter((it) => it !== guarded);
      this.listeners[name] = others?.length ? others : undefined;
    };
  }
}
