// A chat page on the AI SDK's useChat, with approvals. Run `node examples/web-app/server.ts` and open the address.
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable, Writable } from 'node:stream';
import { build } from 'esbuild';
import { memoryStore, Runner } from 'turnloop';
import { chatHandler } from 'turnloop/web';
import { agent } from './agent.ts';

const page = await readFile(`${import.meta.dirname}/index.html`);
const { outputFiles } = await build({
  entryPoints: [`${import.meta.dirname}/chat.tsx`],
  bundle: true,
  minify: true,
  format: 'esm',
  write: false,
});

// Each browser is a user of its own. A real application looks its login up here.
const visitors = new Map<string | undefined, string>();
const userOf = ({ headers }: Request): string | undefined =>
  visitors.get(/\bvisitor=([\w-]+)/.exec(headers.get('cookie') ?? '')?.[1]);

function welcome(): string {
  const token = crypto.randomUUID();
  visitors.set(token, `visitor ${visitors.size + 1}`);
  return `visitor=${token}; HttpOnly; SameSite=Lax; Path=/`;
}

const chat = chatHandler({
  runner: new Runner({ store: memoryStore() }),
  agent,
  showTools: ['refund'],
  authorize(request) {
    const user = userOf(request);
    return user ? { user } : undefined;
  },
});

async function route(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname.startsWith('/api/chat')) return chat(request);
  if (pathname === '/chat.js')
    return new Response(outputFiles[0]!.text, { headers: { 'content-type': 'text/javascript' } });
  if (pathname !== '/') return new Response('Not found.', { status: 404 });
  // No other site may frame the page, or it could trick a click on Approve.
  const headers = new Headers({ 'content-type': 'text/html', 'content-security-policy': "frame-ancestors 'none'" });
  if (!userOf(request)) headers.set('set-cookie', welcome());
  return new Response(page, { headers });
}

/** Frameworks such as Next.js and Hono do this themselves. */
async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const { method, url, headers } = incoming;
  const body = method === 'POST' ? Readable.toWeb(incoming) : undefined;
  const init = { method, headers, body, duplex: 'half' } as RequestInit;
  const response = await route(new Request(`http://${headers.host}${url}`, init));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  if (!response.body) return void outgoing.end();
  await response.body.pipeTo(Writable.toWeb(outgoing));
}

const server = createServer((incoming, outgoing) => void serve(incoming, outgoing).catch(() => outgoing.destroy()));
server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Open http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
