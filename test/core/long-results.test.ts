import { Agent, imagePart, memoryStore, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';

const LOG = `START ${'é😀 line\n'.repeat(300)}the Needle (a+b) is here\n${'more\n'.repeat(300)}END`;
const logs = (options = {}) => spyTool('logs', { execute: () => LOG, ...options });
const idIn = ({ input }) => /id \\"(r_\w+)/.exec(JSON.stringify(input))[1];
const reading = (args) => (request) => toolCall('read_result', { id: idIn(request), ...args });

describe('an offloaded result', () => {
  test('is sent as its start and end, and stays whole in the journal', async () => {
    const { agent, outputs } = await serve([toolCall('logs'), 'done']);
    const result = await Runner.run(agent().tool(logs()).offload({ over: 600 }).build(), 'go');
    expect(outputs()[0]).toMatch(/^START .*read_result.*END$/s);
    expect(outputs()[0].length).toBeLessThan(600);
    expect([result.toolCalls[0].output, result.history[2].output]).toEqual([LOG, LOG]);
  });

  test('can be read page by page, with nothing lost or repeated', async () => {
    const nextPage = (request) => {
      const offset = /offset (\d+), of \d+\.\]$/.exec(request.input.at(-1).output)?.[1];
      return offset ? reading({ offset: Number(offset) })(request) : 'done';
    };
    const { agent, outputs } = await serve(
      (request, turn) => [() => toolCall('logs'), reading({})][turn]?.(request) ?? nextPage(request),
    );
    await Runner.run(agent().tool(logs()).offload({ over: 601 }).build(), 'go');
    expect(
      outputs()
        .slice(1)
        .map((page) => page.replace(/\n\[Go on.*\]$/, ''))
        .join(''),
    ).toBe(LOG);
  });

  test.each([
    [{ search: 'needle (A+B)' }, /\[offset \d+\].*the Needle \(a\+b\) is here/s],
    [{ search: '.*' }, /^No match/],
    [{ search: 'line' }, /More from offset/],
    [{ offset: 1e6 }, /has only \d+ characters/],
    [{ offset: -1 }, /Invalid arguments/],
    [{ id: 'r_none' }, /no result "r_none"/],
  ])('answers %j', async (args, answer) => {
    const { agent, outputs } = await serve([toolCall('logs'), reading(args), 'done']);
    await Runner.run(agent().tool(logs()).offload({ over: 600 }).build(), 'go');
    expect(outputs()[1]).toMatch(answer);
    expect(outputs()[1].length).toBeLessThan(1200);
  });

  test("can be read after a resume, and in the session's next run", async () => {
    const find = reading({ search: 'Needle' });
    const { agent, outputs } = await serve([[toolCall('logs'), toolCall('pay')], find, 'One.', find, 'Two.']);
    const built = agent()
      .tool(logs(), spyTool('pay', { needsApproval: true }))
      .offload({ over: 600 })
      .build();
    const runner = new Runner({ store: memoryStore() });
    const paused = await runner.run(built, 'go', { session: 's' });
    await runner.resume(built, reload(paused), { decisions: [approve(paused.interruptions[0])] });
    await runner.run(built, 'Again.', { session: 's' });
    expect(outputs().map((output) => output.includes('Needle'))).toEqual([false, false, true, true]);
  });

  test('does not fill the request for a summary, and can be read after it', async () => {
    let id;
    const large = (request) => (
      (id = idIn(request)),
      { output: toolCall('pay'), usage: { inputTokens: 9000, outputTokens: 1 } }
    );
    const script = [
      toolCall('logs'),
      large,
      'Logs were read.',
      () => toolCall('read_result', { id, search: 'Needle' }),
      'done',
    ];
    const { agent, outputs, sent } = await serve(script);
    const compaction = { threshold: 8000, mode: 'summary', keepItems: 0 };
    await Runner.run(agent().tool(logs(), spyTool('pay')).offload({ over: 600 }).compaction(compaction).build(), 'go');
    expect(outputs()).toEqual([expect.stringContaining('Needle')]);
    expect(JSON.stringify(sent(2))).not.toContain('Needle');
  });

  test("keeps its images, and a shell's exit code", async () => {
    const image = imagePart({ url: 'https://example.com/a.png' });
    const { agent, outputs } = await serve([[toolCall('logs'), toolCall('shell', { commands: ['make'] })], 'done']);
    const shell = { run: () => [{ stdout: LOG, stderr: 'failed', outcome: { type: 'exit', exit_code: 2 } }] };
    const built = agent()
      .tool(logs({ execute: () => [LOG, image] }))
      .shell({ shell, needsApproval: false });
    await Runner.run(built.offload({ over: 600 }).build(), 'go');
    expect(outputs()).toMatchObject([[{ type: 'input_text' }, image], [{ outcome: { exit_code: 2 } }]]);
    expect(JSON.stringify(outputs())).not.toContain('Needle');
  });
});

