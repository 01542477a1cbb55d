import { functionTool, hostedShellTool, programmaticToolCalling, Runner, RunState, shellTool } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { approve, collect, serve } from '../support/serve.ts';

const cited = (text, ...annotations) => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text, annotations }],
});
const searched = (...urls) => ({
  type: 'web_search_call',
  action: { type: 'search', query: 'tides', sources: urls.map((url) => ({ type: 'url', url })) },
});
const [A, B] = ['https://example.com/a', 'https://example.com/b'];

describe('typed results', () => {
  test('cover the whole run, across a pause and a saved state', async () => {
    const save = functionTool({ name: 'save', parameters: z.object({}), needsApproval: true, execute: () => 'Saved.' });
    const { agent } = await serve([
      [searched(A), toolCall('save')],
      [
        searched(A, B),
        cited('High at six.', { type: 'url_citation', url: B, title: 'Tides', start_index: 8, end_index: 11 }),
      ],
    ]);
    const build = () => agent().webSearch().tool(save).build();
    const paused = await Runner.run(build(), 'When is high tide?');
    expect(paused.sources).toEqual([{ type: 'url', url: A }]);

    const decisions = paused.interruptions.map((it) => approve(it));
    const done = await Runner.resume(build(), RunState.fromString(String(paused.state)), { decisions });
    expect(done.sources.map((source) => source.url)).toEqual([A, B]);
    expect(done.citations).toEqual([{ type: 'url', url: B, title: 'Tides', startIndex: 8, endIndex: 11 }]);
    expect(done.toolCalls).toMatchObject([
      { name: 'web_search', hosted: true, status: 'completed', arguments: { query: 'tides' } },
      { name: 'save', hosted: false, output: 'Saved.' },
      { name: 'web_search', hosted: true },
    ]);
  });

  test('leave out what earlier runs found', async () => {
    const { agent } = await serve([[searched(A), 'Six.'], 'You are welcome.']);
    const searcher = agent().webSearch().build();
    const { history } = await Runner.run(searcher, 'When?');
    const result = await Runner.run(searcher, [...history, { role: 'user', content: 'Thanks.' }]);
    expect(result).toMatchObject({ sources: [], citations: [], toolCalls: [], images: [], codeExecutions: [] });
  });

  test('code has its logs, its charts, and each file of its own container once', async () => {
    const file = { type: 'container_file_citation', container_id: 'cntr_1', file_id: 'cfile_1', filename: 'a.csv' };
    const outputs = [
      { type: 'logs', logs: '1' },
      { type: 'image', url: A },
      { type: 'logs', logs: '2' },
    ];
    const { agent } = await serve([
      [
        { type: 'code_interpreter_call', container_id: 'cntr_1', code: 'plot()', outputs },
        { type: 'code_interpreter_call', container_id: 'cntr_2', code: null, outputs: null, status: 'failed' },
        cited('a.csv, a.csv', { ...file, start_index: 0, end_index: 5 }, { ...file, start_index: 7, end_index: 12 }),
      ],
    ]);
    const result = await Runner.run(agent().codeInterpreter().build(), 'Plot it.');
    expect(result.codeExecutions).toEqual([
      {
        code: 'plot()',
        containerId: 'cntr_1',
        logs: '1\n2',
        imageUrls: [A],
        files: [{ fileId: 'cfile_1', filename: 'a.csv' }],
      },
      { code: '', containerId: 'cntr_2', logs: '', imageUrls: [], files: [] },
    ]);
    expect(result.citations[1]).toMatchObject({ type: 'file', containerId: 'cntr_1', startIndex: 7, endIndex: 12 });
    expect(result.toolCalls.map((call) => call.status)).toEqual(['completed', 'failed']);
  });

  test('missing details give empty lists', async () => {
    const { agent } = await serve([
      [
        { type: 'web_search_call' },
        { type: 'file_search_call', queries: [], results: null },
        { type: 'image_generation_call', status: 'failed', result: null },
        cited('Nothing.', null, { type: 'future_citation' }),
      ],
    ]);
    const result = await Runner.run(agent().webSearch().build(), 'Look.');
    expect(result).toMatchObject({ finalOutput: 'Nothing.', sources: [], citations: [], images: [] });
  });
});

describe('images', () => {
  const bytes = Uint8Array.from({ length: 256 }, (_, i) => i);
  const image = {
    type: 'image_generation_call',
    result: Buffer.from(bytes).toString('base64'),
    revised_prompt: 'An otter.',
  };

  test('an image without words is an answer, and can be edited in the next run', async () => {
    const { agent, sent } = await serve([{ ...image, action: 'generate' }, 'Done.']);
    const painter = agent().imageGeneration().build();
    const result = await Runner.run(painter, 'Draw an otter.');
    expect(result.finalOutput).toBe('');
    expect(result.images).toEqual([{ data: bytes, mediaType: 'image/png', revisedPrompt: 'An otter.' }]);

    await Runner.run(painter, [...result.history, { role: 'user', content: 'Add a scarf.' }]);
    expect(sent().input[1]).toMatchObject(image);
    expect(sent().input[1]).not.toHaveProperty('action');
  });

  test('previews are stream events, in order, and are not saved', async () => {
    const preview = (index) => ({
      type: 'response.image_generation_call.partial_image',
      partial_image_index: index,
      partial_image_b64: btoa(`preview ${index}`),
    });
    const events = [preview(0), preview(1), { type: 'response.completed', response: { output: [image] } }];
    const { agent } = await serve([{ raw: { sse: events.map((it) => `data: ${JSON.stringify(it)}\n\n`).join('') } }]);
    const stream = Runner.runStreamed(agent().imageGeneration({ partialImages: 2 }).build(), 'Draw an otter.');
    expect((await collect(stream)).map((event) => event.data ?? event.name)).toEqual([
      { type: 'partial_image', index: 0, base64: btoa('preview 0') },
      { type: 'partial_image', index: 1, base64: btoa('preview 1') },
      'tool_called',
    ]);
    expect(String((await stream.result).state)).not.toContain(btoa('preview 0'));
  });
});

