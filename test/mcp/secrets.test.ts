// Fault kind 24.
import { inspect } from 'node:util';
import { Runner } from 'turnloop';
import { mcpServer } from 'turnloop/mcp';
import { toolCall } from 'turnloop/testing';
import { expect, test } from 'vitest';
import { approve, collect, failureOf, serve } from '../support/serve.ts';
import { childServer, connect, httpServer, says, tool } from './support/servers.ts';

const MARKER = 'marker-7f3a9c';
const everythingIn = (...values) => inspect(values, { depth: null, maxArrayLength: null, maxStringLength: null });
const basic = (secret) => Buffer.from(`user:${secret}`).toString('base64');

const PLACES = {
  'a bearer header': (url, secret) => ({ url, headers: { Authorization: `Bearer ${secret}` } }),
  'another header': (url, secret) => ({ url, headers: { 'X-Api-Key': secret } }),
  'URL credentials': (url, secret) => ({ url: url.replace('//', `//user:${secret}@`) }),
  'the query': (url, secret) => ({ url: `${url}?key=${secret}` }),
  'an auth provider': (url, secret) => ({ url, authProvider: { token: async () => secret } }),
};
const ECHOES = {
  'an HTTP error': (echo, { response }) => void response.writeHead(500).end(echo),
  'a protocol error': (echo, { fail }) => fail(echo),
  'a failed result': (echo) => ({ ...says(echo), isError: true }),
};

test.each(Object.keys(PLACES).flatMap((place) => Object.keys(ECHOES).map((echo) => [place, echo])))(
  'a secret in %s is taken from live configuration, and is nowhere after %s that quotes it',
  async (place, echo) => {
    const lastRequest = () => JSON.stringify(fake.seen.at(-1));
    const fake = await httpServer([tool('pay')], {
      'tools/call': (_params, reply) => ECHOES[echo](lastRequest(), reply),
    });
    const { agent, server } = await serve([toolCall('srv.pay'), 'Done.']);
    const build = (secret) =>
      agent()
        .tool(connect(PLACES[place](fake.url, secret)))
        .build();
    const paused = await Runner.run(build(`${MARKER}-old`), 'Go.');
    const stream = Runner.resumeStreamed(build(`${MARKER}-new`), paused.state, {
      decisions: [approve(paused.interruptions[0])],
    });
    const [events, done] = [await collect(stream), await stream.result];

    const sent = place === 'URL credentials' ? basic(`${MARKER}-new`) : `${MARKER}-new`;
    expect(JSON.stringify(fake.received('tools/call'))).toContain(sent);
    const all = everythingIn(String(paused.state), String(done.state), events, done.toolCalls, server.requests);
    expect(all).not.toContain(MARKER);
    expect(all).not.toContain(sent);
  },
);

test.each(Object.keys(PLACES))('a secret in %s is not in the server object or a connection error', async (place) => {
  const fake = await httpServer([]);
  fake.stop();
  const server = connect(PLACES[place](fake.url, MARKER));
  const error = await failureOf(Runner.run((await serve([])).agent().tool(server).build(), 'Go.'));
  expect(error.message).toContain('ECONNREFUSED');
  expect(everythingIn(error, String(error.state), server, JSON.stringify(server))).not.toContain(MARKER);
});

test('the error output of a process that crashes is quoted without its secrets', async () => {
  const { options } = childServer({ crash: true });
  const args = [
    ...options.args,
    '--api-key',
    `${MARKER}-1`,
    `--token=${MARKER}-2`,
    `postgres://me:${MARKER}-3@127.0.0.1/db`,
  ];
  let raw = '';
  const server = connect({ ...options, args, env: { API_TOKEN: `${MARKER}-4` }, onStderr: (text) => (raw += text) });
  const error = await failureOf(server.tools());

  expect(error.message).toContain('Cannot sign in with [redacted] --api-key [redacted]');
  expect(everythingIn(error)).not.toContain(MARKER);
  expect(raw).toContain(MARKER);
});

test('a wrong option is refused without its value', () => {
  for (const options of [{ url: `not a url ${MARKER}` }, { url: 'http://127.0.0.1', headers: { a: `${MARKER}\nb` } }]) {
    expect(() => mcpServer({ name: 'srv', ...options })).toThrow(
      expect.objectContaining({ code: 'invalid_config', message: expect.not.stringContaining(MARKER) }),
    );
  }
});
