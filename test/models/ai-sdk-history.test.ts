import {
  filePart,
  functionTool,
  imagePart,
  memoryStore,
  messagesOnly,
  Runner,
  RunState,
  toolSearchTool,
} from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { bedrockSays, claudeSays, geminiSays, onProvider } from './loopback.ts';
import { JPEG, PDF, png } from './media.ts';
import { MODES, runIn, serveAs, thought } from './setup.ts';

const thoughtsIn = ({ messages }) => messages.flatMap((it) => it.content).flatMap((block) => block.thinking ?? []);
const user = (...content) => [{ role: 'user', content }];
const image = (data, mediaType = 'image/png') => imagePart({ data, mediaType });
const file = (data, mediaType, filename = 'a') => filePart({ data, mediaType, filename });

test.each([
  ['Terms & Conditions.pdf', 'Terms Conditions'],
  ['a \t b , c.pdf', 'a b c'],
  ['Résumé_2026 (1).pdf', 'Resume 2026 (1)'],
  ['請求書.pdf', 'document-1'],
  ['請求書', 'document-1'],
])('Bedrock gets the file %j as %j', async (filename, name) => {
  const { agent, requests } = await onProvider('bedrock', [bedrockSays('OK.')]);
  await Runner.run(agent().build(), user(file(PDF, 'application/pdf', filename)));
  expect(requests[0].messages[0].content.find((it) => it.document).document.name).toBe(name);
});

describe('reasoning that is bound to its prefix', () => {
  const serve = (...turns) =>
    serveAs(
      'anthropic',
      turns.map((turn, at) => [thought(`t${at}`), turn]),
      { name: 'claude-opus-5-5' },
    );

  test.each(MODES)('stays through a %s tool loop, a save and a load', async (mode) => {
    const { agent, sent } = await serve(toolCall('look'), toolCall('pay'), toolCall('look'), 'Done.');
    const built = agent()
      .instructions('Be brief.')
      .tool(spyTool('look'), spyTool('pay', { needsApproval: true }))
      .build();
    const paused = await runIn(mode, built, 'Go.');
    await Runner.resume(built, RunState.fromString(String(paused.state)), {
      decisions: [approve(paused.interruptions[0])],
    });
    expect(thoughtsIn(sent())).toEqual(['t0', 't1', 't2']);
  });

  test('is left out after a tool search, and what follows it stays', async () => {
    const { agent, sent } = await serve(toolCall('tool_search', { query: 'stock' }), toolCall('stock'), 'Done.');
    await Runner.run(
      agent()
        .tool(spyTool('stock', { deferLoading: true }), toolSearchTool())
        .build(),
      'Go.',
    );
    expect([thoughtsIn(sent(1)), thoughtsIn(sent(2))]).toEqual([[], ['t1']]);
  });

  test('is left out after a handoff', async () => {
    const { agent, sent } = await serve(toolCall('transfer_to_b'), 'Done.');
    await Runner.run(agent().handoff(agent('b').build()).build(), 'Go.');
    expect(thoughtsIn(sent())).toEqual([]);
  });

  test('is left out after a compaction', async () => {
    const { agent, sent } = await serve(toolCall('look'), toolCall('look'), 'Summary.', 'Done.');
    let calls = 0;
    const look = spyTool('look', { execute: () => 'x'.repeat(calls++ * 8000) });
    const result = await Runner.run(agent().tool(look).compaction({ threshold: 1000, keepItems: 3 }).build(), 'Go.');
    expect([result.finalOutput, thoughtsIn(sent())]).toEqual(['Done.', []]);
  });

  test('follows a session whose instructions change, and change back', async () => {
    const { agent, server } = await serve('a', 'b', 'c', 'd', 'e');
    const runner = new Runner({ store: memoryStore() });
    for (const text of ['One.', 'Two.', 'Two.', 'One.', 'One.'])
      await runner.run(agent().instructions(text).build(), 'Hi.', { session: 's' });
    expect(server.requests.map(({ body }) => thoughtsIn(body))).toEqual([[], [], ['t1'], ['t0'], ['t0', 't3']]);
  });

  test('is left out on any model that refuses it', async () => {
    const turn = claudeSays([
      { type: 'thinking', thinking: 'Hm', signature: 's' },
      { type: 'tool_use', id: 't', name: 'a', input: {} },
    ]);
    const message = 'messages.1.content.0: Invalid `signature` in `thinking` block.';
    const { agent, requests } = await onProvider('anthropic', [
      turn,
      { status: 400, body: { error: { message } } },
      claudeSays('Done.'),
    ]);
    expect((await Runner.run(agent().tool(spyTool('a')).build(), 'Go.')).finalOutput).toBe('Done.');
    expect(requests.map(thoughtsIn)).toEqual([[], ['Hm'], []]);
  });
});

