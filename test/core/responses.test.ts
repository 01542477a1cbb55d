import { inspect } from 'node:util';
import {
  Agent,
  IncompleteResponseError,
  openaiResponses,
  ProviderError,
  RefusalError,
  Runner,
  TurnloopError,
} from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { approve, collect, failureOf, reload, serve } from '../support/serve.ts';
import { reasoning, spyTool, typesOf } from '../support/tools.ts';

const MODES = [
  ['plain', (...args) => Runner.run(...args)],
  ['streamed', (...args) => Runner.runStreamed(...args).result],
];

describe.each(MODES)('%s', (_mode, run) => {
  test.each([
    [
      'a refusal',
      { type: 'message', role: 'assistant', content: [{ type: 'refusal', refusal: 'No.' }] },
      RefusalError,
      { code: 'response_refused', refusal: 'No.' },
    ],
    [
      'a cut-off',
      { output: ['Half', toolCall('pay')], incomplete: 'max_output_tokens' },
      IncompleteResponseError,
      { reason: 'max_output_tokens', partialText: 'Half' },
    ],
    [
      'a filtered reply',
      { incomplete: 'content_filter' },
      IncompleteResponseError,
      { code: 'response_incomplete', reason: 'content_filter' },
    ],
    ['an empty reply', [reasoning()], IncompleteResponseError, { reason: 'empty' }],
    [
      'a failed response',
      { failed: 'Broke.' },
      ProviderError,
      { code: 'response_failed', providerCode: 'server_error' },
    ],
    [
      'a refused request',
      { status: 400, error: { code: 'bad' } },
      ProviderError,
      { code: 'provider_error', provider: 'openai', status: 400, providerCode: 'bad', requestId: 'req_1' },
    ],
  ])('%s is its own error, after one request', async (_name, turn, type, fields) => {
    const { agent, server } = await serve([turn, 'Better.']);
    const pay = spyTool('pay');
    const built = agent().tool(pay).build();
    const error = await failureOf(run(built, 'go'));
    expect([error instanceof type, error instanceof TurnloopError, server.requests.length, pay.runs]).toEqual([
      true,
      true,
      1,
      [],
    ]);
    expect(error).toMatchObject(fields);
    expect((await Runner.resume(built, error.state)).finalOutput).toBe('Better.');
  });

  test('a broken reply is retried, and its calls never run', async () => {
    const broken = (fault) => ({ output: toolCall('pay', { fault }), fault });
    const modelOptions = { maxRetries: 4, stallTimeoutMs: 1000, timeoutMs: 1000 };
    const { agent } = await serve(
      [broken('cut'), broken('eof'), broken('stall'), { status: 503 }, toolCall('pay'), 'done'],
      { modelOptions },
    );
    const pay = spyTool('pay');
    expect([(await run(agent().tool(pay).build(), 'go')).finalOutput, pay.runs]).toEqual(['done', [{}]]);
  });

  test('a failed run keeps its finished work', async () => {
    const { agent, server } = await serve([toolCall('pay'), { status: 500 }, { status: 500 }, { status: 500 }, 'done']);
    const pay = spyTool('pay');
    const error = await failureOf(run(agent().tool(pay).build(), 'go'));
    expect([error.status, server.requests.length]).toEqual([500, 4]);
    expect([(await Runner.resume(agent().tool(pay).build(), error.state)).finalOutput, pay.runs.length]).toEqual([
      'done',
      1,
    ]);
  });
});

test('commentary is not the answer', async () => {
  const aside = {
    type: 'message',
    role: 'assistant',
    phase: 'commentary',
    content: [{ type: 'output_text', text: 'Thinking.', annotations: [] }],
  };
  const { agent, sent } = await serve([aside, [aside, 'Answer.']]);
  expect((await Runner.run(agent().build(), 'go')).finalOutput).toBe('Answer.');
  expect(sent().input[1].phase).toBe('commentary');
});

test('the turn limit counts across resumes, and can be raised', async () => {
  const { agent, server } = await serve([toolCall('t'), toolCall('t'), 'done']);
  const built = agent().tool(spyTool('t')).build();
  const error = await failureOf(Runner.run(built, 'go', { maxTurns: 2 }));
  await expect(Runner.resume(built, error.state)).rejects.toMatchObject({ code: 'max_turns' });
  expect([error.code, server.requests.length]).toEqual(['max_turns', 2]);
  expect((await Runner.resume(built, error.state, { maxTurns: Infinity })).finalOutput).toBe('done');
});

