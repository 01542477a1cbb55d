import { context, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import * as conventions from '@opentelemetry/semantic-conventions/incubating';
import { Agent, functionTool, Runner } from 'turnloop';
import { instrument } from 'turnloop/otel';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { approve, failureOf, serve } from '../support/serve.ts';
import { traced } from './support.ts';

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

const tool = (name, options = {}) => functionTool({ name, execute: () => 'ok', ...options });
const agentOn = (script, name = 'support') => Agent.builder(name).model(scriptedModel(script));
const allow = (name) => ({ name, check: () => {} });

test.each(['run', 'runStreamed'])(
  '%s nests its spans under the caller, and a tool’s own under the tool',
  async (how) => {
    const { runner, tracer, paths } = await traced();
    const query = tool('query', {
      sideEffects: 'none',
      async execute() {
        await new Promise((resolve) => setTimeout(resolve));
        tracer.startSpan('SELECT').end();
      },
    });
    const clerk = agentOn([toolCall('query'), 'Found.'], 'clerk')
      .tool(query)
      .inputGuardrail(allow('inner'))
      .build();
    const closer = agentOn(['Bye.'], 'closer').outputGuardrail(allow('polite')).build();
    const agent = agentOn([toolCall('clerk', { input: 'Find.' }), toolCall('transfer_to_closer')])
      .tool(clerk.asTool())
      .handoff(closer)
      .build();
    const span = tracer.startSpan('POST');
    await context.with(trace.setSpan(context.active(), span), async () => {
      const run = runner[how](agent, 'Hi');
      await (run.result ?? run);
      span.end();
    });

    const root = 'POST > invoke_agent support';
    const nested = `${root} > execute_tool clerk > invoke_agent clerk`;
    expect(paths()).toEqual([
      'POST',
      root,
      ...Array(3).fill(`${root} > chat scripted`),
      `${root} > execute_tool clerk`,
      nested,
      ...Array(2).fill(`${nested} > chat scripted`),
      `${nested} > execute_tool query`,
      `${nested} > execute_tool query > SELECT`,
      `${nested} > guardrail inner`,
      `${root} > execute_tool transfer_to_closer`,
      `${root} > guardrail polite`,
      `${root} > handoff closer`,
    ]);
  },
);

test('attributes follow the GenAI conventions, with a span for each attempt', async () => {
  const { runner, named, spans } = await traced({ content: true });
  const usage = { inputTokens: 100, outputTokens: 7 };
  const { agent } = await serve([
    { status: 503 },
    { output: toolCall('look', {}, { call_id: 'call_1' }), usage },
    'Hi.',
  ]);
  const built = agent('support')
    .instructions('Help.')
    .modelSettings({ maxOutputTokens: 99 })
    .tool(tool('look'))
    .build();
  const { runId } = await runner.run(built, 'Hello', { session: 's1' });

  const [failed, first, last] = named('chat gpt-5.5');
  expect(failed).toMatchObject({ status: { code: SpanStatusCode.ERROR }, attributes: { 'error.type': '503' } });
  expect(first.kind).toBe(SpanKind.CLIENT);
  expect(first.attributes).toMatchObject({
    'gen_ai.operation.name': conventions.GEN_AI_OPERATION_NAME_VALUE_CHAT,
    'gen_ai.provider.name': conventions.GEN_AI_PROVIDER_NAME_VALUE_OPENAI,
    'gen_ai.request.model': 'gpt-5.5',
    'gen_ai.request.max_tokens': 99,
    'gen_ai.response.id': expect.stringMatching(/^resp_/),
    'gen_ai.response.finish_reasons': ['tool_call'],
    'gen_ai.usage.input_tokens': 100,
    'gen_ai.system_instructions': '[{"type":"text","content":"Help."}]',
  });
  expect(JSON.parse(last.attributes['gen_ai.input.messages'])).toEqual([
    { role: 'user', parts: [{ type: 'text', content: 'Hello' }] },
    { role: 'assistant', parts: [{ type: 'tool_call', id: 'call_1', name: 'look', arguments: '{}' }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id: 'call_1', response: 'ok' }] },
  ]);
  expect(JSON.parse(last.attributes['gen_ai.output.messages'])).toEqual([
    { role: 'assistant', parts: [{ type: 'text', content: 'Hi.' }], finish_reason: 'stop' },
  ]);
  expect(named('execute_tool look')[0].attributes).toMatchObject({
    'gen_ai.operation.name': conventions.GEN_AI_OPERATION_NAME_VALUE_EXECUTE_TOOL,
    'gen_ai.tool.call.id': 'call_1',
    'gen_ai.tool.call.result': 'ok',
  });
  expect(named('invoke_agent support')[0].attributes).toMatchObject({
    'gen_ai.operation.name': conventions.GEN_AI_OPERATION_NAME_VALUE_INVOKE_AGENT,
    'gen_ai.conversation.id': 's1',
    'gen_ai.usage.input_tokens': 110,
    'turnloop.run.id': runId,
  });
  const known = new Set(Object.values(conventions));
  const used = spans().flatMap((span) => Object.keys(span.attributes));
  expect(used.filter((name) => !name.startsWith('turnloop.') && !known.has(name))).toEqual([]);
});

