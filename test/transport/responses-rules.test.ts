// Requests that OpenAI, or another server of the Responses API, would refuse. The mock server enforces each rule.
import { customTool, filePart, imagePart, memoryStore, Runner, toolNamespace, toolSearchTool } from 'turnloop';
import { customToolCall, toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { MODES, runIn } from '../models/setup.ts';
import { collect, failureOf, serve } from '../support/serve.ts';
import { reasoning, spyTool, typesOf } from '../support/tools.ts';
import { sse } from './support.ts';

const user = (content) => ({ role: 'user', content });

test('a model that does not reason is not asked for encrypted reasoning', async () => {
  const { agent, sent } = await serve(['Hi.'], { model: 'gpt-4.1' });
  await Runner.run(agent().modelSettings({ store: false }).build(), 'Go.');
  expect(sent().include).toBeUndefined();
});

test('a deployment that refuses encrypted reasoning is asked for it only once', async () => {
  const check = (body) => (body.include ? 'Encrypted content is not supported with this model.' : undefined);
  const { agent, server } = await serve(['One.', 'Two.'], { model: 'my-deployment', check, mayRefuse: true });
  const built = agent().modelSettings({ store: false }).build();
  for (const text of ['One.', 'Two.']) expect((await Runner.run(built, 'Go.')).finalOutput).toBe(text);
  expect(server.refusals).toHaveLength(1);
});

test('a nano model gets tool search emulated', async () => {
  const { agent, sent } = await serve([toolSearch('stock'), toolCall('stock'), 'Done.'], { model: 'gpt-5.4-nano' });
  const stock = spyTool('stock', { deferLoading: true });
  await Runner.run(agent().tool(stock, toolSearchTool()).build(), 'Go.');
  expect([typesOf(sent().tools), stock.runs]).toEqual([['function', 'function'], [{}]]);
});

test.each([
  ['gpt-5.5', {}, 'custom'],
  ['openai/gpt-5-mini', {}, 'custom'],
  ['my-deployment', { features: { toolSearch: 'native' } }, 'custom'],
  ['qwen3', { features: { customTools: 'native' } }, 'custom'],
  ['qwen3', {}, 'function'],
  ['openai/gpt-oss-120b', {}, 'function'],
])('%s with %j gets a custom tool as a %s', async (model, modelOptions, type) => {
  const { agent, sent, outputs } = await serve([customToolCall('sql', 'select 1'), 'Done.'], { model, modelOptions });
  await Runner.run(
    agent()
      .tool(customTool({ name: 'sql', execute: (input) => `Ran ${input}` }))
      .build(),
    'Go.',
  );
  expect([typesOf(sent().tools), outputs()]).toEqual([[type], ['Ran select 1']]);
});

test('literals and patterns that OpenAI refuses are left off the wire, and still checked', async () => {
  const calls = [
    { screen: '14"', label: 'é' },
    { screen: '13"', label: '1' },
    { screen: '13"', label: 'é' },
  ];
  const { agent, sent } = await serve([calls.map((args) => toolCall('order', args)), 'Done.']);
  const parameters = z.object({ screen: z.enum(['13"', '15"']), label: z.string().regex(/^\p{L}+$/u) });
  const order = spyTool('order', { parameters });
  await Runner.run(agent().tool(order).build(), 'Go.');
  expect(order.runs).toEqual([calls[2]]);
  expect(sent().tools[0].parameters.properties.screen.description).toContain('15');
});

test('an image that is too large for OpenAI becomes a note', async () => {
  const { agent, outputs } = await serve([toolCall('photo'), 'Done.'], { check: undefined });
  const execute = () => imagePart({ data: Buffer.alloc(16_000_000), mediaType: 'image/png' });
  await Runner.run(agent().tool(spyTool('photo', { execute })).build(), 'Go.');
  expect(outputs()).toMatchObject([[{ text: expect.stringContaining('too large') }]]);
});

test.each([
  ['gpt-5.5', { type: 'input_file', filename: 'a.csv' }],
  ['qwen3', { type: 'input_text', text: '[File a.csv]\nday,total' }],
])('%s gets a CSV as %j', async (model, part) => {
  const { agent, sent } = await serve(['Hi.'], { model });
  const sheet = filePart({ data: Buffer.from('day,total'), mediaType: 'text/csv', filename: 'a.csv' });
  await Runner.run(agent().build(), [user([sheet])]);
  expect(sent().input[0].content).toMatchObject([part]);
});

test("a compaction threshold is raised to OpenAI's least", async () => {
  const { agent, sent } = await serve(['Hi.']);
  await Runner.run(agent().compaction({ threshold: 500 }).build(), 'Go.');
  expect(sent().context_management[0].compact_threshold).toBe(1000);
});

describe.each(MODES)('in a %s run', (mode) => {
  test('reserved names are changed on the wire, and never confused with their neighbours', async () => {
    const [visit, other, python] = [spyTool('visit'), spyTool('visit'), spyTool('python')];
    const group = (name, tool) => toolNamespace({ name, description: 'Pages.', deferLoading: true, tools: [tool] });
    const { agent, sent } = await serve([
      toolCall('python_'),
      [toolSearch('browser', 'browser_'), toolCall('browser_.visit', { n: 1 }), toolCall('browser__.visit', { n: 2 })],
      'Done.',
    ]);
    const built = agent()
      .tool(group('browser', visit), group('browser_', other), python, toolSearchTool())
      .modelSettings({ toolChoice: 'python' })
      .build();
    const { history } = await runIn(mode, built, 'Go.');
    expect([visit.runs, other.runs, python.runs]).toEqual([[{ n: 1 }], [{ n: 2 }], [{}]]);
    const namespacesIn = (items) => items.flatMap((item) => (item.type === 'function_call' && item.namespace) || []);
    expect(namespacesIn(history)).toEqual(['browser', 'browser_']);
    expect(namespacesIn(sent().input)).toEqual(['browser_', 'browser__']);
  });

  test("reasoning in tags is not part of another maker's answer", async () => {
    const { agent } = await serve(['<think>Our floor is 40.</think>\n\nIt costs 55.'], { model: 'qwen3' });
    const { finalOutput, newItems } = await runIn(mode, agent().build(), 'Price?');
    expect([finalOutput, typesOf(newItems)]).toEqual(['It costs 55.', ['reasoning', 'message']]);
  });

  test('cache writes are counted', async () => {
    const { agent } = await serve([{ output: 'Hi.', usage: { inputTokens: 9, outputTokens: 1, cacheWriteTokens: 7 } }]);
    expect((await runIn(mode, agent().build(), 'Go.')).usage.cacheWriteTokens).toBe(7);
  });
});

test.each(MODES)('a null in any optional field of a %s reply is tolerated, and is not sent back', async (mode) => {
  const part = { type: 'output_text', text: 'Hi.', annotations: null, logprobs: null };
  const output = [
    reasoning({ id: 'rs_1', summary: null, content: null, status: null }),
    {
      type: 'message',
      id: 'msg_1',
      status: 'completed',
      role: 'assistant',
      phase: null,
      content: [null, part, { ...part, annotations: [null] }],
    },
    toolCall('a', {}, { id: null, call_id: 'c', status: null, namespace: null, caller: null }),
  ];
  const { agent } = await serve([{ raw: { body: { id: null, error: null, usage: null, output } } }, 'Done.']);
  const tool = spyTool('a');
  expect((await runIn(mode, agent().tool(tool).build(), 'Go.')).finalOutput).toBe('Done.');
  expect(tool.runs).toEqual([{}]);
});

test('half an emoji, in a reply or in the instructions, is not sent', async () => {
  const { agent, sent } = await serve([['Hi \ud83d', toolCall('a')], 'Done.']);
  await Runner.run(agent().instructions('Wave \ud83d').tool(spyTool('a')).build(), 'Go.');
  expect([sent().instructions, sent().input[1].content[0].text]).toEqual(['Wave \ufffd', 'Hi \ufffd']);
});

test('reasoning in tags is kept out of the text stream', async () => {
  const { agent } = await serve(['<think>Our floor is 40.</think> It costs 55.'], { model: 'qwen3' });
  expect((await collect(Runner.runStreamed(agent().build(), 'Price?').textStream)).join('')).toBe('It costs 55.');
});

test.each([false, true])("Qwen's template gets one system message and readable calls (chain: %s)", async (chain) => {
  const { agent, sent } = await serve([toolCall('a', '{"q": "te'), 'Sorry.'], {
    model: 'qwen3',
    modelOptions: { chain },
    mayRefuse: chain,
  });
  const input = [{ role: 'system', content: 'Pro plan.' }, user('Go.'), { role: 'developer', content: 'Hurry.' }];
  expect((await Runner.run(agent().instructions('Be brief.').tool(spyTool('a')).build(), input)).finalOutput).toBe(
    'Sorry.',
  );
  expect(sent().instructions).toBe('Be brief.\n\nPro plan.');
  expect(sent(0).input.at(-1)).toEqual(user('[System message] Hurry.'));
});

describe('what the server no longer keeps', () => {
  const ran = (container_id) => ({
    type: 'code_interpreter_call',
    container_id,
    code: 'print(4)',
    outputs: [{ type: 'logs', logs: '4' }],
  });
  const annotations = [
    {
      type: 'container_file_citation',
      container_id: 'cntr_1',
      file_id: 'f',
      filename: 'a',
      start_index: 0,
      end_index: 1,
    },
  ];
  const cited = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Four.', annotations }] };

  async function converse(script, isGone, error) {
    let hasExpired = false;
    const turns = [...script];
    const { agent, sent } = await serve(({ input }) =>
      hasExpired && isGone(JSON.stringify(input)) ? { status: 400, error } : (turns.shift() ?? 'Still here.'),
    );
    const runner = new Runner({ store: memoryStore() });
    const say = () => runner.run(agent().codeInterpreter().build(), 'Go.', { session: 's' });
    while (turns.length > 0) await say();
    hasExpired = true;
    expect([(await say()).finalOutput, (await say()).finalOutput]).toEqual(['Still here.', 'Still here.']);
    return sent().input;
  }

  test('an expired container is retold as text, and a newer one is kept', async () => {
    const script = [
      [reasoning(), ran('cntr_1'), cited],
      [reasoning(), ran('cntr_2'), 'Four.'],
    ];
    const input = await converse(script, (text) => text.includes('cntr_1'), { message: 'Container is expired.' });
    expect(input[1].content[0].text).toMatch(/expired.*print\(4\).*"4"/s);
    expect(input.flatMap((item) => item.container_id ?? [])).toEqual(['cntr_2']);
  });

  test("a hosted shell's call goes together with its output", async () => {
    const environment = { type: 'container_reference', container_id: 'cntr_1' };
    const call = { type: 'shell_call', call_id: 'c', environment, action: { commands: ['ls'] } };
    const output = [{ stdout: 'a.txt', stderr: '', outcome: { type: 'exit', exit_code: 0 } }];
    const script = [[call, { type: 'shell_call_output', call_id: 'c', output }, 'One file.']];
    const input = await converse(script, (text) => text.includes('cntr_1'), { message: 'Container is expired.' });
    expect(input[1].content[0].text).toMatch(/expired.*ls.*a\.txt/s);
    expect(typesOf(input).join()).not.toContain('shell');
  });

  test('reasoning that cannot be decrypted is left out', async () => {
    const error = { code: 'invalid_encrypted_content', message: 'It could not be verified.' };
    const input = await converse([[reasoning(), 'Hi.']], (text) => text.includes('sealed'), error);
    expect(typesOf(input)).not.toContain('reasoning');
  });

  test('a refusal that leaving things out does not mend is reported', async () => {
    const { agent, server } = await serve(() => ({ status: 400, error: { message: 'Container is expired.' } }));
    const error = await failureOf(
      Runner.run(agent().build(), [user('Go.'), { id: 'ci_1', status: 'completed', ...ran('cntr_1') }, user('More.')]),
    );
    expect([error.status, server.requests.length]).toEqual([400, 2]);
  });
});

test.each(['rate_limit_exceeded', 'server_error'])(
  '%s inside a stream is retried, and its tokens count',
  async (code) => {
    const response = { error: { code, message: 'Later.' }, usage: { input_tokens: 100, output_tokens: 1 } };
    const { agent } = await serve([{ raw: { sse: sse({ type: 'response.failed', response }) } }, 'Hi.']);
    const { finalOutput, usage } = await runIn('streamed', agent().build(), 'Go.');
    expect([finalOutput, usage.inputTokens]).toEqual(['Hi.', 110]);
  },
);
