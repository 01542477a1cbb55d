// Node's fetch gives up after 300 s of silence. Here that limit is at its shortest, so that no test waits for it.
import OpenAI from 'openai';
import { openaiResponses } from 'turnloop';
import { expect, onTestFinished, test } from 'vitest';
import { callTools, connect, httpServer, readOnly, says } from '../mcp/support/servers.ts';
import { failureOf } from '../support/serve.ts';
import { answer, ask, KEY, rawServer, saidIn, sendJson } from './support.ts';

/** Gives a function that waits until an ordinary request to a silent server has been cut off. */
async function shortenLimit() {
  const key = Symbol.for('undici.globalDispatcher.1');
  await fetch('data:,');
  const original = globalThis[key];
  globalThis[key] = new original.constructor({ headersTimeout: 1, bodyTimeout: 1 });
  onTestFinished(() => void (globalThis[key] = original));
  const { url } = await rawServer(() => {});
  return async () => {
    for (let times = 0; times < 2; times++)
      expect((await failureOf(fetch(url))).cause.code).toBe('UND_ERR_HEADERS_TIMEOUT');
  };
}

test.each(['before its headers', 'after them'])('an MCP call outlasts the limit, with a silence %s', async (when) => {
  const outlast = await shortenLimit();
  const fake = await httpServer([readOnly('build')], {
    async 'tools/call'(_, { response }) {
      if (when === 'after them') response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      await outlast();
      return says('Built.');
    },
  });
  expect((await callTools(connect({ url: fake.url }), ['srv.build'])).outputs).toEqual(['Built.']);
});

test('a client with a fetch of its own outlasts the limit', async () => {
  const outlast = await shortenLimit();
  const { url } = await rawServer((response) => outlast().then(() => sendJson(response, answer('Late.'))));
  const client = new OpenAI({ baseURL: url, apiKey: KEY, fetch: (target, init) => fetch(target, init) });
  expect(saidIn(await ask(openaiResponses('gpt-5.5', { client })))).toBe('Late.');
});