describe('a hosted shell', () => {
  const environment = { type: 'container_reference', container_id: 'cntr_1' };
  const call = (call_id, fields = { environment }) => ({
    type: 'shell_call',
    call_id,
    action: { commands: [`echo ${call_id}`] },
    ...fields,
  });
  const output = (call_id) => ({
    type: 'shell_call_output',
    call_id,
    output: [{ stdout: call_id, stderr: '', outcome: { type: 'exit', exit_code: 0 } }],
  });

  test('gives each call its own output', async () => {
    const { agent } = await serve([[call('a'), call('b'), output('a'), output('b'), 'Done.']]);
    const { toolCalls } = await Runner.run(agent().tool(hostedShellTool()).build(), 'Go.');
    expect(toolCalls).toMatchObject([
      { name: 'shell', hosted: true, arguments: { commands: ['echo a'] }, output: [{ stdout: 'a' }] },
      { name: 'shell', hosted: true, arguments: { commands: ['echo b'] }, output: [{ stdout: 'b' }] },
    ]);
  });

  test.each([
    ['names a container', [call('a'), output('a'), 'Done.']],
    ['names a container and has no output yet', [call('a'), 'Done.']],
    ['comes with its output', [call('a', {}), output('a'), 'Done.']],
  ])('is never run by a local shell when the call %s', async (_, turn) => {
    const ran = [];
    const local = shellTool({
      shell: { run: (action) => ran.push(action) },
      needsApproval: false,
      sideEffects: 'none',
    });
    const { agent } = await serve([turn, turn]);
    expect((await Runner.run(agent().tool(local).build(), 'Go.')).finalOutput).toBe('Done.');
    expect((await Runner.runStreamed(agent().tool(local).build(), 'Go.').result).finalOutput).toBe('Done.');
    expect(ran).toEqual([]);
  });

  test('a call for a local shell is refused to the model when the only shell is hosted', async () => {
    const { agent, outputs } = await serve([call('a', {}), 'Sorry.']);
    await Runner.run(agent().tool(hostedShellTool()).build(), 'Go.');
    expect(outputs()).toMatchObject([
      [{ stderr: expect.stringContaining('There is no tool'), outcome: { exit_code: 1 } }],
    ]);
  });
});

describe("a program's calls pass through the pipeline", () => {
  const caller = { type: 'program', caller_id: 'call_program' };
  const program = { type: 'program', call_id: 'call_program', code: 'await tools.pay({cents: 5})', fingerprint: 'abc' };
  const finished = { type: 'program_output', call_id: 'call_program', status: 'completed', result: '"paid"' };
  const fromProgram = (args) => toolCall('pay', args, { caller, status: 'in_progress' });

  async function setUp(script, options) {
    const served = await serve(script);
    const paid = [];
    const pay = functionTool({
      name: 'pay',
      parameters: z.object({ cents: z.number() }),
      allowedCallers: ['programmatic'],
      execute: ({ cents }) => void paid.push(cents),
      ...options,
    });
    return { ...served, paid, payer: served.agent().tool(programmaticToolCalling(), pay).build() };
  }

  test('approval pauses the program, which goes on from a saved state', async () => {
    const script = [[program, fromProgram({ cents: 5 })], finished, 'Paid.'];
    const { payer, paid, sent } = await setUp(script, { needsApproval: true });
    const paused = await Runner.run(payer, 'Pay.');
    expect(sent().tools[1].allowed_callers).toEqual(['programmatic']);
    expect(paused.toolCalls.map((call) => call.status)).toEqual(['pending', 'pending']);
    expect(paid).toEqual([]);

    const decisions = [approve(paused.interruptions[0])];
    const done = await Runner.resume(payer, RunState.fromString(String(paused.state)), { decisions });
    expect(paid).toEqual([5]);
    expect(sent(1).input.slice(1)).toMatchObject([program, { caller }, { type: 'function_call_output', caller }]);
    expect(done.finalOutput).toBe('Paid.');
    expect(done.toolCalls[0]).toMatchObject({
      name: 'program',
      hosted: true,
      arguments: program.code,
      output: '"paid"',
    });
  });

  test.each([
    ['bad arguments', { cents: 'five' }, {}, /cents/],
    [
      'a guardrail',
      { cents: 5 },
      { inputGuardrails: [{ name: 'cap', check: () => ({ reject: 'Too much.' }) }] },
      /Too much/,
    ],
    ['a tool for direct calls only', { cents: 5 }, { allowedCallers: ['direct'] }, /does not accept programmatic/],
  ])('%s: the call does not run, and the program is told', async (_, args, options, message) => {
    const { payer, paid, sent } = await setUp(
      [
        [program, fromProgram(args)],
        [finished, 'No.'],
      ],
      options,
    );
    await Runner.run(payer, 'Pay.');
    expect(paid).toEqual([]);
    expect(sent().input.at(-1)).toMatchObject({ caller, output: expect.stringMatching(message) });
  });

  test('the model cannot call a tool that is for programs only', async () => {
    const { payer, paid, outputs } = await setUp([toolCall('pay', { cents: 5 }), 'No.']);
    await Runner.run(payer, 'Pay.');
    expect([paid, outputs()]).toEqual([[], ['The tool "pay" does not accept direct calls.']]);
  });
});
