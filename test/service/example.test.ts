// examples/service, as a real process, over HTTP.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchDir } from '../support/serve.ts';
import { linesOf } from './support.ts';

const SERVER = join(import.meta.dirname, '../../examples/service/server.ts');
const REFUNDED = 'assistant: Refunded order 17. The money is on its way.';
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

async function start(cwd, { bankMs = 0, leaseMs = 15_000 } = {}) {
  const env = { PORT: '0', BANK_MS: String(bankMs), LEASE_MS: String(leaseMs) };
  const child = spawn(process.execPath, ['--no-warnings', SERVER], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = (signal) => (child.kill(signal), exited);
  onTestFinished(() => stop('SIGKILL'));
  let log = '';
  child.stdout.on('data', (chunk) => (log += chunk));
  const printed = (pattern) => until(() => (expect(log).toMatch(pattern), pattern.exec(log)[1]));
  const url = await printed(/Listening on (http:\/\/127\.0\.0\.1:\d+)\n/);

  async function call(token, path, body, method = body === undefined ? 'GET' : 'POST') {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: await (isJson ? response.json() : response.text()) };
  }
  const get = async (token, path) => (await call(token, path)).body;
  const chat = async (tenant = 'acme') => linesOf(await get(`${tenant}-customer`, '/messages'));
  const question = () => until(async () => (await get('acme-manager', '/approvals'))[0] ?? expect.unreachable());
  return {
    stop,
    printed,
    call,
    get,
    chat,
    question,
    say: (text, { tenant = 'acme', id } = {}) => call(`${tenant}-customer`, '/messages', { text, id }),
    shows: (lines, tenant) => until(async () => expect(await chat(tenant)).toEqual(lines)),
    decide: async (fields) => {
      const { runId, id } = await question();
      expect(await call('acme-manager', `/runs/${runId}/decisions`, { id, ...fields })).toMatchObject({ status: 200 });
    },
  };
}

const ledgerIn = (dir) => join(dir, 'service-ledger.log');
const paymentsIn = (dir) => readFileSync(ledgerIn(dir), 'utf8').split('\n').filter(Boolean).map(JSON.parse);

/** A server whose bank has paid a refund, and has not answered yet. */
async function inMidRefund(dir, options) {
  const server = await start(dir, options);
  await server.say('Refund order 17.', { id: 'first' });
  await server.decide({ decision: 'approve' });
  await until(() => expect(paymentsIn(dir)).toHaveLength(1));
  return server;
}

test('killed in the middle of a refund, it pays once, and answers what it is sent after the restart', async () => {
  const dir = scratchDir();
  const first = await inMidRefund(dir, { bankMs: 600_000, leaseMs: 3_000 });
  expect(await first.stop('SIGKILL')).toEqual([null, 'SIGKILL']);

  const second = await start(dir);
  // The customer's app did not hear back, so it also sends the first message again.
  expect(await second.say('Refund order 17.', { id: 'first' })).toMatchObject({ status: 202 });
  expect(await second.say('Did it go through?')).toMatchObject({ status: 202 });
  await until(async () => expect((await second.chat()).slice(-2)).toEqual(['user: Did it go through?', REFUNDED]));
  expect((await second.chat()).filter((line) => line.startsWith('user'))).toEqual([
    'user: Refund order 17.',
    'user: Did it go through?',
  ]);
  expect(paymentsIn(dir)).toMatchObject([{ tenant: 'acme', order: '17', cents: 8900 }]);
  expect(await second.get('acme-manager', '/approvals')).toEqual([]);
});

test('if the bank cannot confirm that refund, the manager is asked, and it is not tried again', async () => {
  const dir = scratchDir();
  await (await inMidRefund(dir, { bankMs: 600_000, leaseMs: 3_000 })).stop('SIGKILL');
  writeFileSync(ledgerIn(dir), '');

  const server = await start(dir);
  expect(await server.printed(/To acme's manager: unknown_outcome (\S+)\n/)).toBe((await server.question()).id);
  await server.decide({ decision: 'respond', output: 'Refunded order 17.' });
  await server.shows(['user: Refund order 17.', REFUNDED]);
  expect(paymentsIn(dir)).toEqual([]);
});

test('on SIGTERM it waits for the bank and exits, and the next server answers without waiting for a lease', async () => {
  const dir = scratchDir();
  const first = await inMidRefund(dir, { bankMs: 2_000, leaseMs: 600_000 });
  expect(await first.stop('SIGTERM')).toEqual([0, null]);
  // With no ledger to look in, only the saved result can tell of the refund.
  writeFileSync(ledgerIn(dir), '');
  await (await start(dir)).shows(['user: Refund order 17.', REFUNDED]);
  expect(paymentsIn(dir)).toEqual([]);
});

test('a return waits for its webhook and its manager, and each tenant has its own runs, cost and erasure', async () => {
  const dir = scratchDir();
  const { call, get, say, shows, printed, question, decide } = await start(dir);
  const statusOf = async (...args) => (await call(...args)).status;
  await say('Return order 17. I live at 9 Quince Lane.');
  const hook = await printed(/To acme's carrier: collect order 17, and report to (\S+)\n/);
  const event = { id: 'event-1', order: '17', state: 'returned' };
  expect(await statusOf('globex-carrier', hook, { ...event, state: 'lost' })).toBe(404);
  expect(await statusOf('acme-customer', hook, event)).toBe(403);
  expect(await statusOf('nobody', hook, event)).toBe(401);
  expect(await statusOf('acme-carrier', hook, { order: '17' })).toBe(400);
  expect([await statusOf('acme-carrier', hook, event), await statusOf('acme-carrier', hook, event)]).toEqual([
    202, 202,
  ]);

  const { runId, id } = await question();
  const approval = [`/runs/${runId}/decisions`, { id, decision: 'approve' }];
  expect(await printed(/To acme's manager: approval (\S+)\n/)).toBe(id);
  expect(await get('globex-manager', '/approvals')).toEqual([]);
  expect(await statusOf('globex-manager', ...approval)).toBe(404);
  expect(await statusOf('acme-customer', ...approval)).toBe(403);
  await decide({ decision: 'approve' });
  await shows(['user: Return order 17. I live at 9 Quince Lane.', REFUNDED]);
  expect(await statusOf('acme-manager', approval[0], { id, decision: 'reject' })).toBe(409);
  expect(await statusOf('acme-carrier', hook, { ...event, id: 'event-2' })).toBe(410);
  expect([(await say(' ')).status, (await say('x'.repeat(100_000))).status]).toEqual([400, 413]);
  expect(paymentsIn(dir)).toHaveLength(1);

  const dollars = async (tenant) => (await get(`${tenant}-manager`, '/cost')).dollars;
  expect(await dollars('globex')).toBe(0);
  const globexChat = ['user: Hello.', 'assistant: Try "Return order 17" or "Refund order 17".'];
  await say('Hello.', { tenant: 'globex' });
  await shows(globexChat, 'globex');
  const globexCost = await dollars('globex');
  expect(globexCost).toBeGreaterThan(0);
  expect(await dollars('acme')).toBeGreaterThan(globexCost);

  const stored = () =>
    readdirSync(dir)
      .map((file) => readFileSync(join(dir, file), 'latin1'))
      .join();
  expect(stored()).toContain('Quince');
  expect(await call('acme-manager', '/data', undefined, 'DELETE')).toEqual({ status: 200, body: { erased: 1 } });
  expect(stored()).not.toContain('Quince');
  expect([await dollars('acme'), await dollars('globex')]).toEqual([0, globexCost]);
  await shows([]);
  await shows(globexChat, 'globex');
});
