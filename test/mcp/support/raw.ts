// A 2025 server with one tool, whose result is given as text: JSON.stringify cannot write every number.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { answerTo } from './raw-answers.ts';

export async function rawServer({ result, onDiscover = (response) => response.writeHead(404).end(), asEvents }) {
  async function handle(request, response) {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = JSON.parse(await text(request));
    if (message.method === 'server/discover') return onDiscover(response);
    if (message.id === undefined) return response.writeHead(202).end();
    const answer = answerTo(message, result);
    response.writeHead(200, { 'content-type': asEvents ? 'text/event-stream' : 'application/json' });
    return response.end(asEvents ? `${answer.replace(/^/gm, 'data: ')}\r\n\r\n` : answer);
  }
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

export const rawChild = ({ result = '', onDiscover = 'refuse' }) => ({
  command: process.execPath,
  args: [`${import.meta.dirname}/raw-child.ts`, onDiscover, result],
});
