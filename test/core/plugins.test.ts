import { Agent, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const noting = (order, name) => ({
  model: (_, next) => (order.push(`${name} model`), next()),
  tool: (_, next) => (order.push(`${name} tool`), next()),
});

test("a plugin's instructions, tools and guardrails join the agent's own", async () => {
  const { agent, sent } = await serve([toolCall('recall'), 'done']);
  const recall = spyTool('recall');
  const memory = {
    name: 'memory',
    instructions: ({ context }) => `The user is ${context.user}.`,
    tools: [recall],
    inputGuardrails: [{ name: 'in', checkText: (text) => ({ replace: `${text}!` }) }],
    outputGuardrails: [{ name: 'out', check: (answer) => ({ replace: answer.toUpperCase() }) }],
  };
  const built = agent().use(memory).use({ name: 'quiet' }).instructions('Help.').build();
  const { finalOutput } = await Runner.run(built, 'go', { context: { user: 'u7' } });
  expect([sent().instructions, sent().input[0].content]).toEqual(['Help.\n\nThe user is u7.', 'go!']);
  expect([finalOutput, recall.runs.length]).toEqual(['DONE', 1]);
});

test("its middleware goes inside the runner's and the run's", async () => {
  const { agent } = await serve([toolCall('read'), 'done']);
  const order = [];
  const built = agent()
    .tool(spyTool('read'))
    .use({ name: 'p', middleware: noting(order, 'plugin') })
    .build();
  await new Runner({ middleware: [noting(order, 'runner')] }).run(built, 'go', { middleware: [noting(order, 'run')] });
  expect(order.slice(0, 6).join()).toBe('runner model,run model,plugin model,runner tool,run tool,plugin tool');
});

test('it stays with its agent: not after a handoff, in a nested agent, or on the builder that it came from', async () => {
  const script = [toolCall('helper', { input: 'x' }), 'Helped.', toolCall('transfer_to_next'), 'done', 'plain'];
  const { agent, server } = await serve(script);
  const seen = [];
  const plugin = {
    name: 'p',
    instructions: 'Plugged.',
    middleware: [{ model: ({ ctx }, next) => (seen.push(ctx.agent), next()) }],
  };
  const base = agent('first').tool(agent('helper').build().asTool()).handoff(agent('next').build());
  await Runner.run(base.use(plugin).build(), 'go');
  await Runner.run(base.build(), 'go');
  expect(seen).toEqual(['first', 'first']);
  expect(server.requests.map(({ body }) => body.instructions === 'Plugged.')).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
});

test('instructions that throw fail the run by the name of their plugin', async () => {
  const { agent } = await serve([]);
  const built = agent()
    .use({ name: 'memory', instructions: () => Promise.reject(new Error('down')) })
    .build();
  expect(await failureOf(Runner.run(built, 'go'))).toMatchObject({
    code: 'callback_failed',
    message: expect.stringMatching(/memory/),
  });
});

test.each([
  [[{}], /"name"/],
  [[undefined], /Plugin/],
  [[{ name: 'p', tool: [] }], /"tool"/],
  [[{ name: 'p', tools: [{}] }], /not a tool/],
  [[{ name: 'p', middleware: { tools() {} } }], /"tools"/],
  [[{ name: 'p', outputGuardrails: [{ name: 'g' }] }], /"check"/],
  [[{ name: 'p' }, { name: 'p' }], /two plugins named "p"/],
  [['p', 'q'].map((name) => ({ name, tools: [spyTool('read')] })), /"read"/],
])('wrong plugins are refused: %#', (plugins, problem) => {
  expect(() => plugins.reduce((builder, it) => builder.use(it), Agent.builder('a')).build()).toThrow(problem);
});
