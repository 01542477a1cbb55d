import * as fc from 'fast-check';
import {
  Agent,
  applyPatchTool,
  codeInterpreterTool,
  computerTool,
  customTool,
  FUNCTIONS_ONLY,
  hostedMcpTool,
  Runner,
  shellTool,
  toolNamespace,
  toolSearchTool,
  webSearchTool,
} from 'turnloop';
import { customToolCall, scriptedModel, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { spyTool, typesOf } from '../support/tools.ts';
import { serveAs, toolNames } from './setup.ts';

const shell = () =>
  shellTool({
    needsApproval: false,
    shell: {
      run: ({ commands }) =>
        commands.map((stdout) => ({ stdout, stderr: '', outcome: { type: 'exit', exit_code: 0 } })),
    },
  });
const deferred = (name, ...members) =>
  toolNamespace({
    name,
    description: `All about ${name}.`,
    deferLoading: true,
    tools: members.map((it) => spyTool(it)),
  });
/** Finds exactly the tools that the query lists. */
const searchByName = () =>
  toolSearchTool({
    search: (query, { tools }) => query.split(' ').map((name) => tools.find((it) => it.name === name)),
  });

describe.each(['chat', 'anthropic'])('on %s', (kind) => {
  test('custom, shell and patch tools work as functions, and the journal holds their native form', async () => {
    const operation = { type: 'update_file', path: 'a.txt', diff: '@@\n-a\n+b' };
    const script = [
      [
        customToolCall('db.sql', 'SELECT "é"'),
        toolCall('shell', { commands: ['ls'] }),
        toolCall('apply_patch', operation),
      ],
      'Done.',
    ];
    const { agent, sent } = await serveAs(kind, script);
    const format = { type: 'grammar', syntax: 'regex', definition: 'SELECT .+' };
    const sql = customTool({
      name: 'sql',
      namespace: 'db',
      description: 'Query.',
      format,
      execute: (input) => `ran ${input}`,
    });
    const patch = applyPatchTool({ needsApproval: false, editor: { apply: ({ path }) => `patched ${path}` } });
    const { newItems } = await Runner.run(agent().tool(sql, shell(), patch).build(), 'Go.');
    expect(newItems.slice(0, -1)).toMatchObject([
      { type: 'custom_tool_call', namespace: 'db', name: 'sql', input: 'SELECT "é"' },
      { type: 'shell_call', action: { commands: ['ls'] } },
      { type: 'apply_patch_call', operation },
      { type: 'custom_tool_call_output', output: 'ran SELECT "é"' },
      { type: 'shell_call_output', output: [{ stdout: 'ls' }] },
      { type: 'apply_patch_call_output', status: 'completed' },
    ]);
    expect(toolNames(sent())).toEqual(['db__sql', 'shell', 'apply_patch']);
    expect(JSON.stringify(sent().tools)).toContain('SELECT .+');
    expect(JSON.stringify(sent().messages)).toMatch(/ran SELECT.*exit_code.*patched a.txt/);
  });

  test.each([
    [/hosted tool "web_search".*function tool/, () => webSearchTool()],
    [/hosted tool "code_interpreter"/, () => codeInterpreterTool()],
    [
      /hosted tool "docs" \(mcp\).*local MCP server/,
      () => hostedMcpTool({ label: 'docs', url: 'http://127.0.0.1:1/mcp' }),
    ],
    [/computer tool.*remove/, () => computerTool({ computer: { screenshot: () => '', act: () => {} } })],
    [/hosted tool search/, () => toolSearchTool({ execution: 'server' })],
  ])('%s fails before any request, even when the model is only a fallback', async (message, tool) => {
    const [first, second] = [await serveAs('responses', []), await serveAs(kind, [])];
    for (const models of [[second.model], [first.model, second.model]]) {
      const error = await failureOf(
        Runner.run(
          Agent.builder('a')
            .model(...models)
            .tool(tool())
            .build(),
          'Go.',
        ),
      );
      expect(error).toMatchObject({ code: 'unsupported_feature', message: expect.stringMatching(message) });
    }
    expect([...first.server.requests, ...second.server.requests]).toEqual([]);
  });

  test('history on the server is refused in favour of a session', async () => {
    const { agent } = await serveAs(kind, []);
    expect((await failureOf(Runner.run(agent().build(), 'Go.', { previousResponseId: 'resp_1' }))).message).toMatch(
      /use a session/,
    );
  });
});

describe('names', () => {
  /** Calls every function on offer, and gives each one's name by the tool that ran. */
  async function namesOf(pairs) {
    const model = scriptedModel(
      [({ tools }) => tools.map(({ name }) => toolCall(name, { commands: ['built in'] })), 'Done.'],
      { features: FUNCTIONS_ONLY },
    );
    const tools = pairs.map(([namespace, name]) => spyTool(name, { namespace, execute: () => `${namespace}.${name}` }));
    await Runner.run(
      Agent.builder('a')
        .model(model)
        .tool(...tools, shell())
        .build(),
      'Go.',
    );
    const { input, tools: offered } = model.requests[1];
    const names = offered.map(({ name }) => name);
    expect(input.filter((item) => item.type === 'function_call').map(({ name }) => name)).toEqual(names);
    const outputs = input.filter((item) => item.type === 'function_call_output');
    expect(tools.map((tool) => tool.runs.length)).toEqual(pairs.map(() => 1));
    return Object.fromEntries(outputs.map(({ output }, index) => [output, names[index]]));
  }

  test('are valid, distinct, reversible and independent of order', async () => {
    const word = fc.string({
      unit: fc.constantFrom('a', 'b', '_', '__', 'shell', 'x'.repeat(20)),
      minLength: 1,
      maxLength: 3,
    });
    const pairs = fc
      .uniqueArray(fc.tuple(fc.option(word, { nil: undefined, freq: 2 }), word), {
        selector: String,
        minLength: 1,
        maxLength: 25,
        size: 'max',
      })
      .map((all) =>
        all.filter(([namespace, name]) => (namespace ? namespace !== name : !all.some(([other]) => other === name))),
      );
    const property = fc.asyncProperty(pairs, async (all) => {
      const names = await namesOf(all);
      expect(new Set(Object.values(names)).size).toBe(all.length + 1);
      for (const name of Object.values(names)) expect(name).toMatch(/^[\w-]{1,64}$/);
      expect(await namesOf(all.toReversed())).toEqual(names);
    });
    await fc.assert(property, { seed: 15, numRuns: 100 });
  });

  test("leave a user's own name alone, even one that looks like another tool's digest", async () => {
    const clash = [
      [undefined, 'a__b'],
      ['a', 'b'],
      [undefined, 'shell'],
    ];
    const names = await namesOf(clash);
    expect(names).toMatchObject({
      'undefined.a__b': 'a__b',
      'undefined.shell': 'shell',
      'a.b': expect.stringMatching(/^a__b_[\da-f]{10}$/),
    });
    expect((await namesOf([...clash, [undefined, names['a.b']]]))['a.b']).not.toBe(names['a.b']);
  });

  test('of tools from a registry never take the place of a listed tool', async () => {
    const [listed, found] = [spyTool('b', { namespace: 'a' }), spyTool('a__b')];
    const callBoth = ({ tools }) => [toolCall('a__b', { to: 'listed' }), toolCall(tools.at(-1).name, { to: 'found' })];
    const { agent } = await serveAs('chat', [toolSearch('any'), callBoth, 'Done.']);
    await Runner.run(
      agent()
        .tool(listed, toolSearchTool({ search: () => [found] }))
        .build(),
      'Go.',
    );
    expect([listed.runs, found.runs]).toEqual([[{ to: 'listed' }], [{ to: 'found' }]]);
  });

  test('may be written as namespace.name', async () => {
    const { agent, sent } = await serveAs('chat', [
      { type: 'function_call', name: 'crm.find', arguments: '{}' },
      'Done.',
    ]);
    const { newItems } = await Runner.run(
      agent()
        .tool(spyTool('find', { namespace: 'crm' }))
        .build(),
      'Go.',
    );
    expect(newItems.slice(0, 2)).toMatchObject([{ namespace: 'crm', name: 'find' }, { output: 'find done' }]);
    expect(sent().messages[1].tool_calls[0].function.name).toBe('crm__find');
  });

  test.each([
    ['crm.find', { function: { name: 'crm__find' } }],
    ['shell', { function: { name: 'shell' } }],
    [
      { type: 'allowed_tools', mode: 'required', tools: [{ type: 'function', name: 'find' }] },
      { allowed_tools: { tools: [{ function: { name: 'crm__find' } }] } },
    ],
  ])('are used in the tool choice %j', async (toolChoice, expected) => {
    const { agent, sent } = await serveAs('chat', ['Done.']);
    const tools = [deferred('old', 'find'), spyTool('find', { namespace: 'crm' }), shell(), toolSearchTool()];
    await Runner.run(
      agent()
        .tool(...tools)
        .modelSettings({ toolChoice })
        .build(),
      'Go.',
    );
    expect(sent().tool_choice).toMatchObject(expected);
  });
});

test.each(['{', '{"commands":"ls"}', '{"commands":[1]}', '{"commands":["ls"],"timeout_ms":"soon"}'])(
  'the shell arguments %s go back to the model as a problem',
  async (args) => {
    const { agent, sent } = await serveAs('chat', [toolCall('shell', args), 'Sorry.']);
    const { newItems } = await Runner.run(agent().tool(shell()).build(), 'Go.');
    expect(typesOf(newItems)).toEqual(['function_call', 'function_call_output', 'message']);
    expect(sent().messages.at(-1).content).toMatch(/arguments for "shell"/);
  },
);

describe('loaded tools', () => {
  const tools = () => [deferred('one', 'a', 'b'), deferred('two', 'c', 'd'), spyTool('now'), searchByName()];

  test('are added at the end, and keep their place through later searches and runs', async () => {
    const { agent, server } = await serveAs('chat', [toolSearch('d'), toolSearch('a', 'd'), 'Done.', 'Again.']);
    const { history } = await Runner.run(
      agent()
        .tool(...tools())
        .build(),
      'Go.',
    );
    await Runner.run(
      agent()
        .tool(...tools())
        .build(),
      [...history, { role: 'user', content: 'More.' }],
    );
    const lists = server.requests.map(({ body }) => body.tools);
    expect(toolNames({ tools: lists[2] })).toEqual(['now', 'tool_search', 'two__d', 'one__a']);
    expect(lists).toEqual([2, 3, 4, 4].map((length) => lists[2].slice(0, length)));
    expect(lists[0][1].function.description).toMatch(/one: All about one.\n- two: All about two/);
  });

  test('cannot be called before they are found', async () => {
    const { agent, sent } = await serveAs('chat', [toolCall('one__a'), 'Oh.']);
    await Runner.run(
      agent()
        .tool(...tools())
        .build(),
      'Go.',
    );
    expect(sent().messages.at(-1).content).toMatch(/"one.a" is not loaded/);
  });

  test('give way to newer ones at the limit, and come back when they are found again', async () => {
    const script = [toolSearch('a', 'b'), toolCall('one.a'), toolSearch('c'), toolSearch('b'), 'Done.'];
    const { agent, server } = await serveAs('chat', script, { maxTools: 4 });
    await Runner.run(
      agent()
        .tool(...tools())
        .build(),
      'Go.',
    );
    expect(server.requests.slice(2).map(({ body }) => toolNames(body).slice(2))).toEqual([
      ['one__a', 'one__b'],
      ['one__a', 'two__c'],
      ['one__b', 'two__c'],
    ]);
  });

  test('let an agent with 1,000 tools run, where 129 that are not deferred fail before any request', async () => {
    const names = (count, prefix) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
    const { agent, server } = await serveAs('chat', [toolSearch('n7t42'), toolCall('n7.n7t42'), 'Done.']);
    const error = await failureOf(
      Runner.run(
        agent()
          .tool(...names(129, 't').map((name) => spyTool(name)))
          .build(),
        'Go.',
      ),
    );
    expect(error).toMatchObject({ code: 'limit_exceeded', message: expect.stringMatching(/128.*129.*deferLoading/) });
    expect(server.requests).toEqual([]);
    const namespaces = names(10, 'n').map((name) => deferred(name, ...names(100, `${name}t`)));
    const { newItems } = await Runner.run(
      agent()
        .tool(...namespaces, toolSearchTool())
        .build(),
      'Go.',
    );
    expect(newItems.at(-2).output).toBe('n7t42 done');
  });
});
