import { Agent, Runner } from 'turnloop';
import { instrument } from 'turnloop/otel';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test, vi } from 'vitest';
import { approve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, DAY, delay, flowOf } from '../workflows/support.ts';
import { traced } from './support.ts';

const attributesOf = (spans) => spans.map((span) => span.attributes);

test('each step has a span with its name, once, however often the function runs', async () => {
  const { runner, paths, named } = await traced();
  const [{ agent }, pay] = [agentOf(), spyTool('pay', { needsApproval: true })];
  const claim = flowOf(async (flow) => {
    await flow.run('find', agent, 'Go.');
    await flow.step('email', () => {});
    await flow.call('refund', pay);
  });
  const { runId, interruptions } = await runner.run(claim, {});
  await runner.resume(claim, runId, { decisions: [approve(interruptions[0])] });

  expect(paths().map((path) => path.replace('invoke_agent claim', ''))).toEqual([
    '',
    '',
    ' > execute_tool email',
    ' > execute_tool pay',
    ' > execute_tool researcher',
    ' > execute_tool researcher > invoke_agent researcher',
    ' > execute_tool researcher > invoke_agent researcher > chat scripted',
  ]);
  const steps = ['researcher', 'email', 'pay'].map((it) => named(`execute_tool ${it}`)[0].attributes);
  expect(steps.map((it) => it['turnloop.step.name'])).toEqual(['find', 'email', 'refund']);
  expect(attributesOf(named('invoke_agent claim')).map((it) => it['gen_ai.usage.input_tokens'])).toEqual([10, 0]);
});

test('each attempt at a step has its own span, also after a timeout', async () => {
  const { runner, named } = await traced();
  const attempts = [() => Promise.reject(new RangeError('busy')), () => new Promise(() => {}), () => 'sent'];
  const options = { sideEffects: 'idempotent', retries: 2, timeoutMs: 20 };
  await runner.run(
    flowOf((flow) => flow.step('send', () => attempts.shift()(), options)),
    {},
  );
  expect(attributesOf(named('execute_tool send')).map((it) => it['error.type'])).toEqual([
    'RangeError',
    'timeout',
    undefined,
  ]);
});

test('a tool that starts while its response streams runs once, also behind slow middleware', async () => {
  const { runner, named } = await traced();
  const query = spyTool('query', { sideEffects: 'none' });
  runner.use({ tool: (_call, next) => delay(20).then(next) });
  await runner.runStreamed(agentOf([toolCall('query'), 'Found.'], query).agent, 'Go.').result;
  expect(query.runs).toHaveLength(1);
  expect(attributesOf(named('execute_tool query'))).toMatchObject([{ 'turnloop.call.status': 'completed' }]);
});

test('a wait has a span where it begins and one where it ends, and its timeout is no error', async () => {
  const { runner, named, everything } = await traced();
  const claim = flowOf(async (flow) => {
    await flow.waitFor('reply', { timeoutMs: DAY });
    await flow.waitFor('more', { timeoutMs: 0 });
  });
  const { runId, waits } = await runner.run(claim, {});
  await runner.runs.signal(runId, 'reply', 'SECRET');
  await runner.resume(claim, runId);

  const until = new Date(waits[0].until).toISOString();
  expect(attributesOf(named('execute_tool waitFor'))).toMatchObject([
    { 'turnloop.call.status': 'waiting', 'turnloop.wait.key': 'reply', 'turnloop.wait.until': until },
    { 'turnloop.call.status': 'completed', 'turnloop.step.name': 'waitFor reply #1' },
    { 'turnloop.call.status': 'waiting', 'turnloop.wait.key': 'more' },
    { 'turnloop.call.status': 'timed_out' },
  ]);
  expect(everything()).not.toMatch(/SECRET|error\.type/);
});

test.each([false, true])('messages are events, with a guardrail’s reason only as content (%s)', async (content) => {
  const { runner, named, everything } = await traced({ content });
  const agent = Agent.builder('support')
    .model(scriptedModel(['Hi.']))
    .inputGuardrail({ name: 'spam', check: (text) => (text === 'Buy!' ? { block: 'SECRET' } : undefined) })
    .build();
  await runner.runs.send('chat', 'Hello', { agent, id: 'one' });
  await runner.runs.send('chat', 'Buy!', { agent, id: 'two' });
  await runner.resumeReady([agent]);

  expect(attributesOf(named('invoke_agent support')[0].events)).toMatchObject([
    { 'turnloop.message.id': 'one', 'turnloop.message.mode': 'steer', 'turnloop.message.status': 'received' },
    { 'turnloop.message.id': 'two', 'turnloop.message.status': 'dropped' },
  ]);
  expect(everything().includes('SECRET')).toBe(content);
});

test('cache reads and writes are on the request and on the run', async () => {
  const { runner, spans } = await traced();
  const usage = { inputTokens: 100, outputTokens: 1, cachedInputTokens: 60, cacheWriteTokens: 30 };
  await runner.run(agentOf([{ output: 'Hi.', usage }]).agent, 'Hello');
  const cache = { 'gen_ai.usage.cache_read.input_tokens': 60, 'gen_ai.usage.cache_creation.input_tokens': 30 };
  expect(attributesOf(spans())).toMatchObject([cache, cache]);
});

test.each([false, true])('the history, which is copied when read, is read only for content (%s)', async (content) => {
  const { tracer } = await traced();
  const [runner, read] = [new Runner(), vi.fn(() => [])];
  const use = runner.use.bind(runner);
  runner.use = ({ model }) =>
    use({
      model: (call, next) => model({ ...call, request: Object.create(call.request, { input: { get: read } }) }, next),
    });
  await instrument(runner, { content, tracerProvider: { getTracer: () => tracer } });
  await runner.run(agentOf().agent, 'Hello');
  expect(read).toHaveBeenCalledTimes(Number(content));
});
