import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { memoryStore, Runner } from 'turnloop';
import { instrument } from 'turnloop/otel';
import { expect, onTestFinished } from 'vitest';

/** An instrumented runner. The test fails if it leaves a span open. */
export async function traced(options = {}) {
  const exporter = new InMemorySpanExporter();
  const open = new Set();
  const watcher = { onStart: (span) => open.add(span), onEnd: (span) => open.delete(span) };
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [watcher, new SimpleSpanProcessor(exporter)] });
  const runner = new Runner({ store: memoryStore() });
  const stop = await instrument(runner, { tracerProvider, ...options });
  onTestFinished(() => expect([...open].map((span) => span.name)).toEqual([]));
  const spans = () => exporter.getFinishedSpans();
  const pathOf = (span) => {
    const parent = spans().find((it) => it.spanContext().spanId === span.parentSpanContext?.spanId);
    return parent ? `${pathOf(parent)} > ${span.name}` : span.name;
  };
  return {
    runner,
    stop,
    spans,
    tracer: tracerProvider.getTracer('app'),
    paths: () =>
      spans()
        .map((span) => String(pathOf(span)))
        .sort(),
    named: (name) => spans().filter((span) => span.name === name),
    everything: () =>
      JSON.stringify(spans().map(({ name, attributes, events, status }) => [name, attributes, events, status])),
  };
}
