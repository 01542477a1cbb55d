// What can only be seen in a process of its own: what it loads, when it ends, and the settings that Node reads at its start.
import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { mockServer } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { scratchDir } from '../support/serve.ts';
import { available } from '../support/shared.ts';
import { answer, completed, KEY, listen, rawServer, sendJson } from './support.ts';

const PROGRAM = `
import { registerHooks } from 'node:module';
const { baseURL, apiKey, way, streamed, without } = JSON.parse(process.argv[1]);
const loaded = new Set();
registerHooks({ resolve(name, context, next) {
  if (name === 'openai' || name === 'ws') loaded.add(name);
  return next(name === without ? 'not-installed' : name, context);
} });
const { Agent, openaiResponses, Runner } = await import('turnloop');
await import('turnloop/testing');
const options = way === 'client' ? { client: new (await import('openai')).OpenAI({ baseURL, apiKey }) } : { baseURL, apiKey, transport: way };
const agent = Agent.builder('agent').model(openaiResponses('gpt-5.5', { ...options, retryDelayMs: 1 })).build();
const run = streamed ? Runner.runStreamed(agent, 'Hi.').result : Runner.run(agent, 'Hi.');
const outcome = await run.then(({ finalOutput }) => ({ finalOutput }), (error) => ({ ...error, state: undefined, message: error.message }));
console.log(JSON.stringify({ ...outcome, loaded: [...loaded], timers: process.getActiveResourcesInfo().filter((it) => it === 'Timeout').length }));
`;

/** The program has to end by itself. It gets only this environment. */
async function inProcess(job, env = {}) {
  const args = ['--input-type=module', '-e', PROGRAM, JSON.stringify({ apiKey: KEY, ...job })];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: import.meta.dirname,
    env,
    timeout: 50_000,
  });
  return JSON.parse(stdout);
}

const WAYS = ['http', 'client', 'websocket'];

test.each([
  ['http', []],
  ['client', ['openai']],
  ['websocket', ['ws']],
])('a run over %s loads only %j, and leaves nothing that keeps the process alive', async (way, loaded) => {
  await using server = await mockServer([{ status: 500 }, { output: 'Hi', fault: 'cut' }, 'Hi']);
  expect(await inProcess({ baseURL: server.url, way, streamed: true })).toEqual({
    finalOutput: 'Hi',
    loaded,
    timers: 0,
  });
});

test.each(WAYS)('a failed run over %s leaves nothing either', async (way) => {
  await using server = await mockServer([{ status: 401 }]);
  expect(await inProcess({ baseURL: server.url, way })).toMatchObject({ status: 401, timers: 0 });
});

test('a WebSocket without ws names the package', async () => {
  await using server = await mockServer([]);
  const outcome = await inProcess({ baseURL: server.url, way: 'websocket', without: 'ws' });
  expect(outcome).toMatchObject({ code: 'missing_dependency', message: expect.stringContaining('npm install ws') });
});

async function answering(server) {
  new WebSocketServer({ server }).on('connection', (ws) =>
    ws.on('message', () => ws.send(JSON.stringify(completed('Hi')))),
  );
  return rawServer((response) => sendJson(response, answer('Hi')), server);
}

async function secureServer() {
  const dir = scratchDir();
  const command =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  expect(spawnSync('openssl', command.split(' '), { cwd: dir }).status).toBe(0);
  const { port } = await answering(
    createSecureServer({ key: readFileSync(`${dir}/key.pem`), cert: readFileSync(`${dir}/cert.pem`) }),
  );
  return { port, baseURL: `https://127.0.0.1:${port}/v1`, trust: { NODE_EXTRA_CA_CERTS: `${dir}/cert.pem` } };
}

/** A proxy that notes what it is asked for, and leads to one port whatever that is. */
async function proxyTo(port) {
  const asked = [];
  const server = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    const upstream = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(socket);
  });
  return { asked, address: `http://127.0.0.1:${(await listen(server)).port}` };
}

const hasOpenssl = available('openssl', spawnSync('openssl', ['version']).status === 0);
const hasProxies = available(
  "Node's proxy settings (22.21 or 24.5)",
  process.allowedNodeEnvironmentFlags.has('--use-env-proxy'),
);

describe.runIf(hasOpenssl).each(WAYS)('HTTPS over %s', (way) => {
  test('works with a trusted certificate, and fails for good with any other', async () => {
    const { baseURL, trust } = await secureServer();
    expect(await inProcess({ baseURL, way }, trust)).toMatchObject({ finalOutput: 'Hi' });
    expect(await inProcess({ baseURL, way })).toMatchObject({
      providerCode: 'DEPTH_ZERO_SELF_SIGNED_CERT',
      retryable: false,
      unprocessed: true,
    });
  });

  test.runIf(hasProxies)('goes through HTTPS_PROXY, unless NO_PROXY says not to', async () => {
    const { port, baseURL, trust } = await secureServer();
    const { asked, address } = await proxyTo(port);
    const env = { ...trust, NODE_USE_ENV_PROXY: '1', HTTPS_PROXY: address };
    expect(await inProcess({ baseURL, way }, env)).toMatchObject({ finalOutput: 'Hi' });
    expect(await inProcess({ baseURL, way }, { ...env, NO_PROXY: '127.0.0.1' })).toMatchObject({ finalOutput: 'Hi' });
    expect(asked).toEqual([`127.0.0.1:${port}`]);
  });
});

test.runIf(hasProxies)('plain HTTP goes through HTTP_PROXY', async () => {
  const [origin, proxy] = [await answering(createServer()), await answering(createServer())];
  const env = { NODE_USE_ENV_PROXY: '1', HTTP_PROXY: `http://127.0.0.1:${proxy.port}` };
  expect(await inProcess({ baseURL: origin.url, way: 'http' }, env)).toMatchObject({ finalOutput: 'Hi' });
  expect([proxy.requests.map(({ url }) => url), origin.requests]).toEqual([[`${origin.url}/responses`], []]);
});
