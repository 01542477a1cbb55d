import { Agent, customTool, functionTool, memoryStore, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { customToolCall, scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const base = Agent.builder('a').model('gpt-5.5');
const group = (name, tools, deferLoading) =>
  toolNamespace({ name, description: `About ${name}.`, tools, deferLoading });
const searching = base.tool(
  group('billing', [spyTool('refund')], true),
  spyTool('late', { deferLoading: true }),
  toolSearchTool(),
);

describe('a wrong configuration is refused, with its remedy', () => {
  test.each([
    ['a deferred tool without search', () => base.tool(spyTool('x', { deferLoading: true })), /toolSearchTool\(\)/],
    ['a deferred namespace without search', () => base.tool(group('n', [spyTool('x')], true)), /"n.x".*toolSearchTool/],
    ['two searches', () => searching.tool(toolSearchTool()), /exactly one/],
    [
      'a duplicate name',
      () => base.tool(spyTool('x'), customTool({ name: 'x', execute() {} })),
      /duplicate tool name "x"/,
    ],
    [
      'a duplicate in a namespace',
      () => base.tool(group('n', [spyTool('x')]), spyTool('x', { namespace: 'n' })),
      /duplicate.*"n.x"/,
    ],
    [
      'a duplicate namespace',
      () => base.tool(group('n', [spyTool('x')]), group('n', [spyTool('y')])),
      /two namespaces/,
    ],
    ['an invalid name', () => base.tool(spyTool('a.b')), /not a valid tool name/],
    ['a long name', () => base.tool(spyTool('a'.repeat(129))), /1 to 128/],
    ['an invalid namespace', () => base.tool(group('a b', [spyTool('x')])), /not a valid namespace name/],
    ['a member named like its namespace', () => base.tool(group('n', [spyTool('n')])), /named like its namespace/],
    ['a nested namespace', () => base.tool(group('n', [group('m', [spyTool('x')])])), /only function and custom tools/],
    ['an empty namespace', () => base.tool(group('n', [])), /has no tools/],
    [
      'an unknown tool option',
      () => base.tool(spyTool('x', { needApproval: true })),
      /unknown option "needApproval".*needsApproval/,
    ],
    ['an ill-typed option', () => base.tool(spyTool('x', { timeoutMs: '5' })), /"timeoutMs" must be a number above 0/],
    [
      'an unknown setting',
      () => base.modelSettings({ tool_choice: 'auto' }),
      /unknown option "tool_choice".*toolChoice/,
    ],
    ['a zod shape for a schema', () => base.tool(spyTool('x', { parameters: { a: z.string() } })), /z\.object/],
    ['an array of tools', () => base.tool([spyTool('x')]), /Spread an array/],
    ['an unbuilt handoff', () => base.handoff(base), /call \.build\(\)/],
    ['a guardrail without a check', () => base.inputGuardrail({ name: 'g' }), /needs the option "check"/],
    [
      'a grammar without a syntax',
      () => base.customTool({ name: 'x', format: { type: 'grammar', definition: 'a' }, execute() {} }),
      /"syntax"/,
    ],
    ['forcing a namespace', () => searching.modelSettings({ toolChoice: 'billing' }), /is a namespace/],
    ['forcing a deferred member', () => searching.modelSettings({ toolChoice: 'refund' }), /is a deferred tool/],
    [
      'forcing a deferred tool in wire form',
      () => searching.modelSettings({ toolChoice: { type: 'function', name: 'late' } }),
      /is a deferred tool/,
    ],
    ['forcing tool search', () => searching.modelSettings({ toolChoice: 'tool_search' }), /cannot be forced/],
    [
      'forcing tool search in wire form',
      () => searching.modelSettings({ toolChoice: { type: 'tool_search' } }),
      /cannot be forced/,
    ],
    ['forcing a missing tool', () => base.modelSettings({ toolChoice: 'nope' }), /not one of its tools/],
  ])('%s', (_name, configure, message) => {
    expect(() => configure().build()).toThrow(
      expect.objectContaining({ code: 'invalid_config', message: expect.stringMatching(message) }),
    );
  });

  test.each([
    ['an unknown run option', (agent) => Runner.run(agent, 'x', { maxTurn: 1 }), 'invalid_config'],
    [
      'two histories',
      (agent) => Runner.run(agent, 'x', { previousResponseId: 'r', conversationId: 'c' }),
      'invalid_config',
    ],
    ['a session without a store', (agent) => Runner.run(agent, 'x', { session: 's' }), 'invalid_config'],
    ['a run id without a store', (agent) => Runner.resume(agent, 'run_1'), 'invalid_config'],
    [
      'saved text in place of a run id',
      (agent) =>
        new Runner({ store: memoryStore() }).resume(
          agent,
          JSON.stringify({ format: 'turnloop.run', entries: 'x'.repeat(300) }),
        ),
      'invalid_config',
    ],
    ['a builder for an agent', () => Runner.run(base, 'x'), 'invalid_config'],
    ['a number for input', (agent) => Runner.run(agent, 5), 'invalid_input'],
    ['a message without a role', (agent) => Runner.run(agent, [{ content: 'x' }]), 'invalid_input'],
  ])('%s', async (_name, run, code) => {
    const model = scriptedModel([]);
    await expect(run(base.model(model).build())).rejects.toMatchObject({ code });
    expect(model.requests).toEqual([]);
  });
});

test('a builder is immutable', async () => {
  const { agent, sent } = await serve(['a']);
  const plain = agent().instructions('Plain.');
  plain.instructions('Other.').tool(spyTool('x'));
  await Runner.run(plain.build(), 'hi');
  expect(sent()).toEqual({ model: 'gpt-5.5', instructions: 'Plain.', input: [{ role: 'user', content: 'hi' }] });
});

test('instructions and enablement are asked each turn, with the context', async () => {
  const { agent, sent, outputs } = await serve([toolCall('step'), toolCall('step'), 'done']);
  const step = spyTool('step', {
    isEnabled: ({ context }) => context.steps === 0,
    execute: (_, { context }) => ++context.steps,
  });
  const built = agent()
    .instructions(async ({ context }) => `Steps: ${context.steps}`)
    .tool(step, spyTool('off', { isEnabled: false }))
    .build();
  await Runner.run(built, 'go', { context: { steps: 0 } });
  expect([sent(0), sent(1)].map((body) => [body.instructions, body.tools?.map((tool) => tool.name)])).toEqual([
    ['Steps: 0', ['step']],
    ['Steps: 1', undefined],
  ]);
  expect(outputs()).toEqual(['1', 'The tool "step" is not available now.']);
});

test('settings reach the wire', async () => {
  const { agent, sent } = await serve(['ok']);
  const settings = {
    parallelToolCalls: false,
    temperature: 0,
    maxOutputTokens: 99,
    reasoning: { effort: 'low' },
    store: false,
    verbosity: 'low',
  };
  await Runner.run(
    agent()
      .tool(spyTool('x'))
      .modelSettings(settings)
      .modelSettings({ providerOptions: { user: 'u' } })
      .build(),
    'go',
  );
  expect(sent()).toMatchObject({
    parallel_tool_calls: false,
    temperature: 0,
    max_output_tokens: 99,
    reasoning: { effort: 'low' },
    store: false,
    text: { verbosity: 'low' },
    user: 'u',
    include: ['reasoning.encrypted_content'],
  });
});

test.each([
  ['required', 'required'],
  ['x', { type: 'function', name: 'x' }],
])('the forced choice %s holds for one turn only', async (toolChoice, wire) => {
  const { agent, sent } = await serve([toolCall('x'), 'done']);
  await Runner.run(agent().tool(spyTool('x')).modelSettings({ toolChoice }).build(), 'go');
  expect([sent(0).tool_choice, sent(1).tool_choice]).toEqual([wire, 'auto']);
});

test('a namespace mixes immediate and deferred tools, and two namespaces may share a name', async () => {
  const { agent, sent, outputs } = await serve([
    [toolCall('crm.find'), toolCall('shop.find'), customToolCall('shop.sql', 'SELECT 1')],
    'done',
  ]);
  const format = { type: 'grammar', syntax: 'lark', definition: 'start: /.+/' };
  const sql = customTool({ name: 'sql', format, execute: (input) => `ran ${input}` });
  const crm = group('crm', [spyTool('find', { execute: () => 'crm', deferLoading: false }), spyTool('merge')], true);
  await Runner.run(
    agent()
      .tool(crm, group('shop', [spyTool('find', { execute: () => 'shop' }), sql]), toolSearchTool())
      .build(),
    'go',
  );
  expect(sent().tools).toMatchObject([
    {
      type: 'namespace',
      name: 'crm',
      description: 'About crm.',
      tools: [{ name: 'find' }, { name: 'merge', defer_loading: true }],
    },
    { type: 'namespace', name: 'shop', tools: [{ name: 'find' }, { type: 'custom', name: 'sql', format }] },
    { type: 'tool_search' },
  ]);
  expect(sent().tools[0].tools[0]).not.toHaveProperty('defer_loading');
  expect(outputs()).toEqual(['crm', 'shop', 'ran SELECT 1']);
});

test('a model name uses the environment, and a missing key says so', async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const { server } = await serve(['hello']);
  vi.stubEnv('OPENAI_BASE_URL', server.url).stubEnv('OPENAI_API_KEY', '');
  const agent = base.tool(functionTool({ name: 'x', execute() {} })).build();
  expect(await failureOf(Runner.run(agent, 'hi'))).toMatchObject({
    code: 'missing_api_key',
    message: expect.stringContaining('OPENAI_API_KEY'),
  });
  vi.stubEnv('OPENAI_API_KEY', 'from-env\n');
  expect((await Runner.run(agent, 'hi')).finalOutput).toBe('hello');
  expect(server.requests.map((request) => request.headers.authorization)).toEqual(['Bearer from-env']);
});
