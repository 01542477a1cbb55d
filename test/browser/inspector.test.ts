import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { applyPatchTool, computerTool, imagePart } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { inspect, newStore, pausedRefund, PIXEL, root, runProgram } from '../cli/support.ts';
import { hasChromium, launchChromium } from '../support/chromium.ts';
import { scratchDir } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, useInspector } from './inspector-support.ts';

const MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b id="bold">bold</b>';

describe.runIf(hasChromium)('the inspector', () => {
  const open = useInspector();

  test('a refund is edited and approved, the run is seen to finish, and markup stays text', async () => {
    const { db, runner, agent, paid } = await pausedRefund(newStore(), { order: MARKUP, result: () => MARKUP });
    const { page, press, sees } = await open(['--db', db, '--by', 'finance']);
    await sees('.to-inbox', 'Inbox 1');
    expect(JSON.parse(await page.getByLabel('Arguments').inputValue())).toEqual({ order: MARKUP, cents: 9000 });

    await page.getByLabel('Arguments').fill('{"order": "17", cents}');
    await press('Approve with edits');
    await sees('[role=alert]', 'not JSON');
    await page.getByLabel('Arguments').fill('{"order": "17", "cents": 4500}');
    await press('Approve with edits');
    await sees('.question .badge', 'approved');

    await page.getByRole('link', { name: 'refund-17', exact: true }).click();
    await sees('header .badge', 'ready');
    await sees('[role=status]', 'runner.resumeReady([agent])');
    expect(paid).toEqual([]);
    await runner.resumeReady([agent]);
    await sees('header .badge', 'completed');
    await sees('nav .badge', 'completed');
    expect(paid).toEqual([{ order: '17', cents: 4500 }]);
    await sees('.step.decision', 'approved by finance');
    expect(await page.locator('.step.call .value').last().textContent()).toContain(MARKUP);
    expect(await page.locator('.step.message .value').textContent()).toContain(MARKUP);
    expect(await page.locator('body :is(img, script, #bold)').count()).toBe(0);
    expect(await page.evaluate('window.ran')).toBeUndefined();
  });

  test('an edit that only the tool can refuse comes back with its reason, and a rejection reaches the model', async () => {
    const parameters = z.object({ order: z.string(), cents: z.number().refine((cents) => cents % 100 === 0) });
    const { db, runner, agent, paid } = await pausedRefund(newStore(), { parameters });
    const { page, press, sees, card } = await open(['refund-17', '--db', db]);
    await page.getByLabel('Arguments').fill('{"order": "17", "cents": 4550}');
    await press('Approve with edits');
    await sees('header .badge', 'ready');
    await runner.resumeReady([agent]);
    await sees('.card.question', 'The edited arguments were refused');
    await card(1).getByLabel('Message to the model').fill('Paid last week.');
    await card(1).getByRole('button', { name: 'Reject' }).click();
    await card(1).locator('.badge', { hasText: 'rejected' }).waitFor();
    await sees('header .badge', 'ready');
    await runner.resumeReady([agent]);
    await sees('.step.message', 'Reason: Paid last week.');
    expect(paid).toEqual([]);
  });

  test('inbox cards keep their places and their edits while runs come and go', async () => {
    const place = await pausedRefund();
    const { page, sees } = await open(['--db', place.db]);
    await page.getByLabel('Arguments').fill('{"half": "typed');
    await pausedRefund(place, {}, 'refund-18');
    await sees('.card.question', 'refund-18');
    await place.cli('reject', 'refund-17', place.id);
    await sees('.card.question', 'settled elsewhere');
    expect(await page.locator('.card.question a').allTextContents()).toEqual(['refund-17', 'refund-18']);
    expect(await page.getByLabel('Arguments').first().inputValue()).toBe('{"half": "typed');
    expect(await page.getByRole('button', { name: 'Approve' }).first().isDisabled()).toBe(true);
  });

  test('screenshots are drawn, remote and SVG images are only named, and a patch is previewed', async () => {
    const { db, runner } = newStore();
    const others = [
      imagePart({ url: 'http://127.0.0.1:9/a.png' }),
      imagePart({ data: btoa(MARKUP), mediaType: 'image/svg+xml' }),
    ];
    const agent = agentOf('coder', [
      [{ type: 'computer_call', actions: [{ type: 'screenshot' }] }, toolCall('photo')],
      { type: 'apply_patch_call', operation: { type: 'update_file', path: 'a.txt', diff: '@@\n-old\n+new\u202e\n' } },
    ]).tool(
      computerTool({ needsApproval: false, computer: { act: () => {}, screenshot: () => PIXEL } }),
      applyPatchTool({ editor: { apply: () => {} } }),
      spyTool('photo', { execute: () => others }),
    );
    await runner.run(agent.build(), 'Go.', { runId: 'a b/#1' });
    const { page, sees } = await open(['a b/#1', '--db', db]);
    await sees('.step.call', 'http://127.0.0.1:9/a.png');
    await expect
      .poll(() => page.locator('img').evaluateAll((all) => all.map((it) => it.naturalWidth)), { timeout: 30_000 })
      .toEqual([1]);
    expect(await page.locator('.card .diff :is(.bad, .good)').allTextContents()).toEqual(['-old', '+new\\u202e']);
  });

  test('a running call is seen live, and a long result is fetched on request', async () => {
    const { db, runner } = newStore();
    const [began, result] = [Promise.withResolvers(), Promise.withResolvers()];
    const slow = spyTool('slow', { execute: () => (began.resolve(), result.promise) });
    const running = runner.run(
      agentOf('a', [toolCall('slow'), 'Done.'])
        .tool(slow)
        .build(),
      'Go.',
      { runId: 'a' },
    );
    await began.promise;
    const { page, press, sees, stop } = await open(['a', '--db', db]);
    await sees('.step.call .badge', 'running');
    result.resolve(`${'x'.repeat(50_000)}END`);
    await running;
    await sees('.step.call .badge', 'completed');
    expect(await page.locator('.step.call').textContent()).not.toContain('END');
    await press('Show 49,003 more characters');
    await sees('.step.call', 'END');
    await stop();
    await sees('[role=alert]', 'does not answer');
  });

  test('many runs come in pages, and a long run opens at its end', async () => {
    const { db, runner } = newStore();
    const long = agentOf('long', (_, turn) => (turn < 199 ? toolCall('dig') : 'The end.')).tool(spyTool('dig'));
    await runner.run(long.build(), 'The beginning.', { runId: 'long', maxTurns: 200 });
    for (let run = 0; run < 55; run++) await runner.runs.create('queued', 'Hi');
    const { page, press, sees } = await open(['--db', db]);
    await sees('.runs a', 'queued');
    expect(await page.locator('.runs a').count()).toBe(50);
    await press('Older');
    await sees('.runs a', 'long');
    await page.getByLabel('Status').selectOption('failed');
    await sees('.runs', 'No runs.');

    await page.getByLabel('Open a run by its id').fill('long');
    await page.keyboard.press('Enter');
    await sees('.step.message', 'The end.');
    expect((await page.locator('.step.message').boundingBox()).y).toBeLessThan(page.viewportSize().height);
    expect(await page.locator('.step').count()).toBe(300);
    await press('Show earlier steps');
    await sees('.step.input', 'The beginning.');
    await page.reload();
    await sees('header', '200 requests');
  });

  test('a page on another origin cannot decide, even with the token', async () => {
    const { db, runner, runId, id } = await pausedRefund();
    const address = new URL((await inspect(['--db', db])).url);
    address.pathname = '/api/decision';
    address.searchParams.set('run', runId);
    const site = createServer((_, response) => response.end('Another site.')).listen(0, '127.0.0.1');
    await once(site, 'listening');
    const browser = await launchChromium();
    const page = await browser.newPage();
    onTestFinished(async () => (await browser.close(), void site.close()));
    await page.goto(`http://127.0.0.1:${site.address().port}`);
    const body = JSON.stringify({ id, decision: 'approve' });
    const outcome = await page.evaluate(
      ([url, init]) =>
        fetch(url, init).then(
          () => 'sent',
          () => 'refused',
        ),
      [address.href, { method: 'POST', body, headers: { 'content-type': 'application/json' } }],
    );
    expect([outcome, (await runner.runs.get(runId)).status]).toEqual(['refused', 'interrupted']);
  });

  test("the command that the demo prints opens the demo's run", async () => {
    const env = { TURNLOOP_DEMO_DB: join(scratchDir(), 'demo.db') };
    const { stdout } = await runProgram(process.execPath, ['examples/support.ts'], { cwd: root, env });
    const [, args] = /npm run turnloop -- inspect (.*) --open/.exec(stdout);
    const { sees } = await open(args.split(' '), { cwd: root });
    await sees('.step.search', /loaded\s*billing\.refund/);
    await sees('.step.message', '$89.00 is on its way');
  });
});
