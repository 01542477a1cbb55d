import type { Tracer } from '@opentelemetry/api';
import type { Runner } from 'turnloop/core';
import { checkOptions, configError, importPeer, is, isObject, rule, type Rules } from 'turnloop/internal';
import { RunTrace } from './run-trace.ts';

export interface InstrumentOptions {
  /** By default the global one, which records nothing until your application registers an SDK. */
  tracerProvider?: { getTracer(name: string): object };
  /** Also records instructions, messages, arguments, results and error text. Default false. */
  content?: boolean;
}

const RULES: Rules<InstrumentOptions> = {
  tracerProvider: rule('a TracerProvider', (it) => isObject(it) && typeof it.getTracer === 'function'),
  content: is.boolean,
};

/**
 * Makes OpenTelemetry spans for every run that this runner begins from now on. Gives a function that stops it.
 *
 * @example
 * const runner = new Runner();
 * await instrument(runner);
 */
export async function instrument(runner: Runner, options: InstrumentOptions = {}): Promise<() => void> {
  if (typeof runner?.use !== 'function') throw configError('instrument needs a runner: instrument(new Runner()).');
  const { tracerProvider, content = false } = checkOptions('instrument', options, RULES);
  const api = await importPeer('turnloop/otel', '@opentelemetry/api', () => import('@opentelemetry/api'));
  const tracer = (tracerProvider ?? api.trace).getTracer('turnloop') as Tracer;
  const runs = new Map<string, RunTrace>();

  const stops = [
    runner.on('run_start', (event) => {
      // Without a store, nothing keeps one state from being resumed twice at once.
      runs.get(event.runId)?.end();
      runs.set(event.runId, new RunTrace({ api, tracer, content }, event));
    }),
    runner.on('run_end', (event) => {
      runs.get(event.runId)?.end(event);
      runs.delete(event.runId);
    }),
    runner.on('model_end', (event) => runs.get(event.runId)?.modelEnded(event)),
    runner.on('tool_start', (event) => runs.get(event.runId)?.toolStarted(event)),
    runner.on('tool_end', (event) => runs.get(event.runId)?.toolEnded(event)),
    runner.on('guardrail', (event) => runs.get(event.runId)?.guardrail(event)),
    runner.on('handoff', (event) => runs.get(event.runId)?.handoff(event)),
    runner.on('interruption', (event) => runs.get(event.runId)?.interruption(event)),
    runner.on('wait', (event) => runs.get(event.runId)?.wait(event)),
    runner.on('message', (event) => runs.get(event.runId)?.message(event)),
    runner.use({
      model: (call, next) => runs.get(call.ctx.runId)?.model(call, next) ?? next(),
      tool: (call, next) => runs.get(call.ctx.runId)?.tool(call, next) ?? next(),
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    for (const run of runs.values()) run.end();
    runs.clear();
  };
}
