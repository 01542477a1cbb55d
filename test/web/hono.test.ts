import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { toolCall } from 'turnloop/testing';
import { chatHandler, sseHandler } from 'turnloop/web';
import { expect, onTestFinished, test } from 'vitest';
import { appWith, eventsOf, framesOf, slowTool } from './app.ts';
import { asked, chatOn, completed, historyOn, shown } from './chat-client.ts';

/** Serves an app's handler from Hono, over HTTP. */
async function inHono({ handler }) {
  const hono = new Hono().all('/api/*', (c) => handler(c.req.raw));
  const server = serve({ fetch: hono.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const call = (path, { user = 'a', headers, ...init } = {}) =>
    fetch(`${origin}${path}`, {
      ...init,
      headers: { 'x-user': user, origin, 'content-type': 'application/json', ...headers },
    });
  return { call };
}

test('useChat sends, approves and reloads through Hono', async () => {
  const app = appWith(chatHandler, [toolCall('refund', { cents: 5 }), 'Done.']);
  const hono = await inHono(app);
  const chat = chatOn(hono);
  await chat.sendMessage({ text: 'Refund.' });
  await chat.addToolApprovalResponse({ id: asked(chat)[0].approval.id, approved: true });
  await completed(chat);
  expect((await historyOn(hono)).map(shown)).toEqual([['Refund.'], ['tool-refund output-available', 'Done.']]);
  expect([app.paid, app.errors]).toEqual([[5], []]);
});

test('events come through Hono as they happen, and a run outlives its connection', async () => {
  const slow = slowTool('slow');
  const app = appWith(sseHandler, [toolCall('slow'), 'Done.'], {
    build: (it) => it.tool(slow.tool),
    maxBodyBytes: 100,
  });
  const { call } = await inHono(app);
  const post = (message) => call('/api', { method: 'POST', body: JSON.stringify({ chat: 'c', message }) });
  for await (const { data } of framesOf(await post('Go'))) if (JSON.parse(data).type === 'tool_called') break;
  await slow.started;
  slow.letGo();
  await app.settled();
  const [{ runId }] = await app.runner.runs.list();
  expect((await eventsOf(call(`/api?run=${runId}`))).slice(-2)).toMatchObject([
    { text: 'Done.' },
    { status: 'completed' },
  ]);
  expect((await post('x'.repeat(200))).status).toBe(413);
});
