import { Agent, memoryStore, Runner } from 'turnloop';
import { knownPrices } from 'turnloop/prices';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { approve, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const prices = { 'gpt-5.5': { input: 2, output: 10 } };
/** At those prices, such a turn costs 3. */
const paid = (output) => ({ output, usage: { inputTokens: 1e6, outputTokens: 1e5 } });

test('cache reads and writes are parts of the input, each at its own price', async () => {
  const usage = { inputTokens: 10e6, cachedInputTokens: 4e6, cacheWriteTokens: 2e6, outputTokens: 1e6 };
  const model = scriptedModel([{ output: 'done', usage }]);
  const runner = new Runner({ prices: { [model.name]: { input: 1, cachedInput: 0.25, cacheWrite: 2, output: 10 } } });
  const result = await runner.run(Agent.builder('a').model(model).build(), 'go');
  expect([result.cost, result.usage.cacheWriteTokens]).toEqual([4 + 1 + 4 + 10, 2e6]);
});

test('nested agents, repairs and resumes count, and the summary agrees', async () => {
  const script = [toolCall('helper', { input: 'x' }), 'Helped.', toolCall('pay'), 'Not JSON.', '{"ok":true}'];
  const { agent } = await serve(script.map(paid));
  const built = agent()
    .tool(agent('helper').build().asTool(), spyTool('pay', { needsApproval: true }))
    .outputSchema(z.object({ ok: z.boolean() }), { repairs: 1 })
    .build();
  const store = memoryStore();
  const paused = await new Runner({ store, prices }).run(built, 'go', { runId: 'r' });
  const done = await new Runner({ store, prices }).resume(built, 'r', {
    decisions: [approve(paused.interruptions[0])],
  });
  expect([paused.cost, done.cost, (await new Runner({ store }).runs.get('r')).cost]).toEqual([9, 15, 15]);
});

test('a summary of the history counts, and each run of a session has its own cost', async () => {
  const { agent } = await serve([
    paid(toolCall('pay')),
    paid('It was paid.'),
    { output: 'done', usage: { inputTokens: 0, outputTokens: 0 } },
    paid('Bye.'),
  ]);
  const built = agent().tool(spyTool('pay')).compaction({ threshold: 5000, mode: 'summary', keepItems: 0 }).build();
  const runner = new Runner({ store: memoryStore(), prices });
  const costOf = async (text) => (await runner.run(built, text, { session: 's' })).cost;
  expect([await costOf('Pay.'), await costOf('Thanks.')]).toEqual([6, 3]);
});

test.each([
  ['no prices', undefined],
  ['a table without the model', { other: { input: 1, output: 1 } }],
  ['a function that gives nothing', () => undefined],
  ['a function that gives half a price', () => ({ input: 1 })],
])('the cost is unknown with %s', async (_, given) => {
  const { agent } = await serve([paid('done')]);
  const runner = new Runner({ store: memoryStore(), prices: given });
  const { cost, runId } = await runner.run(agent().build(), 'go');
  expect([cost, (await runner.runs.get(runId)).cost]).toEqual([undefined, undefined]);
});

test('a price function that throws loses no response, and is reported', async () => {
  const { agent } = await serve([paid('done')]);
  const warnings = [];
  const runner = new Runner({ prices: () => JSON.parse('{') });
  runner.on('warning', ({ error }) => warnings.push(error));
  expect(await runner.run(agent().build(), 'go')).toMatchObject({ finalOutput: 'done', cost: undefined });
  expect(warnings[0]).toBeInstanceOf(SyntaxError);
});

test('one model without a price makes the whole cost unknown', async () => {
  const { agent } = await serve([paid(toolCall('helper', { input: 'x' })), paid('done')]);
  const helper = Agent.builder('helper')
    .model(scriptedModel(['Helped.']))
    .build();
  expect((await new Runner({ prices }).run(agent().tool(helper.asTool()).build(), 'go')).cost).toBeUndefined();
});

test('a function prices each request by itself', async () => {
  const { agent } = await serve([paid(toolCall('read')), paid('done')]);
  const tiered = (model, { provider, usage }) =>
    model === 'gpt-5.5' && provider === 'openai' ? { input: usage.inputTokens > 1e6 ? 4 : 2, output: 10 } : undefined;
  expect((await new Runner({ prices: tiered }).run(agent().tool(spyTool('read')).build(), 'go')).cost).toBe(6);
});

test("a budget limits cost by the runner's prices", async () => {
  const { agent } = await serve(() => paid(toolCall('read')));
  const result = await new Runner({ prices }).run(agent().tool(spyTool('read')).build(), 'go', { budget: { cost: 5 } });
  expect([result.interruptions[0].kind, result.cost]).toEqual(['budget', 6]);
});

test.each([
  ['gpt-4o', 2.5 + 1],
  ['my-own-model', undefined],
])('knownPrices gives %s the cost %s', async (model, cost) => {
  const { agent } = await serve([paid('done')], { model });
  expect((await new Runner({ prices: knownPrices }).run(agent().build(), 'go')).cost).toBe(cost);
});

test.each([{ m: { input: 1 } }, { m: { input: -1, output: 1 } }, { m: { input: 1, output: 1, cached: 1 } }, 'cheap'])(
  'the prices %j are refused',
  (wrong) => expect(() => new Runner({ prices: wrong })).toThrow(expect.objectContaining({ code: 'invalid_config' })),
);

test("a run's budget keeps the runner's prices and limits", async () => {
  const { agent } = await serve([toolCall('read')]);
  const runner = new Runner({ budget: { toolCalls: 1, prices: { 'gpt-5.5': { input: 1, output: 1 } } } });
  const { interruptions } = await runner.run(agent().tool(spyTool('read')).build(), 'go', { budget: { cost: 5 } });
  expect(interruptions).toMatchObject([{ kind: 'budget', arguments: { toolCalls: 1 } }]);
});

test('requests that are priced only later do not pass for one long request', async () => {
  const byLength = (_, { usage }) => ({ input: usage.inputTokens > 1.5e6 ? 4 : 2, output: 10 });
  const { agent } = await serve([paid(toolCall('look')), paid(toolCall('pay')), paid('done')]);
  const built = agent()
    .tool(spyTool('look'), spyTool('pay', { needsApproval: true }))
    .build();
  const { state, interruptions } = await Runner.run(built, 'go');
  const decisions = [approve(interruptions[0])];
  expect((await new Runner({ prices: byLength }).resume(built, state, { decisions })).cost).toBe(9);
});

test('a reply without usage is warned of where it would be counted', async () => {
  const { agent } = await serve([{ output: 'done', usage: { inputTokens: 0, outputTokens: 0 } }]);
  const [runner, warnings] = [new Runner({ budget: { tokens: 100 } }), []];
  runner.on('warning', ({ message }) => warnings.push(message));
  await runner.run(agent().build(), 'go');
  expect(warnings).toEqual([expect.stringContaining('reported no usage')]);
});