test.each([
  ['is no longer than the limit', logs(), LOG.length],
  ['is of a tool that opts out', logs({ offload: false }), 600],
])('a result that %s is sent whole', async (_, tool, over) => {
  const { agent, outputs } = await serve([toolCall('logs'), 'done']);
  await Runner.run(agent().tool(tool).offload({ over }).build(), 'go');
  expect(outputs()).toEqual([LOG]);
});

test.each([{}, { over: 0 }, { over: '10' }, 600])('offload(%j) is refused', (options) => {
  expect(() => Agent.builder('a').offload(options)).toThrow(expect.objectContaining({ code: 'invalid_config' }));
});

test('keepResult keeps a call and its result through every summary', async () => {
  const large = (output) => ({ output, usage: { inputTokens: 9000, outputTokens: 1 } });
  const script = [
    large([toolCall('rules'), toolCall('read')]),
    'First summary.',
    large(toolCall('read')),
    'Second summary.',
    'done',
  ];
  const { agent, outputs, sent } = await serve(script);
  const built = agent()
    .tool(spyTool('rules', { keepResult: true }), spyTool('read'))
    .compaction({ threshold: 8000, mode: 'summary', keepItems: 0 })
    .build();
  await Runner.run(built, 'go');
  expect([outputs(), JSON.stringify(sent().input).includes('Second summary.')]).toEqual([['rules done'], true]);
});

test('each command of an offloaded shell call keeps its own output, and says where the rest of it is', async () => {
  const results = [{ stdout: LOG }, { stdout: ' M a.ts\n' }, { stdout: '', stderr: `WARN ${LOG}` }];
  const shell = { run: () => results.map((it) => ({ stderr: '', outcome: { type: 'exit', exit_code: 0 }, ...it })) };
  const rest = (request) =>
    reading({ offset: Number(/offset (\d+)/.exec(request.input.at(-1).output[2].stderr)[1]) })(request);
  const { agent, outputs } = await serve([
    toolCall('shell', { commands: ['make', 'git status', 'lint'] }),
    rest,
    'done',
  ]);
  await Runner.run(agent().shell({ shell, needsApproval: false }).offload({ over: 600 }).build(), 'go');
  const [[first, second, third], page] = outputs();
  expect([first.stdout, second.stdout, third.stderr]).toEqual([
    expect.stringMatching(/^START.*END$/s),
    ' M a.ts\n',
    expect.stringMatching(/^WARN.*END$/s),
  ]);
  expect(`WARN ${LOG}`.startsWith(third.stderr.split('\n[…')[0] + page.split('\n[Go on')[0])).toBe(true);
});

