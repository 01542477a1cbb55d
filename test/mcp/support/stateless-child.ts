// A stdio server on the official SDK that refuses the 2025 handshake.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function create() {
  const server = new McpServer({ name: 'stateless', version: '1' });
  server.registerTool('pid', {}, () => ({ content: [{ type: 'text', text: String(process.pid) }] }));
  return server;
}

serveStdio(create, { legacy: 'reject' });
