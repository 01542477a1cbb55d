import { Runner } from 'turnloop';
import { expect, test } from 'vitest';
import { serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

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