describe('Claude', () => {
  test('is not sent a history that ends with the assistant', async () => {
    const { agent, sent } = await serveAs('anthropic', [['Over to billing.', toolCall('transfer_to_b')], 'Done.']);
    await Runner.run(agent().handoff(agent('b').build(), { filter: messagesOnly }).build(), 'Go.');
    expect(sent().messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
  });

  test('is not sent half a surrogate pair', async () => {
    const { agent, sent } = await serveAs('anthropic', ['Hi.']);
    const call = toolCall('a', '{"\\udc00":"\\ud83d"}', { call_id: 'c' });
    const history = [
      { role: 'user', content: '\ud83d' },
      call,
      { type: 'function_call_output', call_id: 'c', output: '\ud83d' },
    ];
    await Runner.run(agent().instructions('\ud83d').build(), history);
    expect(sent().messages[1].content[0].input).toEqual({ '\ufffd': '\ufffd' });
  });

  test('gets a CSV as text, an image under its true label, and notes for the rest', async () => {
    const { agent, sent } = await serveAs('anthropic', ['Seen.']);
    const huge = image(Buffer.concat([png(), Buffer.alloc(4_000_000)]));
    const parts = [file(Buffer.from('a,b'), 'text/csv'), image(JPEG), huge, file(Buffer.alloc(9), 'application/zip')];
    await Runner.run(agent().build(), user(...parts));
    expect(sent().messages[0].content).toMatchObject([
      { text: '[File a]\na,b' },
      { source: { media_type: 'image/jpeg' } },
      { text: expect.stringContaining('too large') },
      { text: expect.stringContaining('application/zip') },
    ]);
  });

  test.each([
    [2000, 25],
    [2001, 20],
  ])('gets, of 25 images of %i pixels, %i', async (side, count) => {
    const { agent, sent } = await serveAs('anthropic', ['Seen.']);
    await Runner.run(agent().build(), user(...Array(25).fill(image(png(side)))));
    expect(sent().messages[0].content.filter(({ type }) => type === 'image')).toHaveLength(count);
  });

  test('calls a tool whose property names it would refuse', async () => {
    const call = ({ tools }) =>
      claudeSays({ type: 'tool_use', id: 't', name: 'list', input: { [tools[0].input_schema.required[0]]: 5 } });
    const { agent, requests } = await onProvider('anthropic', [call, claudeSays('Done.')]);
    const list = functionTool({
      name: 'list',
      parameters: z.object({ 'page[size]': z.number() }),
      execute: (args) => args,
    });
    const { toolCalls } = await Runner.run(agent().tool(list).build(), 'Go.');
    expect(toolCalls[0].output).toBe('{"page[size]":5}');
    expect(requests[0].tools[0].input_schema.required[0]).toMatch(/^\w+$/);
  });

  test('fills in a form with more optional fields than it takes unions', async () => {
    const { agent, sent } = await serveAs('anthropic', ['{"f19":"x"}']);
    const form = z.object(Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`f${at}`, z.string().optional()])));
    expect((await Runner.run(agent().outputSchema(form).build(), 'Go.')).finalOutput).toEqual({ f19: 'x' });
    expect(Object.keys(sent().output_config.format.schema.properties)).toHaveLength(20);
  });
});

test("a model that is not Claude gets nothing on Anthropic's API that breaks a grammar", async () => {
  const { agent, requests } = await onProvider('anthropic', [claudeSays('Hi.')], { name: 'qwen3' });
  const parameters = z.object({ to: z.email(), body: z.string().max(5000) });
  await Runner.run(agent().tool(spyTool('send', { parameters })).build(), 'Go.');
  expect(JSON.stringify(requests[0].tools)).not.toMatch(/"(pattern|maxLength)":/);
});

