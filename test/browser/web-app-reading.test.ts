// The example chat on a phone: what can be read, and where the focus is.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Agent, functionTool, waitFor } from 'turnloop';
import { scriptedModel, toolCall } from 'turnloop/testing';
import { describe, expect, test, vi } from 'vitest';
import { hasChromium } from '../support/chromium.ts';
import { serve } from '../support/serve.ts';
import { button, say, sees, startApp, useBrowser } from './web-app-support.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Whether nothing covers an element, and it is on the screen. */
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width - 8, y + height / 2));
  });

describe.runIf(hasChromium)('the example chat', () => {
  const visit = useBrowser();

  test('a long approval wraps, is scrolled to, reads as fields, and gives the focus back', async () => {
    const page = await visit(await startApp());
    await say(page, `Refund order \u202e${'7'.repeat(600)}`);
    await button(page, 'Approve').waitFor();
    await vi.waitFor(async () => expect(await isInView(button(page, 'Approve'))).toBe(true), 30_000);
    expect(await isInView(page.getByText('$89.00'))).toBe(true);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(await page.locator('.tool').innerText()).toMatch(
      /^Refund\s+Order\s+\[U\+202E\]7{600}\s+Amount\s+\$89\.00[^{]*$/,
    );
    await page.setViewportSize({ width: 390, height: 400 });
    await vi.waitFor(async () => expect(await isInView(button(page, 'Approve'))).toBe(true), 30_000);
    await button(page, 'Approve').and(page.locator(':enabled')).waitFor();
    await page.evaluate(AXE);
    expect(await page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id))).toEqual([]);

    await button(page, 'Approve').press('Enter');
    await sees(page, 'The money is on its way.');
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Message');
    expect(await isInView(page.getByText('The money is on its way.'))).toBe(true);
  });

  test('only spaces get a sentence, and an object result reads as fields', async () => {
    const page = await visit(await startApp());
    await say(page, '   ');
    await sees(page, 'Type a message first.');
    await say(page, 'Track order 17');
    await sees(page, 'It will be with you in two days.');
    expect(await page.locator('.tool').innerText()).toMatch(/Status\s+On its way\s+Parcel\s+Carrier\s+Post\s+Days\s+2/);
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('a double click on one of two questions decides only that one', async () => {
    const refunds = [8900, 9_000_000].map((cents) => toolCall('refund', { order: '17', cents }));
    const { server } = await serve([refunds, 'One refunded.']);
    const app = await startApp({ OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'test-key' });
    const page = await visit(app);
    await say(page, 'Refund both');
    await button(page, 'Approve').first().click();
    await sees(page, 'Refunded 8900 cents');
    await button(page, 'Approve').dispatchEvent('click', { detail: 2 });
    await button(page, 'Deny').click();
    await sees(page, 'One refunded.');
    expect(app.paid()).toEqual([8900]);
  });

  test('a question that appears where the last one was takes no click at first', async () => {
    const [first, second] = [8900, 9_000_000].map((cents) => toolCall('refund', { order: '17', cents }));
    const { server } = await serve([first, second, 'One refunded.']);
    const app = await startApp({ OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'test-key' });
    const page = await visit(app);
    await say(page, 'Refund both');
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const card = document.querySelector('.asking');
        if (!card?.textContent.includes('$90,000')) return;
        observer.disconnect();
        card.querySelector('.primary').click();
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
    await button(page, 'Approve').click();
    await sees(page, '$90,000');
    await button(page, 'Deny').click();
    await sees(page, 'One refunded.');
    expect(app.paid()).toEqual([8900]);
  });

  test('a customer stays with the agent that took a handoff, and each run has the labels of authorize', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'It is broken');
    await sees(page, 'This is the repair desk.');
    await button(page, 'Stop').waitFor({ state: 'detached' });
    await say(page, 'Hello');
    await page.getByText('This is the repair desk.').nth(1).waitFor();
    const runs = await app.runner.runs.list({ metadata: { channel: 'web' } });
    expect(runs.map(({ lastAgent }) => lastAgent)).toEqual(['repairs', 'repairs']);
  });

  test('a message instead of an answer withdraws the question, and pays nothing', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'Refund order 17');
    await button(page, 'Approve').waitFor();
    await say(page, 'Track order 17');
    await sees(page, 'It will be with you in two days.');
    expect(await page.locator('.tool').first().innerText()).toContain('Denied.');
    expect([await button(page, 'Approve').count(), app.paid()]).toEqual([0, []]);
  });

  test('a refund whose amount staff have changed shows the amount that was paid, also after a reload', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'Refund order 17');
    await button(page, 'Approve').waitFor();
    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'approve', arguments: { order: '17', cents: 4500 } }]);
    await sees(page, '$45.00');
    await page.reload();
    await sees(page, 'The money is on its way.');
    expect(await page.locator('.tool').innerText()).toMatch(/\$45\.00\s+Refunded 4500 cents/);
    expect(app.paid()).toEqual([4500]);
  });

  test('a call that waits says so, and its result comes without a reload', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'Hello');
    await sees(page, 'Try "Refund order 17".');
    const [{ session, metadata }] = await app.runner.runs.list();
    const parcel = functionTool({ name: 'parcel', execute: () => waitFor('parcel') });
    const courier = Agent.builder('courier')
      .model(scriptedModel([toolCall('parcel'), 'It has come.']))
      .tool(parcel)
      .build();
    const options = { session, metadata: { user: metadata.user } };
    const { runId } = await vi.waitFor(() => app.runner.run(courier, 'Tell me when it comes.', options), 30_000);
    await page.reload();
    await sees(page, 'Waiting.');
    await app.runner.runs.signal(runId, 'parcel', true);
    await app.runner.resume(courier, runId);
    await sees(page, 'It has come.');
  });
});
