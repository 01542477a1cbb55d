// Responses, results and inputs that are easily misread.
import { Agent, Runner, toolSearchTool } from 'turnloop';
import { scriptedModel, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failureOf, serve } from '../support/serve.ts';
import { reasoning, spyTool } from '../support/tools.ts';

const webSearch = { type: 'web_search_call', action: { type: 'search', query: 'rivers' } };
const deferred = (tool) => [spyTool(tool, { deferLoading: true }), toolSearchTool()];

describe('the answer', () => {
  test('is not what was said before a hosted call', async () => {
    const { agent } = await serve([['Let me look.', webSearch, 'The ', 'Nile.']]);
    expect((await Runner.run(agent().webSearch().build(), 'go')).finalOutput).toBe('The Nile.');
  });

  test('is the last message, when it is structured', async () => {
    const { agent } = await serve([['{"river":"?"}', '{"river":"Nile"}']]);
    const built = agent()
      .outputSchema(z.object({ river: z.string() }))
      .build();
    expect((await Runner.run(built, 'go')).finalOutput).toEqual({ river: 'Nile' });
  });

  test('is still to come when a response ends on a search result', async () => {
    const { agent } = await serve([['Let me find a tool.', toolSearch('pay')], 'Found it.']);
    expect(
      (
        await Runner.run(
          agent()
            .tool(...deferred('pay'))
            .build(),
          'go',
        )
      ).finalOutput,
    ).toBe('Found it.');
  });

  test.each([
    ['empty', { type: 'message', role: 'assistant', content: [] }],
    ['unfinished_call', toolCall('pay', {}, { status: 'incomplete' })],
  ])('is missing, as %s, whatever the status of the response', async (reason, item) => {
    const { agent } = await serve([item]);
    const pay = spyTool('pay');
    expect([(await failureOf(Runner.run(agent().tool(pay).build(), 'go'))).reason, pay.runs]).toEqual([reason, []]);
  });
});

test.each([
  [() => ({ byId: new Map([['a', new Set([1n])]]) }), '{"byId":{"a":["1"]}}'],
  [() => 'a😀'.slice(0, 2), 'a\ufffd'],
  [() => ({ rows: Promise.resolve([]) }), /"read" ran.*promise/],
  [async function* () {}, /"read" ran.*generator/],
  [() => new Response('text'), /"read" ran.*Response/],
  [() => new ArrayBuffer(1), /"read" ran.*bytes/],
  [() => Buffer.from('text'), /"read" ran.*bytes/],
  [() => new Error('secret'), /"read" ran.*Throw it/],
])('the result of %s is never a silent {}', async (execute, expected) => {
  const { agent, outputs } = await serve([toolCall('read'), 'done']);
  await Runner.run(agent().tool(spyTool('read', { execute })).build(), 'go');
  expect(outputs()).toEqual([typeof expected === 'string' ? expected : expect.stringMatching(expected)]);
});

test('a tool that is disabled is not forced', async () => {
  const { agent, sent } = await serve(['done']);
  const tools = [spyTool('pay', { isEnabled: () => false }), spyTool('read')];
  await Runner.run(
    agent()
      .tool(...tools)
      .modelSettings({ toolChoice: 'pay' })
      .build(),
    'go',
  );
  expect(sent().tool_choice).toBe('auto');
});

test('one tool of a hosted MCP server can be forced', async () => {
  const { agent, sent } = await serve(['done']);
  const toolChoice = { type: 'mcp', server_label: 'wiki', name: 'ask' };
  await Runner.run(
    agent().mcp({ label: 'wiki', url: 'http://127.0.0.1/mcp' }).modelSettings({ toolChoice }).build(),
    'go',
  );
  expect(sent().tool_choice).toEqual(toolChoice);
});

test('a tool that an earlier run loaded on the server can be called', async () => {
  const { agent } = await serve([[toolSearch('pay'), 'Ready.'], toolCall('pay', {}, { namespace: 'pay' }), 'Paid.']);
  const [pay, search] = deferred('pay');
  const built = agent().tool(pay, search).build();
  await Runner.run(built, 'Pay.', { previousResponseId: (await Runner.run(built, 'go')).lastResponseId });
  expect(pay.runs).toHaveLength(1);
});

