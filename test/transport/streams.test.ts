import { getEventListeners, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, createBrotliCompress, createGzip, deflateSync, gzipSync } from 'node:zlib';
import { Agent, Runner } from 'turnloop';
import { mockServer } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { collect, failureOf } from '../support/serve.ts';
import {
  answer,
  ask,
  completed,
  delta,
  eventually,
  rawServer,
  saidIn,
  sendJson,
  sse,
  startStream,
  textSink,
  TRANSPORTS,
} from './support.ts';

describe.each(TRANSPORTS)('over %s', (name, modelOn) => {
  const agentOn = (url, options) => Agent.builder('agent').model(modelOn(url, options)).build();

  test.each([false, true])('a reply that comes a byte at a time is whole (streamed: %s)', async (streamed) => {
    await using server = await mockServer(['Été 🌞 日本'], { chunkSize: 1 });
    const stream = streamed ? textSink() : undefined;
    expect(saidIn(await ask(modelOn(server.url), { stream }))).toBe('Été 🌞 日本');
    expect(stream?.deltas).toEqual(streamed ? ['Été', ' 🌞', ' 日本'] : undefined);
  });

  const plain = sse(delta('Hi'), completed('Hi'));
  test.each([
    ['CRLF', plain.replaceAll('\n', '\r\n')],
    ['CR', plain.replaceAll('\n', '\r')],
    ['a BOM', `\uFEFF${plain}`],
    ['no final newline', plain.trimEnd()],
    ['comments and unknown events', `: ping\n\ndata:\n\n${sse({ type: 'keepalive' })}${plain}`],
    ['anything after the last event', `${plain}${sse(delta('late'))}data: [DONE]\n\ndata: {`],
  ])('a stream with %s reads the same', async (_what, body) => {
    const { url } = await rawServer((response) => startStream(response).end(body));
    const stream = textSink();
    expect([saidIn(await ask(modelOn(url), { stream })), stream.deltas]).toEqual(['Hi', ['Hi']]);
  });

  test.each([
    ['is cut', (response) => response.write(sse(delta('Hi')), () => response.destroy()), /connection failed/],
    ['ends early', (response) => response.end(sse(delta('Hi'))), /ended before/],
    ['ends inside its last event', (response) => response.end(plain.slice(0, -20)), /ended before/],
    ['says [DONE] early', (response) => response.write('data: [DONE]\n\n'), /ended before/],
    ['is empty', (response) => response.end(), /ended before/],
  ])('a stream that %s is no answer', async (_what, reply, message) => {
    const { url } = await rawServer((response) => reply(startStream(response)));
    const error = await failureOf(ask(modelOn(url), { stream: textSink() }));
    expect(error).toMatchObject({ retryable: true, unprocessed: false, message: expect.stringMatching(message) });
  });

  test.each(['cut', 'eof'])('after a %s, the run tries again and its text is not repeated', async (fault) => {
    await using server = await mockServer([
      { output: 'One two.', fault },
      'One two.',
      { output: 'Three.', fault },
      'Three.',
    ]);
    const run = Runner.runStreamed(agentOn(server.url), 'Hi.');
    expect((await collect(run.textStream)).join('')).toBe('One two.');
    expect((await Runner.run(agentOn(server.url), 'Hi.')).finalOutput).toBe('Three.');
    expect(server.requests).toHaveLength(4);
  });

  const silences = [
    ['before the headers', () => {}],
    ['in a stream', (response) => startStream(response).write(sse(delta('Hi')))],
    ['in a JSON body', (response) => response.writeHead(200).write('{"id":')],
    ['in the body of an error', (response) => response.writeHead(500).write('{"error":')],
  ];

  test.each(silences)('silence %s ends the attempt, and names the option', async (_where, reply) => {
    const { url, requests } = await rawServer(reply);
    const streamed = await failureOf(ask(modelOn(url, { stallTimeoutMs: 100 }), { stream: textSink() }));
    expect(streamed).toMatchObject({ retryable: true, message: expect.stringMatching(/100 ms.*raise stallTimeoutMs/) });
    expect((await failureOf(ask(modelOn(url, { timeoutMs: 100 })))).message).toMatch(/100 ms.*raise timeoutMs/);
    await eventually(() => expect(requests.every(({ socket }) => socket.destroyed)).toBe(true));
  });

  test.each(silences)('an abort %s gives its reason, and drops the connection', async (_where, reply) => {
    const controller = new AbortController();
    const { url, requests } = await rawServer(async (response) => {
      reply(response);
      await sleep(20);
      controller.abort('enough');
    });
    expect(await failureOf(ask(modelOn(url), { signal: controller.signal, stream: textSink() }))).toBe('enough');
    await eventually(() => expect(requests[0].socket.destroyed).toBe(true));
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  test('nothing is sent after an abort', async () => {
    const { url, sockets } = await rawServer(() => {});
    expect(await failureOf(ask(modelOn(url), { signal: AbortSignal.abort('enough') }))).toBe('enough');
    expect(sockets).toEqual([]);
  });

  test.each([
    ['left open', () => {}],
    ['cut', (response) => setTimeout(() => response.destroy(), 20)],
  ])('a stream that is %s after its last event still answers', async (_what, then) => {
    const { url, requests } = await rawServer((response) => startStream(response).write(plain, () => then(response)));
    expect(saidIn(await ask(modelOn(url), { stream: textSink() }))).toBe('Hi');
    await eventually(() => expect(requests[0].socket.destroyed).toBe(true));
  });

  test('a reader that is behind holds the server back, loses nothing, and is not taken for a stall', async () => {
    const [piece, count] = ['x'.repeat(16_000), 4000];
    let written = 0;
    const { url } = await rawServer(async (response) => {
      startStream(response);
      for (; written < count; written++) if (!response.write(sse(delta(piece)))) await once(response, 'drain');
      response.end(sse(completed('Done.')));
    });
    const gate = Promise.withResolvers();
    let behind = gate.promise;
    const stream = textSink(() => behind);
    const asking = ask(modelOn(url, { stallTimeoutMs: 2000 }), { stream });
    await sleep(2200);
    expect(written).toBeLessThan(count / 2);
    behind = undefined;
    gate.resolve();
    expect(saidIn(await asking)).toBe('Done.');
    expect(stream.deltas).toHaveLength(count);
  });

  test('an abort settles a run whose reader never catches up', async () => {
    const { url, requests } = await rawServer((response) =>
      startStream(response).write(sse(delta('x')).repeat(50_000)),
    );
    const controller = new AbortController();
    const run = Runner.runStreamed(agentOn(url), 'Hi.', { signal: controller.signal });
    await run.textStream[Symbol.asyncIterator]().next();
    controller.abort();
    expect((await failureOf(run.result)).code).toBe('aborted');
    await eventually(() => expect(requests[0].socket.destroyed).toBe(true));
  });

  test.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
    ['deflate', deflateSync],
  ])('a reply and an error in %s are read, and half a reply is not', async (encoding, compress) => {
    const reply = compress(JSON.stringify(answer('Été.')));
    const replies = [
      [200, reply],
      [400, compress('{"error":"Bad."}')],
      [200, reply.subarray(0, reply.length / 2)],
    ];
    const { url, requests } = await rawServer((response, index) =>
      response.writeHead(replies[index][0], { 'content-encoding': encoding }).end(replies[index][1]),
    );
    const model = modelOn(url);
    expect(saidIn(await ask(model))).toBe('Été.');
    expect((await failureOf(ask(model))).message).toMatch(/400 Bad\.$/);
    expect((await failureOf(ask(model))).retryable).toBe(true);
    expect(requests[0].headers['accept-encoding']).toContain('gzip');
  });

  test.each([
    ['gzip', createGzip],
    ['br', createBrotliCompress],
  ])('a stream in %s gives its text as it comes', async (encoding, createCompressor) => {
    const compressor = createCompressor();
    const { url } = await rawServer((response) => {
      compressor.pipe(startStream(response, { 'content-encoding': encoding }));
      compressor.write(sse(delta('Hi')), () => compressor.flush());
    });
    const stream = textSink();
    const asking = ask(modelOn(url), { stream });
    await eventually(() => expect(stream.deltas).toEqual(['Hi']));
    compressor.end(sse(completed('Hi')));
    expect(saidIn(await asking)).toBe('Hi');
  });

  test.each(['application/json', 'text/event-stream'])(
    'a reply in %s that never stops growing is refused',
    async (type) => {
      const block = gzipSync(`data: ${'x'.repeat(30_000_000)}`);
      const { url } = await rawServer((response) =>
        response
          .writeHead(200, { 'content-type': type, 'content-encoding': 'gzip' })
          .write(Buffer.concat(Array(8).fill(block))),
      );
      const error = await failureOf(ask(modelOn(url)));
      expect(error).toMatchObject({ retryable: false, message: expect.stringContaining('limit of 200000000') });
    },
  );

  test('replies, streams and errors leave their connection for the next request', async () => {
    const replies = [
      (response) => sendJson(response, answer('Hi')),
      (response) => startStream(response).end(plain),
      (response) => sendJson(response, {}, 500),
    ];
    const { url, sockets } = await rawServer((response, index) => replies[index % 3](response));
    const model = modelOn(url);
    const outcomes = [];
    for (let i = 0; i < 12; i++)
      outcomes.push(await ask(model, { stream: textSink() }).then(saidIn, (error) => error.status));
    expect(outcomes).toEqual(Array(4).fill(['Hi', 'Hi', 500]).flat());
    // fetch frees a connection a moment after its reply, so it alternates between two.
    expect(sockets.length).toBeLessThanOrEqual(name === 'node:http' ? 1 : 2);
  });

  test('a kept connection that has gone stale costs the run one retry', async () => {
    const { url, sockets } = await rawServer((response) => sendJson(response, answer('Hi')));
    const agent = agentOn(url);
    const runner = new Runner();
    const retries = [];
    runner.on('model_retry', ({ error }) => retries.push(error));
    await runner.run(agent, 'Hi.');
    await sleep(20);
    // As when a balancer has dropped it without a word: the client finds out only by writing.
    sockets[0].prependListener('data', () => sockets[0].resetAndDestroy());
    expect((await runner.run(agent, 'Hi.')).finalOutput).toBe('Hi');
    // A reset does not prove that the request went unread, so it is never sent again behind the runner's back.
    expect(retries).toMatchObject([{ retryable: true, unprocessed: false }]);
  });
});
