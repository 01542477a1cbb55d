import pTimeout from 'p-timeout';
import type { Middleware } from '../agent/middleware.ts';
import type { EntryBody, Fingerprint, Interruption } from '../journal/entries.ts';
import type { EventOrigin } from '../journal/events.ts';
import { idempotencyKeyOf } from '../journal/outcomes.ts';
import { stepNameOf, type Thread } from '../journal/view.ts';
import { ProviderError } from '../model/errors.ts';
import type { RunContext, ToolContext } from '../tools/context.ts';
import { untilAborted } from '../util/abort.ts';
import { type ErrorCode, messageOf, ToolError, TurnloopError } from '../util/errors.ts';
import { copyOf, isThenable, type MaybePromise, own, toJson } from '../util/json.ts';
import type { Execution } from './execution.ts';
import type { Lifecycle, LifecycleName, LifecyclePayload } from './lifecycle.ts';

/** How long a stopped run waits for a tool to wind down, or for a result that would otherwise be lost. */
export const GRACE_MS = 200;

interface Calling {
  /** How long a stopped run waits for it. */
  graceMs?: number | undefined;
  /** It is a model, whose failures a workflow or `formatError` may take. */
  isModel?: true;
}

/** A runner's methods throw these about the run that they were asked for. */
const ABOUT_A_RUN: readonly ErrorCode[] = [
  'cancelled',
  'invalid_decision',
  'already_decided',
  'approval_expired',
  'already_resumed',
  'run_not_found',
  'run_exists',
  'run_busy',
  'run_ended',
  'session_paused',
  'session_moved_on',
];

const warned = new Set<string>();
const MAX_WARNINGS = 100;

/** One thread of an execution: where its entries and events go, and how it calls the application's code. */
export class Scope {
  readonly run: Execution;
  readonly thread: Thread;
  readonly signal: AbortSignal;
  /** An event that costs something to make is made only if it has some. */
  readonly listeners: Lifecycle['listeners'];
  ctx!: RunContext;
  origin!: EventOrigin;
  /** The first is outermost. */
  middleware: readonly Middleware[] = [];

  constructor(run: Execution, thread: Thread, signal: AbortSignal) {
    this.run = run;
    this.thread = thread;
    this.signal = signal;
    this.listeners = run.host.lifecycle.listeners;
  }

  toolContext(callId: string, toolName: string, signal: AbortSignal = this.signal): ToolContext {
    const { context, runId, agent } = this.ctx;
    const progress = (data: unknown): void => {
      const call = own(this.run.view.calls, callId);
      const step = call && stepNameOf(call);
      this.run.channel?.push({
        type: 'tool_progress_event',
        callId,
        toolName,
        data,
        ...this.origin,
        ...(step && { step }),
      });
    };
    return { context, signal, runId, agent, callId, idempotencyKey: idempotencyKeyOf(this.run.view, callId), progress };
  }

  record(body: EntryBody): void {
    this.run.journal.record(body, this.thread.id);
  }

  interrupt(fields: Omit<Interruption, 'id' | 'agent'>, more?: { fingerprint?: Fingerprint; rewritten?: true }): void {
    const interruption = toJson<Interruption>({ id: this.run.newId('i'), ...fields, agent: this.ctx.agent });
    this.record({ type: 'interrupted', interruption, ...more });
    this.notify('interruption', { interruption });
  }

  notify<Name extends LifecycleName>(name: Name, payload: LifecyclePayload<Name>): void {
    const listeners = this.listeners[name];
    if (!listeners) return;
    const { runId, agent } = this.ctx;
    const event = { runId, agent, parentCallId: this.thread.id, ...copyOf(payload) };
    for (const listener of listeners) listener(event as never);
  }

  /** Without a listener, each warning is printed once. */
  warn(message: string, error?: unknown): void {
    if (this.listeners.warning) return this.notify('warning', { message, error });
    if (warned.size < MAX_WARNINGS && !warned.has(message) && warned.add(message))
      globalThis.console?.warn(`turnloop: ${message.replace(/\p{Cc}/gu, ' ')}`);
  }

  /** Calls the application's code. An error there fails the run, which can be resumed. */
  async callUser<T>(what: string, callback: () => MaybePromise<T>, { graceMs, isModel }: Calling = {}): Promise<T> {
    if (!graceMs) this.signal.throwIfAborted();
    try {
      const answer = callback();
      if (!isThenable(answer)) return answer;
      const racing = untilAborted(answer, this.signal);
      return await (graceMs ? racing.catch(() => pTimeout(answer, { milliseconds: graceMs })) : racing);
    } catch (error) {
      this.signal.throwIfAborted();
      const failure = this.failureOf(what, error);
      if (!isModel || failure !== error || failure instanceof ToolError) this.run.callbackErrors.add(failure);
      throw failure;
    }
  }

  /** A provider's error keeps its code even if it is another run's, since that says whether to try again. */
  failureOf(what: string, error: unknown): TurnloopError {
    const isKept = error instanceof ProviderError || (error instanceof TurnloopError && !this.isAnothers(error));
    return isKept ? error : callbackError(what, error);
  }

  /** Whether the application's code got this error from another run, so that it says nothing about this one. */
  isAnothers(error: unknown): boolean {
    if (!(error instanceof TurnloopError) || error === this.signal.reason) return false;
    return error.state ? error.state.runId !== this.ctx.runId : ABOUT_A_RUN.includes(error.code);
  }
}

export const callbackError = (what: string, error: unknown): TurnloopError =>
  Object.assign(new TurnloopError('callback_failed', `${what} failed: ${messageOf(error)}`, { cause: error }), {
    subject: what,
  });
