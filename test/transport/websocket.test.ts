import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI from 'openai';
import { ResponsesWS } from 'openai/resources/responses/ws';
import { Agent, functionTool, openaiResponses, Runner } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { z } from 'zod';
import { collect, failureOf, serve } from '../support/serve.ts';
import { ask, completed, delta, eventually, KEY, listen, rawServer, saidIn, sse, textSink } from './support.ts';

const look = (execute = () => 'seen') =>
  functionTool({ name: 'look', description: 'Look.', parameters: z.object({}), execute });
const onSocket = (script, options = {}) => serve(script, { modelOptions: { transport: 'websocket', ...options } });
const socketsOf = ({ requests }) => requests.map(({ socket }) => socket);
const modelOn = (baseURL, options = {}) =>
  openaiResponses('gpt-5.5', { baseURL, apiKey: KEY, transport: 'websocket', retryDelayMs: 1, ...options });

/** `reply(send, ws, body)` answers each request. `send` settles when its event is written. */
async function socketServer(reply) {
  const server = createServer();
  const { clients } = new WebSocketServer({ server }).on('connection', (ws) => {
    const send = (event) => new Promise((resolve) => ws.send(JSON.stringify(event), resolve));
    ws.on('message', (data) => void reply(send, ws, JSON.parse(data)));
  });
  return { ...(await listen(server)), clients };
}

test('one signed socket carries the turns of a run, and then the next run', async () => {
  const { agent, server } = await onSocket([toolCall('look'), 'Été one.', 'Two.'], {
    headers: { 'x-team': 'billing' },
  });
  const looker = agent().tool(look()).build();
  expect(await collect(Runner.runStreamed(looker, 'Go.').textStream)).toEqual(['Été', ' one.']);
  expect((await Runner.run(looker, 'Go.')).finalOutput).toBe('Two.');
  expect(socketsOf(server)).toEqual([1, 1, 1]);
  expect(server.requests[0].headers).toMatchObject({ authorization: 'Bearer test-key', 'x-team': 'billing' });
});

test('chain: false keeps the socket, and sends full histories', async () => {
  const { agent, server, sent } = await onSocket([toolCall('look'), 'Done.'], { chain: false });
  await Runner.run(agent().tool(look()).build(), 'Go.');
  expect([socketsOf(server), sent().input.length, sent().previous_response_id]).toEqual([[1, 1], 3, undefined]);
});

test('a socket whose run is busy with a tool is not given to another run', async () => {
  const { agent, server } = await onSocket([toolCall('look'), 'Inner.', 'Outer.']);
  const other = async () => (await Runner.run(agent().build(), 'Meanwhile.')).finalOutput;
  await Runner.run(agent().modelSettings({ store: false }).tool(look(other)).build(), 'Go.');
  expect(socketsOf(server)).toEqual([1, 2, 1]);
});

test.each([
  ['is cut', { output: 'One two.', fault: 'cut' }],
  ['is closed', { output: 'One two.', fault: 'eof' }],
  ['stalls', { output: 'One two.', fault: 'stall' }],
  ['reports a 500', { status: 500 }],
  ['reaches its age limit', { status: 400, error: { code: 'websocket_connection_limit_reached' } }],
  ['sends what is not JSON', { raw: { sse: 'data: {"type":\n\n' } }],
])('when a socket %s, the run goes on with a new one', async (_what, fault) => {
  const { agent, server, sent } = await onSocket(
    [toolCall('look'), fault, 'One two.'],
    fault.fault === 'stall' ? { stallTimeoutMs: 3000 } : {},
  );
  const run = Runner.runStreamed(agent().modelSettings({ store: false }).tool(look()).build(), 'Go.');
  expect((await collect(run.textStream)).join('')).toBe('One two.');
  expect([socketsOf(server), sent().input.length]).toEqual([[1, 1, 2], 3]);
});

test('an error event reads like its HTTP status, without secrets', async () => {
  const { model } = await onSocket([
    {
      status: 429,
      error: { message: 'Slow down, test-key.', code: 'rate_limit_exceeded' },
      headers: { 'Retry-After': '2' },
    },
  ]);
  expect(await failureOf(ask(model))).toMatchObject({
    status: 429,
    providerCode: 'rate_limit_exceeded',
    retryable: true,
    retryAfterMs: 2000,
    unprocessed: true,
    message: expect.stringMatching(/429 Slow down, \[redacted\]\.$/),
  });
});

test('what follows a failure on a socket is not taken for the next answer', async () => {
  const failed = { raw: { sse: sse({ type: 'error', message: 'Broken.' }, completed('Stale.')) } };
  const { model } = await onSocket([failed, 'Fresh.']);
  expect((await failureOf(ask(model))).message).toContain('Broken.');
  expect(saidIn(await ask(model))).toBe('Fresh.');
});

test('a request that may have been read is not sent again behind the runner', async () => {
  const { model, server } = await onSocket(['One.', { fault: 'cut' }]);
  await ask(model);
  expect(await failureOf(ask(model))).toMatchObject({ retryable: true, unprocessed: false });
  expect(server.requests).toHaveLength(2);
});