describe('a search of an offloaded result', () => {
  const filler = 'line\n'.repeat(300);

  test.each([
    [{ text: `${filler}no module "left-pad"${filler}` }, 'module "left-pad"', /left-pad/],
    [{ text: `${filler}FAIL\tC:\\app${filler}` }, 'FAIL\tC:\\app', /FAIL/],
    [`${filler}cafe\u0301${filler}`, 'caf\u00e9', /cafe/],
    [`${filler}[truncated: 900 characters]${filler}`, 'needle', /^No match, but .* truncated/],
  ])('sees through JSON and accents, and says what it cannot see: %#', async (result, search, answer) => {
    const { agent, outputs } = await serve([toolCall('logs'), reading({ search }), 'done']);
    await Runner.run(
      agent()
        .tool(logs({ execute: () => result }))
        .offload({ over: 600 })
        .build(),
      'go',
    );
    expect(outputs()[1]).toMatch(answer);
  });

  test("keeps two commands' output apart", async () => {
    const results = [`${filler}count: 12`, `34 files\n${filler}`];
    const shell = {
      run: () => results.map((stdout) => ({ stdout, stderr: '', outcome: { type: 'exit', exit_code: 0 } })),
    };
    const call = { type: 'shell_call', action: { commands: ['a', 'b'] } };
    const { agent } = await serve([call, reading({ search: 'count' }), 'done']);
    const built = agent().shell({ shell, needsApproval: false }).offload({ over: 600 }).build();
    expect((await Runner.run(built, 'go')).toolCalls[1].output).toContain('count: 12\n34 files');
  });
});

test.each(['summary', 'auto'])('of equal results that a tool keeps, %s compaction leaves one', async (mode) => {
  const rules = spyTool('rules', { keepResult: true, execute: ({ topic }) => `Rules for ${topic}.` });
  const calls = ['tax', 'tax', 'pdf', 'tax'].map((topic) => toolCall('rules', { topic }));
  const usage = { inputTokens: 9000 };
  const turns =
    mode === 'summary'
      ? [{ output: [...calls, toolCall('logs')], usage }, 'A summary.']
      : [calls, [{ type: 'compaction', encrypted_content: 'sealed' }, toolCall('logs')]];
  const { agent, outputs } = await serve([...turns, 'done']);
  const built = agent().tool(rules, logs()).compaction({ mode, threshold: 5000, keepItems: 0 }).build();
  await Runner.run(built, 'go');
  expect(outputs().filter((it) => it.startsWith('Rules'))).toEqual(['Rules for pdf.', 'Rules for tax.']);
});

describe('when the provider refuses a history for its size', () => {
  const TOO_LONG = { status: 400, error: { code: 'context_length_exceeded', message: 'Too long.' } };
  const HUGE = 'x'.repeat(30_000);

  /** The last request of a session with these messages, whose first has the model load its rules. */
  async function lastRequest(rules, messages, summary = 'A summary.') {
    const calls = [toolCall('rules', {}), toolCall('look', {})];
    const { agent, server } = await serve(({ input, instructions }) => {
      if (instructions?.startsWith('Summarise')) return summary;
      if (JSON.stringify(input).length > 20_000) return TOO_LONG;
      return calls.length > 0 ? calls.splice(0) : 'Fine.';
    });
    const built = agent()
      .tool(spyTool('rules', { keepResult: true, execute: () => rules }), spyTool('look'))
      .build();
    const runner = new Runner({ store: memoryStore() });
    for (const text of messages) await runner.run(built, text, { session: 's' }).catch(() => {});
    return server.requests.at(-1).text;
  }

  test('a kept result stays, and the messages that were too long go', async () => {
    const text = await lastRequest('Never over 50.', ['Rules?', 'Thanks.', HUGE, HUGE, 'Refund 900.']);
    expect([text.includes('Never over 50.'), text.includes(HUGE), text.includes('Refund 900.')]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('a kept result goes if it does not fit beside the summary', async () => {
    const rules = 'r'.repeat(18_000);
    const text = await lastRequest(rules, ['Rules?', 'm'.repeat(3_000), 'Refund 900.'], 's'.repeat(3_000));
    expect([text.includes(rules), text.includes('Refund 900.')]).toEqual([false, true]);
  });

  test('a system message stays ahead of the summary', async () => {
    const input = [
      { role: 'system', content: 'Be kind.' },
      ...[HUGE, 'Go.'].map((content) => ({ role: 'user', content })),
    ];
    expect(JSON.parse(await lastRequest('None.', [input])).input[0]).toMatchObject({ content: 'Be kind.' });
  });

  test('a kept result goes if it is itself too long', async () => {
    const text = await lastRequest(HUGE, ['Rules?', 'Refund 900.']);
    expect([text.includes(HUGE), text.includes('Refund 900.')]).toEqual([false, true]);
  });
});
