import { createServer } from 'node:http';
import { inspect } from 'node:util';
import OpenAI from 'openai';
import { Agent, hostedMcpTool, openaiResponses, ProviderError, Runner } from 'turnloop';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { failureOf } from '../support/serve.ts';
import { answer, ask, KEY, listen, rawServer, sendJson, sse, startStream, textSink, TRANSPORTS } from './support.ts';

const setEnv = (name, value) => {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
};

describe.each(TRANSPORTS)('over %s', (_name, modelOn) => {
  async function refusal(status, headers = {}, body = { error: { message: 'No.' } }) {
    const { url, requests } = await rawServer((response) => sendJson(response, body, status, headers));
    const error = await failureOf(ask(modelOn(url)));
    expect(error).toBeInstanceOf(ProviderError);
    expect(requests).toHaveLength(1);
    return error;
  }

  test.each([1, 200_000])('a request with %i accented words arrives whole and signed', async (count) => {
    setEnv('OPENAI_ORG_ID', 'org-1');
    setEnv('OPENAI_PROJECT_ID', 'proj-1');
    const { url, requests } = await rawServer((response) => sendJson(response, answer('Hello.')));
    const input = [{ role: 'user', content: 'été 🌞 '.repeat(count) }];
    await ask(modelOn(`${url}/`, { headers: { 'X-Team': 'billing' } }), { input });
    expect(JSON.parse(requests[0].body)).toEqual({ model: 'gpt-5.5', input });
    expect(requests[0].url).toBe('/v1/responses');
    expect(requests[0].headers).toMatchObject({
      authorization: `Bearer ${KEY}`,
      'content-type': 'application/json',
      'openai-organization': 'org-1',
      'openai-project': 'proj-1',
      'x-team': 'billing',
    });
  });

  test.each([
    [400, false, true],
    [401, false, true],
    [403, false, true],
    [404, false, true],
    [408, true, false],
    [409, true, true],
    [422, false, true],
    [429, true, true],
    [500, true, false],
    [503, true, false],
  ])('status %i: retryable %s, certainly not processed %s', async (status, retryable, unprocessed) => {
    const error = await refusal(status, { 'x-request-id': 'req_7' }, { error: { message: 'No.', code: 'some_code' } });
    expect(error).toMatchObject({ status, retryable, unprocessed, providerCode: 'some_code', requestId: 'req_7' });
    expect(error.message).toMatch(new RegExp(`^127.0.0.1:\\d+: ${status} No\\.$`));
  });

  test.each([
    [400, 'true', true],
    [500, 'false', false],
    [500, 'perhaps', true],
    [400, 'perhaps', false],
  ])('status %i with x-should-retry: %s is retryable: %s', async (status, advice, retryable) => {
    expect(await refusal(status, { 'x-should-retry': advice })).toMatchObject({ retryable });
  });

  test('an empty account is not retried, and a locked conversation is', async () => {
    expect((await refusal(429, {}, { error: { code: 'insufficient_quota' } })).retryable).toBe(false);
    expect((await refusal(400, {}, { error: { code: 'conversation_locked' } })).retryable).toBe(true);
  });

  test.each([
    [{ 'retry-after': '2' }, 2000],
    [{ 'retry-after': '0.5' }, 500],
    [{ 'retry-after': '0' }, 0],
    [{ 'retry-after': '-3' }, 0],
    [{ 'retry-after-ms': '150', 'retry-after': '9' }, 150],
    [{ 'retry-after-ms': 'soon', 'retry-after': '9' }, 9000],
    [{ 'retry-after': 'Tue, 01 Jan 2030 00:00:30 GMT' }, 30_000],
    [{ 'retry-after': 'Tuesday, 01-Jan-30 00:00:30 GMT' }, 30_000],
    [{ 'retry-after': 'Tue Jan  1 00:00:30 2030' }, 30_000],
    [{ 'retry-after': 'Mon, 01 Jan 2001 00:00:00 GMT' }, 0],
    [{ 'retry-after': 'in about 5' }, undefined],
    [{}, undefined],
  ])('%j asks for a wait of %s ms', async (headers, ms) => {
    setEnv('TZ', 'Asia/Tokyo');
    const now = vi.spyOn(Date, 'now').mockReturnValue(Date.UTC(2030, 0, 1));
    onTestFinished(() => now.mockRestore());
    expect((await refusal(429, headers)).retryAfterMs).toBe(ms);
  });

  test('the runner waits as it is told, and is the only layer that retries', async () => {
    const { url, requests } = await rawServer((response) => sendJson(response, {}, 503, { 'retry-after-ms': '7' }));
    const runner = new Runner();
    const delays = [];
    runner.on('model_retry', ({ delayMs }) => delays.push(delayMs));
    const error = await failureOf(runner.run(Agent.builder('agent').model(modelOn(url)).build(), 'Hi.'));
    expect([error.status, delays, requests.length]).toEqual([503, [7, 7], 3]);
  });

  test.each([
    [{ error: { message: 'Too long.', code: 'context_length_exceeded' } }],
    [{ message: 'Too long.', code: 'context_length_exceeded' }],
    [[{ error: { message: 'Too long.', code: 'context_length_exceeded' } }]],
  ])('the error is found in %j', async (body) => {
    const error = await refusal(400, {}, body);
    expect(error).toMatchObject({ providerCode: 'context_length_exceeded', contextOverflow: true });
    expect(error.message).toMatch(/: 400 Too long\.$/);
  });

  test.each([
    ['', /: 502$/],
    ['<h1>Bad gateway</h1>', /: 502 <h1>Bad gateway<\/h1>$/],
    ['x'.repeat(100_000), /: 502 x{1996}$/],
  ])('an error that is not JSON is quoted, within bounds (%#)', async (body, message) => {
    const { url } = await rawServer((response) => response.writeHead(502).end(body));
    expect((await failureOf(ask(modelOn(url)))).message).toMatch(message);
  });

  test('a redirect is reported, and not followed', async () => {
    const error = await refusal(307, { location: '/elsewhere' });
    expect(error).toMatchObject({ status: 307, retryable: false });
    expect(error.message).toContain('set baseURL to the final address');
  });

  test('a 404 without a code of its own points at the base URL', async () => {
    const { url } = await rawServer((response) => response.writeHead(404).end('Not Found'));
    expect((await failureOf(ask(modelOn(url)))).message).toContain('check baseURL');
  });

  test('a page in place of the API points at the base URL', async () => {
    const { url } = await rawServer((response) => response.end('<html>Welcome</html>'));
    expect((await failureOf(ask(modelOn(url)))).message).toContain('Check that the base URL');
  });

  test('a refused connection is known not to have been processed', async () => {
    const server = createServer();
    const { url } = await listen(server);
    server.close();
    expect(await failureOf(ask(modelOn(url)))).toMatchObject({
      providerCode: 'ECONNREFUSED',
      retryable: true,
      unprocessed: true,
    });
  });

  test.each(['status', 'stream'])(
    'secrets that a server quotes in a %s error are in neither the error nor the state',
    async (form) => {
      const secrets = [
        KEY,
        'gateway-token',
        'gateway-token-and-more',
        'mcp-oauth-token',
        'mcp-header-token',
        'mcp%2Fquery',
        'mcp/query',
      ];
      const quoted = { error: { message: `Refused: ${secrets.join(' ')}.`, code: KEY } };
      const { url } = await rawServer((response) =>
        form === 'status'
          ? sendJson(response, quoted, 401)
          : startStream(response).end(sse({ type: 'error', ...quoted })),
      );
      const headers = { 'x-gateway': 'Token gateway-token', 'x-other': 'gateway-token-and-more' };
      const mcp = hostedMcpTool({
        label: 'crm',
        url: `${url}/mcp?key=mcp%2Fquery`,
        authorization: 'mcp-oauth-token',
        headers: { 'x-key': 'Bearer mcp-header-token' },
      });
      const agent = Agent.builder('agent').model(modelOn(url, { headers })).tool(mcp).build();
      const error = await failureOf(Runner.runStreamed(agent, 'Hi.').result);
      expect(error.message).toContain(`Refused: ${secrets.map(() => '[redacted]').join(' ')}.`);
      const everything = inspect(error, { depth: 20 }) + String(error.state);
      expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
    },
  );

  test('text that cannot be parsed is not quoted, since no guardrail has seen it', async () => {
    const { url } = await rawServer((response) => startStream(response).end('data: {"delta": "private\n\n'));
    const error = await failureOf(ask(modelOn(url), { stream: textSink() }));
    expect(error.retryable).toBe(true);
    expect(inspect(error)).not.toContain('private');
  });
});