test.each([
  [401, false, 'Check the API key'],
  [404, false, 'remove the option "transport"'],
  [503, true, 'refused the WebSocket'],
])('a handshake that gets %i says what to do', async (status, retryable, remedy) => {
  const { url } = await rawServer((response) => response.writeHead(status).end());
  expect(await failureOf(ask(modelOn(url)))).toMatchObject({
    status,
    retryable,
    message: expect.stringContaining(remedy),
  });
});

test('a handshake that never ends is a stall, and a closed port a refused connection', async () => {
  const { url } = await rawServer(() => {});
  expect((await failureOf(ask(modelOn(url, { timeoutMs: 50 })))).message).toContain('sent nothing for 50 ms');
  const server = createServer();
  const closed = await listen(server);
  server.close();
  expect(await failureOf(ask(modelOn(closed.url)))).toMatchObject({ providerCode: 'ECONNREFUSED', unprocessed: true });
});

test('a socket that the server closed while a tool ran is replaced, with the full history', async () => {
  const lengths = [];
  const call = {
    type: 'response.completed',
    response: { id: 'resp_0', output: [toolCall('look', {}, { call_id: 'call_1' })] },
  };
  const { url, clients } = await socketServer((send, _ws, { input }) =>
    send(lengths.push(input.length) === 1 ? call : completed('Done.')),
  );
  const hangUp = () => Promise.all([...clients].map((ws) => new Promise((resolve) => ws.on('close', resolve).close())));
  const agent = Agent.builder('agent')
    .model(modelOn(url, { maxRetries: 0 }))
    .modelSettings({ store: false })
    .tool(look(hangUp));
  expect((await Runner.run(agent.build(), 'Go.')).finalOutput).toBe('Done.');
  expect(lengths).toEqual([1, 3]);
});

test('an abort closes the socket, which is how the server learns of it', async () => {
  const controller = new AbortController();
  const { url, clients } = await socketServer(() => controller.abort('enough'));
  expect(await failureOf(ask(modelOn(url), { signal: controller.signal }))).toBe('enough');
  await eventually(() => expect(clients.size).toBe(0));
});

test('a reader that is behind holds the server back, and loses nothing', async () => {
  const count = 4000;
  let written = 0;
  const { url } = await socketServer(async (send) => {
    for (; written < count; written++) await send(delta('x'.repeat(16_000)));
    await send(completed('Done.'));
  });
  const gate = Promise.withResolvers();
  let behind = gate.promise;
  const stream = textSink(() => behind);
  const asking = ask(modelOn(url, { stallTimeoutMs: 2000 }), { stream });
  await sleep(2200);
  expect(written).toBeLessThan(count / 2);
  behind = undefined;
  gate.resolve();
  expect([saidIn(await asking), stream.deltas.length]).toEqual(['Done.', count]);
});

test('no request starts on a socket near its age limit, and idle sockets are closed', async () => {
  const { url, sockets, clients } = await socketServer((send) => send(completed('Hi')));
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const model = modelOn(url);
  await ask(model);
  vi.setSystemTime(Date.now() + 51 * 60_000);
  await ask(model);
  expect(sockets).toHaveLength(2);
  vi.advanceTimersByTime(300_000);
  vi.useRealTimers();
  await eventually(() => expect(clients.size).toBe(0));
});

test('at most 256 idle sockets are kept', async () => {
  const waiting = [];
  const { url, clients } = await socketServer(
    (send) => waiting.push(send) === 260 && waiting.map((it) => it(completed('Hi'))),
  );
  const model = modelOn(url);
  await Promise.all(Array.from({ length: 260 }, () => ask(model)));
  await eventually(() => expect(clients.size).toBe(256));
});

test('a client cannot carry a WebSocket', () => {
  const client = new OpenAI({ baseURL: 'http://127.0.0.1/v1', apiKey: KEY });
  expect(() => openaiResponses('gpt-5.5', { client, transport: 'websocket' })).toThrow(
    'pass baseURL, apiKey and headers',
  );
});

test("the mock's WebSocket mode works with OpenAI's own client, and keeps an unstored response to its socket", async () => {
  const { server } = await serve(['One.', 'Two.'], { mayRefuse: true });
  const open = () => new ResponsesWS(new OpenAI({ baseURL: server.url, apiKey: KEY }));
  const create = (ws, fields) =>
    new Promise((resolve) => {
      ws.once('response.completed', ({ response }) => resolve(response)).once('error', resolve);
      ws.send({ type: 'response.create', model: 'gpt-5.5', store: false, input: 'Hi.', ...fields });
    });
  const [own, other] = [open(), open()];
  const { id } = await create(own);
  expect((await create(other, { previous_response_id: id })).message).toContain('not found');
  expect((await create(other, { stream: true })).message).toContain('not used on a WebSocket');
  expect((await create(own, { previous_response_id: id })).output[0].content[0].text).toBe('Two.');
  for (const ws of [own, other]) ws.close();
});
