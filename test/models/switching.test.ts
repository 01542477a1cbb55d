// The servers are strict, and `serveAs` fails a test if one refuses any request.
import {
  Agent,
  applyPatchTool,
  customTool,
  hostedMcpTool,
  memoryStore,
  programmaticToolCalling,
  Runner,
  RunState,
  shellTool,
  toolNamespace,
  toolSearchTool,
  webSearchTool,
} from 'turnloop';
import { customToolCall, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { serveAs, thought, toolNames } from './setup.ts';

const KINDS = ['responses', 'older responses', 'chat', 'anthropic'];
const DIRECTIONS = KINDS.flatMap((from) => KINDS.map((to) => [from, to]));

function workshop(needsApproval = false) {
  const refund = spyTool('refund', { needsApproval });
  const tools = [
    toolNamespace({ name: 'billing', description: 'Refunds.', deferLoading: true, tools: [refund] }),
    toolSearchTool(),
    customTool({ name: 'sql', description: 'Query.', execute: () => 'one row' }),
    shellTool({
      needsApproval: false,
      shell: { run: () => [{ stdout: 'a.txt', stderr: '', outcome: { type: 'timeout' } }] },
    }),
    applyPatchTool({ needsApproval: false, editor: { apply: () => 'deleted it' } }),
  ];
  return { refund, tools };
}

/** Three turns that leave reasoning, a search and every kind of local call in the history. */
function opening(kind) {
  const [action, operation] = [{ commands: ['ls'] }, { type: 'delete_file', path: 'a.txt' }];
  const local = kind.endsWith('responses')
    ? [
        { type: 'shell_call', action },
        { type: 'apply_patch_call', operation },
      ]
    : [toolCall('shell', action), toolCall('apply_patch', operation)];
  return [
    [thought('Private one.'), 'Looking.', customToolCall('sql', 'SELECT 1'), ...local],
    [thought('Private two.'), toolSearch('billing')],
    [thought('Private three.'), toolCall('billing.refund', { order: 1 })],
  ];
}

const closing = [[thought('Mine.'), toolCall('billing.refund', { order: 2 })], 'Done.'];

function expectTakeOver(result, refund, { sent }) {
  expect(result.finalOutput).toBe('Done.');
  // The tool that the first model found is still loaded for the second.
  expect(refund.runs).toEqual([{ order: 1 }, { order: 2 }]);
  expect(JSON.stringify(sent())).toMatch(/Looking.*one row.*a\.txt.*deleted it.*refund done.*Mine\./);
  expect(JSON.stringify(sent())).not.toMatch(/Private/);
}

describe.each(DIRECTIONS)('from %s to %s', (from, to) => {
  // The name tells two Claude models apart, as the address does for the others.
  const serveSecond = (script) => serveAs(to, script, to === 'anthropic' ? { name: 'claude-opus-4-5' } : {});

  test('by a fallback', async () => {
    const first = await serveAs(from, [...opening(from), { status: 503 }, { status: 503 }], { maxRetries: 0 });
    const second = await serveSecond(closing);
    const { refund, tools } = workshop();
    expectTakeOver(
      await Runner.run(
        Agent.builder('a')
          .model(first.model, second.model)
          .tool(...tools)
          .build(),
        'Go.',
      ),
      refund,
      second,
    );
  });

  test('by a handoff', async () => {
    const first = await serveAs(from, [...opening(from), [thought('Private four.'), toolCall('transfer_to_b')]]);
    const second = await serveSecond(closing);
    const { refund, tools } = workshop();
    const next = second
      .agent('b')
      .tool(...tools)
      .build();
    expectTakeOver(
      await Runner.run(
        first
          .agent('a')
          .tool(...tools)
          .handoff(next)
          .build(),
        'Go.',
      ),
      refund,
      second,
    );
  });

  test('by a resume with another model, with a call still open', async () => {
    const [first, second] = [await serveAs(from, opening(from)), await serveSecond(closing)];
    const { refund, tools } = workshop(({ order }) => order === 1);
    const agent = first
      .agent()
      .tool(...tools)
      .build();
    const { state, interruptions } = await Runner.run(agent, 'Go.');
    const options = { model: second.model, decisions: [approve(interruptions[0])] };
    expectTakeOver(await Runner.resume(agent, RunState.fromString(String(state)), options), refund, second);
  });

  // Without the journal, one Responses server cannot tell another's reasoning from its own.
  if (from.endsWith('responses') && to.endsWith('responses')) return;

  test('by passing the history on', async () => {
    const [first, second] = [await serveAs(from, [...opening(from), 'So far.']), await serveSecond(closing)];
    const { refund, tools } = workshop();
    const { history } = await Runner.run(
      first
        .agent()
        .tool(...tools)
        .build(),
      'Go.',
    );
    expectTakeOver(
      await Runner.run(
        second
          .agent()
          .tool(...tools)
          .build(),
        [...history, { role: 'user', content: 'More.' }],
      ),
      refund,
      second,
    );
  });
});

test.each(['chat', 'anthropic'])(
  'hosted work between calls, and searches side by side, leave a valid history for %s',
  async (to) => {
    const [hosted, search] = [
      { call_id: null, execution: 'server' },
      { type: 'tool_search_call', arguments: { paths: ['x'] } },
    ];
    const searched = [
      search,
      search,
      { type: 'tool_search_output', tools: [] },
      { type: 'tool_search_output', tools: [] },
    ].map((it) => ({ ...it, ...hosted }));
    const web = { type: 'web_search_call', action: { type: 'search', query: 'x' } };
    const first = await serveAs('responses', [
      [toolCall('look'), ...searched, web, 'Found it.', toolCall('transfer_to_b')],
    ]);
    const second = await serveAs(to, ['Done.']);
    const agent = first
      .agent()
      .tool(spyTool('look'), webSearchTool(), ...workshop().tools)
      .handoff(second.agent('b').build());
    expect((await Runner.run(agent.build(), 'Go.')).finalOutput).toBe('Done.');
    expect(JSON.stringify(second.sent())).toMatch(/Found it.*No tools matched.*No tools matched.*look done/);
  },
);

test("a deferred top-level tool's call gets the namespace that the Responses API wants back", async () => {
  const first = await serveAs('chat', [toolSearch('weather'), toolCall('weather'), { status: 503 }], { maxRetries: 0 });
  const second = await serveAs('responses', ['Sunny.']);
  const tools = [spyTool('weather', { deferLoading: true }), toolSearchTool()];
  await Runner.run(
    Agent.builder('a')
      .model(first.model, second.model)
      .tool(...tools)
      .build(),
    'Go.',
  );
  expect(toolNames(first.sent())).toEqual(['tool_search', 'weather']);
  expect(second.sent().input.at(-2)).toMatchObject({ name: 'weather', namespace: 'weather' });
});

test('a session moves between two Responses servers without the reasoning of the first', async () => {
  const [first, second] = [
    await serveAs('responses', [[thought('Private.'), 'Hi.']]),
    await serveAs('responses', ['Hello.']),
  ];
  const runner = new Runner({ store: memoryStore() });
  await runner.run(first.agent().build(), 'Go.', { session: 's' });
  await runner.run(second.agent().build(), 'More.', { session: 's' });
  expect(second.sent().input.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
});

test.each(KINDS)(
  "%s is told of a hosted MCP call in words, and gets a program's calls without the program",
  async (to) => {
    const mcp = { type: 'mcp_call', server_label: 'docs', name: 'publish', arguments: '{}', output: 'Published.' };
    const program = { type: 'program', call_id: 'prog', code: 'look()', fingerprint: 'sealed' };
    const look = toolCall('look', {}, { caller: { type: 'program', caller_id: 'prog' } });
    const first = await serveAs('responses', [[mcp, program, look, toolCall('transfer_to_b')]]);
    const second = await serveAs(to, ['Done.']);
    const docs = hostedMcpTool({ label: 'docs', url: 'http://127.0.0.1:1/mcp' });
    const tools = [docs, programmaticToolCalling(), spyTool('look', { allowedCallers: ['programmatic'] })];
    await Runner.run(
      first
        .agent()
        .tool(...tools)
        .handoff(second.agent('b').build())
        .build(),
      'Go.',
    );
    expect(JSON.stringify(second.sent())).toMatch(/I called docs.publish.*Published.*look done/);
    expect(JSON.stringify(second.sent())).not.toMatch(/prog/);
  },
);