describe('Bedrock', () => {
  const calls = (name) => bedrockSays({ toolUse: { toolUseId: name, name, input: {} } }, 'tool_use');

  test('is told earlier calls and results as text when the agent has no tools', async () => {
    const { agent, requests } = await onProvider('bedrock', [
      calls('balance'),
      calls('transfer_to_b'),
      bedrockSays('Done.'),
    ]);
    const balance = spyTool('balance', { execute: () => ['EUR 4217', image(png())] });
    await Runner.run(agent().tool(balance).handoff(agent('b').build()).build(), 'Go.');
    expect(JSON.stringify(requests[2].messages)).toMatch(
      /called the tool balance.*not from the user.*EUR 4217.*"image"/,
    );
  });

  test('is told them when tools are turned off, too', async () => {
    const { agent, requests } = await onProvider('bedrock', [bedrockSays('Done.')]);
    const history = [
      toolCall('a', {}, { call_id: 'c' }),
      { type: 'function_call_output', call_id: 'c', output: '4217' },
    ];
    await Runner.run(agent().tool(spyTool('a')).modelSettings({ toolChoice: 'none' }).build(), history);
    expect(JSON.stringify(requests[0].messages)).toContain('4217');
  });

  test.each([undefined, 'us.meta.llama4-scout-17b-instruct-v1:0'])('gets no more than it takes (%s)', async (name) => {
    const { agent, requests } = await onProvider('bedrock', [calls('blank'), calls('read'), bedrockSays('Done.')], {
      name,
    });
    const documents = Array(6).fill(file(PDF, 'application/pdf'));
    const read = spyTool('read', { execute: () => [...documents, imagePart({ url: 'https://example.com/a.png' })] });
    await Runner.run(
      agent()
        .tool(read, spyTool('blank', { execute: () => '' }))
        .build(),
      user(documents[0]),
    );
    const sent = JSON.stringify(requests[2].messages);
    expect(sent.match(/"document":/g)).toHaveLength(5);
    expect(sent).toContain('cannot be shown to you: https://example.com/a.png');
  });

  test('gives a text-only model a note for an image', async () => {
    const { agent, requests } = await onProvider('bedrock', [bedrockSays('Sorry.')], { name: 'us.deepseek.r1-v1:0' });
    await Runner.run(agent().build(), user(image(png())));
    expect(requests[0].messages[0].content).toEqual([{ text: expect.stringContaining('cannot read image/png') }]);
  });

  test('goes on without an image when a model says that it takes none', async () => {
    const refusal = {
      status: 400,
      body: { message: "This model doesn't support the image content block that you provided." },
    };
    const { agent } = await onProvider('bedrock', [refusal, bedrockSays('Sorry.')], { name: 'cohere.command-r-v1:0' });
    expect((await Runner.run(agent().build(), user(image(png())))).finalOutput).toBe('Sorry.');
  });
});

describe('Gemini', () => {
  test('calls a tool whose name starts with a digit', async () => {
    const call = ({ toolConfig }) =>
      geminiSays({ functionCall: { name: toolConfig.functionCallingConfig.allowedFunctionNames[0], args: {} } });
    const { agent } = await onProvider('gemini', [call, geminiSays('Done.')]);
    const { toolCalls } = await Runner.run(
      agent().tool(spyTool('3d_render')).modelSettings({ toolChoice: '3d_render' }).build(),
      'Go.',
    );
    expect(toolCalls).toMatchObject([{ name: '3d_render', status: 'completed' }]);
  });

  test('gets a full media type for each URL, and a note for a GIF', async () => {
    const { agent, requests } = await onProvider('gemini', [geminiSays('Seen.')]);
    const urls = [imagePart({ url: 'https://example.com/a.PNG?v=1' }), filePart({ url: 'https://youtu.be/abc' })];
    await Runner.run(agent().build(), user(...urls, image(Buffer.from('GIF89a\x01\0\x01\0'))));
    expect(requests[0].contents[0].parts).toMatchObject([
      { fileData: { mimeType: 'image/png' } },
      { fileData: { mimeType: 'video/mp4' } },
      { text: expect.stringContaining('image/gif') },
    ]);
  });
});

test('a description that was cut inside an emoji goes without the half that is left', async () => {
  const cut = 'Ships it 🚀'.slice(0, -1);
  const ship = functionTool({
    name: 'ship',
    description: cut,
    parameters: z.object({ to: z.string().describe(cut) }),
    execute: () => 'Sent.',
  });
  const { agent, requests } = await onProvider('anthropic', [claudeSays('Hi.')]);
  await Runner.run(agent().tool(ship).build(), 'Go.');
  const [{ description, input_schema }] = requests[0].tools;
  expect([description, input_schema.properties.to.description]).toEqual(Array(2).fill('Ships it \ufffd'));
});