test('by default no content is recorded, not even in errors', async () => {
  const { runner, everything, named } = await traced();
  const calls = [toolCall('look', { q: 'SECRET' }), toolCall('crash'), 'SECRET'];
  const agent = agentOn([calls, 'SECRET'])
    .instructions('SECRET')
    .tool(
      tool('look', { parameters: { type: 'object', properties: { q: { type: 'string' } } }, execute: () => 'SECRET' }),
    )
    .tool(tool('crash', { execute: () => Promise.reject(new RangeError('SECRET')) }))
    .outputGuardrail({ name: 'strict', check: () => ({ block: 'SECRET' }) })
    .build();
  await failureOf(runner.run(agent, 'SECRET', { context: 'SECRET', metadata: { a: 'SECRET' } }));

  expect(everything()).not.toContain('SECRET');
  expect(named('execute_tool crash')[0].attributes['error.type']).toBe('RangeError');
  expect(named('guardrail strict')[0].attributes['turnloop.guardrail.verdict']).toBe('block');
  expect(named('invoke_agent support')[0].attributes['error.type']).toBe('guardrail_blocked');
});

test('content is what the guardrails left, without private data, and bounded', async () => {
  const { runner, everything, named } = await traced({ content: true });
  const redact = { name: 'redact', check: () => ({ replace: 'redacted' }) };
  const agent = agentOn([[{ type: 'reasoning', encrypted_content: 'SECRET' }, toolCall('look')], 'SECRET'])
    .tool(tool('look', { execute: () => 'SECRET', outputGuardrails: [redact] }))
    .outputGuardrail(redact)
    .build();
  await runner.run(agent, Array(50).fill({ role: 'user', content: 'x'.repeat(20_000) }));

  expect(everything()).not.toContain('SECRET');
  expect(named('execute_tool look')[0].attributes['gen_ai.tool.call.result']).toBe('redacted');
  const messages = named('chat scripted')[1].attributes['gen_ai.input.messages'];
  expect(messages.length).toBeLessThan(75_000);
  expect(JSON.parse(messages).at(-1).role).toBe('tool');
});

test('a pause in a nested agent ends its spans, and the resume counts only its own tokens', async () => {
  const { runner, named } = await traced();
  const clerk = agentOn([toolCall('pay'), 'Paid.'], 'clerk').tool(tool('pay', { needsApproval: true }));
  const agent = agentOn([toolCall('clerk', { input: 'Pay.' }), 'Done.'])
    .tool(clerk.build().asTool())
    .build();
  const paused = await runner.run(agent, 'Pay.');
  await runner.resume(agent, paused.runId, { decisions: [approve(paused.interruptions[0])] });

  expect(named('invoke_agent support').map((span) => span.attributes)).toMatchObject([
    { 'turnloop.run.status': 'interrupted', 'turnloop.run.resumed': false, 'gen_ai.usage.input_tokens': 20 },
    { 'turnloop.run.status': 'completed', 'turnloop.run.resumed': true, 'gen_ai.usage.input_tokens': 20 },
  ]);
  expect(named('invoke_agent clerk')[0].events).toMatchObject([{ name: 'turnloop.interruption' }]);
  expect(named('execute_tool pay')).toHaveLength(1);
});

test('tools that hang, time out or never run still get a span that ends', async () => {
  const { runner, named } = await traced();
  const stopper = new AbortController();
  const agent = agentOn([[toolCall('slow'), toolCall('unknown')], toolCall('hang')])
    .tool(tool('slow', { execute: () => new Promise(() => {}), timeoutMs: 5 }))
    .tool(tool('hang', { execute: () => new Promise(() => stopper.abort()) }))
    .build();
  await failureOf(runner.run(agent, 'Go', { signal: stopper.signal }));
  const types = ['slow', 'unknown', 'hang'].map((name) => named(`execute_tool ${name}`)[0].attributes['error.type']);
  expect(types).toEqual(['timeout', 'invalid_call', 'aborted']);
});

test('concurrent runs get separate traces, and none after stop()', async () => {
  const { runner, spans, stop } = await traced();
  const run = () =>
    runner.run(
      agentOn([{ output: toolCall('a'), delayMs: 2 }, 'Hi.'])
        .tool(tool('a'))
        .build(),
      'Hi',
    );
  await Promise.all([run(), run(), run()]);
  stop();
  await run();
  const traces = Object.values(Object.groupBy(spans(), (span) => span.spanContext().traceId));
  expect(traces.map((trace) => trace.length)).toEqual([4, 4, 4]);
});

test('without an SDK, a run is unchanged and nothing is recorded', async () => {
  const runner = new Runner();
  await instrument(runner);
  const probe = tool('probe', { execute: () => trace.getActiveSpan().isRecording() });
  const result = await runner.run(
    agentOn([toolCall('probe'), 'Hi.'])
      .tool(probe)
      .build(),
    'Hi',
  );
  expect(result.toolCalls).toMatchObject([{ output: 'false' }]);
});