describe('an item that has lost its reasoning', () => {
  test('to the caller costs one refused request', async () => {
    const script = [[reasoning(), toolCall('read')], [reasoning(), 'One.'], toolCall('read'), 'Two.'];
    const { agent, server } = await serve(script, { mayRefuse: true });
    const built = agent().tool(spyTool('read')).build();
    const cut = (await Runner.run(built, 'go')).history.filter((item) => item.type !== 'reasoning');
    const { finalOutput } = await Runner.run(built, [...cut, { role: 'user', content: 'Again.' }]);
    expect([finalOutput, server.refusals.length]).toEqual(['Two.', 1]);
  });

  test('never parts a hosted MCP call from its grant', async () => {
    const call = { server_label: 'wiki', name: 'edit', arguments: '{}' };
    const script = [
      [reasoning(), toolCall('read')],
      { type: 'mcp_approval_request', id: 'mcpr_1', ...call },
      [{ type: 'mcp_call', approval_request_id: 'mcpr_1', output: 'ok', ...call }, 'Edited.'],
      'done',
    ];
    const { agent, sent } = await serve(script, { mayRefuse: true });
    const built = agent().tool(spyTool('read')).mcp({ label: 'wiki', url: 'http://127.0.0.1/mcp' }).build();
    const { history } = await Runner.run(built, 'go', { onApproval: () => ({ decision: 'approve' }) });
    await Runner.run(built, [
      ...history.filter((item) => item.type !== 'reasoning'),
      { role: 'user', content: 'More.' },
    ]);
    expect(
      sent()
        .input.filter((item) => item.approval_request_id)
        .map((item) => item.type),
    ).toEqual(['mcp_approval_response', 'mcp_call']);
  });

  test('to a handoff filter that rewrote it costs none', async () => {
    const { agent, sent } = await serve([[reasoning(), 'Card 4242.', toolCall('transfer_to_next')], 'done']);
    const filter = (history) => JSON.parse(JSON.stringify(history).replace('4242', 'hidden'));
    await Runner.run(agent().handoff(agent('next').build(), { filter }).build(), 'go');
    expect(JSON.stringify(sent().input)).toContain('Card hidden.');
  });
});

describe('a usual mistake gets its remedy', () => {
  const builder = Agent.builder('a').model(scriptedModel(() => 'done'));
  const agent = builder.build();
  const runWith = (input, options) => () => Runner.run(agent, input, options);
  test.each([
    [runWith([]), /nothing to send/],
    [runWith([{ role: 'tool', content: 'x' }]), /function_call_output/],
    [runWith([{ role: 'user', content: [{ type: 'text', text: 'x' }] }]), /input_text/],
    [runWith('go', { stream: true }), /runStreamed/],
    [runWith('go', { maxSteps: 3 }), /Use "maxTurns"/],
    [runWith('go', { max_turns: 3 }), /Use "maxTurns"/],
    [runWith('go', { store: {} }), /new Runner/],
    [async () => Runner.run(agent, (await Runner.run(agent, 'go')).state), /use resume/],
    [() => spyTool('a', { inputSchema: z.object({}) }), /Use "parameters"/],
    [() => builder.model({ doGenerate() {} }).build(), /fromAiSdk/],
    [() => builder.tool(agent).build(), /asTool/],
    [() => builder.tool([spyTool('a')]).build(), /Spread/],
    [() => builder.shell({ run() {} }), /\{ shell \}/],
    [() => builder.applyPatch({ apply() {} }), /\{ editor \}/],
    [() => scriptedModel('done'), /array of turns/],
  ])('%#: %s', async (mistake, remedy) => {
    await expect(async () => mistake()).rejects.toThrow(remedy);
  });
});

test('a result can be logged as JSON, with its agent by name', async () => {
  const { agent } = await serve(['done']);
  expect(JSON.parse(JSON.stringify(await Runner.run(agent().build(), 'go'))).lastAgent).toEqual({ name: 'agent' });
});

test.each(['native', 'emulated'])('a script calls the %s shell and editor by name', async (mode) => {
  const operation = { type: 'delete_file', path: 'a.txt' };
  const script = [toolCall('shell', { commands: ['ls'] }), toolCall('apply_patch', operation), 'done'];
  const { agent } = await serve(script, { modelOptions: { features: { shell: mode, applyPatch: mode } } });
  const seen = [];
  const built = agent()
    .shell({ shell: { run: ({ commands }) => void seen.push(commands) }, needsApproval: false })
    .applyPatch({ editor: { apply: (it) => void seen.push(it) }, needsApproval: false })
    .build();
  await Runner.run(built, 'go');
  expect(seen).toEqual([['ls'], operation]);
});
