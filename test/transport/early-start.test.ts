// The server here holds back the end of its first response until the test lets it go, so "early" needs no clock.
import {
  Agent,
  customTool,
  functionTool,
  memoryStore,
  openaiResponses,
  Runner,
  toolNamespace,
  toolSearchTool,
} from 'turnloop';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf } from '../support/serve.ts';
import { completed, delta, eventually, KEY, rawServer, sse, startStream } from './support.ts';

const call = (fields = {}) => ({
  type: 'function_call',
  call_id: 'call_1',
  name: 'look',
  arguments: '{"q":"a"}',
  ...fields,
});
const done = (item) => ({ type: 'response.output_item.done', item });
const endWith = (...output) => sse({ type: 'response.completed', response: { id: 'resp_1', output } });

/** Streams `events`, and returns once the run has had every chance to act on them. `later` answers the next requests. */
async function midResponse({
  events = [done(call())],
  tool = {},
  build = (agent, look) => agent.tool(look),
  later = [],
  model = 'gpt-5.5',
  runner = new Runner(),
  options,
}) {
  let response;
  const { url, requests } = await rawServer((reply, index) => {
    if (index === 0) (response = startStream(reply)).write(sse(...events, delta('')));
    else startStream(reply).end(later[index - 1] ?? sse(completed('Done.')));
  });
  const ran = [];
  const execute = (args, ctx) => `result ${ran.push({ args, signal: ctx.signal })}`;
  const look = functionTool({
    name: 'look',
    description: 'Look.',
    parameters: z.object({ q: z.string() }),
    sideEffects: 'none',
    execute,
    ...tool,
  });
  const agent = Agent.builder('agent').model(openaiResponses(model, { baseURL: url, apiKey: KEY, retryDelayMs: 1 }));
  const run = runner.runStreamed(build(agent, look, execute).build(), 'Go.', options);
  let isRead = false;
  void (async () => {
    for await (const { data } of run) isRead ||= data?.delta === '';
  })().catch(() => {});
  await eventually(() => expect(isRead).toBe(true));
  await new Promise((resolve) => setTimeout(resolve, 30));
  const outputs = () => JSON.parse(requests.at(-1).body).input.flatMap((item) => item.output ?? []);
  return { ran, response, result: run.result, outputs };
}

test.each([
  ['a function', call(), {}],
  ['a run with a store', call(), { runner: new Runner({ store: memoryStore() }) }],
  ['a call that its predicate lets through', call(), { tool: { needsApproval: ({ q }) => q !== 'a' } }],
  ['a member of a namespace', call({ namespace: 'crm' }), { tool: { namespace: 'crm' } }],
  ['a flattened name', call({ name: 'crm__look' }), { tool: { namespace: 'crm' }, model: 'gpt-4.1' }],
  [
    'a custom tool',
    { type: 'custom_tool_call', call_id: 'call_1', name: 'grep', input: 'a' },
    {
      build: (agent, _look, execute) =>
        agent.tool(customTool({ name: 'grep', description: 'Grep.', sideEffects: 'none', execute })),
    },
  ],
])('%s starts before the response ends, and runs once', async (_what, item, setup) => {
  const { ran, response, result, outputs } = await midResponse({ events: [done(item)], ...setup });
  await eventually(() => expect(ran).toHaveLength(1));
  response.end(endWith(item));
  await result;
  expect([ran.length, outputs()]).toEqual([1, ['result 1']]);
});

test.each([
  ['is unsafe by default', { tool: { sideEffects: undefined } }],
  ['is idempotent', { tool: { sideEffects: 'idempotent' } }],
  [
    'is not yet complete',
    {
      events: [
        { type: 'response.output_item.added', item: call() },
        { type: 'response.function_call_arguments.done', arguments: '{"q":"a"}' },
      ],
    },
  ],
  ['was cut short', { events: [done(call({ status: 'incomplete' }))] }],
  ['has to take its turn', { options: { toolConcurrency: 1 } }],
])('a call that %s waits for the response', async (_what, setup) => {
  const { ran, response, result } = await midResponse(setup);
  expect(ran).toEqual([]);
  response.end(endWith(call()));
  await result;
  expect(ran).toHaveLength(1);
});

const guardedBy = (check) => ({ tool: { inputGuardrails: [{ name: 'screen', check }] } });
const deferred = (agent, look) =>
  agent.tool(
    toolNamespace({ name: 'crm', description: 'Customers.', deferLoading: true, tools: [look] }),
    toolSearchTool(),
  );

