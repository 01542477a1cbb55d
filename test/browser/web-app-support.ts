import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Runner } from 'turnloop';
import { sqliteStore } from 'turnloop/sqlite';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { scratchDir } from '../support/serve.ts';

const SERVER = resolve(import.meta.dirname, '../../examples/web-app/server.ts');

/** The example app with databases of its own, until the test ends. */
export async function startApp(env = {}) {
  const cwd = scratchDir();
  let child;
  let port = '0';

  async function start(more = {}) {
    const offline = { OPENAI_API_KEY: '', OPENAI_BASE_URL: '' };
    child = spawn(process.execPath, [SERVER], {
      cwd,
      env: { PATH: process.env.PATH, ...offline, PORT: port, LEASE_MS: '2000', PAYMENT_MS: '0', ...env, ...more },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [printed] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
    [, port] = /http:\S+:(\d+)/.exec(String(printed)) ?? expect.unreachable('The app did not start.');
  }

  async function kill(signal = 'SIGKILL') {
    if (child.kill(signal)) await once(child, 'exit');
  }

  function inLedger(sql) {
    using ledger = new DatabaseSync(join(cwd, 'payments.db'), { timeout: 5000 });
    return ledger.prepare(sql).all();
  }

  await start();
  const store = sqliteStore(join(cwd, 'web-app.db'));
  onTestFinished(async () => {
    await kill();
    store.close();
  });
  return {
    url: `http://127.0.0.1:${port}`,
    runner: new Runner({ store }),
    start,
    kill,
    inLedger,
    paid: () => inLedger('SELECT cents FROM refunds').map(({ cents }) => cents),
  };
}

/** Gives a function that opens a page as a new visitor on a phone. The test fails if the page throws. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());
  return async ({ url }, prepare = async (_page) => {}) => {
    const context = await browser.newContext({ viewport: { width: 390, height: 700 } });
    const errors = [];
    context.on('weberror', (it) => errors.push(it.error()));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    const page = await context.newPage();
    await prepare(page);
    await page.goto(url);
    return page;
  };
}

export const button = (page, name) => page.getByRole('button', { name });

export const sees = (page, text) => page.getByText(text).first().waitFor();

export async function say(page, text) {
  await page.getByLabel('Message').fill(text);
  await button(page, 'Send').click();
}
