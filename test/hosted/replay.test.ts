// The strict server refuses any of these histories if it gets them as they are.
import { functionTool, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { serve } from '../support/serve.ts';

const now = functionTool({ name: 'now', parameters: z.object({}), execute: () => 'Noon.' });
const typesOf = ({ input }) => input.map((item) => item.role ?? item.type).join(' ');
const environment = { type: 'container_reference', container_id: 'cntr_1' };

test('fields that the server writes but does not read are left out', async () => {
  const call = toolCall('now', {}, { created_by: 'someone', status: null, namespace: null });
  const { agent, sent } = await serve([call, 'Noon.']);
  const { newItems } = await Runner.run(agent().tool(now).build(), 'Time?');
  expect(Object.keys(sent().input[1]).toSorted()).toEqual(['arguments', 'call_id', 'id', 'name', 'type']);
  expect(newItems[0].created_by).toBe('someone');
});

test('a name that the model made up goes back in a form that is accepted', async () => {
  const { agent, sent, outputs } = await serve([toolCall('x', {}, { name: 'functions.now' }), 'Sorry.']);
  await Runner.run(agent().tool(now).build(), 'Time?');
  expect(sent().input[1].name).toBe('functions_now');
  expect(outputs()[0]).toContain('There is no tool "functions.now"');
});

test.each([
  ['moves before them', [], 'user assistant function_call function_call'],
  [
    'stays when reasoning leads the calls',
    [{ type: 'reasoning' }],
    'user reasoning function_call assistant function_call',
  ],
])('a message between calls %s', async (_, lead, order) => {
  const { agent, sent } = await serve([[...lead, toolCall('now'), 'And again.', toolCall('now')], 'Noon.']);
  await Runner.run(agent().tool(now).build(), 'Time?');
  expect(typesOf(sent())).toBe(`${order} function_call_output function_call_output`);
});

test.each([
  ['a web search', [{ type: 'web_search_call', action: { type: 'search', query: 'time' } }], ''],
  [
    'an MCP call',
    [{ type: 'mcp_call', server_label: 'clock', name: 'read', arguments: '{}', output: '12' }],
    'assistant ',
  ],
  [
    'a hosted shell',
    [
      { type: 'shell_call', call_id: 'a', action: { commands: ['date'] }, environment },
      { type: 'shell_call_output', call_id: 'a', output: [] },
    ],
    'shell_call shell_call_output ',
  ],
])('without storage, reasoning with no ciphertext is dropped and does not strand %s', async (_, items, kept) => {
  const { agent, sent } = await serve([[{ type: 'reasoning' }, ...items, toolCall('now')], 'Noon.']);
  await Runner.run(agent().tool(now).modelSettings({ store: false }).build(), 'Time?');
  expect(typesOf(sent())).toBe(`user ${kept}function_call function_call_output`);
});
