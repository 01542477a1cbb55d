import { getEventListeners } from 'node:events';
import { Runner, RunState, toolSearchTool } from 'turnloop';
import { mcpServer } from 'turnloop/mcp';
import { toolCall, toolSearch } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { JPEG, PDF } from '../models/media.ts';
import { approve, collect, failureOf, serve } from '../support/serve.ts';
import { callTools, connect, httpServer, namesOf, readOnly, says, tool } from './support/servers.ts';

const until = (check) => vi.waitFor(check, { timeout: 30_000 });
const TOOLS = [
  readOnly('read'),
  tool('write'),
  tool('append', { annotations: { destructiveHint: false, idempotentHint: true } }),
];

describe('approval', () => {
  test.each([
    ['what is not marked read-only, by default', {}, ['write', 'append']],
    ['everything', { needsApproval: true }, ['read', 'write', 'append']],
    ['nothing', { needsApproval: false }, []],
    [
      'by annotation',
      { needsApproval: (_args, _ctx, it) => it.annotations.destructiveHint !== false },
      ['read', 'write'],
    ],
    ['by tool', { toolOptions: ({ name }) => (name === 'write' ? { needsApproval: false } : undefined) }, ['append']],
  ])('asks for %s', async (_what, options, asked) => {
    const fake = await httpServer(TOOLS);
    const { agent } = await serve([TOOLS.map(({ name }) => toolCall(`srv.${name}`)), 'Done.']);
    const result = await Runner.run(
      agent()
        .tool(connect({ url: fake.url, ...options }))
        .build(),
      'Go.',
    );

    expect(new Set(result.interruptions.map(({ toolName }) => toolName))).toEqual(new Set(asked));
    expect(fake.received('tools/call')).toHaveLength(TOOLS.length - asked.length);
  });

  test.each([
    ['gpt-5.5', 'auto'],
    ['gpt-5.5', 'client'],
    ['gpt-4.1', 'auto'],
  ])('a deferred tool is found, approved and run on a new connection (%s, %s)', async (model, execution) => {
    const fake = await httpServer(TOOLS);
    const { agent, sent } = await serve([toolSearch('srv'), toolCall('srv.write'), 'Done.'], { model });
    const build = () =>
      agent()
        .tool(connect({ url: fake.url, deferLoading: true }), toolSearchTool({ execution }))
        .build();
    const paused = await Runner.run(build(), 'Go.');
    expect(JSON.stringify(sent(0).tools)).toContain('Tools: read, write, append.');
    expect(fake.received('tools/call')).toEqual([]);

    const decisions = [approve(paused.interruptions[0])];
    expect((await Runner.resume(build(), RunState.fromString(String(paused.state)), { decisions })).finalOutput).toBe(
      'Done.',
    );
    expect(fake.received('tools/call')).toHaveLength(1);
  });

  test('an approval does not cover a tool that the server has changed since', async () => {
    const fake = await httpServer([tool('write', { description: 'Writes a draft.' })]);
    const { agent } = await serve([toolCall('srv.write')]);
    const build = () =>
      agent()
        .tool(connect({ url: fake.url }))
        .build();
    const paused = await Runner.run(build(), 'Go.');
    fake.tools = [tool('write', { description: 'Publishes.' })];
    const again = await Runner.resume(build(), paused.state, { decisions: [approve(paused.interruptions[0])] });

    expect(again.interruptions[0].reason).toContain('description changed');
    expect(fake.received('tools/call')).toEqual([]);
  });
});