test.each([
  ['needs approval', call(), { tool: { needsApproval: true } }, 'interrupted'],
  ['needs approval by its predicate', call(), { tool: { needsApproval: async ({ q }) => q === 'a' } }, 'interrupted'],
  ['is rejected by a guardrail', call(), guardedBy(() => ({ reject: 'No.' })), 'completed'],
  ['is blocked by a guardrail', call(), guardedBy(() => ({ block: 'No.' })), 'guardrail_blocked'],
  ['has wrong arguments', call({ arguments: '{"q":7}' }), {}, 'completed'],
  ['is to a disabled tool', call(), { tool: { isEnabled: () => false } }, 'completed'],
  ['is to a tool that is not loaded', call({ namespace: 'crm' }), { build: deferred }, 'completed'],
])('a call that %s never starts', async (_what, item, setup, ending) => {
  const { ran, response, result } = await midResponse({ events: [done(item)], ...setup });
  response.end(endWith(item));
  expect(
    await result.then(
      ({ status }) => status,
      ({ code }) => code,
    ),
  ).toBe(ending);
  expect(ran).toEqual([]);
});

test('a call starts once its guardrail has passed, with what that gave, and the guardrail is asked once', async () => {
  const verdict = Promise.withResolvers();
  let asked = 0;
  const { ran, response, result } = await midResponse(guardedBy(() => (asked++, verdict.promise)));
  expect(ran).toEqual([]);
  verdict.resolve({ replace: { q: 'redacted' } });
  await eventually(() => expect(ran).toMatchObject([{ args: { q: 'redacted' } }]));
  response.end(endWith(call()));
  await result;
  expect([asked, ran.length]).toEqual([1, 1]);
});

test("nothing starts while the agent's input guardrail is still out", async () => {
  const verdict = Promise.withResolvers();
  const ran = [];
  const { url, requests } = await rawServer((reply) => startStream(reply).write(sse(done(call()))));
  const agent = Agent.builder('agent')
    .model(openaiResponses('gpt-5.5', { baseURL: url, apiKey: KEY }))
    .inputGuardrail({ name: 'screen', parallel: true, check: () => verdict.promise })
    .tool(
      functionTool({
        name: 'look',
        description: 'Look.',
        parameters: z.object({ q: z.string() }),
        sideEffects: 'none',
        execute: (args) => ran.push(args),
      }),
    );
  const { result } = Runner.runStreamed(agent.build(), 'Go.');
  await eventually(() => expect(requests).toHaveLength(1));
  await new Promise((resolve) => setTimeout(resolve, 100));
  verdict.resolve({ block: 'No.' });
  expect([(await failureOf(result)).code, ran]).toEqual(['guardrail_blocked', []]);
});

test('an early result still passes the output guardrails', async () => {
  const { response, result, outputs } = await midResponse({
    tool: { outputGuardrails: [{ name: 'hide', check: () => ({ replace: 'hidden' }) }] },
  });
  response.end(endWith(call()));
  await result;
  expect(outputs()).toEqual(['hidden']);
});

test.each([
  ['is cut, and its retry makes the same call', (response) => response.destroy(), ['result 2']],
  [
    'ends with other arguments',
    (response) => response.end(endWith(call({ arguments: '{"q":"b"}' }))),
    ['result 2'],
    [],
  ],
  ['ends without the call', (response) => response.end(sse(completed('Done.'))), []],
])('the early result is dropped when the response %s', async (_what, finish, expected, later = [endWith(call())]) => {
  const { ran, response, result, outputs } = await midResponse({ later });
  await eventually(() => expect(ran).toHaveLength(1));
  finish(response);
  const { state } = await result;
  expect([outputs(), ran[0].signal.aborted]).toEqual([expected, true]);
  expect(String(state)).not.toContain('result 1');
});

test.each(['failed', 'incomplete'])('the early result is dropped when the response is %s', async (status) => {
  const { ran, response, result } = await midResponse({});
  await eventually(() => expect(ran).toHaveLength(1));
  response.end(sse({ type: `response.${status}`, response: { output: [call()] } }));
  expect(String((await failureOf(result)).state)).not.toContain('result 1');
  expect(ran[0].signal.aborted).toBe(true);
});

test('an abort reaches a tool that started early', async () => {
  const controller = new AbortController();
  const { ran, result } = await midResponse({ options: { signal: controller.signal } });
  await eventually(() => expect(ran).toHaveLength(1));
  controller.abort();
  expect([(await failureOf(result)).code, ran[0].signal.aborted]).toEqual(['aborted', true]);
});
