import { Agent, hostedMcpTool, memoryStore, openaiResponses, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { hasShared, readShared } from '../support/shared.ts';
import { collect, failureOf, reload, serve } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { answer, completed, delta, eventually, rawServer, sendJson, sse, startStream, TRANSPORTS } from './support.ts';

const background = { background: true };
const running = (status = 'queued') => ({ id: 'resp_1', status, output: [] });
const created = { type: 'response.created', sequence_number: 0, response: running() };
const agentOn = (model) => Agent.builder('agent').model(model);
const pathsOf = (requests) => requests.map(({ url }) => url.replace('/v1/responses', '') || 'POST');
const modelAt = (url, options) => TRANSPORTS[0][1](url, { ...background, ...options });
const cut = (response, ...events) => startStream(response).write(sse(...events), () => response.socket.end());

describe.each(TRANSPORTS)('over %s', (_name, modelOn) => {
  test('a queued response is polled to its end, through a failed poll', async () => {
    const replies = [[running()], [running('in_progress')], [{}, 503], [answer('Done.')]];
    const { url, requests } = await rawServer((response, index) => sendJson(response, ...replies[index]));
    const result = await Runner.run(agentOn(modelOn(url, background)).build(), 'Think.');
    expect([result.finalOutput, result.usage.requests]).toEqual(['Done.', 1]);
    expect(pathsOf(requests)).toEqual(['POST', '/resp_1', '/resp_1', '/resp_1']);
    expect(JSON.parse(requests[0].body).background).toBe(true);
  });

  test('a stream that is cut goes on after its last event, however often', async () => {
    const words = ['One', ' two', ' three', ' four'].map((word, at) => ({ ...delta(word), sequence_number: at + 1 }));
    const { url, requests } = await rawServer((response, index) =>
      index < 4
        ? cut(response, ...(index === 0 ? [created] : []), words[index])
        : startStream(response).end(sse(completed('One two three four'))),
    );
    const stream = Runner.runStreamed(agentOn(modelOn(url, background)).build(), 'Count.');
    expect((await collect(stream.textStream)).join('')).toBe('One two three four');
    expect(pathsOf(requests)).toEqual(['POST', ...[1, 2, 3, 4].map((n) => `/resp_1?stream=true&starting_after=${n}`)]);
  });
});

test('a queued reply is followed even when the option was not given', async () => {
  const { url } = await rawServer((response, index) => sendJson(response, index ? answer('Done.') : running()));
  expect((await Runner.run(agentOn(modelAt(url, { background: undefined })).build(), 'Go.')).finalOutput).toBe('Done.');
});

test('a stream that cannot be resumed is polled, and its reader gets the rest of the text once', async () => {
  const { url } = await rawServer((response, index) => {
    if (index === 0) return cut(response, created, { ...delta('One'), sequence_number: 1 });
    return index === 1 ? sendJson(response, { error: 'No.' }, 400) : sendJson(response, answer('One two'));
  });
  expect(await collect(Runner.runStreamed(agentOn(modelAt(url)).build(), 'Go.').textStream)).toEqual(['One', ' two']);
});

test.each(['resume', 'resumeStreamed'])('%s picks the response up, with a model that never saw it', async (method) => {
  let isReady = false;
  const { url, requests } = await rawServer((response) => sendJson(response, isReady ? answer('Done.') : running()));
  const stop = new AbortController();
  const stopped = failureOf(Runner.run(agentOn(modelAt(url)).build(), 'Think.', { signal: stop.signal }));
  await eventually(() => expect(requests.length).toBeGreaterThan(1));
  stop.abort();
  const state = reload(await stopped);
  isReady = true;
  const resumed = Runner[method](agentOn(modelAt(url)).build(), state);
  expect((await (resumed.result ?? resumed)).finalOutput).toBe('Done.');
  expect(pathsOf(requests).filter((path) => /POST|cancel/.test(path))).toEqual(['POST']);
});

test.each([
  ['is gone', [{ error: { message: 'No such response.' } }, 404]],
  ['has failed for a transient reason', [{ ...running('failed'), error: { code: 'server_error', message: 'Oops.' } }]],
])('a response that %s is asked for anew', async (_, ending) => {
  const replies = [[running()], ending, [answer('Done.')]];
  const { url, requests } = await rawServer((response, index) => sendJson(response, ...replies[index]));
  expect((await Runner.run(agentOn(modelAt(url)).build(), 'Go.')).finalOutput).toBe('Done.');
  expect(pathsOf(requests)).toEqual(['POST', '/resp_1', 'POST']);
});

test.each([404, 429])(
  'a request that may run hosted MCP calls is not sent again after a %i on a poll',
  async (status) => {
    const { url, requests } = await rawServer((response, index) => sendJson(response, running(), index ? status : 200));
    const crm = hostedMcpTool({ label: 'crm', url: `${url}/mcp`, requireApproval: 'never' });
    const error = await failureOf(Runner.run(agentOn(modelAt(url)).tool(crm).build(), 'Go.'));
    expect(error).toMatchObject({ unprocessed: false, message: expect.stringContaining('could not be fetched') });
    expect(pathsOf(requests).filter((path) => path === 'POST')).toHaveLength(1);
  },
);

test('cancelling the run cancels its response', async () => {
  const { url, requests } = await rawServer((response) => sendJson(response, running()));
  const runner = new Runner({ store: memoryStore() });
  const ended = failureOf(runner.run(agentOn(modelAt(url)).build(), 'Think.', { runId: 'run-1' }));
  await eventually(() => expect(requests.length).toBeGreaterThan(1));
  await runner.runs.cancel('run-1');
  expect((await ended).code).toBe('cancelled');
  await eventually(() => expect(pathsOf(requests)).toContain('/resp_1/cancel'));
});

test.each(['run', 'runStreamed'])('on the mock server, %s asks once for each turn', async (method) => {
  const script = [
    { output: toolCall('a'), fault: 'cut' },
    { output: 'Done.', delayMs: 20 },
  ];
  const { agent, server } = await serve(script, { modelOptions: background });
  const tool = spyTool('a');
  const run = Runner[method](agent().tool(tool).build(), 'Go.');
  expect((await (run.result ?? run)).finalOutput).toBe('Done.');
  expect([server.requests.length, tool.runs.length]).toEqual([2, 1]);
});

test.runIf(hasShared)("OpenAI's recorded stream is resumed as it was recorded", async () => {
  const [first, second] = readShared('wire/recordings/responses/background-resume.json').exchanges;
  const { url, requests } = await rawServer((response, index) =>
    startStream(response).end(index ? second.sse : `${first.sse.split('\n\n')[0]}\n\n`),
  );
  const stream = Runner.runStreamed(agentOn(modelAt(url)).build(), 'What is 2 + 2?');
  expect((await collect(stream.textStream)).join('')).toBe('2 + 2 equals 4.');
  const [asked, recorded] = [requests[1].url, `/v1${second.endpoint.slice(4)}`].map((it) => new URL(it, url));
  expect([asked.pathname, Object.fromEntries(asked.searchParams)]).toEqual([
    recorded.pathname,
    Object.fromEntries(recorded.searchParams),
  ]);
});

test('a WebSocket cannot carry one', () => {
  expect(() => openaiResponses('gpt-5.5', { ...background, transport: 'websocket' })).toThrow(/Remove "background"/);
});

describe('with a fallback, a response is priced as the model that began it', () => {
  const prices = { 'gpt-5.5': { input: 100, output: 0 }, 'gpt-5.4': { input: 1, output: 0 } };
  const done = { ...answer('Done.'), usage: { input_tokens: 1e6, output_tokens: 0 } };
  const agentAt = (...urls) => {
    const options = { ...background, apiKey: 'test-key', retryDelayMs: 1, maxRetries: 1 };
    const models = Object.keys(prices).map((name, at) => openaiResponses(name, { ...options, baseURL: urls[at] }));
    return Agent.builder('agent')
      .model(...models)
      .build();
  };

  test('when its polls fail for a while', async () => {
    const { url } = await rawServer((response, index) =>
      sendJson(response, ...(index === 0 ? [running()] : index <= 4 ? [{}, 503] : [done])),
    );
    expect((await new Runner({ prices }).run(agentAt(url, url), 'Think.')).cost).toBe(100);
  });

  test('when a resume picks it up from the second model', async () => {
    const stop = new AbortController();
    const first = await rawServer((response) => sendJson(response, {}, 503));
    const second = await rawServer((response, index) => {
      if (index === 1) stop.abort();
      sendJson(response, index < 2 ? running() : done);
    });
    const [runner, agent] = [new Runner({ prices }), agentAt(first.url, second.url)];
    const { state } = await failureOf(runner.run(agent, 'Think.', { signal: stop.signal }));
    expect([(await runner.resume(agent, state)).cost, first.requests.length]).toEqual([1, 2]);
  });
});