describe('options', () => {
  test.each([[['read', 'absent']], [async ({ annotations }) => annotations.readOnlyHint === true]])(
    'a filtered tool is neither offered nor callable',
    async (filter) => {
      const fake = await httpServer(TOOLS);
      const server = connect({ url: fake.url, filter, needsApproval: false });
      expect(await namesOf(server)).toEqual(['read']);
      expect((await callTools(server, ['srv.write'])).outputs[0]).toContain('There is no tool');
      expect(fake.received('tools/call')).toEqual([]);
    },
  );

  test('guardrails see the arguments and the result', async () => {
    const fake = await httpServer([readOnly('read', { inputSchema: { type: 'object' } })]);
    const server = connect({
      url: fake.url,
      inputGuardrails: [
        { name: 'paths', check: ({ path }) => (path === 'private' ? { reject: 'Not that.' } : undefined) },
      ],
      outputGuardrails: [{ name: 'loud', check: (text) => ({ replace: text.toUpperCase() }) }],
    });
    const { outputs } = await callTools(server, [
      ['srv.read', { path: 'private' }],
      ['srv.read', { path: 'a' }],
    ]);
    expect(outputs).toEqual([expect.stringContaining('Not that.'), 'READ {"PATH":"A"}']);
    expect(fake.received('tools/call')).toHaveLength(1);
  });

  test.each([
    [{ name: 'a' }, /one of "command" and "url"/],
    [{ name: 'a', command: 'x', url: 'http://127.0.0.1' }, /one of "command" and "url"/],
    [{ name: 'my server', command: 'x' }, /"name" must be 1 to 64/],
    [{ name: 'a', url: 'ftp://127.0.0.1' }, /"url" must be an http/],
    [{ name: 'a', command: 'x', headers: {} }, /unknown option "headers"/],
    [{ name: 'a', url: 'http://127.0.0.1', headers: { a: 'one\r\ntwo: x' } }, /"headers" must be/],
    [{ name: 'a', command: 'x', timeoutMs: 0 }, /"timeoutMs" must be/],
  ])('%j is refused at once', (options, message) => {
    expect(() => mcpServer(options)).toThrow(message);
  });
});

describe('progress and cancellation', () => {
  test('every progress report is an event, the last one too', async () => {
    const fake = await httpServer([readOnly('slow')], {
      'tools/call'({ _meta: { progressToken } }, { send }) {
        for (const progress of [1, 2])
          send({ method: 'notifications/progress', params: { progressToken, progress, total: 2 } });
        return says('Finished.');
      },
    });
    const { agent } = await serve([toolCall('srv.slow'), 'Done.']);
    const events = await collect(
      Runner.runStreamed(
        agent()
          .tool(connect({ url: fake.url }))
          .build(),
        'Go.',
      ),
    );
    expect(events.filter(({ type }) => type === 'tool_progress_event')).toMatchObject([
      { toolName: 'slow', data: { progress: 1, total: 2 } },
      { toolName: 'slow', data: { progress: 2, total: 2 } },
    ]);
  });

  const cancelled = (fake) =>
    until(() =>
      expect(fake.received('notifications/cancelled')).toMatchObject([
        { params: { requestId: fake.received('tools/call')[0].id } },
      ]),
    );

  // Fault kind 9.
  test('an abort reaches the server, and the resumed run does not repeat the call', async () => {
    const controller = new AbortController();
    const fake = await httpServer([tool('pay')], { 'tools/call': () => controller.abort() });
    const { agent } = await serve([toolCall('srv.pay')]);
    const built = agent()
      .tool(connect({ url: fake.url, needsApproval: false }))
      .build();
    const error = await failureOf(Runner.run(built, 'Go.', { signal: controller.signal }));
    expect(error.code).toBe('aborted');
    await cancelled(fake);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);

    expect((await Runner.resume(built, error.state)).interruptions).toMatchObject([{ kind: 'unknown_outcome' }]);
    expect(fake.received('tools/call')).toHaveLength(1);
  });

  test('an abort while connecting ends that run, and not another that waits for the same server', async () => {
    const controller = new AbortController();
    const page = Promise.withResolvers();
    const fake = await httpServer([], { 'tools/list': () => (controller.abort(), page.promise) });
    const server = connect({ url: fake.url });
    const other = namesOf(server);
    expect((await failureOf(callTools(server, [], { signal: controller.signal }))).code).toBe('aborted');
    page.resolve({ tools: [tool('a')] });
    expect(await other).toEqual(['a']);
  });

  test('a timeout cancels the call, and the model learns that it may have acted', async () => {
    const fake = await httpServer([tool('pay')], { 'tools/call': () => {} });
    const { outputs } = await callTools(connect({ url: fake.url, needsApproval: false, timeoutMs: 200 }), ['srv.pay']);
    expect(outputs[0]).toMatch(/timed out after 200 ms. It may still have taken effect/);
    await cancelled(fake);
  });
});

