// A stdio server on the official SDK that speaks both protocols, and starts after the given delay.
import { appendFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

appendFileSync('pids', `${process.pid}\n`);
await setTimeout(Number(process.argv[2]));

serveStdio(({ era }) => {
  const server = new McpServer({ name: 'dual', version: '1' });
  server.registerTool('era', {}, () => ({ content: [{ type: 'text', text: era }] }));
  return server;
});
