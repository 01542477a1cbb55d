import { Agent, Runner, waitFor, workflow } from 'turnloop';
import { codeTool } from 'turnloop/code';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { newStore, pausedRefund, refundAgent } from '../cli/support.ts';
import { hasChromium } from '../support/chromium.ts';
import { failureOf } from '../support/serve.ts';
import { never, spyTool } from '../support/tools.ts';
import { agentOf, daysAgo, STORES, useInspector, useStores } from './inspector-support.ts';

const talker = (name = 'talker') => agentOf(name, () => 'Hello.').build();
/** A scripted request has 10 input and 5 output tokens, and so costs 2. */
const prices = { scripted: { input: 100_000, output: 200_000 } };

describe.runIf(hasChromium)('a service in the inspector', () => {
  const open = useInspector();
  const placeOf = useStores();

  describe.each(STORES)('on %s', (kind) => {
    test('a wait is shown, and takes a message and a signal', async () => {
      const { db, runner } = await placeOf(kind);
      const track = spyTool('track', { execute: () => waitFor('parcel:88') });
      const agent = agentOf('returns', [toolCall('track'), 'Thank you.'])
        .tool(track)
        .build();
      await runner.run(agent, 'I sent it back.', { runId: 'a', session: 's' });
      const { page, press, sees } = await open(['a', '--db', db]);
      await sees('.notice', 'Waiting for the signal "parcel:88"');

      await page.getByText('Send a message').click();
      await page.getByLabel('Text for session s').fill('It is in a <b>blue</b> box.');
      await press('Send message');
      await sees('.unread', 'It is in a <b>blue</b> box.');

      await page.getByText('Send a signal').click();
      await page.getByLabel('Value as JSON').fill('{"parcel": 9007199254740993}');
      await press('Send signal');
      await sees('[role=alert]', 'too large to keep exactly');
      await page.getByLabel('Key').fill('parcel:8');
      await page.getByLabel('Value as JSON').fill('{"delivered": false}');
      await press('Send signal');
      await sees('.action', 'does not wait for that key now');
      await page.getByLabel('Key').fill('parcel:88');
      await page.getByLabel('Value as JSON').fill('{"delivered": true}');
      await press('Send signal');
      await sees('header .badge', 'ready');

      await runner.resumeReady([agent]);
      await sees('header .badge', 'completed');
      await sees('.step.wait', 'parcel:88');
      await sees('.step.call', '{"delivered":true}');
      await sees('.step.input', 'It is in a <b>blue</b> box.');
      await page.locator('.unread', { hasText: 'Unread message' }).waitFor({ state: 'detached' });
    });

    test('a signal that is being typed keeps its key when the run moves on to another wait', async () => {
      const { db, runner } = await placeOf(kind);
      const tools = ['17', '18'].map((order) => spyTool(`track${order}`, { execute: () => waitFor(order) }));
      const agent = agentOf('returns', [toolCall('track17'), toolCall('track18'), 'Both are back.'])
        .tool(...tools)
        .build();
      await runner.run(agent, 'I sent them back.', { runId: 'a' });
      const { page, press, sees } = await open(['a', '--db', db]);
      await page.getByText('Send a signal').click();
      await page.getByLabel('Value as JSON').fill('{"delivered": true}');
      await runner.runs.signal('a', '17', { delivered: true });
      await runner.resumeReady([agent]);
      await sees('.notice', 'Waiting for the signal "18"');
      expect(await page.getByLabel('Key').inputValue()).toBe('17');
      await press('Send signal');
      await sees('.action', 'does not wait for that key now');
      expect(await page.getByLabel('Key').inputValue()).toBe('18');
    });

    test('a run whose process died is stalled, and cancelling it leaves its payment to be recorded', async () => {
      const { db, store, runner } = await placeOf(kind);
      const began = Promise.withResolvers();
      const pay = spyTool('pay', { execute: () => (began.resolve(), never()) });
      // A process that stops renewing its lease looks, to the store, like one that died.
      const frozen = new Proxy(store, { get: (_, key) => (key === 'renew' ? never : store[key]?.bind?.(store)) });
      const dying = new Runner({ store: frozen, leaseMs: 1000 });
      void dying
        .run(
          agentOf('a', [toolCall('pay')])
            .tool(pay)
            .build(),
          'Pay.',
          { runId: 'a' },
        )
        .catch(() => {});
      await began.promise;
      const { page, press, sees, card } = await open(['a', '--db', db]);
      await sees('header .badge', 'stalled');
      await sees('.runs .badge', 'stalled');
      await sees('.notice', /Stalled[^]*runner\.work/);

      await page.getByText('Cancel this run').click();
      await press('Cancel it for good');
      await sees('header .badge', 'cancelled');
      expect(await card().getByRole('button', { name: 'Run it again' }).isDisabled()).toBe(true);
      await page.getByLabel('Message to the model').fill('It was paid.');
      await press('Record what happened');
      await sees('.question .badge', 'responded');
      expect(await runner.runs.pending()).toEqual([]);
    });

    test('runs are filtered by agent, metadata and time, and show their cost', async () => {
      const { db, store } = await placeOf(kind);
      const runner = new Runner({ store, prices });
      await daysAgo(3, () => runner.run(talker('sales'), 'Hi', { runId: 'old', metadata: { tenant: 'a, b' } }));
      await runner.run(talker('sales'), 'Hi', { runId: 'new', metadata: { tenant: 'a, b', plan: 'pro' } });
      await runner.run(talker('support'), 'Hi', { runId: 'other' });
      const { page, sees } = await open(['new', '--db', db]);
      await sees('header', 'cost 2.00');
      await sees('.runs .cost', '2.00');
      await page.getByText('More filters').click();
      const type = async (label, text) => (
        await page.getByLabel(label).fill(text),
        page.getByLabel(label).press('Enter')
      );
      for (const [label, text, found] of [
        ['Agent', 'support', ['other']],
        ['Metadata', 'tenant=a, b', ['new', 'old']],
        ['Metadata', 'tenant=a, b, plan=pro', ['new']],
        ['Started since', '24h', ['other', 'new']],
        ['Updated before', '2d', ['old']],
      ]) {
        await type(label, text);
        await expect.poll(() => page.locator('.runs code').allTextContents(), { timeout: 30_000 }).toEqual(found);
        await type(label, '');
      }
      await type('Started since', 'yesterday');
      await sees('.runs [role=alert]', 'must be a date such as');
    });

    test('the overview plots runs, failures, cost and the time to decision', async () => {
      const { db, store } = await placeOf(kind);
      const runner = new Runner({ store, prices });
      const { agent, id } = await daysAgo(3, () => pausedRefund({ runner }));
      await daysAgo(1, () => runner.resume(agent, 'refund-17', { decisions: [{ id, decision: 'approve' }] }));
      await runner.run(talker(), 'Hi');
      await failureOf(runner.run(agentOf('a', [{ status: 400 }]).build(), 'Hi'));
      const { page, sees } = await open(['--db', db]);
      const totals = () => expect.poll(() => page.locator('.chart .total').allTextContents(), { timeout: 30_000 });
      await page.getByRole('link', { name: 'Overview' }).click();
      await totals().toEqual(['2', '1', '2.00', 'none']);
      await page.getByRole('link', { name: '7 days' }).click();
      await totals().toEqual(['3', '1', '6.00', '2.0 days']);
      await sees('.chart', '33% of runs');
      const bars = await page
        .locator('[aria-label=Runs] .bars > div')
        .evaluateAll((all) => all.map((it) => it.firstChild?.style.height));
      expect(bars.filter(Boolean)).toEqual(['50%', '100%']);
    });
  });

  test('a decision is saved while a sibling call is at work', async () => {
    const { db, runner } = newStore();
    const [began, result] = [Promise.withResolvers(), Promise.withResolvers()];
    const slow = spyTool('slow', { execute: () => (began.resolve(), result.promise) });
    const pay = spyTool('pay', { needsApproval: true });
    const agent = agentOf('a', [[toolCall('pay'), toolCall('slow')], 'Done.'])
      .tool(slow, pay)
      .build();
    const running = runner.run(agent, 'Go.', { runId: 'a' });
    await began.promise;
    const { press, sees } = await open(['a', '--db', db]);
    await press('Approve');
    await sees('.outcome', 'Saved: approved by tester.');
    result.resolve('Done.');
    expect([(await running).status, pay.runs.length]).toEqual(['completed', 1]);
  });

  test.each([
    ['callback_failed', 'needsApproval of "refund"', () => refundAgent({ needsApproval: () => JSON.parse('{') }).agent],
    [
      'invalid_output',
      'cents',
      () =>
        Agent.builder('a')
          .model(scriptedModel(['{"cents":"many"}']))
          .outputSchema(z.object({ cents: z.number() }))
          .build(),
    ],
  ])('a run that failed with %s names %s at the top', async (code, subject, build) => {
    const { db, runner } = newStore();
    await failureOf(runner.run(build(), 'Go.\n'.repeat(200), { runId: 'a' }));
    const { page } = await open(['a', '--db', db]);
    const title = page.locator('.notice h2');
    expect(await title.textContent()).toMatch(new RegExp(`${code}.*${subject}`));
    expect((await title.boundingBox()).y).toBeLessThan(150);
  });

  test('model-written code is shown as code, and waits with the call that it made', async () => {
    const { db, runner } = newStore();
    const code = 'const receipt = await tools.pay({});\nreturn "Paid: " + receipt.id;';
    const pay = spyTool('pay', { needsApproval: true });
    const agent = agentOf('a', [toolCall('run_code', { code }), 'Done.'])
      .tool(codeTool({ tools: [pay] }))
      .build();
    await runner.run(agent, 'Pay.', { runId: 'a' });
    const { page, press, sees } = await open(['a', '--db', db]);
    expect(await page.locator('.step.call .value').first().textContent()).toBe(code);
    expect(await page.locator('.step.call .badge').allTextContents()).toEqual(['waiting', 'waiting']);
    await page.getByLabel('Message to the model').fill('{"id": 7}');
    await press('Respond');
    await sees('header .badge', 'ready');
    await runner.resumeReady([agent]);
    await sees('.step.call', 'Paid: 7');
    expect(pay.runs).toEqual([]);
  });

  test("a workflow's steps are in the timeline, and a wait of days does not flatten the waterfall", async () => {
    const { db, runner } = newStore();
    const claim = workflow({
      name: 'claim',
      input: z.object({}),
      async run(flow) {
        await flow.step('email', () => new Promise((resolve) => setTimeout(resolve, 50, 'Sent.')));
        await flow.waitFor('reply');
        return flow.run('answer', talker(), 'Answer.');
      },
    });
    await daysAgo(3, () => runner.run(claim, {}, { runId: 'a' }));
    await runner.runs.signal('a', 'reply', 'Yes.');
    await runner.resumeReady([claim]);
    const { page, sees } = await open(['a', '--db', db]);
    await sees('.step.call', /email[^]*Sent\./);
    await sees('.step.message', 'Hello.');
    await page.getByRole('link', { name: 'Waterfall' }).click();
    await sees('.waterfall li', /reply.*3\.0 days/);
    const [email, wait] = await Promise.all(
      ['email', 'reply'].map((name) =>
        page.locator('.waterfall li', { hasText: name }).locator('.bar').last().boundingBox(),
      ),
    );
    expect(email.width).toBeGreaterThan(10);
    expect(wait.x).toBeGreaterThanOrEqual(email.x + email.width - 1);
  });
});