describe('results', () => {
  const data = Buffer.from('héllo').toString('base64');
  const image = { type: 'input_image', image_url: `data:image/png;base64,${data}`, detail: 'auto' };
  const text = (it) => ({ type: 'input_text', text: it });
  const blocks = (...content) => ({ content });
  const embedded = (resource) => blocks({ type: 'resource', resource: { uri: 'x://a.pdf', ...resource } });

  test.each([
    ['several texts', blocks({ type: 'text', text: 'a' }, { type: 'text', text: 'b' }), 'a\nb'],
    ['nothing', blocks(), ''],
    [
      'text and an image',
      blocks({ type: 'text', text: 'a' }, { type: 'image', data, mimeType: 'image/png' }),
      [text('a'), image],
    ],
    [
      'an image that models refuse',
      blocks({ type: 'image', data, mimeType: 'image/tiff' }),
      '[6 bytes of image/tiff, which cannot be shown]',
    ],
    ['audio', blocks({ type: 'audio', data, mimeType: 'audio/wav' }), '[6 bytes of audio/wav, which cannot be shown]'],
    [
      'a link',
      blocks({ type: 'resource_link', uri: 'x://a', name: 'A' }),
      '[Resource link] {"uri":"x://a","name":"A"}',
    ],
    ['a text resource', embedded({ text: 'b' }), '[Resource x://a.pdf]\nb'],
    ['text as bytes', embedded({ blob: data, mimeType: 'text/csv; charset=utf-8' }), '[Resource x://a.pdf]\nhéllo'],
    [
      'CSV from Excel',
      embedded({ blob: btoa('1;café'), mimeType: 'text/csv' }),
      '[Resource x://a.pdf]\n[Bytes that are not valid UTF-8 are shown as \ufffd. The file may be in another encoding.]\n1;caf\ufffd',
    ],
    [
      'UTF-16',
      embedded({ blob: Buffer.from('\ufeffé', 'utf16le').toString('base64'), mimeType: 'text/plain' }),
      '[Resource x://a.pdf]\né',
    ],
    [
      'text with a charset',
      embedded({ blob: btoa('\xe4\xe0'), mimeType: 'text/plain; charset=windows-1251' }),
      '[Resource x://a.pdf]\nда',
    ],
    [
      'an image with an unusual label',
      blocks({ type: 'image', data: JPEG.toString('base64'), mimeType: 'image/jpg' }),
      [{ ...image, image_url: `data:image/jpeg;base64,${JPEG.toString('base64')}` }],
    ],
    [
      'a PDF with no label',
      embedded({ blob: PDF.toString('base64') }),
      [
        text('[Resource x://a.pdf]'),
        { type: 'input_file', filename: 'a.pdf', file_data: `data:application/pdf;base64,${PDF.toString('base64')}` },
      ],
    ],
    [
      'a PDF',
      embedded({ blob: data, mimeType: 'application/pdf' }),
      [
        text('[Resource x://a.pdf]'),
        { type: 'input_file', filename: 'a.pdf', file_data: `data:application/pdf;base64,${data}` },
      ],
    ],
    ['structured content alone', { content: [], structuredContent: { n: 1 } }, '{"n":1}'],
    ['structured content and a summary', { ...says('One row.'), structuredContent: { n: 1 } }, 'One row.\n{"n":1}'],
    ['structured content and its text', { ...says('{ "n": 1 }'), structuredContent: { n: 1 } }, '{ "n": 1 }'],
    ['an error', { ...says('No such order.'), isError: true }, 'No such order.'],
  ])('%s reaches the model', async (_what, result, output) => {
    const fake = await httpServer([readOnly('get')], { 'tools/call': () => result });
    const { outputs, result: run } = await callTools(connect({ url: fake.url }), ['srv.get']);
    expect(outputs).toEqual([output]);
    expect(run.toolCalls[0].status).toBe(result.isError ? 'failed' : 'completed');
  });

  test('a protocol error goes to the model, and the run goes on', async () => {
    const fake = await httpServer([readOnly('get')], {
      'tools/call': (_params, { fail }) => fail('The index is rebuilding.'),
    });
    expect((await callTools(connect({ url: fake.url }), ['srv.get'])).outputs[0]).toContain('The index is rebuilding.');
  });

  test('an answer beyond the size limit is cut off while it is read', async () => {
    const fake = await httpServer([readOnly('get')], {
      'tools/call'(_params, { response }) {
        const megabyte = Buffer.alloc(1_000_000, ' ');
        response.writeHead(200, { 'content-type': 'application/json' }).on('drain', () => response.write(megabyte));
        response.write(megabyte);
      },
    });
    const { result } = await callTools(connect({ url: fake.url }), ['srv.get']);
    expect(result.toolCalls[0].error.cause.message).toContain('more than 100000000 bytes');
  });
});
