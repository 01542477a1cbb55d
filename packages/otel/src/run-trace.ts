import type * as otel from '@opentelemetry/api';
import { type LifecycleEvent, type Middleware, type ModelResponse, ProviderError, TurnloopError } from 'turnloop/core';
import { hasCode, messageOf, pairId, qualifiedName } from 'turnloop/internal';
import { contentText, finishReason, outputMessages, requestAttributes, requestContent } from './attributes.ts';
import { usageAttributes } from './attributes.ts';

export interface Tracing {
  api: typeof otel;
  tracer: otel.Tracer;
  content: boolean;
}

type CallTo<Point extends keyof Middleware> = Parameters<NonNullable<Middleware[Point]>>[0];

/** A span whose work may be over, but whose outcome guardrails have yet to pass. */
interface Open {
  span: otel.Span;
  context: otel.Context;
  doneAt?: number;
  finishReason?: string;
}

function errorType(error: unknown): string {
  if (error instanceof ProviderError && error.status) return String(error.status);
  if (error instanceof TurnloopError) return error.code;
  return error instanceof Error ? error.name : '_OTHER';
}

/** The spans of one `run` or `resume`. Their parents are explicit, so they nest with or without a context manager. */
export class RunTrace {
  readonly #tracing: Tracing;
  readonly #common: otel.Attributes;
  /** Agents and requests by the call that runs their agent, and tools by their own call. */
  readonly #agents = new Map<string | undefined, Open>();
  readonly #requests = new Map<string | undefined, Open>();
  readonly #tools = new Map<string | undefined, Open>();
  /** The step's name for each call that is one. Middleware is not told it. */
  readonly #steps = new Map<string, string>();

  constructor(tracing: Tracing, { runId, agent, session, resumed }: LifecycleEvent<'run_start'>) {
    this.#tracing = tracing;
    this.#common = { 'turnloop.run.id': runId, 'gen_ai.conversation.id': session };
    this.#startAgent(undefined, agent, tracing.api.context.active()).span.setAttribute('turnloop.run.resumed', resumed);
  }

  #start(name: string, parent: otel.Context, agent: string, options: otel.SpanOptions): Open {
    const attributes = { ...this.#common, 'gen_ai.agent.name': agent, ...options.attributes };
    const span = this.#tracing.tracer.startSpan(name, { ...options, attributes }, parent);
    return { span, context: this.#tracing.api.trace.setSpan(parent, span) };
  }

  #startAgent(callId: string | undefined, name: string, parent: otel.Context): Open {
    const attributes = { 'gen_ai.operation.name': 'invoke_agent' };
    const open = this.#start(`invoke_agent ${name}`, parent, name, { attributes });
    this.#agents.set(callId, open);
    return open;
  }

