// A support service for many shops. Its queue, approvals and webhooks all live in turnloop's store. See README.md.
import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { Runner, type RunSummary } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { prices, support } from './agent.ts';
import { bodyOf, only, refusal } from './http.ts';

const { HOST = '127.0.0.1', PORT = '3000', LEASE_MS = '15000' } = process.env;
const store = sqliteStore('service.db');
const runner = new Runner({ store, prices, leaseMs: Number(LEASE_MS) });
const { runs } = runner;
const worker = runner.work([support], {
  context: (run) => ({ tenant: run.metadata!.tenant! }),
  onInterruption: ({ id, kind }, run) => console.log(`To ${run.metadata!.tenant}'s manager: ${kind} ${id}`),
});

async function runsOf(tenant: string, before?: string): Promise<RunSummary[]> {
  const page = await runs.list({ metadata: { tenant }, before });
  return page.length === 0 ? [] : [...page, ...(await runsOf(tenant, page.at(-1)!.runId))];
}

const app = new Hono().use(bodyLimit({ maxSize: 100_000 })).onError(refusal);
app.post('/messages', only('customer'), async (c) => {
  const { text, id, mode } = await bodyOf(c, 'message');
  return c.json(
    await runs.send(c.var.chat, text, { agent: support, id, mode, metadata: { tenant: c.var.tenant } }),
    202,
  );
});
app.get('/messages', only('customer'), async (c) => c.json((await runs.history(c.var.chat)).filter((it) => it.role)));
app.get('/approvals', only('manager'), async (c) => c.json(await runs.pending({ metadata: { tenant: c.var.tenant } })));
app.post('/runs/:runId/decisions', only('manager', runs), async (c) => {
  const { status } = await runs.decide(c.req.param('runId'), [{ ...(await bodyOf(c, 'decision')), by: c.var.user }]);
  return c.json({ status });
});
app.post('/runs/:runId/parcels', only('carrier', runs), async (c) => {
  const { id, order, state } = await bodyOf(c, 'parcel');
  return c.json(await runs.signal(c.req.param('runId'), `parcel:${order}`, { state }, { id }), 202);
});
app.get('/cost', only('manager'), async (c) => {
  // A run with an unknown price makes the sum null in JSON, which is better than too low.
  return c.json({ dollars: (await runsOf(c.var.tenant)).reduce((sum, { cost = NaN }) => sum + cost, 0) });
});
app.delete('/data', only('manager'), async (c) => {
  const sessions = new Set((await runsOf(c.var.tenant)).map((run) => run.session!));
  for (const session of sessions) await runs.deleteSession(session, { cancel: true });
  return c.json({ erased: sessions.size });
});

const server = serve({ fetch: app.fetch, hostname: HOST, port: Number(PORT) }, ({ address, port }) =>
  console.log(`Listening on http://${address}:${port}`),
);
function drain(): void {
  void Promise.all([worker.stop(), once(server.close(), 'close')]).then(() => store.close());
}
process.once('SIGTERM', drain).once('SIGINT', drain);
