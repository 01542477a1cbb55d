import axe from 'axe-core';
import { applyPatchTool } from 'turnloop';
import { toolCall } from 'turnloop/testing';
import { describe, expect, test } from 'vitest';
import { newStore, pausedRefund } from '../cli/support.ts';
import { hasChromium } from '../support/chromium.ts';
import { failureOf } from '../support/serve.ts';
import { spyTool } from '../support/tools.ts';
import { agentOf, daysAgo, PHONE, useInspector } from './inspector-support.ts';

const talker = (name = 'talker') => agentOf(name, () => 'Hello.').build();

describe.runIf(hasChromium)('reading in the inspector', () => {
  const open = useInspector();

  test('the steps of a run that took a week show their dates', async () => {
    const { db, runner, agent, id } = await daysAgo(7, pausedRefund);
    await runner.resume(agent, 'refund-17', { decisions: [{ id, decision: 'approve' }] });
    const { page, sees } = await open(['refund-17', '--db', db]);
    await sees('.step.message', 'Told');
    const days = (await page.locator('.step time').allTextContents()).map((time) => Date.parse(time.slice(0, 10)));
    expect(Math.round((days.at(-1) - days[0]) / 86_400_000)).toBe(7);
  });

  test('rows show their input, and a filter outlasts a link and a reload', async () => {
    const { db, runner } = await pausedRefund();
    await runner.run(talker(), 'Where is my lamp?');
    const { page, sees } = await open(['--db', db]);
    await sees('.runs a', 'Where is my lamp?');
    await page.getByLabel('Status').selectOption('interrupted');
    await page.locator('.runs a', { hasText: 'Refund order 17.' }).click();
    await page.reload();
    await sees('header', 'refund-17');
    await sees('.runs a', 'Refund order 17.');
    expect([await page.getByLabel('Status').inputValue(), await page.locator('.runs a').count()]).toEqual([
      'interrupted',
      1,
    ]);
  });

  test('an old token gives a page that says what to do', async () => {
    const { page, url, sees } = await open(['--db', (await pausedRefund()).db]);
    expect((await page.goto(url.replace(/token=\w+/, 'token=old'))).status()).toBe(401);
    await sees('main p', 'Open the address that "turnloop inspect" printed');
  });

  test('the keyboard reaches the main pane before the runs, and follows a link into it', async () => {
    const { db, runner } = await pausedRefund();
    for (let run = 0; run < 50; run++) await runner.runs.create('queued', 'Hi');
    const { page, sees } = await open(['--db', db]);
    await sees('.card.question', 'refund');
    await sees('.runs a', 'queued');
    for (let tabs = 0; tabs < 4; tabs++) await page.keyboard.press('Tab');
    expect(await page.locator('main :focus').count()).toBe(1);
    await page.locator('.runs a').first().press('Enter');
    await page.locator('main:focus').waitFor();
  });

  test('showing earlier steps keeps the place and the focus', async () => {
    const { db, runner } = newStore();
    const long = agentOf('long', (_, turn) => (turn < 199 ? toolCall('dig') : 'The end.')).tool(spyTool('dig'));
    await runner.run(long.build(), 'The beginning.', { runId: 'long', maxTurns: 200 });
    const { page, press, sees } = await open(['long', '--db', db]);
    await page.locator('.earlier').scrollIntoViewIfNeeded();
    const first = await page.locator('.step').first().elementHandle();
    const { y } = await first.boundingBox();
    await press('Show earlier steps');
    await sees('.step.input', 'The beginning.');
    expect((await first.boundingBox()).y).toBeCloseTo(y, -0.5);
    expect(await first.evaluate((step) => step === document.activeElement)).toBe(true);
  });

  test("on a phone, nothing is wider than the screen, a patch's buttons work, and the list has room", async () => {
    const { db, runner } = newStore();
    for (let run = 0; run < 8; run++) await runner.run(talker(), 'Hi');
    const diff = `+${'long '.repeat(30)}\n`.repeat(40);
    const coder = agentOf('coder', [
      { type: 'apply_patch_call', operation: { type: 'create_file', path: 'a.txt', diff } },
    ]);
    await runner.run(coder.tool(applyPatchTool({ editor: { apply: () => {} } })).build(), 'x'.repeat(300), {
      runId: 'a',
    });
    const { page, press, sees } = await open(['a', '--db', db], { viewport: PHONE });
    await sees('.runs a', 'talker');
    await press('Approve');
    await sees('.question .badge', 'approved');
    expect(
      await page.evaluate('[document.documentElement, document.querySelector("main")].map((it) => it.scrollWidth)'),
    ).toEqual([390, 390]);
    await press('Runs');
    const rows = await page.locator('.runs a').evaluateAll((all) => all.map((it) => it.getBoundingClientRect().bottom));
    expect(rows.filter((bottom) => bottom > 0 && bottom <= PHONE.height).length).toBeGreaterThan(5);
  });

  test.each(['light', 'dark'])('in the %s scheme, every page passes the WCAG AA checks of axe', async (colorScheme) => {
    const { db, runner } = await pausedRefund();
    await runner.run(talker(), 'Hi', { runId: 'completed', session: 's' });
    await runner.runs.create('queued', 'Hi', { runId: 'ready' });
    await failureOf(runner.run(agentOf('a', [{ status: 400 }]).build(), 'Hi', { runId: 'failed' }));
    const { page, url, sees } = await open(['--db', db]);
    await page.emulateMedia({ colorScheme });
    for (const [hash, selector] of [
      ['', '.card.question'],
      ...['refund-17', 'completed', 'ready', 'failed'].map((run) => [
        `run=${run}`,
        `header:has(code:text-is("${run}"))`,
      ]),
      ['run=refund-17&view=waterfall', '.waterfall'],
      ['view=overview', '.chart'],
    ]) {
      await page.goto(`${url}#${hash}`);
      await sees(selector, '');
      await sees('.runs a', 'failed');
      const { violations } = await page.evaluate(`${axe.source}; axe.run({ runOnly: ['wcag2a', 'wcag2aa'] })`);
      expect([hash, violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))]).toEqual([
        hash,
        [],
      ]);
    }
  });
});
