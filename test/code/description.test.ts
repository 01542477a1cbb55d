import { Agent, customTool, functionTool, openaiChat, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { mockServer, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod3';
import { connect } from '../mcp/support/servers.ts';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentFor, approveAll, coder } from './support.ts';

const descriptionOf = async (...tools) => (await codeTool({ tools }).definition()).description;
const taking = (parameters) => functionTool({ name: 'f', parameters, execute() {} });

describe('signatures', () => {
  test.each([
    [undefined, 'f(args?: {})'],
    [
      z.object({ a: z.string().describe('An id */'), 'b-c': z.int().max(5).optional() }),
      'f(args: { /** An id *\\/ */ a: string; /** @integer @maximum 5 */ "b-c"?: number })',
    ],
    [
      z.object({ a: z.array(z.enum(['x', 'y'])), b: z.boolean().nullable() }),
      '{ a: ("x" | "y")[]; b: boolean | null }',
    ],
    [z.object({ a: z.tuple([z.string(), z.literal(1)]) }), 'a: [string, 1]'],
    [z.object({ a: z.record(z.string(), z.number()) }), 'a: { [key: string]: number }'],
    [z3.object({ a: z3.number().default(2) }), '{ /** @default 2 */ a?: number }'],
    [
      {
        type: 'object',
        properties: { a: { $ref: '#/$defs/Node' } },
        $defs: { Node: { type: 'object', properties: { next: { $ref: '#/$defs/Node' } } } },
      },
      'type Node_1 = { next?: Node_1 };\ndeclare const tools: {\n  f(args?: { a?: Node_1 })',
    ],
  ])('schema %#', async (parameters, expected) => {
    expect(await descriptionOf(taking(parameters))).toContain(expected);
  });

  test('a namespace is an object, and a custom tool takes text', async () => {
    const sql = customTool({ name: 'run-sql', description: 'Runs SQL.', execute() {} });
    expect(await descriptionOf(toolNamespace({ name: 'db', description: 'The shop.', tools: [sql] }))).toContain(
      '  /** The shop. */ db: {\n    /** Runs SQL. */ "run-sql"(input: string): Promise<unknown>;\n  };',
    );
  });

  test('a list that changes is shown anew, and one that does not gives the same tool', async () => {
    let listed = [spyTool('first', { execute: () => void (listed = [spyTool('second')]) })];
    const tool = codeTool({ tools: [{ kind: 'group', name: 'live', tools: () => listed }] });
    const model = coder('await tools.live.first()');
    await Runner.run(Agent.builder('a').model(model).tool(tool).build(), 'go');
    expect(model.requests.map(({ tools }) => /(\w+)\(args\?/.exec(tools[0].description)[1])).toEqual([
      'first',
      'second',
    ]);
    expect(await tool.tools({})).toBe(await tool.tools({}));
  });
});

describe('deferred tools', () => {
  const vault = () =>
    toolNamespace({
      name: 'vault',
      description: 'Valuables.',
      deferLoading: true,
      tools: [
        functionTool({
          name: 'unlock',
          parameters: z.object({ pin: z.number() }),
          execute: ({ pin }) => `open ${pin}`,
        }),
      ],
    });
  const SIGNATURE = 'unlock(args: { pin: number })';
  const client = () => toolSearchTool({ execution: 'client' });

  test.each([
    ['no search tool', 'gpt-4.1', [], []],
    ["the agent's search", 'gpt-5.5', [], [client()]],
    ["the code tool's search", 'gpt-5.5', [client()], []],
    ['both', 'gpt-4.1', [toolSearchTool()], [toolSearchTool()]],
    ['a search of your own', 'gpt-5.5', [toolSearchTool({ search: (_query, { tools }) => tools })], []],
  ])('are found with %s', async (_name, name, inner, outer) => {
    const script = [toolSearch('pin'), toolCall('run_code', { code: 'return tools.vault.unlock({ pin: 7 })' }), 'ok'];
    const { server, model } = await serve(script, { model: name });
    const agent = Agent.builder('a')
      .model(model)
      .tool(codeTool({ tools: [vault(), ...inner] }), ...outer)
      .build();
    const { toolCalls } = await Runner.run(agent, 'go');
    expect(server.requests[0].text).toContain('Valuables.');
    expect(server.requests[0].text).not.toContain('unlock');
    expect(server.requests[1].text).toContain(SIGNATURE);
    expect(toolCalls.at(-1).output).toBe('open 7');
  });

  test('are left to the provider where it can search, and cannot be called directly', async () => {
    const { server, model } = await serve([[toolSearch('vault'), toolCall('vault.unlock')], 'ok']);
    const { toolCalls } = await Runner.run(
      Agent.builder('a')
        .model(model)
        .tool(codeTool({ tools: [vault()] }))
        .build(),
      'go',
    );
    const [runCode, , namespace] = JSON.parse(server.requests[0].text).tools;
    expect(runCode.description).not.toContain('unlock');
    expect(namespace.tools[0]).toMatchObject({ defer_loading: true, description: expect.stringContaining(SIGNATURE) });
    expect(toolCalls.at(-1).output).toContain('only from code');
  });

  test('can be called both ways when the agent has them too', async () => {
    const shared = vault();
    const code = 'return tools.vault.unlock({ pin: 2 })';
    const { model } = await serve([
      [toolSearch('vault'), toolCall('vault.unlock', { pin: 1 }), toolCall('run_code', { code })],
      'ok',
    ]);
    const agent = Agent.builder('a')
      .model(model)
      .tool(codeTool({ tools: [shared] }), shared, toolSearchTool())
      .build();
    expect((await Runner.run(agent, 'go')).toolCalls.slice(-2).map(({ output }) => output)).toEqual([
      'open 1',
      'open 2',
    ]);
  });
});

test('code works on Chat Completions too', async () => {
  const server = await mockServer([toolCall('run_code', { code: 'return tools.note()' }), 'ok']);
  onTestFinished(() => server.close());
  const agent = Agent.builder('a')
    .model(openaiChat('gpt-4.1', { baseURL: server.url, apiKey: 'test' }))
    .tool(codeTool({ tools: [spyTool('note')] }));
  await Runner.run(agent.build(), 'go');
  expect(JSON.parse(server.requests[1].text).messages.at(-1)).toMatchObject({ role: 'tool', content: 'note done' });
});

test('a real MCP server is listed, read and, after approval, written to', async () => {
  const notes = connect({
    command: process.execPath,
    args: [`${import.meta.dirname}/../../examples/support/notes-server.ts`],
  });
  const agent = agentFor('return tools.srv.add_note({ text: (await tools.srv.list_notes()).toUpperCase() })', [notes]);
  const paused = await Runner.run(agent, 'go');
  expect(paused.interruptions).toMatchObject([{ namespace: 'srv', arguments: { text: 'ORDER MORE DESK LAMPS.' } }]);
  const done = await Runner.resume(agent, paused.state, approveAll(paused));
  expect(done.finalOutput).toBe('Order more desk lamps. ORDER MORE DESK LAMPS.');
});
