// A support chat on SQLite and a worker. Run `node examples/web-app/server.ts` and open the address.
import { readFile } from 'node:fs/promises';
import { serve } from '@hono/node-server';
import { build } from 'esbuild';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { chatHandler } from 'turnloop/web';
import { agent } from './agent.ts';
import { newVisitorCookie, userOf } from './visitors.ts';

const { HOST = '127.0.0.1', PORT = '3000', RUNS_DB = 'web-app.db', LEASE_MS = '5000' } = process.env;

// After a crash, a run is taken over once its lease has expired.
const runner = new Runner({ store: sqliteStore(RUNS_DB), leaseMs: Number(LEASE_MS) });

// The worker may as well be a process of its own, on the same store.
const worker = runner.work([agent], {
  onInterruption({ kind, toolName }, { runId }) {
    if (kind === 'unknown_outcome') console.warn(`Check whether ${toolName} took effect in ${runId}.`);
  },
});

const chat = chatHandler({
  runner,
  agent,
  worker: true,
  // A correction cuts in, and withdraws any question that it has made stale.
  whenBusy: 'interrupt',
  // A customer who was handed to the repair desk stays there.
  keepAgent: true,
  showTools: ['refund', 'track'],
  maxBodyBytes: 64 * 1024,
  authorize(request) {
    const user = userOf(request);
    // Labels are how staff find runs, and how a worker learns such things as the tenant.
    return user ? { user, metadata: { channel: 'web' } } : undefined;
  },
});

const page = await readFile(`${import.meta.dirname}/index.html`, 'utf8');
const style = await readFile(`${import.meta.dirname}/style.css`, 'utf8');
const { outputFiles } = await build({
  entryPoints: [`${import.meta.dirname}/page.tsx`],
  bundle: true,
  minify: true,
  format: 'esm',
  write: false,
});
const script = outputFiles[0]!.text;

const app = new Hono();
// No other site may frame the page, or it could trick a click on Approve.
const contentSecurityPolicy = { defaultSrc: ["'self'"], imgSrc: ["'self'", 'data:'], frameAncestors: ["'none'"] };
app.use(secureHeaders({ contentSecurityPolicy }));
app.all('/api/chat/*', (c) => chat(c.req.raw));
app.get('/chat.js', (c) => c.body(script, 200, { 'content-type': 'text/javascript' }));
app.get('/style.css', (c) => c.body(style, 200, { 'content-type': 'text/css' }));
app.get('/', (c) => {
  if (!userOf(c.req.raw)) c.header('set-cookie', newVisitorCookie(c.req.raw));
  // A shared cache must not give one visitor's cookie to the next.
  return c.html(page, 200, { 'cache-control': 'no-store' });
});

const server = serve({ fetch: app.fetch, hostname: HOST, port: Number(PORT) }, ({ port }) => {
  console.log(`Open http://${HOST}:${port}`);
});

/** A refund that has begun is finished first. The next process takes up the rest, and browsers reconnect to it. */
async function shutDown(): Promise<void> {
  server.close();
  await worker.stop();
  process.exit();
}
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void shutDown());
