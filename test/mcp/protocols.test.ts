import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { acceptedContent, createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { scratchDir } from '../support/serve.ts';
import { callTools, connect, isRunning, namesOf, says } from './support/servers.ts';
import { rawChild, rawServer } from './support/raw.ts';

test('an HTTP server that speaks both protocols gets the current one, and can ask a question', async () => {
  const form = z.object({ sure: z.boolean() });
  const listener = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: 'bank', version: '1' });
      server.registerTool('close', { inputSchema: z.object({}) }, (_args, { mcpReq }) =>
        acceptedContent(mcpReq.inputResponses, 'check', form)
          ? says('Closed.')
          : inputRequired({
              inputRequests: { check: inputRequired.elicit({ message: 'Really?', requestedSchema: form }) },
            }),
      );
      return server;
    }),
  );
  const http = createServer((request, response) => void listener(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const server = connect({
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    needsApproval: false,
    onElicitation: () => ({ action: 'accept', content: { sure: true } }),
  });
  expect((await callTools(server, ['srv.close'])).outputs).toEqual(['Closed.']);
});

test.each([0, 2_500])('a process that speaks both gets the current one, after a start of %i ms', async (delay) => {
  const cwd = scratchDir();
  const args = [`${import.meta.dirname}/support/dual-child.ts`, String(delay)];
  const server = connect({ command: process.execPath, args, cwd, needsApproval: false });
  expect((await callTools(server, ['srv.era'])).outputs).toEqual(['modern']);
  expect(readFileSync(`${cwd}/pids`, 'utf8').trim().split('\n').map(Number).filter(isRunning)).toHaveLength(1);
});

test.each([
  ...[202, 400, 401, 403, 404, 405, 500].map((status) => [`status ${status}`, (it) => it.writeHead(status).end()]),
  ['a page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Hello')],
  ['a reset', (response) => response.destroy()],
  ['silence', () => {}],
])('an older HTTP server that meets the question with %s still works', async (_what, onDiscover) => {
  const url = await rawServer({ onDiscover });
  expect(await namesOf(connect({ url, connectTimeoutMs: 4_000 }))).toEqual(['get']);
});

test.each(['refuse', 'exit'])('an older process that meets the question with "%s" still works', async (onDiscover) => {
  expect(await namesOf(connect(rawChild({ onDiscover })))).toEqual(['get']);
});