  /** Model-written code has no agent of its own, so what it does belongs to its tool's span. */
  #agent(parentCallId: string | undefined): Open {
    return this.#agents.get(parentCallId) ?? this.#tools.get(parentCallId) ?? this.#agents.get(undefined)!;
  }

  #close(spans: Map<string | undefined, Open>, key: string | undefined): void {
    const open = spans.get(key);
    open?.span.end(open.doneAt);
    spans.delete(key);
  }

  /** The text of an error may quote anything, so it counts as content. */
  #fail(span: otel.Span, type: string, error: unknown): void {
    const { api, content } = this.#tracing;
    span.setAttribute('error.type', type);
    span.setStatus({ code: api.SpanStatusCode.ERROR, message: content ? contentText(messageOf(error)) : undefined });
  }

  #records(span: otel.Span): boolean {
    return this.#tracing.content && span.isRecording();
  }

  async model(
    { model, request, ctx, parentCallId }: CallTo<'model'>,
    next: () => Promise<ModelResponse>,
  ): Promise<ModelResponse> {
    const { api } = this.#tracing;
    const agent = this.#agent(parentCallId);
    agent.span.setAttribute('gen_ai.provider.name', model.provider);
    this.#close(this.#requests, parentCallId);
    const options = { kind: api.SpanKind.CLIENT, attributes: requestAttributes(model, request) };
    const open = this.#start(`chat ${model.name}`, agent.context, ctx.agent, options);
    const { span } = open;
    this.#requests.set(parentCallId, open);
    if (this.#records(span)) span.setAttributes(requestContent(request));
    try {
      const response = await api.context.with(open.context, next);
      open.doneAt = performance.now();
      open.finishReason = finishReason(response);
      if (!span.isRecording()) return response;
      span.setAttributes({
        'gen_ai.response.id': response.id,
        'gen_ai.response.finish_reasons': [open.finishReason],
        ...usageAttributes(response.usage),
      });
      return response;
    } catch (error) {
      if (this.#requests.get(parentCallId) === open) {
        if (error instanceof ProviderError && error.usage) span.setAttributes(usageAttributes(error.usage));
        this.#fail(span, errorType(error), error);
        this.#close(this.#requests, parentCallId);
      }
      throw error;
    }
  }

  /** The response is recorded only here, as the output guardrails left it. */
  modelEnded({ parentCallId, response }: LifecycleEvent<'model_end'>): void {
    const open = this.#requests.get(parentCallId);
    if (open && this.#records(open.span))
      open.span.setAttribute('gen_ai.output.messages', outputMessages(response.items, open.finishReason ?? 'stop'));
    this.#close(this.#requests, parentCallId);
  }

  #startTool(name: string, callId: string, agent: string, parentCallId: string | undefined): Open {
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.type': 'function',
      'turnloop.call.id': callId,
      'turnloop.step.name': this.#steps.get(callId),
    };
    // A retry, or a nested agent that goes on after a wait, gets a span of its own.
    const earlier = this.#tools.get(callId);
    if (earlier && earlier.doneAt === undefined) this.#fail(earlier.span, 'timeout', 'The attempt timed out.');
    this.#close(this.#tools, callId);
    const open = this.#start(`execute_tool ${name}`, this.#agent(parentCallId).context, agent, { attributes });
    this.#tools.set(callId, open);
    return open;
  }

  toolStarted({ callId, step }: LifecycleEvent<'tool_start'>): void {
    if (step !== undefined) this.#steps.set(callId, step);
  }

  async tool({ tool, item, args, ctx, parentCallId }: CallTo<'tool'>, next: () => Promise<unknown>): Promise<unknown> {
    const open = this.#startTool(qualifiedName(tool), ctx.callId, ctx.agent, parentCallId);
    open.span.setAttribute('gen_ai.tool.call.id', pairId(item));
    if (this.#records(open.span)) open.span.setAttribute('gen_ai.tool.call.arguments', contentText(args));
    const target = tool.role === 'agent' && 'target' in tool ? (tool.target as { name: string }) : undefined;
    const nested = target && this.#startAgent(ctx.callId, target.name, open.context);
    try {
      return await this.#tracing.api.context.with((nested ?? open).context, next);
    } catch (error) {
      if (hasCode(error, 'call_waiting')) throw error;
      for (const it of [open, nested]) if (it?.span.isRecording()) this.#fail(it.span, errorType(error), error);
      throw error;
    } finally {
      this.#close(this.#requests, ctx.callId);
      this.#close(this.#agents, ctx.callId);
      open.doneAt = performance.now();
    }
  }

  /** A call that did not run in this execution, such as a rejected one, gets a span of no length. */
  #spanOfCall({
    callId,
    toolName,
    namespace,
    agent,
    parentCallId,
    step,
  }: LifecycleEvent<'tool_end' | 'wait'>): otel.Span {
    const name = qualifiedName({ name: toolName, namespace });
    const { span } = this.#tools.get(callId) ?? this.#startTool(name, callId, agent, parentCallId);
    return span.setAttributes({ 'turnloop.step.name': step });
  }

  /** A wait may outlast any process, so the span ends where the wait begins. Its end is a second span. */
  wait(event: LifecycleEvent<'wait'>): void {
    const { key, until, callId } = event;
    this.#spanOfCall(event).setAttributes({
      'turnloop.call.status': 'waiting',
      'turnloop.wait.key': key,
      'turnloop.wait.until': until === undefined ? undefined : new Date(until).toISOString(),
    });
    this.#close(this.#tools, callId);
  }

  message({ id, mode, status, reason }: LifecycleEvent<'message'>): void {
    const { span } = this.#agent(undefined);
    span.addEvent('turnloop.message', {
      'turnloop.message.id': id,
      'turnloop.message.mode': mode,
      'turnloop.message.status': status,
      ...(reason !== undefined && this.#records(span) && { 'turnloop.message.reason': contentText(reason) }),
    });
  }

  toolEnded(event: LifecycleEvent<'tool_end'>): void {
    const { callId, status, output, error } = event;
    // A call that times out without running here was waiting for a signal, and for that a timeout is no fault.
    const hasRun = this.#tools.has(callId);
    const span = this.#spanOfCall(event);
    this.#steps.delete(callId);
    span.setAttribute('turnloop.call.status', status);
    if (status === 'timed_out' && hasRun) this.#fail(span, 'timeout', output);
    if (status === 'failed') this.#fail(span, error === undefined ? 'invalid_call' : errorType(error), error ?? output);
    if (this.#records(span)) span.setAttribute('gen_ai.tool.call.result', contentText(output));
    this.#close(this.#tools, callId);
  }

  guardrail({ name, stage, verdict, durationMs, callId, agent, parentCallId }: LifecycleEvent<'guardrail'>): void {
    const attributes = {
      'turnloop.guardrail.name': name,
      'turnloop.guardrail.stage': stage,
      'turnloop.guardrail.verdict': verdict,
      'turnloop.call.id': callId,
    };
    const now = performance.now();
    const options = { attributes, startTime: now - durationMs };
    this.#start(`guardrail ${name}`, this.#agent(parentCallId).context, agent, options).span.end(now);
  }

  handoff({ from, to, parentCallId }: LifecycleEvent<'handoff'>): void {
    const attributes = { 'turnloop.handoff.from': from, 'turnloop.handoff.to': to };
    this.#start(`handoff ${to}`, this.#agent(parentCallId).context, from, { attributes }).span.end();
  }

  interruption({ interruption: { kind, callId }, parentCallId }: LifecycleEvent<'interruption'>): void {
    const attributes = { 'turnloop.interruption.kind': kind, ...(callId && { 'turnloop.call.id': callId }) };
    this.#agent(parentCallId).span.addEvent('turnloop.interruption', attributes);
  }

  /** Also ends whatever a pause, a failure or an abort left open. */
  end(event?: LifecycleEvent<'run_end'>): void {
    const root = this.#agent(undefined).span;
    if (event) root.setAttributes({ 'turnloop.run.status': event.status, ...usageAttributes(event.executionUsage) });
    if (event?.error) this.#fail(root, event.error.code, event.error);
    for (const spans of [this.#requests, this.#tools, this.#agents]) {
      for (const [key, { span, doneAt }] of [...spans].reverse()) {
        if (event?.error && doneAt === undefined && span !== root) this.#fail(span, 'aborted', event.error);
        this.#close(spans, key);
      }
    }
  }
}
