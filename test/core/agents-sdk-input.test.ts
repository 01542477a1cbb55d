// Items as @openai/agents keeps them are converted, or refused by name. None is dropped.
import { Runner } from 'turnloop';
import { expect, test } from 'vitest';
import { failureOf, serve } from '../support/serve.ts';

const user = (...content) => ({ type: 'message', role: 'user', content });
const call = { type: 'function_call', callId: 'call_1', name: 'read', arguments: '{}', status: 'completed' };
const resultOf = (output) => ({
  type: 'function_call_result',
  callId: 'call_1',
  name: 'read',
  status: 'completed',
  output,
});
const PDF = 'data:application/pdf;base64,JVBERi0xLjQK';

async function sentFor(input) {
  const { agent, sent } = await serve(['done']);
  await Runner.run(agent().build(), input);
  return sent().input;
}

test('a history goes on with its calls and results', async () => {
  const said = { type: 'output_text', text: 'It says hi.', providerData: { annotations: [] } };
  const history = [
    { role: 'system', content: 'Be brief.' },
    { type: 'message', role: 'user', content: 'Read it.' },
    { ...call, id: 'fc_1', providerData: { id: 'fc_1', type: 'function_call' } },
    resultOf({ type: 'text', text: 'hi' }),
    { type: 'message', id: 'msg_1', role: 'assistant', status: 'completed', content: [said], providerData: {} },
    user({ type: 'input_text', text: 'Thanks.' }),
  ];
  const input = await sentFor(history);
  expect(input).toHaveLength(6);
  expect(input.slice(2, 4)).toMatchObject([
    { type: 'function_call', call_id: 'call_1' },
    { type: 'function_call_output', call_id: 'call_1', output: 'hi' },
  ]);
  expect(JSON.stringify(input)).toMatch(/It says hi/);
  expect(JSON.stringify(input)).not.toMatch(/callId|providerData/);
});

test.each([
  [{ type: 'input_image', image: 'https://example.com/a.png' }, { image_url: 'https://example.com/a.png' }],
  [
    { type: 'input_image', image: { id: 'file_1' }, detail: 'low' },
    { file_id: 'file_1', detail: 'low' },
  ],
  [{ type: 'input_image', image: { id: 'file_1' } }, { file_id: 'file_1' }],
  [{ type: 'input_file', file: { url: 'https://example.com/a.pdf' } }, { file_url: 'https://example.com/a.pdf' }],
  [{ type: 'input_file', file: { id: 'file_1' } }, { file_id: 'file_1' }],
  [
    { type: 'input_file', file: PDF, filename: 'a.pdf' },
    { file_data: PDF, filename: 'a.pdf' },
  ],
  [
    { type: 'input_file', file: PDF, providerData: { filename: 'a.pdf' } },
    { file_data: PDF, filename: 'a.pdf' },
  ],
])('the part %j is converted, in a message and in a result', async (part, converted) => {
  const input = await sentFor([user(part), call, resultOf([part])]);
  expect([input[0].content, input[2].output]).toMatchObject([[converted], [converted]]);
});

test.each([
  [{ type: 'hosted_tool_call', name: 'web_search_call', status: 'completed' }, /"hosted_tool_call"/],
  [{ type: 'reasoning', id: 'rs_1', content: [{ type: 'input_text', text: 'Hm.' }] }, /"reasoning"/],
  [{ type: 'computer_call', callId: 'c', status: 'completed', action: { type: 'wait' } }, /"computer_call"/],
  [{ type: 'shell_call_output', callId: 'c', output: [] }, /"shell_call_output"/],
  [{ type: 'unknown', providerData: {} }, /"unknown"/],
  [resultOf({ type: 'image', image: 'https://example.com/a.png' }), /"function_call_result"/],
  [user({ type: 'audio', audio: 'AAAA' }), /another API/],
  [{ type: 'message_output_item', rawItem: user({ type: 'input_text', text: 'Hi.' }) }, /"message_output_item"/],
])('%j is refused by name', async (item, name) => {
  const { agent } = await serve([]);
  const { code, message } = await failureOf(Runner.run(agent().build(), [{ role: 'user', content: 'go' }, item]));
  expect([code, message]).toEqual(['invalid_input', expect.stringMatching(name)]);
  expect(message).toContain('item 1');
});
