// Traces a run with the OpenTelemetry SDK, and prints its spans as a tree.
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { Agent, functionTool, Runner } from 'turnloop';
import { instrument } from 'turnloop/otel';
import { scriptedModel, toolCall } from 'turnloop/testing';

// An application would use an OTLP exporter here.
const exporter = new InMemorySpanExporter();
const runner = new Runner();
await instrument(runner, {
  tracerProvider: new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
});

const clerk = Agent.builder('clerk')
  .model(scriptedModel([toolCall('look_up'), 'Order 17 has shipped.']))
  .tool(functionTool({ name: 'look_up', execute: () => 'shipped' }))
  .build();
const support = Agent.builder('support')
  .model(scriptedModel([toolCall('clerk', { input: 'Find order 17.' }), 'It is on its way.']))
  .inputGuardrail({ name: 'length', check: (input) => (input.length > 500 ? { block: 'Too long.' } : undefined) })
  .tool(clerk.asTool())
  .build();
await runner.run(support, 'Where is order 17?');

function print(parentId: string | undefined, indent: string): void {
  for (const span of exporter.getFinishedSpans()) {
    if (span.parentSpanContext?.spanId !== parentId) continue;
    const tokens = span.attributes['gen_ai.usage.input_tokens'];
    console.log(`${indent}${span.name}${tokens ? ` (${String(tokens)} input tokens)` : ''}`);
    print(span.spanContext().spanId, `${indent}  `);
  }
}
print(undefined, '');
