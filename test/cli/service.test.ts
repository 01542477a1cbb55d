import { encrypted, Runner, waitFor } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { agentOf, daysAgo, STORES, useStores } from '../browser/inspector-support.ts';
import { spyTool } from '../support/tools.ts';
import { newStore, pausedRefund } from './support.ts';

const talker = (name = 'talker') => agentOf(name, ({ input }) => `Heard: ${input.at(-1).content}`).build();
const tracker = () =>
  agentOf('returns', [toolCall('track'), ({ input }) => input.at(-1).output])
    .tool(spyTool('track', { execute: () => waitFor('parcel:88') }))
    .build();
const placeOf = useStores();

describe.each(STORES)('on %s', (kind) => {
  test("send delivers a message once, to the session's agent and with its labels", async () => {
    const { cli, runner } = await placeOf(kind);
    const agent = talker();
    await runner.run(agent, 'Hi', { session: 's', metadata: { tenant: 'acme' } });
    for (let times = 0; times < 2; times++)
      expect((await cli('send', 's', 'https://shop.example/17 is broken.', '--id', 'm1', '--json')).stdout).toBe(
        '{"id":"m1"}\n',
      );
    const results = await runner.resumeReady([agent]);
    expect(results.map(({ result }) => result.finalOutput)).toEqual(['Heard: https://shop.example/17 is broken.']);
    const runs = await runner.runs.list({ metadata: { tenant: 'acme' } });
    expect(runs).toHaveLength(2);
    expect((await cli('show', runs[0].runId)).stdout).toMatch(/input +user\n +│ https:\/\/shop/);
  });

  test('a wait is listed and shown, and signal ends it', async () => {
    const { cli, runner } = await placeOf(kind);
    const agent = tracker();
    await runner.run(talker(), 'Hi');
    await runner.run(agent, 'Sent.', { runId: 'a' });
    expect((await cli('list', '--waiting-for', 'parcel:88')).stdout).toMatch(/^RUN.*\na .*the signal "parcel:88"\n$/);
    expect((await cli('show', 'a')).stdout).toContain('Waiting for the signal "parcel:88".');
    expect((await cli('signal', 'a', 'parcel:8')).stdout).toContain('does not wait for "parcel:8" now');
    expect((await cli('signal', 'a', 'parcel:88', '{"delivered":true}')).stdout).toBe('The signal is saved.\n');
    const [{ result }] = await runner.resumeReady([agent]);
    expect(result.finalOutput).toBe('{"delivered":true}');
    expect((await cli('signal', 'a', 'parcel:88')).code).toBe(1);
  });

  test('list filters by agent, labels and time and shows cost, and prune deletes only old runs that ended', async () => {
    const { cli, store } = await placeOf(kind);
    const runner = new Runner({ store, prices: { scripted: { input: 100, output: 200 } } });
    await daysAgo(40, async () => {
      await runner.run(talker('sales'), 'Hi', { runId: 'old', metadata: { tenant: 'a=b' } });
      await pausedRefund({ runner });
    });
    await runner.run(talker('sales'), 'Hi', { runId: 'new', metadata: { tenant: 'a=b', plan: 'pro' } });
    const ids = async (...args) => JSON.parse((await cli('list', '--json', ...args)).stdout).map(({ runId }) => runId);
    expect(await ids('--agent', 'sales')).toEqual(['new', 'old']);
    expect(await ids('--metadata', 'tenant=a=b', '--metadata', 'plan=pro')).toEqual(['new']);
    expect(await ids('--updated-before', '30d')).toEqual(['refund-17', 'old']);
    expect((await cli('list')).stdout).toMatch(/^RUN.* COST .*\nnew .* 0\.002\n/);
    expect((await cli('show', 'new')).stdout).toContain('cost 0.002');
    expect((await cli('prune', '--before', '30d')).stdout).toContain('Deleted 1 run,');
    expect(await ids()).toEqual(['new', 'refund-17']);
  });
});

test('show has the messages and signals that no run has read', async () => {
  const { cli, runner } = newStore();
  await runner.run(tracker(), 'Sent.', { runId: 'a', session: 's' });
  await cli('send', 's', 'Hurry.', '--mode', 'queue');
  await cli('signal', 'a', 'parcel:8', '1');
  expect((await cli('show', 'a')).stdout).toMatch(
    /Unread message \(queue\)\n +│ Hurry\.\nUnread signal "parcel:8"\n +│ 1\n/,
  );
});

test('an encrypted store is listed, and nothing is written to it without its key', async () => {
  const { cli, store } = newStore();
  const runner = new Runner({ store: encrypted(store, { keyFor: () => new Uint8Array(32) }) });
  const agent = tracker();
  await runner.run(agent, 'Sent.', { runId: 'a', session: 's' });
  expect((await cli('list')).stdout).toContain('interrupted');
  for (const args of ['send s Hi', 'send new Hi --agent returns', 'signal a parcel:88', 'cancel a'])
    expect(await cli(...args.split(' '))).toMatchObject({ code: 1, stderr: expect.stringContaining('is encrypted') });
  expect([await runner.runs.inbox('s'), (await runner.resume(agent, 'a')).status]).toEqual([[], 'interrupted']);
});

test.each([
  [['send', 'typo', 'Hi'], 'has no run yet'],
  [['send', 's', 'Hi', '--agent', 'a', '--mode', 'now'], '--mode must be one of'],
  [['signal', 'refund-17', 'key', 'yes'], 'The value is not JSON'],
  [['signal', 'refund-17', 'key', '9007199254740993'], 'too large to keep exactly'],
  [['prune'], 'prune needs --before'],
  [['prune', '--before', '30'], '--before must be a date'],
  [['prune', '--before', '2026-02-30'], '--before must be a date'],
  [['prune', '--before', '30d', '--agent', 'a'], 'prune has no option --agent'],
  [['list', '--metadata', 'acme'], '--metadata must be key=value'],
  [['list', '--metadata', 'a=1', '--metadata', 'a=2'], 'names "a" twice'],
])('%j is refused', async (args, problem) => {
  const { cli } = await pausedRefund();
  expect(await cli(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(problem) });
});
