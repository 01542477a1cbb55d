// The example chat when a reply hangs, the server dies, or the page is out of date.
import { describe, expect, test, vi } from 'vitest';
import { hasChromium } from '../support/chromium.ts';
import { serve } from '../support/serve.ts';
import { button, say, sees, startApp, useBrowser } from './web-app-support.ts';

const HANG = { output: 'Never.', delayMs: 600_000 };
const until = (check) => vi.waitFor(check, 30_000);

describe.runIf(hasChromium)('the example chat', () => {
  const visit = useBrowser();

  async function onModel(script) {
    const { server } = await serve(script);
    const app = await startApp({ OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'test-key' });
    const page = await visit(app);
    await say(page, 'Hello');
    await until(() => expect(server.requests).toHaveLength(1));
    return { app, page, server };
  }

  async function paying() {
    const app = await startApp({ PAYMENT_MS: '600000' });
    const page = await visit(app);
    await say(page, 'Refund order 17');
    await button(page, 'Approve').click();
    await until(() => expect(app.paid()).toEqual([8900]));
    return { app, page };
  }

  test('a reply that hangs shows as work and can be stopped, also after a reload', async () => {
    const { page } = await onModel([HANG, 'Here I am.']);
    await sees(page, 'Working…');
    await page.reload();
    await sees(page, 'Working…');
    await button(page, 'Stop').click();
    await sees(page, 'Stopped.');
    await say(page, 'Anyone?');
    await sees(page, 'Here I am.');
    await button(page, 'Stop').waitFor({ state: 'detached' });
  });

  test('a message cuts into a reply that hangs, and is shown once', async () => {
    const { page } = await onModel([HANG, 'Two it is.']);
    await say(page, 'Make that two');
    await sees(page, 'Two it is.');
    await until(async () =>
      expect(await page.locator('article p').allTextContents()).toEqual(['Hello', 'Make that two', 'Two it is.']),
    );
  });

  test('a reply goes on after the server is killed, with or without a reload', async () => {
    const { app, page } = await onModel([HANG, 'Back again.']);
    await app.kill();
    await sees(page, 'The server cannot be reached.');
    await app.start();
    const reloaded = await page.context().newPage();
    await reloaded.goto(app.url);
    await Promise.all([sees(page, 'Back again.'), sees(reloaded, 'Back again.')]);
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('a failed reply offers a retry, also after a reload', async () => {
    const { page } = await onModel([{ status: 401, error: { message: 'SECRET' } }, 'Fine now.']);
    await sees(page, 'Something went wrong.');
    await page.reload();
    await button(page, 'Try again').click();
    await sees(page, 'Fine now.');
  });

  test('after a restart a new visitor gets an empty chat, and an earlier one keeps theirs', async () => {
    const app = await startApp();
    const earlier = await visit(app);
    await say(earlier, 'Refund order 17');
    await button(earlier, 'Approve').waitFor();
    await app.kill('SIGTERM');
    await app.start();

    const newcomer = await visit(app);
    await say(newcomer, 'Hello');
    await sees(newcomer, 'Try "Refund order 17".');
    expect(await newcomer.locator('article p').allTextContents()).toEqual(['Hello', 'Try "Refund order 17".']);
    await earlier.reload();
    await button(earlier, 'Approve').click();
    await sees(earlier, 'The money is on its way.');
  });

  test('a refund that is stopped while it is paid stays, is checked, and the chat goes on', async () => {
    const { app, page } = await paying();
    await button(page, 'Stop').click();
    await sees(page, 'It is being checked.');
    await page.reload();
    await sees(page, 'It is being checked.');
    expect(await page.locator('.tool').innerText()).toContain('$89.00');
    await say(page, 'Hello');
    await sees(page, 'Try "Refund order 17".');
    await sees(page, 'Refunded 8900 cents');
    expect(app.paid()).toEqual([8900]);
  });

  test('a refund that is paid as the server dies is looked up, and not paid again', async () => {
    const { app, page } = await paying();
    await app.kill();
    await app.start();
    await sees(page, 'The money is on its way.');
    expect(app.paid()).toEqual([8900]);
  });

  test('a refund that cannot be looked up waits for staff, and the chat goes on', async () => {
    const { app, page } = await paying();
    await app.kill();
    app.inLedger('DELETE FROM refunds');
    await app.start();
    await page.reload();
    await sees(page, 'It is being checked.');
    await say(page, 'Hello');
    await sees(page, 'Try "Refund order 17".');
    await sees(page, 'It is being checked.');

    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'respond', output: 'Paid by bank transfer.' }]);
    await sees(page, 'Paid by bank transfer.');
    expect(app.paid()).toEqual([]);
  });

  test('an approval from a stale tab gets a plain sentence, and the tab catches up', async () => {
    const app = await startApp();
    const stale = await visit(app);
    await say(stale, 'Refund order 17');
    await button(stale, 'Approve').waitFor();
    // Holding its reads back keeps the tab from catching up by itself.
    const held = Promise.withResolvers();
    await stale.route('**/api/chat/support', (route) => held.promise.then(() => route.continue()).catch(() => {}));
    const [{ runId, id }] = await app.runner.runs.pending();
    await app.runner.runs.decide(runId, [{ id, decision: 'reject' }]);

    await button(stale, 'Approve').click();
    expect((await stale.getByRole('alert').innerText()).trim()).toBe('This was already decided otherwise.');
    held.resolve();
    await sees(stale, 'Nothing was refunded.');
    expect([await stale.locator('.tool p').allTextContents(), app.paid()]).toEqual([['Denied.'], []]);
  });

  test('an answer that was on its way before an approval does not ask the question again', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'Refund order 17');
    await button(page, 'Approve').waitFor();
    await page.reload();
    await button(page, 'Approve').waitFor();
    const [fetched, held, delivered] = [0, 1, 2].map(() => Promise.withResolvers());
    const delay = async (route) => {
      const response = await route.fetch();
      fetched.resolve();
      await held.promise;
      await route
        .fulfill({ response })
        .finally(delivered.resolve)
        .catch(() => {});
    };
    await page.route('**/api/chat/support{,/stream}', delay, { times: 1 });
    await fetched.promise;
    await button(page, 'Approve').click();
    await sees(page, 'The money is on its way.');
    held.resolve();
    await delivered.promise;
    await page.waitForLoadState('networkidle');
    expect([await button(page, 'Approve').count(), app.paid()]).toEqual([0, [8900]]);
  });

  test('a message that fails is neither lost nor doubled, with a space at its end or with more typed', async () => {
    const app = await startApp();
    const page = await visit(app);
    const box = page.getByLabel('Message');
    await page.route('**/api/chat', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await say(page, 'Hello ');
    await until(async () => expect(await box.inputValue()).toBe('Hello'));
    await button(page, 'Send').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await until(async () => expect(await page.getByRole('status').innerText()).toBe(''));

    await page.route('**/api/chat', (route) => box.fill('And also').then(() => route.abort()), { times: 1 });
    await say(page, 'Track order 17');
    await sees(page, 'This may not have arrived: "Track order 17"');
    await button(page, 'Try again').click();
    await sees(page, 'It will be with you in two days.');
    expect(await page.locator('.user p').allTextContents()).toEqual(['Hello', 'Track order 17']);
    expect(await box.inputValue()).toBe('And also');
  });

  test('an answer during an outage is not shown as progress, and a lost login is not called an outage', async () => {
    const app = await startApp();
    const page = await visit(app);
    await say(page, 'Refund order 17');
    await button(page, 'Deny').waitFor();
    await app.kill();
    await button(page, 'Deny').click();
    await sees(page, 'Your answer is not confirmed yet.');
    await button(page, 'Try again').waitFor();
    await app.start();
    await sees(page, 'Waiting for your answer.');
    expect(await page.getByRole('alert').count()).toBe(0);
    await page.context().clearCookies();
    await sees(page, 'You are not signed in');
  });

  test('a history that fails to load, and a message whose response is lost, can be tried again', async () => {
    const app = await startApp();
    const page = await visit(app, async (it) => {
      await it.addInitScript(() => addEventListener('click', () => (window.wasClicked = true), true));
      await it.route('**/api/chat/support', async (route) => {
        const isBack = await it.evaluate(() => window.wasClicked).catch(() => false);
        await (isBack ? route.continue() : route.fulfill({ status: 502, body: '<h1>Bad gateway</h1>' })).catch(
          () => {},
        );
      });
      await it.clock.install();
    });
    await sees(page, 'The chat could not be loaded.');
    // With its clock stopped, the page cannot try again by itself.
    await page.clock.pauseAt(Date.now() + 60_000);
    await button(page, 'Try again').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await page.clock.resume();

    await page.route('**/api/chat', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await say(page, 'Hello');
    await sees(page, 'The server cannot be reached.');
    await until(async () => expect(await page.getByLabel('Message').inputValue()).toBe('Hello'));
    await button(page, 'Send').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await until(async () => expect(await page.getByRole('status').innerText()).toBe(''));
    expect(await page.locator('article p').allTextContents()).toEqual(['Hello', 'Try "Refund order 17".']);
  });
});
