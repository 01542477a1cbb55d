import { once } from 'node:events';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { failureOf, scratchDir } from '../support/serve.ts';
import { callTools, connect, isRunning, namesOf, says } from './support/servers.ts';

const installed = (name, ...args) => ({
  command: process.execPath,
  args: [`${import.meta.dirname}/../node_modules/@modelcontextprotocol/${name}/dist/index.js`, ...args],
});

describe('server-everything', () => {
  test('its tools give text, images, structured content, links and resources', async () => {
    vi.stubEnv('PARENT_SECRET', 'not for servers');
    onTestFinished(() => vi.unstubAllEnvs());
    const server = connect({
      ...installed('server-everything'),
      env: { GIVEN: 'for the server' },
      needsApproval: false,
    });
    const { outputs } = await callTools(server, [
      ['srv.get-sum', { a: 2, b: 3 }],
      'srv.get-tiny-image',
      ['srv.get-structured-content', { location: 'Chicago' }],
      ['srv.get-resource-links', { count: 2 }],
      ['srv.get-resource-reference', { resourceType: 'Blob', resourceId: 2 }],
      ['srv.trigger-long-running-operation', { duration: 0.1, steps: 2 }],
      'srv.get-env',
    ]);
    const [sum, image, structured, links, resource, long, env] = outputs;
    expect(sum).toContain('5');
    expect(image.map(({ type }) => type)).toEqual(['input_text', 'input_image', 'input_text']);
    expect(JSON.parse(structured)).toHaveProperty('temperature');
    expect(links.match(/\[Resource link\]/g)).toHaveLength(2);
    expect(resource).toContain('Resource 2');
    expect(long).toContain('completed');
    expect(JSON.parse(env).GIVEN).toBe('for the server');
    expect(env).not.toContain('PARENT_SECRET');
  });

  test('its resources are open to the application and, when asked for, to the model', async () => {
    const server = connect({ ...installed('server-everything'), resources: true });
    const { resources, templates } = await server.listResources();
    expect(templates).not.toEqual([]);
    const [{ uri }] = resources;
    const [{ text }] = (await server.readResource(uri)).contents;
    expect((await failureOf(server.readResource('demo://absent'))).code).toBe('mcp_failed');

    const calls = [
      'srv.list_resources',
      ['srv.read_resource', { uri }],
      ['srv.read_resource', { uri: 'demo://absent' }],
    ];
    expect((await callTools(server, calls)).outputs).toEqual([
      expect.stringContaining(uri),
      `[Resource ${uri}]\n${text}`,
      expect.stringContaining('not found'),
    ]);
  });
});

test('server-filesystem reads freely, writes after approval, and keeps to its directory', async () => {
  const [dir, outside] = [realpathSync(scratchDir()), realpathSync(scratchDir())];
  writeFileSync(`${dir}/in.txt`, 'café');
  writeFileSync(`${outside}/private.txt`, 'private');
  const asked = [];
  const onApproval = ({ toolName }) => (asked.push(toolName), { decision: 'approve' });
  const { outputs } = await callTools(connect({ ...installed('server-filesystem', dir), onApproval }), [
    ['srv.read_text_file', { path: `${dir}/in.txt`, head: null, tail: null }],
    ['srv.write_file', { path: `${dir}/out.txt`, content: 'thé' }],
    ['srv.read_text_file', { path: `${outside}/private.txt` }],
  ]);

  expect(outputs).toEqual(['café', expect.stringContaining('out.txt'), expect.stringContaining('Access denied')]);
  expect(asked).toEqual(['write_file']);
  expect(readFileSync(`${dir}/out.txt`, 'utf8')).toBe('thé');
});

test.each(['stateless', 'reject'])('an HTTP server on the official SDK works (older clients: %s)', async (legacy) => {
  const names = ['double'];
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'maths', version: '1', description: 'Arithmetic.' });
      const config = { inputSchema: z.object({ n: z.number() }), annotations: { readOnlyHint: true } };
      for (const name of names) server.registerTool(name, config, ({ n }) => says(String(n * 2)));
      return server;
    },
    { legacy },
  );
  const listener = toNodeHandler(handler);
  const http = createServer((request, response) => void listener(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const server = connect({ url: `http://127.0.0.1:${http.address().port}/mcp` });

  const { outputs, sent } = await callTools(server, [['srv.double', { n: 21 }]]);
  expect(outputs).toEqual(['42']);
  expect(sent().tools).toMatchObject([{ name: 'srv', description: 'Arithmetic.' }]);
  if (legacy === 'stateless') return;
  names.push('twice');
  handler.notify.toolsChanged();
  await vi.waitFor(async () => expect(await namesOf(server)).toEqual(names), { timeout: 30_000 });
});

test('a stdio server that refuses the 2025 handshake works, and ends when it is closed', async () => {
  const args = [`${import.meta.dirname}/support/stateless-child.ts`];
  const server = connect({ command: process.execPath, args, needsApproval: false });
  const pid = Number((await callTools(server, ['srv.pid'])).outputs[0]);
  expect(isRunning(pid)).toBe(true);
  await server.close();
  expect(isRunning(pid)).toBe(false);
});
