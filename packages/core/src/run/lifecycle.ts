import { EventEmitter } from 'eventemitter3';
import type { GuardrailStage, ProviderError, TurnloopError } from '../errors.ts';
import type { CallStatus, Decision, Interruption } from '../journal/entries.ts';
import type { ModelResponse, Usage } from '../model/model.ts';

interface ToolEvent {
  callId: string;
  toolName: string;
  namespace: string | undefined;
}

interface Payloads {
  /** Once for each `run` or `resume`. */
  run_start: { resumed: boolean; session: string | undefined };
  run_end: { status: 'completed' | 'interrupted' | 'failed'; usage: Usage; error?: TurnloopError };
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
  handoff: { from: string; to: string };
  /** Something went wrong that the run can go on past, such as a setting that a provider ignored. */
  warning: { message: string; error?: unknown };
}

export type LifecycleName = keyof Payloads;
export type LifecyclePayload<Name extends LifecycleName> = Payloads[Name];
export type LifecycleEvent<Name extends LifecycleName> = Payloads[Name] & {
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
  'handoff',
  'warning',
];

export class Lifecycle extends EventEmitter<LifecycleName> {
  /** Listeners only observe: one that throws is logged, and the run goes on. */
  observe<Name extends LifecycleName>(name: Name, listener: (event: LifecycleEvent<Name>) => unknown): () => void {
    const notify = async (event: LifecycleEvent<Name>): Promise<unknown> => listener(event);
    const guarded = (event: LifecycleEvent<Name>): void => {
      notify(event).catch((error: unknown) => console.error(`A turnloop listener for "${name}" failed:`, error));
    };
    this.on<LifecycleName>(name, guarded);
    return () => void this.off<LifecycleName>(name, guarded);
  }
}
