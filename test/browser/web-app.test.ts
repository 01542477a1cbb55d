// The example app, in a real browser, on the real useChat.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasChromium, launchChromium } from '../support/chromium.ts';

describe.runIf(hasChromium)('the example web app', () => {
  let app, browser, url;

  beforeAll(async () => {
    app = spawn(process.execPath, [resolve(import.meta.dirname, '../../examples/web-app/server.ts')], {
      env: {
        ...process.env,
        PORT: '0',
        OPENAI_API_KEY: '',
        OPENAI_BASE_URL: '',
        RUNS_DB: ':memory:',
        PAYMENTS_DB: ':memory:',
      },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [printed] = await Promise.race([once(app.stdout, 'data'), once(app, 'exit')]);
    [url] = /http:\S+/.exec(String(printed)) ?? expect.unreachable('The app did not start.');
    browser = await launchChromium();
  });

  afterAll(async () => {
    app?.kill();
    await browser?.close();
  });

  /** A browser with no cookies, and so a new user. The test fails if its page throws. */
  async function visitor() {
    const context = await browser.newContext();
    const page = await context.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    await page.getByLabel('Message').waitFor();
    return page;
  }

  const button = (page, name) => page.getByRole('button', { name });

  async function say(page, text) {
    await page.getByLabel('Message').fill(text);
    await button(page, 'Send').click();
  }

  test('a refund waits for approval, survives a reload, and shows markup as text', async () => {
    const page = await visitor();
    const order = '<img/src=x/onerror=alert(1)>';
    await say(page, `Refund order ${order}`);
    await button(page, 'Approve').waitFor();
    expect(await page.locator('.tool').textContent()).toContain('"cents":8900');

    await page.reload({ waitUntil: 'networkidle' });
    await button(page, 'Approve').click();
    await page.getByText('The money is on its way.').waitFor();
    expect(await page.locator('article p').allTextContents()).toEqual([
      `Refund order ${order}`,
      'I can do that.',
      `Refunded 8900 cents for order ${order}.`,
      'The money is on its way.',
    ]);
    expect(await page.locator('img').count()).toBe(0);
  });

  test('a denied refund does not run, and the chat goes on', async () => {
    const page = await visitor();
    await say(page, 'Refund order 17');
    await button(page, 'Deny').click();
    await page.getByText('Nothing was refunded.').waitFor();
    await say(page, 'Hello');
    await page.getByText('Try "Refund order 17".').waitFor();
    expect(await page.locator('.tool p').allTextContents()).toEqual(['Denied.']);
  });

  test('a decision without a login, by another user or from another origin is refused', async () => {
    const owner = await visitor();
    await say(owner, 'Refund order 17');
    await button(owner, 'Approve').waitFor();
    const history = (page) => page.evaluate(async () => (await fetch('/api/chat/support')).json());
    const pending = (await history(owner)).at(-1);
    const answered = { state: 'approval-responded', approval: { ...pending.parts.at(-1).approval, approved: true } };
    const body = JSON.stringify({ id: 'support', message: { ...pending, parts: [answered] } });
    const statusOf = async (page, init) => {
      const response = page.waitForResponse((it) => it.request().method() === 'POST');
      const request = { method: 'POST', body, headers: { 'content-type': 'application/json' }, ...init };
      await page.evaluate(([to, request]) => fetch(to, request).then(String, String), [`${url}/api/chat`, request]);
      return (await response).status();
    };

    expect(await statusOf(owner, { credentials: 'omit' })).toBe(401);
    const stranger = await visitor();
    expect(await history(stranger)).toEqual([]);
    expect(await statusOf(stranger)).toBe(404);

    // Another port is another origin but the same site, so the owner's cookie goes with its form.
    const form = `<form method="post" enctype="text/plain" action="${url}/api/chat"><button>Post</button></form>`;
    const other = createServer((_, response) => response.setHeader('content-type', 'text/html').end(form));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void other.close());
    const elsewhere = await owner.context().newPage();
    await elsewhere.goto(`http://127.0.0.1:${other.address().port}`);
    const [refused] = await Promise.all([
      elsewhere.waitForResponse(`${url}/api/chat`),
      button(elsewhere, 'Post').click(),
    ]);
    expect(refused.status()).toBe(403);

    expect((await history(owner)).at(-1)).toEqual(pending);
    expect(await statusOf(owner)).toBe(200);
  });
});