test('without storage, encrypted reasoning is replayed and a bare id never is', async () => {
  const { agent, sent } = await serve([[reasoning(), toolCall('t')], [{ type: 'reasoning' }, toolCall('t')], 'done']);
  await Runner.run(agent().modelSettings({ store: false }).tool(spyTool('t')).build(), 'go');
  expect(typesOf(sent().input)).toEqual([
    'user',
    'reasoning',
    'function_call',
    'function_call_output',
    'function_call',
    'function_call_output',
  ]);
  expect(sent().input[1].encrypted_content).toBe('sealed');
});

test('a history that is cut anywhere gives a valid request', async () => {
  const { agent, server } = await serve(
    (_, index) =>
      [
        [reasoning(), toolCall('t'), toolCall('t')],
        [reasoning(), 'done'],
      ][index] ?? 'ok',
  );
  const built = agent().tool(spyTool('t')).build();
  const { history } = await Runner.run(built, 'go');
  for (let cut = 0; cut < history.length; cut++)
    await Runner.run(built, [...history.slice(0, cut), { role: 'user', content: 'next' }]);
  for (let cut = 1; cut < history.length; cut++)
    await Runner.run(built, [...history.slice(cut), { role: 'user', content: 'next' }]);
  expect(server.requests).toHaveLength(history.length * 2 + 1);
});

describe('a history on the server', () => {
  test.each(['previousResponseId', 'conversationId'])(
    'with %s, nothing is sent twice, even across two pauses',
    async (option) => {
      const { agent, server } = await serve(['hi', [toolCall('free'), toolCall('gated')], toolCall('gated'), 'done']);
      const built = agent()
        .instructions('Be brief.')
        .tool(spyTool('free'), spyTool('gated', { needsApproval: true }))
        .build();
      const first = await Runner.run(built, 'hello', option === 'conversationId' ? { conversationId: 'conv_1' } : {});
      let result = await Runner.run(built, 'go', {
        [option]: option === 'conversationId' ? 'conv_1' : first.lastResponseId,
      });
      while (result.status === 'interrupted')
        result = await Runner.resume(built, reload(result), { decisions: [approve(result.interruptions[0])] });
      const bodies = server.requests.slice(1).map((request) => request.body);
      expect(bodies.map((body) => typesOf(body.input))).toEqual([
        ['user'],
        ['function_call_output', 'function_call_output'],
        ['function_call_output'],
      ]);
      expect(bodies.map((body) => [body.instructions, body.tools.length])).toEqual(Array(3).fill(['Be brief.', 2]));
    },
  );

  test.each([true, false])('works after an abort (the server kept the half-streamed call: %s)', async (keep) => {
    const { agent } = await serve([{ output: toolCall('pay'), fault: 'stall', keep }, 'Hello again.'], {
      mayRefuse: keep,
    });
    const pay = spyTool('pay');
    const built = agent().tool(pay).build();
    for await (const event of Runner.runStreamed(built, 'go', { conversationId: 'conv_1' }))
      if (event.data?.type === 'output_item_done') break;
    expect([(await Runner.run(built, 'again', { conversationId: 'conv_1' })).finalOutput, pay.runs]).toEqual([
      'Hello again.',
      [],
    ]);
  });
});

test('no secret reaches saved state, history, events or errors', async () => {
  const { server } = await serve([
    toolCall('pay'),
    { status: 401, error: { message: 'Bad key MARKER-key, MARKER-header, MARKER-mcp.' } },
  ]);
  const baseURL = `${server.url.replace('//', '//user:MARKER-url@')}?token=MARKER-query`;
  const model = openaiResponses('gpt-5.5', {
    baseURL,
    apiKey: 'MARKER-key',
    headers: { 'x-team': 'MARKER-header' },
    retryDelayMs: 1,
  });
  const built = Agent.builder('a')
    .model(model)
    .mcp({ label: 'crm', url: server.url, authorization: 'MARKER-mcp' })
    .tool(spyTool('pay', { needsApproval: true }))
    .build();
  const context = { token: 'MARKER-context' };
  const stream = Runner.runStreamed(built, 'go', { context });
  const events = await collect(stream);
  const paused = await stream.result;
  const refused = await failureOf(
    Runner.resume(built, paused.state, { context, decisions: [approve(paused.interruptions[0])] }),
  );
  await server.close();
  const unreachable = await failureOf(Runner.resume(built, refused.state, { context }));
  expect([refused.status, unreachable.providerCode]).toEqual([401, 'ECONNREFUSED']);
  const everything = [events, paused, refused, unreachable];
  expect(inspect(everything, { depth: null }) + JSON.stringify(everything)).not.toContain('MARKER');
  expect(server.requests[1].headers).toMatchObject({ authorization: 'Bearer MARKER-key', 'x-team': 'MARKER-header' });
});
