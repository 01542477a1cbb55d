// A computer agent fills in a form on a loopback page. The model is scripted; the browser is real.
// It needs playwright-core, and Chromium on PATH or in CHROMIUM_PATH.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { Agent, type ComputerAction, type Item, Runner, type SafetyCheck } from 'turnloop';
import { playwrightComputer } from 'turnloop/local';
import { scriptedModel } from 'turnloop/testing';

const FORM = `<!doctype html>
<style>body { margin: 20px } input, button { display: block; width: 200px; height: 40px; box-sizing: border-box }</style>
<form action="/order">
  <input name="item" aria-label="Item"><input name="quantity" aria-label="Quantity"><button>Order</button>
</form>`;

const call = (actions: ComputerAction[], checks: SafetyCheck[] = []): Item => ({
  type: 'computer_call',
  actions,
  pending_safety_checks: checks,
});

const model = scriptedModel([
  call([{ type: 'screenshot' }]),
  call([
    { type: 'click', button: 'left', x: 100, y: 40 },
    { type: 'type', text: 'Desk lamp' },
    { type: 'keypress', keys: ['TAB'] },
    { type: 'type', text: '2' },
  ]),
  call(
    [{ type: 'click', button: 'left', x: 100, y: 120 }],
    [{ id: 'check_1', code: 'sensitive_domain', message: 'This page takes orders.' }],
  ),
  'I sent the form.',
]);

const executablePath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
// The browser is not in a sandbox of ours, so no name but the page's own address may resolve.
const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
const browser = await chromium.launch({ executablePath, args });
const site = createServer(({ url }, response) => {
  const { pathname, searchParams } = new URL(url!, 'http://127.0.0.1');
  if (pathname === '/order') console.log(`The site received ${JSON.stringify(Object.fromEntries(searchParams))}`);
  response.setHeader('content-type', 'text/html').end(pathname === '/' ? FORM : 'Thank you.');
});

try {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const page = await browser.newPage({ viewport: { width: 1024, height: 768 } });
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
  const agent = Agent.builder('shopper')
    .model(model)
    .computerUse({ computer: playwrightComputer(page), needsApproval: false })
    .build();

  // A safety check pauses the run even though this tool needs no approval.
  let result = await Runner.run(agent, 'Order two desk lamps.');
  while (result.status === 'interrupted') {
    const decisions = result.interruptions.map(({ id, safetyChecks }) => {
      console.log(`Accepting the safety check ${JSON.stringify(safetyChecks?.map((check) => check.message))}`);
      return { id, decision: 'approve', by: 'example' } as const;
    });
    result = await Runner.resume(agent, result.state, { decisions });
  }
  await page.waitForURL('**/order?*');
  console.log(result.finalOutput);
} finally {
  await browser.close();
  site.close();
}
