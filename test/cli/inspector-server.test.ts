import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { inspect, pausedRefund, refundAgent } from './support.ts';

async function started() {
  const paused = await pausedRefund();
  const { url, stop } = await inspect(['--db', paused.db]);
  const { origin, port, searchParams } = new URL(url);
  async function send(path, { token = searchParams.get('token'), body, headers } = {}) {
    const address = new URL(path, origin);
    if (token) address.searchParams.set('token', token);
    const all = { 'content-type': 'application/json', ...headers };
    const sending = request(address, { method: body ? 'POST' : 'GET', headers: all, agent: false }).end(body);
    const [response] = await once(sending, 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const body = JSON.stringify({ id: paused.id, decision: 'approve' });
  const decide = (options) => send('/api/decision?run=refund-17', { body, ...options });
  const status = async () => (await paused.runner.runs.get('refund-17')).status;
  return { ...paused, url, origin, port, stop, send, decide, status };
}

test('a decision needs the token, our own Host and our own Origin', async () => {
  const { decide, status, origin, port } = await started();
  for (const [options, refusal] of [
    [{ token: '' }, 401],
    [{ token: '0'.repeat(48) }, 401],
    [{ headers: { origin: 'http://shop.example' } }, 403],
    [{ headers: { origin: 'http://127.0.0.1:1' } }, 403],
    [{ headers: { origin: 'null' } }, 403],
    [{ headers: { host: `shop.example:${port}` } }, 403],
    [{ headers: { host: `localhost.shop.example:${port}`, origin: `http://localhost.shop.example:${port}` } }, 403],
    [{ headers: { 'content-type': 'text/plain' } }, 415],
    [{ headers: { 'content-length': '32000001' } }, 413],
    [{ body: '{' }, 400],
    [{ body: 'null' }, 400],
  ]) {
    expect([options, (await decide(options)).status]).toEqual([options, refusal]);
  }
  expect(await status()).toBe('interrupted');
  expect((await decide({ headers: { origin } })).status).toBe(200);
  expect(await status()).toBe('ready');
});

test('nothing can be read without the token, which differs for each launch', async () => {
  const { send, url, db, stop } = await started();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{48}$/);
  const other = new URL((await inspect(['--db', db])).url).searchParams.get('token');
  for (const path of [
    '/',
    '/main.js',
    '/api/runs',
    '/api/inbox',
    '/api/run?run=refund-17',
    '/api/step?run=refund-17&id=0',
  ]) {
    const answers = [await send(path, { token: '' }), await send(path, { token: other }), await send(path)];
    expect(answers.map((answer) => answer.status)).toEqual([401, 401, 200]);
    expect(answers[2].headers['content-security-policy']).toContain("default-src 'none'");
  }
  expect(await stop()).toBe(0);
});

test.runIf(existsSync('/proc/net/tcp'))('it listens on loopback alone', async () => {
  const { port } = await started();
  const suffix = `:${Number(port).toString(16).toUpperCase().padStart(4, '0')}`;
  const sockets = readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const listening = sockets.filter(([, local, , state]) => state === '0A' && local.endsWith(suffix));
  expect(listening.map(([, local]) => local)).toEqual([`0100007F${suffix}`]);
});

test('a poll gets only what changed, and notices a run that was deleted or replaced', async () => {
  const { send, decide, runner } = await started();
  const poll = async (cursor = '') => JSON.parse((await send(`/api/run?run=refund-17&cursor=${cursor}`)).body);
  const { cursor } = await poll();
  expect(await poll(cursor)).toEqual({ cursor, isWhole: false, steps: [] });
  await decide();
  const [changes, same] = await Promise.all([poll(cursor), poll(cursor)]);
  expect(changes.steps.map((step) => step.title)).toEqual(['refund', 'approved by tester']);
  expect(same).toEqual(changes);

  await runner.runs.delete('refund-17');
  expect((await poll(cursor)).error).toContain('no run "refund-17"');
  await runner.run(refundAgent().agent, 'Another.', { runId: 'refund-17' });
  const replaced = await poll(cursor);
  expect([replaced.isWhole, replaced.steps[0].fields[0].text]).toEqual([true, 'Another.']);
});

test('a port that is taken is reported', async () => {
  const { cli, port } = await started();
  expect(await cli('inspect', '--port', port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('another --port'),
  });
});

test.runIf(process.platform === 'linux')(
  '--open gives the address to the browser, or says that there is none',
  async () => {
    const { db, dir } = await pausedRefund();
    const env = { PATH: dir };
    const without = await inspect(['--db', db, '--open'], { env });
    await expect.poll(without.stderr, { timeout: 30_000 }).toContain('Open the address yourself');
    writeFileSync(join(dir, 'xdg-open'), '#!/bin/sh\necho "$1" > "$0.url"\n', { mode: 0o755 });
    const { url } = await inspect(['refund-17', '--db', db, '--open'], { env });
    await expect.poll(() => readFileSync(join(dir, 'xdg-open.url'), 'utf8'), { timeout: 30_000 }).toBe(`${url}\n`);
    expect(url).toMatch(/#run=refund-17$/);
  },
);