test('a login and a query in the base URL are sent, and kept out of errors', async () => {
  const basic = Buffer.from('team:100%+sûr&@').toString('base64');
  const { port, requests } = await rawServer((response) =>
    sendJson(response, { error: `${basic} 100%+sûr&@ query-key` }, 401),
  );
  const baseURL = `http://team:100%+sûr&%40@127.0.0.1:${port}/v1?key=query-key`;
  const error = await failureOf(ask(openaiResponses('gpt-5.5', { baseURL, apiKey: '' })));
  expect(requests[0]).toMatchObject({
    url: '/v1/responses?key=query-key',
    headers: { authorization: `Basic ${basic}` },
  });
  expect(error.message).toBe(`127.0.0.1:${port}: 401 [redacted] [redacted] [redacted]`);
});

test('a key that a client fetches for each request is kept out of errors', async () => {
  const { url } = await rawServer((response) => sendJson(response, { error: 'Expired: fresh-token' }, 401));
  const client = new OpenAI({ baseURL: url, apiKey: async () => 'fresh-token' });
  expect((await failureOf(ask(openaiResponses('gpt-5.5', { client })))).message).toMatch(/Expired: \[redacted\]$/);
});

test.each([
  [{ headers: { 'bad name': 'x' } }, '"headers" must be'],
  [{ headers: { 'Content-Length': '1' } }, '"headers" must be'],
  [{ headers: { 'x-key': 'a\r\nx-other: b' } }, '"headers" must be'],
  [{ apiKey: 'sk-a\nb' }, 'line break'],
  [{ baseURL: '127.0.0.1:8000' }, 'full http or https URL'],
  [{ transport: 'ws' }, '"http", "websocket"'],
])('%j is refused when the model is made', (options, remedy) => {
  expect(() => openaiResponses('gpt-5.5', { baseURL: 'http://127.0.0.1/v1', ...options })).toThrow(remedy);
});
